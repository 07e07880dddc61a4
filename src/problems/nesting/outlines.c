/* Reads a nesting: `sheet` and its corners, any `hole` and its corners, and either `piece` and its
 * corners or `circle` and a radius. */
#include "problems/nesting/geometry.h"
#include "problems/nesting/nesting.h"

enum { MOST_SIDES = 4096 };
enum { SHEET, HOLE, PIECE, CIRCLE, PARTS };

static const char *const names[PARTS] = {"sheet", "hole", "piece", "circle"};

typedef struct {
    sk_instance *file;
    const char *word; /* the next; NULL at the end */
    sk_side *sides[2];
    sk_region sheet, piece;
} reading;

static uint32_t part_named(const char *word) {
    uint32_t part = 0;
    while (part < PARTS && strcasecmp(word, names[part]) != 0)
        part++;
    return part;
}

static bool are_same(sk_point a, sk_point b) { return a.x == b.x && a.y == b.y; }

/* Sets each side's start. A corner may be repeated, as the first often is at the end. */
static sk_status read_corners(reading *self, sk_side *sides, uint32_t room, uint32_t *count,
                              sk_error *err) {
    static const sk_quantity x = {"a corner's x, or sheet, hole, piece or circle", -1e9, 1e9, false,
                                  false},
                             y = {"a corner's y", -1e9, 1e9, false, true};
    SK_TRY(sk_instance_word(self->file, &self->word, err));
    while (self->word && part_named(self->word) == PARTS) {
        sk_point corner;
        SK_TRY(sk_instance_convert(self->file, self->word, &x, &corner.x, err));
        SK_TRY(sk_instance_number(self->file, &y, &corner.y, err));
        if (*count == room)
            return SK_INSTANCE_FAIL(self->file, err, "a sheet or a piece has at most %d corners",
                                    MOST_SIDES);
        if (*count == 0 || !are_same(corner, sides[*count - 1].from))
            sides[(*count)++].from = corner;
        SK_TRY(sk_instance_word(self->file, &self->word, err));
    }
    *count -= *count > 1 && are_same(sides->from, sides[*count - 1].from);
    return SK_OK;
}

static bool crosses_itself(const sk_region *ring) {
    for (uint32_t i = 2; i < ring->count; i++)
        for (uint32_t j = i + 1 == ring->count; j + 1 < i; j++)
            if (sk_sides_meet(ring->sides[i], ring->sides[j]))
                return true;
    return false;
}

/* Adds a ring to a region, running so that the region is on its left. */
static sk_status read_ring(reading *self, uint32_t part, sk_error *err) {
    sk_region *whole = part == PIECE ? &self->piece : &self->sheet;
    sk_side *sides = self->sides[part == PIECE] + whole->count;
    sk_region ring = {sides, 0, 0};
    sk_instance start = *self->file;
    SK_TRY(read_corners(self, sides, MOST_SIDES - whole->count, &ring.count, err));
    for (uint32_t i = 0; i < ring.count; i++)
        sides[i].to = sides[(i + 1) % ring.count].from;
    if (ring.count >= 3 && crosses_itself(&ring))
        return SK_INSTANCE_FAIL(&start, err,
                                "the %s's outline meets itself; give its corners in order, each as "
                                "x and y with a decimal point",
                                names[part]);
    const double area = ring.count < 3 ? 0 : sk_area_of(&ring);
    if (fabs(area) < 1e-18)
        return SK_INSTANCE_FAIL(&start, err,
                                "the %s has no area; give three corners or more, each as x and y",
                                names[part]);
    for (uint32_t i = 0; area < 0 && i < ring.count; i++)
        sides[i] = (sk_side){sides[i].to, sides[i].from};
    if (part == HOLE && !sk_piece_fits(whole, &ring, (sk_point){0, 0}))
        return SK_INSTANCE_FAIL(&start, err,
                                "a hole must be inside the sheet, and clear of others");
    for (uint32_t i = 0; part == HOLE && i < ring.count; i++)
        sides[i] = (sk_side){sides[i].to, sides[i].from};
    whole->count += ring.count;
    return SK_OK;
}

static sk_status read_part(reading *self, sk_error *err) {
    static const sk_quantity radius = {"the circle's radius", 1e-9, 1e9, false, false};
    const uint32_t part = part_named(self->word);
    if (part == PARTS)
        return SK_INSTANCE_FAIL(self->file, err,
                                "expected sheet, hole, piece or circle, and not '%.40s'",
                                sk_is_utf8(self->word) ? self->word : "?");
    if (part == HOLE && self->sheet.count == 0)
        return SK_INSTANCE_FAIL(self->file, err, "a hole comes after its sheet");
    if (part == SHEET ? self->sheet.count
                      : part != HOLE && (self->piece.count || self->piece.radius > 0))
        return SK_INSTANCE_FAIL(self->file, err, "a nesting has one %s",
                                part == SHEET ? "sheet" : "piece or circle, which is copied");
    if (part != CIRCLE)
        return read_ring(self, part, err);
    SK_TRY(sk_instance_number(self->file, &radius, &self->piece.radius, err));
    return sk_instance_word(self->file, &self->word, err);
}

sk_status sk_read_outlines(sk_instance *file, void *context, sk_error *err) {
    const sk_loading *to = context;
    reading self = {file, .sides = {SK_TRY_NEW(to->arena, sk_side, MOST_SIDES, err),
                                    SK_TRY_NEW(to->arena, sk_side, MOST_SIDES, err)}};
    double *radius = SK_TRY_LOAD(to, "radius", SK_F64, 1, 0, err);
    self.sheet.sides = self.sides[0];
    self.piece.sides = self.sides[1];
    SK_TRY(sk_instance_word(file, &self.word, err));
    while (self.word)
        SK_TRY(read_part(&self, err));
    if (self.sheet.count == 0)
        return SK_INSTANCE_FAIL(file, err,
                                "the file needs a line such as `sheet 0 0  9 0  9 5  0 5`");
    if (self.piece.count == 0 && self.piece.radius == 0)
        return SK_INSTANCE_FAIL(
            file, err, "the file needs a line such as `piece 0 0  2 0  0 1` or `circle 1`");
    *radius = self.piece.radius;
    sk_arrays_add(to->arrays, "sheet", SK_F64, self.sheet.count, 4, self.sides[0]);
    sk_arrays_add(to->arrays, "piece", SK_F64, SK_MAX(self.piece.count, 1), 4, self.sides[1]);
    return SK_OK;
}
