/* What a formula does between and around the rows that it was fitted to, found by trying it on
 * points there. The answer is the same on every machine. */
#ifndef SK_MODEL_HAZARDS_H
#define SK_MODEL_HAZARDS_H

#include "data/schema.h"
#include "model/float64_loss.h"

/* Where new rows may lie. */
typedef struct {
    const sk_extent *inputs; /* for each input; if its ends are equal, it keeps the rows' values */
    sk_extent target;
    bool logarithmic; /* the target's values are compared by their ratios */
} sk_formula_domain;

typedef struct {
    bool is_singular; /* it has a pole, or a gap with no value, in the domain */
    uint32_t aliased; /* waves that turn too far from one row's value to the next */
    double overshoot; /* the mean square of how far it leaves the target's extent, in extents */
} sk_hazards;

/* It fails only for want of memory. */
sk_status sk_find_hazards(const sk_sample *sample, sk_expression formula,
                          const sk_formula_domain *domain, sk_hazards *hazards, sk_error *err);

/* Whether rows that are neighbours have errors of one sign far more often than noise would. Such
 * errors are a smooth function of the inputs. With too few rows to tell, they may be. */
bool sk_errors_are_smooth(const sk_sample *sample, const double *outputs,
                          const sk_formula_domain *domain);

#endif
