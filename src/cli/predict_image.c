/* skerry predict, for an image filter */
#include "cli/model.h"
#include "model/filter.h"
#include "record/output.h"

#include <unistd.h>

static sk_status check_arguments(const sk_arguments *arguments, sk_error *err) {
    if (arguments->given & (SK_FLAG_PROBABILITIES | SK_FLAG_SET))
        return SK_FAIL(err, SK_BAD_INPUT,
                       "--probabilities and --set are for tables, and %s filters images",
                       arguments->file);
    if (!arguments->output && isatty(STDOUT_FILENO))
        return SK_FAIL(err, SK_BAD_INPUT, "%s filters images; name a file for the new one, with -o",
                       arguments->file);
    if (arguments->output && !(arguments->given & SK_FLAG_FORCE) &&
        access(arguments->output, F_OK) == 0)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "%s exists; choose another name with -o, or add --force to replace it",
                       arguments->output);
    return SK_OK;
}

static sk_status write_file(const sk_arguments *arguments, const sk_text *bytes, sk_error *err) {
    const char *const inputs[] = {arguments->file, arguments->data};
    sk_output output;
    sk_status status = sk_output_claim(&output, arguments->output, arguments->given & SK_FLAG_FORCE,
                                       inputs, SK_LENGTH(inputs), err);
    if (status == SK_OK)
        status = sk_output_put(&output, bytes->data, bytes->length, err);
    sk_output_release(&output);
    return status;
}

sk_status sk_predict_image(const sk_stored_model *stored, const sk_arguments *arguments,
                           sk_arena *arena, sk_error *err) {
    sk_image image, filtered;
    sk_text bytes = {0};
    SK_TRY(check_arguments(arguments, err));
    SK_TRY(sk_image_read(&image, arguments->data, arena, err));
    SK_TRY(sk_filter_image(&stored->model, *stored->radius, &image, image.shape.depth, arena,
                           &filtered, err));
    sk_status status = sk_image_encode(&filtered, &bytes, err);
    if (status == SK_OK && arguments->output)
        status = write_file(arguments, &bytes, err);
    else if (status == SK_OK)
        fwrite(bytes.data, 1, bytes.length, stdout);
    sk_text_free(&bytes);
    return status;
}
