/* The default shape of a grid. */
#ifndef SK_BASE_SQUAREST_H
#define SK_BASE_SQUAREST_H

#include "base/portable.h"

/* The columns of the most nearly square grid of `cells` that is no taller than it is wide. */
static inline uint32_t sk_squarest_columns(uint32_t cells) {
    uint32_t columns = cells;
    for (uint32_t rows = 2; rows * rows <= cells; rows++)
        columns = cells % rows ? columns : cells / rows;
    return columns;
}

#endif
