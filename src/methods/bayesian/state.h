/* What a deme of Bayesian optimisation holds: an archive of evaluated points, and the settings of
 * a Gaussian process that is fitted to them. One thread works on a deme. */
#ifndef SK_METHODS_BAYESIAN_STATE_H
#define SK_METHODS_BAYESIAN_STATE_H

#include "base/precise.h"
#include "operators/exchange.h"
#include "operators/ranking.h"

/* Fitting takes a time that grows as the cube of the archive. */
enum { SK_BAYESIAN_PLACES = 160, SK_BAYESIAN_PAIRS = SK_BAYESIAN_PLACES * SK_BAYESIAN_PLACES };

/* The arrays of a deme with n genes. The process has n + 1 settings: a weight for each gene, which
 * is the inverse square of its length scale, and then the noise. */
#define SK_BAYESIAN_STATE(X)                                                                       \
    X(uint32_t, count, 1)                    /* of the archive's points */                         \
    X(double, points, SK_BAYESIAN_PLACES *n) /* the oldest first */                                \
    X(sk_score, scores, SK_BAYESIAN_PLACES)                                                        \
    X(double, logarithms, n + 1) /* of the settings, less those of the prior's */                  \
    X(double, steps, n + 1)      /* the latest changes of those */

/* These last only for one kernel. */
#define SK_BAYESIAN_WORK(X)                                                                        \
    X(uint32_t, order, SK_BAYESIAN_PLACES) /* the places, from the best */                         \
    X(double, weights, n + 1)              /* the settings, for distances in the genes' units */   \
    X(double, slopes, n + 1)                                                                       \
    X(double, values, SK_BAYESIAN_PLACES)                                                          \
    X(double, coefficients, SK_BAYESIAN_PLACES)                                                    \
    X(double, row, SK_BAYESIAN_PLACES)                                                             \
    X(double, factor, SK_BAYESIAN_PAIRS)                                                           \
    X(double, inverse, SK_BAYESIAN_PAIRS)                                                          \
    X(double, trial, n)

#define SK_BAYESIAN_ARRAYS(X) SK_BAYESIAN_STATE(X) SK_BAYESIAN_WORK(X)
#define SK_BAYESIAN_POINTER(type, name, length) type *name;

typedef struct {
    SK_BAYESIAN_ARRAYS(SK_BAYESIAN_POINTER)
    const sk_domain *domains;
    uint32_t genes;
} sk_bayesian_deme;

/* What every kernel is given. An item is a member of the batch. */
typedef struct {
    uint32_t items;
    sk_batch batch;
    sk_pool pool;
    sk_exchange exchange;
    sk_bayesian_deme all; /* its arrays have all local demes, one after another */
} sk_bayesian_args;

SK_INLINE sk_bayesian_deme sk_bayesian_deme_of(const sk_bayesian_args *args, uint32_t local) {
    sk_bayesian_deme deme = args->all;
    const size_t n = deme.genes;
#define SK_BAYESIAN_PART(type, name, length) deme.name += (size_t)local * (length);
    SK_BAYESIAN_ARRAYS(SK_BAYESIAN_PART)
    return deme;
}

SK_INLINE double *sk_bayesian_point(const sk_bayesian_deme *deme, uint32_t place) {
    return deme->points + (size_t)place * deme->genes;
}

/* The nearest value that a gene can have. That of a discrete one is in the middle of its stretch.
 */
SK_INLINE double sk_bayesian_nearest(sk_domain domain, double x) {
    x = SK_MIN(SK_MAX(x, domain.low), domain.high);
    const bool is_discrete = domain.kind == SK_ORDINAL || domain.kind == SK_CATEGORICAL;
    return is_discrete ? SK_MIN(floor(x), domain.high - 1) + 0.5 : x + 0.0;
}

/* Fills in `order`. Of equals, the later comes first, so that a search can cross a plateau. */
SK_INLINE void sk_bayesian_sort(const sk_bayesian_deme *deme) {
    for (uint32_t place = 0; place < *deme->count; place++) {
        uint32_t rank = place;
        for (; rank > 0 && !sk_is_better(deme->scores[deme->order[rank - 1]], deme->scores[place]);
             rank--)
            deme->order[rank] = deme->order[rank - 1];
        deme->order[rank] = place;
    }
}

/* A full archive drops the oldest point that is not in its better half. */
SK_INLINE void sk_bayesian_archive(const sk_bayesian_deme *deme, const double *point,
                                   sk_score score) {
    if (*deme->count == SK_BAYESIAN_PLACES) {
        sk_bayesian_sort(deme);
        uint32_t oldest = SK_BAYESIAN_PLACES;
        for (uint32_t rank = SK_BAYESIAN_PLACES / 2; rank < SK_BAYESIAN_PLACES; rank++)
            oldest = SK_MIN(oldest, deme->order[rank]);
        for (uint32_t place = oldest; place + 1 < SK_BAYESIAN_PLACES; place++) {
            deme->scores[place] = deme->scores[place + 1];
            for (uint32_t i = 0; i < deme->genes; i++)
                sk_bayesian_point(deme, place)[i] = sk_bayesian_point(deme, place + 1)[i];
        }
        --*deme->count;
    }
    for (uint32_t i = 0; i < deme->genes; i++)
        sk_bayesian_point(deme, *deme->count)[i] = sk_bayesian_nearest(deme->domains[i], point[i]);
    deme->scores[(*deme->count)++] = score;
}

#endif
