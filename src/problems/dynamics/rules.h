/* What a job demands of a system's formulas: their units, and their functions' costs and nesting.
 */
#ifndef SK_PROBLEMS_DYNAMICS_RULES_H
#define SK_PROBLEMS_DYNAMICS_RULES_H

#include "model/constraints.h"
#include "problems/dynamics/sums.h"
#include "problems/dynamics/trajectories.h"

typedef struct {
    uint32_t states;
    const sk_column_units *units; /* NULL, or for each state's equation */
    const sk_function_limits *limits;
} sk_equation_rules;

/* Writes each state's sum as a formula, in the arena. Wherever a unit is needed, it then has a free
 * number, and numbers with unlike units are not one constant. */
sk_status sk_write_equations(const sk_equation_rules *rules, const sk_sum *sums, sk_arena *arena,
                             sk_expression *formulas, sk_error *err);

bool sk_keeps_nesting(const sk_equation_rules *rules, const sk_expression *formulas);

/* The nodes of all the formulas, with each function at its cost. */
uint32_t sk_equations_size(const sk_equation_rules *rules, const sk_expression *formulas);

/* The unit, in the arena, of the constant with this magnitude; NULL if there are no units. */
sk_status sk_constant_unit(const sk_equation_rules *rules, const sk_expression *formulas,
                           double magnitude, sk_arena *arena, const char **unit, sk_error *err);

#endif
