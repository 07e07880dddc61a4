#include "record/checkpoints.h"

#include "record/checksum.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

static const char draft_suffix[] = ".tmp";

static SK_PRINTF(1, 2) sk_path path_of(const char *format, ...) {
    sk_path path;
    va_list args;
    va_start(args, format);
    vsnprintf(path.text, sizeof path.text, format, args);
    va_end(args);
    return path;
}

sk_path sk_checkpoints_folder(const char *result) {
    char real[PATH_MAX];
    return path_of("%s.checkpoints", realpath(result, real) ? real : result);
}

sk_path sk_previous_checkpoint(const char *result) {
    return path_of("%s/previous.h5", sk_checkpoints_folder(result).text);
}

sk_path sk_unused_path(const char *result, const char *suffix) {
    sk_path path = path_of("%s%s", result, suffix);
    for (uint32_t number = 2; access(path.text, F_OK) == 0; number++)
        path = path_of("%s%s%u", result, suffix, number);
    return path;
}

sk_path sk_file_in_set(const sk_path *set, uint32_t file) {
    return path_of("%s/%u.demes", set->text, file);
}

static sk_path folder_of(const sk_checkpoints *self) {
    return sk_checkpoints_folder(self->output->target);
}

static sk_path beside_result(const sk_checkpoints *self, const char *name) {
    sk_path result = path_of("%s", self->output->target);
    return path_of("%s/%s", dirname(result.text), name);
}

static sk_path set_in(sk_path folder, uint64_t set, const char *suffix) {
    return path_of("%s/%016" PRIx64 "%s", folder.text, set, suffix);
}

static uint32_t run_of(uint64_t set) { return (uint32_t)(set >> 32); }

/* Never 0. Names need only differ, and play no part in the search. */
static uint32_t new_name(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return SK_MAX((uint32_t)sk_hash_bytes(&now, sizeof now, (uint64_t)getpid()), 1);
}

/* Gives the next set in a folder, which may be NULL; or 0. */
static uint64_t next_set(DIR *folder, bool *is_draft) {
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        const char *name = entry->d_name;
        if (strspn(name, "0123456789abcdef") != 16)
            continue;
        *is_draft = strcmp(name + 16, draft_suffix) == 0;
        if (*is_draft || !name[16])
            return strtoull(name, NULL, 16);
    }
    return 0;
}

/* Anything that a user has put there stays, and so then does the set's folder. */
static void remove_set(sk_path set) {
    DIR *files = opendir(set.text);
    for (const struct dirent *entry; files && (entry = readdir(files));) {
        const size_t digits = strspn(entry->d_name, "0123456789");
        if (digits && strcmp(entry->d_name + digits, ".demes") == 0)
            unlinkat(dirfd(files), entry->d_name, 0);
    }
    if (files)
        closedir(files);
    rmdir(set.text);
}

/* Removes the sets of a run, but for the latest and one more; or with no run, all drafts. */
static void sweep(const sk_checkpoints *self, uint32_t run, uint64_t also_kept) {
    const sk_path folder = folder_of(self);
    DIR *sets = opendir(folder.text);
    bool is_draft;
    for (uint64_t set; (set = next_set(sets, &is_draft));)
        if (run ? run_of(set) == run && set != self->latest && set != also_kept : is_draft)
            remove_set(set_in(folder, set, is_draft ? draft_suffix : ""));
    if (sets)
        closedir(sets);
}

sk_status sk_checkpoints_open(sk_checkpoints *self, sk_output *output, sk_error *err) {
    *self = (sk_checkpoints){output, .run = new_name()};
    const sk_path folder = folder_of(self);
    if (access(path_of("%s/", folder.text).text, W_OK) != 0 && errno != ENOENT)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "cannot keep checkpoints in %s: %s; move it, or choose another name with -o",
                       folder.text, strerror(errno));
    if (output->lock.enforced)
        sweep(self, 0, 0);
    return SK_OK;
}

static sk_path absolute(sk_path path) {
    char real[PATH_MAX];
    return path_of("%s", realpath(path.text, real) ? real : "");
}

