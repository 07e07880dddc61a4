/* Building formulas from others. */
#ifndef SK_MODEL_SUBSTITUTE_H
#define SK_MODEL_SUBSTITUTE_H

#include "base/notation.h"

/* A formula that is being written. Zeroed, it is empty. Running out of memory shows at the end. */
typedef struct {
    sk_text bytes;
} sk_terms;

void sk_terms_append(sk_terms *terms, sk_expression formula);
void sk_terms_add_name(sk_terms *terms, uint32_t name);
void sk_terms_add_number(sk_terms *terms, double number);
void sk_terms_add_call(sk_terms *terms, uint32_t function);

/* Frees the terms, and gives a copy in the arena. */
sk_status sk_terms_keep(sk_terms *terms, sk_arena *arena, sk_expression *formula, sk_error *err);

/* The subtree that ends with this term, which it shares with its formula. */
static inline sk_expression sk_subtree_of(const sk_term *last) {
    const sk_term *first = sk_operand_start(last);
    return (sk_expression){(sk_term *)first, (uint32_t)(last - first) + 1};
}

/* Makes the formula a copy, in the arena, with `with[i]` in place of the name `first` + i. */
sk_status sk_substitute(sk_expression *formula, uint32_t first, const sk_expression *with,
                        uint32_t count, sk_arena *arena, sk_error *err);

/* The same with one term for each name. */
sk_status sk_substitute_terms(sk_expression *formula, uint32_t first, const sk_term *with,
                              uint32_t count, sk_arena *arena, sk_error *err);

#endif
