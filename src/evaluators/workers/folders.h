/* Where a rank's workers run. They begin in the job's folder. Once they are seen to write files
 * there and read them back, each gets a mirror of it, in which those files are its own. If they
 * still use the folder's, by a full path, they take turns. */
#ifndef SK_EVALUATORS_WORKERS_FOLDERS_H
#define SK_EVALUATORS_WORKERS_FOLDERS_H

#include "system/mirror.h"
#include "system/scratch.h"

typedef struct {
    sk_folder_mirror mirror; /* closed while the worker is in the job's folder */
    bool has_turn;
    int locks[2]; /* one more than the descriptors of the folder and of a file in it; or 0 */
} sk_worker_folder;

typedef struct {
    sk_scratch scratch;
    uint32_t count, rank, ranks, moves;
    sk_worker_folder *places; /* one for each worker */
    const char *code;         /* see sk_code_text(); the caller sets it after opening */
    /* The latest scratch file that the mirrors have been checked against, and were made for. */
    const sk_watched_file *checked, *mirrored;
    int presence;    /* a read lock on the folder, which shows other runs that this one is there */
    bool is_lone;    /* no other worker of any run has been seen */
    bool is_settled; /* an evaluation has counted since the workers started or moved */
    bool takes_turns;
    const char
        *needs_turns; /* NULL, or a file that a worker has written by its full path in its turn */
} sk_folders;

/* `shared` has patterns, and then NULL, for files that are never a worker's own. The places are
 * zeroed. */
void sk_folders_open(sk_folders *self, const char *folder, const char *const *shared,
                     sk_worker_folder *places, uint32_t count, uint32_t rank, uint32_t ranks);

/* NULL, or the name of a scratch file that the workers share. They must then move, and no
 * evaluation that is under way counts. */
const char *sk_folders_clash(sk_folders *self);

/* Gives every worker a new mirror. None is running. */
sk_status sk_folders_move(sk_folders *self, sk_error *err);

/* For an evaluation that began at `start` and has now ended: whether it seems to have written a
 * scratch file by its full path, out of turn. It then does not count, and nor do the others under
 * way. */
bool sk_folders_clash_by_path(sk_folders *self, uint32_t worker, double start);

/* Whether the worker may begin an evaluation. */
bool sk_folders_take_turn(sk_folders *self, uint32_t worker);
void sk_folders_end_turn(sk_folders *self, uint32_t worker);

/* Brings the workers' files back to the job's folder. None is running. */
void sk_folders_close(sk_folders *self);

#endif
