#include "model/polish.h"

#include "model/simplify.h"

/* With more numbers than this, fitting the others again after each change would take too long. */
enum { MOST_REFITTED = 40 };

/* Shares of a node's worth. */
static const double to_shorten = 0.5, to_be_simple = 1, to_drop_digits = 0.05;

typedef struct {
    sk_expression *formula;
    const sk_sample *sample;
    sk_price price;
    bool refit;
    double fitness;
    uint32_t count;
    uint32_t *places;        /* of the numbers, in the formula */
    bool *pinned;            /* for each of those */
    double *normal, *factor; /* see sk_sample_curvature() and factorise() */
    double *vector, *kept, *start;
    sk_error *err;
} polisher;

static double *number_at(const polisher *own, uint32_t k) {
    return &own->formula->terms[own->places[k]].number;
}

static void save(const polisher *own, double *values) {
    for (uint32_t k = 0; k < own->count; k++)
        values[k] = *number_at(own, k);
}

static void restore(const polisher *own, const double *values) {
    for (uint32_t k = 0; k < own->count; k++)
        *number_at(own, k) = values[k];
}

static sk_status look(polisher *own) {
    return sk_sample_curvature(own->sample, *own->formula, own->count, own->normal, own->err);
}

/* Cholesky's factor of the damped curvature, with the inverses of its diagonal. Those are 0 for
 * numbers that are to stay. */
static void factorise(const polisher *own, double damping) {
    const size_t n = own->count;
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j <= i; j++) {
            double entry = own->normal[i * n + j] * (i == j ? 1 + damping : 1);
            for (size_t k = 0; k < j; k++)
                entry -= own->factor[i * n + k] * own->factor[j * n + k];
            const double inverse = own->factor[j * n + j];
            if (i == j)
                own->factor[i * n + i] =
                    entry > 0 && entry < HUGE_VAL && !own->pinned[i] ? 1 / sqrt(entry) : 0;
            else
                own->factor[i * n + j] = inverse > 0 && isfinite(entry) ? entry * inverse : 0;
        }
}

/* Divides `vector` by the factorised curvature. */
static void solve(const polisher *own, double *vector) {
    const size_t n = own->count;
    for (size_t i = 0; i < n; i++) {
        for (size_t k = 0; k < i; k++)
            vector[i] -= own->factor[i * n + k] * vector[k];
        vector[i] = own->factor[i * n + i] > 0 ? vector[i] * own->factor[i * n + i] : 0;
    }
    for (size_t i = n; i-- > 0;) {
        for (size_t k = i + 1; k < n; k++)
            vector[i] -= own->factor[k * n + i] * vector[k];
        vector[i] *= own->factor[i * n + i];
    }
}

/* Levenberg and Marquardt's method, until fitness is at most `enough`. */
static sk_status descend(polisher *own, int trials, double enough) {
    double damping = 1e-9;
    for (bool moved = true; own->refit && own->fitness > enough && trials-- > 0;) {
        if (moved)
            SK_TRY(look(own));
        save(own, own->kept);
        factorise(own, damping);
        solve(own, memcpy(own->vector, own->normal + (size_t)own->count * own->count,
                          own->count * sizeof(double)));
        for (uint32_t k = 0; k < own->count; k++)
            *number_at(own, k) -= isfinite(own->kept[k] - own->vector[k]) ? own->vector[k] : 0;
        const double next = sk_sample_fitness(own->sample, *own->formula),
                     gain = own->fitness - next;
        moved = gain > 0;
        if (moved)
            own->fitness = next;
        else
            restore(own, own->kept);
        if (fabs(gain) < 1e-6 * fabs(own->fitness))
            break;
        damping = moved ? SK_MAX(damping / 30, 1e-12) : damping * 300;
    }
    return SK_OK;
}

/* How far number k can move at a cost in fitness of 1, when the others follow it. For each of them,
 * `vector` gets how far it goes for each unit. */
static double freedom_of(const polisher *own, uint32_t k) {
    memset(own->vector, 0, own->count * sizeof *own->vector);
    own->vector[k] = own->refit ? 1 : 1 / own->normal[(size_t)k * own->count + k];
    if (own->refit)
        solve(own, own->vector);
    const double freedom = own->vector[k];
    if (!(freedom > 0 && freedom < HUGE_VAL)) {
        memset(own->vector, 0, own->count * sizeof *own->vector);
        return HUGE_VAL;
    }
    for (uint32_t i = 0; i < own->count; i++)
        own->vector[i] /= freedom;
    return sqrt(2 * freedom);
}

/* Pins number k at `value`, unless that costs more than `allowance`. */
static sk_status try_value(polisher *own, uint32_t k, double value, double allowance) {
    const double before = own->fitness, change = value - *number_at(own, k);
    if (own->refit)
        factorise(own, 1e-12);
    if (fabs(change) > freedom_of(own, k) * sqrt(allowance))
        return SK_OK;
    save(own, own->start);
    for (uint32_t i = 0; i < own->count; i++)
        *number_at(own, i) += isfinite(change * own->vector[i]) ? change * own->vector[i] : 0;
    *number_at(own, k) = value;
    own->pinned[k] = true;
    own->fitness = sk_sample_fitness(own->sample, *own->formula);
    const bool looks = own->refit && own->fitness > before + allowance && own->fitness < HUGE_VAL;
    if (looks)
        SK_TRY(descend(own, 3, before + allowance));
    if (own->fitness <= before + allowance)
        return SK_OK;
    restore(own, own->start);
    own->pinned[k] = false;
    own->fitness = before;
    return looks ? look(own) : SK_OK;
}

