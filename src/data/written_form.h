/* A form as a scientist types it, such as "log(y) = b1 - b2*x1 * exp[-b3*x2]". Reading it needs no
 * table, so its names are not yet known to be columns or constants. */
#ifndef SK_DATA_WRITTEN_FORM_H
#define SK_DATA_WRITTEN_FORM_H

#include "base/notation.h"

enum { SK_MOST_FORM_BYTES = 4000 };

/* In a form's formulas, the name SK_FIRST_CALL + i stands for call number i. */
enum { SK_FIRST_CALL = 1 << 25 };

typedef struct {
    const char *text;
    uint32_t place;        /* the character at which it first stands, from 1 */
    bool is_quoted;        /* between backticks */
    const char *subscript; /* as `run` in A[run]; or NULL */
} sk_written_name;

/* A call of a name that is no function's, and so of an unknown part. */
typedef struct {
    sk_written_name name;
    uint32_t count;
    sk_expression *arguments;
} sk_written_call;

typedef struct {
    sk_expression left, right; /* the first has no terms if there is no left side */
    sk_written_name *names;    /* that the formulas number, in the order that they first stand */
    sk_written_call *calls;
    uint32_t name_count, call_count;
} sk_written_form;

/* Reads what sk_expression_parse() does, and also a left side, any kind of brackets, other
 * languages' names for the functions, and the signs that a paper has. A left side such as y(x) is
 * read as y. The message says where in the text; the caller adds where the text is. */
sk_status sk_written_form_parse(sk_written_form *form, sk_arena *arena, const char *text,
                                sk_error *err);

/* Whether a form can call a function by this name. */
bool sk_names_function(const char *name);

/* The function whose name is nearest to a misspelt one. */
sk_speller sk_nearest_function(const char *name);

#endif
