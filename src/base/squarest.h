/* The shape that a grid has unless it is given one. */
#ifndef SK_BASE_SQUAREST_H
#define SK_BASE_SQUAREST_H

#include "base/portable.h"

/* The columns of the squarest grid of so many cells that is no taller than it is wide. */
static inline uint32_t sk_squarest_columns(uint32_t cells) {
    uint32_t columns = cells;
    for (uint32_t rows = 2; rows * rows <= cells; rows++)
        columns = cells % rows ? columns : cells / rows;
    return columns;
}

#endif
