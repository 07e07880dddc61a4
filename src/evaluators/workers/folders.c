#include "evaluators/workers/folders.h"

#include "evaluators/code.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

/* Each move repeats an evaluation, and files with ever new names could ask for one without end. */
enum { MOST_MOVES = 6 };
enum { LARGEST_COPIED = 1 << 20, LARGEST_GUESSED = 16 << 20 };
/* Each worker's allowance for copies of what none has used yet. */
enum { MOST_UNUSED_ENTRIES = 500, MOST_UNUSED_BYTES = 16 << 20 };
/* A name with so many digits has a seed, a process's number or the like. */
enum { DIGITS_OF_A_UNIQUE_NAME = 5 };

void sk_folders_open(sk_folders *self, const char *folder, const char *const *shared,
                     sk_worker_folder *places, uint32_t count, uint32_t rank, uint32_t ranks) {
    *self = (sk_folders){{folder, shared, .memory = 2 * count},
                         count,
                         rank,
                         ranks,
                         .places = places,
                         .presence = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC),
                         .is_lone = count * ranks == 1};
    fcntl(self->presence, F_OFD_SETLK, &(struct flock){.l_type = F_RDLCK});
    sk_mirror_close_abandoned(folder);
    sk_scratch_open(&self->scratch);
}

/* Once another run has been seen, it may have left at any time. */
static bool is_alone(sk_folders *self) {
    struct flock rival = {.l_type = F_WRLCK};
    self->is_lone &= fcntl(self->presence, F_OFD_GETLK, &rival) != 0 || rival.l_type == F_UNLCK;
    return self->is_lone;
}

/* With no watch, they move before they start. */
const char *sk_folders_clash(sk_folders *self) {
    if (self->scratch.notifier < 0)
        return self->moves || self->is_lone || access(self->scratch.folder, W_OK) != 0 ? NULL
                                                                                       : "files";
    if (self->checked == self->scratch.scratch || self->moves >= MOST_MOVES || is_alone(self))
        return NULL;
    for (const sk_watched_file *file = self->scratch.scratch; file != self->checked;
         file = file->next_scratch)
        if (self->moves == 0 || sk_mirror_shares(&self->places->mirror, file->path))
            return file->path;
    self->checked = self->scratch.scratch;
    return NULL;
}

static uint32_t digits_in(const char *path) {
    uint32_t count = 0;
    while (*path)
        count += isdigit((unsigned char)*path++) != 0;
    return count;
}

static bool has_number(const char *path, uint32_t number) {
    for (char *at = (char *)path; (at = strpbrk(at, "0123456789"));)
        if (strtoul(at, &at, 10) == number)
            return true;
    return false;
}

/* Whether a scratch file with this worker's numbers in its name has been written since then. Other
 * numbered names are then taken for the other workers'. */
static bool numbers_its_files(const sk_folders *self, uint32_t worker, double start) {
    if (self->count * self->ranks == 1) /* and another run's worker has the same numbers */
        return false;
    for (const sk_watched_file *file = self->scratch.scratch; file; file = file->next_scratch)
        if (file->written_at >= start && digits_in(file->path) &&
            (self->count == 1 || has_number(file->path, worker)) &&
            (self->ranks == 1 || has_number(file->path, self->rank)))
            return true;
    return false;
}

/* If this worker has used its own file, the folder's was written by a rank whose workers had not
 * moved yet. */
bool sk_folders_clash_by_path(sk_folders *self, uint32_t worker, double start) {
    const sk_worker_folder *place = &self->places[worker];
    const uint32_t unique = numbers_its_files(self, worker, start) ? 1 : DIGITS_OF_A_UNIQUE_NAME;
    const sk_watched_file *file = self->mirrored;
    while (file && (file->written_at < start || digits_in(file->path) >= unique ||
                    sk_mirror_has_changed(&place->mirror, file->path, file->is_removed)))
        file = file->next_scratch;
    const bool had_turn = place->has_turn;
    if (file && had_turn)
        self->needs_turns = file->path;
    if (file || had_turn)
        self->takes_turns = file || self->needs_turns;
    return file && !had_turn;
}

static int turn_file(const sk_folders *self, bool removes) {
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/" SK_OWN_PREFIX "turn", self->scratch.folder);
    return removes ? unlink(path) : open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
}

