/* The rows of a NumPy array: one or two dimensions, or a list of records. */
#include "data/table.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_HEADER_BYTES = 1 << 24, FEWEST_COLUMN_ROWS = 64 };

/* Deflate cannot pack more bytes than this into one. */
enum { MOST_PACKING = 1032 };

typedef struct {
    char kind; /* NumPy's letter */
    bool big_endian;
    uint32_t size, offset; /* in bytes; the offset is in a row */
} field;

typedef struct {
    sk_file file;
    sk_text fields, names; /* of `field`, and of the records' names */
    uint64_t start, row_bytes;
    bool by_column;
    bool varied; /* it is not a plain array of float32 or float64, in this machine's order */
    unsigned char *block; /* holds `held` rows from `first`, in the file's order */
    uint64_t first, held, capacity;
    char *words; /* room for the texts of a row */
} npy;

static sk_status refuse(const sk_table *table, const char *fault, sk_error *err) {
    return SK_FAIL(err, SK_BAD_INPUT, "cannot read the NumPy file %s: %s", table->path, fault);
}

static sk_status damaged(const sk_table *table, sk_error *err) {
    return refuse(table, "it is damaged or cut short; save it again", err);
}

static sk_status read_bytes(sk_table *table, uint64_t offset, void *bytes, size_t count,
                            sk_error *err) {
    sk_file *file = &((npy *)table->state)->file;
    size_t got;
    SK_TRY(sk_file_seek(file, offset, err));
    SK_TRY(sk_file_read(file, bytes, count, &got, err));
    return got == count ? SK_OK : damaged(table, err);
}

static uint64_t bits_at(const unsigned char *bytes, uint32_t size, bool big_endian) {
    uint64_t bits = 0;
    for (uint32_t i = 0; i < size; i++)
        bits = bits << 8 | bytes[big_endian ? i : size - 1 - i];
    return bits;
}

static double half_of(uint64_t bits) {
    const uint32_t exponent = bits >> 10 & 31, fraction = bits & 1023;
    double size = exponent ? (1024 + fraction) * 0x1p-25 * (1u << exponent) : fraction * 0x1p-24;
    if (exponent == 31)
        size = fraction ? (double)NAN : HUGE_VAL;
    return bits >> 15 ? -size : size;
}

