#include "data/table.h"

#include "base/thread.h"
#include "data/cell.h"
#include "data/conversion.h"
#include "data/foreign.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#define MAGIC(bytes) bytes, sizeof(bytes) - 1
#define HDF5_SIGNATURE "\x89HDF\r\n\x1A\n"

typedef struct {
    char bytes[SK_START_BYTES];
    bool packed, is_hdf5;
} file_start;

/* An HDF5 file may begin with a block of the user's own, of 512 bytes times a power of two. */
static bool has_user_block(const sk_file *file) {
    char bytes[8];
    for (uint64_t at = 512; !file->packed && at < file->size; at *= 2)
        if (pread(fileno(file->handle), bytes, sizeof bytes, (off_t)at) == sizeof bytes &&
            memcmp(bytes, MAGIC(HDF5_SIGNATURE)) == 0)
            return true;
    return false;
}

sk_status sk_table_open_file(const sk_table *table, sk_file *file, sk_error *err) {
    const sk_status status = sk_file_open(file, table->readable, "data file", err);
    file->path = table->path;
    return status;
}

static sk_status read_start(const sk_table *table, file_start *start, sk_error *err) {
    sk_file file;
    size_t count;
    sk_status status = sk_table_open_file(table, &file, err);
    if (status == SK_OK)
        status = sk_file_read(&file, start->bytes, sizeof start->bytes, &count, err);
    start->packed = file.packed;
    /* MATLAB's files are of that kind, but hold their matrices transposed. */
    start->is_hdf5 = memcmp(start->bytes, MAGIC(HDF5_SIGNATURE)) == 0 ||
                     (memcmp(start->bytes, MAGIC("MATLAB 7")) != 0 && has_user_block(&file));
    sk_file_close(&file);
    return status;
}

static sk_status check_rows(const sk_table *table, uint64_t rows, sk_error *err) {
    if (rows > SK_MAX_ROWS)
        return SK_FAIL(err, SK_BAD_INPUT, "%s is over the limit of %d rows", table->path,
                       SK_MAX_ROWS);
    return SK_OK;
}

/* If the file is one for Python to read, moves on to its copy. */
static sk_status convert(sk_table *table, sk_pipes *pipes, file_start *start, sk_error *err) {
    const char *kind = !start->is_hdf5 ? sk_conversion_kind(start->bytes)
                       : !start->packed && sk_hdf5_has_grid(table) ? "netcdf4"
                                                                   : NULL;
    if (kind && start->packed)
        return SK_FAIL(err, SK_BAD_INPUT, "%s is packed with gzip; unpack it with gunzip",
                       table->path);
    if (kind) {
        SK_TRY(sk_table_convert(table, kind, pipes, err));
        *start = (file_start){0};
        SK_TRY(read_start(table, start, err));
        /* What a first cell holds is no sign of a format. */
        memset(start->bytes, 0, sizeof start->bytes);
    }
    if (table->format.sheet && !table->is_sheet && !table->format.shares_sheet)
        return SK_NODE_FAIL(table->format.sheet, err, "is for a workbook, which %s is not",
                            table->path);
    return SK_OK;
}

sk_status sk_table_open(sk_table *table, const char *path, const sk_format *format,
                        const sk_listener *listener, sk_error *err) {
    *table = (sk_table){
        .path = path, .format = *format, .decimal = format->decimal, .listener = listener};
    sk_pipes *pipes = format->pipes ? format->pipes : &table->pipes;
    SK_TRY(sk_pipes_resolve(pipes, path, &table->readable, err));
    file_start start = {0};
    SK_TRY(read_start(table, &start, err));
    SK_TRY(convert(table, pipes, &start, err));
    const char *foreign = start.is_hdf5 ? NULL : sk_foreign_format(start.bytes);
    if (foreign)
        return SK_FAIL(err, SK_BAD_INPUT, "cannot read %s, which is %s", path, foreign);
    if (start.is_hdf5 && start.packed)
        return SK_FAIL(err, SK_BAD_INPUT, "%s is a packed HDF5 file; unpack it with gunzip", path);
    if (start.is_hdf5)
        SK_TRY(sk_hdf5_open(table, table->format.dataset, err));
    else if (memcmp(start.bytes, MAGIC("\x93NUMPY")) == 0)
        SK_TRY(sk_npy_open(table, err));
    else
        SK_TRY(sk_delimited_open(table, err));
    return check_rows(table, table->rows, err);
}

