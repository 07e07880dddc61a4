#include "system/scratch.h"

#include "base/timeline.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <unistd.h>

/* A user has only some thousands of inotify watches for all programs. The shallowest folders get
 * them. */
enum { MOST_WATCHED_AT_FIRST = 1024, MOST_WATCHED = 4096, MOST_ENTRIES = 20000 };
/* A file that has grown this many times, and was not otherwise changed, is taken to be a log. */
enum { GROWTHS_OF_A_LOG = 3 };
enum { CHANGES = IN_CREATE | IN_MODIFY | IN_MOVE | IN_DELETE };

static const char always_ignored[] =
    "@(__pycache__|.git|*venv|node_modules|*.sw[px]|.nfs*|"
    "*.h5.log*|*.????????.tmp|" SK_OWN_PREFIX "*|" SK_DISPLACED_FOLDER ")";

bool sk_scratch_ignores(const sk_scratch *self, const char *path) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    for (const char *const *pattern = self->ignored; *pattern; pattern++)
        if (fnmatch(*pattern, name, 0) == 0 || fnmatch(*pattern, path, FNM_LEADING_DIR) == 0)
            return true;
    return fnmatch(always_ignored, name, FNM_EXTMATCH) == 0;
}

static size_t folder_count(const sk_scratch *self) { return self->folders.length / sizeof(char *); }

/* A watch's folder, which is empty or ends with a slash. Watches are numbered from 1, in turn. */
static const char *folder_of(const sk_scratch *self, size_t watch) {
    const char *path = NULL;
    if (watch >= 1 && watch <= folder_count(self))
        memcpy(&path, self->folders.data + (watch - 1) * sizeof path, sizeof path);
    return path;
}

static void watch(sk_scratch *self, const char *path) {
    char full[2 * PATH_MAX];
    const int length = snprintf(full, sizeof full, "%s/%s%s", self->folder, path, *path ? "/" : "");
    const int number =
        inotify_add_watch(self->notifier, full, IN_ONLYDIR | CHANGES | IN_ACCESS | IN_CLOSE);
    if (number != (int)folder_count(self) + 1)
        return;
    const size_t skipped = strlen(self->folder) + 1;
    const char *kept = sk_arena_text(&self->arena, full + skipped, (size_t)length - skipped);
    sk_text_append(&self->folders, (const char *)&kept, sizeof kept);
}

static int by_path(const void *first, const void *second) {
    return strcmp(((const sk_watched_file *)first)->path, ((const sk_watched_file *)second)->path);
}

const sk_watched_file *sk_scratch_find(const sk_scratch *self, const char *path) {
    sk_watched_file **found = tfind(&(sk_watched_file){.path = path}, &self->files, by_path);
    return found ? *found : NULL;
}

static sk_watched_file *find_or_add(sk_scratch *self, const char *path, uint32_t events) {
    sk_watched_file *file = (sk_watched_file *)sk_scratch_find(self, path);
    if (file)
        return file;
    file = SK_NEW(&self->arena, sk_watched_file, 1);
    if (!file || !(file->path = sk_arena_text(&self->arena, path, strlen(path))))
        return NULL;
    file->is_new = events & IN_CREATE;
    return tsearch(file, &self->files, by_path) ? file : NULL;
}

static void mark_folders_above(sk_scratch *self, const char *path, bool is_output) {
    char above[2 * PATH_MAX];
    snprintf(above, sizeof above, "%s", path);
    for (char *slash; (slash = strrchr(above, '/'));) {
        *slash = '\0';
        sk_watched_file *folder = find_or_add(self, above, 0);
        if (folder)
            *(is_output ? &folder->is_output : &folder->is_input) = true;
    }
}

static void note(sk_scratch *self, const char *path, uint32_t events) {
    sk_watched_file *file = find_or_add(self, path, events);
    if (!file)
        return;
    file->is_output |= (events & (CHANGES | IN_CLOSE_WRITE)) != 0;
    file->is_input |= !file->is_output;
    mark_folders_above(self, path, file->is_output);
    if (!file->is_output)
        return;
    if (events & (IN_MODIFY | IN_MOVED_TO | IN_CREATE)) {
        file->written_at = sk_now();
        file->written_in = self->reviews;
    }
    file->closings += (events & (IN_CLOSE_WRITE | IN_MOVED_TO)) != 0;
    file->is_folder = events & IN_ISDIR;
    file->is_removed |= (events & (IN_DELETE | IN_MOVED_FROM)) != 0;
    file->is_modified |= (events & (IN_MODIFY | IN_MOVED_TO)) != 0;
    file->is_closed |= (events & (IN_CLOSE_WRITE | IN_MOVED_TO | IN_CREATE)) != 0;
    file->is_read |= file->is_modified && events & (IN_ACCESS | IN_CLOSE_NOWRITE) &&
                     self->reviews - file->written_in <= self->memory;
    if (!file->is_touched && !file->is_scratch) {
        file->is_touched = true;
        file->next_touched = self->touched;
        self->touched = file;
    }
}

