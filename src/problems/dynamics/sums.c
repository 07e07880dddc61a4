#include "problems/dynamics/sums.h"

#include "base/arrays.h"
#include "base/constants.h"
#include "base/prices.h"
#include "model/description.h"
#include "model/simplify.h"

/* When memory runs out, calls set `failed` and give formulas with no terms. */
typedef struct {
    sk_arena *arena;
    sk_function_set allowed;
    bool failed;
} builder;

static const sk_expression nothing = {NULL, 0};

static sk_expression operand(sk_expression call, uint32_t which) {
    const sk_term *last = sk_operand_of(call.terms + call.count - 1, which),
                  *first = sk_operand_start(last);
    return (sk_expression){(sk_term *)first, (uint32_t)(last + 1 - first)};
}

/* The function at the top of a formula, or SK_FUNCTION_COUNT. */
static uint32_t top_of(sk_expression formula) {
    const sk_term *last = formula.count ? formula.terms + formula.count - 1 : NULL;
    return last && last->kind == SK_TERM_FUNCTION ? last->index : SK_FUNCTION_COUNT;
}

/* The two formulas and then one more term, with room for two more. */
static sk_expression join(builder *with, sk_expression first, sk_expression second, sk_term last) {
    const uint32_t count = first.count + second.count + 1;
    sk_term *terms = SK_NEW(with->arena, sk_term, count + 2);
    with->failed |= !terms;
    if (!terms)
        return nothing;
    for (uint32_t i = 0; i + 1 < count; i++)
        terms[i] = i < first.count ? first.terms[i] : second.terms[i - first.count];
    terms[count - 1] = last;
    return (sk_expression){terms, count};
}

static sk_expression number(builder *with, double value) {
    return join(with, nothing, nothing, (sk_term){SK_TERM_NUMBER, 0, value});
}

static sk_expression call(builder *with, uint32_t function, sk_expression a, sk_expression b) {
    return join(with, a, b, (sk_term){SK_TERM_FUNCTION, function, 0});
}

/* Here and in the next, a factor with no terms is 1. */
static sk_expression times(builder *with, sk_expression a, sk_expression b) {
    return a.count && b.count ? call(with, SK_MUL, a, b) : a.count ? a : b;
}

static sk_expression over(builder *with, sk_expression a, sk_expression b) {
    return b.count ? call(with, SK_DIV, a.count ? a : number(with, 1), b) : a;
}

/* The coefficient goes before the first factor of a product, where it needs no brackets. */
static sk_expression scaled(builder *with, double coefficient, sk_expression factor) {
    if (!factor.count || factor.terms[factor.count - 1].kind == SK_TERM_NUMBER)
        return number(with, coefficient * (factor.count ? factor.terms->number : 1));
    if (coefficient == 1)
        return factor;
    if (top_of(factor) != SK_MUL && top_of(factor) != SK_DIV)
        return call(with, SK_MUL, number(with, coefficient), factor);
    return call(with, top_of(factor), scaled(with, coefficient, operand(factor, 0)),
                operand(factor, 1));
}

static sk_expression write_sum(builder *with, const sk_sum *sum) {
    if (sum->count == 0)
        return number(with, 0);
    uint32_t first = 0;
    for (uint32_t i = sum->count; i-- > 0;)
        first = sum->items[i].coefficient > 0 ? i : first;
    sk_expression formula = scaled(with, sum->items[first].coefficient, sum->items[first].factor);
    for (const sk_summand *item = sum->items; item < sum->items + sum->count; item++)
        if (item != sum->items + first)
            formula = call(with, item->coefficient < 0 ? SK_SUB : SK_ADD, formula,
                           scaled(with, fabs(item->coefficient), item->factor));
    return formula;
}

static bool are_equal(sk_expression a, sk_expression b) {
    for (uint32_t i = 0; a.count == b.count && i < a.count; i++)
        if (a.terms[i].kind != b.terms[i].kind ||
            (a.terms[i].kind == SK_TERM_NUMBER ? a.terms[i].number != b.terms[i].number
                                               : a.terms[i].index != b.terms[i].index))
            return false;
    return a.count == b.count;
}

bool sk_sum_add(sk_sum *sum, sk_summand summand) {
    uint32_t at = 0;
    while (at < sum->count && !are_equal(sum->items[at].factor, summand.factor))
        at++;
    if (at == SK_MOST_SUMMANDS)
        return false;
    if (at == sum->count)
        sum->items[sum->count++] = summand;
    else
        sum->items[at].coefficient += summand.coefficient;
    if (sum->items[at].coefficient == 0)
        memmove(sum->items + at, sum->items + at + 1, (--sum->count - at) * sizeof summand);
    return true;
}

/* Adds each summand of `a` times `by`. Says whether there was room. */
static bool add_multiple(builder *with, sk_sum *sum, const sk_sum *a, sk_summand by) {
    bool fits = true;
    for (const sk_summand *item = a->items; item < a->items + a->count; item++)
        fits &= sk_sum_add(sum, (sk_summand){by.coefficient * item->coefficient,
                                             times(with, item->factor, by.factor)});
    return fits;
}

/* A divisor that is a sum is scaled so that one of its terms needs no number. */
static sk_summand as_divisor(builder *with, sk_sum divisor) {
    if (divisor.count == 1)
        return divisor.items[0];
    const double lead = divisor.items[divisor.items[0].factor.count == 0].coefficient;
    for (uint32_t i = 0; i < divisor.count; i++)
        divisor.items[i].coefficient /= lead;
    return (sk_summand){lead, write_sum(with, &divisor)};
}

