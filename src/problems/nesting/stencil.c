/* The resources of a nesting. The first layer of them is a point in each square of the lattice, so
 * that pieces share resources in proportion to their overlap. Two pieces can overlap a little and
 * share no point, so further layers are added, each for a group of spots that all overlap. A pose's
 * stencil lists the resources that it needs at the lattice's origin, and is shifted for each of its
 * spots. */
#include "base/text.h"
#include "problems/nesting/lattice.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_MEMBERS = 256, MOST_RELATIONS = 1 << 22 };

/* How two spots relate. They graze if they overlap, but do not yet share a resource. */
enum { CLEAR, GRAZING, SHARING };

typedef struct {
    int32_t layer, column, row;
} stencil_entry;

typedef struct {
    int32_t columns, rows;
    bool *has;       /* whether the pose covers each square's point */
    sk_text entries; /* its resources, by layer, row and column */
    size_t points;   /* how many of those, from the first, are points */
} stencil;

typedef struct {
    const sk_lattice *lattice;
    stencil poses[SK_MOST_TURNS];
    int32_t layers, columns, rows; /* of all resources that there could be */
    sk_spot reach;                 /* the most columns and rows between two spots that overlap */
    uint8_t *relations;
    sk_arena scratch;
} stencils;

static const stencil_entry *entries_of(const stencil *self) {
    return (const stencil_entry *)self->entries.data;
}
static size_t count_of(const stencil *self) { return self->entries.length / sizeof(stencil_entry); }

static void add_entry(stencil *self, stencil_entry added) {
    sk_text_append(&self->entries, (const char *)&added, sizeof added);
}

/* Finds the points that a pose covers. They are off the squares' centres, so that no side of a
 * simple drawing goes through one. */
static sk_status find_points(stencils *all, uint32_t number, sk_error *err) {
    const sk_lattice *lattice = all->lattice;
    const sk_pose *pose = &lattice->poses[number];
    const sk_point step = lattice->step, size = sk_point_less(pose->box.high, pose->box.low);
    stencil *self = &all->poses[number];
    self->columns = (int32_t)SK_MIN(floor(size.x / step.x) + 1, lattice->columns);
    self->rows = (int32_t)SK_MIN(floor(size.y / step.y) + 1, lattice->rows);
    self->has = SK_TRY_NEW(&all->scratch, bool, (size_t)self->columns * self->rows, err);
    for (int32_t row = 0; row < self->rows; row++)
        for (int32_t column = 0; column < self->columns; column++) {
            const sk_point point = {pose->box.low.x + (column + M_SQRT2 - 0.9) * step.x,
                                    pose->box.low.y + (row + M_E - 2.25) * step.y};
            if ((self->has[row * self->columns + column] = sk_region_has(&pose->region, point)))
                add_entry(self, (stencil_entry){0, column, row});
        }
    self->points = count_of(self);
    if (self->points == 0)
        add_entry(self, (stencil_entry){all->layers++, 0, 0});
    all->reach = (sk_spot){0, SK_MAX(all->reach.column, self->columns - 1),
                           SK_MAX(all->reach.row, self->rows - 1)};
    if ((double)self->points * lattice->spot_count > SK_MOST_LINKS)
        return SK_TOO_FINE(err);
    return self->entries.failed ? SK_NO_MEMORY(err) : SK_OK;
}

static bool share_a_point(const stencil *a, const stencil *b, sk_spot at) {
    for (size_t i = 0; i < b->points; i++) {
        const int32_t column = entries_of(b)[i].column + at.column,
                      row = entries_of(b)[i].row + at.row;
        if (column >= 0 && column < a->columns && row >= 0 && row < a->rows &&
            a->has[row * a->columns + column])
            return true;
    }
    return false;
}

static double resources_possible(const stencils *all) {
    return (double)all->layers * all->columns * all->rows;
}

/* Where the relation of two spots is kept; NULL if they are too far apart to overlap. */
static uint8_t *relation_of(const stencils *all, sk_spot a, sk_spot b) {
    const int32_t column = b.column - a.column + all->reach.column,
                  row = b.row - a.row + all->reach.row;
    const int32_t columns = 2 * all->reach.column + 1, rows = 2 * all->reach.row + 1;
    if (column < 0 || column >= columns || row < 0 || row >= rows)
        return NULL;
    return all->relations +
           (((size_t)a.pose * all->lattice->pose_count + b.pose) * rows + row) * columns + column;
}

static void relate(const stencils *all, sk_spot a, sk_spot b, uint8_t relation) {
    *relation_of(all, a, b) = *relation_of(all, b, a) = relation;
}

/* Each spot that may overlap one at the origin. */
#define EACH_NEAR(at, all)                                                                         \
    for (sk_spot at = {0, -(all)->reach.column, -(all)->reach.row};                                \
         (at).pose < (int32_t)(all)->lattice->pose_count; (at) = next_near(all, at))

static sk_spot next_near(const stencils *all, sk_spot at) {
    if (at.column < all->reach.column)
        return (sk_spot){at.pose, at.column + 1, at.row};
    const bool is_last = at.row == all->reach.row;
    return (sk_spot){at.pose + is_last, -all->reach.column, is_last ? -all->reach.row : at.row + 1};
}