const char *sk_table_encoding(const sk_table *table) {
    return table->format.encoding ? table->format.encoding->text : "UTF-8";
}

sk_status sk_table_holds_bytes(sk_table *table, const char *encoding, sk_error *err) {
    sk_decoder_close(&table->decoder);
    return encoding ? sk_decoder_open(&table->decoder, encoding, err) : SK_OK;
}

sk_status sk_table_decode(sk_table *table, const char **text, sk_error *err) {
    size_t left = 0;
    if (table->decoder.encoding) {
        left = strlen(*text) + 1;
        table->scratch.length = 0;
        sk_decode(&table->decoder, *text, &left, &table->scratch);
        *text = sk_text_get(&table->scratch);
    }
    if (table->scratch.failed)
        return SK_NO_MEMORY(err);
    if (left == 0 && sk_is_utf8(*text))
        return SK_OK;
    return SK_FAIL(err, SK_BAD_INPUT,
                   "%s: a name or a cell is not %s text; set problem.encoding to the file's "
                   "encoding, such as windows-1252 or windows-1251",
                   sk_table_place(table).text, sk_table_encoding(table));
}

static sk_status add_name(sk_table *table, uint32_t column, const char *name, sk_error *err) {
    SK_TRY(sk_table_decode(table, &name, err));
    table->names[column] = SK_TRY_ALLOC(sk_arena_copy(&table->arena, name), err);
    if (!*name)
        return SK_OK;
    const uint32_t twin = sk_table_column(table, name);
    if (twin != SK_NOWHERE)
        return SK_FAIL(
            err, SK_BAD_INPUT, "%s: two columns are named '%.80s', %u and %u; rename one%s",
            sk_table_place(table).text, name, twin + 1, column + 1,
            table->line ? ", or set problem.skip to this line's number to go without names" : "");
    return sk_levels_add(&table->index, (sk_level){table->names[column], (double)NAN, column}, err);
}

/* Such names need no index. */
static sk_status number_columns(sk_table *table, sk_error *err) {
    enum { ROOM = sizeof "x4294967295" };
    char *names = SK_TRY_NEW(&table->arena, char, (size_t)table->columns *ROOM, err);
#pragma omp parallel for if (sk_worth_threads(table->columns))
    for (uint32_t i = 0; i < table->columns; i++) {
        table->names[i] = names + (size_t)i * ROOM;
        snprintf(names + (size_t)i * ROOM, ROOM, "x%u", i + 1);
    }
    return SK_OK;
}

static uint32_t numbered_column(const sk_table *table, const char *name, const char *letters) {
    uint64_t number;
    const bool is_one = *name && strchr(letters, *name) && name[1] != '0' &&
                        sk_parse_whole(name + 1, &number) && number <= table->columns;
    return is_one ? (uint32_t)number - 1 : SK_NOWHERE;
}

sk_status sk_table_name_columns(sk_table *table, const char *const *names, uint32_t count,
                                sk_error *err) {
    table->columns = count;
    table->has_header = names;
    table->names = SK_TRY_NEW(&table->arena, const char *, count, err);
    table->texts = SK_TRY_NEW(&table->arena, const char *, count, err);
    table->numbers = SK_TRY_NEW(&table->arena, double, count, err);
    table->units = SK_TRY_NEW(&table->arena, uint8_t, count, err);
    table->has_null_levels = SK_TRY_NEW(&table->arena, bool, count, err);
    table->is_axis = SK_TRY_NEW(&table->arena, bool, count, err);
    for (uint32_t i = 0; names && i < count; i++)
        SK_TRY(add_name(table, i, names[i], err));
    return names ? SK_OK : number_columns(table, err);
}

