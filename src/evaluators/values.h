/* What a user's own code gives for an individual, and how that becomes its fitness. */
#ifndef SK_EVALUATORS_VALUES_H
#define SK_EVALUATORS_VALUES_H

#include "base/batch.h"

enum { SK_MOST_VALUES = SK_MOST_OBJECTIVES + SK_MOST_CONSTRAINTS, SK_OUTPUTS_BYTES = 2048 };

/* Gives the violation, and the objectives as they are minimised. See sk_score. */
SK_INLINE double sk_weigh_values(sk_goals goals, const double *values, double *objectives) {
    double violation = 0;
    for (uint32_t i = 0; i < goals.objectives + goals.constraints; i++)
        violation += !(fabs(values[i]) < HUGE_VAL)            ? HUGE_VAL
                     : i >= goals.objectives && values[i] > 0 ? values[i]
                                                              : 0;
    for (uint32_t i = 0; i < goals.objectives; i++)
        objectives[i] = violation > 0              ? HUGE_VAL
                        : goals.maximised >> i & 1 ? 0 - values[i]
                                                   : values[i] + 0.0;
    return violation;
}

SK_INLINE void sk_pool_set_values(const sk_pool *pool, uint32_t index, sk_goals goals,
                                  const double *values) {
    double *objectives = sk_pool_objectives(pool, index);
    const double violation = sk_weigh_values(goals, values, objectives);
    pool->fitness[index] = objectives[0];
    if (pool->violation)
        pool->violation[index] = violation;
}

/* No two of a run's first 2^31 evaluations have the same, since each step can be undone. */
SK_INLINE uint32_t sk_evaluation_seed(uint64_t seed, uint64_t number) {
    sk_random random = sk_random_at(seed, 0, 0, 0, SK_DRAW_SEEDS);
    uint32_t mixed = (uint32_t)number;
    for (int round = 0; round < 3; round++) {
        mixed = (mixed + sk_random_word(&random)) * 0x2C1B3C6Du & 0x7FFFFFFFu;
        mixed ^= mixed >> 15;
    }
    return mixed;
}

/* Every slot of every generation has a number, whether it is evaluated or not. */
SK_INLINE uint64_t sk_evaluation_number(uint32_t generation, uint32_t demes, uint32_t deme,
                                        uint32_t size, uint32_t slot) {
    return ((uint64_t)(generation - 1) * demes + deme) * size + slot;
}

#endif
