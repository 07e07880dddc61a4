#include "model/shape.h"

#include "base/intervals.h"
#include "base/user_function.h"

enum { MOST_CUTS = 96 };

/* What is to be shown of the value, or of the slope by one variable. */
typedef enum { HAS_VALUE, NOT_NEGATIVE, POSITIVE, RISES, FALLS } claim;

typedef struct {
    sk_expression formula; /* its names are the variables: the inputs that it reads */
    const sk_definitions *functions;
    uint32_t variable_count;
    sk_enclosure *box, *point, *stack;
    double *widths; /* of the whole ranges */
    claim claim;
    uint32_t boxes_left;
} prover;

static sk_enclosure enclose(const prover *self, sk_expression formula, const sk_enclosure *names,
                            sk_enclosure *stack) {
    sk_enclosure top = {{0, 0}, {0, 0}};
    for (const sk_term *term = formula.terms;
         term < formula.terms + formula.count && sk_is_bounded(top.value); term++) {
        if (term->kind != SK_TERM_FUNCTION) {
            *stack++ = top;
            top = term->kind == SK_TERM_NAME ? names[term->index]
                                             : (sk_enclosure){sk_exactly(term->number), {0, 0}};
            continue;
        }
        const sk_enclosure operands[] = {sk_term_arity(term) == 2 ? *--stack : top, top};
        top = term->index < SK_FIRST_USER_FUNCTION
                  ? sk_enclose(term->index, operands[0], operands[1])
                  : enclose(self, self->functions->bodies[term->index - SK_FIRST_USER_FUNCTION],
                            operands, stack);
    }
    return top;
}

/* An interval that is not negative where the claim holds. */
static sk_interval margin_on(const prover *self, const sk_enclosure *box) {
    const sk_enclosure found = enclose(self, self->formula, box, self->stack);
    if (!sk_is_bounded(found.value))
        return sk_any_number();
    return self->claim == HAS_VALUE ? sk_exactly(0)
           : self->claim == RISES   ? found.slope
           : self->claim == FALLS   ? sk_negated(found.slope)
                                    : found.value;
}

static bool holds(const prover *self, sk_interval margin) {
    return margin.low > 0 || (margin.low == 0 && self->claim != POSITIVE);
}

static double middle_of(sk_interval range) { return range.low / 2 + range.high / 2; }

static bool fails_in_the_middle(const prover *self) {
    for (uint32_t k = 0; k < self->variable_count; k++)
        self->point[k] =
            (sk_enclosure){sk_exactly(middle_of(self->box[k].value)), self->box[k].slope};
    const sk_interval margin = margin_on(self, self->point);
    return !holds(self, sk_exactly(margin.high)) ||
           !sk_is_bounded(enclose(self, self->formula, self->point, self->stack).value);
}

/* The variable that the doubt is most due to: fixing it in the middle raises the margin most. If
 * none does, it is the one that has been cut least. */
static uint32_t variable_to_cut(const prover *self, sk_interval margin) {
    uint32_t chosen = 0;
    double best = margin.low, widest = 0;
    for (uint32_t k = 0; self->variable_count > 1 && k < self->variable_count; k++) {
        const sk_interval range = self->box[k].value;
        const double width =
            range.high > range.low ? (range.high - range.low) / self->widths[k] : 0;
        self->box[k].value = sk_exactly(middle_of(range));
        const double low = margin_on(self, self->box).low;
        self->box[k].value = range;
        if (low > best || (low == best && width > widest)) {
            chosen = k;
            best = low;
            widest = width;
        }
    }
    return chosen;
}

/* A positive formula may be 0 where an input is, as square(x) is. So the claim leaves out this
 * share of a variable's range on each side of 0. */
static const double near_zero = 1e-6;

static bool spans_zero(const prover *self, uint32_t k) {
    const double gap = near_zero * self->widths[k];
    return self->claim == POSITIVE && self->box[k].value.low < -gap &&
           self->box[k].value.high > gap;
}

