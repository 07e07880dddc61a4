/* Fits a system's constants to the raw observations, by multiple shooting. Trajectories are cut
 * into segments, and each is integrated from a start of its own, which is fitted too. Short
 * segments forgive poor constants and chaos, and long ones fix the constants better. */
#ifndef SK_PROBLEMS_DYNAMICS_SHOOTING_H
#define SK_PROBLEMS_DYNAMICS_SHOOTING_H

#include "model/residuals.h"
#include "problems/dynamics/field.h"

typedef struct {
    const sk_trajectories *data;
    const double *weights; /* see sk_weigh_noise() */
    const sk_definitions *functions;
    uint32_t segments;
    uint32_t *firsts; /* each segment's first row, and then the number of rows */
    /* For each state: */
    sk_variable_spread spreads[SK_MOST_STATES];
    double counts[SK_MOST_STATES]; /* of observations */
    double floors[SK_MOST_STATES]; /* a variance that is as good as none */
} sk_shooting;

/* The segments are still to be cut. */
sk_status sk_shooting_open(sk_shooting *self, const sk_trajectories *data, const double *weights,
                           const sk_definitions *functions, sk_arena *arena, sk_error *err);

/* Cuts segments that have about so many observations of the rarest state. */
void sk_shooting_cut(sk_shooting *self, double length);

/* A system of equations, and how it fits. */
typedef struct {
    sk_expression formulas[SK_MOST_STATES];
    double *fitted; /* the states on each row; NULL if it could not be integrated */
    /* The weighted errors of each state: their mean square; and that of their changes from one
     * observation to the next, over twice the first, which is 1 for noise. */
    double variances[SK_MOST_STATES], roughness[SK_MOST_STATES];
    /* The nats that give the constants, and the starts, as precisely as the data fix them. */
    double constant_nats, start_nats;
    /* By the constants of sk_name_constants(), with the starts free to follow. */
    sk_residuals residuals;
    uint64_t work; /* that fitting it took, in about nanoseconds */
} sk_system;

/* The description length of one state's errors, up to a constant. */
double sk_state_nats(const sk_shooting *self, const sk_system *system, uint32_t state);

/* Improves a system, whose `fitted` and `variances` are guesses. It gives up once the sum of
 * sk_state_nats() is unlikely to get below `rival`. The new arrays are in the arena. It fails only
 * for want of memory, and threads may call it at once. */
sk_status sk_shoot(const sk_shooting *shooting, sk_system *system, double rival,
                   uint32_t most_steps, sk_arena *arena, sk_error *err);

/* Gives the residuals of a fitted system, by its constants and then by the probes' coefficients, in
 * the arena. `usable` says which probes had a value throughout, and `work` is increased. */
sk_status sk_probe(const sk_shooting *shooting, const sk_system *system, const sk_probes *probes,
                   sk_arena *arena, sk_residuals *residuals, bool *usable, uint64_t *work,
                   sk_error *err);

#endif
