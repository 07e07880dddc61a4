#include "problems/reports/choice.h"

#include "base/prices.h"

sk_price sk_artefact_price(sk_price price) {
    price.relative = SK_MAX(price.relative, 2.0 / 50);
    price.floor = SK_MAX(price.floor, 1e-5 * sk_excess_loss(price, price.null));
    return price;
}

/* How a description's length is made up. */
typedef struct {
    sk_price price;
    double strictness; /* see sk_strictness() */
    bool counts_digits;
} weighing;

/* Strictness raises the price of a usual precision, and not of a model's own, or else no model
 * could be worth its digits on a few rows. */
static double description_length(const sk_solution *model, weighing by) {
    double usual = 0;
    for (uint32_t at = 0; at < model->formula.count; at++)
        usual += model->formula.terms[at].kind == SK_TERM_NUMBER ? (double)SK_USUAL_PRECISION : 0;
    /* Beside an artefact, all that come near enough are exact, and an exact law runs no risk. */
    const bool is_exact =
        !by.counts_digits && sk_excess_loss(by.price, model->fitness) < by.price.floor;
    return sk_error_nats(by.price, model->fitness) + by.strictness * (model->structure + usual) +
           (by.counts_digits ? model->precision - usual : 0) + (is_exact ? 0 : model->risk);
}

/* The worst fitness that may be chosen. */
static double bound_for(const sk_solution *const *models, uint32_t count, double target) {
    for (uint32_t i = 0; i < count; i++)
        if (models[i]->fitness <= target)
            return target;
    return HUGE_VAL;
}

static uint32_t shortest(const sk_solution *const *models, uint32_t count, weighing by,
                         double bound) {
    uint32_t chosen = 0;
    double least = HUGE_VAL;
    for (uint32_t i = 0; i < count; i++) {
        const double length = description_length(models[i], by);
        if (models[i]->fitness <= bound && length < least) {
            least = length;
            chosen = i;
        }
    }
    return chosen;
}

/* A model that is nearly exact already has the law, if there is one. A longer one is believed if it
 * leaves only rounding errors, or those that were stated; or if it leaves noise, and is not far
 * longer. */
uint32_t sk_choose_balanced(const sk_solution *const *models, uint32_t count, sk_price price,
                            double target, bool *is_artefact) {
    const double bound = bound_for(models, count, target);
    const double strictness = sk_strictness(
        price, models[shortest(models, count, (weighing){price, 1, true}, bound)]->fitness);
    const uint32_t chosen = shortest(models, count, (weighing){price, strictness, true}, bound);
    const sk_solution *best = models[chosen];
    *is_artefact = false;
    if (bound < HUGE_VAL || !sk_is_nearly_exact(price, best->fitness) ||
        sk_excess_loss(price, best->fitness) < 1e-6 * price.floor + 2 * price.noise)
        return chosen;
    /* Beside an artefact, numbers need few digits. */
    const uint32_t knee =
        shortest(models, chosen + 1, (weighing){sk_artefact_price(price), 1.3, false},
                 price.least + SK_NEARLY_EXACT * sk_excess_loss(price, price.null));
    *is_artefact = models[knee]->is_smooth &&
                   (best->is_smooth || best->structure > 3 * models[knee]->structure);
    return *is_artefact ? knee : chosen;
}

uint32_t sk_choose_fittest(const sk_solution *const *models, uint32_t count, sk_price price,
                           double target) {
    uint32_t chosen = 0;
    for (uint32_t i = 1; i < count; i++) {
        const double fitness = models[i]->fitness, held = models[chosen]->fitness;
        const double nats = SK_MAX(models[i]->structure - models[chosen]->structure, 0);
        if ((fitness <= target && held > target) ||
            fitness + sk_worth_of(price, fitness, nats) < held)
            chosen = i;
    }
    return chosen;
}
