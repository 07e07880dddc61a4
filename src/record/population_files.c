#include "record/population_files.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum { BUFFER_BYTES = 1 << 20 };

sk_status sk_population_index_new(sk_arrays *index, uint32_t demes, sk_arena *arena,
                                  sk_error *err) {
    *index = (sk_arrays){0};
    SK_TRY_ARRAY(index, arena, "file", SK_U32, demes, 0, err);
    SK_TRY_ARRAY(index, arena, "offset", SK_U64, demes, 0, err);
    SK_TRY_ARRAY(index, arena, "hash", SK_U64, demes, 0, err);
    return SK_OK;
}

void sk_population_index_write(const sk_arrays *index, const sk_arrays *like, sk_store *store) {
    static const char *const spellings[] = {
        [SK_U8] = "uint8",   [SK_I32] = "int32",   [SK_U32] = "uint32",
        [SK_U64] = "uint64", [SK_F32] = "float32", [SK_F64] = "float64"};
    const char *names[SK_MAX_ARRAYS], *types[SK_MAX_ARRAYS];
    uint64_t shapes[SK_MAX_ARRAYS][2];
    for (uint32_t i = 0; i < like->count; i++) {
        names[i] = like->items[i].name;
        types[i] = spellings[like->items[i].type];
        shapes[i][0] = like->items[i].rows;
        shapes[i][1] = like->items[i].columns;
    }
    sk_store_put_texts(store, "/populations", "names", names, like->count);
    sk_store_put_texts(store, "/populations", "types", types, like->count);
    sk_store_put_array(store, "/populations",
                       &(sk_array){"shapes", SK_U64, like->count, 2, shapes});
    for (uint32_t i = 0; i < index->count; i++)
        sk_store_put_array(store, "/populations", &index->items[i]);
}

void sk_population_index_read(const sk_arrays *index, sk_store *store) {
    for (uint32_t i = 0; i < index->count; i++)
        sk_store_get_rows(store, "/populations", &index->items[i], 0, index->items[i].rows);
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
