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

/* Of a front, the best is the first: the one that does best in the first objective. */
sk_status sk_report_vectors(const sk_report *report, sk_arena *arena, sk_summary *summary,
                            const uint32_t **genes, sk_error *err) {
    const sk_problem *problem = report->plan->problem;
    const sk_trade_offs *front = &report->trade_offs;
    sk_finalist best = *report->finalists;
    if (front->count)
        best = (sk_finalist){front->points->genes, .deme = front->points->deme,
                             .fitness = front->points->objectives[0]};
    sk_front_entry entry;
    SK_TRY(describe(problem, best.genes, best.fitness, arena, &entry, &summary->details, err));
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
