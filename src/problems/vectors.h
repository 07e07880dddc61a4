/* The problems whose solutions are vectors, and what they share. vectors.cu has the GPU's halves of
 * their kernels. */
#ifndef SK_PROBLEMS_VECTORS_H
#define SK_PROBLEMS_VECTORS_H

#include "problems/problem.h"

extern const sk_problem_type sk_onemax_problem, sk_knapsack_problem, sk_function_problem,
    sk_qap_problem, sk_scheduling_problem, sk_timetable_problem;

extern const char *const sk_plain_objective_names[SK_MOST_OBJECTIVES];

/* For configure: gives a zeroed struct of `bytes` that begins with a problem of one objective, and
 * reads the section into it. */
sk_status sk_vector_problem_read(const sk_problem_type *type, sk_job *job, sk_node *section,
                                 const sk_key *keys, size_t bytes, sk_problem **problem,
                                 sk_error *err);

/* For configure: refuses a section that names no file. */
sk_status sk_need_data(const sk_node *section, const sk_node *data, const char *what,
                       sk_error *err);

/* For load, as the context of an instance's reader. */
typedef struct {
    sk_arena *arena;
    sk_arrays *arrays;
    const sk_listener *listener;
} sk_loading;

/* For bind. `choices` matters only to assignments. */
void sk_lay_out(sk_problem *problem, uint32_t genes, uint32_t choices);

/* For bind, once reals are laid out: gives the layout zeroed bounds, or NULL for want of memory. */
sk_range *sk_new_bounds(sk_problem *problem, sk_arena *arena);

/* Reads a range and narrows it to float32, so that no gene is outside it. */
sk_status sk_read_gene_range(const sk_node *node, sk_range *range, sk_error *err);

/* For bind: makes one of the problem's arrays a table of its objective, and gives it. */
const sk_array *sk_set_table(sk_problem *problem, uint32_t table, const sk_arrays *arrays,
                             const char *name);

/* For describe. A whole number has no point or exponent, and any other the digits of a float64. */
void sk_list_add(sk_list *list, double number);

/* A describe for genes that are the solution's own numbers. */
void sk_list_genes(const sk_problem *problem, const uint32_t *genes, sk_list *list,
                   sk_measures *details);

#endif
