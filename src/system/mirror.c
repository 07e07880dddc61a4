#include "system/mirror.h"

#include "system/scratch.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <unistd.h>

enum { MOST_NAMESAKES = 1 << 20 };

/* A file in each root that names the folder and the view, and is locked while the view is in use.
 */
static const char label[] = SK_OWN_PREFIX "label";
static const char disposable[] = "\ndisposable"; /* ends the label of such a view */
/* Where a root stands for the folder's parent, its links to the parent's entries go through one
 * link of this name. If a worker copies such a link, as `cp -r` does, the copy then dangles, and
 * cannot lead to the user's own file. */
static const char parent_link[] = SK_OWN_PREFIX "parent";

typedef struct {
    char text[PATH_MAX];
} path_name;

/* Joins two parts of a path. A result that is too long is made empty, which names no file. */
static path_name join(const char *folder, const char *name) {
    path_name path;
    if (snprintf(path.text, sizeof path.text, "%s/%s", folder, name) >= (int)sizeof path.text)
        *path.text = '\0';
    return path;
}

static const struct dirent *next_entry(DIR *listing) {
    const struct dirent *entry;
    while (listing && (entry = readdir(listing)))
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            return entry;
    return NULL;
}

/* Copies a file with its mode and times. */
static bool copy_file(const char *from, const char *to, const struct stat *about) {
    const int source = open(from, O_RDONLY | O_CLOEXEC);
    const int copy =
        source < 0 ? -1 : open(to, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, about->st_mode & 0777);
    ssize_t count = copy < 0 ? -1 : 1;
    while (count > 0)
        count = sendfile(copy, source, NULL, 1 << 30);
    const int cause = errno;
    if (copy >= 0) {
        futimens(copy, (struct timespec[]){about->st_atim, about->st_mtim});
        count = close(copy) == 0 ? count : -1;
    }
    if (source >= 0)
        close(source);
    errno = cause;
    return count == 0;
}

typedef struct {
    sk_mirror_rule *rule;
    void *context;
    size_t skipped;    /* the bytes to drop from a full path, to make it relative to the folder */
    const char *inner; /* the folder, if it is its parent that is being mirrored; or NULL */
} plan;

/* Mirrors the entries of a folder. One may be removed while this runs. */
static bool mirror_entries(const plan *how, const char *from, const char *to) {
    DIR *listing = opendir(from);
    bool is_done = true;
    for (const struct dirent *entry; is_done && (entry = next_entry(listing));) {
        const path_name source = join(from, entry->d_name), image = join(to, entry->d_name);
        if (!*source.text || strncmp(entry->d_name, SK_OWN_PREFIX, strlen(SK_OWN_PREFIX)) == 0)
            continue;
        if (how->inner && strcmp(source.text, how->inner) == 0)
            continue;
        const char *path = source.text + how->skipped;
        const sk_mirroring way =
            how->rule(how->context, how->inner ? join("..", path).text : path, source.text);
        const bool hops = how->inner && !strchr(path, '/');
        struct stat about = {0};
        if (way == SK_LEAVE_IT_OUT || (way != SK_LINK_TO_IT && stat(source.text, &about) != 0))
            continue;
        if (S_ISDIR(about.st_mode))
            is_done = mkdir(image.text, 0777) == 0 && mirror_entries(how, source.text, image.text);
        else if (way == SK_COPY_IT && S_ISREG(about.st_mode))
            is_done = copy_file(source.text, image.text, &about) || errno == ENOENT;
        else
            is_done = (way == SK_HARD_LINK_TO_IT && link(source.text, image.text) == 0) ||
                      symlink(hops ? join(parent_link, path).text : source.text, image.text) == 0;
    }
    const int cause = errno;
    if (listing)
        closedir(listing);
    errno = cause;
    return is_done;
}

static path_name parent_of(const char *folder) {
    path_name parent;
    snprintf(parent.text, sizeof parent.text, "%.*s", (int)(strrchr(folder, '/') - folder), folder);
    return parent;
}

/* Makes the root beside the folder. Failing that, it goes inside, and stands for the folder's
 * parent. */
