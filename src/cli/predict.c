/* skerry predict */
#include "cli/cli.h"
#include "problems/stored_model.h"

/* A number from 50 is a percentage too. */
static sk_status read_level(const char *text, double *level, sk_error *err) {
    *level = 0;
    if (!text)
        return SK_OK;
    const bool is_number = sk_parse_share(text, level);
    *level /= *level >= 50 && !strchr(text, '%') ? 100 : 1;
    if (is_number && *level > 0 && *level < 1)
        return SK_OK;
    return SK_FAIL(err, SK_BAD_INPUT,
                   "--interval must be a share above 0 and below 1, such as 95%% or 0.95, not '%s'",
                   text);
}

static sk_status write_predictions(const sk_arguments *arguments, FILE *file, sk_arena *arena,
                                   sk_error *err) {
    sk_stored_model stored;
    sk_stored_job job;
    double level;
    SK_TRY(read_level(arguments->interval, &level, err));
    SK_TRY(sk_load_model(&stored, arguments->file, arguments->model, arena, err));
    SK_TRY(sk_read_stored_job(&stored.summary, arguments->file, arena, &job, err));
    const sk_prediction request = {&stored,
                                   &job.job,
                                   sk_data_path(arguments),
                                   arguments->settings,
                                   arguments->setting_count,
                                   arguments->given & SK_FLAG_PROBABILITIES,
                                   file,
                                   arguments->given & SK_FLAG_QUIET ? NULL : &sk_terminal,
                                   level,
                                   .sigma = arguments->sigma};
    return sk_apply_model(job.problem, &request, arena, err);
}

static sk_status predict(const sk_arguments *arguments, sk_arena *arena, sk_error *err) {
    return sk_write_answer(write_predictions, arguments, arena, err);
}

const sk_command sk_predict_command = {
    "predict", "RESULT.h5 DATA", "print a model's predictions for a table, as CSV, or filter a PNG",
    SK_FLAG_ANSWER | SK_FLAG_FORCE | SK_FLAG_MODEL | SK_FLAG_PROBABILITIES | SK_FLAG_INTERVAL |
        SK_FLAG_SIGMA | SK_FLAG_SET | SK_FLAG_QUIET,
    .run = predict};
