/* The toroidal grid of a cellular deme, whose slots are its cells, row after row. */
#ifndef SK_METHODS_GENERATIONAL_GRID_H
#define SK_METHODS_GENERATIONAL_GRID_H

#include "base/portable.h"

typedef enum { SK_L5, SK_C9, SK_D17, SK_C25 } sk_neighbourhood;

extern const char *const sk_neighbourhood_names[]; /* then NULL */

/* A cell is its own neighbour. */
uint32_t sk_neighbourhood_size(sk_neighbourhood shape);

/* Lists the neighbours of each cell in turn. */
void sk_list_neighbours(sk_neighbourhood shape, uint32_t cells, uint32_t columns,
                        uint32_t *neighbours);

#endif