static bool lock(int *held, int descriptor, int kind) {
    *held = descriptor + 1;
    return flock(descriptor, kind | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

/* Workers that may yet turn out to need turns share the lock, so that a turn on another rank waits
 * for them. Some file systems lock a folder for one host only, hence the file. */
bool sk_folders_take_turn(sk_folders *self, uint32_t worker) {
    int *locks = self->places[worker].locks;
    sk_folders_end_turn(self, worker);
    if (self->is_settled && !self->takes_turns)
        return true;
    const int folder = open(self->scratch.folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    const bool may_begin = self->takes_turns ? lock(&locks[0], folder, LOCK_EX) &&
                                                   lock(&locks[1], turn_file(self, false), LOCK_EX)
                                             : lock(&locks[0], folder, LOCK_SH) || self->moves == 0;
    self->places[worker].has_turn = self->takes_turns;
    if (!may_begin)
        sk_folders_end_turn(self, worker);
    return may_begin;
}

void sk_folders_end_turn(sk_folders *self, uint32_t worker) {
    int *locks = self->places[worker].locks;
    self->places[worker].has_turn = false;
    for (int i = 0; i < 2; locks[i++] = 0)
        if (locks[i])
            close(locks[i] - 1);
}

typedef struct {
    const sk_scratch *scratch;
    const char *code;
    off_t entries, bytes; /* that are left of the allowance */
    off_t outer_entries;  /* likewise, for those outside the folder */
} choice;

static bool holds_scratch(const sk_scratch *scratch, const char *path) {
    const size_t length = strlen(path);
    for (const sk_watched_file *file = scratch->scratch; file; file = file->next_scratch)
        if (strncmp(file->path, path, length) == 0 && file->path[length] == '/')
            return true;
    return false;
}

/* A new file that was written only once may be one that all need and none makes again, as a mesh
 * is. Any other may be half written, or in the way. */
static bool is_leftover(const sk_watched_file *file) {
    return file->is_new && (file->is_folder || file->is_removed || file->closings > 1);
}

static bool has_word(const char *text, const char *word, size_t length) {
    for (const char *at = text; (at = memmem(at, strlen(at), word, length)); at++)
        if ((at == text || !isalnum((unsigned char)at[-1])) && !isalnum((unsigned char)at[length]))
            return true;
    return false;
}

/* Nothing watches the folder's parent, so only the code's text can show a template there. */
static sk_mirroring choose_outside(choice *self, const char *path, const char *full) {
    const char *name = path + strlen("../");
    struct stat about;
    if (!(has_word(self->code, "cp", 2) || has_word(self->code, "rsync", 5)) ||
        !has_word(self->code, path, (size_t)(name - path) + strcspn(name, "/")) ||
        self->outer_entries == 0 || sk_scratch_ignores(self->scratch, name) ||
        lstat(full, &about) != 0 || S_ISLNK(about.st_mode) || access(full, R_OK) != 0)
        return SK_LINK_TO_IT;
    self->outer_entries--;
    return about.st_size <= LARGEST_COPIED || S_ISDIR(about.st_mode) ? SK_COPY_IT
                                                                     : SK_HARD_LINK_TO_IT;
}

/* Symbolic links are for what the workers share, and are otherwise a last resort: `cp -r template
 * run` copies the link, and a write to the copy then changes the user's template. A script is
 * always copied, since it may look for its files beside its own real path. With no watch to say
 * which files are scratch, any small one may be. */
static sk_mirroring choose(void *context, const char *path, const char *full) {
    choice *self = context;
    if (strncmp(path, "../", 3) == 0)
        return choose_outside(self, path, full);
    const sk_watched_file *found = sk_scratch_find(self->scratch, path);
    const sk_watched_file known = found ? *found : (sk_watched_file){0};
    struct stat about, entry;
    if (known.is_scratch)
        return is_leftover(&known) ? SK_LEAVE_IT_OUT : SK_COPY_IT;
    if (sk_scratch_ignores(self->scratch, path) || stat(full, &about) != 0 ||
        lstat(full, &entry) != 0 || access(full, R_OK) != 0)
        return SK_LINK_TO_IT;
    const bool is_folder = S_ISDIR(about.st_mode);
    const bool is_guessed = self->scratch->notifier < 0 && !strchr(path, '/');
    const bool is_small = about.st_size <= (is_guessed ? LARGEST_GUESSED : LARGEST_COPIED);
    if (is_folder ? holds_scratch(self->scratch, path)
                  : is_small && (is_guessed || sk_is_code(full)))
        return SK_COPY_IT;
    if (S_ISLNK(entry.st_mode) || (known.is_output && !(is_folder && known.is_input)))
        return SK_LINK_TO_IT;
    if (known.is_input)
        return is_folder || is_small ? SK_COPY_IT : SK_HARD_LINK_TO_IT;
    if (self->entries == 0 || about.st_size > self->bytes)
        return SK_LINK_TO_IT;
    self->entries--;
    self->bytes -= about.st_size;
    return SK_COPY_IT;
}

static void close_mirrors(sk_folders *self) {
    for (uint32_t i = 0; i < self->count; i++)
        sk_mirror_close(&self->places[i].mirror);
}

sk_status sk_folders_move(sk_folders *self, sk_error *err) {
    sk_scratch_listen(&self->scratch);
    sk_scratch_review(&self->scratch, false);
    close_mirrors(self);
    self->checked = self->mirrored = self->scratch.scratch;
    self->moves++;
    self->is_settled = false;
    for (uint32_t i = 0; i < self->count; i++)
        SK_TRY(sk_mirror_open(&self->places[i].mirror, self->scratch.folder, choose,
                              &(choice){&self->scratch, self->code, MOST_UNUSED_ENTRIES,
                                        MOST_UNUSED_BYTES, MOST_UNUSED_ENTRIES},
                              err));
    sk_scratch_listen(&self->scratch); /* the copying may have filled its queue */
    return SK_OK;
}

void sk_folders_close(sk_folders *self) {
    close_mirrors(self);
    if (self->moves)
        turn_file(self, true);
    if (self->presence >= 0)
        close(self->presence);
    sk_scratch_close(&self->scratch);
}
