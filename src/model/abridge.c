#include "model/abridge.h"

#include "base/notation.h"

#include <ctype.h>
#include <stdlib.h>

/* Adds the name, number or other character at the start of `at`, and gives what follows it. */
static const char *add_token(sk_text *out, const char *at) {
    if (isdigit((unsigned char)*at)) {
        char *end;
        const double number = strtod(at, &end);
        sk_text_add(out, number >= 1e4 && number < 1e7 ? "%.0f" : "%.4g", number);
        return end;
    }
    const char *end = sk_token_end(at);
    sk_text_append(out, at, (size_t)(end - at));
    return end;
}

/* The bytes of the first `count` characters. */
static size_t bytes_of(const char *text, size_t count) {
    size_t length = 0;
    while (text[length] && ((text[length] & 0xC0) == 0x80 || count-- > 0))
        length++;
    return length;
}

void sk_model_abridge(sk_text *out, const char *text, size_t width) {
    SK_SCOPED(sk_text) whole = {0};
    while (*(text += strspn(text, " \n"))) {
        const char *end = text + strcspn(text, "\n");
        if (end[-1] == ':') { /* a heading */
            text = end;
            continue;
        }
        sk_text_add(&whole, "%s", whole.length ? "; " : "");
        while (text < end)
            text = add_token(&whole, text);
    }
    const char *line = sk_text_get(&whole);
    const bool cut = line[bytes_of(line, width)];
    sk_text_append(out, line, bytes_of(line, cut ? width - 3 : width));
    sk_text_add(out, "%s", cut ? "..." : "");
    out->failed |= whole.failed;
}