static bool make_root(sk_folder_mirror *self, sk_mirror_rule *rule, void *context) {
    const path_name parent = parent_of(self->folder);
    path_name root = join(parent.text, SK_OWN_PREFIX "XXXXXX");
    struct stat inner, outer;
    const bool is_beside = stat(self->folder, &inner) == 0 && stat(parent.text, &outer) == 0 &&
                           inner.st_dev == outer.st_dev && mkdtemp(root.text);
    if (!is_beside)
        root = join(self->folder, SK_OWN_PREFIX "XXXXXX");
    if ((!is_beside && !mkdtemp(root.text)) || !(self->root = strdup(root.text)))
        return false;
    self->path =
        strdup(is_beside ? root.text : join(root.text, strrchr(self->folder, '/') + 1).text);
    if (!self->path || is_beside)
        return self->path;
    const char *from = *parent.text ? parent.text : "/.";
    const path_name folder = join(from, strrchr(self->folder, '/') + 1);
    return mkdir(self->path, 0777) == 0 && symlink(from, join(root.text, parent_link).text) == 0 &&
           mirror_entries(&(plan){rule, context, strlen(from) + 1, folder.text}, from, root.text);
}

/* The label's time is the view's time of creation, by the file system's clock, which may not be
 * this host's. */
static bool write_label(sk_folder_mirror *self, const char *ending) {
    const int file = open(join(self->root, label).text, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    struct stat about;
    if (file < 0)
        return false;
    flock(file, LOCK_EX);
    if (dprintf(file, "%s\n%s%s", self->folder, self->path, ending) < 0 ||
        fstat(file, &about) != 0) {
        close(file);
        return false;
    }
    self->label = file + 1;
    self->made_at = about.st_mtim;
    return true;
}

static bool fill(const sk_folder_mirror *self, sk_mirror_rule *rule, void *context) {
    return mirror_entries(&(plan){rule, context, strlen(self->folder) + 1, NULL}, self->folder,
                          self->path);
}

static sk_status cannot_make(const sk_folder_mirror *self, sk_error *err) {
    return SK_FAIL(err, SK_FAILED, "cannot make a worker's own folder for %s: %s", self->folder,
                   strerror(errno));
}

sk_status sk_mirror_open(sk_folder_mirror *self, const char *folder, sk_mirror_rule *rule,
                         void *context, sk_error *err) {
    *self = (sk_folder_mirror){.folder = folder};
    return make_root(self, rule, context) && fill(self, rule, context) && write_label(self, "")
               ? SK_OK
               : cannot_make(self, err);
}

sk_status sk_mirror_open_disposable(sk_folder_mirror *self, const char *folder,
                                    sk_mirror_rule *rule, void *context, sk_error *err) {
    *self = (sk_folder_mirror){.folder = folder};
    return make_root(self, rule, context) && write_label(self, disposable) &&
                   fill(self, rule, context)
               ? SK_OK
               : cannot_make(self, err);
}

bool sk_mirror_rename(const sk_folder_mirror *self, const char *path) {
    if (rename(self->path, path) != 0)
        return false;
    unlink(join(path, label).text);
    return true;
}

bool sk_mirror_shares(const sk_folder_mirror *self, const char *path) {
    path_name full = join(self->path, path);
    for (char *end; strlen(full.text) > strlen(self->path); *end = '\0') {
        struct stat about;
        if (lstat(full.text, &about) == 0 && S_ISLNK(about.st_mode))
            return true;
        end = strrchr(full.text, '/');
    }
    return false;
}

static bool is_before(struct timespec first, struct timespec second) {
    return first.tv_sec < second.tv_sec ||
           (first.tv_sec == second.tv_sec && first.tv_nsec < second.tv_nsec);
}

bool sk_mirror_has_changed(const sk_folder_mirror *self, const char *path, bool is_transient) {
    path_name full = join(self->path, path);
    struct stat about = {0};
    while (*full.text && lstat(full.text, &about) != 0 && is_transient)
        *strrchr(full.text, '/') = '\0';
    return is_before(self->made_at, about.st_ctim);
}

static bool claim(const char *name, mode_t mode) {
    if (S_ISDIR(mode))
        return mkdir(name, 0700) == 0;
    const int file = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode & 0777);
    return file >= 0 && close(file) == 0;
}

