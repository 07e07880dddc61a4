/* A job: its file, with the changes from the command line.
 *
 * As each part reads its keys (keys.h), defaults are filled in and paths made absolute, so that the
 * tree ends as the resolved job. */
#ifndef SK_JOB_JOB_H
#define SK_JOB_JOB_H

#include "job/node.h"

enum { SK_MAX_JOB_FILES = 16 };

typedef struct {
    sk_arena *arena;    /* holds the tree, and all that is read from it */
    const char *name;   /* for messages */
    const char *folder; /* that paths are relative to */
    sk_node *root;
    const char *files[SK_MAX_JOB_FILES]; /* the job and the inputs that it names */
    uint32_t file_count;
    const char *unsaved; /* NULL, or the result's path of a run that it resumes, which has none */
    struct sk_pipes *pipes; /* keeps what its readers take from pipes; may be NULL */
} sk_job;

/* Whether a file is meant as a job: by its name, or by a section's key in its first bytes, which
 * `start` holds as a string. */
bool sk_looks_like_job(const char *path, const char *start);

sk_status sk_job_from_file(sk_job *job, sk_arena *arena, const char *path, sk_error *err);

/* Paths in the text are relative to the working directory. */
sk_status sk_job_from_text(sk_job *job, sk_arena *arena, const char *name, const char *text,
                           sk_error *err);

/* Applies "key.path=value", where the value is YAML; `null` takes the key away. */
sk_status sk_job_set(sk_job *job, const char *setting, sk_error *err);

/* The value at "key.path", or NULL. */
sk_node *sk_job_find(const sk_job *job, const char *path);

/* Sets "key.path" as a default, unless the job has it, if only as null. */
sk_status sk_job_suggest(sk_job *job, const char *path, const char *value, sk_error *err);

/* Gives `key` a value, in YAML, that the user did not write. `key` is not copied. */
sk_status sk_job_fill(sk_job *job, sk_node *map, const char *key, const char *value, sk_error *err);

/* Turns a scalar into the absolute path of an input. A path from --set is looked for in the working
 * directory before the job's folder. `-` is standard input, and a leading ~ is as in a shell. */
sk_status sk_job_resolve_path(sk_job *job, sk_node *node, sk_error *err);

/* The path with a leading ~ or ~user replaced, in the arena; NULL when memory runs out. */
const char *sk_expand_home(const char *path, sk_arena *arena);

/* Gives the job a stored job's value for one key, unless it has its own. */
sk_status sk_job_inherit_key(sk_job *job, const sk_job *stored, const char *path, sk_error *err);

/* Whether the job has this scalar at the path. */
bool sk_job_says(const sk_job *job, const char *path, const char *value);

/* The job as it now stands, as YAML in the job's arena. */
sk_status sk_job_text(const sk_job *job, const char **text, sk_error *err);

#endif
