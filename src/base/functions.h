/* The functions that programs are made of. */
#ifndef SK_BASE_FUNCTIONS_H
#define SK_BASE_FUNCTIONS_H

#include "base/elementary.h"

/* X(identifier, name, operands, value). A function's place in this list is its number in stored
 * genomes: add to the end. */
#define SK_FUNCTIONS(X)                                                                            \
    X(SK_ADD, "add", 2, a + b)                                                                     \
    X(SK_SUB, "sub", 2, a - b)                                                                     \
    X(SK_MUL, "mul", 2, (a * b))                                                                   \
    X(SK_DIV, "div", 2, a / b)                                                                     \
    X(SK_PDIV, "pdiv", 2, sk_select(b == 0.0f, sk_splat(0.0f), a / b))                             \
    X(SK_SQRT, "sqrt", 1, sk_sqrt(a))                                                              \
    X(SK_SQUARE, "square", 1, (a * a))                                                             \
    X(SK_ABS, "abs", 1, sk_abs(a))                                                                 \
    X(SK_MINIMUM, "min", 2, sk_min(a, b))                                                          \
    X(SK_MAXIMUM, "max", 2, sk_max(a, b))                                                          \
    X(SK_EXP, "exp", 1, sk_exp(a))                                                                 \
    X(SK_LOG, "log", 1, sk_log(a))                                                                 \
    X(SK_POW, "pow", 2, sk_pow(a, b))                                                              \
    X(SK_SIN, "sin", 1, sk_wave(a, false))                                                         \
    X(SK_COS, "cos", 1, sk_wave(a, true))                                                          \
    X(SK_TANH, "tanh", 1, sk_tanh(a))                                                              \
    X(SK_FLOOR, "floor", 1, sk_floor(a))                                                           \
    X(SK_CEIL, "ceil", 1, -sk_floor(-a))                                                           \
    X(SK_FRAC, "frac", 1, a - sk_floor(a))                                                         \
    X(SK_LOG2, "log2", 1, sk_log2(a))                                                              \
    X(SK_RSQRT, "rsqrt", 1, 1.0f / sk_sqrt(a))                                                     \
    X(SK_CBRT, "cbrt", 1, sk_cbrt(a))                                                              \
    X(SK_ASIN, "asin", 1, sk_asin(a))                                                              \
    X(SK_ACOS, "acos", 1, sk_acos(a))                                                              \
    X(SK_ATAN, "atan", 1, sk_atan(a))                                                              \
    X(SK_TAN, "tan", 1, sk_tan(a))                                                                 \
    X(SK_ERF, "erf", 1, sk_erf(a))                                                                 \
    X(SK_SINH, "sinh", 1, sk_sinh(a))                                                              \
    X(SK_COSH, "cosh", 1, sk_cosh(a))

#define SK_FUNCTION_ID(id, name, operands, value) id,
typedef enum { SK_FUNCTIONS(SK_FUNCTION_ID) SK_FUNCTION_COUNT } sk_function;

/* These numbers are stored too. A CGP node of one of these kinds runs as a function above, with the
 * node's own constant or 1 as an operand. */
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

/* Gates, whose values are truths. if(a, b, c) is b where a is true, and else c. While a tree is
 * lowered, that is written as SK_SELECT(a, SK_BRANCHES(b, c)). */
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

/* The numbers of the functions that a job defines: first those of one operand, then of two. */
enum {
    SK_OWN_EACH = 6,
    SK_USER_FUNCTIONS = 2 * SK_OWN_EACH,
    SK_FIRST_USER_FUNCTION = 64 - SK_USER_FUNCTIONS
};

/* A set of functions has bit f for function f. */
typedef uint64_t sk_function_set;

/* The functions that cost a few instructions. GPU kernels come in a lean build for these alone. */
#define SK_ARITHMETIC                                                                              \
    ((sk_function_set)1 << SK_ADD | 1 << SK_SUB | 1 << SK_MUL | 1 << SK_DIV | 1 << SK_PDIV |       \
     1 << SK_SQUARE | 1 << SK_ABS | 1 << SK_MINIMUM | 1 << SK_MAXIMUM)

#define SK_FUNCTION_RANGE(first, last)                                                             \
    (((sk_function_set)2 << (last)) - ((sk_function_set)1 << (first)))
#define SK_SHORTHANDS SK_FUNCTION_RANGE(SK_FIRST_SHORTHAND, SK_DIV_CONST)
#define SK_GATES SK_FUNCTION_RANGE(SK_FIRST_GATE, SK_IF)
#define SK_ANY_FUNCTION (~(sk_function_set)0)

#define SK_FUNCTION_IF_BINARY(id, name, operands, value)                                           \
    | (sk_function_set)((operands) == 2) << (id)

/* For a function that is known to have one operand or two. */
SK_INLINE uint32_t sk_function_arity(uint32_t function) {
    const sk_function_set others = SK_FUNCTION_RANGE(SK_AND, SK_XOR) |
                                   SK_FUNCTION_RANGE(SK_BRANCHES, SK_SELECT) |
                                   ~(sk_function_set)0 << (SK_FIRST_USER_FUNCTION + SK_OWN_EACH);
    return 1 + (uint32_t)((others SK_FUNCTIONS(SK_FUNCTION_IF_BINARY)) >> function & 1);
}

/* For any function. */
SK_INLINE uint32_t sk_operand_count(uint32_t function) {
    return function == SK_IF                                  ? 3
           : function == SK_CONST || function == SK_ITERATION ? 0
                                                              : sk_function_arity(function);
}

SK_INLINE bool sk_is_gate(uint32_t function) { return SK_GATES >> function & 1; }

#define SK_FUNCTION_CASE(id, name, operands, value)                                                \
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