static double number_at(const unsigned char *bytes, const field *type) {
    const uint64_t bits = bits_at(bytes, type->size, type->big_endian);
    if (type->kind == 'i') {
        const uint64_t sign = 1ull << (8 * type->size - 1);
        return (double)(int64_t)((bits ^ sign) - sign);
    }
    if (type->kind != 'f')
        return (double)bits;
    if (type->size < 8)
        return type->size == 2 ? half_of(bits) : (double)sk_bits_float((uint32_t)bits);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Writes a string of bytes or of code points, in no more room than it had and a zero. */
static void write_text(char *to, const unsigned char *bytes, const field *type) {
    if (type->kind == 'S')
        to = mempcpy(to, bytes, type->size);
    for (uint32_t at = 0; type->kind == 'U' && at < type->size; at += 4)
        to = sk_put_utf8(to, (uint32_t)bits_at(bytes + at, 4, type->big_endian) & 0x1FFFFF);
    *to = '\0';
}

static sk_status read_block(sk_table *table, npy *self, sk_error *err) {
    const uint64_t first = table->row, rows = SK_MIN(self->capacity, table->rows - first);
    if (!self->by_column)
        SK_TRY(read_bytes(table, self->start + first * self->row_bytes, self->block,
                          rows * self->row_bytes, err));
    const field *type = (const field *)self->fields.data;
    for (uint32_t i = 0; self->by_column && i < table->columns; i++, type++)
        SK_TRY(read_bytes(table, self->start + type->offset * table->rows + first * type->size,
                          self->block + type->offset * rows, rows * type->size, err));
    self->first = first;
    self->held = rows;
    return SK_OK;
}

/* The usual kind of row, with no choice to make for each cell. */
static void read_floats(const unsigned char *bytes, uint32_t size, uint32_t count,
                        double *numbers) {
    if (size == sizeof *numbers)
        memcpy(numbers, bytes, (size_t)count * size);
    for (size_t i = 0; size == sizeof(float) && i < count; i++) {
        float value;
        memcpy(&value, bytes + i * sizeof value, sizeof value);
        numbers[i] = (double)value;
    }
}

static sk_status read_row(sk_table *table, bool *found, sk_error *err) {
    npy *self = table->state;
    *found = true;
    if (table->row < self->first || table->row >= self->first + self->held)
        SK_TRY(read_block(table, self, err));
    const uint64_t row = table->row - self->first;
    const field *type = (const field *)self->fields.data;
    if (!self->varied && !self->by_column) {
        read_floats(self->block + row * self->row_bytes, type->size, table->columns,
                    table->numbers);
        return SK_OK;
    }
    for (uint32_t i = 0; i < table->columns; i++, type++) {
        const unsigned char *bytes =
            self->block + (self->by_column ? type->offset * self->held + row * type->size
                                           : row * self->row_bytes + type->offset);
        if (type->kind == 'S' || type->kind == 'U') {
            char *text = self->words + type->offset + i;
            write_text(text, bytes, type);
            table->texts[i] = text;
        } else {
            table->numbers[i] = number_at(bytes, type);
        }
    }
    return SK_OK;
}

/* The header is a Python dictionary. This moves past `wanted`, and any spaces, if it is next. */
static bool take(char **at, const char *wanted) {
    *at += strspn(*at, " ");
    const bool there = strncmp(*at, wanted, strlen(wanted)) == 0;
    *at += there ? strlen(wanted) : 0;
    return there;
}

/* Ends a quoted string where it stands; NULL if none is next. */
static char *take_string(char **at) {
    if (!take(at, "'") && !take(at, "\""))
        return NULL;
    char *start = *at, *end = strchr(start, start[-1]);
    if (!end)
        return NULL;
    *end = '\0';
    *at = end + 1;
    return start;
}

/* Adds a column of a type such as <f8. A record's padding and its dates only take up room. */
static sk_status add_field(sk_table *table, const char *code, const char *name, sk_error *err) {
    npy *self = table->state;
    if (!code || strlen(code) < 2)
        return damaged(table, err);
    const char kind = code[1];
    const uint64_t count = strtoull(code + 2, NULL, 10);
    const uint64_t size = SK_MIN(count, SK_MAX_LINE_BYTES + 1u) * (kind == 'U' ? 4 : 1);
    const bool word_sized = size == 1 || size == 2 || size == 4 || size == 8;
    const bool passed = name && strchr("VMm", kind);
    if (!passed && !(strchr("SU", kind) && size > 0) &&
        !(strchr("biuf", kind) && word_sized && (kind != 'f' || size > 1))) {
        sk_error_set(err, "its type is '%.20s'; save it as numbers or strings, with astype()",
                     code);
        return refuse(table, err->message, err);
    }
    const field type = {kind, code[0] == '>', (uint32_t)size, (uint32_t)self->row_bytes};
    self->varied |= name || kind != 'f' || size < sizeof(float) ||
                    type.big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    self->row_bytes += size;
    if (self->row_bytes > SK_MAX_LINE_BYTES ||
        self->fields.length / sizeof type == SK_MAX_COLUMNS) {
        sk_error_set(err, "a row is over the limit of %d columns or %s", SK_MAX_COLUMNS,
                     sk_label_bytes(SK_MAX_LINE_BYTES).text);
        return refuse(table, err->message, err);
    }
    if (passed && *name)
        sk_note(table->listener, "left out %.80s of %s: %s", name, table->path,
                kind == 'V' ? "raw bytes" : "dates or times");
    if (!passed)
        sk_text_append(&self->fields, (const char *)&type, sizeof type);
    if (!passed && name)
        sk_text_append(&self->names, (const char *)&name, sizeof name);
    return self->fields.failed || self->names.failed ? SK_NO_MEMORY(err) : SK_OK;
}

static sk_status add_records(sk_table *table, char **at, sk_error *err) {
    while (take(at, "(")) {
        const char *name = take_string(at);
        const char *code = name && take(at, ",") ? take_string(at) : NULL;
        if (!code || !take(at, ")"))
            return refuse(table, "each field of its records must be one number or string", err);
        SK_TRY(add_field(table, code, name, err));
        take(at, ",");
    }
    return take(at, "]") ? SK_OK : damaged(table, err);
}

static sk_status parse_header(sk_table *table, char *at, sk_error *err) {
    npy *self = table->state;
    if (!take(&at, "{") || !take(&at, "'descr':"))
        return damaged(table, err);
    const bool records = take(&at, "[");
    const char *code = records ? NULL : take_string(&at);
    if (records)
        SK_TRY(add_records(table, &at, err));
    char *order = strstr(at, "'fortran_order':"), *shape = strstr(at, "'shape':");
    if (!order || !shape || !take(&shape, "'shape':") || !take(&shape, "("))
        return damaged(table, err);
    self->by_column = !records && take(&order, "'fortran_order':") && take(&order, "True");
    uint64_t sides[2] = {0, 1};
    for (size_t rank = 0; !take(&shape, ")"); rank++) {
        if (rank == (records ? 1 : 2))
            return refuse(table, "a table has one or two dimensions, or one of records", err);
        sides[rank] = strtoull(shape, &shape, 10);
        take(&shape, "L");
        take(&shape, ",");
    }
    for (uint64_t i = 0; !records && i < sides[1]; i++)
        SK_TRY(add_field(table, code, NULL, err));
    table->rows = sides[0];
    table->counted = true;
    if (self->fields.length == 0)
        return refuse(table, "it has no columns", err);
    return sk_table_name_columns(table, (const char *const *)self->names.data,
                                 (uint32_t)(self->fields.length / sizeof(field)), err);
}

static sk_status read_header(sk_table *table, npy *self, sk_error *err) {
    unsigned char start[12];
    SK_TRY(read_bytes(table, 0, start, sizeof start, err));
    const uint32_t size = start[6] == 1 ? 2 : 4;
    const uint64_t length = bits_at(start + 8, size, false);
    if (length > MOST_HEADER_BYTES)
        return damaged(table, err);
    char *header = SK_TRY_NEW(&table->arena, char, length + 1, err);
    self->start = 8 + size + length;
    SK_TRY(read_bytes(table, 8 + size, header, length, err));
    /* NumPy's format gives the encoding of names, but not that of strings of bytes. */
    SK_TRY(sk_table_holds_bytes(table, start[6] < 3 ? "ISO-8859-1" : NULL, err));
    SK_TRY(parse_header(table, header, err));
    bool has_bytes = false;
    for (uint32_t i = 0; i < table->columns; i++)
        has_bytes |= ((const field *)self->fields.data)[i].kind == 'S';
    return sk_table_holds_bytes(
        table, has_bytes && table->format.encoding ? sk_table_encoding(table) : NULL, err);
}

static void close_file(sk_table *table) {
    npy *self = table->state;
    sk_file_close(&self->file);
    sk_text_free(&self->fields);
    sk_text_free(&self->names);
}

static sk_status make_room(sk_table *table, npy *self, sk_error *err) {
    self->block = sk_arena_alloc(&table->arena, self->capacity, self->row_bytes);
    self->words = SK_NEW(&table->arena, char, self->row_bytes + table->columns);
    return self->block && self->words ? SK_OK : SK_NO_MEMORY(err);
}

static sk_table_position position_of(const sk_table *table, uint64_t row) {
    return (sk_table_position){row * ((const npy *)table->state)->row_bytes, row, 0};
}

static sk_table_position next_section(const sk_table *table, sk_table_position start) {
    const uint64_t row = start.row + ((const npy *)table->state)->capacity;
    return row < table->rows ? position_of(table, row) : (sk_table_position){.offset = UINT64_MAX};
}

static sk_status seek(sk_table *table, sk_table_position place, sk_error *err) {
    (void)err;
    table->row = place.row;
    return SK_OK;
}

static sk_table_position tell(const sk_table *table) { return position_of(table, table->row); }

static void close_cursor(sk_table *cursor) { sk_file_close(&((npy *)cursor->state)->file); }

static sk_status open_cursor(const sk_table *table, sk_table *cursor, sk_error *err) {
    static const sk_table_calls calls = {read_row, close_cursor, .seek = seek, .tell = tell};
    npy *self = cursor->state = SK_TRY_NEW(&cursor->arena, npy, 1, err);
    *self = *(const npy *)table->state;
    self->held = 0;
    cursor->calls = &calls;
    SK_TRY(sk_table_open_file(cursor, &self->file, err));
    return make_room(cursor, self, err);
}

sk_status sk_npy_open(sk_table *table, sk_error *err) {
    static const sk_table_calls calls = {read_row,    close_file, next_section,
                                         open_cursor, seek,       tell};
    npy *self = table->state = SK_TRY_NEW(&table->arena, npy, 1, err);
    table->calls = &calls;
    SK_TRY(sk_table_open_file(table, &self->file, err));
    SK_TRY(read_header(table, self, err));
    if (table->rows > self->file.size * (self->file.packed ? MOST_PACKING : 1) / self->row_bytes)
        return damaged(table, err);
    self->capacity =
        SK_MAX(SK_SECTION_BYTES / self->row_bytes, self->by_column ? FEWEST_COLUMN_ROWS : 1);
    /* A packed file cannot be read here and there. */
    if (self->capacity > table->rows || (self->by_column && self->file.packed))
        self->capacity = table->rows;
    if (!self->file.packed && !table->decoder.encoding)
        table->section_bytes = self->capacity * self->row_bytes;
    return make_room(table, self, err);
}
