#include "problems/vectors.h"

const char *const sk_plain_objective_names[SK_MOST_OBJECTIVES] = {"f1", "f2", "f3", "f4",
                                                                  "f5", "f6", "f7", "f8"};

void sk_list_add(sk_list *list, double number) {
    if (list->count++)
        sk_text_append(&list->text, ", ", 2);
    if (fabs(number) < 0x1p53 && number == floor(number))
        sk_text_add(&list->text, "%lld", (long long)number);
    else
        sk_text_add_number(&list->text, number, false);
}

sk_list sk_describe(const sk_problem *problem, const uint32_t *genes, sk_measures *details) {
    sk_list list = {0};
    sk_text_add(&list.text, problem->type->has_names ? "{" : "[");
    problem->type->describe(problem, genes, &list, details);
    sk_text_add(&list.text, problem->type->has_names ? "}" : "]");
    return list;
}

sk_status sk_vector_problem_read(const sk_problem_type *type, sk_job *job, sk_node *section,
                                 const sk_key *keys, size_t bytes, sk_problem **problem,
                                 sk_error *err) {
    if (!(*problem = sk_arena_alloc(job->arena, 1, bytes)))
        return SK_NO_MEMORY(err);
    (*problem)->type = type;
    (*problem)->objective.layout.objectives = 1;
    return sk_job_read(job, section, keys, *problem, err);
}

sk_status sk_need_data(const sk_node *section, const sk_node *data, const char *what,
                       sk_error *err) {
    return data ? SK_OK : SK_NODE_FAIL(section, err, "needs data, the name of %s", what);
}

void sk_lay_out(sk_problem *problem, uint32_t genes, uint32_t choices) {
    sk_gene_layout *layout = &problem->objective.layout;
    const uint32_t in_a_quad = problem->genes == SK_BITS ? 128 : 4;
    layout->genes = genes;
    layout->quads = SK_DIVIDE_UP(genes, in_a_quad);
    if (layout->quads > 64) /* so that a long genome is whole lines of a GPU's cache */
        layout->quads = SK_DIVIDE_UP(layout->quads, 8) * 8;
    layout->choices = choices;
}

sk_status sk_read_gene_range(const sk_node *node, sk_range *range, sk_error *err) {
    const double most_bound = 1e30;
    double ends[2];
    SK_TRY(sk_node_range(node, ends, err));
    if (ends[0] < -most_bound || ends[1] > most_bound)
        return SK_NODE_FAIL(node, err, "must be within %g of 0", most_bound);
    *range = (sk_range){(float)ends[0], (float)ends[1]};
    range->low = (double)range->low < ends[0] ? nextafterf(range->low, INFINITY) : range->low;
    range->high = (double)range->high > ends[1] ? nextafterf(range->high, -INFINITY) : range->high;
    if (range->low >= range->high)
        return SK_NODE_FAIL(node, err, "is too narrow for float32; shift the variable towards 0");
    return SK_OK;
}

sk_range *sk_new_bounds(sk_problem *problem, sk_arena *arena) {
    sk_range *bounds = SK_NEW(arena, sk_range, 4 * (size_t)problem->objective.layout.quads);
    problem->objective.layout.bounds = bounds;
    return bounds;
}

const sk_array *sk_set_table(sk_problem *problem, uint32_t table, const sk_arrays *arrays,
                             const char *name) {
    const sk_array *array = sk_arrays_get(arrays, name);
    problem->objective.tables[table] = (sk_objective_table){array->data, sk_array_bytes(array)};
    return array;
}

void sk_list_genes(const sk_problem *problem, const uint32_t *genes, sk_list *list,
                   sk_measures *details) {
    (void)details;
    for (uint32_t gene = 0; gene < problem->objective.layout.genes; gene++)
        sk_list_add(list, problem->genes == SK_REALS  ? (double)sk_bits_float(genes[gene])
                          : problem->genes == SK_BITS ? sk_bit_of(genes, gene)
                                                      : genes[gene]);
}
