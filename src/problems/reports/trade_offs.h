/* The demes' archives as one front, for output. It takes a deme at a time, in bounded memory. */
#ifndef SK_PROBLEMS_REPORTS_TRADE_OFFS_H
#define SK_PROBLEMS_REPORTS_TRADE_OFFS_H

#include "base/arena.h"
#include "base/batch.h"
#include "base/signature.h"
#include "base/status.h"

typedef struct {
    double objectives[SK_MOST_OBJECTIVES]; /* 0 beyond the problem's */
    uint32_t *genes;
    uint32_t deme;
} sk_trade_off;

typedef struct {
    uint32_t objectives;
    uint32_t most, count;
    sk_trade_off *points; /* in lexicographic order, with space for one more archive */
    struct sk_crowding *crowding;
    struct sk_sorted_point *sorted;
    struct sk_niching *niching; /* NULL unless the objectives are many */
} sk_trade_offs;

/* For archives of `most` places. The arena owns its memory. */
sk_status sk_trade_offs_open(sk_trade_offs *self, sk_row row, uint32_t most, sk_arena *arena,
                             sk_error *err);

/* Adds an archive in host memory. Of the points that none dominates, it keeps `most`, by dropping
 * the most crowded one at a time; or with many objectives, as niching.h does. Of equals it keeps
 * the earlier deme's. */
void sk_trade_offs_take(sk_trade_offs *self, sk_pool archive, uint32_t deme);

/* The area that a front of two objectives dominates, as far as the reference point. */
double sk_hypervolume(const sk_trade_offs *self, const double reference[2]);

#endif
