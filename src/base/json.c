#include "base/json.h"

#include <math.h>
#include <stdlib.h>

/* Verbatim JSON is a string that begins with a zero byte, as no user's text can. */
static const char verbatim_start[] = "\"\\u0000";

json_t *sk_json_string(const char *text) {
    char *copy = strdup(text);
    for (char *at = copy; at && *at; at += sk_utf8_length(at))
        if (sk_utf8_length(at) == 0)
            *at = '?';
    json_t *string = json_string(copy);
    free(copy);
    return string;
}

json_t *sk_json_verbatim(sk_text *text) {
    SK_SCOPED(sk_text) marked = {.failed = text->failed};
    sk_text_append(&marked, "", 1);
    sk_text_append(&marked, sk_text_get(text), text->length);
    sk_text_free(text);
    return marked.failed ? NULL : json_stringn(marked.data, marked.length);
}

json_t *sk_json_real(double value) {
    sk_text digits = {0};
    sk_text_add_number(&digits, value, false);
    if (!strpbrk(sk_text_get(&digits), ".e"))
        sk_text_add(&digits, ".0");
    return sk_json_verbatim(&digits);
}

json_t *sk_json_number(double value) {
    if (fabs(value) < 0x1p53 && value == floor(value))
        return json_integer((json_int_t)value);
    return isfinite(value) ? sk_json_real(value) : json_null();
}

static void drop(json_t **container) {
    json_decref(*container);
    *container = NULL;
}

void sk_json_append(json_t **list, json_t *value) {
    if (json_array_append_new(*list, value) != 0)
        drop(list);
}

void sk_json_set(json_t **object, const char *key, json_t *value) {
    if (json_object_set_new(*object, key, value) != 0)
        drop(object);
}

void sk_json_write(sk_text *out, json_t *value, size_t flags) {
    char *dumped = json_dumps(value, flags | JSON_ENCODE_ANY);
    json_decref(value);
    out->failed |= !dumped;
    if (!dumped)
        return;
    const char *at = dumped;
    for (const char *start; (start = strstr(at, verbatim_start)); at++) {
        sk_text_append(out, at, (size_t)(start - at));
        for (at = start + strlen(verbatim_start); *at != '"'; at++)
            sk_text_append(out, at += *at == '\\', 1);
    }
    sk_text_append(out, at, strlen(at));
    free(dumped);
}

const char *sk_json_text(json_t *value, sk_arena *arena) {
    sk_text text = {0};
    sk_json_write(&text, value, 0);
    return sk_text_keep(&text, arena);
}
