/* Reports the best vector, or with several objectives, the trade-offs between them. */
#include "problems/vectors.h"
#include "problems/reports/reports.h"
#include "problems/reports/trade_offs.h"

typedef struct {
    sk_search_info search;
    uint32_t *genes; /* of the best so far */
    uint32_t size, deme;
    sk_score score;
    sk_trade_offs trade_offs;
} vector_report;

static sk_status open_report(sk_search_info search, sk_arena *arena, void **report, sk_error *err) {
    vector_report *self = *report = SK_NEW(arena, vector_report, 1);
    if (!self || !(self->genes = SK_NEW(arena, uint32_t, search.genome->words)))
        return SK_NO_MEMORY(err);
    self->search = search;
    return search.front_places ? sk_trade_offs_open(&self->trade_offs, sk_genome_row(search.genome),
                                                    search.front_places, arena, err)
                               : SK_OK;
}

/* The fitter wins; of equals, the smaller; of those, the first. */
static void take_deme(void *report, uint32_t deme, sk_individual best, const sk_pool *front) {
    vector_report *self = report;
    if (front)
        sk_trade_offs_take(&self->trade_offs, *front, deme);
    const sk_score score = {best.fitness, best.violation};
    if (self->size && !sk_is_better(score, self->score) &&
        (sk_is_better(self->score, score) || best.size >= self->size))
        return;
    memcpy(self->genes, best.genes, self->search.genome->words * sizeof *self->genes);
    self->size = best.size;
    self->deme = deme;
    self->score = score;
}

/* A solution as JSON in the values' arena, and the number of its members. */
static const char *describe(const sk_problem *problem, const uint32_t *genes, uint32_t *size,
                            sk_values *values) {
    json_t *solution = sk_describe(problem, genes);
    *size = (uint32_t)(json_array_size(solution) + json_object_size(solution));
    const char *text = sk_json_text(solution, values->arena);
    values->failed |= !text;
    return text ? text : "";
}

static void write_front(const sk_problem *problem, const sk_trade_offs *front, sk_values *values) {
    const uint32_t count = front->objectives;
    uint32_t *sizes = sk_values_new_array(values, "front/size", SK_U32, front->count, 0);
    double *fitness = sk_values_new_array(values, "front/fitness", SK_F64, front->count, 0),
           *objectives =
               sk_values_new_array(values, "front/objectives", SK_F64, front->count, count);
    const char **solutions = sk_values_new_texts(values, "front/solution", front->count),
               **names = sk_values_new_texts(values, "front/objective_names", count);
    sk_values_put_count(values, "front/chosen", 0);
    if (values->failed)
        return;
    for (uint32_t k = 0; k < count; k++)
        names[k] = sk_values_copy_text(values, problem->objective_names[k]);
    for (size_t i = 0; i < front->count; i++) {
        const sk_trade_off *point = &front->points[i];
        for (uint32_t k = 0; k < count; k++)
            objectives[i * count + k] = problem->signature.goals.maximised >> k & 1
                                            ? 0 - point->objectives[k]
                                            : point->objectives[k];
        fitness[i] = objectives[i * count];
        solutions[i] = describe(problem, point->genes, &sizes[i], values);
    }
    if (problem->has_reference)
        sk_values_put_number(values, "details/hypervolume",
                             sk_hypervolume(front, problem->reference));
}

static sk_status verify(const sk_problem *problem, const uint32_t *genes, double fitness,
                        sk_error *err) {
    const double found = sk_vector_traits_of(problem->type)->verify(problem, genes);
    if (isnan(found))
        return SK_NO_MEMORY(err);
    if (found == fitness)
        return SK_OK;
    return SK_FAIL(err, SK_FAILED,
                   "the best solution has %.17g %s when it is checked, and %.17g by the search's "
                   "count; this is a fault in Skerry",
                   sk_user_fitness(problem, found), problem->fitness_name,
                   sk_user_fitness(problem, fitness));
}

static const char *warning_for(const sk_values *values) {
    if (sk_values_find(values, "details/violation"))
        return "no solution meets the constraints";
    if (sk_values_number(values, "details/solved") == 0)
        return "not solved yet; --resume goes on, with a higher limit in stop";
    return isfinite(sk_values_number(values, "best/fitness")) ? NULL
                                                              : "no solution has a finite value";
}

/* Of a front, the best is the first: the one that does best in the first objective. An evaluator
 * that has measured a best afresh has already put its genes, fitness, deme and violation there. */
static sk_status write_results(void *report, sk_summary *summary, sk_error *err) {
    const vector_report *self = report;
    const sk_problem *problem = self->search.problem;
    const sk_vector_traits *traits = sk_vector_traits_of(problem->type);
    const sk_trade_off *first = self->trade_offs.count ? self->trade_offs.points : NULL;
    sk_values *values = &summary->values;
    const sk_value *measured = sk_values_find(values, "best/genes");
    const uint32_t *genes = measured ? measured->data : first ? first->genes : self->genes;
    const double fitness = first ? first->objectives[0] : self->score.fitness;
    if (traits->verify)
        SK_TRY(verify(problem, genes, fitness, err));
    if (traits->report)
        traits->report(problem, genes, values);
    if (!measured && self->score.violation > 0 && self->score.violation < HUGE_VAL)
        sk_values_put_number(values, "details/violation", self->score.violation);
    uint32_t size;
    const char *solution = describe(problem, genes, &size, values);
    sk_values_put_text(values, "solutions", *solution == '{' ? "maps" : "lists");
    sk_values_put_number(values, "search/fitness", sk_user_fitness(problem, self->score.fitness));
    sk_values_put_count(values, "best/size", size);
    if (!measured) {
        sk_values_put_count(values, "best/deme", first ? first->deme : self->deme);
        sk_values_put_number(values, "best/fitness", sk_user_fitness(problem, fitness));
    }
    sk_values_put_text(values, "best/solution", solution);
    sk_values_put_array(values, "best",
                        &(sk_array){"genes", SK_U32, self->search.genome->words, 0, (void *)genes});
    if (first && isfinite(fitness))
        write_front(problem, &self->trade_offs, values);
    summary->warning = warning_for(values);
    return SK_OK;
}

const sk_reporter sk_vector_reporter = {open_report, take_deme, write_results,
                                        .print = sk_print_vectors};
