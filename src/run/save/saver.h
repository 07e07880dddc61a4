/* Saves a run: at its end, or as a checkpoint that a thread of each rank writes while the search
 * goes on. Those threads make no MPI calls. The ranks learn how each other's have fared between
 * segments, so segments should be short while a checkpoint is under way.
 *
 * All calls are collective, with an agreed status. If a save fails, rank 0 still gets its summary,
 * with `is_unsaved` set, if there is an answer. */
#ifndef SK_RUN_SAVE_SAVER_H
#define SK_RUN_SAVE_SAVER_H

#include "base/task.h"
#include "run/save/snapshot.h"

typedef enum {
    SK_SAVER_IDLE,
    SK_SAVER_PREPARING, /* the memory for the copy, before the first checkpoint */
    SK_SAVER_WRITING,
    SK_SAVER_COMMITTING /* once all ranks have written their files */
} sk_saver_stage;

/* It must not move. */
typedef struct {
    sk_run_state *run;
    sk_arena *arena; /* for the texts of `summary` */
    sk_summary *summary;

    /* The caller sets the members above, and leaves the rest zeroed. */
    sk_saver_stage stage;
    double began; /* that stage or the save, on the clock of sk_now() */
    /* Of the last save, on rank 0; in seconds, but for the moment that it `ended`: */
    struct {
        double ended, taken;
        double cost; /* that the search lost */
    } last;

    sk_task task;
    bool in_background;
    sk_snapshot snapshot;
    double held, ended; /* the task sets the second */
    sk_status status;   /* of the writing, on all ranks */
    sk_error error;
    sk_arena copy_memory;
    sk_deme_block copy;
} sk_saver;

/* With none under way: starts a checkpoint. With large populations, the first call only prepares.
 */
sk_status sk_saver_checkpoint(sk_saver *self, bool in_background, sk_error *err);

/* Takes any checkpoint as far as it can go at once; or if it `waits`, to its end. */
sk_status sk_saver_advance(sk_saver *self, bool waits, sk_error *err);

/* Saves a run that has ended, and gives rank 0 the summary. Its status is `running` if the answer
 * misses the target after all, or if the save is to be tried again. */
sk_status sk_saver_end(sk_saver *self, sk_ending ending, sk_error *err);

/* Local, with none under way. */
void sk_saver_free(sk_saver *self);

#endif
