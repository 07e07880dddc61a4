/* The transfer protocol, and the order in which a rank's demes run. */
#ifndef SK_ISLANDS_SCHEDULER_H
#define SK_ISLANDS_SCHEDULER_H

#include "base/timeline.h"
#include "comm/mailbox.h"
#include "comm/votes.h"
#include "islands/routes.h"
#include "islands/schedule.h"

/* Batches that may be under way at once: while one computes, the other's donations travel. */
enum { SK_BATCHES_IN_FLIGHT = 2 };

/* Votes to end before the schedule's limit. A signal and a failure also end the run. */
enum { SK_STOP_PAUSE = 1, SK_STOP_SIGNAL = 2, SK_STOP_FAILURE = 4 };

/* Some local demes of one subproblem, going through one vote interval. If a schedule starts exactly
 * at the end of an interval, its first batches are empty: `first` is beyond `last`, and the demes
 * only donate again. */
typedef struct {
    uint32_t number; /* below SK_BATCHES_IN_FLIGHT */
    uint32_t vote_interval, first, last;
    /* The epoch whose donations come in before `first`, and go out after `last`; or 0. */
    uint32_t receives, donates;
    uint32_t count, *locals;
    uint32_t subproblem;
} sk_deme_batch;

/* All that the scheduler knows of demes. */
typedef struct {
    void *context;
    /* Starts a batch: receive, the generations, donate. It may also finish it. Batches must take
     * effect in the order in which they start. */
    sk_status (*advance)(void *context, const sk_deme_batch *batch, sk_error *err);
    sk_status (*poll)(void *context, const sk_deme_batch *batch, bool *finished, sk_error *err);
    /* A donation in host memory, once the batch that makes it has finished. */
    const void *(*donation)(void *context, uint32_t local, uint32_t epoch);
    /* Keeps a copy of a donation from another rank, for the batches that will receive it. */
    void (*deliver)(void *context, uint32_t source, uint32_t epoch, const void *donation);
    /* Gives the report on a vote interval that all local demes have ended, which is so many
     * generations from `first`. Its items are the demes. Adds any reasons to stop. */
    sk_vote_report (*report)(void *context, uint32_t vote_interval, uint32_t first, uint32_t count,
                             uint32_t *stop);
    size_t donation_bytes;
    sk_report_format report_format;
    /* May be NULL. `advance` may hold back the end of a batch until the next one starts, and this
     * tells it that none is about to. */
    sk_status (*catch_up)(void *context, sk_error *err);
} sk_demes;

/* Where rank 0 sends all ranks' report on each vote interval, with its last generation. */
typedef struct {
    void *context;
    sk_status (*take)(void *context, uint32_t last, const sk_vote_report *report, sk_error *err);
} sk_report_sink;

/* All that travels between ranks. */
typedef struct {
    sk_mailbox mailbox;
    sk_votes votes;
} sk_channels;

/* Makes progress on donations and votes. Demes that compute on the scheduler's thread should call
 * it often. */
void sk_channels_poll(void *channels);

typedef struct {
    const sk_comm *comm;
    const sk_placement *placement;
    const sk_routes *routes;
    sk_schedule schedule;
    bool naive;
    sk_demes demes;
    sk_report_sink sink;
    sk_vote_reviewer reviewer; /* it may add SK_STOP_PAUSE */
    double (*clock)(void);
    void (*pause)(double idle); /* see sk_pause() */
    sk_timeline *timeline;
    sk_channels *channels; /* zeroed */
} sk_scheduler;

/* Collective: runs all demes to one generation, which it gives, with all the votes to stop.
 * The status is agreed. After a failure, batches may still be under way. */
sk_status sk_scheduler_run(const sk_scheduler *scheduler, uint32_t *generations, uint32_t *stop,
                           sk_error *err);

/* Local: runs one batch to its end, with no schedule. */
sk_status sk_run_batch_alone(const sk_demes *demes, const sk_deme_batch *batch, sk_error *err);

#endif