/* Watches the trees under the folders from watch `first` on, breadth first. What is already in a
 * new folder may have been written and read before its watch began. */
static void descend(sk_scratch *self, size_t first, bool is_new) {
    const size_t most = is_new ? MOST_WATCHED : MOST_WATCHED_AT_FIRST;
    uint32_t entries = 0;
    for (const char *folder; (folder = folder_of(self, first)) && entries < MOST_ENTRIES; first++) {
        char path[2 * PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", self->folder, folder);
        DIR *listing = opendir(path);
        for (const struct dirent *entry; listing && (entry = readdir(listing)); entries++) {
            snprintf(path, sizeof path, "%s%s", folder, entry->d_name);
            if (fnmatch("?(.).", entry->d_name, FNM_EXTMATCH) == 0 ||
                sk_scratch_ignores(self, path))
                continue;
            if (entry->d_type != DT_REG && folder_count(self) < most)
                watch(self, path);
            if (is_new && entry->d_type != DT_DIR && entry->d_type != DT_LNK)
                note(self, path, IN_CREATE | IN_MODIFY | IN_ACCESS);
        }
        if (listing)
            closedir(listing);
    }
}

void sk_scratch_open(sk_scratch *self) {
    self->notifier = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    watch(self, "");
    descend(self, 1, false);
    if (self->notifier >= 0 && folder_count(self) == 0) {
        close(self->notifier);
        self->notifier = -1;
    }
}

static void take_event(sk_scratch *self, const struct inotify_event *event) {
    const char *folder = folder_of(self, (size_t)event->wd);
    char path[2 * PATH_MAX];
    if (!folder || !event->len || (event->mask & IN_ISDIR && event->mask & (IN_ACCESS | IN_CLOSE)))
        return;
    snprintf(path, sizeof path, "%s%s", folder, event->name);
    if (sk_scratch_ignores(self, path) || (event->cookie && event->cookie == self->ignored_move)) {
        self->ignored_move = event->cookie ? event->cookie : self->ignored_move;
        if (event->mask & CHANGES)
            mark_folders_above(self, path, true);
        return;
    }
    note(self, path, event->mask);
    if (event->mask & IN_ISDIR && event->mask & (IN_CREATE | IN_MOVED_TO)) {
        const size_t first = folder_count(self) + 1;
        if (first <= MOST_WATCHED)
            watch(self, path);
        descend(self, first, true);
    }
}

void sk_scratch_listen(sk_scratch *self) {
    _Alignas(struct inotify_event) char events[1 << 14];
    ssize_t count;
    for (int round = 0; round < 1024 && (count = read(self->notifier, events, sizeof events)) > 0;
         round++)
        for (const char *at = events; at < events + count;) {
            const struct inotify_event *event = (const struct inotify_event *)at;
            take_event(self, event);
            at += sizeof *event + event->len;
        }
}

/* Notes whether a file has grown or been rewritten. A log's time may be seen to change just before
 * its size does, but a log never shrinks. */
static void measure(const sk_scratch *self, sk_watched_file *file) {
    char path[2 * PATH_MAX];
    struct stat about = {0};
    snprintf(path, sizeof path, "%s/%s", self->folder, file->path);
    stat(path, &about);
    if (about.st_size < file->size || file->is_removed)
        file->rewrites += 2;
    else if (about.st_size > file->size && file->size > 0) {
        file->growths++;
        file->rewrites -= file->rewrites == 1;
    } else if (file->size > 0)
        file->rewrites += memcmp(&about.st_mtim, &file->time, sizeof file->time) != 0;
    file->size = about.st_size;
    file->time = about.st_mtim;
}

void sk_scratch_review(sk_scratch *self, bool after_failure) {
    self->reviews++;
    for (sk_watched_file *file; (file = self->touched); self->touched = file->next_touched) {
        file->is_touched = false;
        if (!file->is_folder)
            measure(self, file);
        file->is_scratch =
            file->is_folder
                ? file->is_removed || after_failure
                : file->is_read && (file->rewrites >= 2 ||
                                    (file->is_closed && file->growths < GROWTHS_OF_A_LOG));
        file->is_read = false;
        if (file->is_scratch) {
            file->next_scratch = self->scratch;
            self->scratch = file;
        }
    }
}

static void leave(void *file) { (void)file; }

void sk_scratch_close(sk_scratch *self) {
    if (self->notifier >= 0)
        close(self->notifier);
    tdestroy(self->files, leave);
    sk_text_free(&self->folders);
    sk_arena_free(&self->arena);
}
