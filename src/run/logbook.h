/* The marks that one flight leaves in an engine's streams, and the spans that lie between them. */
#ifndef SK_RUN_LOGBOOK_H
#define SK_RUN_LOGBOOK_H

#include "base/arena.h"
#include "base/engine.h"
#include "base/timeline.h"

/* As a kind: no span ends at this mark, but the next begins there. */
enum { SK_LOG_START = SK_SPAN_KINDS };

typedef struct {
    uint32_t kind, generation; /* of the span that ends here */
    uint32_t first, count;     /* the flight's demes that it is about; none for a copy */
    double time;               /* once it has been read */
} sk_log_entry;

typedef struct {
    sk_engine *engine;
    uint32_t first_mark;
    sk_log_entry *entries;
    uint32_t count, capacity;
    bool is_closed; /* its last entry has been added, which is not on SK_COMPUTE */
} sk_logbook;

/* It uses `capacity` of the engine's marks. Fails only for want of memory. */
bool sk_logbook_open(sk_logbook *book, sk_engine *engine, uint32_t first_mark, uint32_t capacity,
                     sk_arena *arena);

/* Marks the stream. A closed book starts afresh. */
void sk_logbook_add(sk_logbook *book, sk_stream stream, sk_log_entry entry);

/* If it is closed and the engine has reached its end: times the entries, adds their spans, and says
 * so. Ask no more after that. */
bool sk_logbook_read(sk_logbook *book, sk_timeline *timeline);

#endif
