/* The systems that a search has tried, and how they are priced, fitted and compared. search.c
 * decides what to try. */
#ifndef SK_PROBLEMS_DYNAMICS_SEARCHER_H
#define SK_PROBLEMS_DYNAMICS_SEARCHER_H

#include "problems/dynamics/search.h"

typedef struct {
    const sk_system_search *search;
    sk_found_systems now;
    sk_moves *moves;
    sk_library common;
    double shares[SK_MOST_STATES]; /* of each state's observations, that count as independent */
    double work, most_work;
    sk_arena *arena;
    sk_error *err;
} sk_searcher;

static inline uint32_t sk_searched_states(const sk_searcher *self) {
    return self->search->curves->data->states;
}

/* A system's description length, in nats. It is infinite for NULL, and for one with no fit. */
double sk_description_of(const sk_searcher *self, const sk_tried_system *entry);

/* Puts a system on the list to be fitted from `guess`, unless one of its shape is there, or it
 * breaks a limit on nesting. */
sk_status sk_enter_system(sk_searcher *self, const sk_equations *equations, const sk_system *guess,
                          sk_tried_system **entered, uint32_t *count);

/* Fits at most SK_MOST_MOVES of those, in parallel, and keeps the best so far. */
sk_status sk_fit_systems(sk_searcher *self, sk_tried_system **entered, uint32_t count);

/* Fits the moves that have been proposed, from the trajectories of `guess`, and clears them. */
sk_status sk_try_moves(sk_searcher *self, const sk_system *guess);

/* Sets the shares from the closest fit so far, and chooses the best system again. */
void sk_judge_noise(sk_searcher *self);

#endif
