#include "methods/generational/grid.h"

#include <stdlib.h>

enum { REACH = 3 };

const char *const sk_neighbourhood_names[] = {"L5", "C9", "D17", "C25", NULL};

uint32_t sk_neighbourhood_size(sk_neighbourhood shape) {
    static const uint32_t sizes[] = {5, 9, 17, 25};
    return sizes[shape];
}

static bool is_near(sk_neighbourhood shape, int down, int across) {
    const int far = SK_MAX(abs(down), abs(across));
    const bool in_line = down == 0 || across == 0;
    return shape == SK_L5    ? far <= 1 && in_line
           : shape == SK_C25 ? far <= 2
                             : far <= 1 || (shape == SK_D17 && in_line);
}

void sk_list_neighbours(sk_neighbourhood shape, uint32_t cells, uint32_t columns,
                        uint32_t *neighbours) {
    const uint32_t rows = cells / columns;
    for (int down = -REACH, listed = 0; down <= REACH; down++)
        for (int across = -REACH; across <= REACH; across++) {
            if (!is_near(shape, down, across))
                continue;
            for (uint32_t cell = 0; cell < cells; cell++)
                neighbours[(size_t)cell * sk_neighbourhood_size(shape) + listed] =
                    (cell / columns + REACH * rows + down) % rows * columns +
                    (cell + REACH * columns + across) % columns;
            listed++;
        }
}
