/* A CPU's way to do a non-dominated sort, with the same outcome as comparing all pairs.
 *
 * In lexical order of the objectives, only an earlier entrant can dominate one, so each finds its
 * front by bisection (Zhang and others' efficient non-dominated sort). With two objectives that
 * takes n log n steps. One thread does a whole deme. */
#ifndef SK_OPERATORS_LEXICAL_SORT_H
#define SK_OPERATORS_LEXICAL_SORT_H

#include "operators/nondominated_sort.h"

/* Gathers the entrants, and gives them their fronts, as sk_peel_fronts_item() leaves them. */
void sk_find_fronts(sk_engine *engine, const sk_nondominated_sort *args);

/* The whole sort: it leaves the sorted keys in args->keys, and gives the places to the winners.
 * Under SK_BY_PDDR, sk_dominance_item() must have counted. Under SK_BY_ARCHIVE the keys are
 * undefined. */
void sk_sort_lexically(sk_engine *engine, const sk_nondominated_sort *args);

#endif
