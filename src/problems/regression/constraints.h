/* problem.units and problem.shape, from the job's keys to what the search and the report need. */
#ifndef SK_PROBLEMS_REGRESSION_CONSTRAINTS_H
#define SK_PROBLEMS_REGRESSION_CONSTRAINTS_H

#include "data/table.h"
#include "eval/form.h"
#include "model/constraints.h"
#include "model/shape.h"
#include "problems/regression/source.h"

typedef struct {
    /* The keys' values, or NULL. */
    sk_node *units, *base_units, *shape, *increasing, *decreasing;
    bool positive;
    sk_own_bases own;
    const sk_unit *parsed; /* for each entry of `units` */
    /* Once they are bound to the columns of one target; NULL if the job does not have them. */
    const sk_column_units *column_units;
    const sk_formula_shape *formula_shape;
} sk_table_constraints;

/* Reads and claims the keys. */
sk_status sk_constraints_configure(sk_table_constraints *self, sk_job *job, sk_node *section,
                                   sk_error *err);

/* Fails if the keys of a `problem` section name a column that the table does not have. */
sk_status sk_check_constrained_columns(const sk_node *section, const sk_table *table,
                                       sk_error *err);

/* Fails if the section gives a target and the column of its standard errors different units. */
sk_status sk_check_sigma_unit(const sk_node *section, const sk_table *table, uint32_t target,
                              uint32_t sigma, sk_error *err);

/* Once the cells are read: fails if it gives the unit % to cells that were read as shares. */
sk_status sk_check_percentage_units(const sk_node *section, const sk_table *table, sk_error *err);

/* Sets `column_units` and `formula_shape`, in the arena. It notes the inputs that have no unit. */
sk_status sk_constraints_match(sk_table_constraints *self, const sk_schema *schema, sk_arena *arena,
                               const sk_listener *listener, sk_error *err);

/* Once they are matched: changes the inputs' scalings, and the columns that programs see, so that
 * those are in one coherent system of units. Then a program can add km to m, and take the sine of
 * degrees, with no constant to find. */
sk_status sk_make_units_coherent(const sk_table_constraints *self, const sk_columns *columns,
                                 sk_error *err);

/* Once they are matched: notes it if the inputs' units cannot make up the target's, which is the
 * only sign of a wrong one. */
void sk_note_unreached_target(const sk_table_constraints *self, const sk_schema *schema,
                              const sk_listener *listener);

/* Once they are matched: fills in the constraints of the cases, in the arena. */
sk_status sk_constrain_cases(const sk_table_constraints *self, const sk_columns *columns,
                             sk_cases *cases, sk_arena *arena, sk_error *err);

#endif
