/* A problem loads its input into arrays, gives columns and a loss for programs or an objective for
 * vectors, and describes a solution. */
#ifndef SK_PROBLEMS_PROBLEM_H
#define SK_PROBLEMS_PROBLEM_H

#include "base/arrays.h"
#include "base/measures.h"
#include "eval/form.h"
#include "genomes/objective.h"
#include "job/keys.h"
#include "model/polish.h"
#include "problems/worker_pool.h"

#include <sched.h>
#include <skerry/plugin.h>

/* What a genome says of the formulas that it gives. */
typedef struct {
    const sk_definitions *functions;
    sk_function_set allowed;
    bool simplify, refit; /* see sk_polish() */
    sk_price price;
    double share; /* of the rows to measure on: 1, but for a trial that times the measuring */
} sk_style;

/* A solution as the user sees it. */
typedef struct {
    const char *text;
    uint32_t size;
    double fitness;
    sk_expression formula; /* if it has been simplified; else it has no terms */
    /* Its description length apart from its errors, in nats. The last is for what it might do on
     * new rows. */
    double structure, precision, risk;
    bool is_smooth; /* its errors are small, and a smooth function of the inputs */
} sk_solution;

/* How well a solution does: on the training rows, on any test rows, and failing those, what it is
 * likely to do on new rows. */
typedef struct {
    sk_measures train, test, estimate;
    const char *remark; /* NULL or empty, or what else the user should know of these */
} sk_errors;

/* A vector as the user sees it: the members of a JSON list or object, without its brackets. */
typedef struct {
    sk_text text;
    uint32_t count;
} sk_list;

/* What a rank offers a user's own code. */
typedef struct {
    const sk_engine *engine;
    const cpu_set_t *cores;
    uint32_t threads;
    uint32_t demes, size;        /* of the run */
    sk_score_function *callback; /* NULL, or that of the program that embeds Skerry */
    void *context;
    uint32_t rank, ranks;
    const char *output; /* the result's path */
} sk_workplace;

typedef struct sk_problem sk_problem;

/* A key's path, and a value in YAML. */
typedef struct {
    const char *path, *value;
} sk_default;

typedef struct sk_problem_type {
    const char *name, *default_genome;
    const char *const
        *kept; /* the arrays that a result needs to make sense of a genome, then NULL; or NULL */
    /* Reads the job's `problem` section, into a problem in the job's arena. It opens no file. */
    sk_status (*configure)(const struct sk_problem_type *type, sk_job *job, sk_node *section,
                           uint64_t seed, sk_problem **problem, sk_error *err);
    /* Reads or generates the input, and adds it to `arrays`. One rank does this for all. NULL
     * if there is none. */
    sk_status (*load)(const sk_problem *problem, sk_arena *arena, sk_arrays *arrays,
                      const sk_listener *listener, sk_error *err);
    /* Fills in the rest of the sk_problem. The arrays must outlive it. */
    sk_status (*bind)(sk_problem *problem, sk_arena *arena, const sk_arrays *arrays, sk_error *err);
    /* Turns a formula in the user's units into one for programs, in the arena; if `unscaled`, but
     * for its scale and offset. NULL if no genome that suits the problem takes formulas. */
    sk_status (*translate)(const sk_problem *problem, const char *text,
                           const sk_definitions *functions, bool unscaled, sk_arena *arena,
                           sk_expression *formula, sk_error *err);
    /* Gives a program its text, in the arena. `solution` comes with the program's size, fitness
     * and structure, and keeps them unless the style simplifies or the cases are sampled. Threads
     * may call it at once. */
    sk_status (*present)(const sk_problem *problem, const sk_style *style, sk_listing program,
                         sk_arena *arena, sk_solution *solution, sk_error *err);
    /* How well the chosen solution does. If it was presented on a sample of the rows, it gets its
     * fitness on all, and perhaps better numbers and a new text, in the arena. */
    sk_status (*measure)(const sk_problem *problem, const sk_style *style, sk_arena *arena,
                         sk_solution *solution, sk_errors *errors, sk_error *err);
    /* Adds what a solution's text predicts for a bounded sample of the rows to `arrays`, in the
     * arena. The sample depends only on the numbers of rows. NULL if solutions predict nothing. */
    sk_status (*predict)(const sk_problem *problem, const char *text, sk_arena *arena,
                         sk_arrays *arrays, sk_error *err);
    const sk_default
        *defaults;        /* NULL, or for a job with the default genome; then one with no path */
    const char *stop;     /* NULL, or the limits of a job that gives none, in YAML */
    bool has_bit_columns; /* its cases are, and so its programs must be of gates */
    /* For vectors, in place of translate, present, measure and predict: adds a solution's numbers
     * to `list`, and sets any details. The genes have been scored, and are in host memory. */
    void (*describe)(const sk_problem *problem, const uint32_t *genes, sk_list *list,
                     sk_measures *details);
    /* NULL, or works a solution's fitness out again from the input alone; NaN for want of memory.
     */
    double (*verify)(const sk_problem *problem, const uint32_t *genes);
    sk_gene_kind genes;
    bool searches;                    /* its objective has a local search */
    bool takes_any_vector, has_names; /* with names, a solution is an object */
    /* NULL, or for the user's own code: each rank starts it before any scoring, and finishes it
     * even if that fails. A slow problem gives its hands. */
    sk_status (*start)(sk_problem *problem, const sk_workplace *place, sk_arena *arena,
                       sk_worker_pool **worker_pool, sk_error *err);
    void (*finish)(sk_problem *problem);
    /* NULL, or comes after load: writes into the job the defaults that depend on the input, and
     * adapts the arrays to them. A generation has time for about `most_cases`; 0 means that a
     * stored job has settled this already. */
    sk_status (*settle)(sk_problem *problem, sk_job *job, const sk_arrays *arrays,
                        double most_cases, const sk_listener *listener, sk_error *err);
} sk_problem_type;

struct sk_problem {
    const sk_problem_type *type;
    sk_cases cases; /* in host memory */
    sk_units units;
    sk_price price;        /* the worth of a nat to one who wants to predict new rows */
    double measured_cases; /* that a style's `share` is of; or 0 if that is ignored */
    const char *fitness_name;
    char outline[192]; /* one line, for the user */
    bool maximises;    /* the user's fitness is minus the search's; known once it is configured */
    /* For vectors: */
    sk_objective objective; /* its layout's objectives are known once it is configured */
    const char *objective_names[SK_MOST_OBJECTIVES]; /* if there are several */
    double reference[2]; /* for the hypervolume of two objectives, if `has_reference` */
    bool has_reference;
    sk_gene_kind genes; /* its genome's, once that is configured */
    /* For the user's own code: */
    sk_goals goals;
    bool is_slow;         /* it has hands, and an objective with nothing but a layout */
    const char *identity; /* all else that its answers depend on, as far as is known */
};

/* A vector's solution as JSON, whose text the caller frees; and any details. */
sk_list sk_describe(const sk_problem *problem, const uint32_t *genes, sk_measures *details);

/* Turns the search's fitness into the user's, and back. */
static inline double sk_user_fitness(const sk_problem *problem, double fitness) {
    return problem->maximises ? 0 - fitness : fitness;
}

#endif
