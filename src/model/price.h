/* The rate of exchange between fitness and description length. */
#ifndef SK_MODEL_PRICE_H
#define SK_MODEL_PRICE_H

#include "base/precise.h"

/* One nat of likelihood is worth relative * (f - least + floor) + absolute, at a fitness of f.
 * Where the size of the noise is unknown, `relative` is the loss's degree over the rows; where the
 * loss is a log-likelihood, `absolute` is one over the rows. Where that size is stated, a fit that
 * is closer than the noise allows does not make a nat any cheaper. */
typedef struct {
    double relative, absolute;
    double floor; /* an excess over `least` that is as good as none */
    double rows;  /* that it was worked out for; or 0 */
    double least; /* the fitness of perfect predictions */
    double null;  /* the fitness of predicting one value for all rows; 0 if it is not known */
    double noise; /* the fitness of errors of their stated size; 0 if none is stated */
} sk_price;

static inline double sk_excess_loss(sk_price price, double fitness) {
    return SK_MAX(fitness - price.least, 0);
}

static inline double sk_nat_worth(sk_price price, double fitness) {
    return price.relative * (SK_MAX(sk_excess_loss(price, fitness), price.noise) + price.floor) +
           price.absolute;
}

/* A model is nearly exact if it leaves under this share of the loss that a constant would. */
#define SK_NEARLY_EXACT 1e-2

static inline bool sk_is_nearly_exact(sk_price price, double fitness) {
    return sk_excess_loss(price, fitness) < SK_NEARLY_EXACT * sk_excess_loss(price, price.null);
}

/* The description length of a model's errors, up to a constant. `relative` must be positive. With
 * errors of a stated size it is chi2 / 2, unless it is shorter to hold that they are larger. That
 * costs 3 nats, and 3 more for each factor of e in their variance. */
static inline double sk_error_nats(sk_price price, double fitness) {
    if (price.noise == 0)
        return sk_precise_apply(SK_LOG, SK_MAX(sk_nat_worth(price, fitness), 1e-307), 0) /
               price.relative;
    const double ratio =
                     (sk_excess_loss(price, fitness) + price.floor) / (price.noise + price.floor),
                 growth = sk_precise_apply(SK_LOG, SK_MAX(ratio, 1), 0);
    return SK_MIN((ratio - 1) / price.relative, growth / price.relative + 3 * (1 + growth));
}

/* A model's gain in likelihood over a constant; infinite if that is not known. */
static inline double sk_explained_nats(sk_price price, double fitness) {
    return price.null > price.least && price.relative > 0
               ? sk_error_nats(price, price.null) - sk_error_nats(price, fitness)
               : HUGE_VAL;
}

/* The prices of nodes are set low, since on a small, noisy table a term that is only likely is
 * worth having. Where a model already explains a great deal, in all or for each row, such a term
 * would improve no prediction, and would hide the law. So prices then rise, by this factor. */
static inline double sk_strictness(sk_price price, double fitness) {
    const double nats = sk_explained_nats(price, fitness),
                 rise = SK_MAX(nats / 1000, nats * price.relative / 2 - 1);
    return rise > 0 && nats < HUGE_VAL ? 1 + SK_MIN(rise, 1.5) : 1;
}

/* The rise in fitness that lengthens that by so many nats. */
static inline double sk_worth_of(sk_price price, double fitness, double nats) {
    const double share = price.relative * nats;
    return sk_nat_worth(price, fitness) *
           (share < 1e-3 ? nats : (sk_precise_apply(SK_EXP, share, 0) - 1) / price.relative);
}

#endif
