#include "problems/own/folders.h"

#include "problems/own/code.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

/* Each move repeats an evaluation, and files with ever new names could ask for one without end. */
enum { MOST_MOVES = 6 };
enum { LARGEST_SCRIPT = 1 << 20, LARGEST_GUESSED = 16 << 20 };

void sk_folders_open(sk_folders *own, const char *folder, const char *const *shared,
                     sk_worker_folder *places, uint32_t count, bool is_lone) {
    *own = (sk_folders){{folder, shared, .memory = 2 * count},
                        count,
                        .places = places,
                        .presence = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC),
                        .is_lone = is_lone};
    fcntl(own->presence, F_OFD_SETLK, &(struct flock){.l_type = F_RDLCK});
    sk_mirror_close_abandoned(folder);
    sk_scratch_open(&own->scratch);
}

/* Once another run has been seen, it may have left at any time. */
static bool is_alone(sk_folders *own) {
    struct flock rival = {.l_type = F_WRLCK};
    own->is_lone &= fcntl(own->presence, F_OFD_GETLK, &rival) != 0 || rival.l_type == F_UNLCK;
    return own->is_lone;
}

/* With no watch, they move before they start. */
const char *sk_folders_clash(sk_folders *own) {
    if (own->scratch.notifier < 0)
        return own->moves || own->is_lone || access(own->scratch.folder, W_OK) != 0 ? NULL
                                                                                    : "files";
    if (own->checked == own->scratch.scratch || own->moves >= MOST_MOVES || is_alone(own))
        return NULL;
    for (const sk_watched_file *file = own->scratch.scratch; file != own->checked;
         file = file->next_scratch)
        if (own->moves == 0 || sk_mirror_shares(&own->places->mirror, file->path))
            return file->path;
    own->checked = own->scratch.scratch;
    return NULL;
}

/* A name with a digit may be one worker's. If this worker has used its own file, the folder's was
 * written by a rank whose workers had not moved yet. */
bool sk_folders_clash_by_path(sk_folders *own, uint32_t worker, double start) {
    const sk_worker_folder *place = &own->places[worker];
    const sk_watched_file *file = own->mirrored;
    while (file && (file->written_at < start || strpbrk(file->path, "0123456789") ||
                    sk_mirror_has_changed(&place->mirror, file->path, file->is_removed)))
        file = file->next_scratch;
    const bool had_turn = place->has_turn;
    if (file && had_turn)
        own->needs_turns = file->path;
    if (file || had_turn)
        own->takes_turns = file || own->needs_turns;
    return file && !had_turn;
}

static int turn_file(const sk_folders *own, bool removes) {
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/" SK_OWN_PREFIX "turn", own->scratch.folder);
    return removes ? unlink(path) : open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
}

static bool lock(int *held, int descriptor, int kind) {
    *held = descriptor + 1;
    return flock(descriptor, kind | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

/* Workers that may yet turn out to need turns share the lock, so that a turn on another rank waits
 * for them. Some file systems lock a folder for one host only, hence the file. */
bool sk_folders_take_turn(sk_folders *own, uint32_t worker) {
    int *locks = own->places[worker].locks;
    sk_folders_end_turn(own, worker);
    if (own->is_settled && !own->takes_turns)
        return true;
    const int folder = open(own->scratch.folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    const bool may_begin = own->takes_turns ? lock(&locks[0], folder, LOCK_EX) &&
                                                  lock(&locks[1], turn_file(own, false), LOCK_EX)
                                            : lock(&locks[0], folder, LOCK_SH) || own->moves == 0;
    own->places[worker].has_turn = own->takes_turns;
    if (!may_begin)
        sk_folders_end_turn(own, worker);
    return may_begin;
}

void sk_folders_end_turn(sk_folders *own, uint32_t worker) {
    int *locks = own->places[worker].locks;
    own->places[worker].has_turn = false;
    for (int i = 0; i < 2; locks[i++] = 0)
        if (locks[i])
            close(locks[i] - 1);
}

/* A script is copied, since it may look for its files beside its own real path. With no watch to
 * say which files are scratch, any small one may be. */
static sk_mirroring choose(const void *context, const char *path, const char *full) {
    const sk_scratch *scratch = context;
    const size_t length = strlen(path);
    if (sk_scratch_ignores(scratch, path))
        return SK_LINK_TO_IT;
    const sk_watched_file *known = sk_scratch_find(scratch, path);
    if (known && known->is_scratch)
        return known->is_new ? SK_LEAVE_IT_OUT : SK_COPY_IT;
    struct stat about;
    if (stat(full, &about) != 0)
        return SK_LINK_TO_IT;
    for (const sk_watched_file *file = scratch->scratch; S_ISDIR(about.st_mode) && file;
         file = file->next_scratch)
        if (strncmp(file->path, path, length) == 0 && file->path[length] == '/')
            return SK_COPY_IT;
    const bool is_copied = scratch->notifier < 0
                               ? S_ISREG(about.st_mode) && about.st_size <= LARGEST_GUESSED
                               : about.st_size <= LARGEST_SCRIPT && sk_is_code(full);
    return is_copied ? SK_COPY_IT : SK_LINK_TO_IT;
}

static void close_mirrors(sk_folders *own) {
    for (uint32_t i = 0; i < own->count; i++)
        sk_mirror_close(&own->places[i].mirror);
}

sk_status sk_folders_move(sk_folders *own, sk_error *err) {
    sk_scratch_listen(&own->scratch);
    sk_scratch_review(&own->scratch, false);
    close_mirrors(own);
    own->checked = own->mirrored = own->scratch.scratch;
    own->moves++;
    own->is_settled = false;
    for (uint32_t i = 0; i < own->count; i++)
        SK_TRY(sk_mirror_open(&own->places[i].mirror, own->scratch.folder, choose, &own->scratch,
                              err));
    return SK_OK;
}

void sk_folders_close(sk_folders *own) {
    close_mirrors(own);
    if (own->moves)
        turn_file(own, true);
    if (own->presence >= 0)
        close(own->presence);
    sk_scratch_close(&own->scratch);
}
