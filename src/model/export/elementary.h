/* Writes the search's own float32 exp, log, sin and the like (base/functions/float32_source.h) into
 * an export. */
#ifndef SK_MODEL_EXPORT_ELEMENTARY_H
#define SK_MODEL_EXPORT_ELEMENTARY_H

#include "base/notation.h"

/* What each language has to define for itself:
 * - BASICS: fma32(a, b, c), pick(test, yes, no), and fabs, rint, fmod and copysign as C has them;
 * - SCALED: scaled(x, n), which is x * 2^n;
 * - EXPONENT: exponent_of(x), as frexp() gives it;
 * - FAR_ANGLE: far_angle(x, cosine), which is sk_far_angle() above SK_NEAR_ANGLE;
 * - ROOT: sqrt(x), unless it has that. */
enum { SK_BASICS, SK_SCALED, SK_EXPONENT, SK_FAR_ANGLE, SK_ROOT, SK_PRIMITIVES };

/* How a language defines functions of float64 values. */
typedef struct {
    const char *primitives[SK_PRIMITIVES];
    const char *define, *parameter; /* go before a function's name, and before each parameter */
    const char *open, *close;       /* go around its statements */
    const char *declare, *end;      /* go before a new variable, and after a statement */
} sk_dialect;

/* The functions that have such source. */
sk_function_set sk_elementary_functions(void);

/* Makes a table's calls of those go to the functions that sk_write_elementary() defines. */
void sk_spell_elementary(sk_spellings spellings);

/* Defines those of them that are `called`, and just what they need, but for f32(). */
void sk_write_elementary(sk_text *out, const sk_dialect *dialect, sk_function_set called);

#endif
