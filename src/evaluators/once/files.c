#include "evaluators/once/files.h"

#include "evaluators/once/template.h"
#include "system/process.h"
#include "system/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

enum { MOST_TEMPLATE_BYTES = 16 << 20, MOST_COPIED_BYTES = 256 << 20, MOST_COPIES = 5000 };

static const char templates_array[] = "templates";

static bool matches(const char *pattern, const char *text) {
    return fnmatch(pattern, text, FNM_EXTMATCH) == 0;
}

static const sk_node *first_of(const sk_node *list) { return list ? list->first : NULL; }

static const char *path_of(const sk_node *file) {
    return file->text + (strncmp(file->text, "./", 2) == 0 ? 2 : 0);
}

typedef struct {
    char text[2 * PATH_MAX];
} full_path;

static full_path join(const char *folder, const char *path) {
    full_path full;
    snprintf(full.text, sizeof full.text, "%s/%s", folder, path);
    return full;
}

static sk_status check_path(const sk_node *file, sk_error *err) {
    if (file->kind == SK_NODE_SCALAR && !matches("?(*/)?(.|..)?(/*)", path_of(file)))
        return SK_OK;
    return SK_NODE_FAIL(file, err,
                        "must be a relative path within problem.folder, such as run.dat");
}

/* Adds a regular file's last `most` bytes, and gives its length; or -1, with errno set. */
static off_t read_end(const char *path, size_t most, sk_text *text) {
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct stat about = {0};
    const bool is_regular = file >= 0 && fstat(file, &about) == 0 && S_ISREG(about.st_mode);
    const int cause = file < 0 ? errno : EINVAL;
    if (is_regular && lseek(file, SK_MAX(about.st_size - (off_t)most, 0), SEEK_SET) >= 0)
        sk_process_read(&file, text, most + 1);
    if (file >= 0)
        close(file);
    errno = cause;
    return is_regular ? about.st_size : -1;
}

/* NULL, or some text of a parameter's that a shell would take for more than a word. */
static const char *shell_code_in(const sk_node *node) {
    const char *found =
        node->kind == SK_NODE_SCALAR && strpbrk(node->text, "|&;<>()$`\\\"' \t\n*?[#~{!")
            ? node->text
            : NULL;
    for (const sk_node *child = node->first; child && !found; child = child->next)
        found = shell_code_in(child);
    return found;
}

/* Checks a word or a template, adds the parameters that it names to `used`, and counts them. */
static sk_status check_text(const sk_once_files *self, const char *text, bool is_shell_code,
                            json_t *used, size_t *count, sk_error *err) {
    json_t *values = json_pack("{si}", "seed", 0), *named = json_object();
    SK_EACH_CHILD (parameter, self->parameters)
        sk_json_set(&values, parameter->key, json_null());
    sk_text filled = {0};
    sk_status status =
        values && named ? sk_template_fill(text, values, named, &filled, err) : SK_NO_MEMORY(err);
    SK_EACH_CHILD (parameter, self->parameters)
        if (is_shell_code && json_object_get(named, parameter->key) && shell_code_in(parameter))
            status = SK_FAIL(err, SK_BAD_INPUT,
                             "a shell would run {%s} as code when it is '%.100s'; pass it as an "
                             "argument, as in [sh, -c, './solve \"$1\"', sh, '{%s}']",
                             parameter->key, shell_code_in(parameter), parameter->key);
    *count = json_object_size(named);
    json_object_update(used, named);
    json_decref(named);
    json_decref(values);
    sk_text_free(&filled);
    return status;
}

static sk_status check_words(const sk_once_files *self, json_t *used, sk_error *err) {
    bool follows_shell = false, is_shell_code = false;
    SK_EACH_CHILD (word, self->run) {
        if (check_text(self, word->text, is_shell_code, used, &(size_t){0}, err) != SK_OK)
            return SK_NODE_FAIL(word, err, "%s", err->message);
        is_shell_code = (is_shell_code && *word->text == '-') ||
                        (follows_shell && matches("-*([a-z])c*([a-z])", word->text));
        follows_shell |= matches("?(*/)?(ba|da|k|z|c|tc|fi)sh", word->text);
    }
    return SK_OK;
}

static sk_status check_template(const sk_once_files *self, const sk_node *file, sk_text *text,
                                json_t *used, sk_error *err) {
    const full_path path = join(self->folder, path_of(file));
    const off_t length = read_end(path.text, MOST_TEMPLATE_BYTES, text);
    if (length < 0)
        return SK_NODE_FAIL(file, err, "cannot read %s: %s", path.text, strerror(errno));
    if (length > MOST_TEMPLATE_BYTES)
        return SK_NODE_FAIL(file, err, "%s has over 16 MiB", file->text);
    const bool is_shell_code =
        matches("*.?(ba|k|z|c)sh", file->text) || matches("#!*([!\n])sh[ \n]*", sk_text_get(text));
    size_t count;
    if (check_text(self, sk_text_get(text), is_shell_code, used, &count, err) != SK_OK)
        return SK_NODE_FAIL(file, err, "in %s, %s", file->text, err->message);
    return count
               ? SK_OK
               : SK_NODE_FAIL(file, err, "%s names no parameter; write {%s} where that value goes",
                              file->text, self->parameters->first->key);
}

