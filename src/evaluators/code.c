#include "evaluators/code.h"

#include "base/json.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_FILES = 256, PIECE_BYTES = 1 << 18 };

const char *const sk_code_arrays[] = {"code", NULL};

typedef struct {
    const char *folder;
    sk_arena arena;
    uint32_t count;
    struct {
        const char *path, *name;
        const char *script; /* its text, if it is one of at most a piece */
        uint64_t hash;
    } files[MOST_FILES];
} listing;

static bool matches(const char *pattern, const char *text) {
    return fnmatch(pattern, text, FNM_EXTMATCH) == 0;
}

bool sk_is_code(const char *path) {
    struct stat about;
    if (stat(path, &about) != 0 || !S_ISREG(about.st_mode))
        return false;
    if (matches("*.@(py|pyz|sh|bash|csh|R|r|jl|m|pl|pm|rb|js|mjs|lua|tcl|awk|jar|class|so)", path))
        return true;
    char head[5] = "";
    const int file = access(path, X_OK) == 0 ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return false;
    const bool is_read = read(file, head, 4) > 0;
    close(file);
    return is_read && (strncmp(head, "#!", 2) == 0 || strcmp(head, "\177ELF") == 0);
}

/* An update of the system or of an interpreter is no edit of the user's. */
static bool is_installed(const char *path) {
    return matches("?(/usr)/?(s)bin/*", path) ||
           matches("*/bin/@(python*|pypy*|julia|R|Rscript|node|java|perl|ruby|?(ba)sh|mpi*)", path);
}

/* Reads the file a piece at a time. Gives false if it cannot, with errno set. */
static bool add_file(listing *self, const char *written) {
    char path[PATH_MAX];
    if (!realpath(written, path))
        return false;
    for (uint32_t i = 0; i < self->count; i++)
        if (strcmp(self->files[i].path, path) == 0)
            return true;
    if (self->count == MOST_FILES)
        return true;
    char *piece = sk_arena_alloc(&self->arena, PIECE_BYTES + 1, 1);
    const char *copy = sk_arena_copy(&self->arena, path);
    FILE *file = piece && copy ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    uint64_t hash = 0, total = 0;
    for (size_t count; (count = fread(piece, 1, PIECE_BYTES, file)) > 0; total += count) {
        sk_arrays arrays = {0};
        sk_arrays_add(&arrays, "", SK_U8, count, 0, piece);
        hash = sk_arrays_hash(&arrays, hash);
    }
    const bool is_whole = !ferror(file);
    fclose(file);
    const size_t length = strlen(self->folder);
    const bool is_inside = strncmp(copy, self->folder, length) == 0 && copy[length] == '/';
    self->files[self->count].path = copy;
    self->files[self->count].name = is_inside ? copy + length + 1 : strrchr(copy, '/') + 1;
    self->files[self->count].script = strlen(piece) == total ? piece : NULL;
    self->files[self->count].hash = hash;
    self->count += is_whole;
    return is_whole;
}

static void add_if_code(listing *self, const char *folder, const char *name, const char *suffix) {
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s%s", *name == '/' ? "" : folder, name + (*name == '/'),
             suffix);
    if (!is_installed(path) && sk_is_code(path))
        add_file(self, path);
}

/* Whether the text makes the file, as by `cc -o NAME`, `> NAME` or `open("NAME", "w")`. */
static bool is_generated(const char *text, const char *name) {
    for (const char *at = text; (at = strstr(at, name)); at++) {
        const char *before = at, *after = at + strlen(name);
        while (before > text && strchr(" \"',./", before[-1]))
            before--;
        after += strspn(after, " \"',).");
        if ((before > text && before[-1] == '>') ||
            (before > text + 1 && strncmp(before - 2, "-o", 2) == 0) ||
            strncmp(after, "write_", 6) == 0 ||
            (*after == 'w' && strspn(after + 1 + (after[1] == 'b'), "\"'")))
            return true;
    }
    return false;
}

static void add_module(listing *self, const char *folder, const char *package, const char *name) {
    char path[2 * NAME_MAX + 2];
    snprintf(path, sizeof path, "%s.%s", package, name);
    for (char *dot = path; (dot = strchr(dot, '.'));)
        *dot = '/';
    add_if_code(self, folder, path + strspn(path, "/"), ".py");
    add_if_code(self, folder, path + strspn(path, "/"), "/__init__.py");
}

static bool is_of_a_name(char letter) {
    return letter && (isalnum((unsigned char)letter) || letter & 0x80 || strchr("_./+-", letter));
}

/* Adds the code in `folder` that a script's text names. A name may follow a variable, as in
 * $HERE/solve.sh, so each tail of a path is tried. */
static void scan(listing *self, const char *folder, const char *text) {
    char word[NAME_MAX + 1] = "", package[NAME_MAX + 1] = "";
    bool is_importing = false;
    for (const char *at = text, *end; *at; at = end + (end == at)) {
        for (end = at; is_of_a_name(*end);)
            end++;
        if (*at == '#' && (at == text || at[-1] == '\n'))
            end = at + strcspn(at, "\n");
        if (*at == '\n') {
            is_importing = false;
            *package = '\0';
        }
        if (!is_of_a_name(*at) || end - at > NAME_MAX)
            continue;
        const bool is_package = strcmp(word, "from") == 0;
        snprintf(word, sizeof word, "%.*s", (int)(end - at), at);
        if (is_package)
            memcpy(package, word, sizeof word);
        if (is_importing || is_package)
            add_module(self, folder, is_package ? "" : package, word);
        is_importing |= strcmp(word, "import") == 0 || strcmp(word, "-m") == 0;
        if (!strpbrk(word, "./") && !(at > text && strchr("\"'", at[-1])))
            continue;
        for (const char *tail = word; tail; tail = strchr(tail, '/')) {
            tail += strspn(tail, "/");
            const char *slash = strrchr(tail, '/');
            if (*tail && !is_generated(text, slash && slash[1] ? slash + 1 : tail))
                add_if_code(self, folder, tail, "");
        }
    }
}