static sk_verdict prove_on_box(prover *self, uint32_t cuts) {
    const sk_interval margin = margin_on(self, self->box);
    if (holds(self, margin))
        return SK_PROVED;
    uint32_t k = 0;
    while (k < self->variable_count && !spans_zero(self, k))
        k++;
    const bool cuts_at_zero = k < self->variable_count;
    if (!cuts_at_zero && fails_in_the_middle(self))
        return SK_REFUTED;
    if (self->boxes_left == 0 || cuts == MOST_CUTS || self->variable_count == 0)
        return SK_UNDECIDED;
    self->boxes_left--;
    k = cuts_at_zero ? k : variable_to_cut(self, margin);
    sk_interval *range = &self->box[k].value;
    const sk_interval whole = *range;
    const double cut = cuts_at_zero ? 0 : middle_of(whole),
                 gap = cuts_at_zero ? near_zero * self->widths[k] : 0;
    *range = sk_between(whole.low, cut - gap);
    sk_verdict verdict = prove_on_box(self, cuts + 1);
    *range = sk_between(cut + gap, whole.high);
    verdict = verdict == SK_PROVED ? prove_on_box(self, cuts + 1) : verdict;
    *range = whole;
    return verdict;
}

/* Says whether the formula is still not refuted. */
static bool prove(prover *self, claim what, sk_verdict *worst) {
    self->claim = what;
    const sk_verdict verdict = prove_on_box(self, 0);
    *worst = SK_MAX(*worst, verdict);
    return verdict != SK_REFUTED;
}

/* Numbers the inputs that the formula reads as variables, and lists them. */
static void list_variables(prover *self, sk_expression formula, uint32_t *inputs) {
    for (uint32_t at = 0; at < formula.count; at++) {
        sk_term *term = &self->formula.terms[at];
        *term = formula.terms[at];
        if (term->kind != SK_TERM_NAME)
            continue;
        inputs[self->variable_count] = term->index;
        for (term->index = 0; inputs[term->index] != formula.terms[at].index;)
            term->index++;
        self->variable_count += term->index == self->variable_count;
    }
}

static sk_verdict prove_all(prover *self, const sk_formula_shape *shape, const uint32_t *inputs) {
    sk_verdict worst = SK_PROVED;
    for (uint32_t k = 0; k < self->variable_count; k++) {
        const sk_extent extent = shape->extents[inputs[k]];
        self->box[k].value = sk_between(extent.least, extent.greatest);
        self->widths[k] = extent.greatest - extent.least;
    }
    bool goes_on = prove(self, shape->is_positive ? NOT_NEGATIVE : HAS_VALUE, &worst);
    for (uint32_t k = 0; goes_on && k < self->variable_count; k++) {
        const int32_t direction = shape->directions[inputs[k]];
        self->box[k].slope = sk_exactly(1);
        goes_on = direction == 0 || prove(self, direction > 0 ? RISES : FALLS, &worst);
        self->box[k].slope = sk_exactly(0);
    }
    for (uint32_t k = 0; k < self->variable_count; k++) {
        sk_interval *range = &self->box[k].value;
        range->low += range->low == 0 ? near_zero * self->widths[k] : 0;
        range->high -= range->high == 0 ? near_zero * self->widths[k] : 0;
    }
    if (goes_on && shape->is_positive)
        prove(self, POSITIVE, &worst);
    return worst;
}

sk_verdict sk_prove_shape(const sk_formula_shape *shape, sk_expression formula,
                          const sk_definitions *functions, uint32_t most_boxes) {
    SK_SCOPED(sk_arena) scratch = {0};
    if (!shape)
        return SK_PROVED;
    const size_t count = formula.count;
    uint32_t *inputs = SK_NEW(&scratch, uint32_t, count);
    prover self = {{SK_NEW(&scratch, sk_term, count), formula.count},
                   functions,
                   .box = SK_NEW(&scratch, sk_enclosure, 3 * count + SK_USER_FUNCTION_STEPS),
                   .widths = SK_NEW(&scratch, double, count),
                   .boxes_left = most_boxes};
    if (!inputs || !self.formula.terms || !self.box || !self.widths)
        return SK_UNDECIDED;
    self.point = self.box + count;
    self.stack = self.point + count;
    list_variables(&self, formula, inputs);
    return prove_all(&self, shape, inputs);
}
