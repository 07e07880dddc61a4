/* What the exports to programming languages share: literals, and formulas as statements. Input i is
 * x[i], and step i is n[i]. */
#ifndef SK_MODEL_EXPORT_CODE_H
#define SK_MODEL_EXPORT_CODE_H

#include "model/export/elementary.h"
#include "model/export/export.h"
#include "model/export/rewrite.h"
#include "model/export/spellings.h"

/* The text around a language's formulas. Each is a format for printf(). */
typedef struct {
    const char
        *functions[2];   /* start a function of the job's, of one operand and of two: its name */
    const char *listing; /* starts a listing's function: its number */
    const char *targets; /* the same for one that sets y[k] for each of some targets k */
    const char *steps;   /* declares the steps: their count */
    const char *loop, *end_loop;  /* the count of iterations */
    const char *next, *take_next; /* for steps that run at once: their count */
} sk_skeleton;

typedef struct {
    sk_target target;
    sk_notation notation; /* with the spellings of what is not in the table of functions */
    sk_dialect dialect;
    const sk_skeleton *skeleton;
    /* NULL, or a function to wrap round a statement's value if that is a plain number. */
    const char *constant;
} sk_language;

typedef struct {
    const sk_export *to;
    const sk_language *language;
    sk_spellings spellings[2]; /* for formulas in float64, and then in float32 */
    /* The functions that the statements so far call, once their constants are folded; and those
     * that the float32 ones call. */
    sk_function_set called, called_narrow;
    /* Identifiers for the job's functions, in float64 and then in float32; NULL if not called. */
    const char *own[2][SK_USER_FUNCTIONS];
    const char **names; /* of the function that is being written */
    uint32_t name_count, temporaries;
} sk_code;

/* Adds the job's functions that the model calls, and then formula_K(x) for each listing K. With
 * several targets, these are formulas_K(x, y), and listings that share steps have one, under the
 * first one's number. It leaves in `code` what those call, for the language to define. */
sk_status sk_code_write(sk_code *code, const sk_export *to, const sk_language *language);

/* Whether the statements so far need a built-in function, or SK_TO_FLOAT32. */
static inline bool sk_code_calls(const sk_code *code, uint32_t function) {
    return code->called >> function & 1 ||
           (function == SK_TO_FLOAT32 && code->called_narrow & sk_elementary_functions());
}

/* Adds the forms' constants and their errors, if there are any. The first line of the comment
 * starts with `open`, and the others with `margin`. */
void sk_code_comment_constants(const sk_export *to, const char *open, const char *margin,
                               const char *close);

/* Adds a literal that is a float64 in both languages; `infinity` and `nan` spell those. */
sk_binding sk_code_number(sk_text *out, double value, const char *infinity, const char *nan);

/* Each adds a string literal. */
void sk_code_c_string(sk_text *out, const char *text);
void sk_code_python_string(sk_text *out, const char *text, char quote);

#endif
