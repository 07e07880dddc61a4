/* skerry predict, for an image filter */
#include "cli/model.h"
#include "model/filter.h"

#include <unistd.h>

sk_status sk_predict_image(const sk_stored_model *stored, const sk_arguments *arguments, FILE *file,
                           sk_arena *arena, sk_error *err) {
    if (arguments->given & (SK_FLAG_PROBABILITIES | SK_FLAG_SET))
        return SK_FAIL(err, SK_BAD_INPUT,
                       "--probabilities and --set are for tables, and %s filters images",
                       arguments->file);
    if (file == stdout && isatty(STDOUT_FILENO))
        return SK_FAIL(err, SK_BAD_INPUT, "%s filters images; name a file for the new one, with -o",
                       arguments->file);
    sk_image image, filtered;
    sk_text bytes = {0};
    SK_TRY(sk_image_read(&image, sk_data_path(arguments), arena, err));
    SK_TRY(sk_filter_image(&stored->model, *stored->radius, &image, image.shape.depth, arena,
                           &filtered, err));
    const sk_status status = sk_image_encode(&filtered, &bytes, err);
    if (status == SK_OK)
        fwrite(bytes.data, 1, bytes.length, file);
    sk_text_free(&bytes);
    return status;
}
