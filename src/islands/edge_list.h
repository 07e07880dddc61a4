/* Topology files. A line is `a b`, for both ways, or `a -> b`; demes count from 0. */
#ifndef SK_ISLANDS_EDGE_LIST_H
#define SK_ISLANDS_EDGE_LIST_H

#include "islands/topology.h"

/* Gives one-way edges, in the arena. If `*demes` is 0, it becomes the number that the file needs.
 */
sk_status sk_edge_list_read(const char *path, sk_arena *arena, uint32_t *demes, sk_edge **edges,
                            uint32_t *count, sk_error *err);

/* Warns of a list that seems to count its demes from 1. */
void sk_edge_list_note_lone(const char *path, const sk_edge *edges, uint32_t count,
                            const sk_listener *listener);

#endif
