/* Where a method puts donations and finds them. */
#ifndef SK_OPERATORS_EXCHANGE_H
#define SK_OPERATORS_EXCHANGE_H

#include "base/portable.h"

typedef enum { SK_DONATE_BEST, SK_DONATE_RANDOM, SK_DONATE_WINNERS } sk_donors;

/* How many individuals move, which, and over which. */
typedef struct {
    uint32_t migrants;
    bool per_deme; /* whether `migrants` is a deme's whole inflow, and not each neighbour's share */
    sk_donors donors;
    bool replaces_worst; /* and not random individuals */
} sk_traffic;

/* The donations of one epoch, in engine memory. A source is a local deme, under its local number,
 * or a neighbour on another rank, under a later one. */
typedef struct {
    char *donations; /* `bytes` for each source */
    size_t bytes;
    /* Local deme d receives from sources[first[d]] to sources[first[d + 1] - 1], in deme order. */
    const uint32_t *first, *sources;
    uint32_t most_donors; /* of any local deme */
    uint32_t epoch;
} sk_exchange;

/* The individuals that a deme takes from `donors` neighbours, when it takes at most `cap`. */
#define SK_ARRIVALS(traffic, donors, cap)                                                          \
    ((uint32_t)SK_MIN(                                                                             \
        (uint64_t)(traffic).migrants * ((traffic).per_deme ? (donors) > 0 : (donors)), (cap)))

#endif
