/* Writes a normal form back as a formula, in few nodes. */
#include "model/simplify.h"

#include "model/algebra.h"

typedef struct {
    sk_algebra algebra;
    sk_expression out;
    uint32_t room;
} writer;

static void put(writer *self, sk_term term) {
    self->algebra.failed |= self->out.count == self->room;
    if (!self->algebra.failed)
        self->out.terms[self->out.count++] = term;
}

static void put_number(writer *self, double number) {
    put(self, (sk_term){SK_TERM_NUMBER, 0, number});
}

static void put_function(writer *self, uint32_t function) {
    put(self, (sk_term){SK_TERM_FUNCTION, function, 0});
}

static void put_sum(writer *self, const sk_normal *sum);

static void put_factor(writer *self, const sk_normal *factor) {
    if (factor->kind == SK_NORMAL_NAME) {
        put(self, (sk_term){SK_TERM_NAME, factor->index, 0});
    } else if (factor->kind == SK_NORMAL_SUM) {
        put_sum(self, factor);
    } else {
        for (uint32_t i = 0; i < factor->count; i++)
            put_sum(self, factor->parts[i].node);
        put_function(self, factor->index);
    }
}

/* What is left of a factor's power inside `squares` nested squares. */
static int power_within(sk_weighted_node part, int sign, uint32_t squares) {
    return (int)part.weight / (1 << squares) * sign;
}

static bool has_powers(const sk_normal *product, int sign, uint32_t squares) {
    for (uint32_t i = 0; i < product->count; i++)
        if (power_within(product->parts[i], sign, squares) > 0)
            return true;
    return false;
}

/* Multiplies what has `begun` by the product, or by its inverse if `sign` is -1. Even powers share
 * one square. If nothing has begun, some power must be positive. */
static void put_powers(writer *self, const sk_normal *product, int sign, uint32_t squares,
                       bool begun) {
    const bool may_square = self->algebra.allowed >> SK_SQUARE & 1;
    const int square_side = has_powers(product, sign, squares + 1) ? sign : -sign;
    for (int side = sign, round = 0; round < 2; side = -side, round++) {
        uint32_t written = round == 0 && begun;
        for (uint32_t i = 0; i < product->count; i++) {
            const int power = power_within(product->parts[i], side, squares);
            for (int left = may_square ? power % 2 : power; left > 0 && !self->algebra.failed;
                 left--) {
                put_factor(self, product->parts[i].node);
                if (written++)
                    put_function(self, SK_MUL);
            }
        }
        if (may_square && side == square_side && has_powers(product, side, squares + 1)) {
            put_powers(self, product, side, squares + 1, false);
            put_function(self, SK_SQUARE);
            if (written++)
                put_function(self, SK_MUL);
        }
        if (round == 1 && written)
            put_function(self, SK_DIV);
    }
}

/* A node of the writer's own, which need not be in normal form. */
static sk_normal *new_node(writer *self, sk_normal like, uint32_t room) {
    sk_normal *node = SK_NEW(self->algebra.arena, sk_normal, 1);
    like.parts = SK_NEW(self->algebra.arena, sk_weighted_node, room);
    self->algebra.failed |= !node || !like.parts;
    if (self->algebra.failed)
        return NULL;
    *node = like;
    return node;
}

/* A call of sqrt or pow, whose base is a product. */
static const sk_normal *power_call(writer *self, const sk_normal *base, double power) {
    const bool root = power == 0.5 && self->algebra.allowed >> SK_SQRT & 1;
    sk_normal *call =
        new_node(self, (sk_normal){SK_NORMAL_CALL, .index = root ? SK_SQRT : SK_POW}, 2);
    sk_normal *sum = new_node(self, (sk_normal){SK_NORMAL_SUM, .count = 1}, 1);
    const sk_normal *exponent = new_node(self, (sk_normal){SK_NORMAL_SUM, .number = power}, 0);
    if (!call || !sum)
        return NULL;
    sum->parts[0] = (sk_weighted_node){base, 1};
    call->parts[call->count++] = (sk_weighted_node){sum, 1};
    if (!root)
        call->parts[call->count++] = (sk_weighted_node){exponent, 1};
    return call;
}

/* The same product, with calls for the powers that multiplying and squaring cannot make, or would
 * take longer over. Factors of one whole power share a call. Without pow, the only roots are square
 * roots, and roots of those. */
static const sk_normal *with_calls(writer *self, const sk_normal *product) {
    const bool may_raise = self->algebra.allowed >> SK_POW & 1;
    const bool may_square = self->algebra.allowed >> SK_SQUARE & 1;
    sk_normal *out = new_node(self, (sk_normal){.kind = SK_NORMAL_PRODUCT}, 2 * product->count);
    for (uint32_t i = 0; out && i < product->count; i++) {
        const sk_weighted_node part = product->parts[i];
        const double size = fabs(part.weight), sign = part.weight < 0 ? -1 : 1;
        const bool whole = sk_is_whole(size);
        if (whole && (!may_raise || size < 2 + may_square)) {
            out->parts[out->count++] = part;
            continue;
        }
        sk_normal *base = new_node(self, (sk_normal){.kind = SK_NORMAL_PRODUCT}, product->count);
        bool written = false;
        for (uint32_t j = 0; base && j < product->count; j++)
            if (j == i || (whole && fabs(product->parts[j].weight) == size)) {
                written |= j < i;
                base->parts[base->count++] = (sk_weighted_node){
                    product->parts[j].node, product->parts[j].weight / part.weight};
            }
        const double kept = may_raise ? 0 : floor(size);
        if (base && !may_raise)
            base->parts[0].weight = 2 * (size - kept);
        if (kept > 0)
            out->parts[out->count++] = (sk_weighted_node){part.node, sign * kept};
        if (!written)
            out->parts[out->count++] =
                (sk_weighted_node){power_call(self, base, may_raise ? size : 0.5), sign};
    }
    return out;
}

