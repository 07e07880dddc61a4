/* Polygons and circles in float64: whether they overlap, and whether one is inside another.
 * Touching is not overlapping. */
#ifndef SK_PROBLEMS_NESTING_GEOMETRY_H
#define SK_PROBLEMS_NESTING_GEOMETRY_H

#include "base/portable.h"

typedef struct {
    double x, y;
} sk_point;

typedef struct {
    sk_point from, to;
} sk_side;

/* A region is on the left of its sides, which may be several rings. With no sides it is a circle
 * about the origin. */
typedef struct {
    const sk_side *sides;
    uint32_t count;
    double radius;
} sk_region;

typedef struct {
    sk_point low, high;
} sk_box;

static inline sk_point sk_point_less(sk_point a, sk_point b) {
    return (sk_point){a.x - b.x, a.y - b.y};
}

sk_box sk_box_of(const sk_region *region);

/* Negative for a ring that runs clockwise. */
double sk_area_of(const sk_region *region);

/* Anticlockwise about the origin, and exactly for quarter turns. */
sk_point sk_point_turned(sk_point point, double degrees);

/* On the boundary it may say either. */
bool sk_region_has(const sk_region *region, sk_point point);

/* Whether two sides have any point in common. */
bool sk_sides_meet(sk_side a, sk_side b);

/* The area that two polygons share, once the second is moved. */
double sk_shared_area(const sk_region *a, const sk_region *b, sk_point shift);

/* For two polygons or two circles, once the second is moved. This and the next have a tolerance of
 * 10^-10 of the piece's area, or of its radius. */
bool sk_pieces_overlap(const sk_region *a, const sk_region *b, sk_point shift);
bool sk_piece_fits(const sk_region *sheet, const sk_region *piece, sk_point shift);

#endif
