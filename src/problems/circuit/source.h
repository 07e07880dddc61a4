/* Where a circuit's truth table comes from, and what `fit` and `check` ask of it. */
#ifndef SK_PROBLEMS_CIRCUIT_SOURCE_H
#define SK_PROBLEMS_CIRCUIT_SOURCE_H

#include "base/bit_table.h"
#include "data/format.h"
#include "data/schema.h"
#include "problems/problem.h"

typedef struct {
    sk_problem problem;
    sk_node *section, *data, *target, *ignore;
    sk_format format;
    /* Once it is bound: */
    sk_schema schema;
    sk_bit_table table;
} sk_circuit;

extern const sk_problem_type sk_circuit_problem;

/* Reads all of a job's `problem` section. It opens no file. */
sk_status sk_circuit_read_keys(sk_circuit *self, sk_job *job, sk_node *section, sk_error *err);

/* Adds the schema, `bits`, which is the columns of an sk_bit_table, and the number of `cases`. */
sk_status sk_circuit_load(const sk_problem *problem, sk_arena *arena, sk_arrays *arrays,
                          const sk_listener *listener, sk_error *err);

/* Writes, for a person, each column's role and how much of the function the rows give. */
sk_status sk_circuit_describe(const sk_problem *problem, sk_text *text, const sk_listener *listener,
                              sk_error *err);

/* For `skerry fit`: whether the job is for a circuit, by its own word or by the look of its table.
 * It leaves the job as it is. A table that cannot be read is not taken for a truth table. */
bool sk_is_circuit_job(const sk_job *job);

#endif
