/* The functions that programs are made of, and their numbers. Genomes store a number in six bits.
 */
#ifndef SK_BASE_FUNCTIONS_H
#define SK_BASE_FUNCTIONS_H

#include "base/functions/float32.h"
#include "base/functions/table.h"

#include <assert.h>

#define SK_FUNCTION_ID(id, ...) id,
typedef enum { SK_FUNCTIONS(SK_FUNCTION_ID) SK_FUNCTION_COUNT } sk_function;

/* Shorthands. A CGP node of one of these kinds runs as a built-in function, with the node's own
 * constant or 1 as an operand. */
enum {
    SK_FIRST_SHORTHAND = 32,
    SK_NOP = SK_FIRST_SHORTHAND,
    SK_RECIP,
    SK_ITERATION,
    SK_CONST,
    SK_ADD_CONST,
    SK_SUB_CONST,
    SK_MUL_CONST,
    SK_DIV_CONST
};

static_assert((int)SK_FUNCTION_COUNT <= (int)SK_FIRST_SHORTHAND,
              "there may be 32 built-in functions: more need a new format for stored genomes");

/* Gates, whose values are true or false. if(a, b, c) is b where a is true, and else c. While a tree
 * is lowered, that is written as SK_SELECT(a, SK_BRANCHES(b, c)). */
enum {
    SK_FIRST_GATE = 40,
    SK_AND = SK_FIRST_GATE,
    SK_OR,
    SK_NAND,
    SK_NOR,
    SK_XOR,
    SK_NOT,
    SK_IF,
    SK_BRANCHES,
    SK_SELECT
};

/* These two occur in formulas, and never in genomes. ifneg(t, a, b) is a if t < 0, and else b; the
 * steps of register listings call it. The other rounds its operand, and is for the exports. */
enum { SK_IF_NEGATIVE = SK_SELECT + 1, SK_TO_FLOAT32 };

/* The numbers of the functions that a job defines: first those of one operand, then of two. */
enum {
    SK_OWN_EACH = 6,
    SK_USER_FUNCTIONS = 2 * SK_OWN_EACH,
    SK_FIRST_USER_FUNCTION = 64 - SK_USER_FUNCTIONS
};

/* A set of functions has bit f for function f. */
typedef uint64_t sk_function_set;

#define SK_IF_HAS_TRAIT(id, name, operands, price, traits, ...)                                    \
    | (sk_function_set)(((traits)&trait) != 0) << (id)

/* For any function's number. Only the built-in ones have traits. */
SK_INLINE bool sk_function_is(uint32_t function, sk_trait trait) {
    return (0 SK_FUNCTIONS(SK_IF_HAS_TRAIT)) >> function & 1;
}

/* The functions that are SK_CHEAP, as a constant. */
#define SK_IF_CHEAP(id, name, operands, price, traits, ...)                                        \
    | (sk_function_set)(((traits)&SK_CHEAP) != 0) << (id)
static const sk_function_set SK_ARITHMETIC = 0 SK_FUNCTIONS(SK_IF_CHEAP);

#define SK_FUNCTION_RANGE(first, last)                                                             \
    (((sk_function_set)2 << (last)) - ((sk_function_set)1 << (first)))
#define SK_SHORTHANDS SK_FUNCTION_RANGE(SK_FIRST_SHORTHAND, SK_DIV_CONST)
#define SK_GATES SK_FUNCTION_RANGE(SK_FIRST_GATE, SK_IF)
#define SK_ANY_FUNCTION (~(sk_function_set)0)

#define SK_FUNCTION_IF_BINARY(id, name, operands, ...) | (sk_function_set)((operands) == 2) << (id)

/* For a function that is known to have one operand or two. */
SK_INLINE uint32_t sk_function_arity(uint32_t function) {
    const sk_function_set others = SK_FUNCTION_RANGE(SK_AND, SK_XOR) |
                                   SK_FUNCTION_RANGE(SK_BRANCHES, SK_SELECT) |
                                   ~(sk_function_set)0 << (SK_FIRST_USER_FUNCTION + SK_OWN_EACH);
    return 1 + (uint32_t)((others SK_FUNCTIONS(SK_FUNCTION_IF_BINARY)) >> function & 1);
}

/* For any function that a genome can hold. */
SK_INLINE uint32_t sk_operand_count(uint32_t function) {
    return function == SK_IF                                  ? 3
           : function == SK_CONST || function == SK_ITERATION ? 0
                                                              : sk_function_arity(function);
}

SK_INLINE bool sk_is_gate(uint32_t function) { return SK_GATES >> function & 1; }

#define SK_FUNCTION_CASE(id, name, operands, price, traits, value, ...)                            \
    case id:                                                                                       \
        return value;

/* A function of one operand ignores `b`. */
SK_INLINE sk_real sk_function_apply(uint32_t function, sk_real a, sk_real b) {
    switch (function) {
        SK_FUNCTIONS(SK_FUNCTION_CASE)
    default:
        return a;
    }
}

/* By number; NULL for a number that no function has. */
SK_C_LINKAGE const char *const sk_function_names[SK_FIRST_USER_FUNCTION];

#endif
