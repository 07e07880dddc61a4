#include "problems/vectors.h"

#include "evaluators/group/group.h"
#include "evaluators/kernel/kernel.h"
#include "problems/reports/reports.h"
#include "problems/starts.h"

const char *const sk_plain_objective_names[SK_MOST_OBJECTIVES] = {"f1", "f2", "f3", "f4",
                                                                  "f5", "f6", "f7", "f8"};

static sk_status check_genome(const sk_problem_type *type, const sk_genome_type *genome,
                              const sk_job *job, const sk_node *section, sk_error *err) {
    (void)job;
    const sk_vector_traits *traits = sk_vector_traits_of(type);
    if (traits->takes_any_vector ? genome->genes != SK_PROGRAM && genome->genes != SK_SPECIES
                                 : strcmp(genome->name, type->default_genome) == 0)
        return SK_OK;
    return SK_NODE_FAIL(sk_node_find(section, "type"), err,
                        "%s does not suit a problem of type %s, whose %sgenome is %s", genome->name,
                        type->name, traits->takes_any_vector ? "usual " : "", type->default_genome);
}

static sk_status configure(sk_problem *problem, sk_genome *genome, sk_job *job, bool has_target,
                           sk_error *err) {
    sk_field *field = problem->signature.fields;
    field->kind = genome->type->genes;
    field->type = field->kind == SK_REALS ? genome->type->gene_type : SK_U32;
    if (genome->local_search && !sk_vector_traits_of(problem->type)->has_local_search)
        return SK_NODE_FAIL(sk_job_find(job, "genome.local_search"), err,
                            "a problem of type %s has no local search", problem->type->name);
    if (has_target && problem->signature.goals.objectives > 1)
        return SK_NODE_FAIL(sk_job_find(job, "stop.target"), err,
                            "several objectives have no one fitness to reach; limit generations, "
                            "evaluations or time");
    return SK_OK;
}

static sk_status bind_genome(const sk_problem *problem, sk_genome *genome, uint32_t demes,
                             uint32_t deme_size, sk_arena *arena, sk_error *err) {
    genome->objective = &problem->objective;
    genome->type->bind(genome, problem->signature.fields[0].length);
    return problem->start
               ? sk_plant_vectors(problem, genome, (uint64_t)demes * deme_size, arena, err)
               : SK_OK;
}

static sk_evaluator *make_evaluator(const sk_problem *problem, sk_scoring_plan *plan) {
    return sk_group_new(sk_kernel_evaluator_new(plan, &problem->objective));
}

const sk_problem_family sk_vector_family = {check_genome, configure, bind_genome, make_evaluator,
                                            &sk_vector_reporter};

sk_status sk_vector_problem_read(const sk_problem_type *type, sk_job *job, sk_node *section,
                                 const sk_key *keys, size_t bytes, sk_problem **problem,
                                 sk_error *err) {
    if (!(*problem = sk_arena_alloc(job->arena, 1, bytes)))
        return SK_NO_MEMORY(err);
    (*problem)->type = type;
    (*problem)->signature =
        (sk_signature){{{.kind = sk_vector_traits_of(type)->genes}}, 1, .goals.objectives = 1};
    static const sk_key start = {SK_KEY(sk_problem, start) SK_KEY_ANY};
    if (!sk_vector_traits_of(type)->describe || sk_vector_traits_of(type)->encode)
        SK_TRY(sk_job_read_key(job, section, &start, *problem, err));
    if ((*problem)->start && (*problem)->start->kind == SK_NODE_SCALAR)
        SK_TRY(sk_job_resolve_path(job, (*problem)->start, err));
    return sk_job_read(job, section, keys, *problem, err);
}

sk_status sk_need_data(const sk_problem *problem, const sk_node *section, const char *what,
                       sk_error *err) {
    return problem->data ? SK_OK : SK_NODE_FAIL(section, err, "needs data, the name of %s", what);
}

sk_status sk_load_instance(const sk_problem *problem, sk_arena *arena, sk_arrays *arrays,
                           const sk_listener *listener, sk_error *err) {
    return sk_instance_read(problem->data->text, sk_vector_traits_of(problem->type)->read,
                            &(sk_loading){arena, arrays, listener}, err);
}

void sk_lay_out(sk_problem *problem, uint32_t genes, uint32_t choices) {
    sk_field *field = &problem->signature.fields[0];
    const uint32_t in_a_quad =
        field->kind == SK_BITS ? 128 : sizeof(sk_quad) / sk_type_bytes(field->type);
    field->length = genes;
    field->quads = SK_DIVIDE_UP(genes, in_a_quad);
    if (field->quads > 64) /* so that a long genome is whole lines of a GPU's cache */
        field->quads = SK_DIVIDE_UP(field->quads, 8) * 8;
    field->choices = choices;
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
    sk_range *bounds = SK_NEW(arena, sk_range, 4 * (size_t)problem->signature.fields[0].quads);
    problem->signature.fields[0].bounds = bounds;
    return bounds;
}

sk_status sk_set_domains(sk_problem *problem, const sk_domain *domains, sk_arena *arena,
                         sk_error *err) {
    sk_field *field = problem->signature.fields;
    if (field->type == SK_F64) {
        field->domains = domains;
        return SK_OK;
    }
    sk_range *bounds = SK_TRY_ALLOC(sk_new_bounds(problem, arena), err);
    for (uint32_t gene = 0; gene < field->length; gene++)
        bounds[gene] = (sk_range){(float)domains[gene].low, (float)domains[gene].high};
    return SK_OK;
}

const sk_array *sk_set_table(sk_problem *problem, uint32_t table, const sk_arrays *arrays,
                             const char *name) {
    const sk_array *array = sk_arrays_get(arrays, name);
    problem->objective.tables[table] = (sk_objective_table){array->data, sk_array_bytes(array)};
    return array;
}

json_t *sk_describe(const sk_problem *problem, const uint32_t *genes) {
    const sk_vector_traits *traits = sk_vector_traits_of(problem->type);
    if (traits->describe)
        return traits->describe(problem, genes);
    const sk_field *field = problem->signature.fields;
    json_t *list = json_array();
    for (uint32_t gene = 0; gene < field->length; gene++)
        sk_json_append(&list,
                       sk_json_number(field->kind == SK_REALS  ? sk_real_gene(field, genes, gene)
                                      : field->kind == SK_BITS ? sk_bit_of(genes, gene)
                                                               : genes[gene]));
    return list;
}
