#include "problems/reports/trade_offs.h"

#include "methods/method.h"
#include "operators/directions.h"
#include "operators/niching.h"

#include <stdlib.h>

#define NO_POINT UINT32_MAX

/* A point's neighbours in each objective, and its crowding distance. */
typedef struct sk_crowding {
    uint32_t below[SK_MOST_OBJECTIVES], above[SK_MOST_OBJECTIVES];
    double distance;
    bool is_dropped;
} crowding;

typedef struct sk_sorted_point {
    double value;
    uint32_t point;
} sorted_point;

sk_status sk_trade_offs_open(sk_trade_offs *self, sk_row row, uint32_t most, sk_arena *arena,
                             sk_error *err) {
    const size_t room = 2 * (size_t)most, words = row.words[SK_GENES];
    *self = (sk_trade_offs){row.words[SK_OBJECTIVES] / 2,
                            most,
                            0,
                            SK_TRY_NEW(arena, sk_trade_off, room, err),
                            SK_TRY_NEW(arena, crowding, room, err),
                            .sorted = SK_TRY_NEW(arena, sorted_point, room, err)};
    uint32_t *genes = SK_TRY_NEW(arena, uint32_t, room * words, err);
    for (size_t i = 0; i < room; i++)
        self->points[i].genes = genes + i * words;
    if (self->objectives <= SK_FEW_OBJECTIVES)
        return SK_OK;
    self->niching = SK_TRY_NEW(arena, sk_niching, 1, err);
    *self->niching = (sk_niching){
        .objectives = self->objectives,
        .dimensions = self->objectives,
        .points = SK_TRY_NEW(arena, double, room * self->objectives, err),
        .entrants = SK_TRY_NEW(arena, sk_entrant, room, err), /* all on the first front */
        .directions = SK_TRY_ALLOC(sk_directions_new(self->objectives, most, arena), err),
        .direction_count = most,
        .niches = SK_TRY_NEW(arena, sk_niche, room, err),
        .keys = SK_TRY_NEW(arena, sk_sort_key, room, err)};
    return SK_OK;
}

static int by_objectives(const void *first, const void *second) {
    const sk_trade_off *a = first, *b = second;
    for (uint32_t i = 0; i < SK_MOST_OBJECTIVES; i++)
        if (a->objectives[i] != b->objectives[i])
            return a->objectives[i] < b->objectives[i] ? -1 : 1;
    return (a->deme > b->deme) - (a->deme < b->deme);
}

static int by_value(const void *first, const void *second) {
    const sorted_point *a = first, *b = second;
    if (a->value != b->value)
        return a->value < b->value ? -1 : 1;
    return (a->point > b->point) - (a->point < b->point);
}

static bool is_no_worse(const sk_trade_off *a, const sk_trade_off *b, uint32_t objectives) {
    for (uint32_t i = 0; i < objectives; i++)
        if (a->objectives[i] > b->objectives[i])
            return false;
    return true;
}

/* It swaps the two points, so that each still has memory of its own for genes. */
static void keep(sk_trade_offs *self, uint32_t point, uint32_t *kept) {
    const sk_trade_off held = self->points[*kept];
    self->points[(*kept)++] = self->points[point];
    self->points[point] = held;
}

/* Only an earlier point can dominate one; with two objectives, the last that was kept will. */
static void drop_dominated(sk_trade_offs *self) {
    const uint32_t objectives = self->objectives;
    uint32_t kept = 0;
    for (uint32_t point = 0; point < self->count; point++) {
        uint32_t other = objectives == 2 && kept ? kept - 1 : 0;
        while (other < kept && !is_no_worse(&self->points[other], &self->points[point], objectives))
            other++;
        if (other == kept)
            keep(self, point, &kept);
    }
    self->count = kept;
}

/* Links the points in the order of one objective, and gives its extent. */
static double sort_by_objective(sk_trade_offs *self, uint32_t objective) {
    sorted_point *sorted = self->sorted;
    for (uint32_t point = 0; point < self->count; point++)
        sorted[point] = (sorted_point){self->points[point].objectives[objective], point};
    qsort(sorted, self->count, sizeof *sorted, by_value);
    for (uint32_t i = 0; i < self->count; i++) {
        self->crowding[sorted[i].point].below[objective] = i > 0 ? sorted[i - 1].point : NO_POINT;
        self->crowding[sorted[i].point].above[objective] =
            i + 1 < self->count ? sorted[i + 1].point : NO_POINT;
    }
    return sorted[self->count - 1].value - sorted[0].value;
}

