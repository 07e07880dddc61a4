#include "record/spans.h"

#include "record/columns.h"

static const sk_column columns[] = {
    SK_COLUMN(sk_span, start, SK_F64), SK_COLUMN(sk_span, end, SK_F64),
    SK_COLUMN(sk_span, deme, SK_I32),  SK_COLUMN(sk_span, generation, SK_U32),
    SK_COLUMN(sk_span, kind, SK_U32),  SK_COLUMN(sk_span, on_device, SK_U32),
    SK_COLUMN(sk_span, worker, SK_U32)};

sk_status sk_record_timeline(sk_store *store, const sk_timeline *timeline, uint32_t rank,
                             uint32_t ranks, uint64_t first, uint64_t total, sk_error *err) {
    SK_SCOPED(sk_arena) scratch = {0};
    void *room = SK_TRY_NEW(&scratch, double, timeline->count, err);
    if (rank == 0)
        sk_store_put_texts(store, "/timeline", "kinds", sk_span_names, SK_SPAN_KINDS);
    for (size_t i = 0; i < SK_LENGTH(columns); i++) {
        const sk_array array = sk_column_in(&columns[i], timeline->count, 0, room);
        sk_column_copy(&columns[i], (void *)timeline->spans, &array, false);
        for (uint64_t span = 0; array.type == SK_F64 && span < timeline->count; span++)
            ((double *)room)[span] = sk_timeline_align(timeline, ((double *)room)[span]);
        sk_store_put_rows(store, "/timeline", &array, first, total);
    }
    for (uint64_t i = 0; i < timeline->count; i++)
        ((uint32_t *)room)[i] = rank;
    const sk_array owners = {"rank", SK_U32, timeline->count, 0, room};
    const sk_array seconds = {"seconds", SK_F64, 1, SK_SPAN_KINDS, (void *)timeline->seconds};
    const sk_array dropped = {"dropped", SK_U64, 1, 0, (void *)&timeline->dropped};
    double error = SK_MAX(timeline->first.error, timeline->last.error);
    sk_store_put_rows(store, "/timeline", &(sk_array){"clock_error", SK_F64, 1, 0, &error}, rank,
                      ranks);
    sk_store_put_rows(store, "/timeline", &owners, first, total);
    sk_store_put_rows(store, "/timeline", &seconds, rank, ranks);
    sk_store_put_rows(store, "/timeline", &dropped, rank, ranks);
    double windows[SK_WINDOW_FIGURES];
    sk_timeline_windows(timeline, windows);
    sk_store_put_rows(store, "/timeline",
                      &(sk_array){"windows", SK_F64, 1, SK_WINDOW_FIGURES, windows}, rank, ranks);
    return SK_OK;
}
