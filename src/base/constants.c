#include "base/constants.h"

#include "base/precise.h"

enum { MOST_WHOLE = 32 }; /* of a numerator or a denominator */

/* function(whole * number), where SK_ADD stands for no function. */
typedef struct {
    uint32_t function, whole;
    double number;
    double priors[2]; /* that a constant is a fraction times this, and a fraction over this */
} factor;

/* These priors and zero's sum to 1. */
static const double zero_prior = 0.12;
static const factor factors[] = {
    {SK_ADD, 1, 1, {0.66, 0}},           {SK_ADD, 1, SK_PI, {0.045, 0.035}},
    {SK_SQUARE, 1, SK_PI, {0.01, 0.01}}, {SK_SQRT, 1, SK_PI, {0.006, 0.006}},
    {SK_SQRT, 2, SK_PI, {0.006, 0.008}}, {SK_ADD, 1, SK_E, {0.01, 0.006}},
    {SK_SQRT, 1, 2, {0.02, 0.016}},      {SK_SQRT, 1, 3, {0.012, 0.008}},
    {SK_SQRT, 1, 5, {0.004, 0.003}},     {SK_SQRT, 1, 6, {0.003, 0.002}},
    {SK_SQRT, 1, 7, {0.003, 0.002}},     {SK_SQRT, 1, 10, {0.003, 0.002}}};

/* Over all whole numbers from 1 this sums to 1, and it never rises. */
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

/* Adds whole * factor, without a 1. */
static void put_multiple(sk_simple_constant *to, double whole, const factor *of) {
    if (of->number == 1 || (whole == -1 && of->function == SK_ADD)) {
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

static double size_of(const factor *of) {
    return sk_precise_apply(of->function, of->whole * of->number, 0);
}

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

static void try_factor(search *own, const factor *of, bool over) {
    const double unit = over ? 1 / size_of(of) : size_of(of), sign = own->value < 0 ? -1 : 1;
    const double share = of->priors[over] * (sign < 0 ? 1 : 2) / 3;
    /* A little wider than the slack, so that rounding loses no candidate. */
    const double reach = own->slack + 1e-14 * fabs(own->value);
    const double low = (fabs(own->value) - reach) / unit, high = (fabs(own->value) + reach) / unit;
    for (uint32_t below = 1; below <= MOST_WHOLE && low * below <= MOST_WHOLE; below++) {
        const double most = SK_MIN(high * below, MOST_WHOLE);
        for (uint32_t above = (uint32_t)SK_MAX(low * below, 0) + 1; above <= most; above++) {
            const double prior = share * whole_prior(below, 0.65) * whole_prior(above, 0.35);
            if (prior <= own->prior)
                break;
            const sk_simple_constant made = make(sign * above, below, of, over);
            if (coprime(above, below) && fabs(made.value - own->value) <= own->slack) {
                own->prior = prior;
                *own->best = made;
            }
        }
    }
}

bool sk_simple_constant_near(double value, double slack, sk_simple_constant *found) {
    if (!isfinite(value) || !(slack >= 0))
        return false;
    search own = {value, slack, 0, found};
    if (fabs(value) <= slack) {
        own.prior = zero_prior;
        *found = make(0, 1, &factors[0], false);
    } else {
        for (size_t i = 0; i < 2 * SK_LENGTH(factors); i++)
            try_factor(&own, &factors[i / 2], i % 2);
    }
    if (own.prior > 0)
        found->nats = -sk_precise_apply(SK_LOG, own.prior, 0);
    return own.prior > 0;
}

bool sk_simple_constant_is(double value, sk_simple_constant *found) {
    return sk_simple_constant_near(value, 0, found);
}