static void measure_distance(sk_trade_offs *self, uint32_t point, const double *extents) {
    crowding *neighbours = &self->crowding[point];
    neighbours->distance = 0;
    for (uint32_t i = 0; i < self->objectives; i++)
        if (neighbours->below[i] == NO_POINT || neighbours->above[i] == NO_POINT)
            neighbours->distance = HUGE_VAL;
        else if (extents[i] > 0 && extents[i] < HUGE_VAL)
            neighbours->distance += (self->points[neighbours->above[i]].objectives[i] -
                                     self->points[neighbours->below[i]].objectives[i]) /
                                    extents[i];
}

/* An archive is large enough for the extremes of every objective, so the point that is dropped has
 * neighbours on both sides. */
static void drop_most_crowded(sk_trade_offs *self, const double *extents) {
    crowding *worst = self->crowding;
    for (crowding *neighbours = self->crowding; neighbours < self->crowding + self->count;
         neighbours++)
        worst =
            !neighbours->is_dropped && neighbours->distance < worst->distance ? neighbours : worst;
    worst->is_dropped = true;
    for (uint32_t i = 0; i < self->objectives; i++) {
        self->crowding[worst->below[i]].above[i] = worst->above[i];
        self->crowding[worst->above[i]].below[i] = worst->below[i];
        measure_distance(self, worst->below[i], extents);
        measure_distance(self, worst->above[i], extents);
    }
}

static void thin_by_crowding(sk_trade_offs *self) {
    double extents[SK_MOST_OBJECTIVES] = {0};
    for (uint32_t i = 0; i < self->objectives; i++)
        extents[i] = sort_by_objective(self, i);
    for (uint32_t point = 0; point < self->count; point++) {
        self->crowding[point].is_dropped = false;
        measure_distance(self, point, extents);
    }
    for (uint32_t left = self->count; left > self->most; left--)
        drop_most_crowded(self, extents);
}

static int by_key(const void *first, const void *second) {
    const sk_sort_key *a = first, *b = second;
    if (a->major != b->major)
        return a->major < b->major ? -1 : 1;
    return (a->minor > b->minor) - (a->minor < b->minor);
}

static void thin_by_niches(sk_trade_offs *self) {
    sk_niching *args = self->niching;
    args->count = self->count;
    for (uint32_t i = 0; i < self->objectives; i++)
        for (uint32_t point = 0; point < self->count; point++)
            sk_niching_values(args, 0, i)[point] = self->points[point].objectives[i];
    sk_scale_objectives_item(args, 0, SK_ALONE);
    for (uint32_t point = 0; point < self->count; point++)
        sk_join_niche_item(args, point, SK_ALONE);
    for (uint32_t point = 0; point < self->count; point++)
        sk_lead_niche_item(args, point, SK_ALONE);
    for (uint32_t point = 0; point < self->count; point++)
        sk_niche_key_item(args, point, SK_ALONE);
    qsort(args->keys, self->count, sizeof *args->keys, by_key);
    for (uint32_t rank = 0; rank < self->count; rank++)
        self->crowding[(uint32_t)args->keys[rank].minor].is_dropped = rank >= self->most;
}

static void thin_out(sk_trade_offs *self) {
    (self->niching ? thin_by_niches : thin_by_crowding)(self);
    uint32_t kept = 0;
    for (uint32_t point = 0; point < self->count; point++)
        if (!self->crowding[point].is_dropped)
            keep(self, point, &kept);
    self->count = kept;
}

void sk_trade_offs_take(sk_trade_offs *self, sk_pool archive, uint32_t deme) {
    for (uint32_t place = 0; place < self->most; place++) {
        if (archive.sizes[place] == 0 || sk_pool_violation(&archive, place) > 0)
            continue;
        sk_trade_off *point = &self->points[self->count++];
        memcpy(point->genes, sk_pool_genes(&archive, place),
               archive.row.words[SK_GENES] * sizeof(uint32_t));
        point->deme = deme;
        for (uint32_t i = 0; i < self->objectives; i++)
            point->objectives[i] = sk_pool_objectives(&archive, place)[i];
    }
    qsort(self->points, self->count, sizeof *self->points, by_objectives);
    drop_dominated(self);
    if (self->count > self->most)
        thin_out(self);
}

double sk_hypervolume(const sk_trade_offs *self, const double reference[2]) {
    double area = 0, ceiling = reference[1];
    for (const sk_trade_off *point = self->points; point < self->points + self->count; point++)
        if (point->objectives[0] < reference[0] && point->objectives[1] < ceiling) {
            area += (reference[0] - point->objectives[0]) * (ceiling - point->objectives[1]);
            ceiling = point->objectives[1];
        }
    return area;
}
