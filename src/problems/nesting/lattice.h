/* The places that a piece can take: each of its turns, at each point of a lattice where it fits. */
#ifndef SK_PROBLEMS_NESTING_LATTICE_H
#define SK_PROBLEMS_NESTING_LATTICE_H

#include "base/cover.h"
#include "problems/nesting/geometry.h"

enum { SK_MOST_TURNS = 72 };

/* A pose is the piece at one of its rotations. */
typedef struct {
    sk_region region;
    sk_box box;
    double degrees;
} sk_pose;

/* A spot is a pose at one place: the low corner of its box is so many steps from that of the
 * sheet's. */
typedef struct {
    int32_t pose, column, row;
} sk_spot;

typedef struct {
    sk_region sheet;
    sk_box box;
    sk_pose poses[SK_MOST_TURNS];
    uint32_t pose_count;
    sk_point step;
    int32_t columns, rows;
    sk_spot *spots;
    uint32_t spot_count;
} sk_lattice;

/* Fills in the other fields from the sheet, and chooses the step if that is 0. A rotation that
 * looks like an earlier one is left out. The caller adds the file's name to any message. */
sk_status sk_lattice_make(sk_lattice *lattice, const sk_region *piece, const double *turns,
                          uint32_t turn_count, sk_arena *arena, sk_error *err);

/* The answer depends only on how the two spots lie relative to each other, whatever the
 * rounding. */
bool sk_spots_overlap(const sk_lattice *lattice, sk_spot first, sk_spot second);

/* Where the piece's origin goes. */
static inline sk_point sk_spot_shift(const sk_lattice *lattice, sk_spot spot) {
    const sk_point low = sk_point_less(lattice->box.low, lattice->poses[spot.pose].box.low);
    return (sk_point){low.x + spot.column * lattice->step.x, low.y + spot.row * lattice->step.y};
}

/* Makes a packing, but for its links and users. Its species are the spots, and two share a resource
 * if and only if they overlap. */
sk_status sk_lattice_cover(const sk_lattice *lattice, sk_cover *cover, sk_arena *arena,
                           sk_error *err);

#define SK_TOO_FINE(err)                                                                           \
    SK_FAIL(err, SK_BAD_INPUT,                                                                     \
            "there are too many places for a piece; raise problem.step, or allow fewer rotations")

#endif
