#include "base/constants.h"

#include "base/precise.h"

enum { MOST_WHOLE = 32 }; /* the largest numerator or denominator */

/* An irrational factor, such as sqrt(2 pi): function(whole * number). SK_ADD stands for no
 * function. */
typedef struct {
    uint32_t function, whole;
    double number;
    /* The prior probabilities of a fraction times this factor, and of a fraction over it. */
    double priors[2];
} factor;

/* The prior probability of zero. Together with the factors' priors, it sums to 1. */
static const double zero_prior = 0.12;
static const factor factors[] = {
    {SK_ADD, 1, 1, {0.66, 0}},           {SK_ADD, 1, SK_PI, {0.045, 0.035}},
    {SK_SQUARE, 1, SK_PI, {0.01, 0.01}}, {SK_SQRT, 1, SK_PI, {0.006, 0.006}},
    {SK_SQRT, 2, SK_PI, {0.006, 0.008}}, {SK_EXP, 1, 1, {0.01, 0.006}},
    {SK_SQRT, 1, 2, {0.02, 0.016}},      {SK_SQRT, 1, 3, {0.012, 0.008}},
    {SK_SQRT, 1, 5, {0.004, 0.003}},     {SK_SQRT, 1, 6, {0.003, 0.002}},
    {SK_SQRT, 1, 7, {0.003, 0.002}},     {SK_SQRT, 1, 10, {0.003, 0.002}}};

/* The prior probability of a numerator or denominator. It falls as the number grows, and sums to
 * 1. */
static double whole_prior(uint32_t whole, double of_one) {
    return whole == 1 ? of_one : (1 - of_one) / (whole * (whole - 1.0));
}

static bool coprime(uint32_t a, uint32_t b) { return b ? coprime(b, a % b) : a == 1; }

static void put_number(sk_simple_constant *to, double number) {
    to->terms[to->count++] = (sk_term){SK_TERM_NUMBER, 0, number};
}

static void put_function(sk_simple_constant *to, uint32_t function) {
    to->terms[to->count++] = (sk_term){SK_TERM_FUNCTION, function, 0};
}

/* Appends the terms of whole * factor, leaving out a multiplier of 1. */
static void put_multiple(sk_simple_constant *to, double whole, const factor *of) {
    if (of == &factors[0] || (whole == -1 && of->function == SK_ADD)) {
        put_number(to, whole * of->number);
        return;
    }
    if (whole != 1)
        put_number(to, whole);
    if (of->whole != 1)
        put_number(to, of->whole);
    put_number(to, of->number);
    if (of->whole != 1)
        put_function(to, SK_MUL);
    if (of->function != SK_ADD)
        put_function(to, of->function);
    if (whole != 1)
        put_function(to, SK_MUL);
}

/* As sk_precise_apply(), but exp(1) gives the float64 nearest to e, which ours misses by one
 * ulp. */
static double apply(uint32_t function, double a, double b) {
    return function == SK_EXP && a == 1 ? 2.71828182845904523536 : sk_precise_apply(function, a, b);
}

static double size_of(const factor *of) { return apply(of->function, of->whole * of->number, 0); }

static sk_simple_constant make(double numerator, uint32_t denominator, const factor *of,
                               bool over) {
    sk_simple_constant made = {.value = over ? numerator / (denominator * size_of(of))
                                             : numerator * size_of(of) / denominator};
    put_multiple(&made, numerator, over ? &factors[0] : of);
    if (over || denominator != 1) {
        put_multiple(&made, denominator, over ? of : &factors[0]);
        put_function(&made, SK_DIV);
    }
    return made;
}

typedef struct {
    double value, slack;
    double prior; /* of the best so far */
    sk_simple_constant *best;
} search;

