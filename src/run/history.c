#include "run/history.h"

#include <errno.h>

sk_status sk_history_open(sk_history *history, const sk_plan *plan, FILE *spool,
                          const sk_watcher *watcher, sk_arena *arena, sk_error *err) {
    const uint32_t limit = plan->stop.generations;
    *history = (sk_history){plan, watcher, spool, SK_NEW(arena, sk_census, plan->islands.demes),
                            .progress = {.limit = limit == SK_MAX_GENERATIONS ? 0 : limit,
                                         .fitness_name = plan->problem->fitness_name,
                                         .best = HUGE_VAL}};
    return history->row ? SK_OK : SK_NO_MEMORY(err);
}

/* In deme order, so that the totals do not depend on the placement. */
static void add_row(sk_history *history) {
    const sk_plan *plan = history->plan;
    sk_progress *progress = &history->progress;
    double sizes = 0, met_at = HUGE_VAL;
    progress->generation++;
    for (uint32_t deme = 0; deme < plan->islands.demes; deme++) {
        const sk_census *census = &history->row[deme];
        progress->best = SK_MIN(progress->best, census->best);
        progress->seconds = SK_MAX(progress->seconds, census->seconds);
        progress->gp_ops += census->gp_ops;
        sizes += census->size;
        if (census->best <= plan->stop.target)
            met_at = SK_MIN(met_at, census->seconds);
    }
    progress->size = sizes / plan->islands.demes;
    history->size_sum += progress->size;
    if (met_at < HUGE_VAL && history->target_met.count == 0) {
        const double population = (double)plan->islands.demes * plan->islands.size;
        history->target_met = (sk_measures){3,
                                            {{"evaluations", population * progress->generation},
                                             {"generation", progress->generation},
                                             {"seconds", met_at}}};
    }
}

sk_status sk_history_take(void *context, uint32_t leg, const void *reports, sk_error *err) {
    sk_history *history = context;
    const sk_plan *plan = history->plan;
    const uint32_t demes = plan->islands.demes,
                   last = sk_generations_after(&plan->calendar, leg + 1);
    for (const sk_census *step = reports; history->progress.generation < last; step++) {
        for (size_t i = 0; i < demes; i++)
            history->row[plan->placement.held.demes[i]] = step[i * plan->calendar.period];
        add_row(history);
        if (fwrite(history->row, sizeof(sk_census), demes, history->spool) != demes)
            return SK_FAIL(err, SK_FAILED,
                           "cannot keep the record of fitness beside the result: %s",
                           strerror(errno));
    }
    if (history->watcher)
        history->watcher->see(history->watcher->context, &history->progress);
    return SK_OK;
}
