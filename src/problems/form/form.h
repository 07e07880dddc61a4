/* Regression with a form: a formula whose constants are fitted, perhaps for each group of rows, and
 * whose unknown parts are searched for. docs/forms.md describes it. */
#ifndef SK_PROBLEMS_FORM_FORM_H
#define SK_PROBLEMS_FORM_FORM_H

#include "data/written_form.h"
#include "genomes/skeleton/skeleton.h"
#include "model/substitute.h"
#include "problems/regression/settings.h"
#include "problems/regression/table_problem.h"

/* The names of a bound form's formulas are the schema's inputs, the constants from the first of
 * these, the calls from SK_FIRST_CALL, and on the left side the target. */
enum { SK_FIRST_CONSTANT = 1 << 24, SK_THE_TARGET = 1 << 26 };

/* The rest are left for the parts' numbers. */
enum { SK_MOST_NAMED = 48 };

/* Some training rows, group after group. */
typedef struct {
    sk_fitted_rows fitted;  /* without columns; the rows' own weights are scaled to a sum of 1 */
    const double **inputs;  /* and then the target; NULL for those that say the group */
    const uint32_t *groups; /* which of all groups each is */
    double weight;          /* the sum that the weights had */
    double usual_sigma;     /* see sk_fitted_form */
    sk_price price;
} sk_form_rows;

typedef struct {
    sk_constant_rule rule;
    bool is_listed, is_shared, varies; /* the last two are both false if the data are to decide */
} sk_constant_keys;

typedef struct {
    sk_table_problem table;
    sk_node *form, *constants, *groups; /* each is NULL if the job lacks it */
    sk_written_form written;
    sk_constant_keys *listed; /* for each key of `constants` */
    sk_column_chooser chooser;

    /* Once it is bound: */
    sk_expression right;
    sk_expression left;    /* what the fitted formula is to equal, as log(y); or the target alone */
    sk_expression inverse; /* the target, where SK_THE_TARGET stands for that formula */
    sk_written_call *calls;
    uint32_t call_count, *part_of;        /* for each call */
    uint32_t first_calls[SK_MOST_PARTS];  /* of each part */
    const char *names[SK_MOST_CONSTANTS]; /* of the named constants */
    const char *units[SK_MOST_CONSTANTS]; /* likewise; NULL where that is not known */
    sk_constant_rule rules[SK_MOST_CONSTANTS];
    uint32_t group_count, first_level; /* 1 without groups; the input that says the first group */
    uint32_t *row_groups;              /* of each training row */
    sk_form_rows searched;
    sk_skeleton skeleton;
} sk_form_problem;

extern const sk_reporter sk_form_reporter;

/* Reads the keys form, constants and groups. */
sk_status sk_form_read_keys(sk_form_problem *self, sk_job *job, sk_node *section, sk_error *err);

/* What problem.constants says of a name, which may be nothing. */
sk_constant_keys sk_keys_of_constant(const sk_form_problem *self, const char *name);

/* Whether the left side is the natural logarithm of one name. */
bool sk_has_logarithm_on_left(const sk_written_form *form);

typedef enum { SK_NAMES_CONSTANT, SK_NAMES_PI, SK_NAMES_E, SK_NAMES_TARGET } sk_name_meaning;

/* What a written name means, if it is no input. */
sk_name_meaning sk_meaning_of(const sk_form_problem *self, uint32_t name);

bool sk_reads_name(sk_expression formula, uint32_t name);

/* For an sk_column_chooser, whose context is the problem: finds the columns that the form names,
 * and refuses a name that may be a slip for a column's or a function's. */
sk_status sk_form_choose_columns(const void *context, const sk_table *table, sk_column_roles *roles,
                                 sk_error *err);

/* Once the columns are there: gives the written names their meanings, and fills in the problem as
 * far as `first_level`, and the skeleton's shape but for its groups and inputs. */
sk_status sk_form_resolve(sk_form_problem *self, sk_arena *arena, sk_error *err);

/* Then: refuses a form that has no value on a training row, whatever its constants are. */
sk_status sk_form_check_domain(const sk_form_problem *problem, sk_error *err);

/* Then, if the columns have units: finds the constants', or refuses a form that breaks them. */
sk_status sk_form_find_units(sk_form_problem *problem, sk_arena *arena, sk_error *err);

/* Then fills in the rest. */
sk_status sk_form_bind_rows(sk_form_problem *self, sk_arena *arena, sk_error *err);

/* Takes at most so many groups, evenly, and about so many rows from them in all. */
sk_status sk_form_take_rows(const sk_form_problem *self, uint32_t most_groups, uint32_t most_rows,
                            sk_arena *arena, sk_form_rows *rows, sk_error *err);

/* A formula of the right side's kind, as nodes for a fitter. Each subtree that has nothing to fit
 * is worked out once, as a column, and so is each argument of a call. */
typedef struct {
    sk_formula_node *nodes;
    uint32_t size, column_count;
    double *columns;
} sk_compiled_form;

sk_status sk_form_compile(const sk_form_problem *self, sk_expression formula,
                          const sk_form_rows *rows, sk_arena *arena, sk_compiled_form *out,
                          sk_error *err);

/* Whether the subtree of a bound form that ends with this term has a constant or a call. */
static inline bool sk_is_fitted_subtree(const sk_term *last) {
    for (const sk_term *term = sk_operand_start(last); term <= last; term++)
        if (term->kind == SK_TERM_NAME && term->index >= SK_FIRST_CONSTANT)
            return true;
    return false;
}

/* Whether the left side is other than the target or its logarithm. */
static inline bool sk_has_own_left(const sk_form_problem *self) {
    return self->written.left.count > 1 && !sk_has_logarithm_on_left(&self->written);
}

#endif
