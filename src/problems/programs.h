/* The problems whose solutions are programs. Their bind fills in the problem's cases, units and
 * price, and they say how a program becomes a model for the user. */
#ifndef SK_PROBLEMS_PROGRAMS_H
#define SK_PROBLEMS_PROGRAMS_H

#include "base/constraints.h"
#include "model/fitted_form.h"
#include "model/polish.h"
#include "problems/stored_model.h"

/* What a genome says of the formulas that it gives. */
typedef struct {
    const sk_definitions *functions;
    sk_function_set allowed;
    bool simplify, refit; /* see sk_polish() */
    sk_price price;
    double share; /* of the rows to measure on: 1, but for a trial that times the measuring */
    const sk_function_limits *limits; /* NULL if the job has no constraints of any kind */
} sk_style;

enum { SK_MOST_RESIDUALS = 512 };

/* A solution as the user sees it. */
typedef struct {
    const char *text;
    uint32_t size;
    double fitness;
    sk_expression formula; /* if it has been simplified; else it has no terms */
    /* Its description length apart from its errors, in nats. The last is for what it might do on
     * new rows. */
    double structure, precision, risk;
    bool is_smooth;             /* its errors are small, and a smooth function of the inputs */
    const sk_fitted_form *form; /* its constants and their errors, or NULL */
    /* NULL, or the signed root of its loss on each of some rows, which are the same for all. */
    const double *residuals;
    uint32_t residual_count;
} sk_solution;

typedef struct {
    /* Gives a program its text, in the arena. `solution` comes with the program's size, fitness
     * and structure, and keeps them unless the style simplifies or the cases are sampled. Threads
     * may call it at once. */
    sk_status (*present)(const sk_problem *problem, const sk_style *style, sk_listing program,
                         sk_arena *arena, sk_solution *solution, sk_error *err);
    /* Puts how well the chosen solution does into the summary's values, in groups such as `train`
     * and `test`. If it was presented on a sample of the rows, it gets its fitness on all, and
     * perhaps better numbers and a new text, in the values' arena. */
    sk_status (*measure)(const sk_problem *problem, const sk_style *style, sk_solution *solution,
                         sk_summary *summary, sk_error *err);
    /* NULL, or adds what a solution predicts for a bounded sample of the rows to `arrays`,
     * in the arena. The sample depends only on the numbers of rows. */
    sk_status (*predict)(const sk_problem *problem, const sk_solution *solution, sk_arena *arena,
                         sk_arrays *arrays, sk_error *err);
    /* Turns a formula in the user's units into one for programs, in the arena; if `unscaled`, but
     * for its scale and offset. NULL if the search cannot start from formulas. */
    sk_status (*translate)(const sk_problem *problem, const char *text,
                           const sk_definitions *functions, bool unscaled, sk_arena *arena,
                           sk_expression *formula, sk_error *err);
    /* What `skerry predict` does with a stored model. NULL means sk_predict_table(). */
    sk_status (*apply)(const sk_prediction *request, sk_arena *arena, sk_error *err);
    /* Quickly rules out a program that is sure to break the problem's constraints, so that it takes
     * no finalist's place. NULL if `present` does not keep constraints. */
    bool (*may_admit)(const sk_problem *problem, const sk_definitions *functions,
                      sk_listing program);
    bool is_boolean; /* its cases are bits, so its programs must be made of gates */
} sk_program_traits;

extern const sk_problem_family sk_program_family;

/* Part of the initialiser of an sk_problem_type. The arguments initialise its traits. */
#define SK_PROGRAM_PROBLEM(...)                                                                    \
    .family = &sk_program_family, .traits = &(const sk_program_traits) { __VA_ARGS__ }

static inline const sk_program_traits *sk_program_traits_of(const sk_problem_type *type) {
    return type->traits;
}

#endif