static void clear_marks(sk_table *table) {
    for (uint32_t i = 0; i < table->columns; i++)
        if (sk_marks_have(&table->format.missing_marks, table->texts[i], table->numbers[i])) {
            table->texts[i] = table->texts[i] ? "" : NULL;
            table->numbers[i] = (double)NAN;
        }
}

sk_status sk_table_next(sk_table *table, bool *found, sk_error *err) {
    *found = !table->counted || table->row < table->rows;
    if (*found)
        SK_TRY(table->calls->read(table, found, err));
    if (!*found && table->row == 0)
        return SK_FAIL(err, SK_BAD_INPUT, "%s has %sno rows", table->path,
                       table->has_header ? "a header but " : "");
    if (*found && table->format.missing_marks.count)
        clear_marks(table);
    table->row += *found;
    return check_rows(table, table->row, err);
}

static int by_first_line(const void *a, const void *b) {
    const size_t x = ((const sk_line_range *)a)->first, y = ((const sk_line_range *)b)->first;
    return (x > y) - (x < y);
}

sk_status sk_table_skip(sk_table *table, const sk_line_range *ranges, size_t count, sk_error *err) {
    if (count == 0)
        return SK_OK;
    sk_text_append(&table->skipped, (const char *)ranges, count * sizeof *ranges);
    if (table->skipped.failed)
        return SK_NO_MEMORY(err);
    qsort(table->skipped.data, table->skipped.length / sizeof *ranges, sizeof *ranges,
          by_first_line);
    return SK_OK;
}

bool sk_table_skips(const sk_table *table, size_t line, size_t *cursor) {
    const sk_line_range *ranges = (const sk_line_range *)table->skipped.data;
    const size_t count = table->skipped.length / sizeof *ranges;
    while (*cursor < count && ranges[*cursor].last < line)
        ++*cursor;
    return *cursor < count && ranges[*cursor].first <= line;
}

bool sk_table_skips_any(const sk_table *table, sk_line_range lines) {
    const sk_line_range *ranges = (const sk_line_range *)table->skipped.data;
    for (size_t i = 0; i < table->skipped.length / sizeof *ranges; i++)
        if (ranges[i].first <= lines.last && ranges[i].last >= lines.first)
            return true;
    return false;
}

uint32_t sk_table_column(const sk_table *table, const char *name) {
    if (!table->has_header)
        return numbered_column(table, name, "x");
    const uint32_t found = sk_levels_find(&table->index, (sk_level){name, (double)NAN, 0});
    return found == SK_NOWHERE ? found : table->index.items[found].count;
}

uint32_t sk_table_column_any_case(const sk_table *table, const char *name) {
    if (!table->has_header)
        return numbered_column(table, name, "xX");
    const uint32_t found = sk_levels_find_any_case(&table->index, name);
    return found == SK_NOWHERE ? found : table->index.items[found].count;
}

const char *sk_table_nearest(const sk_table *table, const char *name) {
    sk_speller speller = {.wanted = name};
    for (uint32_t i = 0; i < table->columns; i++)
        sk_speller_offer(&speller, table->names[i]);
    return speller.nearest;
}

sk_status sk_table_find(const sk_table *table, const char *name, uint32_t *column, sk_error *err) {
    if ((*column = sk_table_column(table, name)) != SK_NOWHERE)
        return SK_OK;
    uint64_t number;
    if (sk_parse_whole(name, &number) && number >= 1 && number <= table->columns) {
        *column = (uint32_t)number - 1;
        return SK_OK;
    }
    return SK_FAIL(err, SK_BAD_INPUT,
                   "%s has no column '%.80s'; give a name (%sthe nearest is '%.80s') or a number "
                   "from 1 to %u",
                   table->path, name, table->has_header ? "" : "it has no header; ",
                   sk_table_nearest(table, name), table->columns);
}

void sk_table_close(sk_table *table) {
    if (table->calls && table->calls->close)
        table->calls->close(table);
    sk_decoder_close(&table->decoder);
    sk_pipes_close(&table->pipes);
    sk_text_free(&table->skipped);
    sk_text_free(&table->sections);
    sk_levels_free(&table->index);
    sk_text_free(&table->scratch);
    sk_arena_free(&table->arena);
    *table = (sk_table){0};
}
