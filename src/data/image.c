#include "data/image.h"

#include "base/file.h"

#include <png.h>
#include <sys/stat.h>

enum { SIGNATURE_BYTES = 8, LONGEST_SIDE = 1000000 };

/* How much of a file to read, and what is found. */
typedef struct {
    enum { HEADER, UNTIL_COLOUR, WHOLE } extent;
    sk_arena *arena;
    sk_image image;
    bool has_colour; /* only for UNTIL_COLOUR */
} reading;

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

static sk_status read_header(png_structp png, png_infop info, sk_image_shape *shape,
                             sk_error *err) {
    png_set_sig_bytes(png, SIGNATURE_BYTES);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX); /* ours have clearer messages */
    /* Comments and profiles are not used, and may unpack to gigabytes. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(png, info);
    const int type = png_get_color_type(png, info);
    const bool has_alpha = type & PNG_COLOR_MASK_ALPHA || png_get_valid(png, info, PNG_INFO_tRNS);
    const uint32_t planes = type & PNG_COLOR_MASK_COLOR ? 3 : 1;
    *shape =
        (sk_image_shape){png_get_image_width(png, info), png_get_image_height(png, info), planes,
                         planes + has_alpha, png_get_bit_depth(png, info) == 16 ? 16 : 8};
    if (SK_MAX(shape->width, shape->height) > LONGEST_SIDE)
        return SK_FAIL(err, SK_BAD_INPUT, "it is %u x %u pixels, and a side may have %d; crop it",
                       shape->width, shape->height, LONGEST_SIDE);
    if (sk_sample_count(*shape) > SK_MOST_SAMPLES)
        return SK_FAIL(err, SK_BAD_INPUT, "its %u x %u pixels have over 2^28 samples; crop it",
                       shape->width, shape->height);
    return SK_OK;
}

static sk_status decode(png_structp png, png_infop info, reading *self, sk_error *err) {
    sk_image *image = &self->image;
    SK_TRY(read_header(png, info, &image->shape, err));
    if (self->extent == HEADER)
        return SK_OK;
    png_set_expand_16(png);
    use_own_byte_order(png);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    if (png_get_channels(png, info) != image->shape.channels)
        png_error(png, "its transparency does not suit its colours");
    const uint32_t height = image->shape.height;
    if (self->extent == UNTIL_COLOUR) /* each row takes the place of the last */
        image->shape.height = 1;
    image->samples = SK_TRY_NEW(self->arena, uint16_t, sk_sample_count(image->shape), err);
    for (int pass = 0; pass < passes; pass++)
        for (uint32_t y = 0; y < height; y++) {
            png_read_row(png, (png_bytep)sk_image_at(image, 0, y % image->shape.height, 0), NULL);
            self->has_colour = self->extent == UNTIL_COLOUR && !sk_image_is_grey(image);
            if (self->has_colour)
                return SK_OK;
        }
    png_read_end(png, NULL);
    return SK_OK;
}

/* libpng's failures land here. */
static sk_status try_decoding(png_structp png, png_infop info, reading *self, sk_error *err) {
    if (setjmp(png_jmpbuf(png)))
        return SK_FAIL(err, SK_BAD_INPUT, "the PNG is damaged (%s); get it again", err->message);
    return decode(png, info, self, err);
}

static sk_status read_file(reading *self, FILE *file, sk_error *err) {
    struct stat kind;
    if (self->extent != WHOLE && fstat(fileno(file), &kind) == 0 && S_ISFIFO(kind.st_mode))
        return SK_FAIL(err, SK_BAD_INPUT, "it is a pipe; save it to a file first");
    png_byte start[SIGNATURE_BYTES];
    if (fread(start, 1, sizeof start, file) != sizeof start || png_sig_cmp(start, 0, sizeof start))
        return SK_FAIL(err, SK_BAD_INPUT, "it is not a PNG file; convert it to one");
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, err, fail, ignore);
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, file, read_bytes);
    const sk_status status = info ? try_decoding(png, info, self, err) : SK_NO_MEMORY(err);
    png_destroy_read_struct(&png, &info, NULL);
    return status;
}

static sk_status read_path(reading *self, const char *path, sk_error *err) {
    FILE *file;
    SK_TRY(sk_open_input(path, "image", &file, err));
    const sk_status status = read_file(self, file, err);
    fclose(file);
    if (status == SK_BAD_INPUT)
        sk_error_set(err, "cannot read the image %s: %s", path, err->message);
    return status;
}

sk_status sk_image_read(sk_image *image, const char *path, sk_arena *arena, sk_error *err) {
    reading self = {WHOLE, .arena = arena};
    SK_TRY(read_path(&self, path, err));
    *image = self.image;
    return SK_OK;
}

sk_status sk_image_read_shape(sk_image_shape *shape, const char *path, sk_error *err) {
    reading self = {.extent = HEADER};
    SK_TRY(read_path(&self, path, err));
    *shape = self.image.shape;
    return SK_OK;
}

sk_status sk_image_find_colour(bool *has_colour, const char *path, sk_error *err) {
    SK_SCOPED(sk_arena) row = {0};
    reading self = {UNTIL_COLOUR, .arena = &row};
    SK_TRY(read_path(&self, path, err));
    *has_colour = self.has_colour;
    return SK_OK;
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
    SK_SCOPED(sk_arena) arena = {0};
    png_byte *row =
        SK_TRY_NEW(&arena, png_byte, (size_t)image->shape.width * image->shape.channels, err);
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, err, fail, ignore);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, bytes, write_bytes, flush_nothing);
    const sk_status status = info ? try_encoding(png, info, image, row, err) : SK_NO_MEMORY(err);
    png_destroy_write_struct(&png, &info);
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
