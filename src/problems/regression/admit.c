/* Whether a formula keeps a job's constraints, and so may be reported. */
#include "problems/regression/table_problem.h"

bool sk_keeps_constraints(const sk_table_problem *self, const sk_style *style,
                          sk_expression formula) {
    enum { MOST_BOXES = 4096 };
    return sk_keeps_units(self->constraints.column_units, formula) &&
           !sk_broken_nesting(style->limits, formula) &&
           sk_prove_shape(self->constraints.formula_shape, formula, style->functions, MOST_BOXES) ==
               SK_PROVED;
}

bool sk_table_may_admit(const sk_problem *problem, const sk_definitions *functions,
                        sk_listing program) {
    enum { MOST_BOXES = 64 };
    SK_SCOPED(sk_arena) scratch = {0};
    const sk_table_problem *self = (const sk_table_problem *)problem;
    const sk_formula_shape *shape = self->constraints.formula_shape;
    sk_error err;
    return !shape || sk_table_untranslate(self, true, &program, &scratch, &err) != SK_OK ||
           sk_prove_shape(shape, program.value, functions, MOST_BOXES) != SK_REFUTED;
}