static sk_status read_templates(const sk_once_files *self, sk_text *texts, json_t *used,
                                sk_error *err) {
    if (self->templates && self->templates->kind != SK_NODE_LIST)
        return SK_NODE_FAIL(self->templates, err, "must be a list of files, such as [input.dat]");
    for (const sk_node *file = first_of(self->templates); file; file = file->next) {
        SK_TRY(check_path(file, err));
        sk_text text = {0};
        const sk_status status = check_template(self, file, &text, used, err);
        sk_text_append(texts, sk_text_get(&text), text.length + 1);
        texts->failed |= text.failed;
        sk_text_free(&text);
        SK_TRY(status);
    }
    return SK_OK;
}

static sk_status check_use(const sk_once_files *self, const json_t *used,
                           const sk_listener *listener, sk_error *err) {
    if (json_object_size(used) == (json_object_get(used, "seed") != NULL))
        return SK_NODE_FAIL(self->run, err,
                            "names no parameter; write '{%s}' here, or in a file that "
                            "problem.templates lists",
                            self->parameters->first->key);
    SK_EACH_CHILD (parameter, self->parameters)
        if (!json_object_get(used, parameter->key))
            sk_note(listener, "warning: {%s} is in neither run nor a template, so it has no effect",
                    parameter->key);
    return SK_OK;
}

sk_status sk_once_files_load(const sk_once_files *self, sk_arena *arena, sk_arrays *arrays,
                             const sk_listener *listener, sk_error *err) {
    if (self->answer)
        SK_TRY(check_path(self->answer, err));
    json_t *used = json_object();
    sk_text texts = {0};
    sk_status status = used ? check_words(self, used, err) : SK_NO_MEMORY(err);
    if (status == SK_OK)
        status = read_templates(self, &texts, used, err);
    if (status == SK_OK)
        status = check_use(self, used, listener, err);
    json_decref(used);
    char *kept = sk_arena_alloc(arena, texts.length + 1, 1);
    if (kept && !texts.failed)
        sk_arrays_add(arrays, templates_array, SK_U8, texts.length + 1, 0,
                      memcpy(kept, sk_text_get(&texts), texts.length));
    else
        status = SK_NO_MEMORY(err);
    sk_text_free(&texts);
    return status;
}

sk_status sk_once_files_bind(sk_once_files *self, const sk_arrays *arrays, sk_black_box *box,
                             sk_arena *arena, sk_error *err) {
    const sk_array *array = sk_arrays_get(arrays, templates_array);
    self->texts = array->data;
    sk_text identity = {0};
    sk_text_add(&identity, "%s %llx %s", box->identity,
                (unsigned long long)sk_hash_bytes(array->data, array->rows, 0),
                self->answer ? self->answer->text : "");
    for (const sk_node *file = first_of(self->templates); file; file = file->next)
        sk_text_add(&identity, " %s", file->text);
    return (box->identity = sk_text_keep(&identity, arena)) ? SK_OK : SK_NO_MEMORY(err);
}

/* What a copy has taken so far. */
typedef struct {
    const sk_once_files *files;
    uint64_t bytes, count, largest;
    char largest_path[256];
} tally;

static bool is_over(const tally *taken) {
    return taken->bytes > MOST_COPIED_BYTES || taken->count > MOST_COPIES;
}

/* The character of the file's path that follows `path`: a zero if it is that, or a slash if it lies
 * in that. */
static char after(const sk_node *file, const char *path) {
    const size_t length = strlen(path);
    return (char)(file && strncmp(path_of(file), path, length) == 0 ? path_of(file)[length] : '?');
}

