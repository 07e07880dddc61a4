/* Names as LaTeX for math mode.
 *
 * A symbol is a letter, Latin or Greek or spelt out, with at most one subscript: x1, theta_0,
 * T_max. Any other name is set as text. The report's labels follow the same rule, in symbols.py. */
#ifndef SK_MODEL_EXPORT_LATEX_NAMES_H
#define SK_MODEL_EXPORT_LATEX_NAMES_H

#include "base/text.h"

/* Adds any text as \text{...}, with nothing in it that TeX would obey. */
void sk_latex_text(sk_text *out, const char *text);

typedef struct {
    const char *name, *latex;
    const char *look; /* the same for two that a reader could not tell apart */
} sk_latex_name;

typedef struct {
    sk_latex_name *each;
    size_t count;
} sk_latex_names;

/* Given each `name`, in any order and with any repeats, chooses how all are set. Symbols that would
 * look alike, such as x1 and x_1, are set as text; texts that would still do so are numbered. */
sk_status sk_latex_names_choose(sk_latex_names *names, sk_arena *arena, sk_error *err);

/* How a name is set; NULL if it is not one of them. */
const char *sk_latex_names_find(const sk_latex_names *names, const char *name);

#endif
