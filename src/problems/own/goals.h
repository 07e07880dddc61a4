/* What a user's own code gives for an individual, and how that becomes its fitness. */
#ifndef SK_PROBLEMS_OWN_GOALS_H
#define SK_PROBLEMS_OWN_GOALS_H

#include "genomes/objective.h"

enum { SK_MOST_CONSTRAINTS = 64, SK_MOST_VALUES = SK_MOST_OBJECTIVES + SK_MOST_CONSTRAINTS };

/* The values are the objectives, and then the constraints. */
typedef struct {
    uint32_t objectives, constraints;
    uint32_t maximised; /* a bit for each objective */
} sk_goals;

/* Deb's rules as one number: every objective of an infeasible individual is its total violation,
 * scaled to lie above all feasible values. */
#define SK_VIOLATION_SCALE 0x1p800

/* Gives the objectives as they are minimised. */
SK_INLINE void sk_weigh_values(sk_goals goals, const double *values, double *objectives) {
    double violation = 0;
    bool is_finite = true;
    for (uint32_t i = 0; i < goals.objectives + goals.constraints; i++) {
        is_finite &= fabs(values[i]) < HUGE_VAL;
        violation += i >= goals.objectives && values[i] > 0 ? values[i] : 0;
    }
    const double excluded =
        SK_VIOLATION_SCALE * SK_MIN(SK_MAX(violation, SK_INFEASIBLE / SK_VIOLATION_SCALE), 0x1p200);
    for (uint32_t i = 0; i < goals.objectives; i++) {
        const double value = goals.maximised >> i & 1 ? 0 - values[i] : values[i] + 0.0;
        objectives[i] = !is_finite || (goals.constraints && value >= SK_INFEASIBLE) ? HUGE_VAL
                        : violation > 0                                             ? excluded
                                                                                    : value;
    }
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
