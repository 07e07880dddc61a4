#include "operators/directions.h"

#include "base/precise.h"
#include "base/random.h"
#include "base/signature.h"

#include <math.h>

enum { MOST_CANDIDATES = 256, MOST_COMPARISONS = 1 << 24 };

/* The ways to share so many parts among the objectives. */
static uint64_t lattice_size(uint32_t objectives, uint32_t parts) {
    uint64_t size = 1;
    for (uint32_t i = 1; i < objectives; i++)
        size = size * (parts + i) / i;
    return size;
}

/* Writes every point whose coordinates are multiples of 1 / parts and add up to 1. */
static uint32_t write_lattice(uint32_t objectives, uint32_t parts, double *points) {
    uint32_t shares[SK_MOST_OBJECTIVES] = {parts}, count = 0;
    for (;;) {
        for (uint32_t i = 0; i < objectives; i++)
            *points++ = (double)shares[i] / parts;
        count++;
        uint32_t first = 0;
        while (shares[first] == 0)
            first++;
        if (first + 1 == objectives)
            return count;
        const uint32_t rest = shares[first] - 1;
        shares[first] = 0;
        shares[first + 1]++;
        shares[0] = rest;
    }
}

static void draw_on_simplex(uint32_t objectives, sk_random *random, double *point) {
    double sum = 0;
    for (uint32_t i = 0; i < objectives; i++) {
        const double unit = (sk_random_word(random) + 0.5) * 0x1p-32;
        sum += point[i] = -sk_precise_apply(SK_LOG, unit, 0);
    }
    for (uint32_t i = 0; i < objectives; i++)
        point[i] /= sum;
}

static double squared_gap(uint32_t objectives, const double *points, uint32_t count,
                          const double *point) {
    double least = HUGE_VAL;
    for (uint32_t k = 0; k < count; k++, points += objectives) {
        double squares = 0;
        for (uint32_t i = 0; i < objectives; i++)
            squares += (points[i] - point[i]) * (points[i] - point[i]);
        least = SK_MIN(least, squares);
    }
    return least;
}

/* Mitchell's method: of some random candidates, the next point is the furthest from all before. */
static void add_in_gap(uint32_t objectives, double *points, uint32_t count, uint32_t candidates) {
    sk_random random = sk_random_at(0, 0, 0, count, SK_DRAW_CREATE);
    double widest = -1;
    for (uint32_t turn = 0; turn < candidates; turn++) {
        double point[SK_MOST_OBJECTIVES];
        draw_on_simplex(objectives, &random, point);
        const double gap = squared_gap(objectives, points, count, point);
        if (gap > widest)
            memcpy(points + (size_t)count * objectives, point, objectives * sizeof *point);
        widest = SK_MAX(widest, gap);
    }
}

const double *sk_directions_new(uint32_t objectives, uint32_t count, sk_arena *arena) {
    double *points = SK_NEW(arena, double, (size_t)count *objectives);
    if (!points)
        return NULL;
    uint32_t parts = 1;
    while (lattice_size(objectives, parts + 1) <= count)
        parts++;
    const uint32_t candidates = SK_MIN(1 + MOST_COMPARISONS / (1 + count * count), MOST_CANDIDATES);
    for (uint32_t done = write_lattice(objectives, parts, points); done < count; done++)
        add_in_gap(objectives, points, done, candidates);
    for (double *point = points; point < points + (size_t)count * objectives; point += objectives) {
        double squares = 0;
        for (uint32_t i = 0; i < objectives; i++)
            squares += point[i] * point[i];
        for (uint32_t i = 0; i < objectives; i++)
            point[i] /= sqrt(squares);
    }
    return points;
}
