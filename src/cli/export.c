/* skerry export */
#include "model/export/export.h"
#include "cli/cli.h"
#include "problems/stored_model.h"

static const struct {
    const char *name;
    sk_status (*write)(const sk_export *to);
} languages[] = {{"c", sk_export_c},
                 {"python", sk_export_python},
                 {"sympy", sk_export_sympy},
                 {"latex", sk_export_latex},
                 {"dot", sk_export_dot}};

static sk_status draw(const sk_arguments *arguments, sk_text *text, sk_arena *arena,
                      sk_error *err) {
    sk_summary summary;
    sk_stored_job stored;
    if (arguments->model)
        return SK_FAIL(err, SK_BAD_INPUT, "a nesting has one layout; leave out --model");
    SK_TRY(sk_summary_read(&summary, arena, arguments->file, err));
    SK_TRY(sk_read_stored_job(&summary, arguments->file, arena, &stored, err));
    if (stored.problem->draw && stored.problem->draw(&summary.values, text))
        return SK_OK;
    return SK_FAIL(err, SK_BAD_INPUT,
                   "--to svg draws a nesting, and %s holds none; --to dot draws a model",
                   arguments->file);
}

static sk_status translate(const sk_arguments *arguments, sk_text *text, sk_arena *arena,
                           sk_error *err) {
    if (!arguments->language)
        return SK_FAIL(err, SK_BAD_INPUT, "export needs a language: --to " SK_LANGUAGES);
    const bool with_errors = arguments->given & SK_FLAG_ERRORS;
    if (with_errors && strcmp(arguments->language, "latex") != 0)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "--errors is for --to latex; C and Python always have them, in a comment");
    if (strcmp(arguments->language, "svg") == 0)
        return draw(arguments, text, arena, err);
    size_t chosen = 0;
    while (strcmp(languages[chosen].name, arguments->language) != 0)
        if (++chosen == SK_LENGTH(languages))
            return SK_FAIL(err, SK_BAD_INPUT, "--to must be " SK_LANGUAGES ", not '%s'",
                           arguments->language);
    sk_stored_model stored;
    SK_TRY(sk_load_model(&stored, arguments->file, arguments->model, arena, err));
    sk_fitted_form *forms;
    uint32_t count;
    SK_TRY(sk_load_forms(&stored, arena, &forms, &count, err));
    if (with_errors && !forms->text)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "the model in %s has no fitted constants; leave out --errors",
                       arguments->file);
    return (with_errors ? sk_export_latex_errors : languages[chosen].write)(
        &(sk_export){text, &stored.model, arena, &sk_terminal, err, forms, count});
}

static sk_status write_model(const sk_arguments *arguments, FILE *file, sk_arena *arena,
                             sk_error *err) {
    SK_SCOPED(sk_text) text = {0};
    SK_TRY(translate(arguments, &text, arena, err));
    return sk_print_text(&text, file, err);
}

static sk_status export(const sk_arguments *arguments, sk_arena *arena, sk_error *err) {
    return sk_write_answer(write_model, arguments, arena, err);
}

const sk_command sk_export_command = {
    "export", "RESULT.h5", "print a model in another language, or draw a nesting",
    SK_FLAG_TO | SK_FLAG_ERRORS | SK_FLAG_MODEL | SK_FLAG_ANSWER | SK_FLAG_FORCE, .run = export};
