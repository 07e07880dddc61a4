#include "model/substitute.h"

void sk_terms_append(sk_terms *terms, sk_expression formula) {
    sk_text_append(&terms->bytes, (const char *)formula.terms, formula.count * sizeof(sk_term));
}

void sk_terms_add_name(sk_terms *terms, uint32_t name) {
    sk_terms_append(terms, (sk_expression){&(sk_term){SK_TERM_NAME, name, 0}, 1});
}

void sk_terms_add_number(sk_terms *terms, double number) {
    sk_terms_append(terms, (sk_expression){&(sk_term){SK_TERM_NUMBER, 0, number}, 1});
}

void sk_terms_add_call(sk_terms *terms, uint32_t function) {
    sk_terms_append(terms, (sk_expression){&(sk_term){SK_TERM_FUNCTION, function, 0}, 1});
}

sk_status sk_terms_keep(sk_terms *terms, sk_arena *arena, sk_expression *formula, sk_error *err) {
    SK_SCOPED(sk_text) bytes = terms->bytes;
    const size_t count = bytes.length / sizeof(sk_term);
    *terms = (sk_terms){0};
    if (bytes.failed)
        return SK_NO_MEMORY(err);
    *formula = (sk_expression){SK_TRY_NEW(arena, sk_term, count, err), (uint32_t)count};
    memcpy(formula->terms, sk_text_get(&bytes), bytes.length);
    return SK_OK;
}

sk_status sk_substitute(sk_expression *formula, uint32_t first, const sk_expression *with,
                        uint32_t count, sk_arena *arena, sk_error *err) {
    sk_terms out = {0};
    for (sk_term *term = formula->terms; term < formula->terms + formula->count; term++)
        sk_terms_append(&out, term->kind == SK_TERM_NAME && term->index - first < count
                                  ? with[term->index - first]
                                  : (sk_expression){term, 1});
    return sk_terms_keep(&out, arena, formula, err);
}

sk_status sk_substitute_terms(sk_expression *formula, uint32_t first, const sk_term *with,
                              uint32_t count, sk_arena *arena, sk_error *err) {
    SK_TRY(sk_substitute(formula, 0, NULL, 0, arena, err));
    for (sk_term *term = formula->terms; term < formula->terms + formula->count; term++)
        if (term->kind == SK_TERM_NAME && term->index - first < count)
            *term = with[term->index - first];
    return SK_OK;
}
