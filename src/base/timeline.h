/* What one rank spent its time on. */
#ifndef SK_BASE_TIMELINE_H
#define SK_BASE_TIMELINE_H

#include "base/portable.h"

/* These numbers are stored in results: add to the end. */
typedef enum {
    SK_SPAN_BREED,
    SK_SPAN_SCORE,
    SK_SPAN_COPY,
    SK_SPAN_DONATE,
    SK_SPAN_WAIT,
    SK_SPAN_RECEIVE,
    SK_SPAN_ADVANCE,
    SK_SPAN_SAVE,
    SK_SPAN_IMPROVE,
    SK_SPAN_RECORD,
    SK_SPAN_COLLECT,
    SK_SPAN_COMPILE,
    SK_SPAN_EVALUATE,
    SK_SPAN_MOVE,
    SK_SPAN_KINDS
} sk_span_kind;

extern const char *const sk_span_names[SK_SPAN_KINDS];

enum { SK_SEVERAL_DEMES = -1, SK_TIMELINE_SPANS = 1 << 15 };

typedef struct {
    double start, end; /* on the clock of sk_now() */
    int32_t deme;      /* or SK_SEVERAL_DEMES, for a batch or the rank as a whole */
    uint32_t generation;
    uint32_t kind;
    uint32_t on_device;
    uint32_t worker; /* of an evaluation, from 1, over all ranks; otherwise 0 */
} sk_span;

/* One moment, on this rank's clock and on rank 0's. The second is known to within `error`. */
typedef struct {
    double own, root, error;
} sk_reading;

/* Once it is full, it keeps the latest spans, and the earlier ones that touch a window. The windows
 * begin at the origin and at each period after it, and the period doubles as the run goes on. It
 * and the length are powers of two, so the windows of one rank are among those of any that keeps
 * more. */
typedef struct {
    double origin;                 /* on rank 0's clock */
    sk_reading first, last;        /* before the spans, and after them */
    double seconds[SK_SPAN_KINDS]; /* over the whole run, of the spans of SK_SEVERAL_DEMES */
    double period, length;         /* of the windows; 0 until it has been full */
    double whole_from;             /* no span that ends after this has been dropped */
    uint32_t halvings;             /* of its room */
    uint64_t count, dropped;
    sk_span spans[SK_TIMELINE_SPANS];
} sk_timeline;

/* For an empty one: gives it less room where there are many ranks, since rank 0 gathers them all.
 */
void sk_timeline_share(sk_timeline *timeline, uint32_t ranks);

void sk_timeline_add(sk_timeline *timeline, sk_span span);

/* A span's time as seconds since the origin. The two readings correct for offset and drift. */
double sk_timeline_align(const sk_timeline *timeline, double time);

/* The period, the length and `whole_from`, as aligned times; all 0 if nothing has been dropped. */
enum { SK_WINDOW_FIGURES = 3 };
void sk_timeline_windows(const sk_timeline *timeline, double figures[SK_WINDOW_FIGURES]);

/* Seconds on the host's monotonic clock. */
SK_C_LINKAGE double sk_now(void);

/* Lets others use the core, for a caller that has polled in vain for `idle` seconds. */
void sk_pause(double idle);

#endif
