/* PNG files, as the samples that they store: gamma and colour profiles are not applied. */
#ifndef SK_DATA_IMAGE_H
#define SK_DATA_IMAGE_H

#include "base/text.h"

/* A grey level runs from 0 to SK_WHITE at any depth. A sample is a level times SK_LEVEL_STEP. */
enum { SK_WHITE = 255, SK_LEVEL_STEP = 257, SK_MOST_SAMPLES = 1 << 28 };

typedef struct {
    uint32_t width, height;
    uint32_t planes;   /* 1 for grey, or 3 for red, green and blue */
    uint32_t channels; /* those, and then any alpha */
    uint32_t depth;    /* 8 or 16 */
} sk_image_shape;

typedef struct {
    sk_image_shape shape;
    uint16_t *samples; /* row after row, a pixel's channels side by side */
} sk_image;

static inline size_t sk_sample_count(sk_image_shape shape) {
    return (size_t)shape.width * shape.height * shape.channels;
}

static inline uint16_t *sk_image_at(const sk_image *image, uint32_t x, uint32_t y, uint32_t plane) {
    return image->samples + ((size_t)y * image->shape.width + x) * image->shape.channels + plane;
}

static inline double sk_image_level(const sk_image *image, uint32_t x, uint32_t y, uint32_t plane) {
    return *sk_image_at(image, x, y, plane) / (double)SK_LEVEL_STEP;
}

/* Into the arena. A palette becomes colour, and fewer bits than 8 become 8. */
sk_status sk_image_read(sk_image *image, const char *path, sk_arena *arena, sk_error *err);

/* From the file's header alone. Like sk_image_read(), it refuses an image that is too large. */
sk_status sk_image_read_shape(sk_image_shape *shape, const char *path, sk_error *err);

/* Reads up to the first pixel that is not grey, with the memory of one row. */
sk_status sk_image_find_colour(bool *has_colour, const char *path, sk_error *err);

/* Adds the bytes of a PNG file. */
sk_status sk_image_encode(const sk_image *image, sk_text *bytes, sk_error *err);

/* Whether no pixel has a colour. */
bool sk_image_is_grey(const sk_image *image);

#endif
