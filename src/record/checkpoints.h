/* The folder RESULT.checkpoints, which exists only while it holds something. It has the checkpoint
 * before the last, as previous.h5, and a folder of population files for each checkpoint that is too
 * large for one file. Such a folder is a *set*.
 *
 * A set's name is 16 hex digits, of which the first eight name its run. A result that was renamed
 * still needs its set, so a run removes only its own sets and those of a result that it replaces.
 */
#ifndef SK_RECORD_CHECKPOINTS_H
#define SK_RECORD_CHECKPOINTS_H

#include "record/output.h"

typedef struct {
    char text[PATH_MAX + 128];
} sk_path;

/* Sets are given by their names as numbers, with 0 for none. */
typedef struct {
    sk_output *output;
    uint32_t run, replaced_run; /* the second is 0 if no other run's sets are to go */
    bool has_result;            /* of its own, which is its latest checkpoint */
    bool is_short_of_room;      /* a save has found none, so the previous checkpoint goes first */
    uint64_t latest, draft;
} sk_checkpoints;

/* What a result says of its folder. */
typedef struct {
    const char *folder; /* its name, when the result was written */
    uint32_t run;
    uint64_t set;
} sk_checkpoint_names;

/* These three are of the result at any path. The last is the result's path and a suffix, with a
 * number after that if the name is taken. */
sk_path sk_checkpoints_folder(const char *result);
sk_path sk_previous_checkpoint(const char *result);
sk_path sk_unused_path(const char *result, const char *suffix);

/* For an output that has been claimed. Checks that the folder can be written if it exists, and
 * removes the drafts of runs that died. */
sk_status sk_checkpoints_open(sk_checkpoints *self, sk_output *output, sk_error *err);

/* Puts the result's /checkpoints, which has the names of the draft. */
void sk_checkpoints_put_names(const sk_checkpoints *self, sk_values *values);

/* Reads them back, into the arena. Those that are missing are "" or 0. */
sk_checkpoint_names sk_checkpoint_names_read(sk_store *store, sk_arena *arena);

/* Gives the absolute path of a set, or "" if it is missing. It is in the result's own folder; or,
 * if the result has been renamed or copied, in the folder that it was written to. */
sk_path sk_checkpoints_find(const sk_checkpoints *self, sk_checkpoint_names names);

/* Goes on from the result or the previous checkpoint, which has these names. */
void sk_checkpoints_continue(sk_checkpoints *self, sk_checkpoint_names names);

/* The run that the previous checkpoint belongs to; or 0. */
uint32_t sk_checkpoints_previous_run(const sk_checkpoints *self);

/* Once the previous checkpoint has proved sound: makes it the result. What was there may only have
 * been edited, or be some other file, and so is `kept`. */
sk_status sk_checkpoints_fall_back(sk_checkpoints *self, sk_path *kept, sk_error *err);

/* The result is another run's, and its sets are to go when it does. */
void sk_checkpoints_replace(sk_checkpoints *self);

/* Whether the folder has sets that this run will never remove. */
bool sk_checkpoints_has_others(const sk_checkpoints *self);

/* Gives up the previous checkpoint if the disk seems to have no room for three. */
void sk_checkpoints_make_room(sk_checkpoints *self, uint64_t population_bytes);

/* After a save has failed: whether one without the previous checkpoint is worth trying. A quota
 * shows only in this way. */
bool sk_checkpoints_can_retry(sk_checkpoints *self, const sk_error *failure);

/* Makes the draft of a set, with so many empty files, and gives its absolute path. */
sk_status sk_checkpoints_begin_set(sk_checkpoints *self, uint32_t files, sk_path *path,
                                   sk_error *err);

sk_path sk_file_in_set(const sk_path *set, uint32_t file);

/* As sk_output_commit(), for the result's draft and any set's together. The last result becomes the
 * previous checkpoint unless the run has finished, and whatever is older is removed. */
sk_status sk_checkpoints_commit(sk_checkpoints *self, bool has_finished, sk_status status,
                                sk_error *err);

/* Removes the result, and all of this run's checkpoints. */
sk_status sk_checkpoints_discard(sk_checkpoints *self, sk_error *err);

#endif