/* Simplifies, and starts afresh on what that gives. */
static sk_status settle(polisher *own, sk_function_set allowed) {
    sk_simplify(own->formula, allowed);
    own->count = 0;
    for (uint32_t at = 0; at < own->formula->count; at++)
        if (own->formula->terms[at].kind == SK_TERM_NUMBER) {
            own->pinned[own->count] = false;
            own->places[own->count++] = at;
        }
    own->refit &= own->count <= MOST_REFITTED;
    own->fitness = sk_sample_fitness(own->sample, *own->formula);
    SK_TRY(descend(own, 12,
                   own->sample->misfit->kind == SK_LOSS_RECIPE ? -HUGE_VAL
                                                               : 1e-16 * own->price.floor));
    return look(own);
}

/* `copy` is room for the formula. */
static bool would_shorten(const polisher *own, uint32_t k, double value, sk_term *copy,
                          sk_function_set allowed) {
    sk_expression trial = {memcpy(copy, own->formula->terms, own->formula->count * sizeof *copy),
                           own->formula->count};
    copy[own->places[k]].number = value;
    sk_simplify(&trial, allowed);
    return trial.count < own->formula->count;
}

static sk_status shorten(polisher *own, sk_term *copy, sk_function_set allowed) {
    SK_TRY(settle(own, allowed));
    for (uint32_t step = 0, lives = own->count; step < 2 * own->count && lives > 0; step++) {
        const uint32_t k = step < own->count ? step : step - own->count;
        const double value = step < own->count ? 0 : *number_at(own, k) < 0 ? -1 : 1;
        const double allowance = to_shorten * sk_node_worth(own->price, own->fitness);
        if (own->refit)
            factorise(own, 1e-12);
        if (fabs(value - *number_at(own, k)) > freedom_of(own, k) * sqrt(allowance) ||
            !would_shorten(own, k, value, copy, allowed))
            continue;
        SK_TRY(try_value(own, k, value, allowance));
        if (own->pinned[k]) {
            SK_TRY(settle(own, allowed));
            step = UINT32_MAX;
            lives--;
        }
    }
    return SK_OK;
}

/* The nearest fraction with a small numerator and denominator, or NaN if none is within 3%. */
static double simple_value(double value, double most_parts) {
    double best = (double)NAN;
    for (int parts = 1; parts <= most_parts; parts++) {
        const double whole = floor(fabs(value) * parts + 0.5),
                     near = (value < 0 ? -whole : whole) / parts;
        if (whole <= 12 && fabs(near - value) <= 0.03 * fabs(value) &&
            !(fabs(best - value) <= fabs(near - value)))
            best = near;
    }
    return best;
}

static sk_status snap(polisher *own) {
    /* Thirds and the like are long in decimal, and so need a fit that is all but exact. */
    const bool exact = fabs(own->fitness) < 100 * own->price.floor;
    for (uint32_t k = 0; k < own->count; k++) {
        const double value = simple_value(*number_at(own, k), exact ? 12 : 2);
        if (!isnan(value))
            SK_TRY(
                try_value(own, k, value, to_be_simple * sk_node_worth(own->price, own->fitness)));
    }
    /* An exact formula keeps more digits than float32 had. */
    sk_price price = own->price;
    price.floor *= 1e-6;
    for (uint32_t k = 0; k < own->count; k++)
        for (int digits = 2; digits < 16 && !own->pinned[k]; digits++)
            SK_TRY(try_value(own, k, sk_with_digits(*number_at(own, k), digits),
                             to_drop_digits * sk_node_worth(price, own->fitness)));
    return SK_OK;
}

sk_status sk_polish(sk_expression *formula, const sk_sample *sample, sk_price price, bool refit,
                    sk_function_set allowed, sk_error *err) {
    const size_t most = formula->count / 2 + 1;
    sk_arena arena = {0};
    polisher own = {formula, sample, price, refit, .err = err};
    sk_term *copy = SK_NEW(&arena, sk_term, formula->count);
    own.places = SK_NEW(&arena, uint32_t, most);
    own.pinned = SK_NEW(&arena, bool, most);
    own.normal = SK_NEW(&arena, double, (2 * most + 4) * most);
    sk_status status = copy && own.places && own.pinned && own.normal ? SK_OK : SK_NO_MEMORY(err);
    if (status == SK_OK) {
        own.factor = own.normal + (most + 1) * most;
        own.vector = own.factor + most * most;
        own.kept = own.vector + most;
        own.start = own.kept + most;
        status = shorten(&own, copy, allowed);
    }
    if (status == SK_OK && own.fitness < HUGE_VAL)
        status = snap(&own);
    /* A number may have become 1 after all. */
    if (status == SK_OK && own.count > 0 &&
        would_shorten(&own, 0, *number_at(&own, 0), copy, allowed))
        sk_simplify(formula, allowed);
    sk_arena_free(&arena);
    return status;
}