static void put_multiple(writer *self, const sk_normal *product, double weight) {
    product = with_calls(self, product);
    if (self->algebra.failed)
        return;
    const bool shown = weight != 1 || !has_powers(product, 1, 0);
    if (shown)
        put_number(self, weight);
    put_powers(self, product, 1, 0, shown);
}

/* Hides a negative multiple's sign in one of its inner sums, if it can. */
static sk_weighted_node turned(writer *self, sk_weighted_node term) {
    const sk_normal *product = term.node;
    for (uint32_t i = 0; term.weight < 0 && i < product->count; i++) {
        const sk_weighted_node factor = product->parts[i];
        if (factor.node->kind != SK_NORMAL_SUM || fabs(factor.weight) != 1)
            continue;
        bool mixed = factor.node->number < 0;
        for (uint32_t j = 0; j < factor.node->count; j++)
            mixed |= factor.node->parts[j].weight < 0;
        sk_normal *copy = mixed ? new_node(self, *product, product->count) : NULL;
        if (!copy)
            continue;
        memcpy(copy->parts, product->parts, product->count * sizeof *copy->parts);
        copy->parts[i].node = sk_normal_times(&self->algebra, factor.node, -1);
        return (sk_weighted_node){copy, -term.weight};
    }
    return term;
}

/* Adds to what has `begun` all the terms whose multiples are as large as that of term `first`. */
static void put_group(writer *self, const sk_weighted_node *terms, uint32_t count, uint32_t first,
                      bool begun) {
    const double weight = terms[first].weight, shown = begun ? fabs(weight) : weight;
    uint32_t members = 0;
    for (uint32_t i = first; i < count; i++)
        members += fabs(terms[i].weight) == fabs(weight);
    const bool shared = members > 1 && fabs(weight) != 1;
    if (shared)
        put_number(self, shown);
    put_multiple(self, terms[first].node, shared ? 1 : shown);
    if (begun && !shared)
        put_function(self, weight < 0 ? SK_SUB : SK_ADD);
    for (uint32_t i = first + 1; i < count; i++)
        if (fabs(terms[i].weight) == fabs(weight)) {
            put_multiple(self, terms[i].node, 1);
            put_function(self, terms[i].weight * (shared ? weight : 1) < 0 ? SK_SUB : SK_ADD);
        }
    if (shared)
        put_function(self, SK_MUL);
    if (begun && shared)
        put_function(self, weight < 0 ? SK_SUB : SK_ADD);
}

/* Positive terms come first, and -1 times a product last. The number ends the sum, unless nothing
 * else can start it. */
static void put_sum(writer *self, const sk_normal *sum) {
    sk_weighted_node *terms =
        self->algebra.failed ? NULL : SK_NEW(self->algebra.arena, sk_weighted_node, sum->count);
    self->algebra.failed |= !terms;
    if (!terms)
        return;
    uint32_t count = 0;
    for (int round = 0; round < 3; round++)
        for (const sk_weighted_node *part = sum->parts;
             sum->count && part < sum->parts + sum->count; part++)
            if (round == (part->weight > 0 ? 0 : part->weight == -1 ? 2 : 1))
                terms[count++] = *part;
    if (count > 0)
        terms[0] = turned(self, terms[0]);
    const bool number_first = count == 0 || (terms[0].weight < 0 && sum->number != 0 &&
                                             (sum->number > 0 || terms[0].weight == -1));
    if (number_first)
        put_number(self, sum->number);
    for (uint32_t i = 0; i < count; i++) {
        bool written = false;
        for (uint32_t j = 0; j < i; j++)
            written |= fabs(terms[j].weight) == fabs(terms[i].weight);
        if (!written)
            put_group(self, terms, count, i, number_first || i > 0);
    }
    if (!number_first && sum->number != 0) {
        put_number(self, fabs(sum->number));
        put_function(self, sum->number < 0 ? SK_SUB : SK_ADD);
    }
}

static void rewrite(sk_expression *expression, sk_function_set allowed, const bool *positive) {
    SK_SCOPED(sk_arena) arena = {0};
    allowed |= sk_expression_functions(expression);
    writer self = {{&arena, allowed, false, positive},
                   {SK_NEW(&arena, sk_term, expression->count), 0},
                   expression->count};
    self.algebra.failed = !self.out.terms;
    put_sum(&self, sk_normal_of(&self.algebra, *expression));
    if (self.out.terms && !self.algebra.failed) {
        memcpy(expression->terms, self.out.terms, self.out.count * sizeof *self.out.terms);
        expression->count = self.out.count;
    }
}

/* Knowing more may lengthen one part, which would hold up the rest, so that comes second. */
void sk_simplify_given(sk_expression *expression, sk_function_set allowed, const bool *positive) {
    rewrite(expression, allowed, NULL);
    if (positive)
        rewrite(expression, allowed, positive);
}

void sk_simplify(sk_expression *expression, sk_function_set allowed) {
    sk_simplify_given(expression, allowed, NULL);
}

void sk_tidy_signs(const sk_expression *expression) {
    for (sk_term *term = expression->terms + 1; term < expression->terms + expression->count;
         term++)
        if (term->kind == SK_TERM_FUNCTION && term->index <= SK_SUB &&
            term[-1].kind == SK_TERM_NUMBER && term[-1].number < 0) {
            term[-1].number = -term[-1].number;
            term->index = SK_ADD + SK_SUB - term->index;
        }
}
