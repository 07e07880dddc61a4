/* As many copies of a piece as will fit in a sheet. A species is a place for one. */
#include "problems/nesting/nesting.h"
#include "problems/covers.h"
#include "problems/nesting/lattice.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    sk_problem problem;
    sk_node *rotations, *step;
    double turns[SK_MOST_TURNS];
    uint32_t turn_count;
    sk_lattice lattice;
    sk_point sheet_origin, piece_origin; /* of the lattice's coordinates, in the user's */
} nesting;

static sk_status read_rotations(nesting *self, sk_error *err) {
    const sk_node *node = self->rotations;
    if (node->kind == SK_NODE_SCALAR) {
        if (sk_node_count(node, 1, SK_MOST_TURNS, &self->turn_count, err) != SK_OK)
            return SK_FAIL(err, SK_BAD_INPUT, "%s; or list the angles, such as [0, 90]",
                           err->message);
        for (uint32_t i = 0; i < self->turn_count; i++)
            self->turns[i] = 360.0 * i / self->turn_count;
        return SK_OK;
    }
    if (node->kind != SK_NODE_LIST || node->count == 0 || node->count > SK_MOST_TURNS)
        return SK_NODE_FAIL(node, err, "must be a count, or up to %d angles, such as [0, 90]",
                            SK_MOST_TURNS);
    SK_EACH_CHILD (angle, node)
        SK_TRY(sk_node_number(angle, -360, 360, &self->turns[self->turn_count++], err));
    return SK_OK;
}

static sk_status read_step(const sk_node *node, sk_point *step, sk_error *err) {
    const bool is_pair = node->kind == SK_NODE_LIST && node->count == 2;
    SK_TRY(sk_node_number(is_pair ? node->first : node, 1e-12, 1e9, &step->x, err));
    return sk_node_number(is_pair ? node->last : node, 1e-12, 1e9, &step->y, err);
}

static sk_status configure(const sk_problem_type *type, sk_job *job, sk_node *section,
                           uint64_t seed, sk_problem **problem, sk_error *err) {
    (void)seed;
    static const sk_key keys[] = {{SK_DATA_KEY},
                                  {SK_KEY(nesting, rotations) SK_KEY_ANY, "4"},
                                  {SK_KEY(nesting, step) SK_KEY_ANY},
                                  {0}};
    SK_TRY(sk_vector_problem_read(type, job, section, keys, sizeof(nesting), problem, err));
    nesting *self = (nesting *)*problem;
    self->problem.fitness_name = "pieces";
    self->problem.maximises = true;
    if (!self->rotations)
        return SK_NODE_FAIL(section, err, "rotations must be 1, if the piece is not to turn");
    SK_TRY(read_rotations(self, err));
    if (self->step)
        SK_TRY(read_step(self->step, &self->lattice.step, err));
    return sk_need_data(*problem, section, "a file with a sheet and a piece", err);
}

/* Moves a drawing that is far from its origin to the origin, and drops the digits that are then
 * only rounding errors. */
static sk_status bring_near(sk_region *region, sk_point *origin, sk_arena *arena, sk_error *err) {
    const sk_box box = sk_box_of(region);
    const double far = SK_MAX(fabs(box.low.x), fabs(box.low.y));
    if (far <= box.high.x - box.low.x + box.high.y - box.low.y)
        return SK_OK;
    sk_side *sides = SK_TRY_NEW(arena, sk_side, region->count, err);
    double scale = 1;
    while (far * scale < 1e14)
        scale *= 10;
    for (uint32_t i = 0; i < 2 * region->count; i++) {
        const sk_side *side = &region->sides[i / 2];
        const sk_point near = sk_point_less(i % 2 ? side->to : side->from, box.low);
        *(i % 2 ? &sides[i / 2].to : &sides[i / 2].from) =
            (sk_point){floor(near.x * scale + 0.5) / scale, floor(near.y * scale + 0.5) / scale};
    }
    region->sides = sides;
    *origin = box.low;
    return SK_OK;
}

