/* `problem.start`: the known points that a search for vectors begins with. */
#ifndef SK_PROBLEMS_STARTS_H
#define SK_PROBLEMS_STARTS_H

#include "problems/problem.h"

/* Encodes the problem's starts as the bound genome's. Generation 1 has so many `individuals`. */
sk_status sk_plant_vectors(const sk_problem *problem, sk_genome *genome, uint64_t individuals,
                           sk_arena *arena, sk_error *err);

/* Refuses all but a list of this length. */
sk_status sk_check_length(const sk_node *list, uint32_t length, sk_error *err);

/* Marks an item of a permutation as taken, and refuses one that was. */
sk_status sk_take_item(bool *taken, uint32_t index, const sk_node *node, sk_error *err);

#endif
