#include "base/notation.h"

#include "base/functions.h"

#include <ctype.h>

enum { NEGATIVE, SUM, PRODUCT, ATOM }; /* how tightly a term binds */

size_t sk_plain_name_length(const char *text) {
    const unsigned char *at = (const unsigned char *)text;
    size_t length = 0;
    while (at[length] == '_' || at[length] >= 0x80 || isalpha(at[length]) ||
           (length && isdigit(at[length])))
        length++;
    return length;
}

static int binding(const sk_term *term) {
    if (term->kind == SK_TERM_NUMBER)
        return signbit(term->number) ? NEGATIVE : ATOM;
    if (term->kind == SK_TERM_NAME || term->index > SK_DIV)
        return ATOM;
    return term->index <= SK_SUB ? SUM : PRODUCT;
}

/* The last term of the operand before the one that ends at `last`. */
static const sk_term *previous_operand(const sk_term *last) {
    for (uint32_t open = 1; open > 0; last--)
        open = open - 1 + (last->kind == SK_TERM_FUNCTION ? sk_function_arity(last->index) : 0);
    return last;
}

static void write_term(sk_text *out, const sk_term *term, const char *const *names, int needed) {
    const int own = binding(term);
    sk_text_add(out, "%s", own < needed ? "(" : "");
    if (term->kind == SK_TERM_NUMBER) {
        sk_text_add_number(out, term->number, true);
    } else if (term->kind == SK_TERM_NAME) {
        const char *name = names[term->index];
        sk_text_add(out, name[sk_plain_name_length(name)] ? "`%s`" : "%s", name);
    } else if (own != ATOM) {
        write_term(out, previous_operand(term - 1), names, own);
        sk_text_add(out, " %c ", "+-*/"[term->index]);
        write_term(out, term - 1, names, own + 1);
    } else {
        sk_text_add(out, "%s(", sk_function_names[term->index]);
        if (sk_function_arity(term->index) == 2) {
            write_term(out, previous_operand(term - 1), names, NEGATIVE);
            sk_text_add(out, ", ");
        }
        write_term(out, term - 1, names, NEGATIVE);
        sk_text_add(out, ")");
    }
    sk_text_add(out, "%s", own < needed ? ")" : "");
}

void sk_write_formula(sk_text *out, const sk_term *terms, uint32_t count,
                      const char *const *names) {
    write_term(out, terms + count - 1, names, NEGATIVE);
}
