#include "data/image.h"

#include "base/file.h"

#include <png.h>

enum { SIGNATURE_BYTES = 8 };

static void fail(png_structp png, const char *message) {
    sk_error_set(png_get_error_ptr(png), "%s", message);
    png_longjmp(png, 1);
}

static void ignore(png_structp png, const char *message) {
    (void)png;
    (void)message;
}

static void read_bytes(png_structp png, png_bytep bytes, size_t count) {
    if (fread(bytes, 1, count, png_get_io_ptr(png)) != count)
        png_error(png, "it is cut short");
}

/* PNG's order is big-endian. */
static void use_own_byte_order(png_structp png) {
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
        png_set_swap(png);
}

static sk_status decode(png_structp png, png_infop info, sk_image *image, sk_arena *arena,
                        sk_error *err) {
    png_set_sig_bytes(png, SIGNATURE_BYTES);
    png_read_info(png, info);
    const uint32_t depth = png_get_bit_depth(png, info) == 16 ? 16 : 8;
    png_set_expand_16(png);
    use_own_byte_order(png);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    const uint32_t channels = png_get_channels(png, info);
    image->shape = (sk_image_shape){png_get_image_width(png, info), png_get_image_height(png, info),
                                    channels < 3 ? 1 : 3, channels, depth};
    if (sk_sample_count(image->shape) > SK_MOST_SAMPLES)
        return SK_FAIL(err, SK_BAD_INPUT, "its %u x %u pixels have over 2^28 samples; crop it",
                       image->shape.width, image->shape.height);
    if (!(image->samples = SK_NEW(arena, uint16_t, sk_sample_count(image->shape))))
        return SK_NO_MEMORY(err);
    for (int pass = 0; pass < passes; pass++)
        for (uint32_t y = 0; y < image->shape.height; y++)
            png_read_row(png, (png_bytep)sk_image_at(image, 0, y, 0), NULL);
    png_read_end(png, NULL);
    return SK_OK;
}

/* libpng's failures land here. */
static sk_status try_decoding(png_structp png, png_infop info, sk_image *image, sk_arena *arena,
                              sk_error *err) {
    if (setjmp(png_jmpbuf(png)))
        return SK_FAIL(err, SK_BAD_INPUT, "the PNG is damaged (%s); get it again", err->message);
    return decode(png, info, image, arena, err);
}

static sk_status read_file(sk_image *image, FILE *file, sk_arena *arena, sk_error *err) {
    png_byte start[SIGNATURE_BYTES];
    if (fread(start, 1, sizeof start, file) != sizeof start || png_sig_cmp(start, 0, sizeof start))
        return SK_FAIL(err, SK_BAD_INPUT, "it is not a PNG file; convert it to one");
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, err, fail, ignore);
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, file, read_bytes);
    const sk_status status = info ? try_decoding(png, info, image, arena, err) : SK_NO_MEMORY(err);
    png_destroy_read_struct(&png, &info, NULL);
    return status;
}

sk_status sk_image_read(sk_image *image, const char *path, sk_arena *arena, sk_error *err) {
    FILE *file;
    SK_TRY(sk_open_input(path, "image", &file, err));
    const sk_status status = read_file(image, file, arena, err);
    fclose(file);
    if (status == SK_BAD_INPUT)
        sk_error_set(err, "cannot read the image %s: %s", path, err->message);
    return status;
}

static void write_bytes(png_structp png, png_bytep bytes, size_t count) {
    sk_text_append(png_get_io_ptr(png), (const char *)bytes, count);
}

static void flush_nothing(png_structp png) { (void)png; }

/* `row` is room for a row of 8 bits. */
static void encode(png_structp png, png_infop info, const sk_image *image, png_byte *row) {
    const sk_image_shape shape = image->shape;
    const int type = (shape.planes > 1 ? PNG_COLOR_MASK_COLOR : 0) |
                     (shape.channels > shape.planes ? PNG_COLOR_MASK_ALPHA : 0);
    png_set_IHDR(png, info, shape.width, shape.height, (int)shape.depth, type, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    use_own_byte_order(png);
    for (uint32_t y = 0; y < shape.height; y++) {
        const uint16_t *samples = sk_image_at(image, 0, y, 0);
        for (uint32_t i = 0; i < shape.width * shape.channels; i++)
            row[i] = (png_byte)(samples[i] / SK_LEVEL_STEP);
        png_write_row(png, shape.depth == 16 ? (png_const_bytep)samples : row);
    }
    png_write_end(png, NULL);
}

static sk_status try_encoding(png_structp png, png_infop info, const sk_image *image, png_byte *row,
                              sk_error *err) {
    if (setjmp(png_jmpbuf(png)))
        return SK_FAIL(err, SK_FAILED, "cannot make the PNG: %s", err->message);
    encode(png, info, image, row);
    return SK_OK;
}

sk_status sk_image_encode(const sk_image *image, sk_text *bytes, sk_error *err) {
    sk_arena arena = {0};
    png_byte *row = SK_NEW(&arena, png_byte, (size_t)image->shape.width * image->shape.channels);
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, err, fail, ignore);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, bytes, write_bytes, flush_nothing);
    const sk_status status =
        info && row ? try_encoding(png, info, image, row, err) : SK_NO_MEMORY(err);
    png_destroy_write_struct(&png, &info);
    sk_arena_free(&arena);
    return status == SK_OK && bytes->failed ? SK_NO_MEMORY(err) : status;
}

bool sk_image_is_grey(const sk_image *image) {
    const uint16_t *end = image->samples + sk_sample_count(image->shape);
    for (const uint16_t *pixel = image->samples; image->shape.planes > 1 && pixel < end;
         pixel += image->shape.channels)
        if (pixel[0] != pixel[1] || pixel[0] != pixel[2])
            return false;
    return true;
}
