/* skerry fit */
#include "problems/regression/fit.h"
#include "cli/cli.h"

/* key="value", in YAML. */
static const char *setting(const char *key, const char *value, sk_arena *arena) {
    sk_text text = {0};
    sk_text_add(&text, "%s=\"", key);
    for (const unsigned char *at = (const unsigned char *)value; *at; at++)
        sk_text_add(&text, *at < ' ' || *at == 0x7F || *at == '"' || *at == '\\' ? "\\x%02x" : "%c",
                    *at);
    sk_text_add(&text, "\"");
    return sk_text_keep(&text, arena);
}

sk_status sk_fit_settings(const sk_arguments *arguments, sk_arena *arena, sk_job_request *job,
                          sk_error *err) {
    const char *const given[][2] = {
        {"problem.data", arguments->file},     {"problem.target", arguments->target},
        {"problem.sigma", arguments->sigma},   {"problem.form", arguments->form},
        {"problem.groups", arguments->groups}, {"stop.time", arguments->time}};
    if (arguments->time && !strpbrk(arguments->time, "0123456789"))
        return SK_FAIL(err, SK_BAD_INPUT,
                       "--time is how long to search, as in 30s, not '%.40s'; for differential "
                       "equations, name the column of the time with --set problem.time=COLUMN",
                       arguments->time);
    const char **settings =
        SK_TRY_NEW(arena, const char *, SK_LENGTH(given) + arguments->setting_count, err);
    job->settings = settings;
    for (size_t i = 0; i < SK_LENGTH(given); i++)
        if (given[i][1])
            settings[job->setting_count++] =
                SK_TRY_ALLOC(setting(given[i][0], given[i][1], arena), err);
    for (uint32_t i = 0; i < arguments->setting_count; i++)
        settings[job->setting_count++] = arguments->settings[i];
    return SK_OK;
}

/* Standard input, or a shell's <(command). */
static bool is_nameless(const char *path) {
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdin") == 0 ||
           strncmp(path, "/dev/fd/", 8) == 0 || strncmp(path, "/proc/self/fd/", 14) == 0;
}

static sk_status fit(const sk_comm *comm, const sk_arguments *arguments, sk_arena *arena,
                     sk_error *err) {
    sk_job_request job = {.complete = sk_fit_choose};
    SK_TRY(sk_comm_agree(comm, sk_fit_settings(arguments, arena, &job, err), err));
    sk_arguments named = *arguments;
    if (!named.output && is_nameless(named.file))
        named.output = "fit.h5";
    return sk_run_and_print(comm, &named, job, arena, err);
}

const sk_command sk_fit_command = {"fit", "DATA", "find a formula for a column of a table",
                                   SK_FLAG_TARGET | SK_FLAG_SIGMA | SK_FLAG_FORM | SK_FLAG_GROUPS |
                                       SK_FLAG_TIME | SK_RUN_FLAGS,
                                   .run_on_ranks = fit};