static bool is_compiled_program(const char *full, const struct stat *about) {
    char head[5] = "";
    const int file = about->st_mode & S_IXUSR ? open(full, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return false;
    const bool is_read = read(file, head, 4) > 0;
    close(file);
    return is_read && strcmp(head, "\177ELF") == 0;
}

/* A write through a link would change the user's file, and other evaluations' too. So only what the
 * user shares, and what simulators do not write, is linked. */
static bool may_link(const sk_once_files *self, const char *path, const char *full,
                     const struct stat *about) {
    const char *name = strrchr(full, '/') + 1;
    for (const sk_node *pattern = first_of(self->shared); pattern; pattern = pattern->next)
        if (fnmatch(path_of(pattern), path, 0) == 0 || fnmatch(pattern->text, name, 0) == 0)
            return true;
    if (S_ISDIR(about->st_mode))
        return *name == '.' || access(join(full, "pyvenv.cfg").text, F_OK) == 0;
    return !S_ISREG(about->st_mode) || is_compiled_program(full, about);
}

static sk_mirroring choose(void *context, const char *path, const char *full) {
    tally *taken = context;
    const sk_once_files *self = taken->files;
    if (strncmp(path, "../", 3) == 0)
        return SK_LINK_TO_IT;
    bool is_written = after(self->answer, path) == '\0',
         is_on_the_way = after(self->answer, path) == '/';
    for (const sk_node *file = first_of(self->templates); file; file = file->next) {
        is_written |= after(file, path) == '\0';
        is_on_the_way |= after(file, path) == '/';
    }
    const char *name = strrchr(full, '/') + 1;
    const size_t length = strlen(self->result);
    struct stat about;
    if (is_written || is_over(taken) || lstat(full, &about) != 0 ||
        matches("@(" SK_FAILURES_FOLDER "|" SK_DISPLACED_FOLDER "|__pycache__|*.h5.log)", name) ||
        (strncmp(name, self->result, length) == 0 &&
         matches("?(.log*|.old*|.lock|.*.tmp)", name + length)))
        return SK_LEAVE_IT_OUT;
    if (!is_on_the_way && may_link(self, path, full, &about))
        return SK_LINK_TO_IT;
    taken->count++;
    taken->bytes += (uint64_t)about.st_size;
    if ((uint64_t)about.st_size > taken->largest) {
        taken->largest = (uint64_t)about.st_size;
        snprintf(taken->largest_path, sizeof taken->largest_path, "%s", path);
    }
    return is_over(taken) ? SK_LEAVE_IT_OUT : SK_COPY_IT;
}

static bool write_file(const char *path, const sk_text *text, mode_t mode) {
    const int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, mode);
    const bool is_written =
        file >= 0 && write(file, sk_text_get(text), text->length) == (ssize_t)text->length;
    return file >= 0 && close(file) == 0 && is_written;
}

sk_status sk_once_files_copy(const sk_once_files *self, json_t *values, sk_folder_mirror *copy,
                             sk_error *err) {
    tally taken = {.files = self};
    SK_TRY(sk_mirror_open_disposable(copy, self->folder, choose, &taken, err));
    if (is_over(&taken))
        return SK_FAIL(
            err, SK_BAD_INPUT,
            "each evaluation gets a copy of %s, which has over 256 MiB or %d files, such "
            "as %s. List in problem.shared what the program only reads, or give the job "
            "a folder of its own",
            self->folder, MOST_COPIES, taken.largest_path);
    const char *text = self->texts;
    for (const sk_node *file = first_of(self->templates); file;
         file = file->next, text += strlen(text) + 1) {
        const full_path path = join(copy->path, path_of(file));
        const bool is_script = access(join(self->folder, path_of(file)).text, X_OK) == 0;
        sk_text filled = {0};
        sk_status status = sk_template_fill(text, values, NULL, &filled, err);
        if (status == SK_OK && !write_file(path.text, &filled, is_script ? 0777 : 0666))
            status = SK_FAIL(err, SK_FAILED, "cannot write %s: %s", path.text, strerror(errno));
        sk_text_free(&filled);
        SK_TRY(status);
    }
    return SK_OK;
}

sk_status sk_once_files_read_answer(const sk_once_files *self, const sk_folder_mirror *copy,
                                    size_t most, sk_text *text, sk_error *err) {
    const off_t length = read_end(join(copy->path, path_of(self->answer)).text, most, text);
    if (length < 0)
        return SK_FAIL(err, SK_FAILED, "the program left no file %s to read: %s",
                       self->answer->text, strerror(errno));
    if (length > (off_t)most && text->length)
        *text->data = '?';
    return SK_OK;
}

/* Other ranks and runs do this too, so a number is claimed by making its folder. */
uint32_t sk_once_files_keep(const sk_folder_mirror *copy, const sk_text *output,
                            const sk_text *errors) {
    mkdir(join(copy->folder, SK_FAILURES_FOLDER).text, 0777);
    write_file(join(copy->path, "skerry-stdout.txt").text, output, 0666);
    write_file(join(copy->path, "skerry-stderr.txt").text, errors, 0666);
    for (uint32_t number = 1;; number++) {
        char name[64];
        snprintf(name, sizeof name, SK_FAILURES_FOLDER "/%u", number);
        const full_path kept = join(copy->folder, name);
        if (mkdir(kept.text, 0777) == 0)
            return sk_mirror_rename(copy, kept.text) ? number : 0;
        if (errno != EEXIST)
            return 0;
    }
}
