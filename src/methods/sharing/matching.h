/* Excludes the species that are in no perfect matching (Regin's rule for all-different).
 *
 * A kind is a class of required resources of which every species needs exactly one, always at the
 * same place in its list. Any solution then matches the resources of one kind to those of another.
 * Sudoku has four kinds, and this finds its subsets, fish and locked candidates of every size. */
#ifndef SK_METHODS_SHARING_MATCHING_H
#define SK_METHODS_SHARING_MATCHING_H

#include "methods/sharing/propagate.h"

enum { SK_MOST_KINDS = 8 };

typedef struct {
    const sk_solver *solver;
    uint32_t kinds, places[SK_MOST_KINDS];
    uint32_t left, right; /* the places of the two kinds in hand */
    /* For each resource: */
    uint8_t *place;
    uint32_t *match;                  /* the species that it is matched by, or SK_NOBODY */
    uint32_t *order, *reach, *cursor; /* for searches of the graph */
    uint32_t *path, *waiting;         /* lists of them */
} sk_matcher;

/* For a solver in host memory, whose team is one thread. It finds the kinds. */
sk_status sk_matcher_open(sk_matcher *matcher, const sk_solver *solver, sk_arena *arena,
                          sk_error *err);

/* Gives false if two kinds have no perfect matching. Sets `changed` if it excludes any species. */
bool sk_exclude_unmatched(sk_matcher *matcher, uint32_t left, uint32_t right, bool *changed);

#endif
