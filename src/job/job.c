#include "job/job.h"

#include "base/file.h"
#include "job/yaml.h"

#include <errno.h>
#include <limits.h>
#include <pwd.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

enum { MAX_JOB_BYTES = 1 << 20 };

static sk_status parse(sk_job *job, const char *text, size_t length, sk_error *err) {
    const sk_origin origin = {SK_FROM_FILE, job->name, 1};
    SK_TRY(sk_yaml_parse(job->arena, text, length, origin, &job->root, err));
    if (job->root->kind == SK_NODE_NULL)
        job->root->kind = SK_NODE_MAP;
    if (job->root->kind != SK_NODE_MAP)
        return SK_NODE_FAIL(job->root, err,
                            "this is not a job; a job is a YAML map, such as "
                            "`problem: {type: regression, data: table.csv}`");
    return SK_OK;
}

sk_status sk_job_from_text(sk_job *job, sk_arena *arena, const char *name, const char *text,
                           sk_error *err) {
    *job = (sk_job){.arena = arena, .name = name, .folder = "."};
    return parse(job, text, strlen(text), err);
}

bool sk_looks_like_job(const char *path, const char *start) {
    const char *dot = strrchr(path, '.');
    if (dot && (strcasecmp(dot, ".yaml") == 0 || strcasecmp(dot, ".yml") == 0))
        return true;
    static const char *const sections[] = {"problem", "genome", "selection", "islands", "stop"};
    for (size_t i = 0; i < SK_LENGTH(sections); i++)
        for (const char *at = start; (at = strstr(at, sections[i]));) {
            const bool leads =
                at == start || strchr("\r\n{\"\xBF", at[-1]) || (i == 0 && at[-1] == ' ');
            at += strlen(sections[i]);
            if (leads && at[strspn(at, "\" ")] == ':')
                return true;
        }
    return false;
}

sk_status sk_job_from_file(sk_job *job, sk_arena *arena, const char *path, sk_error *err) {
    const char *slash = strrchr(path, '/');
    *job = (sk_job){.arena = arena, .name = path, .files = {path}, .file_count = 1};
    job->folder =
        slash ? SK_TRY_ALLOC(sk_arena_text(arena, path, (size_t)(slash - path)), err) : ".";
    char *text = SK_TRY_NEW(arena, char, MAX_JOB_BYTES + 1, err);
    FILE *file;
    SK_TRY(sk_open_input(path, "job", &file, err));
    const size_t length = fread(text, 1, MAX_JOB_BYTES + 1, file);
    const int problem = ferror(file) ? errno : 0;
    fclose(file);
    if (problem)
        return SK_FAIL(err, SK_BAD_INPUT, "cannot read the job %s: %s", path, strerror(problem));
    const sk_status status =
        length > MAX_JOB_BYTES
            ? SK_FAIL(err, SK_BAD_INPUT, "%s is not a job: a job is YAML of at most 1 MiB", path)
            : parse(job, text, length, err);
    if (status == SK_BAD_INPUT && !sk_looks_like_job(path, text))
        sk_error_add(err, ". If it is a table, use skerry fit %s", path);
    return status;
}

sk_status sk_job_set(sk_job *job, const char *setting, sk_error *err) {
    const sk_origin origin = {SK_FROM_SET, "--set", 1};
    const char *equals = strchr(setting, '=');
    if (!equals || equals == setting)
        return SK_FAIL(err, SK_BAD_INPUT, "--set %s: write key=value, as in --set islands.demes=4",
                       setting);
    char *key = SK_TRY_ALLOC(sk_arena_text(job->arena, setting, (size_t)(equals - setting)), err);
    sk_node *map = job->root, *value;
    if (sk_yaml_parse(job->arena, equals + 1, strlen(equals + 1), origin, &value, err) != SK_OK)
        return SK_FAIL(err, SK_BAD_INPUT, "%s (in %s)", err->message, setting);
    for (char *dot; (dot = strchr(key, '.')); key = dot + 1) {
        *dot = '\0';
        sk_node *inner = sk_node_find(map, key);
        if (!inner || inner->kind == SK_NODE_NULL) {
            inner = SK_TRY_ALLOC(sk_node_new(job->arena, SK_NODE_MAP, origin), err);
            sk_node_put(map, key, inner);
        }
        if (inner->kind != SK_NODE_MAP)
            return SK_FAIL(err, SK_BAD_INPUT, "--set %s: %s has no keys inside it", setting, key);
        map = inner;
    }
    /* A key keeps its place, because the order of problem.inputs is the order of the columns. */
    sk_node *old = sk_node_find(map, key);
    if (!old || value->kind == SK_NODE_NULL) {
        sk_node_put(map, key, value);
        return SK_OK;
    }
    value->key = key;
    value->parent = map;
    value->next = old->next;
    *old = *value;
    SK_EACH_CHILD (child, old) {
        child->parent = old;
    }
    return SK_OK;
}

