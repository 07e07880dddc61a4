#include "model/export/rewrite.h"

#include "base/precise.h"

static bool is_nan(const sk_term *term) {
    return term->kind == SK_TERM_NUMBER && isnan(term->number);
}

/* Gives the place after it. */
static sk_term *put(sk_term *place, sk_term term) {
    *place = term;
    return place + 1;
}

static sk_term *put_number(sk_term *place, double number) {
    return put(place, (sk_term){SK_TERM_NUMBER, 0, number});
}

/* Applies a built-in function to the operands that end before `end`, and gives their new end. */
static sk_term *fold(sk_term call, sk_term *end) {
    const uint32_t function = call.index;
    sk_term *b = end - 1, *a = b;
    if (sk_function_arity(function) == 2)
        a = (sk_term *)sk_operand_start(b) - 1;
    const bool compares = function == SK_MINIMUM || function == SK_MAXIMUM;
    const bool by_constant =
        (function == SK_DIV || function == SK_PDIV) && b->kind == SK_TERM_NUMBER;
    if (a->kind == SK_TERM_NUMBER && b->kind == SK_TERM_NUMBER)
        return put_number(a, sk_precise_apply(function, a->number, b->number));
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

void sk_fold_constants(sk_expression *expression) {
    sk_term *end = expression->terms;
    for (uint32_t i = 0; i < expression->count; i++) {
        const sk_term term = expression->terms[i];
        const bool built_in = term.kind == SK_TERM_FUNCTION && term.index < SK_FUNCTION_COUNT;
        end = built_in ? fold(term, end) : put(end, term);
    }
    expression->count = (uint32_t)(end - expression->terms);
}

sk_status sk_cut_formula(sk_pieces *pieces, sk_arena *arena, const sk_expression *expression,
                         uint32_t height, uint32_t first, sk_error *err) {
    const size_t size = expression->count;
    sk_expression whole = {SK_NEW(arena, sk_term, size), expression->count};
    sk_term *room = SK_NEW(arena, sk_term, 2 * size);
    uint32_t *heights = SK_NEW(arena, uint32_t, size);
    *pieces = (sk_pieces){SK_NEW(arena, sk_expression, size), 0};
    if (!whole.terms || !room || !heights || !pieces->items)
        return SK_NO_MEMORY(err);
    memcpy(whole.terms, expression->terms, size * sizeof(sk_term));
    sk_fold_constants(&whole);
    uint32_t kept = 0, depth = 0;
    for (uint32_t i = 0; i < whole.count; i++) {
        const uint32_t arity = sk_term_arity(&whole.terms[i]);
        whole.terms[kept++] = whole.terms[i];
        depth -= arity;
        uint32_t own = arity ? 1 + SK_MAX(heights[depth], heights[depth + arity - 1]) : 0;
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

/* `depth` counts the steps that led here, which in a listing that iterates are its iterations. */
static bool expand(const expansion *own, const sk_expression *expression, uint32_t depth) {
    const uint32_t iterations = own->listing->iterations;
    for (uint32_t i = 0; i < expression->count; i++) {
        const sk_term *term = &expression->terms[i];
        const bool step = term->kind == SK_TERM_NAME && term->index >= own->inputs;
        if (own->out->count == own->most || depth == SK_MAX_HEIGHT)
            return false;
        if (!step || (iterations && depth == iterations))
            own->out->terms[own->out->count++] = step ? (sk_term){SK_TERM_NUMBER, 0, 0} : *term;
        else if (!expand(own, &own->listing->steps[term->index - own->inputs], depth + 1))
            return false;
    }
    return true;
}

bool sk_expand_listing(sk_expression *formula, uint32_t most, const sk_listing *listing,
                       uint32_t inputs) {
    formula->count = 0;
    return expand(&(expansion){listing, formula, inputs, most}, &listing->value, 0);
}
