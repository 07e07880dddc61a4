#include "data/table.h"

#include "data/cell.h"

#include <math.h>
#include <sys/stat.h>

#define MAGIC(bytes) bytes, sizeof(bytes) - 1
#define AS_CSV "; save the table as CSV"

static const struct {
    const char *start;
    size_t length;
    const char *what;
} foreign[] = {
    {MAGIC("PK\3\4"), "a zip archive, such as .xlsx, .ods or .npz; unpack it, or save it as CSV"},
    {MAGIC("\xD0\xCF\x11\xE0"), "an Excel workbook" AS_CSV},
    {MAGIC("PAR1\x15"), "a Parquet file" AS_CSV},
    {MAGIC("ARROW1\0"), "an Arrow or Feather file" AS_CSV},
    {MAGIC("SQLite format 3\0"), "an SQLite database" AS_CSV},
    {MAGIC("MATLAB 5.0 MAT"), "a MATLAB file" AS_CSV},
    {MAGIC("MATLAB 7.3 MAT"), "a MATLAB file" AS_CSV},
    {MAGIC("\x80\x04\x95"), "a Python pickle" AS_CSV},
    {MAGIC("\x80\x05\x95"), "a Python pickle" AS_CSV},
    {MAGIC("%PDF-"), "a PDF document" AS_CSV},
    {MAGIC("<?xml"), "XML" AS_CSV},
    {MAGIC("<!DOCTYPE"), "a web page; download the raw file"},
    {MAGIC("<!doctype"), "a web page; download the raw file"},
    {MAGIC("<html"), "a web page; download the raw file"},
    {MAGIC("{\""), "JSON" AS_CSV},
    {MAGIC("[{"), "JSON" AS_CSV},
    {MAGIC("[["), "JSON" AS_CSV},
    {MAGIC("{\n"), "JSON" AS_CSV},
    {MAGIC("[\n"), "JSON" AS_CSV},
    {MAGIC("version https://git-lfs"), "a Git LFS pointer; fetch the file with `git lfs pull`"},
    {MAGIC("BZh91AY&SY"), "packed with bzip2; unpack it, or pack it with gzip"},
    {MAGIC("\xFD\x37zXZ"), "packed with xz; unpack it, or pack it with gzip"},
    {MAGIC("\x28\xB5\x2F\xFD"), "packed with zstd; unpack it, or pack it with gzip"}};

enum { START_BYTES = 32 };

static sk_status read_start(const char *path, char *start, bool *packed, sk_error *err) {
    /* Opening a pipe would wait for its writer. */
    struct stat info;
    if (stat(path, &info) == 0 && !S_ISREG(info.st_mode) && !S_ISDIR(info.st_mode))
        return SK_FAIL(err, SK_BAD_INPUT, "%s is a pipe or a device; data must be in a file", path);
    sk_file file;
    size_t count;
    sk_status status = sk_file_open(&file, path, "data file", err);
    if (status == SK_OK)
        status = sk_file_read(&file, start, START_BYTES, &count, err);
    *packed = file.packed;
    sk_file_close(&file);
    return status;
}

static sk_status check_rows(const sk_table *table, uint64_t rows, sk_error *err) {
    if (rows > SK_MAX_ROWS)
        return SK_FAIL(err, SK_BAD_INPUT, "%s is over the limit of %d rows", table->path,
                       SK_MAX_ROWS);
    return SK_OK;
}

sk_status sk_table_open(sk_table *table, const char *path, const sk_format *format,
                        const sk_listener *listener, sk_error *err) {
    *table = (sk_table){.path = path,
                        .missing_marks = format->missing_marks,
                        .decimal = format->decimal,
                        .listener = listener};
    char start[START_BYTES] = {0};
    bool packed = false;
    SK_TRY(read_start(path, start, &packed, err));
    for (size_t i = 0; i < SK_LENGTH(foreign); i++)
        if (memcmp(start, foreign[i].start, foreign[i].length) == 0)
            return SK_FAIL(err, SK_BAD_INPUT, "cannot read %s, which is %s", path, foreign[i].what);
    const bool hdf5 = memcmp(start, MAGIC("\x89HDF\r\n\x1A\n")) == 0;
    if (hdf5 && packed)
        return SK_FAIL(err, SK_BAD_INPUT, "%s is a packed HDF5 file; unpack it with gunzip", path);
    if (hdf5)
        SK_TRY(sk_hdf5_open(table, format->dataset, err));
    else if (memcmp(start, MAGIC("\x93NUMPY")) == 0)
        SK_TRY(sk_npy_open(table, err));
    else
        SK_TRY(sk_delimited_open(table, format, err));
    return check_rows(table, table->rows, err);
}

static sk_status add_name(sk_table *table, uint32_t column, const char *name, sk_error *err) {
    name = sk_table_utf8(table, name);
    if (!name || !(table->names[column] = sk_arena_text(&table->arena, name, strlen(name))))
        return SK_NO_MEMORY(err);
    if (!*name)
        return SK_OK;
    const uint32_t twin = sk_table_column(table, name);
    if (twin != SK_NOWHERE)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "%s: two columns are named '%.80s', %u and %u; rename one",
                       sk_table_place(table).text, name, twin + 1, column + 1);
    return sk_levels_add(&table->index, (sk_level){table->names[column], (double)NAN, column}, err);
}

sk_status sk_table_name_columns(sk_table *table, const char *const *names, uint32_t count,
                                sk_error *err) {
    table->columns = count;
    table->has_header = names;
    table->names = SK_NEW(&table->arena, const char *, count);
    table->texts = SK_NEW(&table->arena, const char *, count);
    table->numbers = SK_NEW(&table->arena, double, count);
    if (!table->names || !table->texts || !table->numbers)
        return SK_NO_MEMORY(err);
    for (uint32_t i = 0; i < count; i++) {
        char numbered[16];
        snprintf(numbered, sizeof numbered, "x%u", i + 1);
        SK_TRY(add_name(table, i, names ? names[i] : numbered, err));
    }
    return SK_OK;
}

static void clear_marks(sk_table *table) {
    for (uint32_t i = 0; i < table->columns; i++)
        if (sk_marks_have(&table->missing_marks, table->texts[i], table->numbers[i])) {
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
    if (*found && table->missing_marks.count)
        clear_marks(table);
    table->row += *found;
    return check_rows(table, table->row, err);
}

uint32_t sk_table_column(const sk_table *table, const char *name) {
    const uint32_t found = sk_levels_find(&table->index, (sk_level){name, (double)NAN, 0});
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
    sk_levels_free(&table->index);
    sk_text_free(&table->scratch);
    sk_arena_free(&table->arena);
    *table = (sk_table){0};
}