sk_node *sk_job_find(const sk_job *job, const char *path) {
    sk_node *node = job->root;
    while (node && *path) {
        const size_t length = strcspn(path, ".");
        node = node->kind == SK_NODE_MAP ? node->first : NULL;
        while (node && (strncmp(node->key, path, length) != 0 || node->key[length]))
            node = node->next;
        path += length + (path[length] == '.');
    }
    return node;
}

sk_status sk_job_suggest(sk_job *job, const char *path, const char *value, sk_error *err) {
    if (sk_job_find(job, path))
        return SK_OK;
    const char *setting = SK_TRY_ALLOC(sk_arena_format(job->arena, "%s=%s", path, value), err);
    SK_TRY(sk_job_set(job, setting, err));
    sk_job_find(job, path)->origin = (sk_origin){SK_FROM_DEFAULT, job->name, 0};
    return SK_OK;
}

sk_status sk_job_inherit_key(sk_job *job, const sk_job *stored, const char *path, sk_error *err) {
    const sk_job value = {job->arena, .root = sk_job_find(stored, path)};
    const char *text = NULL;
    if (!value.root)
        return SK_OK;
    SK_TRY(sk_job_text(&value, &text, err));
    return sk_job_suggest(job, path, text, err);
}

bool sk_job_says(const sk_job *job, const char *path, const char *value) {
    const sk_node *node = sk_job_find(job, path);
    return node && strcmp(node->text, value) == 0;
}

sk_status sk_job_fill(sk_job *job, sk_node *map, const char *key, const char *value,
                      sk_error *err) {
    const sk_origin origin = {SK_FROM_DEFAULT, job->name, 0};
    sk_node *node;
    SK_TRY(sk_yaml_parse(job->arena, value, strlen(value), origin, &node, err));
    sk_node_put(map, key, node);
    return SK_OK;
}

const char *sk_expand_home(const char *path, sk_arena *arena) {
    if (*path != '~')
        return path;
    const char *rest = strchrnul(path, '/'), *home = rest == path + 1 ? getenv("HOME") : NULL;
    char name[256];
    snprintf(name, sizeof name, "%.*s", (int)(rest - path - 1), path + 1);
    const struct passwd *user = home ? NULL : *name ? getpwnam(name) : getpwuid(getuid());
    if (!home && !user)
        return path;
    return sk_arena_format(arena, "%s%s", home ? home : user->pw_dir, rest);
}

sk_status sk_job_resolve_path(sk_job *job, sk_node *node, sk_error *err) {
    const char *given = strcmp(node->text, "-") == 0 ? "/dev/stdin" : node->text;
    node->text = SK_TRY_ALLOC(sk_expand_home(given, job->arena), err);
    const bool as_typed = node->text[0] == '/' ||
                          (node->origin.source == SK_FROM_SET && access(node->text, F_OK) == 0);
    char joined[2 * PATH_MAX], absolute[PATH_MAX];
    snprintf(joined, sizeof joined, "%s%s%s", as_typed ? "" : job->folder, as_typed ? "" : "/",
             node->text);
    /* If the file is not there, whoever opens it says so. */
    const char *path = realpath(joined, absolute) ? absolute : joined;
    if (!sk_is_utf8(path))
        return SK_NODE_FAIL(node, err, "the file's full path is not UTF-8; rename it");
    node->text = SK_TRY_ALLOC(sk_arena_copy(job->arena, path), err);
    node->is_path = true;
    if (job->file_count < SK_MAX_JOB_FILES)
        job->files[job->file_count++] = node->text;
    return SK_OK;
}

sk_status sk_job_text(const sk_job *job, const char **text, sk_error *err) {
    sk_text out = {0};
    sk_yaml_write(job->root, &out);
    *text = sk_text_keep(&out, job->arena);
    return *text ? SK_OK : SK_NO_MEMORY(err);
}