static void find_relations(const stencils *all, sk_spot first) {
    EACH_NEAR (at, all) {
        if (at.pose < first.pose)
            continue;
        const bool is_own = at.pose == first.pose && at.column == 0 && at.row == 0;
        if (is_own || share_a_point(&all->poses[first.pose], &all->poses[at.pose], at))
            relate(all, first, at, SHARING);
        else if (sk_spots_overlap(all->lattice, first, at))
            relate(all, first, at, GRAZING);
    }
}

/* Adds a spot to a group if it overlaps all the members, and grazes at least one. */
static void offer(const stencils *all, sk_spot *members, uint32_t *count, sk_spot spot) {
    bool helps = false;
    for (uint32_t i = 0; i < *count; i++) {
        const uint8_t *relation = relation_of(all, members[i], spot);
        if (!relation || *relation == CLEAR)
            return;
        helps |= *relation == GRAZING;
    }
    if (!helps || *count == MOST_MEMBERS)
        return;
    for (uint32_t i = 0; i < *count; i++)
        relate(all, members[i], spot, SHARING);
    members[(*count)++] = spot;
}

static int by_row(const void *first, const void *second) {
    const sk_spot *a = first, *b = second;
    return a->row != b->row ? b->row - a->row : b->column - a->column;
}

/* Adds a layer of resources that two grazing spots share, along with as many others as can join
 * them. */
static sk_status add_layer(stencils *all, sk_spot first, sk_spot other, sk_error *err) {
    sk_spot members[MOST_MEMBERS] = {first}, corner = first;
    uint32_t count = 1;
    offer(all, members, &count, other);
    EACH_NEAR (at, all)
        offer(all, members, &count, at);
    for (uint32_t i = 0; i < count; i++)
        corner = (sk_spot){0, SK_MAX(corner.column, members[i].column),
                           SK_MAX(corner.row, members[i].row)};
    qsort(members, count, sizeof *members, by_row);
    for (const sk_spot *member = members; member < members + count; member++) {
        stencil *to = &all->poses[member->pose];
        add_entry(to, (stencil_entry){all->layers, corner.column - member->column,
                                      corner.row - member->row});
        if (to->entries.failed)
            return SK_NO_MEMORY(err);
    }
    all->layers++;
    return resources_possible(all) > SK_MOST_LINKS ? SK_TOO_FINE(err) : SK_OK;
}

/* Gives the resources their numbers, in order, leaving out those that no spot needs. */
static sk_status close_gaps(stencils *all, sk_cover *cover, uint32_t *needs, sk_error *err) {
    const size_t possible = (size_t)resources_possible(all),
                 links = cover->needs.first[cover->species];
    uint32_t *numbers = SK_TRY_NEW(&all->scratch, uint32_t, possible, err);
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
    uint32_t *first = SK_TRY_NEW(arena, uint32_t, lattice->spot_count + 1, err);
    for (uint32_t i = 0; i < lattice->spot_count; i++) {
        const size_t end = first[i] + count_of(&all->poses[lattice->spots[i].pose]);
        if (end > SK_MOST_LINKS || resources_possible(all) > SK_MOST_LINKS)
            return SK_TOO_FINE(err);
        first[i + 1] = (uint32_t)end;
    }
    uint32_t *needs = SK_TRY_NEW(arena, uint32_t, first[lattice->spot_count], err);
    for (uint32_t i = 0; i < lattice->spot_count; i++) {
        const sk_spot spot = lattice->spots[i];
        const stencil_entry *self = entries_of(&all->poses[spot.pose]);
        for (uint32_t link = first[i]; link < first[i + 1]; link++, self++)
            needs[link] = (self->layer * all->rows + spot.row + self->row) * all->columns +
                          spot.column + self->column;
    }
    *cover = (sk_cover){lattice->spot_count, .needs = {first, needs}};
    return close_gaps(all, cover, needs, err);
}

static sk_status make(stencils *all, sk_cover *cover, sk_arena *arena, sk_error *err) {
    const int32_t poses = (int32_t)all->lattice->pose_count;
    for (int32_t pose = 0; pose < poses; pose++)
        SK_TRY(find_points(all, pose, err));
    const double relations =
        (double)poses * poses * (2 * all->reach.column + 1) * (2 * all->reach.row + 1);
    if (relations > MOST_RELATIONS)
        return SK_TOO_FINE(err);
    all->relations = SK_TRY_NEW(&all->scratch, uint8_t, (size_t)relations, err);
    all->columns = all->lattice->columns + all->reach.column;
    all->rows = all->lattice->rows + all->reach.row;
    for (sk_spot first = {0}; first.pose < poses; first.pose++)
        find_relations(all, first);
    for (sk_spot first = {0}; first.pose < poses; first.pose++)
        EACH_NEAR (at, all)
            if (*relation_of(all, first, at) == GRAZING)
                SK_TRY(add_layer(all, first, at, err));
    return stamp(all, cover, arena, err);
}

sk_status sk_lattice_cover(const sk_lattice *lattice, sk_cover *cover, sk_arena *arena,
                           sk_error *err) {
    stencils all = {lattice, .layers = 1};
    const sk_status status = make(&all, cover, arena, err);
    for (uint32_t pose = 0; pose < lattice->pose_count; pose++)
        sk_text_free(&all.poses[pose].entries);
    sk_arena_free(&all.scratch);
    return status;
}