void sk_checkpoints_put_names(const sk_checkpoints *self, sk_values *values) {
    sk_path folder = folder_of(self);
    sk_values_put_text(values, "checkpoints/folder", basename(folder.text));
    sk_values_put_text(values, "checkpoints/run", path_of("%08x", self->run).text);
    if (self->draft)
        sk_values_put_text(values, "checkpoints/set", path_of("%016" PRIx64, self->draft).text);
}

sk_checkpoint_names sk_checkpoint_names_read(sk_store *store, sk_arena *arena) {
    sk_values values = {.arena = arena};
    if (sk_store_has(store, "checkpoints", NULL))
        sk_store_get_values(store, "checkpoints", &values);
    return (sk_checkpoint_names){
        sk_values_text(&values, "checkpoints/folder"),
        (uint32_t)strtoul(sk_values_text(&values, "checkpoints/run"), NULL, 16),
        strtoull(sk_values_text(&values, "checkpoints/set"), NULL, 16)};
}

sk_path sk_checkpoints_find(const sk_checkpoints *self, sk_checkpoint_names names) {
    const sk_path own = absolute(set_in(folder_of(self), names.set, ""));
    return *own.text ? own : absolute(set_in(beside_result(self, names.folder), names.set, ""));
}

/* 0 for a result that was renamed or copied without its folder, whose run gets a new name. */
static uint32_t run_in_own_folder(const sk_checkpoints *self, sk_checkpoint_names names) {
    sk_path folder = folder_of(self);
    const bool has_set = names.set && access(set_in(folder, names.set, "").text, F_OK) == 0;
    return has_set || strcmp(basename(folder.text), names.folder) == 0 ? names.run : 0;
}

void sk_checkpoints_continue(sk_checkpoints *self, sk_checkpoint_names names) {
    self->has_result = true;
    self->latest = names.set;
    if (run_in_own_folder(self, names))
        self->run = names.run;
}

/* Likewise of the result at a path; and 0 if it cannot be read. */
static uint32_t run_in_file(const sk_checkpoints *self, const char *result) {
    bool has_checksum = false;
    if (access(folder_of(self).text, F_OK) != 0 ||
        sk_checksum_verify(result, &has_checksum, &(sk_error){""}) != SK_OK || !has_checksum)
        return 0;
    SK_SCOPED(sk_arena) arena = {0};
    sk_store store;
    sk_store_open(&store, result);
    const uint32_t run = run_in_own_folder(self, sk_checkpoint_names_read(&store, &arena));
    sk_store_close(&store);
    return run;
}

uint32_t sk_checkpoints_previous_run(const sk_checkpoints *self) {
    return run_in_file(self, sk_previous_checkpoint(self->output->target).text);
}

/* Where there are links, there is no moment without a result. */
sk_status sk_checkpoints_fall_back(sk_checkpoints *self, sk_path *kept, sk_error *err) {
    const char *result = self->output->target;
    const sk_path previous = sk_previous_checkpoint(result);
    *kept = sk_unused_path(result, ".damaged");
    if ((link(result, kept->text) != 0 && rename(result, kept->text) != 0) ||
        rename(previous.text, result) != 0 || stat(result, &self->output->known) != 0)
        return SK_FAIL(err, SK_BAD_INPUT, "cannot put %s in the place of %s: %s", previous.text,
                       result, strerror(errno));
    return SK_OK;
}

void sk_checkpoints_replace(sk_checkpoints *self) {
    self->replaced_run = run_in_file(self, self->output->target);
}

bool sk_checkpoints_has_others(const sk_checkpoints *self) {
    DIR *sets = opendir(folder_of(self).text);
    bool is_draft, found = false;
    for (uint64_t set; (set = next_set(sets, &is_draft));)
        found |= run_of(set) != self->run && run_of(set) != self->replaced_run;
    if (sets)
        closedir(sets);
    return found;
}

static void remove_previous(const sk_checkpoints *self) {
    unlink(sk_previous_checkpoint(self->output->target).text);
}

