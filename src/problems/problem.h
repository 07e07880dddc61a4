/* A problem loads its input into arrays, gives columns and a loss, and describes a solution. */
#ifndef SK_PROBLEMS_PROBLEM_H
#define SK_PROBLEMS_PROBLEM_H

#include "base/arrays.h"
#include "base/measures.h"
#include "eval/form.h"
#include "job/keys.h"

/* A program, as a problem sees it. */
typedef struct sk_model {
    const char *steps, *value; /* see sk_genome_type.print */
    /* Gives the program's value on each row of cases in host memory, padding included. */
    sk_status (*run)(const struct sk_model *model, const sk_cases *cases, float *outputs,
                     sk_error *err);
} sk_model;

typedef struct sk_problem sk_problem;

typedef struct {
    const char *name, *default_genome;
    const char *const
        *kept; /* the arrays that a result needs to make sense of a genome; then NULL */
    /* Reads the job's `problem` section, into a problem in the job's arena. It opens no file. */
    sk_status (*configure)(sk_job *job, sk_node *section, uint64_t seed, sk_problem **problem,
                           sk_error *err);
    /* Reads or generates the input, and adds it to `arrays`. One rank does this for all. */
    sk_status (*load)(const sk_problem *problem, sk_arena *arena, sk_arrays *arrays,
                      const sk_listener *listener, sk_error *err);
    /* Fills in the rest of the sk_problem. The arrays must outlive it. */
    sk_status (*bind)(sk_problem *problem, sk_arena *arena, const sk_arrays *arrays, sk_error *err);
    /* The solution in the user's units, as text in the arena, and how well it does. */
    sk_status (*describe)(const sk_problem *problem, const sk_model *model, sk_arena *arena,
                          const char **solution, sk_measures *train, sk_measures *test,
                          sk_error *err);
} sk_problem_type;

struct sk_problem {
    const sk_problem_type *type;
    sk_cases cases;           /* in host memory */
    const char *const *names; /* of the inputs */
    double weight;            /* fitness is the sum of the rows' losses, times this */
    const char *fitness_name;
    char outline[192]; /* one line, for the user */
};

#endif
