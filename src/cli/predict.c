/* skerry predict */
#include "cli/cli.h"
#include "problems/stored_model.h"

static sk_status write_predictions(const sk_arguments *arguments, FILE *file, sk_arena *arena,
                                   sk_error *err) {
    sk_stored_model stored;
    sk_stored_job job;
    SK_TRY(sk_load_model(&stored, arguments->file, arguments->model, arena, err));
    SK_TRY(sk_read_stored_job(&stored.summary, arguments->file, arena, &job, err));
    const sk_prediction request = {&stored,
                                   &job.job,
                                   sk_data_path(arguments),
                                   arguments->settings,
                                   arguments->setting_count,
                                   arguments->given & SK_FLAG_PROBABILITIES,
                                   file,
                                   arguments->given & SK_FLAG_QUIET ? NULL : &sk_terminal};
    return sk_apply_model(job.problem, &request, arena, err);
}

static sk_status predict(const sk_arguments *arguments, sk_arena *arena, sk_error *err) {
    return sk_write_answer(write_predictions, arguments, arena, err);
}

const sk_command sk_predict_command = {
    "predict", "RESULT.h5 DATA", "print a model's predictions for a table, as CSV, or filter a PNG",
    SK_FLAG_ANSWER | SK_FLAG_FORCE | SK_FLAG_MODEL | SK_FLAG_PROBABILITIES | SK_FLAG_SET |
        SK_FLAG_QUIET,
    .run = predict};
