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
    /* It, or a file under it, was read before any write; or was written. */
    bool is_input, is_output;
    double written_at;                    /* on the clock of sk_now() */
    uint64_t written_in;                  /* the number of reviews before that */
    uint32_t growths, rewrites, closings; /* `closings` counts only those by a writer */
    off_t size;
    struct timespec time;
    struct sk_watched_file *next_touched, *next_scratch;
} sk_watched_file;

typedef struct {
    const char *folder;
    const char *const *ignored; /* patterns for a name or a path, then NULL */
    uint32_t memory; /* a read counts as reading back a write only within this many reviews */
    int notifier;    /* to poll; -1 if the system has none to spare, and nothing will be found */
    sk_arena arena;
    sk_text folders;       /* the path of each watch, as a pointer */
    void *files;           /* a tree for tsearch() */
    uint32_t ignored_move; /* its cookie */
    uint64_t reviews;
    /* The files touched since the last review; and all scratch files found, the latest first. */
    sk_watched_file *touched, *scratch;
} sk_scratch;

/* The caller sets the first three fields, and zeroes the rest. */
void sk_scratch_open(sk_scratch *self);

/* Reads the events that are waiting. */
void sk_scratch_listen(sk_scratch *self);

/* Adds to `scratch` the files that the events show to be scratch files. After a failure, a folder
 * that has just been made counts too, since it may have been in the way. */
void sk_scratch_review(sk_scratch *self, bool after_failure);

/* NULL if nothing has been read or written at that path, or under it. */
const sk_watched_file *sk_scratch_find(const sk_scratch *self, const char *path);

bool sk_scratch_ignores(const sk_scratch *self, const char *path);

void sk_scratch_close(sk_scratch *self);

#endif
