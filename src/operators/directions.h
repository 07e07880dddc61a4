/* Reference directions: unit vectors that are spread evenly over the space of the objectives. */
#ifndef SK_OPERATORS_DIRECTIONS_H
#define SK_OPERATORS_DIRECTIONS_H

#include "base/arena.h"

/* Gives `count` directions, one after another, in the arena; or NULL if memory runs out. There are
 * at least as many as objectives. They are Das and Dennis's largest lattice that fits, and then
 * points in its widest gaps. */
const double *sk_directions_new(uint32_t objectives, uint32_t count, sk_arena *arena);

#endif