static sk_status bind(sk_problem *problem, sk_arena *arena, const sk_arrays *arrays,
                      sk_error *err) {
    nesting *self = (nesting *)problem;
    sk_lattice *lattice = &self->lattice;
    const sk_array *sheet = sk_arrays_get(arrays, "sheet"), *sides = sk_arrays_get(arrays, "piece");
    const double radius = *(const double *)sk_arrays_get(arrays, "radius")->data;
    sk_region piece = {sides->data, radius > 0 ? 0 : (uint32_t)sides->rows, radius};
    lattice->sheet = (sk_region){sheet->data, (uint32_t)sheet->rows, 0};
    SK_TRY(bring_near(&lattice->sheet, &self->sheet_origin, arena, err));
    SK_TRY(bring_near(&piece, &self->piece_origin, arena, err));
    sk_cover cover;
    sk_status status = sk_lattice_make(lattice, &piece, self->turns, self->turn_count, arena, err);
    if (status == SK_OK)
        status = sk_lattice_cover(lattice, &cover, arena, err);
    if (status != SK_OK)
        return SK_FAIL(err, status, "%s: %s", problem->data->text, err->message);
    snprintf(problem->outline, sizeof problem->outline,
             "a nesting with %u place%s for a piece, in %u rotation%s and steps of %.6g by %.6g",
             cover.species, sk_plural(cover.species), lattice->pose_count,
             sk_plural(lattice->pose_count), lattice->step.x, lattice->step.y);
    return sk_set_cover(problem, cover, arena, err);
}

/* A piece counts if it is inside the sheet, and clear of those before it. */
static double verify(const sk_problem *problem, const uint32_t *genes) {
    const sk_lattice *lattice = &((const nesting *)problem)->lattice;
    sk_spot *placed = malloc(lattice->spot_count * sizeof *placed);
    uint32_t count = 0;
    if (!placed)
        return (double)NAN;
    for (uint32_t i = 0; i < lattice->spot_count; i++) {
        const sk_spot spot = lattice->spots[i];
        bool counts =
            sk_bit_of(genes, i) && sk_piece_fits(&lattice->sheet, &lattice->poses[spot.pose].region,
                                                 sk_spot_shift(lattice, spot));
        for (uint32_t j = 0; counts && j < count; j++)
            counts = !sk_spots_overlap(lattice, placed[j], spot);
        if (counts)
            placed[count++] = spot;
    }
    free(placed);
    return 0 - (double)count;
}

/* A coordinate, rounded to fewer digits if that moves it by next to nothing. */
static json_t *coordinate(double value, double step) {
    const double tidy = fabs(value) < 1e-12 * step ? 0 : sk_with_digits(value, 14);
    return sk_json_number(fabs(tidy - value) < 1e-11 * step ? tidy : value);
}

static json_t *describe(const sk_problem *problem, const uint32_t *genes) {
    const nesting *self = (const nesting *)problem;
    const sk_lattice *lattice = &self->lattice;
    json_t *rows = json_array();
    for (uint32_t i = 0; i < lattice->spot_count; i++) {
        if (!sk_bit_of(genes, i))
            continue;
        const sk_point shift = sk_spot_shift(lattice, lattice->spots[i]);
        const double degrees = lattice->poses[lattice->spots[i].pose].degrees;
        const sk_point back =
            sk_point_less(self->sheet_origin, sk_point_turned(self->piece_origin, degrees));
        sk_json_append(&rows, json_pack("[ooo]", coordinate(shift.x + back.x, lattice->step.x),
                                        coordinate(shift.y + back.y, lattice->step.y),
                                        sk_json_number(degrees)));
    }
    return rows;
}

static void report(const sk_problem *problem, const uint32_t *genes, sk_values *results) {
    const sk_lattice *lattice = &((const nesting *)problem)->lattice;
    const double share = sk_area_of(&lattice->poses->region) / sk_area_of(&lattice->sheet);
    uint32_t pieces = 0;
    for (uint32_t i = 0; i < lattice->spot_count; i++)
        pieces += sk_bit_of(genes, i);
    sk_values_put_number(results, "details/covered", pieces * share);
    sk_values_put_number(results, "details/most_by_area", floor(1 / share + 1e-9));
    sk_values_put_number(results, "details/species", lattice->spot_count);
}

static const char *const kept[] = {"sheet", "piece", "radius", NULL};

const sk_problem_type sk_nesting_problem = {
    "nesting",
    "proportions",
    SK_VECTOR_PROBLEM(.genes = SK_SPECIES, .read = sk_read_outlines, .describe = describe,
                      .report = report, .verify = verify),
    .stop = "{generations: 5000}",
    .kept = kept,
    .configure = configure,
    .load = sk_load_instance,
    .bind = bind,
    .draw = sk_draw_nesting};
