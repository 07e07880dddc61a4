#include "problems/nesting/lattice.h"

#include <math.h>

/* By default, a square with the piece's area is about this many lattice steps wide. */
enum { STEPS_ACROSS = 7, MOST_SPOTS = 1 << 24 };

static sk_status add_pose(sk_lattice *lattice, const sk_region *piece, double degrees,
                          sk_arena *arena, sk_error *err) {
    sk_side *sides = SK_TRY_NEW(arena, sk_side, piece->count, err);
    for (uint32_t i = 0; i < piece->count; i++)
        sides[i] = (sk_side){sk_point_turned(piece->sides[i].from, degrees),
                             sk_point_turned(piece->sides[i].to, degrees)};
    sk_pose pose = {{sides, piece->count, piece->radius}, .degrees = degrees};
    pose.box = sk_box_of(&pose.region);
    for (const sk_pose *old = lattice->poses; old < lattice->poses + lattice->pose_count; old++)
        if (piece->count == 0 ||
            sk_piece_fits(&old->region, &pose.region, sk_point_less(old->box.low, pose.box.low)))
            return SK_OK;
    lattice->poses[lattice->pose_count++] = pose;
    return SK_OK;
}

/* The greatest common divisor, by Euclid's algorithm. A remainder within `slack` of 0 counts as
 * none. */
static double common_measure(double a, double b, double slack) {
    for (b = fabs(b); b > slack;) {
        const double rest = fabs(a - b * floor(a / b + 0.5));
        a = b;
        b = rest;
    }
    return a;
}

/* Updates the common divisor of the corners' coordinates along one axis, and notes whether any side
 * slants. */
static void measure(const sk_region *region, bool upward, double slack, double *unit,
                    bool *slants) {
    for (const sk_side *side = region->sides; side != region->sides + region->count; side++) {
        const sk_point along = sk_point_less(side->to, side->from);
        const sk_point from = sk_point_less(side->from, region->sides->from);
        *unit = common_measure(*unit, upward ? from.y : from.x, slack);
        *slants |= along.x != 0 && along.y != 0;
    }
}

static double extent_of(const sk_pose *pose, bool upward) {
    return upward ? pose->box.high.y - pose->box.low.y : pose->box.high.x - pose->box.low.x;
}

/* Considers the steps near the wanted one that divide some pose's extent, and gives the one that
 * wastes least in rounding up the other poses' extents. */
static double least_wasteful_step(const sk_lattice *lattice, bool upward, double wanted) {
    const sk_pose *end = lattice->poses + lattice->pose_count;
    double best = wanted, least = HUGE_VAL;
    for (const sk_pose *pose = lattice->poses; pose < end; pose++) {
        const double extent = extent_of(pose, upward), fewest = ceil(extent / wanted / 1.25);
        for (uint32_t more = 0; more <= SK_MIN(fewest / 2, 100); more++) {
            const double step = extent / (fewest + more);
            double waste = 0;
            for (const sk_pose *other = lattice->poses; other < end; other++)
                waste +=
                    ceil(extent_of(other, upward) / step - 1e-9) * step / extent_of(other, upward);
            best = waste < least - 1e-6 ? step : best;
            least = SK_MIN(least, waste);
        }
    }
    return best;
}

/* The lattice's step along one axis. Circles get one that allows square packing, and hexagonal
 * packing to within 1%. A drawing whose corners lie on a grid keeps that grid, which is refined
 * only if it has slanting sides. */
static double choose_step(const sk_lattice *lattice, bool upward) {
    const sk_region *piece = &lattice->poses->region;
    if (piece->count == 0)
        return piece->radius / 4;
    const double wanted = sqrt(sk_area_of(piece)) / STEPS_ACROSS, slack = 1e-9 * wanted;
    double unit = 0;
    bool slants = false;
    for (uint32_t i = 0; i < lattice->pose_count; i++)
        measure(&lattice->poses[i].region, upward, slack, &unit, &slants);
    const double given = unit;
    measure(&lattice->sheet, upward, slack, &unit, &slants);
    const double least = wanted * (slants ? 0.75 : 0.5);
    if (given < least)
        return least_wasteful_step(lattice, upward, wanted);
    if (unit >= least && !slants)
        return unit;
    unit = unit >= least ? unit : given;
    return unit / floor(unit / wanted + 0.5);
}

bool sk_spots_overlap(const sk_lattice *lattice, sk_spot first, sk_spot second) {
    const bool swaps = first.pose != second.pose ? first.pose > second.pose
                       : first.row != second.row ? first.row > second.row
                                                 : first.column > second.column;
    const sk_spot from = swaps ? second : first, to = swaps ? first : second;
    const sk_pose *a = &lattice->poses[from.pose], *b = &lattice->poses[to.pose];
    const sk_point apart = {(to.column - from.column) * lattice->step.x,
                            (to.row - from.row) * lattice->step.y};
    return apart.x < extent_of(a, false) && -apart.x < extent_of(b, false) &&
           apart.y < extent_of(a, true) && -apart.y < extent_of(b, true) &&
           sk_pieces_overlap(&a->region, &b->region,
                             sk_point_less(apart, sk_point_less(b->box.low, a->box.low)));
}

sk_status sk_lattice_make(sk_lattice *lattice, const sk_region *piece, const double *turns,
                          uint32_t turn_count, sk_arena *arena, sk_error *err) {
    lattice->box = sk_box_of(&lattice->sheet);
    for (uint32_t i = 0; i < turn_count; i++)
        SK_TRY(add_pose(lattice, piece, turns[i], arena, err));
    if (lattice->step.x == 0)
        lattice->step = (sk_point){choose_step(lattice, false), choose_step(lattice, true)};
    const sk_point size = sk_point_less(lattice->box.high, lattice->box.low);
    const double columns = floor(size.x / lattice->step.x) + 1,
                 rows = floor(size.y / lattice->step.y) + 1;
    if (columns * rows * lattice->pose_count > MOST_SPOTS)
        return SK_TOO_FINE(err);
    lattice->columns = (int32_t)columns;
    lattice->rows = (int32_t)rows;
    lattice->spots =
        SK_TRY_NEW(arena, sk_spot, (size_t)(columns * rows) * lattice->pose_count, err);
    for (sk_spot spot = {0}; spot.pose < (int32_t)lattice->pose_count; spot.pose++)
        for (spot.row = 0; spot.row < lattice->rows; spot.row++)
            for (spot.column = 0; spot.column < lattice->columns; spot.column++)
                if (sk_piece_fits(&lattice->sheet, &lattice->poses[spot.pose].region,
                                  sk_spot_shift(lattice, spot)))
                    lattice->spots[lattice->spot_count++] = spot;
    if (lattice->spot_count == 0)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "the piece fits nowhere in the sheet, in steps of %.6g by %.6g; check their "
                       "sizes, problem.step and problem.rotations",
                       lattice->step.x, lattice->step.y);
    return SK_OK;
}