static void find_files(listing *self, const char *const *words) {
    sk_text line = {0};
    for (const char *const *word = words; *word; word++)
        sk_text_add(&line, "%s ", *word);
    for (const char *const *word = words; *word; word++)
        if (**word && !is_generated(sk_text_get(&line), *word))
            add_if_code(self, self->folder, *word, "");
    if (words[0] && words[1])
        scan(self, self->folder, sk_text_get(&line));
    sk_text_free(&line);
    for (uint32_t i = 0; i < self->count; i++) {
        const char *path = self->files[i].path, *script = self->files[i].script;
        const char *beside = sk_arena_text(&self->arena, path, (size_t)(strrchr(path, '/') - path));
        if (script)
            scan(self, self->folder, script);
        if (script && beside && strcmp(beside, self->folder) != 0)
            scan(self, beside, script);
    }
}

static sk_status add_listed(listing *self, const sk_node *listed, sk_error *err) {
    if (listed->kind != SK_NODE_LIST || listed->count > MOST_FILES)
        return SK_NODE_FAIL(listed, err, "must be a list of up to %d files, such as [model.py]",
                            MOST_FILES);
    SK_EACH_CHILD (name, listed) {
        char path[2 * PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", *name->text == '/' ? "" : self->folder, name->text);
        if (!add_file(self, path))
            return SK_NODE_FAIL(name, err, "cannot read %s: %s", path, strerror(errno));
    }
    return SK_OK;
}

sk_status sk_code_record(const char *const *words, const char *folder, const sk_node *listed,
                         sk_arena *arena, sk_arrays *arrays, sk_error *err) {
    listing self = {.folder = folder};
    const sk_status status = listed ? add_listed(&self, listed, err) : SK_OK;
    if (!listed)
        find_files(&self, words);
    json_t *hashes = json_object();
    for (uint32_t i = 0; i < self.count; i++) {
        /* Files outside the folder can have the same name. */
        const bool is_taken = json_object_get(hashes, self.files[i].name);
        json_t *name = sk_json_string(is_taken ? self.files[i].path : self.files[i].name);
        sk_json_set(&hashes, json_string_value(name),
                    json_sprintf("%016" PRIx64, self.files[i].hash));
        json_decref(name);
    }
    sk_arena_free(&self.arena);
    char *kept = (char *)sk_json_text(hashes, arena);
    if (!kept)
        return SK_NO_MEMORY(err);
    sk_arrays_add(arrays, *sk_code_arrays, SK_U8, strlen(kept) + 1, 0, kept);
    sk_arrays_unhash_last(arrays);
    return status;
}

const char *sk_code_text(const char *const *words, const char *folder, sk_arena *arena) {
    listing self = {.folder = folder};
    find_files(&self, words);
    sk_text text = {0};
    for (; *words; words++)
        sk_text_add(&text, "%s ", *words);
    for (uint32_t i = 0; i < self.count; i++)
        sk_text_add(&text, "\n%s", self.files[i].script ? self.files[i].script : "");
    sk_arena_free(&self.arena);
    return sk_text_keep(&text, arena);
}

/* The name of a file that differs between two records, or NULL. A file that only `before` has
 * counts unless `now` is of listed files, or has it under another name. */
static const char *changed_file(const char *before, const char *now, bool is_listed,
                                sk_arena *arena) {
    json_t *old = json_loads(before, 0, NULL), *new = json_loads(now, 0, NULL), *hash;
    const char *name, *changed = NULL;
    json_object_foreach(old, name, hash) {
        const json_t *same = json_object_get(new, name);
        const bool has_moved = json_is_string(hash) && strstr(now, json_string_value(hash));
        if (!changed && (same ? !json_equal(same, hash) : !is_listed && !has_moved))
            changed = sk_arena_copy(arena, name);
    }
    json_decref(old);
    json_decref(new);
    return changed;
}

const char *sk_code_now(const sk_scoring_plan *plan) {
    return sk_arrays_get(plan->inputs, *sk_code_arrays)->data;
}

sk_status sk_code_check(const sk_evaluator *evaluator, const char *before, sk_error *err) {
    const sk_scoring_plan *plan = evaluator->plan;
    const bool is_listed = sk_job_find(plan->job, "problem.code");
    const char *file =
        before ? changed_file(before, sk_code_now(plan), is_listed, plan->job->arena) : NULL;
    if (!file)
        return SK_OK;
    return SK_FAIL(err, SK_BAD_INPUT,
                   "cannot resume %s: %s has changed since that run. Put it back, or start afresh "
                   "with --force or another -o. If the change alters no answer, add --set "
                   "'problem.code=[]'",
                   evaluator->run->output, file);
}

sk_status sk_code_claim(sk_evaluator *evaluator, bool *is_replacing, sk_error *err) {
    (void)is_replacing;
    const sk_values *stored = evaluator->run->stored;
    const sk_value *code = stored ? sk_values_find(stored, "problem/code") : NULL;
    return code ? sk_code_check(evaluator,
                                sk_arena_text(evaluator->plan->job->arena, code->data, code->rows),
                                err)
                : SK_OK;
}
