/* The constants and their errors, as a comment in code. */
#include "model/export/code.h"

/* Whether a space must part two characters, lest they end a comment of C, or start one, or make a
 * trigraph. */
static bool clash(char first, char second) {
    return (first == '*' && second == '/') || (first == '/' && second == '*') ||
           (first == '?' && second == '?');
}

static void add_lines(sk_text *out, const char *text, const char *margin) {
    for (const char *at = text; *at; at++) {
        if (at == text || at[-1] == '\n')
            sk_text_add(out, "%s ", margin);
        const bool is_safe = *at == '\n' || ((unsigned char)*at >= ' ' && *at != '\\');
        sk_text_add(out, clash(at[0], at[1]) ? "%c " : "%c", is_safe ? *at : ' ');
    }
}

void sk_code_comment_constants(const sk_export *to, const char *open, const char *margin,
                               const char *close) {
    SK_SCOPED(sk_text) text = {0};
    for (uint32_t k = 0; k < to->form_count; k++) {
        if (to->form_count > 1 && to->forms[k].count)
            sk_text_add(&text, "%-12s%s\n", "target", sk_target_name(to->model->schema, k));
        if (to->forms[k].count)
            sk_fitted_form_write(&to->forms[k], &text);
    }
    to->out->failed |= text.failed;
    if (!text.length)
        return;
    sk_text_add(to->out, "%s The fitted constants, with their standard errors:\n", open);
    add_lines(to->out, sk_text_get(&text), margin);
    sk_text_add(to->out, "%s", close);
}