/* A result grows as the run goes on, but seldom to twice the size of the last. */
void sk_checkpoints_make_room(sk_checkpoints *self, uint64_t population_bytes) {
    const uint64_t needed = population_bytes + 2 * (uint64_t)self->output->known.st_size;
    struct statvfs disk;
    const bool seems_full =
        statvfs(self->output->target, &disk) == 0 && disk.f_bavail * disk.f_frsize < needed;
    if (!self->has_result || !(seems_full || self->is_short_of_room))
        return;
    remove_previous(self);
    sweep(self, self->run, 0);
}

/* The failure may be any rank's, and only its message has come. */
bool sk_checkpoints_can_retry(sk_checkpoints *self, const sk_error *failure) {
    if (self->is_short_of_room || !self->has_result ||
        access(sk_previous_checkpoint(self->output->target).text, F_OK) != 0)
        return false;
    self->is_short_of_room =
        strstr(failure->message, strerror(EDQUOT)) || strstr(failure->message, strerror(ENOSPC));
    return self->is_short_of_room;
}

static sk_status cannot_write(const sk_checkpoints *self, int cause, sk_error *err) {
    return SK_FAIL(err, SK_FAILED, "cannot write the populations in %s: %s", folder_of(self).text,
                   strerror(cause));
}

sk_status sk_checkpoints_begin_set(sk_checkpoints *self, uint32_t files, sk_path *path,
                                   sk_error *err) {
    const uint64_t set = (uint64_t)self->run << 32 | new_name();
    const sk_path folder = folder_of(self), draft = set_in(folder, set, draft_suffix);
    if ((mkdir(folder.text, 0777) != 0 && errno != EEXIST) || mkdir(draft.text, 0777) != 0)
        return cannot_write(self, errno, err);
    self->draft = set;
    const mode_t mode = self->output->exists ? self->output->known.st_mode & 0666 : 0666;
    for (uint32_t i = 0; i < files; i++) {
        const int file = open(sk_file_in_set(&draft, i).text,
                              O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode | S_IWUSR);
        if (file < 0)
            return cannot_write(self, errno, err);
        close(file);
    }
    *path = absolute(draft);
    return SK_OK;
}

/* The set is on the disk, under its own name, before any result names it. */
static sk_status name_set(const sk_checkpoints *self, sk_error *err) {
    const sk_path folder = folder_of(self), set = set_in(folder, self->draft, "");
    if (rename(set_in(folder, self->draft, draft_suffix).text, set.text) != 0)
        return cannot_write(self, errno, err);
    sk_synchronise(set.text);
    sk_synchronise(folder.text);
    sk_synchronise(beside_result(self, ".").text);
    return SK_OK;
}

/* A second link takes no time, and leaves no moment without a result. Says whether there is now a
 * previous checkpoint. */
static bool keep_latest(const sk_checkpoints *self) {
    remove_previous(self);
    if (!self->has_result)
        return false;
    mkdir(folder_of(self).text, 0777);
    return link(self->output->target, sk_previous_checkpoint(self->output->target).text) == 0;
}

sk_status sk_checkpoints_commit(sk_checkpoints *self, bool has_finished, sk_status status,
                                sk_error *err) {
    if (status == SK_OK && self->draft)
        status = name_set(self, err);
    const uint64_t set = self->draft;
    self->draft = 0;
    if (status != SK_OK && set)
        remove_set(set_in(folder_of(self), set, draft_suffix));
    if (status != SK_OK)
        rmdir(folder_of(self).text);
    const bool has_previous = status == SK_OK && keep_latest(self) && !has_finished;
    SK_TRY(sk_output_commit(self->output, status, err));
    const uint64_t previous = has_previous ? self->latest : 0;
    self->has_result = true;
    self->latest = set;
    if (!has_previous)
        remove_previous(self);
    if (self->replaced_run)
        sweep(self, self->replaced_run, 0);
    self->replaced_run = 0;
    sweep(self, self->run, previous);
    rmdir(folder_of(self).text);
    return SK_OK;
}

sk_status sk_checkpoints_discard(sk_checkpoints *self, sk_error *err) {
    remove_previous(self);
    SK_TRY(sk_output_discard(self->output, err));
    self->has_result = false;
    self->latest = 0;
    sweep(self, self->run, 0);
    rmdir(folder_of(self).text);
    return SK_OK;
}
