/* A problem reads its keys, loads its input, says how individuals are scored, and writes its own
 * results. What it shares with others of its kind is in its family: see programs.h and vectors.h.
 */
#ifndef SK_PROBLEMS_PROBLEM_H
#define SK_PROBLEMS_PROBLEM_H

#include "base/values.h"
#include "evaluators/evaluator.h"
#include "job/keys.h"
#include "model/price.h"

typedef struct sk_problem sk_problem;
typedef struct sk_problem_type sk_problem_type;
typedef struct sk_reporter sk_reporter; /* see reporter.h */

/* How a kind of problem works with a genome, and reports what the search finds. */
typedef struct {
    /* Before a genome reads its section: refuses one that does not suit the problem. */
    sk_status (*check_genome)(const sk_problem_type *type, const sk_genome_type *genome,
                              const sk_job *job, const sk_node *section, sk_error *err);
    /* Once the genome has read it: tells each what it must know of the other, and reads or checks
     * the family's keys in other sections. */
    sk_status (*configure)(sk_problem *problem, sk_genome *genome, sk_job *job, bool has_target,
                           sk_error *err);
    /* Once the problem is bound: binds the genome to it. */
    sk_status (*bind_genome)(const sk_problem *problem, sk_genome *genome, uint32_t demes,
                             uint32_t deme_size, sk_arena *arena, sk_error *err);
    /* Then makes the evaluator, unless the type does; NULL if memory runs out. */
    sk_evaluator *(*make_evaluator)(const sk_problem *problem, sk_scoring_plan *plan);
    const sk_reporter *reporter;
} sk_problem_family;

/* A key's path, and a value in YAML. */
typedef struct {
    const char *path, *value;
} sk_default;

/* What a problem allows of a job that resumes a result. Any member may be NULL. Keys are those of
 * its own section, as in "workers|timeout". */
typedef struct {
    const char *free_keys;  /* may change, since no answer depends on them */
    const char *input_keys; /* may change, if the same input is loaded */
    const char *advice;     /* for a user whose input now loads differently */
    /* Gives the job those defaults that were settled when the stored job first started. */
    sk_status (*inherit)(sk_job *job, const sk_job *stored, sk_error *err);
    bool inherits_genome; /* its default genome.type depends on its keys, or on the release */
} sk_resume_rules;

/* Only the names, the family, configure and bind are required. The calls come in their order here.
 */
struct sk_problem_type {
    const char *name, *default_genome;
    const sk_problem_family *family;
    const void *traits;         /* what that family needs to know; its header has the type */
    const sk_default *defaults; /* for a job with the default genome; then one with no path */
    const char *stop;           /* the limits of a job that gives none, in YAML */
    const char *const *kept; /* the arrays that a result keeps, if the input has them; then NULL */
    const sk_resume_rules *resume_rules;

    /* Of a variant of the type with the same name: whether a job's section asks for it instead. */
    bool (*suits)(const sk_node *section);
    /* Reads the job's `problem` section, into a problem in the job's arena. It opens no file. */
    sk_status (*configure)(const sk_problem_type *type, sk_job *job, sk_node *section,
                           uint64_t seed, sk_problem **problem, sk_error *err);
    /* Reads or generates the input, and adds it to `arrays`. One rank does this for all. */
    sk_status (*load)(const sk_problem *problem, sk_arena *arena, sk_arrays *arrays,
                      const sk_listener *listener, sk_error *err);
    /* Writes into the job the defaults that depend on the input, and adapts the arrays to them. A
     * generation has time for about `most_cases`; 0 means that a stored job has settled this. */
    sk_status (*settle)(sk_problem *problem, sk_job *job, sk_arrays *arrays, double most_cases,
                        const sk_listener *listener, sk_error *err);
    /* On every rank: fills in the rest of the sk_problem. The arrays must outlive it. */
    sk_status (*bind)(sk_problem *problem, sk_arena *arena, const sk_arrays *arrays, sk_error *err);
    /* In place of the family's, for a problem that is scored in a way of its own. */
    sk_evaluator *(*make_evaluator)(const sk_problem *problem, sk_scoring_plan *plan);
    /* Draws a result's answer as SVG, from its values alone. Gives false if they are damaged. */
    bool (*draw)(const sk_values *values, sk_text *svg);
    /* For `skerry check TABLE`: reads the table as load would, and says how. */
    sk_status (*describe)(const sk_problem *problem, sk_text *text, const sk_listener *listener,
                          sk_error *err);
    const sk_reporter *reporter; /* in place of the family's */
};

struct sk_problem {
    const sk_problem_type *type;
    /* All but its fields' lengths and bounds is known once the problem is configured. */
    sk_signature signature;
    const char *fitness_name;
    bool maximises;    /* the user's fitness is minus the search's; known once it is configured */
    char outline[192]; /* one line, for the user */
    const char *note_without_target; /* NULL, or what to tell a user who sets no stop.target */
    /* For programs. Bind may give a problem several subproblems, one for each target of its schema.
     * They share the genome, and so have the same number of inputs. Each has its own demes, and is
     * searched and presented as a problem of its own; the cases here are then not used. */
    const sk_problem *const *subproblems;
    uint32_t subproblem_count;
    bool joins_targets; /* as the genome does; bind then gives it outputs, and no subproblems */
    sk_cases cases;     /* in host memory */
    sk_units units;
    sk_price price;            /* the worth of a nat to one who wants to predict new rows */
    double measured_cases;     /* that a style's `share` is of; or 0 if that is ignored */
    bool wants_balanced_model; /* and not the fittest */
    /* For vectors: */
    sk_node *data; /* the path of its instance, or NULL */
    sk_objective objective;
    sk_node *start;                                  /* NULL, or the known points; see starts.h */
    const char *objective_names[SK_MOST_OBJECTIVES]; /* if there are several */
    double reference[2]; /* for the hypervolume of two objectives, if `has_reference` */
    bool has_reference;
};

static inline const sk_reporter *sk_reporter_of(const sk_problem_type *type) {
    return type->reporter ? type->reporter : type->family->reporter;
}

/* A problem that has no subproblems is its own only one. */
static inline uint32_t sk_subproblem_count(const sk_problem *problem) {
    return SK_MAX(problem->subproblem_count, 1);
}

static inline const sk_problem *sk_subproblem_at(const sk_problem *problem, uint32_t number) {
    return problem->subproblem_count ? problem->subproblems[number] : problem;
}

/* Turns the search's fitness into the user's, and back. */
static inline double sk_user_fitness(const sk_problem *problem, double fitness) {
    return problem->maximises ? 0 - fitness : fitness;
}

#endif
