/* A private view of a folder. It has a symbolic link to each of the folder's entries, but for those
 * that it is told to keep apart. It lies beside the folder if it can, so that all relative paths
 * lead where they did. */
#ifndef SK_SYSTEM_MIRROR_H
#define SK_SYSTEM_MIRROR_H

#include "base/status.h"

#include <time.h>

/* In the folder: where a file goes when a later one of its name takes its place. */
#define SK_DISPLACED_FOLDER "skerry-workers"

typedef enum {
    SK_LINK_TO_IT,
    SK_COPY_IT, /* a folder is made anew, and each of its entries is asked about */
    SK_LEAVE_IT_OUT
} sk_mirroring;

/* `path` is from the folder, and `full` is absolute. */
typedef sk_mirroring sk_mirror_rule(const void *context, const char *path, const char *full);

/* A zeroed one is closed. */
typedef struct {
    const char *folder;
    char *root, *path; /* the second is the view, and is the first or lies in it */
    struct timespec made_at;
    int label; /* one more than the descriptor that shows it to be in use */
} sk_folder_mirror;

/* Close it even if this fails. */
sk_status sk_mirror_open(sk_folder_mirror *own, const char *folder, sk_mirror_rule *rule,
                         const void *context, sk_error *err);

/* Whether a path from the view leads to the folder's own file. */
bool sk_mirror_shares(const sk_folder_mirror *own, const char *path);

/* Whether that file has changed in the view. For one that `is_transient` and not there, it looks at
 * the folder that it would be in. */
bool sk_mirror_has_changed(const sk_folder_mirror *own, const char *path, bool is_transient);

/* Moves all that is new or changed into the folder, and removes the view. Whatever cannot be moved
 * stays where it is. */
void sk_mirror_close(sk_folder_mirror *own);

/* Does that for this user's views of the folder whose processes were killed. */
void sk_mirror_close_abandoned(const char *folder);

#endif