static void try_factor(search *self, const factor *of, bool over) {
    const double unit = over ? 1 / size_of(of) : size_of(of), sign = self->value < 0 ? -1 : 1;
    const double share = of->priors[over] * (sign < 0 ? 1 : 2) / 3;
    /* A little wider than the slack, so that rounding loses no candidate. */
    const double reach = self->slack + 1e-14 * fabs(self->value);
    const double low = (fabs(self->value) - reach) / unit,
                 high = (fabs(self->value) + reach) / unit;
    for (uint32_t below = 1; below <= MOST_WHOLE && low * below <= MOST_WHOLE; below++) {
        const double most = SK_MIN(high * below, MOST_WHOLE);
        for (uint32_t above = (uint32_t)SK_MAX(low * below, 0) + 1; above <= most; above++) {
            const double prior = share * whole_prior(below, 0.65) * whole_prior(above, 0.35);
            if (prior <= self->prior)
                break;
            const sk_simple_constant made = make(sign * above, below, of, over);
            if (coprime(above, below) && fabs(made.value - self->value) <= self->slack) {
                self->prior = prior;
                *self->best = made;
            }
        }
    }
}

bool sk_simple_constant_near(double value, double slack, sk_simple_constant *found) {
    if (!isfinite(value) || !(slack >= 0))
        return false;
    search self = {value, slack, 0, found};
    if (fabs(value) <= slack) {
        self.prior = zero_prior;
        *found = make(0, 1, &factors[0], false);
    } else {
        for (size_t i = 0; i < 2 * SK_LENGTH(factors); i++)
            try_factor(&self, &factors[i / 2], i % 2);
    }
    if (self.prior > 0)
        found->nats = -sk_precise_apply(SK_LOG, self.prior, 0);
    return self.prior > 0;
}

bool sk_simple_constant_is(double value, sk_simple_constant *found) {
    return sk_simple_constant_near(value, 0, found);
}

/* Whether its decimal digits never end. Whole numbers, halves and fifths read better in decimal. */
static bool is_endless(const sk_simple_constant *constant) {
    if (constant->count == 1)
        return fabs(constant->value) == SK_PI;
    const sk_term *terms = constant->terms;
    const bool fraction = constant->count == 3 && terms[2].index == SK_DIV &&
                          fabs(terms[0].number) != SK_PI && terms[1].number != SK_PI;
    return !fraction || 100000 % (int)terms[1].number != 0;
}

void sk_mark_constants(sk_expression *expression) {
    sk_simple_constant found;
    for (sk_term *term = expression->terms; term < expression->terms + expression->count; term++)
        if (term->kind == SK_TERM_NUMBER)
            term->index = sk_simple_constant_is(term->number, &found) && is_endless(&found);
}

static bool spells(const sk_term *terms, uint32_t count, double value) {
    sk_simple_constant found;
    bool same = sk_simple_constant_is(value, &found) && found.count == count && is_endless(&found);
    for (uint32_t i = 0; same && i < count; i++)
        same = terms[i].kind == found.terms[i].kind && terms[i].index == found.terms[i].index &&
               terms[i].number == found.terms[i].number;
    return same;
}

/* The length of the longest constant that starts at `terms`, or 0. */
static uint32_t constant_length(const sk_term *terms, uint32_t count, double *value) {
    double stack[SK_CONSTANT_TERMS];
    uint32_t longest = 0;
    for (uint32_t at = 0, depth = 0; at < SK_MIN(count, (uint32_t)SK_CONSTANT_TERMS); at++) {
        const sk_term term = terms[at];
        const uint32_t arity = sk_term_arity(&term);
        if (term.kind == SK_TERM_NAME || term.index >= SK_FUNCTION_COUNT || arity > depth)
            break;
        depth -= arity;
        stack[depth] =
            arity ? apply(term.index, stack[depth], stack[depth + arity - 1]) : term.number;
        if (++depth == 1 && spells(terms, at + 1, stack[0])) {
            longest = at + 1;
            *value = stack[0];
        }
    }
    return longest;
}

void sk_gather_constants(sk_expression *expression) {
    sk_term *const terms = expression->terms;
    uint32_t kept = 0;
    for (uint32_t at = 0; at < expression->count; kept++) {
        double value = 0;
        const uint32_t length = constant_length(terms + at, expression->count - at, &value);
        terms[kept] = length ? (sk_term){SK_TERM_NUMBER, 1, value} : terms[at];
        at += SK_MAX(length, 1);
    }
    expression->count = kept;
}
