#include "problems/reports/trade_offs.h"

#include <stdlib.h>

#define NOBODY UINT32_MAX

/* A point's neighbours in each objective. */
typedef struct sk_crowd {
    uint32_t below[SK_MOST_OBJECTIVES], above[SK_MOST_OBJECTIVES];
    double room;
    bool is_dropped;
} crowd;

typedef struct sk_place_in_line {
    double value;
    uint32_t point;
} place_in_line;

sk_status sk_trade_offs_open(sk_trade_offs *own, sk_row row, uint32_t most, sk_arena *arena,
                             sk_error *err) {
    const size_t room = 2 * (size_t)most, words = row.words[SK_GENES];
    *own = (sk_trade_offs){row.words[SK_OBJECTIVES] / 2,
                           most,
                           0,
                           SK_NEW(arena, sk_trade_off, room),
                           SK_NEW(arena, crowd, room),
                           SK_NEW(arena, place_in_line, room)};
    uint32_t *genes = SK_NEW(arena, uint32_t, room * words);
    if (!own->points || !own->crowd || !own->line || !genes)
        return SK_NO_MEMORY(err);
    for (size_t i = 0; i < room; i++)
        own->points[i].genes = genes + i * words;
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
    const place_in_line *a = first, *b = second;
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

/* Points trade places, so that each keeps room for genes. */
static void keep(sk_trade_offs *own, uint32_t point, uint32_t *kept) {
    const sk_trade_off held = own->points[*kept];
    own->points[(*kept)++] = own->points[point];
    own->points[point] = held;
}

/* Only an earlier point can dominate one; with two objectives, the last that was kept will. */
static void drop_dominated(sk_trade_offs *own) {
    const uint32_t objectives = own->objectives;
    uint32_t kept = 0;
    for (uint32_t point = 0; point < own->count; point++) {
        uint32_t other = objectives == 2 && kept ? kept - 1 : 0;
        while (other < kept && !is_no_worse(&own->points[other], &own->points[point], objectives))
            other++;
        if (other == kept)
            keep(own, point, &kept);
    }
    own->count = kept;
}

/* Links the points in the order of one objective, and gives its extent. */
static double line_up(sk_trade_offs *own, uint32_t objective) {
    place_in_line *line = own->line;
    for (uint32_t point = 0; point < own->count; point++)
        line[point] = (place_in_line){own->points[point].objectives[objective], point};
    qsort(line, own->count, sizeof *line, by_value);
    for (uint32_t i = 0; i < own->count; i++) {
        own->crowd[line[i].point].below[objective] = i > 0 ? line[i - 1].point : NOBODY;
        own->crowd[line[i].point].above[objective] =
            i + 1 < own->count ? line[i + 1].point : NOBODY;
    }
    return line[own->count - 1].value - line[0].value;
}

static void measure_room(sk_trade_offs *own, uint32_t point, const double *extents) {
    crowd *near = &own->crowd[point];
    near->room = 0;
    for (uint32_t i = 0; i < own->objectives; i++)
        if (near->below[i] == NOBODY || near->above[i] == NOBODY)
            near->room = HUGE_VAL;
        else if (extents[i] > 0 && extents[i] < HUGE_VAL)
            near->room += (own->points[near->above[i]].objectives[i] -
                           own->points[near->below[i]].objectives[i]) /
                          extents[i];
}

/* An archive has room for both ends in every objective, so the one that goes is no end. */
static void drop_most_crowded(sk_trade_offs *own, const double *extents) {
    crowd *worst = own->crowd;
    for (crowd *near = own->crowd; near < own->crowd + own->count; near++)
        worst = !near->is_dropped && near->room < worst->room ? near : worst;
    worst->is_dropped = true;
    for (uint32_t i = 0; i < own->objectives; i++) {
        own->crowd[worst->below[i]].above[i] = worst->above[i];
        own->crowd[worst->above[i]].below[i] = worst->below[i];
        measure_room(own, worst->below[i], extents);
        measure_room(own, worst->above[i], extents);
    }
}

static void thin_out(sk_trade_offs *own) {
    double extents[SK_MOST_OBJECTIVES] = {0};
    for (uint32_t i = 0; i < own->objectives; i++)
        extents[i] = line_up(own, i);
    for (uint32_t point = 0; point < own->count; point++) {
        own->crowd[point].is_dropped = false;
        measure_room(own, point, extents);
    }
    for (uint32_t left = own->count; left > own->most; left--)
        drop_most_crowded(own, extents);
    uint32_t kept = 0;
    for (uint32_t point = 0; point < own->count; point++)
        if (!own->crowd[point].is_dropped)
            keep(own, point, &kept);
    own->count = kept;
}

void sk_trade_offs_take(sk_trade_offs *own, sk_pool archive, uint32_t deme) {
    for (uint32_t place = 0; place < own->most; place++) {
        if (archive.sizes[place] == 0 || sk_pool_violation(&archive, place) > 0)
            continue;
        sk_trade_off *point = &own->points[own->count++];
        memcpy(point->genes, sk_pool_genes(&archive, place),
               archive.row.words[SK_GENES] * sizeof(uint32_t));
        point->deme = deme;
        for (uint32_t i = 0; i < own->objectives; i++)
            point->objectives[i] = sk_pool_objectives(&archive, place)[i];
    }
    qsort(own->points, own->count, sizeof *own->points, by_objectives);
    drop_dominated(own);
    if (own->count > own->most)
        thin_out(own);
}

double sk_hypervolume(const sk_trade_offs *own, const double reference[2]) {
    double area = 0, ceiling = reference[1];
    for (const sk_trade_off *point = own->points; point < own->points + own->count; point++)
        if (point->objectives[0] < reference[0] && point->objectives[1] < ceiling) {
            area += (reference[0] - point->objectives[0]) * (ceiling - point->objectives[1]);
            ceiling = point->objectives[1];
        }
    return area;
}
