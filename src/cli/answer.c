#include "cli/answer.h"

#include <stdlib.h>

sk_status sk_answer_open(sk_answer_file *answer, const sk_arguments *arguments, sk_error *err) {
    *answer = (sk_answer_file){.file = stdout};
    const char *path = arguments->output;
    if (!path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
        return SK_OK;
    const char *const inputs[] = {arguments->file, sk_data_path(arguments)};
    SK_TRY(sk_output_claim(&answer->output, path, true, inputs, arguments->data ? 2 : 1, err));
    if (answer->output.exists && !(arguments->given & SK_FLAG_FORCE))
        return SK_FAIL(err, SK_BAD_INPUT,
                       "%s exists; choose another name with -o, or add --force to replace it",
                       path);
    answer->file = open_memstream(&answer->bytes, &answer->count);
    return answer->file ? SK_OK : SK_NO_MEMORY(err);
}

sk_status sk_answer_close(sk_answer_file *answer, sk_status status, sk_error *err) {
    if (answer->file && answer->file != stdout) {
        const bool failed = ferror(answer->file);
        if ((fclose(answer->file) != 0 || failed) && status == SK_OK)
            status = SK_NO_MEMORY(err);
        if (status == SK_OK)
            status = sk_output_put(&answer->output, answer->bytes, answer->count, err);
    }
    free(answer->bytes);
    sk_output_release(&answer->output);
    return status;
}
