#include "problems/nesting/geometry.h"

#include "base/precise.h"

static const double forgiven = 1e-10;

#define EACH_SIDE(side, region)                                                                    \
    for (const sk_side *(side) = (region)->sides; (side) != (region)->sides + (region)->count;     \
         (side)++)

static double cross(sk_point a, sk_point b) { return a.x * b.y - a.y * b.x; }
static double dot(sk_point a, sk_point b) { return a.x * b.x + a.y * b.y; }

/* A cross product, which is positive if the point is on the left of the side. */
static double cross_product(sk_side side, sk_point point) {
    return cross(sk_point_less(side.to, side.from), sk_point_less(point, side.from));
}

sk_box sk_box_of(const sk_region *region) {
    const double radius = region->radius;
    if (region->count == 0)
        return (sk_box){{-radius, -radius}, {radius, radius}};
    sk_box box = {region->sides->from, region->sides->from};
    EACH_SIDE (side, region)
        box = (sk_box){{SK_MIN(box.low.x, side->to.x), SK_MIN(box.low.y, side->to.y)},
                       {SK_MAX(box.high.x, side->to.x), SK_MAX(box.high.y, side->to.y)}};
    return box;
}

double sk_area_of(const sk_region *region) {
    if (region->count == 0)
        return M_PI * region->radius * region->radius;
    double twice = 0;
    EACH_SIDE (side, region)
        twice += cross_product(*side, region->sides->from);
    return twice / 2;
}

sk_point sk_point_turned(sk_point point, double degrees) {
    const double quarters = floor(degrees / 90), rest = (degrees - 90 * quarters) * (M_PI / 180);
    const double cosine = sk_precise_apply(SK_COS, rest, 0),
                 sine = sk_precise_apply(SK_SIN, rest, 0);
    point = (sk_point){cosine * point.x - sine * point.y, sine * point.x + cosine * point.y};
    for (int i = 0; i < ((int)quarters & 3); i++)
        point = (sk_point){0 - point.y, point.x};
    return point;
}

bool sk_region_has(const sk_region *region, sk_point point) {
    if (region->count == 0)
        return dot(point, point) < region->radius * region->radius;
    bool inside = false;
    EACH_SIDE (side, region)
        if ((side->from.y > point.y) != (side->to.y > point.y))
            inside ^= (cross_product(*side, point) > 0) == (side->to.y > point.y);
    return inside;
}

static bool straddles(sk_side line, sk_side side) {
    const double from = cross_product(line, side.from), to = cross_product(line, side.to);
    return SK_MIN(from, to) <= 0 && SK_MAX(from, to) >= 0;
}

bool sk_sides_meet(sk_side a, sk_side b) {
    const sk_box p = sk_box_of(&(sk_region){&a, 1, 0}), q = sk_box_of(&(sk_region){&b, 1, 0});
    return p.low.x <= q.high.x && q.low.x <= p.high.x && p.low.y <= q.high.y &&
           q.low.y <= p.high.y && straddles(a, b) && straddles(b, a);
}

static double height_at(sk_side side, double x) {
    return side.from.y +
           (side.to.y - side.from.y) * ((x - side.from.x) / (side.to.x - side.from.x));
}

/* The area between two sides, where the first is above the second. */
static double area_between(sk_side a, sk_side b) {
    const double from = SK_MAX(SK_MIN(a.from.x, a.to.x), SK_MIN(b.from.x, b.to.x)),
                 to = SK_MIN(SK_MAX(a.from.x, a.to.x), SK_MAX(b.from.x, b.to.x));
    if (from >= to)
        return 0;
    const double first = height_at(a, from) - height_at(b, from),
                 last = height_at(a, to) - height_at(b, to);
    const double high = SK_MAX(first, last), low = SK_MIN(first, last);
    if (high <= 0)
        return 0;
    return (to - from) / 2 * (low >= 0 ? high + low : high * high / (high - low));
}

/* The first polygon is a signed sum of the areas below its sides, and the second of the areas above
 * its own. So this needs no triangulation, and has no special cases. */
double sk_shared_area(const sk_region *a, const sk_region *b, sk_point shift) {
    double area = 0;
    EACH_SIDE (self, a) {
        const sk_side moved = {sk_point_less(self->from, shift), sk_point_less(self->to, shift)};
        EACH_SIDE (other, b) {
            const bool opposed = (moved.to.x > moved.from.x) != (other->to.x > other->from.x);
            area += (opposed ? 1 : -1) * area_between(moved, *other);
        }
    }
    return area;
}

bool sk_pieces_overlap(const sk_region *a, const sk_region *b, sk_point shift) {
    if (a->count == 0)
        return sqrt(dot(shift, shift)) < (a->radius + b->radius) * (1 - forgiven);
    return sk_shared_area(a, b, shift) > forgiven * sk_area_of(b);
}

static double distance_to(sk_side side, sk_point point) {
    const sk_point along = sk_point_less(side.to, side.from), off = sk_point_less(point, side.from);
    const double share = SK_MAX(SK_MIN(dot(along, off) / dot(along, along), 1), 0);
    const sk_point gap = {off.x - share * along.x, off.y - share * along.y};
    return sqrt(dot(gap, gap));
}

bool sk_piece_fits(const sk_region *sheet, const sk_region *piece, sk_point shift) {
    if (piece->count > 0)
        return sk_shared_area(sheet, piece, shift) >= (1 - forgiven) * sk_area_of(piece);
    EACH_SIDE (side, sheet)
        if (distance_to(*side, shift) < (1 - forgiven) * piece->radius)
            return false;
    return sk_region_has(sheet, shift);
}
