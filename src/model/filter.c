#include "model/filter.h"

static uint32_t moved(uint32_t place, uint32_t step, uint32_t radius, uint32_t count) {
    return SK_MIN(SK_MAX(place + step, radius) - radius, count - 1);
}

double sk_filter_input(const sk_image *image, uint32_t radius, uint32_t input, uint32_t x,
                       uint32_t y, uint32_t plane) {
    const uint32_t side = 2 * radius + 1;
    return sk_image_level(image, moved(x, input % side, radius, image->shape.width),
                          moved(y, input / side, radius, image->shape.height), plane);
}

/* Halves round up, and NaN is black. */
static uint16_t sample_of(double level, uint32_t depth) {
    const double within = level > 0 ? SK_MIN(level, SK_WHITE) : 0;
    return (uint16_t)(depth == 16 ? floor(within * SK_LEVEL_STEP + 0.5)
                                  : floor(within + 0.5) * SK_LEVEL_STEP);
}

/* A row of inputs is a row of the image, with `radius` more pixels at each end. */
static sk_status filter_row(const sk_model *model, uint32_t radius, const sk_image *image,
                            uint32_t y, uint32_t plane, double *room, const sk_image *filtered,
                            sk_error *err) {
    const uint32_t side = 2 * radius + 1, width = image->shape.width;
    const double *inputs[(2 * SK_MOST_RADIUS + 1) * (2 * SK_MOST_RADIUS + 1)];
    for (uint32_t row = 0; row < side; row++, room += width + side) {
        const uint32_t from = moved(y, row, radius, image->shape.height);
        for (uint32_t x = 0; x < width + 2 * radius; x++)
            room[x] = sk_image_level(image, moved(x, 0, radius, width), from, plane);
        for (uint32_t column = 0; column < side; column++)
            inputs[row * side + column] = room + column;
    }
    SK_TRY(sk_listing_evaluate(model->listings, model->functions, inputs, side * side, width, room,
                               err));
    for (uint32_t x = 0; x < width; x++)
        *sk_image_at(filtered, x, y, plane) = sample_of(room[x], filtered->shape.depth);
    return SK_OK;
}

sk_status sk_filter_image(const sk_model *model, uint32_t radius, const sk_image *image,
                          uint32_t depth, sk_arena *arena, sk_image *filtered, sk_error *err) {
    const size_t count = sk_sample_count(image->shape), side = 2 * (size_t)radius + 1;
    double *room = SK_TRY_NEW(arena, double, (side + 1) * (image->shape.width + side), err);
    *filtered = (sk_image){image->shape, SK_TRY_NEW(arena, uint16_t, count, err)};
    filtered->shape.depth = depth;
    memcpy(filtered->samples, image->samples, count * sizeof *image->samples);
    for (uint32_t y = 0; y < image->shape.height; y++)
        for (uint32_t plane = 0; plane < image->shape.planes; plane++)
            SK_TRY(filter_row(model, radius, image, y, plane, room, filtered, err));
    return SK_OK;
}
