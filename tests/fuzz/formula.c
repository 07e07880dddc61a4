/* An input is a formula. One that parses must evaluate. */
#include "data/formula.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static const char *const names[] = {"x", "y", "my col", "d\u00E9bit"};
    static const double inputs[] = {0.5, -3, 0, 1e300};
    sk_arena arena = {0};
    sk_error err = {""};
    sk_expression formula;
    const sk_vocabulary known = {names, .name_count = SK_LENGTH(names)};
    const char *text = sk_arena_text(&arena, (const char *)bytes, size);
    if (sk_expression_parse(&formula, &arena, text, &known, &err) == SK_OK)
        (void)sk_formula_value(formula, inputs, SK_NEW(&arena, double, formula.count));
    else
        REQUIRE(*err.message);
    sk_arena_free(&arena);
    return 0;
}
