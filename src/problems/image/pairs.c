#include "problems/image/pairs.h"

#include <stdio.h>

enum { SHAPE_FIELDS = sizeof(sk_image_shape) / sizeof(uint32_t) };

typedef struct {
    char text[32];
} array_name;

static array_name name_of(const char *name, const char *part) {
    array_name joined;
    snprintf(joined.text, sizeof joined.text, "%s_%s", name, part);
    return joined;
}

sk_status sk_pairs_configure(sk_job *job, sk_node *list, sk_error *err) {
    static const char advice[] =
        "must be a list of pairs of files, as in [[input.png, wanted.png]]";
    if (list && list->kind != SK_NODE_LIST)
        return SK_NODE_FAIL(list, err, advice);
    for (sk_node *pair = list ? list->first : NULL; pair; pair = pair->next) {
        if (pair->kind != SK_NODE_LIST || pair->count != 2 || !*pair->first->text ||
            !*pair->last->text)
            return SK_NODE_FAIL(pair, err, advice);
        SK_TRY(sk_job_resolve_path(job, pair->first, err));
        SK_TRY(sk_job_resolve_path(job, pair->last, err));
    }
    return SK_OK;
}

static sk_status check_shapes(const sk_node *node, uint32_t radius, sk_image_shape input,
                              sk_image_shape wanted, sk_error *err) {
    const char *paths[] = {node->first->text, node->last->text};
    if (input.width != wanted.width || input.height != wanted.height)
        return SK_NODE_FAIL(node, err, "%s is %u x %u pixels, but %s is %u x %u; a pair must match",
                            paths[0], input.width, input.height, paths[1], wanted.width,
                            wanted.height);
    if (SK_MIN(input.width, input.height) <= 2 * radius)
        return SK_NODE_FAIL(
            node, err, "%s is %u x %u pixels, and a radius of %u needs %u x %u or more", paths[0],
            input.width, input.height, radius, 2 * radius + 1, 2 * radius + 1);
    return SK_OK;
}

static uint64_t interior_pixels(sk_image_shape shape, uint32_t radius) {
    return (uint64_t)(shape.width - 2 * radius) * (shape.height - 2 * radius);
}

sk_status sk_pairs_measure(const sk_node *list, uint32_t radius, bool finds_colour,
                           sk_pairs_size *size, sk_error *err) {
    *size = (sk_pairs_size){0};
    for (const sk_node *pair = list ? list->first : NULL; pair; pair = pair->next) {
        sk_image_shape input, wanted;
        SK_TRY(sk_image_read_shape(&input, pair->first->text, err));
        SK_TRY(sk_image_read_shape(&wanted, pair->last->text, err));
        SK_TRY(check_shapes(pair, radius, input, wanted, err));
        size->samples += sk_sample_count(input) + sk_sample_count(wanted);
        if (size->samples > 2 * (size_t)SK_MOST_SAMPLES)
            return SK_NODE_FAIL(list, err, "the images have over 2^29 samples in all; use fewer");
        bool has_colour = false;
        if (finds_colour && input.planes > 1)
            SK_TRY(sk_image_find_colour(&has_colour, pair->first->text, err));
        size->interior += interior_pixels(input, radius) * (has_colour ? input.planes : 1);
    }
    return SK_OK;
}

/* A grey image that was saved in colour counts as grey. */
static sk_status read_pair(const sk_node *node, uint32_t radius, sk_arena *arena, sk_image *both,
                           sk_error *err) {
    const char *paths[] = {node->first->text, node->last->text};
    for (int i = 0; i < 2; i++)
        SK_TRY(sk_image_read(&both[i], paths[i], arena, err));
    /* The files may have changed since they were measured. */
    SK_TRY(check_shapes(node, radius, both[0].shape, both[1].shape, err));
    const bool grey[] = {sk_image_is_grey(&both[0]), sk_image_is_grey(&both[1])};
    if (grey[0] && grey[1])
        both[0].shape.planes = both[1].shape.planes = 1;
    if (both[0].shape.planes != both[1].shape.planes)
        return SK_NODE_FAIL(node, err,
                            "%s is in colour, but %s is grey; a filter works on each of red, green "
                            "and blue by itself, so convert one of them",
                            paths[grey[0]], paths[!grey[0]]);
    return SK_OK;
}

sk_status sk_pairs_load(const sk_node *list, const char *name, uint32_t radius, sk_arena *arena,
                        sk_arrays *arrays, sk_error *err) {
    SK_SCOPED(sk_arena) scratch = {0};
    const uint32_t count = list ? 2 * list->count : 0;
    sk_image *images = SK_TRY_NEW(&scratch, sk_image, count, err);
    sk_image_shape *shapes =
        SK_TRY_ARRAY(arrays, arena, name_of(name, "shapes").text, SK_U32, count, SHAPE_FIELDS, err);
    size_t samples = 0;
    const sk_node *pair = list ? list->first : NULL;
    for (uint32_t i = 0; pair; i += 2, pair = pair->next) {
        SK_TRY(read_pair(pair, radius, &scratch, &images[i], err));
        samples += sk_sample_count(images[i].shape) + sk_sample_count(images[i + 1].shape);
    }
    uint16_t *to = SK_TRY_ARRAY(arrays, arena, name_of(name, "samples").text, SK_U8,
                                samples * sizeof *to, 0, err);
    for (uint32_t i = 0; i < count; i++) {
        shapes[i] = images[i].shape;
        to = mempcpy(to, images[i].samples, sk_sample_count(shapes[i]) * sizeof *to);
    }
    return SK_OK;
}

sk_status sk_pairs_unpack(const sk_arrays *arrays, const char *name, sk_arena *arena,
                          sk_image_pairs *pairs, sk_error *err) {
    const sk_array *shapes = sk_arrays_get(arrays, name_of(name, "shapes").text);
    const sk_image_shape *shape = shapes->data;
    uint16_t *samples = sk_arrays_get(arrays, name_of(name, "samples").text)->data;
    pairs->count = (uint32_t)shapes->rows / 2;
    pairs->items = SK_TRY_NEW(arena, sk_image_pair, pairs->count, err);
    for (uint32_t i = 0; i < pairs->count; i++, shape += 2) {
        uint16_t *wanted = samples + sk_sample_count(shape[0]);
        pairs->items[i] = (sk_image_pair){{shape[0], samples}, {shape[1], wanted}};
        samples = wanted + sk_sample_count(shape[1]);
    }
    return SK_OK;
}

uint64_t sk_pairs_interior(sk_image_pairs pairs, uint32_t radius) {
    uint64_t count = 0;
    for (uint32_t i = 0; i < pairs.count; i++) {
        const sk_image_shape shape = pairs.items[i].input.shape;
        count += interior_pixels(shape, radius) * shape.planes;
    }
    return count;
}
