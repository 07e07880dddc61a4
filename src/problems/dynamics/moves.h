/* Systems that are worth trying next to one that has been fitted. */
#ifndef SK_PROBLEMS_DYNAMICS_MOVES_H
#define SK_PROBLEMS_DYNAMICS_MOVES_H

#include "problems/dynamics/library.h"
#include "problems/dynamics/shooting.h"

enum { SK_MOST_MOVES = 48 };

/* A system as sums. */
typedef struct {
    sk_sum sums[SK_MOST_STATES];
} sk_equations;

typedef struct {
    const sk_shooting *shooting;
    sk_function_set allowed;
    double strictness; /* multiplies the price of all structure */
    double share;      /* of the observations, that count as independent */
    sk_arena *arena;   /* for the moves' new factors */
    sk_error *err;

    /* What has been proposed, and the work that it took. */
    uint32_t count;
    sk_equations items[SK_MOST_MOVES];
    uint64_t work;
} sk_moves;

/* Adds a move, if there is room, which is `from` with another sum for one state. */
void sk_propose_sum(sk_moves *self, const sk_equations *from, uint32_t state, const sk_sum *sum);

/* A state's best sum of terms, as the smooth curves' slopes have it. */
sk_status sk_guess_sum(const sk_moves *self, const sk_curves *curves, const sk_library *library,
                       uint32_t state, sk_sum *sum);

/* Other sums of terms for one state, and its own with a term more. They are the best where the
 * trajectories change in proportion to a change in the equation. `from` is the system's. */
sk_status sk_propose_terms(sk_moves *self, const sk_system *system, const sk_equations *from,
                           const sk_library *library, uint32_t state);

/* The system with one constant fewer, where its error allows: made 0, or 1, or a simple exponent.
 * Only if `is_last` may a coefficient become 1, or equal that of its term in another equation,
 * since no move undoes that; and only then may a variable replace its sine. It proposes the `most`
 * likeliest, up to SK_MOST_MOVES. */
sk_status sk_propose_simpler(sk_moves *self, const sk_system *system, const sk_equations *from,
                             bool is_last, uint32_t most);

#endif
