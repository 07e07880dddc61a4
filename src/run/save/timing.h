/* When a run saves: its checkpoints, and the time that it leaves for its last save. Rank 0's clock
 * decides. */
#ifndef SK_RUN_SAVE_TIMING_H
#define SK_RUN_SAVE_TIMING_H

#include "run/save/saver.h"

/* Moments are on the clock of sk_now(). */
typedef struct {
    sk_saver *saver;
    bool times_report;
    double period_start; /* of the wait for the next checkpoint */
    double timing_due;   /* for timing the report; infinite on other ranks than 0 */
    double next_warning; /* of a checkpoint that does not end */
    double to_report;    /* the report's seconds, as they were last timed */
    double to_write;     /* a guess at the seconds of the rest of a save */
} sk_save_timing;

sk_save_timing sk_save_timing_make(sk_saver *saver);

/* On rank 0: the seconds that must be left when the search ends. */
double sk_save_reserve(const sk_save_timing *self);

/* Collective, with an agreed status, before a segment: takes a checkpoint further, or starts one if
 * it is due. `last` is the segment before. */
sk_status sk_save_when_due(sk_save_timing *self, const sk_segment *last, sk_error *err);

/* Collective: sets a segment's deadline and checkpoint, and may lower its limit. `pace` is the
 * seconds of a generation. */
void sk_save_bound_segment(const sk_save_timing *self, double pace, sk_segment *segment);

/* Collective, with an agreed status, after a segment: times the report if that is due. */
sk_status sk_save_time_report(sk_save_timing *self, sk_error *err);

#endif
