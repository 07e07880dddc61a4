#include "record/population_files.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum { BUFFER_BYTES = 1 << 20 };

static const sk_array columns[] = {
    {"file", .type = SK_U32}, {"offset", .type = SK_U64}, {"hash", .type = SK_U64}};

sk_status sk_population_index_new(sk_population_index *index, uint32_t demes, sk_arena *arena,
                                  sk_error *err) {
    *index = (sk_population_index){0};
    for (size_t i = 0; i < SK_LENGTH(columns); i++)
        SK_TRY_ARRAY(&index->demes, arena, columns[i].name, columns[i].type, demes, 0, err);
    return SK_OK;
}

static void put_layout(const sk_arrays *like, sk_values *values) {
    static const char *const types[] = {
        [SK_U8] = "uint8",   [SK_I32] = "int32",   [SK_U32] = "uint32",
        [SK_U64] = "uint64", [SK_F32] = "float32", [SK_F64] = "float64"};
    const char **names = sk_values_new_texts(values, "populations/names", like->count),
               **spelt = sk_values_new_texts(values, "populations/types", like->count);
    uint64_t *shapes = sk_values_new_array(values, "populations/shapes", SK_U64, like->count, 2);
    for (size_t i = 0; !values->failed && i < like->count; i++) {
        names[i] = like->items[i].name;
        spelt[i] = types[like->items[i].type];
        shapes[2 * i] = like->items[i].rows;
        shapes[2 * i + 1] = like->items[i].columns;
    }
}

sk_status sk_population_index_write(const sk_population_index *index, const sk_arrays *like,
                                    sk_store *store, sk_error *err) {
    SK_SCOPED(sk_arena) arena = {0};
    sk_values values = {.arena = &arena};
    char set[17];
    snprintf(set, sizeof set, "%016" PRIx64, index->set);
    sk_values_put_text(&values, "populations/folder", index->folder);
    sk_values_put_text(&values, "populations/set", set);
    for (uint32_t i = 0; i < index->demes.count; i++)
        sk_values_put_array(&values, "populations", &index->demes.items[i]);
    put_layout(like, &values);
    if (values.failed)
        return SK_NO_MEMORY(err);
    sk_store_put_values(store, &values);
    return SK_OK;
}

sk_population_index sk_population_index_read(sk_store *store, sk_arena *arena) {
    if (!sk_store_has(store, "populations", NULL))
        return (sk_population_index){0};
    sk_values values = {.arena = arena};
    sk_store_get_values(store, "populations", &values);
    sk_population_index index = {strtoull(sk_values_text(&values, "populations/set"), NULL, 16),
                                 .folder = sk_values_text(&values, "populations/folder")};
    const sk_arrays stored = sk_values_arrays(&values, "populations");
    const uint64_t demes = sk_values_rows(&values, "populations/file");
    for (size_t i = 0; i < SK_LENGTH(columns); i++) {
        const sk_array *found = sk_arrays_find(&stored, columns[i].name);
        if (found && found->type == columns[i].type && found->rows == demes && !found->columns)
            index.demes.items[index.demes.count++] = *found;
    }
    store->failed |= !index.set || index.demes.count < SK_LENGTH(columns);
    return store->failed ? (sk_population_index){0} : index;
}

static void check(sk_population_file *self, bool succeeded) {
    if (!succeeded && !self->cause)
        self->cause = errno ? errno : ENODATA;
}

void sk_population_file_open(sk_population_file *self, const sk_path *set, uint32_t file,
                             bool is_writing) {
    *self = (sk_population_file){sk_file_in_set(set, file), .is_writing = is_writing};
    check(self, (self->stream = fopen(self->path.text, is_writing ? "r+e" : "re")));
    if (self->stream && is_writing && (self->buffer = malloc(BUFFER_BYTES)))
        setvbuf(self->stream, self->buffer, _IOFBF, BUFFER_BYTES);
}

void sk_population_file_move(sk_population_file *self, uint64_t offset, const sk_arrays *deme) {
    errno = 0;
    if (!self->cause && offset != self->offset)
        check(self, fseeko(self->stream, (off_t)offset, SEEK_SET) == 0);
    self->offset = offset;
    for (uint32_t i = 0; !self->cause && i < deme->count; i++) {
        const size_t bytes = sk_array_bytes(&deme->items[i]);
        void *data = deme->items[i].data;
        check(self, (self->is_writing ? fwrite(data, 1, bytes, self->stream)
                                      : fread(data, 1, bytes, self->stream)) == bytes);
        self->offset += bytes;
    }
}

sk_status sk_population_file_close(sk_population_file *self, sk_error *err) {
    if (self->stream && self->is_writing) {
        check(self, fflush(self->stream) == 0);
        check(self, self->cause || fsync(fileno(self->stream)) == 0 || errno == EINVAL);
    }
    if (self->stream)
        check(self, fclose(self->stream) == 0);
    free(self->buffer);
    const sk_status status =
        self->cause ? SK_FAIL(err, SK_FAILED, "cannot %s %s: %s",
                              self->is_writing ? "write" : "read", self->path.text,
                              self->cause == ENODATA ? "it is cut short" : strerror(self->cause))
                    : SK_OK;
    *self = (sk_population_file){0};
    return status;
}
