#include "record/series.h"

#include <errno.h>
#include <stdlib.h>

enum { PIECE = 1 << 16 }; /* censuses */

/* A field of a struct, which becomes a dataset. */
typedef struct {
    sk_array array;
    size_t offset;
} column;

#define COLUMN(owner, field, kind)                                                                 \
    { {#field, .type = (kind)}, offsetof(owner, field) }

static const column census_columns[] = {
    COLUMN(sk_census, best, SK_F64),   COLUMN(sk_census, mean, SK_F64),
    COLUMN(sk_census, size, SK_F64),   COLUMN(sk_census, diversity, SK_F64),
    COLUMN(sk_census, gp_ops, SK_F64), COLUMN(sk_census, seconds, SK_F64)};

static const column span_columns[] = {
    COLUMN(sk_span, start, SK_F64), COLUMN(sk_span, end, SK_F64),
    COLUMN(sk_span, deme, SK_I32),  COLUMN(sk_span, generation, SK_U32),
    COLUMN(sk_span, kind, SK_U32),  COLUMN(sk_span, on_device, SK_U32)};

/* Gathers a field from `rows` by `columns` structs into `room`. */
static sk_array gather(const column *field, const void *structs, size_t stride, uint64_t rows,
                       uint64_t columns, void *room) {
    sk_array array = field->array;
    const size_t bytes = sk_type_bytes(array.type);
    for (size_t i = 0; i < rows * SK_MAX(columns, 1); i++)
        memcpy((char *)room + i * bytes, (const char *)structs + i * stride + field->offset, bytes);
    array.rows = rows;
    array.columns = columns;
    array.data = room;
    return array;
}

sk_status sk_record_fitness(sk_store *store, FILE *spool, uint32_t generations, uint32_t demes,
                            sk_error *err) {
    const uint32_t step = SK_DIVIDE_UP(PIECE, demes);
    sk_census *censuses = malloc((size_t)step * demes * (sizeof(sk_census) + sizeof(double)));
    if (!censuses)
        return SK_NO_MEMORY(err);
    bool sound = fseek(spool, 0, SEEK_SET) == 0;
    for (uint32_t first = 0; sound && first < generations; first += step) {
        const uint32_t rows = SK_MIN(step, generations - first);
        sound = fread(censuses, demes * sizeof *censuses, rows, spool) == rows;
        for (size_t i = 0; sound && i < SK_LENGTH(census_columns); i++) {
            const sk_array array = gather(&census_columns[i], censuses, sizeof *censuses, rows,
                                          demes, censuses + (size_t)step * demes);
            sk_store_put_rows(store, "/fitness", &array, first, generations);
        }
    }
    const int cause = errno;
    free(censuses);
    return sound
               ? SK_OK
               : SK_FAIL(err, SK_FAILED, "cannot keep the record of fitness: %s", strerror(cause));
}

sk_status sk_record_timeline(sk_store *store, const sk_timeline *timeline, uint32_t rank,
                             uint32_t ranks, uint64_t first, uint64_t total, sk_error *err) {
    void *room = malloc(SK_TIMELINE_SPANS * sizeof(double));
    if (!room)
        return SK_NO_MEMORY(err);
    if (rank == 0)
        sk_store_put_texts(store, "/timeline", "kinds", sk_span_names, SK_SPAN_KINDS);
    for (size_t i = 0; i < SK_LENGTH(span_columns); i++) {
        const sk_array array =
            gather(&span_columns[i], timeline->spans, sizeof(sk_span), timeline->count, 0, room);
        sk_store_put_rows(store, "/timeline", &array, first, total);
    }
    for (uint64_t i = 0; i < timeline->count; i++)
        ((uint32_t *)room)[i] = rank;
    const sk_array owners = {"rank", SK_U32, timeline->count, 0, room};
    const sk_array seconds = {"seconds", SK_F64, 1, SK_SPAN_KINDS, (void *)timeline->seconds};
    const sk_array dropped = {"dropped", SK_U64, 1, 0, (void *)&timeline->dropped};
    sk_store_put_rows(store, "/timeline", &owners, first, total);
    sk_store_put_rows(store, "/timeline", &seconds, rank, ranks);
    sk_store_put_rows(store, "/timeline", &dropped, rank, ranks);
    free(room);
    return SK_OK;
}