/* Says whether the result has room. */
static bool combine(builder *with, uint32_t function, const sk_sum *a, const sk_sum *b,
                    sk_sum *sum) {
    bool fits = function != SK_DIV || b->count > 0;
    *sum = function <= SK_SUB ? *a : (sk_sum){0};
    if (function <= SK_SUB)
        return add_multiple(with, sum, b, (sk_summand){function == SK_ADD ? 1 : -1, nothing});
    for (uint32_t i = 0; function != SK_DIV && i < b->count; i++)
        fits &= add_multiple(with, sum, a, b->items[i]);
    if (function != SK_DIV || !fits)
        return fits;
    const sk_summand divisor = as_divisor(with, *b);
    for (const sk_summand *item = a->items; item < a->items + a->count; item++)
        sk_sum_add(sum, (sk_summand){item->coefficient / divisor.coefficient,
                                     over(with, item->factor, divisor.factor)});
    return true;
}

/* A sine or a cosine whose phase is as near to 0 as the allowed functions can bring it. */
static sk_summand as_wave(builder *with, uint32_t function, sk_sum angle) {
    const sk_function_set both = (sk_function_set)1 << SK_SIN | (sk_function_set)1 << SK_COS;
    const double stride = (with->allowed & both) == both ? 1 : 2;
    double quarters = 0;
    for (const sk_summand *item = angle.items; item < angle.items + angle.count; item++)
        if (!item->factor.count && fabs(item->coefficient) < 1e9)
            quarters = stride * floor(item->coefficient / (stride * SK_PI / 2) + 0.5);
    if (quarters != 0)
        sk_sum_add(&angle, (sk_summand){-quarters * SK_PI / 2, nothing});
    const int64_t turned = ((int64_t)quarters + (function == SK_COS)) & 3;
    return (sk_summand){turned < 2 ? 1 : -1,
                        call(with, turned % 2 ? SK_COS : SK_SIN, write_sum(with, &angle), nothing)};
}

static sk_sum expand(builder *with, sk_expression formula) {
    const uint32_t function = top_of(formula);
    sk_sum sum = {0};
    if (formula.count == 1 && formula.terms->kind == SK_TERM_NUMBER) {
        sk_sum_add(&sum, (sk_summand){formula.terms->number, nothing});
        return sum;
    }
    if (function == SK_SIN || function == SK_COS)
        return (sk_sum){1, {as_wave(with, function, expand(with, operand(formula, 0)))}};
    if (function <= SK_DIV || function == SK_SQUARE) {
        const sk_sum a = expand(with, operand(formula, 0)),
                     b = function == SK_SQUARE ? a : expand(with, operand(formula, 1));
        if (function == SK_SQUARE && a.count == 1 && a.items->factor.count)
            return (sk_sum){1,
                            {{a.items->coefficient * a.items->coefficient,
                              call(with, SK_SQUARE, a.items->factor, nothing)}}};
        if (combine(with, function, &a, &b, &sum))
            return sum;
    }
    return (sk_sum){1, {{1, formula}}};
}

/* Simplifying a factor may bring a number or a sum to its top, so it is multiplied out again. */
sk_status sk_multiply_out(sk_expression formula, sk_function_set allowed, sk_arena *arena,
                          sk_sum *sum, sk_error *err) {
    builder with = {arena, allowed, false};
    const sk_sum rough = expand(&with, formula);
    *sum = (sk_sum){0};
    for (const sk_summand *item = rough.items; item < rough.items + rough.count; item++) {
        sk_expression factor = times(&with, number(&with, 1), item->factor);
        if (with.failed)
            break;
        sk_simplify(&factor, allowed & ~((sk_function_set)1 << SK_POW)); /* products are quicker */
        sk_sum parts = expand(&with, factor), grown = *sum;
        if (add_multiple(&with, &grown, &parts, (sk_summand){item->coefficient, nothing}) &&
            grown.count + (rough.items + rough.count - item) <= SK_MOST_SUMMANDS + 1)
            *sum = grown;
        else
            sk_sum_add(sum, (sk_summand){item->coefficient, factor});
    }
    return with.failed ? SK_NO_MEMORY(err) : SK_OK;
}

sk_status sk_sum_formula(const sk_sum *sum, sk_arena *arena, sk_expression *formula,
                         sk_error *err) {
    builder with = {.arena = arena};
    const sk_expression shared = write_sum(&with, sum);
    if (!with.failed)
        *formula = join(&with, (sk_expression){shared.terms, shared.count - 1}, nothing,
                        shared.terms[shared.count - 1]);
    return with.failed ? SK_NO_MEMORY(err) : SK_OK;
}

bool sk_is_free_number(sk_expression formula, uint32_t at) {
    const sk_term *term = formula.terms + at;
    const bool is_exponent =
        at + 1 < formula.count && term[1].kind == SK_TERM_FUNCTION && term[1].index == SK_POW;
    return term->kind == SK_TERM_NUMBER && term->number != 0 && fabs(term->number) != 1 &&
           !(is_exponent && fabs(term->number) <= 8 && 2 * term->number == floor(2 * term->number));
}

uint64_t sk_shape_hash(sk_expression formula) {
    uint64_t hash = 1;
    for (uint32_t at = 0; at < formula.count; at++) {
        const sk_term term = formula.terms[at];
        const double what[] = {term.kind, term.kind != SK_TERM_NUMBER      ? term.index
                                          : sk_is_free_number(formula, at) ? 0.25
                                                                           : term.number};
        hash = sk_hash_bytes(what, sizeof what, hash);
    }
    return hash;
}

double sk_summand_nats(sk_expression factor, uint32_t variables) {
    const float own = SK_NUMBER_PRICE + sk_function_price(SK_ADD);
    return factor.count ? (double)(own + sk_function_price(SK_MUL)) +
                              sk_structure_nats(factor, variables, HUGE_VAL)
                        : (double)own;
}
