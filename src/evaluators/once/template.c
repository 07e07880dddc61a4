#include "evaluators/once/template.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_NAME = 255 };

static void add_value(sk_text *out, json_t *value) {
    for (size_t i = 0; i < json_array_size(value); i++) {
        sk_text_append(out, " ", i > 0);
        add_value(out, json_array_get(value, i));
    }
    if (json_is_array(value))
        return;
    sk_text json = {0}; /* a real is a string to Jansson, and only its JSON tells them apart */
    sk_json_write(&json, json_incref(value), 0);
    sk_text_add(out, "%s",
                *sk_text_get(&json) == '"' ? json_string_value(value) : sk_text_get(&json));
    out->failed |= json.failed;
    sk_text_free(&json);
}

static sk_status unknown(const char *name, json_t *values, sk_error *err) {
    sk_speller speller = {.wanted = name};
    for (void *at = json_object_iter(values); at; at = json_object_iter_next(values, at))
        sk_speller_offer(&speller, json_object_iter_key(at));
    return speller.nearest
               ? SK_FAIL(err, SK_BAD_INPUT,
                         "{%s} names no parameter; did you mean {%s}? To keep it, write {{%s}}",
                         name, speller.nearest, name)
               : SK_FAIL(err, SK_BAD_INPUT, "{%s} names no parameter; to keep it, write {{%s}}",
                         name, name);
}

sk_status sk_template_fill(const char *text, json_t *values, json_t *used, sk_text *out,
                           sk_error *err) {
    const char *rest = text;
    for (const char *open = text; (open = strchr(open, '{')); open++) {
        const char *close = open + 1 + strcspn(open + 1, "{}\n");
        if (*close != '}' || close - open > LONGEST_NAME || (open > text && open[-1] == '$'))
            continue;
        char name[LONGEST_NAME + 1];
        snprintf(name, sizeof name, "%.*s", (int)(close - open - 1), open + 1);
        json_t *value = json_object_get(values, name);
        if (!value && fnmatch("[A-Za-z_]*([A-Za-z0-9_])", name, FNM_EXTMATCH) != 0)
            continue;
        const bool is_doubled = open > rest && open[-1] == '{' && close[1] == '}';
        if (!value && !is_doubled)
            return unknown(name, values, err);
        sk_text_append(out, rest, (size_t)(open - rest));
        rest = close + 1;
        if (is_doubled)
            sk_text_add(out, "%s", name);
        else
            add_value(out, value);
        out->failed |= used && !is_doubled && json_object_set(used, name, value) != 0;
    }
    sk_text_add(out, "%s", rest);
    return out->failed ? SK_NO_MEMORY(err) : SK_OK;
}
