/* Formulas as people write them. */
#ifndef SK_BASE_NOTATION_H
#define SK_BASE_NOTATION_H

#include "base/functions.h"
#include "base/text.h"

/* One step of a formula in reverse Polish. */
typedef struct {
    enum { SK_TERM_FUNCTION, SK_TERM_NAME, SK_TERM_NUMBER } kind;
    uint32_t index; /* of the function, or of the name; 1 for a number that constants.h marks */
    double number;
} sk_term;

static inline uint32_t sk_call_arity(uint32_t function) {
    return function == SK_IF_NEGATIVE ? 3 : sk_operand_count(function);
}

static inline uint32_t sk_term_arity(const sk_term *term) {
    return term->kind == SK_TERM_FUNCTION ? sk_call_arity(term->index) : 0;
}

/* A whole formula in reverse Polish. */
typedef struct {
    sk_term *terms;
    uint32_t count;
} sk_expression;

/* The functions that a job defines. Function SK_FIRST_USER_FUNCTION + i is number i here, and has
 * no name if the job does not use that number. A body calls built-in functions alone, and its names
 * 0 and 1 are the operands `a` and `b`. */
typedef struct {
    const char *names[SK_USER_FUNCTIONS];
    sk_expression bodies[SK_USER_FUNCTIONS];
} sk_definitions;

static const char *const sk_operand_names[] = {"a", "b"};

/* A program as formulas. Its names number the inputs, and then the steps. With no iterations, the
 * steps run once, in order, and read only earlier ones. With them, all steps start at zero, and
 * each iteration reads only the values of the one before. A plain formula has no steps.
 *
 * A register listing has at least one step and one iteration. Its steps start at zero too, but run
 * in order, read the latest value of any step, and are float32: see sk_step_precision(). */
typedef struct {
    uint32_t step_count, iterations;
    sk_expression *steps;
    uint32_t *labels; /* step i is printed as n and labels[i] */
    sk_expression value;
    bool registers;
    /* A genome that has several outputs gives the value of each here. Models do not use this. */
    sk_expression *outputs;
} sk_listing;

static inline bool sk_steps_at_once(const sk_listing *listing) {
    return listing->iterations && !listing->registers;
}

/* How tightly a term holds together, loosest first. */
typedef enum {
    SK_BINDS_NEGATIVE,
    SK_BINDS_SUM,
    SK_BINDS_PRODUCT,
    SK_BINDS_POWER,
    SK_BINDS_ATOM
} sk_binding;

/* How a language writes a function. In the pattern, @a, @b and @c stand for the operands, each of
 * which gets brackets if it binds more loosely than `operands` asks. A pattern with no @ is the
 * name of a function to call. */
typedef struct {
    const char *pattern;
    sk_binding binding, operands[3];
} sk_spelling;

/* For a pattern that brackets its operands itself. */
#define SK_ENCLOSING(text, how)                                                                    \
    { .pattern = (text), .binding = (how) }

typedef sk_spelling sk_spellings[SK_FIRST_USER_FUNCTION + SK_USER_FUNCTIONS];

/* How a language writes formulas. */
typedef struct {
    /* An sk_spellings, or NULL. A function with no pattern is written as in Skerry's own formulas.
     */
    const sk_spelling *spellings;
    /* Adds a number, and says how it binds. */
    sk_binding (*number)(sk_text *out, double value);
    void (*name)(sk_text *out, const char *name); /* NULL adds names as they are */
    const char *open, *close;                     /* brackets */
    bool bare_lead; /* a negative number that starts a sum or a product needs no brackets */
    struct {
        bool as_formulas;   /* marked numbers are written as formulas, and not in decimal */
        const char *pi, *e; /* how those formulas spell pi and e; NULL gives digits, and exp(1) */
    } constants;
} sk_notation;

/* Skerry's own, which the formula parser reads back to the same terms. */
extern const sk_notation sk_plain_notation;

/* The most levels that a formula may have: writers and parsers recurse. */
enum { SK_MAX_HEIGHT = 5000 };

/* Adds a formula in infix, with the brackets that keep its order of evaluation. `own` names the
 * job's functions, and may be NULL if it calls none. */
void sk_write_expression(sk_text *out, const sk_expression *expression, const char *const *names,
                         const char *const *own, const sk_notation *notation);

/* Adds a name between backticks, with \` \\ \n and \xHH for backticks, backslashes and controls. */
void sk_write_quoted_name(sk_text *out, const char *name);

/* Whether formulas call a built-in function or a gate by this name, so that no job may define it.
 */
bool sk_is_built_in_name(const char *name);

bool sk_is_among(const char *name, const char *const *names, uint32_t count);

/* The functions that it calls directly. */
sk_function_set sk_expression_functions(const sk_expression *expression);

/* The first term of the operand whose last term is `last`. */
const sk_term *sk_operand_start(const sk_term *last);

/* The last term of a call's operand, where the first is number 0. */
const sk_term *sk_operand_of(const sk_term *call, uint32_t operand);

/* The end of the name, the name between backticks, or the single character that starts at `at`. */
const char *sk_token_end(const char *at);

/* The length of the plain name that `text` starts with: letters, digits and _, not led by a digit.
 * Any other name is written between backticks. */
size_t sk_plain_name_length(const char *text);

#endif
