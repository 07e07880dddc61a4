/* Finds the scratch files in a folder's tree as they are used: those that are written and then read
 * back, and folders that are made and then removed. A file that only grows, or that nobody reads,
 * is not one. It sees what this host does, by inotify. */
#ifndef SK_SYSTEM_SCRATCH_H
#define SK_SYSTEM_SCRATCH_H

#include "base/text.h"

#include <sys/stat.h>

/* Begins the name of all that Skerry itself puts in or beside the folder. */
#define SK_OWN_PREFIX ".skerry-worker-"
/* In the folder: where a file goes when a later one of its name takes its place. */
#define SK_DISPLACED_FOLDER "skerry-workers"

typedef struct sk_watched_file {
    const char *path; /* from the folder */
    bool is_new;      /* it was not there when the watch began */
    bool is_folder, is_removed, is_modified, is_closed, is_read, is_touched, is_scratch;
    bool is_input, is_output; /* it or a file under it was read before any write; or was written */
    double written_at;        /* on the clock of sk_now() */
    uint64_t written_in;      /* the number of reviews before that */
    uint32_t growths, rewrites, closings; /* the last of a writer */
    off_t size;
    struct timespec time;
    struct sk_watched_file *next_touched, *next_scratch;
} sk_watched_file;

typedef struct {
    const char *folder;
    const char *const *ignored; /* patterns for a name or a path, then NULL */
    uint32_t memory; /* the reviews after which a read is not taken to follow from a write */
    int notifier;    /* to poll; -1 if the system has none to spare, and nothing will be found */
    sk_arena arena;
    sk_text folders;       /* the path of each watch, as a pointer */
    void *files;           /* a tree for tsearch() */
    uint32_t ignored_move; /* its cookie */
    uint64_t reviews;
    sk_watched_file *touched, *scratch; /* since the last review; and all found, the latest first */
} sk_scratch;

/* The caller sets the first three fields, and zeroes the rest. */
void sk_scratch_open(sk_scratch *own);

/* Takes in what has happened. */
void sk_scratch_listen(sk_scratch *own);

/* Adds to `scratch`. After a failure, a folder that has just been made counts too: it may have been
 * in the way. */
void sk_scratch_review(sk_scratch *own, bool after_failure);

/* NULL if nothing has been read or written at that path, or under it. */
const sk_watched_file *sk_scratch_find(const sk_scratch *own, const char *path);

bool sk_scratch_ignores(const sk_scratch *own, const char *path);

void sk_scratch_close(sk_scratch *own);

#endif
