/* The problems, genomes and methods that a job can name. A new one is added to the lists in
 * registry.c. */
#ifndef SK_RUN_REGISTRY_H
#define SK_RUN_REGISTRY_H

#include "genomes/genome.h"
#include "methods/method.h"
#include "problems/problem.h"
#include "record/summary.h"

/* For a user whose job has none. */
extern const char sk_example_problem[];

/* A pattern for the keys of any job that may change when a run is resumed, since no answer depends
 * on them. */
extern const char sk_free_keys[];

/* Each reads its section's `type`, and then lets that type read the rest. */
sk_status sk_configure_problem(sk_job *job, sk_node *section, uint64_t seed, sk_problem **problem,
                               sk_error *err);
sk_status sk_configure_genome(sk_job *job, sk_node *section, const sk_problem_type *problem,
                              sk_genome **genome, sk_error *err);

/* Reads the `method` of the selection section. Unless the problem has suggested one, the default is
 * the first in the registry that suits its genes and its number of objectives. */
sk_status sk_choose_method(sk_job *job, sk_node *section, const sk_problem *problem,
                           const sk_method_type **type, sk_error *err);

/* A result's job, and the type of its problem. */
typedef struct {
    sk_job job;
    const sk_problem_type *problem;
    sk_values values; /* the rest of the result */
} sk_stored_job;

/* Messages call it `name`. */
sk_status sk_read_stored_job(const sk_summary *summary, const char *name, sk_arena *arena,
                             sk_stored_job *stored, sk_error *err);

#endif
