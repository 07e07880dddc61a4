#include "problems/nesting/lattice.h"

#include <math.h>

/* By default, a square of the piece's area is about so many steps wide. */
enum { STEPS_ACROSS = 8, MOST_SPOTS = 1 << 24 };

static sk_status add_pose(sk_lattice *lattice, const sk_region *piece, double degrees,
                          sk_arena *arena, sk_error *err) {
    sk_side *sides = SK_NEW(arena, sk_side, piece->count);
    if (!sides)
        return SK_NO_MEMORY(err);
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

/* Euclid's, where a remainder within `slack` of 0 is none. */
static double common_measure(double a, double b, double slack) {
    for (b = fabs(b); b > slack;) {
        const double rest = fabs(a - b * floor(a / b + 0.5));
        a = b;
        b = rest;
    }
    return a;
}

/* Takes a region's corners into their common measure, and sees whether any side slants. */
static void measure(const sk_region *region, double slack, double *unit, bool *slants) {
    const sk_point low = sk_box_of(region).low;
    for (const sk_side *side = region->sides; side != region->sides + region->count; side++) {
        *unit = common_measure(*unit, side->from.x - low.x, slack);
        *unit = common_measure(*unit, side->from.y - low.y, slack);
        *slants |= side->from.x != side->to.x && side->from.y != side->to.y;
    }
}

/* The step nearest to the one wanted that divides a length. */
static double dividing(double length, double wanted) {
    return length >= wanted / 2 ? length / floor(length / wanted + 0.5) : wanted;
}

/* A drawing on squared paper keeps to its squares, and needs no finer ones unless it has slants.
 * Otherwise the first pose can touch both ends of the sheet. */
static sk_point choose_step(const sk_lattice *lattice) {
    const sk_pose *first = lattice->poses;
    const double wanted = sqrt(sk_area_of(&first->region)) / STEPS_ACROSS;
    double unit = 0;
    bool slants = false;
    measure(&lattice->sheet, 1e-9 * wanted, &unit, &slants);
    for (uint32_t i = 0; i < lattice->pose_count; i++)
        measure(&lattice->poses[i].region, 1e-9 * wanted, &unit, &slants);
    if (first->region.count && unit >= wanted / 4) {
        unit = slants && unit > wanted ? dividing(unit, wanted) : unit;
        return (sk_point){unit, unit};
    }
    const sk_point room = sk_point_less(sk_point_less(lattice->box.high, lattice->box.low),
                                        sk_point_less(first->box.high, first->box.low));
    return (sk_point){dividing(room.x, wanted), dividing(room.y, wanted)};
}

sk_status sk_lattice_make(sk_lattice *lattice, const sk_region *piece, const double *turns,
                          uint32_t turn_count, sk_arena *arena, sk_error *err) {
    lattice->box = sk_box_of(&lattice->sheet);
    for (uint32_t i = 0; i < turn_count; i++)
        SK_TRY(add_pose(lattice, piece, turns[i], arena, err));
    if (lattice->step.x == 0)
        lattice->step = choose_step(lattice);
    const sk_point size = sk_point_less(lattice->box.high, lattice->box.low);
    const double columns = floor(size.x / lattice->step.x) + 1,
                 rows = floor(size.y / lattice->step.y) + 1;
    if (columns * rows * lattice->pose_count > MOST_SPOTS)
        return SK_TOO_FINE(err);
    lattice->columns = (int32_t)columns;
    lattice->rows = (int32_t)rows;
    if (!(lattice->spots = SK_NEW(arena, sk_spot, (size_t)(columns * rows) * lattice->pose_count)))
        return SK_NO_MEMORY(err);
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
