#include "record/migrations/migrations.h"

const char sk_former_groups[] = "best front details workers train test estimate target_met "
                                "compiled seconds search problem";

static bool from_format_1(sk_values *values) {
    sk_values_put_number(values, "search/fitness", sk_values_number(values, "best/fitness"));
    return true;
}

/* A name could be in another encoding, if it had the look of UTF-8. Its invalid bytes become
 * question marks. No release stored a byte above F4. */
static bool mend(char *text) {
    for (size_t length; *text; text += SK_MAX(length, 1)) {
        if ((unsigned char)*text > 0xF4)
            return false;
        if (!(length = sk_utf8_length(text)))
            *text = '?';
    }
    return true;
}

/* An array of bytes is a series of names, each ended by a zero. */
static bool mend_all(const sk_value *value) {
    char *bytes = value->data;
    bool is_mended = true;
    if (value->is_text)
        for (uint64_t i = 0; i < value->rows; i++)
            is_mended &= mend((char *)sk_value_text_at(value, i));
    else if (value->type == SK_U8 && value->rows && !bytes[value->rows - 1])
        for (uint64_t i = 0; i < value->rows; i += strlen(bytes + i) + 1)
            is_mended &= mend(bytes + i);
    SK_EACH_MEMBER (member, value)
        is_mended &= mend_all(member);
    return is_mended;
}

static bool from_format_2(sk_values *values) {
    static const char *const meant[][2] = {{"math", "exact"},
                                           {"evaluator", "interpret"},
                                           {"goal", "minimise"},
                                           {"solutions", "models"}};
    for (size_t i = 0; i < SK_LENGTH(meant); i++)
        if (!sk_values_find(values, meant[i][0]))
            sk_values_put_text(values, meant[i][0], meant[i][1]);
    return mend_all(&values->root);
}

/* Each takes the values to the next format, or gives false if they are damaged. */
static bool (*const steps[])(sk_values *) = {[1] = from_format_1, [2] = from_format_2};
_Static_assert(SK_LENGTH(steps) == SK_FORMAT_VERSION, "each older format needs its step");

sk_status sk_migrate_values(sk_values *values, uint32_t format, sk_error *err) {
    for (uint32_t from = format; from < SK_FORMAT_VERSION; from++)
        if (!steps[from](values))
            return SK_FAIL(err, SK_BAD_INPUT, "it is not as format %u had it", from);
    sk_job job;
    const char *text;
    bool changed = format < SK_FORMAT_VERSION;
    const sk_status parsed =
        sk_job_from_text(&job, values->arena, "its job", sk_values_text(values, "job"), err);
    if (parsed != SK_OK) /* in today's format, only resuming needs the job */
        return changed ? parsed : SK_OK;
    changed |= sk_lacks_migrated_key(&job, format);
    if (changed)
        SK_TRY(sk_migrate_job(&job, format, err));
    SK_TRY(sk_migrate_function_names(values, &job, &changed, err));
    if (!changed)
        return SK_OK;
    SK_TRY(sk_job_text(&job, &text, err));
    sk_values_put_text(values, "job", text);
    return values->failed ? SK_NO_MEMORY(err) : SK_OK;
}

/* Up to format 2, a formula such as sqrt(2) was a call, and never a way to write a constant. */
sk_status sk_parse_stored_model(const sk_summary *summary, sk_model *model, sk_arena *arena,
                                const sk_schema *schema, const char *text, sk_error *err) {
    return (summary->format_version <= 2 ? sk_model_parse_literally
                                         : sk_model_parse)(model, arena, schema, text, err);
}