/* Fails with EEXIST if the name is taken. Other ranks do this at the same time, so the name is
 * first claimed by making an empty file or folder. */
static bool move(const char *from, const char *to, const struct stat *about) {
    if (!claim(to, about->st_mode))
        return false;
    if (rename(from, to) == 0 || (errno == EXDEV && S_ISREG(about->st_mode) &&
                                  copy_file(from, to, about) && unlink(from) == 0))
        return true;
    const int cause = errno;
    remove(to);
    errno = cause;
    return false;
}

/* Moves a file aside, into the first numbered folder that has no file at the path of `place`. */
static bool displace(const sk_folder_mirror *self, const char *file, const char *place,
                     const struct stat *about) {
    const size_t length = strlen(self->folder);
    const bool is_inside = strncmp(place, self->folder, length) == 0 && place[length] == '/';
    for (uint32_t number = 1; number < MOST_NAMESAKES; number++) {
        char name[64];
        snprintf(name, sizeof name, SK_DISPLACED_FOLDER "/%u", number);
        const path_name numbered = join(self->folder, name);
        path_name to =
            join(numbered.text, is_inside ? place + length + 1 : strrchr(place, '/') + 1);
        for (char *slash = to.text + length; *to.text && (slash = strchr(slash + 1, '/'));) {
            *slash = '\0';
            mkdir(to.text, 0777);
            *slash = '/';
        }
        if (move(file, to.text, about))
            return true;
        if (errno != EEXIST && (errno != ENOTDIR || access(numbered.text, F_OK) != 0))
            break;
    }
    return false;
}

/* Whether a file is a copy that nobody has written to. A write within the clock tick in which the
 * view was made leaves a file's two times equal. A copy has its original's modification time, which
 * may even be in the future. */
static bool is_unchanged_copy(const sk_folder_mirror *self, const struct stat *about) {
    return S_ISREG(about->st_mode) && !is_before(self->made_at, about->st_ctim) &&
           (is_before(about->st_mtim, about->st_ctim) || is_before(about->st_ctim, about->st_mtim));
}

/* Moves a file into the user's folder. If the name is taken, the later file gets it. Another rank
 * may take it at any time. */
static bool deliver(const sk_folder_mirror *self, const char *from, const char *to,
                    const struct stat *about) {
    for (uint32_t tries = 0; tries < MOST_NAMESAKES; tries++) {
        struct stat rival;
        if (link(from, to) == 0)
            return unlink(from) == 0;
        if (lstat(to, &rival) != 0) {
            if (move(from, to, about))
                return true;
            if (errno != EEXIST)
                return false;
        } else if (rival.st_dev == about->st_dev && rival.st_ino == about->st_ino) {
            return unlink(from) == 0;
        } else if (S_ISDIR(about->st_mode) || !S_ISREG(rival.st_mode) ||
                   !is_before(rival.st_mtim, about->st_mtim) || !displace(self, to, to, &rival)) {
            return displace(self, from, to, about);
        }
    }
    return false;
}

static bool is_link_to(const char *link, const char *target) {
    path_name text = {""};
    return readlink(link, text.text, sizeof text.text - 1) > 0 &&
           (strncmp(text.text, parent_link, strlen(parent_link)) == 0 ||
            strcmp(text.text + (strncmp(text.text, "/./", 3) == 0 ? 2 : 0), target) == 0);
}

/* Moves the changed entries of `from` into `to`, and says whether nothing but a label is left. A
 * folder that the user has removed meanwhile is made again only if a file must go into it. */
