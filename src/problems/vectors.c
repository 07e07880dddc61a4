#include "problems/vectors.h"

void sk_list_add(sk_list *list, double number) {
    if (list->count++)
        sk_text_append(&list->text, ", ", 2);
    if (fabs(number) < 0x1p53 && number == floor(number))
        sk_text_add(&list->text, "%lld", (long long)number);
    else
        sk_text_add_number(&list->text, number, false);
}

sk_status sk_vector_problem_read(const sk_problem_type *type, sk_job *job, sk_node *section,
                                 const sk_key *keys, size_t bytes, sk_problem **problem,
                                 sk_error *err) {
    if (!(*problem = sk_arena_alloc(job->arena, 1, bytes)))
        return SK_NO_MEMORY(err);
    (*problem)->type = type;
    (*problem)->judge.layout.objectives = 1;
    return sk_job_read(job, section, keys, *problem, err);
}

sk_status sk_need_data(const sk_node *section, const sk_node *data, const char *what,
                       sk_error *err) {
    return data ? SK_OK : SK_NODE_FAIL(section, err, "needs data, the name of %s", what);
}

void sk_lay_out(sk_problem *problem, uint32_t genes, uint32_t choices) {
    sk_layout *layout = &problem->judge.layout;
    const uint32_t in_a_quad = problem->type->genes == SK_BITS ? 128 : 4;
    layout->genes = genes;
    layout->quads = SK_DIVIDE_UP(genes, in_a_quad);
    if (layout->quads > 64) /* so that a long genome is whole lines of a GPU's cache */
        layout->quads = SK_DIVIDE_UP(layout->quads, 8) * 8;
    layout->choices = choices;
}

const sk_array *sk_set_table(sk_problem *problem, uint32_t table, const sk_arrays *arrays,
                             const char *name) {
    const sk_array *array = sk_arrays_get(arrays, name);
    problem->judge.tables[table] = (sk_judge_table){array->data, sk_array_bytes(array)};
    return array;
}

void sk_list_words(const sk_problem *problem, const uint32_t *genes, sk_list *list,
                   sk_measures *details) {
    (void)details;
    for (uint32_t gene = 0; gene < problem->judge.layout.genes; gene++)
        sk_list_add(list, genes[gene]);
}
