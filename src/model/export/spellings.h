/* How each language writes the built-in functions, from base/functions/table.h. */
#ifndef SK_MODEL_EXPORT_SPELLINGS_H
#define SK_MODEL_EXPORT_SPELLINGS_H

#include "base/notation.h"

typedef enum { SK_TO_C, SK_TO_NUMPY, SK_TO_SYMPY, SK_TO_LATEX, SK_TARGETS } sk_target;

/* The end of a row. Every field is optional: with none, a function `f` is written as f(x) in C and
 * SymPy, as np.f(x) in Python, and as \operatorname{f} in LaTeX. */
typedef struct {
    /* For a function that is made of earlier ones: the same operations as its two values, as in "1
     * / sqrt(a)". C, Python and SymPy write this in place of each call, unless they have a spelling
     * below. Lines in float32 always do. */
    const char *formula;
    /* The name of a function to call, or a pattern in which @a and @b stand for the operands. A
     * pattern must need no brackets around it, or around them. */
    const char *c, *numpy, *sympy, *latex;
    /* For a function that the export has to define: an expression in C, and statements in Python.
     */
    const char *c_body, *numpy_body;
} sk_function_exports;

extern const sk_function_exports sk_exports_of[SK_FUNCTION_COUNT];

/* Starts from `given`, the language's own operators and gates, and adds the other functions. */
void sk_spell_functions(sk_spellings all, const sk_spellings given, sk_target target);

/* Replaces calls with their rows' formulas, where those apply. Any new terms are in the arena. */
sk_status sk_write_out_formulas(sk_expression *expression, sk_arena *arena, sk_target target,
                                bool float32, sk_error *err);

#endif