static bool merge(const sk_folder_mirror *self, const char *from, const char *to) {
    if (access(from, W_OK) != 0) /* the copy of a write-protected folder is protected too */
        chmod(from, S_IRWXU);
    DIR *listing = opendir(from);
    bool is_empty = true;
    for (const struct dirent *entry; (entry = next_entry(listing));) {
        const path_name image = join(from, entry->d_name), source = join(to, entry->d_name);
        struct stat about, there;
        if (strcmp(entry->d_name, label) == 0 || lstat(image.text, &about) != 0)
            continue;
        const bool is_made =
            S_ISDIR(about.st_mode) && mkdir(source.text, about.st_mode | S_IRWXU) == 0;
        if (strcmp(entry->d_name, parent_link) == 0 || is_link_to(image.text, source.text) ||
            is_unchanged_copy(self, &about))
            is_empty &= unlink(image.text) == 0;
        else if (S_ISDIR(about.st_mode) && stat(source.text, &there) == 0 && S_ISDIR(there.st_mode))
            is_empty &= merge(self, image.text, source.text) && rmdir(image.text) == 0;
        else
            is_empty &= deliver(self, image.text, source.text, &about);
        if (is_made && !is_before(self->made_at, about.st_ctim))
            rmdir(source.text);
    }
    if (listing)
        closedir(listing);
    return is_empty;
}

static int unprotect(const char *path, const struct stat *about, int kind, struct FTW *place) {
    (void)kind, (void)place;
    if (S_ISDIR(about->st_mode))
        chmod(path, S_IRWXU);
    return 0;
}

static int discard(const char *path, const struct stat *about, int kind, struct FTW *place) {
    (void)about, (void)kind;
    const bool goes_last =
        place->level == 0 || (place->level == 1 && strcmp(path + place->base, label) == 0);
    return goes_last ? 0 : remove(path);
}

static void release(sk_folder_mirror *self) {
    if (self->label)
        close(self->label - 1);
    free(self->path);
    free(self->root);
    *self = (sk_folder_mirror){0};
}

/* The label goes last, so that the next run finishes this if it is cut short. NFS keeps a file that
 * is open. */
void sk_mirror_discard(sk_folder_mirror *self) {
    if (self->root && nftw(self->root, discard, 16, FTW_DEPTH | FTW_PHYS) != 0) {
        nftw(self->root, unprotect, 16, FTW_PHYS);
        nftw(self->root, discard, 16, FTW_DEPTH | FTW_PHYS);
    }
    if (self->label)
        close(self->label - 1);
    self->label = 0;
    if (self->root) {
        unlink(join(self->root, label).text);
        rmdir(self->root);
    }
    release(self);
}

/* The label goes last, so that the next run finishes this if it is cut short. */
void sk_mirror_close(sk_folder_mirror *self) {
    if (self->label && self->root && self->path) {
        const bool is_beside = strcmp(self->root, self->path) == 0;
        if (merge(self, self->root, is_beside ? self->folder : parent_of(self->folder).text))
            unlink(join(self->root, label).text);
        close(self->label - 1);
        self->label = 0;
        rmdir(self->root);
    } else if (!self->label) { /* the view was never finished, and so never used */
        sk_mirror_discard(self);
    }
    release(self);
}

/* A label is locked before it is written, so one that is empty names no folder. */
static void close_if_abandoned(const char *folder, const char *root) {
    const int file = open(join(root, label).text, O_RDWR | O_CLOEXEC);
    char text[2 * PATH_MAX] = "";
    const size_t length = strlen(folder);
    struct stat about;
    if (file < 0)
        return;
    if (read(file, text, sizeof text - 1) > 0 && strncmp(text, folder, length) == 0 &&
        text[length] == '\n' && strncmp(text + length + 1, root, strlen(root)) == 0 &&
        flock(file, LOCK_EX | LOCK_NB) == 0 && fstat(file, &about) == 0 && about.st_nlink > 0 &&
        about.st_uid == geteuid())
        (strstr(text + length + 1, disposable) ? sk_mirror_discard : sk_mirror_close)(
            &(sk_folder_mirror){folder, strdup(root), strdup(text + length + 1), about.st_mtim,
                                file + 1});
    else
        close(file);
}

void sk_mirror_close_abandoned(const char *folder) {
    const path_name parent = parent_of(folder);
    const char *const places[] = {folder, parent.text};
    for (size_t i = 0; i < SK_LENGTH(places); i++) {
        DIR *listing = opendir(join(places[i], "").text);
        for (const struct dirent *entry; (entry = next_entry(listing));)
            if (strncmp(entry->d_name, SK_OWN_PREFIX, strlen(SK_OWN_PREFIX)) == 0)
                close_if_abandoned(folder, join(places[i], entry->d_name).text);
        if (listing)
            closedir(listing);
    }
}
