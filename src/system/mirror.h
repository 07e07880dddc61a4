/* A private view of a folder, with a copy of each of its entries or a link to it, as a rule says.
 * It lies beside the folder if it can, so that all relative paths lead where they did. */
#ifndef SK_SYSTEM_MIRROR_H
#define SK_SYSTEM_MIRROR_H

#include "base/status.h"

#include <time.h>

typedef enum {
    SK_LINK_TO_IT,
    SK_HARD_LINK_TO_IT, /* or by a symbolic link, if the system refuses */
    SK_COPY_IT,         /* a folder is made anew, and each of its entries is asked about */
    SK_LEAVE_IT_OUT
} sk_mirroring;

/* `path` is from the folder, and `full` is absolute. For a view that cannot lie beside the folder,
 * it is also asked about the rest of the parent, with paths that begin with `../`. */
typedef sk_mirroring sk_mirror_rule(void *context, const char *path, const char *full);

/* A zeroed one is closed. */
typedef struct {
    const char *folder;
    char *root, *path; /* `path` is the view, which is the root or lies in it */
    struct timespec made_at;
    /* One more than the descriptor of the locked file that shows the view to be in use. */
    int label;
} sk_folder_mirror;

/* Close it even if this fails. */
sk_status sk_mirror_open(sk_folder_mirror *self, const char *folder, sk_mirror_rule *rule,
                         void *context, sk_error *err);

/* The same, for a view from which nothing goes back to the folder, even if its process is killed.
 * Discard it in place of closing it. */
sk_status sk_mirror_open_disposable(sk_folder_mirror *self, const char *folder,
                                    sk_mirror_rule *rule, void *context, sk_error *err);
void sk_mirror_discard(sk_folder_mirror *self);

/* Makes a disposable view an ordinary folder at that path, where it outlasts being discarded. */
bool sk_mirror_rename(const sk_folder_mirror *self, const char *path);

/* Whether a path from the view leads to the folder's own file. */
bool sk_mirror_shares(const sk_folder_mirror *self, const char *path);

/* Whether the file at that path has changed in the view. If it `is_transient` and is not there,
 * this looks at the folder that it would be in. */
bool sk_mirror_has_changed(const sk_folder_mirror *self, const char *path, bool is_transient);

/* Moves all that is new or changed into the folder, and removes the view. It overwrites nothing: of
 * two files with one name, the earlier goes to SK_DISPLACED_FOLDER. A view with a file that cannot
 * be moved is left as an abandoned one. */
void sk_mirror_close(sk_folder_mirror *self);

/* Closes or discards this user's views of the folder whose processes were killed. */
void sk_mirror_close_abandoned(const char *folder);

#endif
