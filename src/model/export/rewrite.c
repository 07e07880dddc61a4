#include "model/export/rewrite.h"

#include "base/precise.h"
#include "model/export/elementary.h"

static bool is_nan(const sk_term *term) {
    return term->kind == SK_TERM_NUMBER && isnan(term->number);
}

/* Stores a term, and gives the place after it. */
static sk_term *put(sk_term *place, sk_term term) {
    *place = term;
    return place + 1;
}

static sk_term *put_number(sk_term *place, double number) {
    return put(place, (sk_term){SK_TERM_NUMBER, 0, number});
}

sk_status sk_spell_roundings(sk_expression *spelt, sk_arena *arena, const sk_expression *expression,
                             sk_precision precision, sk_error *err) {
    const sk_term rounding = {SK_TERM_FUNCTION, SK_TO_FLOAT32, 0};
    const sk_function_set rounded = sk_elementary_functions();
    sk_term *const terms = SK_TRY_NEW(arena, sk_term, 2 * (size_t)expression->count + 1, err),
                   *end = terms;
    for (uint32_t i = 0; i < expression->count; i++) {
        const sk_term term = expression->terms[i];
        end = put(end, term);
        const bool may_be_wide =
            term.kind == SK_TERM_NUMBER ||
            (term.kind == SK_TERM_FUNCTION && term.index < SK_FUNCTION_COUNT &&
             !sk_function_is(term.index, SK_WHOLE) && !(rounded >> term.index & 1));
        if (precision == SK_IN_FLOAT32 && may_be_wide)
            end = put(end, rounding);
    }
    if (precision == SK_THEN_ROUNDED)
        end = put(end, rounding);
    *spelt = (sk_expression){terms, (uint32_t)(end - terms)};
    return SK_OK;
}

static double value_of(uint32_t function, sk_precision precision, double a, double b) {
    if (function == SK_TO_FLOAT32)
        return (double)(float)a;
    return precision == SK_IN_FLOAT32 ? (double)sk_function_apply(function, (float)a, (float)b)
                                      : sk_precise_apply(function, a, b);
}

/* As fold(), for ifneg. */
static sk_term *fold_choice(sk_term call, sk_term *end) {
    *end = call;
    sk_term *test = (sk_term *)sk_operand_of(end, 0);
    if (test->kind != SK_TERM_NUMBER)
        return end + 1;
    const sk_term *last = sk_operand_of(end, test->number < 0 ? 1 : 2),
                  *first = sk_operand_start(last);
    const size_t count = (size_t)(last - first) + 1;
    memmove(test, first, count * sizeof *test);
    return test + count;
}

/* Applies a built-in function to the operands that end before `end`, and gives their new end. */
static sk_term *fold(sk_term call, sk_precision precision, sk_term *end) {
    const uint32_t function = call.index;
    if (function == SK_IF_NEGATIVE)
        return fold_choice(call, end);
    sk_term *b = end - 1, *a = b;
    if (sk_function_arity(function) == 2)
        a = (sk_term *)sk_operand_start(b) - 1;
    const bool compares = function == SK_MINIMUM || function == SK_MAXIMUM;
    const bool by_constant =
        (function == SK_DIV || function == SK_PDIV) && b->kind == SK_TERM_NUMBER;
    if (a->kind == SK_TERM_NUMBER && b->kind == SK_TERM_NUMBER)
        return put_number(a, value_of(function, precision, a->number, b->number));
    if (compares && is_nan(a)) {
        memmove(a, a + 1, (size_t)(b - a) * sizeof *a);
        return b;
    }
    if ((function <= SK_DIV && is_nan(a)) || (function != SK_POW && is_nan(b)))
        return put_number((sk_term *)sk_operand_start(a), (double)NAN);
    if (by_constant && b->number == 0 && function == SK_PDIV)
        return put_number((sk_term *)sk_operand_start(a), 0);
    if (by_constant && b->number == 0) {
        b->number = 1 / b->number;
        call.index = SK_MUL;
    } else if (by_constant) {
        call.index = SK_DIV;
    }
    return put(end, call);
}

