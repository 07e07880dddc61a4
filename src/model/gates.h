/* Formulas of gates, worked out on 64 cases at once. */
#ifndef SK_MODEL_GATES_H
#define SK_MODEL_GATES_H

#include "base/gates.h"
#include "base/notation.h"

/* `names` has a word for each name, and `stack` has room for one for each term. */
static inline uint64_t sk_gates_value(sk_expression formula, const uint64_t *names,
                                      uint64_t *stack) {
    uint64_t *top = stack;
    for (const sk_term *term = formula.terms; term < formula.terms + formula.count; term++, top++) {
        top -= sk_term_arity(term);
        *top = term->kind == SK_TERM_NAME     ? names[term->index]
               : term->kind == SK_TERM_NUMBER ? 0 - (uint64_t)(term->number != 0)
                                              : sk_gate_apply(term->index, top);
    }
    return *stack;
}

#endif
