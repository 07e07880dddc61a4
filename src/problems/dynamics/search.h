/* From formulas for each state to the system with the shortest description: of its terms, of its
 * constants and starts, and of the errors that are left when it is integrated. The search is local,
 * on ever longer segments, and its answer does not depend on the number of threads. */
#ifndef SK_PROBLEMS_DYNAMICS_SEARCH_H
#define SK_PROBLEMS_DYNAMICS_SEARCH_H

#include "problems/dynamics/moves.h"
#include "problems/dynamics/rules.h"

enum { SK_MOST_FINALISTS = 24 };

/* The first segments have so many observations, and each later kind so many times more. */
enum { SK_FIRST_SEGMENT_LENGTH = 5, SK_SEGMENT_GROWTH = 4 };

typedef struct {
    const sk_curves *curves;
    const sk_definitions *functions;
    sk_function_set allowed;
    sk_equation_rules rules;
    uint32_t threads;
    double effort; /* the share, up to 1, of its usual work that it may do */
    /* For each state, formulas to take terms from and to try whole. The smaller come first. */
    uint32_t counts[SK_MOST_STATES];
    sk_sum finalists[SK_MOST_STATES][SK_MOST_FINALISTS];
} sk_system_search;

typedef struct sk_tried_system {
    sk_system system;
    sk_equations equations; /* the same, as sums */
    double structure;       /* its description length, but for numbers' digits and errors */
    uint64_t shape;
    struct sk_tried_system *next;
} sk_tried_system;

typedef struct {
    const sk_equation_rules *rules;
    sk_shooting shooting;
    double length; /* that its segments were cut to */
    const sk_tried_system *best;
    const sk_tried_system *all; /* a list of those tried on these segments; some have no fit */
} sk_found_systems;

/* What it finds is in the arena. It fails only for want of memory. */
sk_status sk_search_systems(const sk_system_search *search, sk_arena *arena,
                            sk_found_systems *found, sk_error *err);

/* About the most seconds that it takes on one thread, at an effort of 1. */
double sk_system_search_seconds(uint32_t states);

#endif
