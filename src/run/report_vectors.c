#include "run/report.h"

static sk_status describe(const sk_problem *problem, const uint32_t *genes, double fitness,
                          sk_arena *arena, sk_front_entry *entry, sk_measures *details,
                          sk_error *err) {
    sk_list list = sk_describe(problem, genes, details);
    if (problem->goals.constraints && fitness >= SK_INFEASIBLE && fitness < HUGE_VAL) {
        details->items[details->count++] = (sk_measure){"violation", fitness / SK_VIOLATION_SCALE};
        fitness = HUGE_VAL;
    }
    *entry = (sk_front_entry){list.count, sk_user_fitness(problem, fitness),
                              sk_text_keep(&list.text, arena)};
    return entry->solution ? SK_OK : SK_NO_MEMORY(err);
}

/* A name may be the job's, which the summary outlives. */
static sk_status keep_name(const char *name, sk_arena *arena, const char **kept, sk_error *err) {
    *kept = sk_arena_text(arena, name, strlen(name));
    return *kept ? SK_OK : SK_NO_MEMORY(err);
}

static sk_status write_front(const sk_problem *problem, const sk_trade_offs *front, sk_arena *arena,
                             sk_summary *summary, sk_error *err) {
    const uint32_t objectives = front->layout->objectives;
    summary->front = SK_NEW(arena, sk_front_entry, front->count);
    summary->objectives = SK_NEW(arena, double, (size_t)front->count *objectives);
    if (!summary->front || !summary->objectives)
        return SK_NO_MEMORY(err);
    summary->front_count = front->count;
    summary->objective_count = objectives;
    for (uint32_t i = 0; i < objectives; i++)
        SK_TRY(keep_name(problem->objective_names[i], arena, &summary->objective_names[i], err));
    for (size_t i = 0; i < front->count; i++) {
        const sk_trade_off *point = &front->points[i];
        for (uint32_t k = 0; k < objectives; k++)
            summary->objectives[i * objectives + k] =
                problem->goals.maximised >> k & 1 ? 0 - point->objectives[k] : point->objectives[k];
        SK_TRY(describe(problem, point->genes, point->objectives[0], arena, &summary->front[i],
                        &(sk_measures){0}, err));
    }
    if (problem->has_reference)
        summary->details.items[summary->details.count++] =
            (sk_measure){"hypervolume", sk_hypervolume(front, problem->reference)};
    return SK_OK;
}

static sk_status verify(const sk_problem *problem, const sk_finalist *best, sk_error *err) {
    const double found = problem->type->verify(problem, best->genes);
    if (isnan(found))
        return SK_NO_MEMORY(err);
    if (found == best->fitness)
        return SK_OK;
    return SK_FAIL(err, SK_FAILED,
                   "the best solution has %.17g %s when it is checked, and %.17g by the search's "
                   "count; this is a fault in Skerry",
                   sk_user_fitness(problem, found), problem->fitness_name,
                   sk_user_fitness(problem, best->fitness));
}

/* Of a front, the best is the first: the one that does best in the first objective. */
sk_status sk_report_vectors(const sk_report *report, sk_arena *arena, sk_summary *summary,
                            const uint32_t **genes, sk_error *err) {
    const sk_problem *problem = report->plan->problem;
    const sk_trade_offs *front = &report->trade_offs;
    sk_finalist best = *report->finalists;
    if (front->count)
        best = (sk_finalist){front->points->genes, .deme = front->points->deme,
                             .fitness = front->points->objectives[0]};
    if (problem->type->verify)
        SK_TRY(verify(problem, &best, err));
    sk_front_entry entry;
    SK_TRY(describe(problem, best.genes, best.fitness, arena, &entry, &summary->details, err));
    for (uint32_t i = 0; i < report->account.count; i++)
        summary->details.items[summary->details.count++] = report->account.items[i];
    summary->has_vectors = true;
    summary->has_names = problem->type->has_names;
    summary->best.fitness = entry.fitness;
    summary->best.size = entry.size;
    summary->best.solution = entry.solution;
    summary->best.deme = best.deme;
    SK_TRY(keep_name(problem->fitness_name, arena, &summary->best.fitness_name, err));
    *genes = best.genes;
    return front->count && isfinite(entry.fitness)
               ? write_front(problem, front, arena, summary, err)
               : SK_OK;
}
