#include "data/conversion.h"

#include "base/json.h"
#include "system/python.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define MAGIC(bytes) bytes, sizeof(bytes) - 1

const char *sk_conversion_kind(const char *start) {
    static const struct {
        const char *start;
        size_t length;
        const char *kind;
    } kinds[] = {{MAGIC("PK\3\4"), "zip"},
                 {MAGIC("\xD0\xCF\x11\xE0"), "xls"},
                 {MAGIC("PAR1\x15"), "parquet"},
                 {MAGIC("CDF\1"), "netcdf3"},
                 {MAGIC("CDF\2"), "netcdf3"}};
    for (size_t i = 0; i < SK_LENGTH(kinds); i++)
        if (memcmp(start, kinds[i].start, kinds[i].length) == 0)
            return kinds[i].kind;
    return NULL;
}

/* All that the copy depends on, as JSON. */
static const char *request_for(sk_table *table, const char *kind) {
    const sk_format *format = &table->format;
    json_t *request = json_object(), *datasets = json_array();
    if (format->dataset && format->dataset->kind == SK_NODE_LIST)
        SK_EACH_CHILD (child, format->dataset)
            sk_json_append(&datasets, sk_json_string(child->text));
    else if (format->dataset)
        sk_json_append(&datasets, sk_json_string(format->dataset->text));
    sk_json_set(&request, "kind", json_string(kind));
    sk_json_set(&request, "datasets", datasets);
    sk_json_set(&request, "sheet",
                format->sheet ? sk_json_string(format->sheet->text) : json_null());
    sk_json_set(&request, "decimal_comma", json_boolean(format->decimal == SK_DECIMAL_COMMA));
    return sk_json_text(request, &table->arena);
}

/* Either file may have no name, so the converter opens this process's descriptors. */
static sk_status run_converter(int source, const char *request, sk_converted *copy, sk_error *err) {
    char from[64], to[64];
    snprintf(from, sizeof from, "/proc/%d/fd/%d", (int)getpid(), source);
    snprintf(to, sizeof to, "/proc/%d/fd/%d", (int)getpid(), copy->file);
    snprintf(copy->path, sizeof copy->path, "/proc/self/fd/%d", copy->file);
    return sk_python_run("skerry.convert", (const char *[]){from, to, request, NULL}, &copy->answer,
                         err);
}

static sk_status make_copy(const sk_table *table, const char *request, sk_converted *copy,
                           sk_error *err) {
    if ((copy->file = sk_nameless_file()) < 0)
        return SK_FAIL(err, SK_BAD_INPUT, "cannot make a copy in %s: %s; TMPDIR names the folder",
                       sk_scratch_folder(), strerror(errno));
    const int source = open(table->readable, O_RDONLY | O_CLOEXEC);
    if (source < 0)
        return SK_FAIL(err, SK_BAD_INPUT, "%s", strerror(errno));
    const sk_status status = run_converter(source, request, copy, err);
    close(source);
    return status;
}

static sk_status find_copy(sk_table *table, const char *kind, sk_pipes *pipes,
                           const sk_converted **found, sk_error *err) {
    const char *request = SK_TRY_ALLOC(request_for(table, kind), err),
               *key = SK_TRY_ALLOC(sk_arena_format(&table->arena, "%s%s", request, table->readable),
                                   err);
    for (*found = pipes->converted; *found < pipes->converted + pipes->converted_count; ++*found)
        if (strcmp(sk_text_get(&(*found)->key), key) == 0)
            return SK_OK;
    if (pipes->converted_count == SK_LENGTH(pipes->converted))
        return SK_FAIL(err, SK_BAD_INPUT, "the job has too many tables to convert");
    sk_converted *copy = &pipes->converted[pipes->converted_count++];
    SK_TRY(make_copy(table, request, copy, err));
    sk_text_add(&copy->key, "%s", key);
    return SK_OK;
}

/* The job's keys for text may be meant for another of its tables, and say nothing of the copy. */
static void suit_format(sk_table *table, bool has_names) {
    sk_format *format = &table->format;
    format->dataset = format->encoding = NULL;
    format->fitted_encoding = false;
    format->delimiter = (uint32_t)(strchr(SK_DELIMITERS, ',') - SK_DELIMITERS) + 1;
    if (!has_names)
        return;
    format->header = SK_HEADER_YES;
    format->comments = SK_NO;
    format->skip = 0;
    table->decimal = format->decimal = SK_DECIMAL_POINT;
}

/* The answer's lines are `sheet: NAME`, `note: TEXT`, and `header` if the first line is one. */
static sk_status follow_answer(sk_table *table, const char *answer, sk_error *err) {
    char *lines = SK_TRY_ALLOC(sk_arena_copy(&table->arena, answer), err);
    bool has_names = false;
    for (const char *line; (line = strsep(&lines, "\n"));) {
        has_names |= strcmp(line, "header") == 0;
        if (strncmp(line, MAGIC("note: ")) == 0)
            sk_note(table->listener, "%s: %s", table->path, strchr(line, ' ') + 1);
        if (strncmp(line, MAGIC("sheet: ")) != 0)
            continue;
        table->is_sheet = true;
        table->path = SK_TRY_ALLOC(
            sk_arena_format(&table->arena, "%s[%s]", table->path, strchr(line, ' ') + 1), err);
    }
    suit_format(table, has_names);
    return SK_OK;
}

sk_status sk_table_convert(sk_table *table, const char *kind, sk_pipes *pipes, sk_error *err) {
    const sk_converted *copy;
    const sk_status status = find_copy(table, kind, pipes, &copy, err);
    if (status != SK_OK)
        return SK_FAIL(err, status, "cannot read %s: %s", table->path, err->message);
    table->readable = copy->path;
    return follow_answer(table, sk_text_get(&copy->answer), err);
}
