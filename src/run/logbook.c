#include "run/logbook.h"

#include <assert.h>

bool sk_logbook_open(sk_logbook *book, sk_engine *engine, uint32_t first_mark, uint32_t capacity,
                     sk_arena *arena) {
    *book = (sk_logbook){engine, first_mark, SK_NEW(arena, sk_log_entry, capacity),
                         .capacity = capacity};
    return book->entries;
}

void sk_logbook_add(sk_logbook *book, sk_stream stream, sk_log_entry entry) {
    if (book->is_closed)
        book->count = 0;
    book->is_closed = false;
    assert(book->count < book->capacity);
    book->engine->calls->mark(book->engine, stream, book->first_mark + book->count);
    book->entries[book->count++] = entry;
}

bool sk_logbook_read(sk_logbook *book, sk_timeline *timeline) {
    sk_engine *engine = book->engine;
    if (!book->is_closed || !engine->calls->reached(engine, book->first_mark + book->count - 1))
        return false;
    for (uint32_t i = 0; i < book->count; i++) {
        sk_log_entry *entry = &book->entries[i];
        entry->time = engine->calls->time_of(engine, book->first_mark + i);
        if (entry->kind != SK_LOG_START)
            sk_timeline_add(timeline,
                            (sk_span){entry[-1].time, entry->time, SK_SEVERAL_DEMES,
                                      entry->generation, entry->kind, .on_device = engine->is_gpu});
    }
    return true;
}
