/* The resources of a nesting. The first layer of them is a point in each square of the lattice, so
 * that pieces share in proportion to their overlap. Two pieces can overlap a little and share no
 * point, so each way of doing that is one more layer, whose resources have two users. A pose's
 * stencil is what it needs at the lattice's origin, and serves for all its spots. */
#include "base/text.h"
#include "problems/nesting/lattice.h"

#include <math.h>

typedef struct {
    int32_t layer, column, row;
} tooth;

typedef struct {
    int32_t columns, rows;
    bool *has;     /* each square's point */
    sk_text teeth; /* by layer, row and column */
    size_t points; /* the first so many are those */
} stencil;

typedef struct {
    const sk_lattice *lattice;
    stencil poses[SK_MOST_TURNS];
    int32_t layers, columns, rows; /* of all resources that there could be */
    sk_arena scratch;
} stencils;

static const tooth *teeth_of(const stencil *own) { return (const tooth *)own->teeth.data; }
static size_t count_of(const stencil *own) { return own->teeth.length / sizeof(tooth); }

static void add_tooth(stencil *own, tooth added) {
    sk_text_append(&own->teeth, (const char *)&added, sizeof added);
}

/* The points are off centre, where no plain drawing's side goes through them. */
static sk_status find_points(stencils *all, uint32_t number, sk_error *err) {
    const sk_lattice *lattice = all->lattice;
    const sk_pose *pose = &lattice->poses[number];
    const sk_point step = lattice->step, size = sk_point_less(pose->box.high, pose->box.low);
    stencil *own = &all->poses[number];
    own->columns = (int32_t)SK_MIN(floor(size.x / step.x) + 1, lattice->columns);
    own->rows = (int32_t)SK_MIN(floor(size.y / step.y) + 1, lattice->rows);
    if (!(own->has = SK_NEW(&all->scratch, bool, (size_t)own->columns * own->rows)))
        return SK_NO_MEMORY(err);
    for (int32_t row = 0; row < own->rows; row++)
        for (int32_t column = 0; column < own->columns; column++) {
            const sk_point point = {pose->box.low.x + (column + M_SQRT2 - 0.9) * step.x,
                                    pose->box.low.y + (row + M_E - 2.25) * step.y};
            if ((own->has[row * own->columns + column] = sk_region_has(&pose->region, point)))
                add_tooth(own, (tooth){0, column, row});
        }
    own->points = count_of(own);
    if (own->points == 0)
        add_tooth(own, (tooth){all->layers++, 0, 0});
    all->columns = SK_MAX(all->columns, lattice->columns + own->columns);
    all->rows = SK_MAX(all->rows, lattice->rows + own->rows);
    if ((double)own->points * lattice->spot_count > SK_MOST_LINKS)
        return SK_TOO_FINE(err);
    return own->teeth.failed ? SK_NO_MEMORY(err) : SK_OK;
}

static bool share_a_point(const stencil *a, const stencil *b, sk_spot at) {
    for (size_t i = 0; i < b->points; i++) {
        const int32_t column = teeth_of(b)[i].column + at.column, row = teeth_of(b)[i].row + at.row;
        if (column >= 0 && column < a->columns && row >= 0 && row < a->rows &&
            a->has[row * a->columns + column])
            return true;
    }
    return false;
}

static double resources_possible(const stencils *all) {
    return (double)all->layers * all->columns * all->rows;
}

/* For one pose at the origin, and the same or a later one near it. */
static sk_status find_grazes(stencils *all, int32_t first, int32_t second, sk_error *err) {
    const sk_lattice *lattice = all->lattice;
    stencil *a = &all->poses[first], *b = &all->poses[second];
    const sk_point origin = sk_spot_shift(lattice, (sk_spot){first, 0, 0});
    for (sk_spot at = {second, 0, first == second ? 0 : 1 - b->rows}; at.row < a->rows; at.row++)
        for (at.column = first == second && at.row == 0 ? 1 : 1 - b->columns;
             at.column < a->columns; at.column++) {
            if (share_a_point(a, b, at) ||
                !sk_pieces_overlap(&lattice->poses[first].region, &lattice->poses[second].region,
                                   sk_point_less(sk_spot_shift(lattice, at), origin)))
                continue;
            const tooth own = {all->layers++, SK_MAX(at.column, 0), SK_MAX(at.row, 0)};
            add_tooth(b, (tooth){own.layer, own.column - at.column, own.row - at.row});
            add_tooth(a, own);
            if (a->teeth.failed || b->teeth.failed)
                return SK_NO_MEMORY(err);
            if (resources_possible(all) > SK_MOST_LINKS)
                return SK_TOO_FINE(err);
        }
    return SK_OK;
}

/* Gives the resources their numbers, in order, leaving out those that no spot needs. */
static sk_status close_gaps(stencils *all, sk_cover *cover, uint32_t *needs, sk_error *err) {
    const size_t possible = (size_t)resources_possible(all),
                 links = cover->needs.first[cover->species];
    uint32_t *numbers = SK_NEW(&all->scratch, uint32_t, possible);
    if (!numbers)
        return SK_NO_MEMORY(err);
    for (size_t link = 0; link < links; link++)
        numbers[needs[link]] = 1;
    for (size_t i = 0; i < possible; i++)
        if (numbers[i])
            numbers[i] = cover->resources++;
    for (size_t link = 0; link < links; link++)
        needs[link] = numbers[needs[link]];
    return SK_OK;
}

static sk_status stamp(stencils *all, sk_cover *cover, sk_arena *arena, sk_error *err) {
    const sk_lattice *lattice = all->lattice;
    uint32_t *first = SK_NEW(arena, uint32_t, lattice->spot_count + 1);
    for (uint32_t i = 0; first && i < lattice->spot_count; i++) {
        const size_t end = first[i] + count_of(&all->poses[lattice->spots[i].pose]);
        if (end > SK_MOST_LINKS || resources_possible(all) > SK_MOST_LINKS)
            return SK_TOO_FINE(err);
        first[i + 1] = (uint32_t)end;
    }
    uint32_t *needs = first ? SK_NEW(arena, uint32_t, first[lattice->spot_count]) : NULL;
    if (!needs)
        return SK_NO_MEMORY(err);
    for (uint32_t i = 0; i < lattice->spot_count; i++) {
        const sk_spot spot = lattice->spots[i];
        const tooth *own = teeth_of(&all->poses[spot.pose]);
        for (uint32_t link = first[i]; link < first[i + 1]; link++, own++)
            needs[link] = (own->layer * all->rows + spot.row + own->row) * all->columns +
                          spot.column + own->column;
    }
    *cover = (sk_cover){lattice->spot_count, .needs = {first, needs}};
    return close_gaps(all, cover, needs, err);
}

static sk_status make(stencils *all, sk_cover *cover, sk_arena *arena, sk_error *err) {
    const int32_t poses = (int32_t)all->lattice->pose_count;
    for (int32_t pose = 0; pose < poses; pose++)
        SK_TRY(find_points(all, pose, err));
    for (int32_t first = 0; first < poses; first++)
        for (int32_t second = first; second < poses; second++)
            SK_TRY(find_grazes(all, first, second, err));
    return stamp(all, cover, arena, err);
}

sk_status sk_lattice_cover(const sk_lattice *lattice, sk_cover *cover, sk_arena *arena,
                           sk_error *err) {
    stencils all = {lattice, .layers = 1};
    const sk_status status = make(&all, cover, arena, err);
    for (uint32_t pose = 0; pose < lattice->pose_count; pose++)
        sk_text_free(&all.poses[pose].teeth);
    sk_arena_free(&all.scratch);
    return status;
}
