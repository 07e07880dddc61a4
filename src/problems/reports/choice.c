#include "problems/reports/choice.h"

#include "base/prices.h"

sk_price sk_artefact_price(sk_price price) {
    price.relative = SK_MAX(price.relative, 2.0 / 50);
    price.floor = SK_MAX(price.floor, 1e-5 * sk_excess_loss(price, price.null));
    return price;
}

/* Below this strictness, a model leaves much unexplained. */
static const double noisy = 1.3;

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

/* Raised prices are for choosing among models that explain a great deal. On a few rows they could
 * favour one that explains little, so such a model is out if it plainly loses at the usual ones. */
static uint32_t shortest_if_strict(const sk_solution *const *models, uint32_t count, weighing by,
                                   double bound, const sk_solution *leader) {
    const weighing usual = {by.price, 1, true};
    const uint32_t chosen = shortest(models, count, by, bound);
    const double fitness = models[chosen]->fitness;
    const bool is_out =
        fitness > leader->fitness && sk_strictness(by.price, fitness) < noisy &&
        description_length(models[chosen], usual) > description_length(leader, usual) + 8;
    return is_out ? shortest_if_strict(models, count, by, nextafter(fitness, -HUGE_VAL), leader)
                  : chosen;
}

/* A model's weight in the average. It falls more slowly than its probability does, since the
 * search has seen few of the models that are about as good. Repeats count once. */
static double weight_of(const sk_solution *const *models, uint32_t i, weighing by, double bound,
                        double least) {
    const sk_solution *model = models[i];
    const double excess = description_length(model, by) - least;
    if (!(model->fitness <= bound && excess < 40) ||
        (i > 0 && models[i - 1]->size == model->size && models[i - 1]->fitness == model->fitness))
        return 0;
    return sk_precise_apply(SK_EXP, -excess / 4, 0);
}

/* On a noisy table many models are nearly as short as the shortest, which is partly so by luck.
 * Their average predicts better than it does. This gives the one that is nearest that average, with
 * some regard still to length; the shortest keeps its place unless another is clearly nearer. */
static uint32_t most_central(const sk_solution *const *models, uint32_t count, weighing by,
                             double bound, uint32_t first) {
    const uint32_t rows = models[first]->residual_count;
    const double least = description_length(models[first], by),
                 worth = sk_nat_worth(by.price, models[first]->fitness);
    double mean[SK_MOST_RESIDUALS] = {0}, total = 0, nearest = HUGE_VAL;
    for (uint32_t i = 0; i < count && rows > 0; i++) {
        const double weight = weight_of(models, i, by, bound, least);
        total += weight;
        for (uint32_t row = 0; weight > 0 && row < rows; row++)
            mean[row] += weight / total * (models[i]->residuals[row] - mean[row]);
    }
    uint32_t chosen = first;
    for (uint32_t i = 0; i < count && rows > 0; i++) {
        if (weight_of(models, i, by, bound, least) == 0)
            continue;
        double nats = 0.2 * (description_length(models[i], by) - least) + (i == first ? 0 : 0.5);
        for (uint32_t row = 0; row < rows; row++) {
            const double distance = models[i]->residuals[row] - mean[row];
            nats += distance * distance / worth / rows;
        }
        chosen = nats < nearest ? i : chosen;
        nearest = nats < nearest ? nats : nearest;
    }
    return chosen;
}

/* The worst fitness that is nearly exact. */
static double rough_fitness(sk_price price) {
    return price.least + SK_NEARLY_EXACT * sk_excess_loss(price, price.null);
}

/* A model that is nearly exact already has the law, if there is one. A longer one is believed if it
 * leaves noise, and is not far longer. Gives the model to take, and says whether its errors are an
 * artefact. Beside one, numbers need few digits. */
static uint32_t before_artefact(const sk_solution *const *models, uint32_t chosen, sk_price price,
                                bool *is_artefact) {
    const sk_solution *best = models[chosen];
    const uint32_t knee = shortest(
        models, chosen + 1, (weighing){sk_artefact_price(price), 1.3, false}, rough_fitness(price));
    *is_artefact = models[knee]->is_smooth &&
                   (best->is_smooth || best->structure > 3 * models[knee]->structure);
    return *is_artefact ? knee : chosen;
}

/* The term that completes a law gains by a step, or with no more constants. Where the front falls
 * gradually instead, from models with smooth errors, it is a run of ever closer approximations, and
 * errors count as only 25 rows do. Gives the model to take. */
static uint32_t before_gradual_fall(const sk_solution *const *models, uint32_t chosen,
                                    weighing by) {
    by.price.relative = SK_MAX(by.price.relative, 2.0 / 25);
    by.counts_digits = false;
    const uint32_t knee = shortest(models, chosen + 1, by, rough_fitness(by.price));
    const sk_fitted_form *shorter = models[knee]->form, *longer = models[chosen]->form;
    if (shorter && longer && longer->count <= shorter->count)
        return chosen;
    double before = models[knee]->fitness;
    bool is_smooth = false;
    for (uint32_t i = 0; models[i]->size < models[chosen]->size; i++) {
        before = SK_MIN(before, models[i]->fitness);
        is_smooth |= i <= knee && models[i]->is_smooth;
    }
    const double last = sk_error_nats(by.price, models[chosen]->fitness),
                 step = sk_error_nats(by.price, before) - last,
                 fall = sk_error_nats(by.price, models[knee]->fitness) - last;
    return is_smooth && step < fall / 2 ? knee : chosen;
}

uint32_t sk_choose_balanced(const sk_solution *const *models, uint32_t count, sk_price price,
                            double target, bool *is_artefact) {
    const double bound = bound_for(models, count, target);
    const sk_solution *leader = models[shortest(models, count, (weighing){price, 1, true}, bound)];
    const weighing by = {price, sk_strictness(price, leader->fitness), true};
    const uint32_t chosen = shortest_if_strict(models, count, by, bound, leader);
    const double fitness = models[chosen]->fitness;
    *is_artefact = false;
    if (by.strictness < noisy)
        return most_central(models, count, by, bound, chosen);
    /* One that leaves only rounding errors, or those that were stated, is believed. */
    if (bound < HUGE_VAL || !sk_is_nearly_exact(price, fitness) ||
        sk_excess_loss(price, fitness) < 1e-6 * price.floor + 2 * price.noise)
        return chosen;
    return before_gradual_fall(models, before_artefact(models, chosen, price, is_artefact), by);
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
