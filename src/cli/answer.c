/* Where a command writes its answer: standard output, or the file that -o names. */
#include "cli/cli.h"

#include "record/output.h"

#include <stdlib.h>

static sk_status claim(sk_output *output, const sk_arguments *arguments, sk_error *err) {
    const char *const inputs[] = {arguments->file, sk_data_path(arguments)};
    SK_TRY(sk_output_claim(output, arguments->output, true, inputs, arguments->data ? 2 : 1, err));
    if (output->exists && !(arguments->given & SK_FLAG_FORCE))
        return SK_FAIL(err, SK_BAD_INPUT,
                       "%s exists; choose another name with -o, or add --force to replace it",
                       arguments->output);
    return SK_OK;
}

static sk_status write_file(sk_output *output, sk_answer_writer write,
                            const sk_arguments *arguments, sk_arena *arena, sk_error *err) {
    char *bytes = NULL;
    size_t count = 0;
    FILE *file = SK_TRY_ALLOC(open_memstream(&bytes, &count), err);
    sk_status status = write(arguments, file, arena, err);
    const bool failed = ferror(file);
    if ((fclose(file) != 0 || failed) && status == SK_OK)
        status = SK_NO_MEMORY(err);
    if (status == SK_OK)
        status = sk_output_put(output, bytes, count, err);
    free(bytes);
    return status;
}

sk_status sk_write_answer(sk_answer_writer write, const sk_arguments *arguments, sk_arena *arena,
                          sk_error *err) {
    const char *path = arguments->output;
    if (!path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
        return write(arguments, stdout, arena, err);
    SK_RELEASED_BY(sk_output_release) sk_output output = {0};
    SK_TRY(claim(&output, arguments, err));
    return write_file(&output, write, arguments, arena, err);
}
