/* The problems whose solutions are vectors, and what they share. */
#ifndef SK_PROBLEMS_VECTORS_H
#define SK_PROBLEMS_VECTORS_H

#include "base/json.h"
#include "data/instance.h"
#include "problems/problem.h"

/* The genes that these calls take have been scored, and are in host memory. */
typedef struct {
    sk_gene_kind genes;
    bool takes_any_vector; /* and not only its default genome */
    bool has_local_search;
    sk_instance_reader *read; /* for sk_load_instance() */
    /* Gives the solution as the user sees it: a JSON list or object, or NULL if memory runs out. If
     * this is NULL, the solution is the list of its genes. */
    json_t *(*describe)(const sk_problem *problem, const uint32_t *genes);
    /* The reverse, for `problem.start`: writes a solution's genes, which start as zeros. A problem
     * that has describe, and not this, takes no starts. */
    sk_status (*encode)(const sk_problem *problem, const sk_node *solution, uint32_t *genes,
                        sk_arena *arena, sk_error *err);
    /* NULL, or adds more figures of the best solution to the results, as in "details/weight". */
    void (*report)(const sk_problem *problem, const uint32_t *genes, sk_values *results);
    /* NULL, or works a solution's fitness out again from the input alone; NaN if memory runs out.
     */
    double (*verify)(const sk_problem *problem, const uint32_t *genes);
} sk_vector_traits;

extern const sk_problem_family sk_vector_family;

/* Part of the initialiser of an sk_problem_type. The arguments initialise its traits. */
#define SK_VECTOR_PROBLEM(...)                                                                     \
    .family = &sk_vector_family, .traits = &(const sk_vector_traits) { __VA_ARGS__ }

static inline const sk_vector_traits *sk_vector_traits_of(const sk_problem_type *type) {
    return type->traits;
}

extern const char *const sk_plain_objective_names[SK_MOST_OBJECTIVES];

/* The solution that a vector stands for, as JSON; NULL if memory runs out. */
json_t *sk_describe(const sk_problem *problem, const uint32_t *genes);

/* For configure: gives a zeroed struct of `bytes` that begins with a problem of one objective, and
 * reads the section into it. */
sk_status sk_vector_problem_read(const sk_problem_type *type, sk_job *job, sk_node *section,
                                 const sk_key *keys, size_t bytes, sk_problem **problem,
                                 sk_error *err);

/* For configure: the key that names an instance's file, and the refusal of a section without it. */
#define SK_DATA_KEY SK_KEY(sk_problem, data) SK_KEY_PATH
sk_status sk_need_data(const sk_problem *problem, const sk_node *section, const char *what,
                       sk_error *err);

/* A `load` that opens that file for the traits' `read`, whose context is an sk_loading. */
sk_status sk_load_instance(const sk_problem *problem, sk_arena *arena, sk_arrays *arrays,
                           const sk_listener *listener, sk_error *err);

typedef struct {
    sk_arena *arena;
    sk_arrays *arrays;
    const sk_listener *listener;
} sk_loading;

/* Adds a zeroed array to the input, and gives its data; or returns if memory runs out. */
#define SK_TRY_LOAD(to, name, type, rows, columns, err)                                            \
    SK_TRY_ALLOC(sk_arrays_new((to)->arrays, (to)->arena, name, type, rows, columns), err)

/* For bind. `choices` matters only to assignments. */
void sk_lay_out(sk_problem *problem, uint32_t genes, uint32_t choices);

/* For bind, once reals are laid out: gives the layout zeroed bounds, or NULL for want of memory. */
sk_range *sk_new_bounds(sk_problem *problem, sk_arena *arena);

/* In place of that, for reals of either type. Float32 genes keep only the bounds, rounded. */
sk_status sk_set_domains(sk_problem *problem, const sk_domain *domains, sk_arena *arena,
                         sk_error *err);

/* Reads a range and narrows it to float32, so that no gene is outside it. */
sk_status sk_read_gene_range(const sk_node *node, sk_range *range, sk_error *err);

/* For bind: makes one of the problem's arrays a table of its objective, and gives it. */
const sk_array *sk_set_table(sk_problem *problem, uint32_t table, const sk_arrays *arrays,
                             const char *name);

#endif
