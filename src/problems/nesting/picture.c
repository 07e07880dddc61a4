/* A nesting's layout as SVG. */
#include "problems/nesting/geometry.h"
#include "problems/nesting/nesting.h"

#include <math.h>

enum { PIXELS = 800, MARGIN = 8 };

typedef struct {
    sk_text *svg;
    sk_box box;
    double scale;
} canvas;

static sk_point to_pixels(const canvas *self, sk_point point) {
    return (sk_point){MARGIN + (point.x - self->box.low.x) * self->scale,
                      MARGIN + (self->box.high.y - point.y) * self->scale};
}

static void add_point(const canvas *self, const char *before, sk_point point) {
    point = to_pixels(self, point);
    sk_text_add(self->svg, "%s%.2f,%.2f", before, point.x, point.y);
}

static void draw_piece(const canvas *self, const sk_region *piece, sk_point at, double degrees) {
    if (piece->radius > 0) {
        at = to_pixels(self, at);
        sk_text_add(self->svg, "<circle cx='%.2f' cy='%.2f' r='%.2f'/>\n", at.x, at.y,
                    piece->radius * self->scale);
        return;
    }
    for (uint32_t i = 0; i < piece->count; i++) {
        const sk_point turned = sk_point_turned(piece->sides[i].from, degrees);
        add_point(self, i ? " " : "<polygon points='",
                  (sk_point){at.x + turned.x, at.y + turned.y});
    }
    sk_text_add(self->svg, "'/>\n");
}

static const sk_array *find(const sk_arrays *arrays, const char *name, uint64_t columns) {
    const sk_array *array = sk_arrays_find(arrays, name);
    return array && array->type == SK_F64 && array->rows && array->columns == columns ? array
                                                                                      : NULL;
}

static bool draw_pieces(const canvas *self, const sk_region *piece, const char *solution) {
    json_t *places = json_loads(solution, JSON_DECODE_INT_AS_REAL, NULL);
    bool is_whole = places != NULL;
    for (size_t i = 0; is_whole && i < json_array_size(places); i++) {
        sk_point at;
        double degrees;
        is_whole = json_unpack(json_array_get(places, i), "[fff!]", &at.x, &at.y, &degrees) == 0 &&
                   fabs(degrees) <= 360;
        if (is_whole)
            draw_piece(self, piece, at, degrees);
    }
    json_decref(places);
    return is_whole;
}

bool sk_draw_nesting(const sk_values *values, sk_text *svg) {
    const sk_arrays arrays = sk_values_arrays(values, "problem");
    const sk_array *outline = find(&arrays, "sheet", 4), *sides = find(&arrays, "piece", 4),
                   *radius = find(&arrays, "radius", 0);
    if (!outline || !sides || !radius)
        return false;
    const sk_region sheet = {outline->data, (uint32_t)outline->rows, 0},
                    piece = {sides->data, (uint32_t)sides->rows, *(const double *)radius->data};
    const sk_box box = sk_box_of(&sheet);
    const sk_point size = sk_point_less(box.high, box.low);
    const canvas self = {svg, box, PIXELS / SK_MAX(size.x, size.y)};
    const double width = size.x * self.scale + 2 * MARGIN,
                 height = size.y * self.scale + 2 * MARGIN;
    sk_text_add(svg,
                "<svg xmlns='http://www.w3.org/2000/svg' width='%.0f' height='%.0f' "
                "viewBox='0 0 %.0f %.0f'>\n<g fill='#0072b2' stroke='white'>\n",
                width, height, width, height);
    const bool is_whole = draw_pieces(&self, &piece, sk_values_text(values, "best/solution"));
    sk_text_add(svg, "</g>\n<path stroke='black' stroke-width='2' stroke-linecap='round' d='");
    for (uint32_t i = 0; i < sheet.count; i++) {
        add_point(&self, "M", sheet.sides[i].from);
        add_point(&self, "L", sheet.sides[i].to);
    }
    sk_text_add(svg, "'/>\n</svg>\n");
    return is_whole;
}
