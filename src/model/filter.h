/* A model as an image filter. Its inputs are the levels of a square of pixels, row after row, and
 * its value is the new level of the one in the middle. Each plane is filtered by itself. */
#ifndef SK_MODEL_FILTER_H
#define SK_MODEL_FILTER_H

#include "data/image.h"
#include "model/model.h"

enum { SK_MOST_RADIUS = 7 };

static inline uint32_t sk_filter_inputs(uint32_t radius) {
    return (2 * radius + 1) * (2 * radius + 1);
}

/* One input of the filter at a pixel. Beyond the image, its edge is repeated. */
double sk_filter_input(const sk_image *image, uint32_t radius, uint32_t input, uint32_t x,
                       uint32_t y, uint32_t plane);

/* Gives an image of the same shape but for its depth, in the arena. Values are rounded to that
 * depth and kept between black and white, and any alpha is copied. */
sk_status sk_filter_image(const sk_model *model, uint32_t radius, const sk_image *image,
                          uint32_t depth, sk_arena *arena, sk_image *filtered, sk_error *err);

#endif