void sk_fold_constants(sk_expression *expression, sk_precision precision) {
    sk_term *end = expression->terms;
    for (uint32_t i = 0; i < expression->count; i++) {
        const sk_term term = expression->terms[i];
        const bool built_in = term.kind == SK_TERM_FUNCTION &&
                              term.index < SK_FIRST_USER_FUNCTION && !sk_is_gate(term.index);
        end = built_in ? fold(term, precision, end) : put(end, term);
    }
    expression->count = (uint32_t)(end - expression->terms);
}

sk_status sk_cut_formula(sk_pieces *pieces, sk_arena *arena, const sk_expression *expression,
                         sk_precision precision, uint32_t height, uint32_t first, sk_error *err) {
    const size_t size = expression->count;
    sk_expression whole = {SK_TRY_NEW(arena, sk_term, size, err), expression->count};
    sk_term *room = SK_TRY_NEW(arena, sk_term, 2 * size, err);
    uint32_t *heights = SK_TRY_NEW(arena, uint32_t, size, err);
    *pieces = (sk_pieces){SK_TRY_NEW(arena, sk_expression, size, err), 0};
    memcpy(whole.terms, expression->terms, size * sizeof(sk_term));
    sk_fold_constants(&whole, precision);
    uint32_t kept = 0, depth = 0;
    for (uint32_t i = 0; i < whole.count; i++) {
        const uint32_t arity = sk_term_arity(&whole.terms[i]);
        whole.terms[kept++] = whole.terms[i];
        depth -= arity;
        uint32_t own = 0;
        for (uint32_t j = 0; j < arity; j++)
            own = SK_MAX(own, 1 + heights[depth + j]);
        if (own == height && i + 1 < whole.count) {
            const sk_term *start = sk_operand_start(&whole.terms[kept - 1]);
            const uint32_t count = (uint32_t)(whole.terms + kept - start);
            pieces->items[pieces->count] =
                (sk_expression){memcpy(room, start, count * sizeof *room), count};
            room += count;
            kept -= count;
            whole.terms[kept++] = (sk_term){SK_TERM_NAME, first + pieces->count++, 0};
            own = 0;
        }
        heights[depth++] = own;
    }
    pieces->items[pieces->count++] = (sk_expression){whole.terms, kept};
    return SK_OK;
}

typedef struct {
    const sk_listing *listing;
    sk_expression *out;
    uint32_t inputs, most;
} expansion;

/* Adds step `at`, or after the last step the value, as it is in `iteration`, of which the first is
 * 1. `depth` counts the steps that led here. */
static bool expand(const expansion *self, uint32_t at, uint32_t iteration, uint32_t depth) {
    const sk_listing *listing = self->listing;
    const sk_expression *expression =
        at < listing->step_count ? &listing->steps[at] : &listing->value;
    for (uint32_t i = 0; i < expression->count; i++) {
        const sk_term *term = &expression->terms[i];
        const bool step = term->kind == SK_TERM_NAME && term->index >= self->inputs;
        if (self->out->count == self->most || depth == SK_MAX_HEIGHT)
            return false;
        const uint32_t read = term->index - self->inputs,
                       then = iteration - (step && sk_reads_iteration_before(listing, at, read));
        if (!step || then == 0)
            self->out->terms[self->out->count++] = step ? (sk_term){SK_TERM_NUMBER, 0, 0} : *term;
        else if (!expand(self, read, then, depth + 1))
            return false;
    }
    return true;
}

bool sk_expand_listing(sk_expression *formula, uint32_t most, const sk_listing *listing,
                       uint32_t inputs) {
    formula->count = 0;
    return expand(&(expansion){listing, formula, inputs, most}, listing->step_count,
                  SK_MAX(listing->iterations, 1), 0);
}
