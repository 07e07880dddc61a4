/* Improves circuits by mutations that read a truth table, and scores them by their wrong bits. */
#ifndef SK_EVALUATORS_CIRCUIT_CIRCUIT_H
#define SK_EVALUATORS_CIRCUIT_CIRCUIT_H

#include "base/bit_table.h"
#include "evaluators/evaluator.h"

/* The plan's genome must be an sk_circuit_genome. The table is in host memory, and must outlive the
 * evaluator. */
sk_evaluator *sk_circuit_evaluator_new(sk_scoring_plan *plan, sk_bit_table table);

#endif
