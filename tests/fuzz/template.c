/* An input is a template. Text with no brace stays as it is, and a value is never filled in again.
 */
#include "evaluators/once/template.h"

#include "fuzz.h"

#include <string.h>

static sk_status fill(const char *text, const char *value, sk_text *out) {
    json_t *values = json_pack("{ss s[ii]}", "x", value, "a list", 1, 2);
    sk_error err = {""};
    const sk_status status = sk_template_fill(text, values, NULL, out, &err);
    REQUIRE(status == SK_OK || *err.message);
    json_decref(values);
    return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    sk_arena arena = {0};
    const char *text = sk_arena_text(&arena, (const char *)bytes, size);
    sk_text plain = {0}, braced = {0};
    const sk_status status = fill(text, "abc", &plain);
    REQUIRE(fill(text, "{x}", &braced) == status);
    REQUIRE(plain.length == braced.length);
    REQUIRE(strchr(text, '{') || strcmp(sk_text_get(&plain), text) == 0);
    sk_text_free(&plain);
    sk_text_free(&braced);
    sk_arena_free(&arena);
    return 0;
}
