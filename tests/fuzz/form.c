/* An input is a form. One that parses has whole formulas, whose names all exist. */
#include "data/written_form.h"
#include "fuzz.h"

static void check(const sk_written_form *form, sk_expression formula) {
    uint32_t depth = 0;
    for (const sk_term *term = formula.terms; term < formula.terms + formula.count; term++) {
        REQUIRE(depth >= sk_term_arity(term));
        depth += 1 - sk_term_arity(term);
        REQUIRE(term->kind != SK_TERM_NAME || term->index < form->name_count ||
                term->index - SK_FIRST_CALL < form->call_count);
    }
    REQUIRE(depth == 1);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    sk_arena arena = {0};
    sk_error err = {""};
    sk_written_form form;
    const char *text = sk_arena_text(&arena, (const char *)bytes, size);
    if (sk_written_form_parse(&form, &arena, text, &err) == SK_OK) {
        check(&form, form.right);
        if (form.left.count)
            check(&form, form.left);
        for (const sk_written_call *call = form.calls; call < form.calls + form.call_count; call++)
            for (uint32_t i = 0; i < call->count; i++)
                check(&form, call->arguments[i]);
    } else {
        REQUIRE(*err.message);
    }
    sk_arena_free(&arena);
    return 0;
}
