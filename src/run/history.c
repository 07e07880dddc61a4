#include "run/history.h"

sk_status sk_history_open(sk_history *history, const sk_plan *plan, FILE *file,
                          const sk_watcher *watcher, sk_arena *arena, sk_error *err) {
    const uint32_t limit = plan->stop.generations;
    *history = (sk_history){plan, watcher, .row = SK_NEW(arena, sk_deme_stats, plan->islands.demes),
                            .progress = {.limit = limit == SK_MAX_GENERATIONS ? 0 : limit,
                                         .fitness_name = plan->problem->fitness_name,
                                         .best = HUGE_VAL,
                                         .maximises = plan->problem->maximises}};
    SK_TRY(sk_history_buffer_open(&history->history_buffer, file, plan->islands.demes, arena, err));
    history->history_buffer.maximises = plan->problem->maximises;
    const uint32_t count = history->progress.subproblems = plan->scoring.subproblems;
    history->progress.bests = history->bests = SK_TRY_NEW(arena, double, count, err);
    history->totals = SK_TRY_NEW(arena, sk_generation_totals, count, err);
    history->has_met = SK_TRY_NEW(arena, uint8_t, count, err);
    history->records = SK_TRY_NEW(arena, double, count, err);
    for (uint32_t i = 0; i < count; i++)
        history->bests[i] = history->records[i] = HUGE_VAL;
    return history->row ? SK_OK : SK_NO_MEMORY(err);
}

uint32_t sk_history_awaited(const sk_history *history) {
    const uint8_t *unmet = memchr(history->has_met, false, history->progress.subproblems);
    return unmet ? (uint32_t)(unmet - history->has_met) : 0;
}

static void look_for_target(sk_history *history, uint32_t generation,
                            const sk_generation_totals *totals) {
    /* Checking the answer costs a save, so after a miss the next check waits an eighth longer. */
    if (history->met || generation <= history->missed + history->missed / 8)
        return;
    double last = -HUGE_VAL;
    for (uint32_t i = 0; i < history->progress.subproblems; i++) {
        const double seconds = totals[i].met_seconds;
        if (seconds < HUGE_VAL && !history->has_met[i]) {
            history->has_met[i] = true;
            last = SK_MAX(last, seconds);
        }
    }
    if (last > -HUGE_VAL && history->has_met[sk_history_awaited(history)]) {
        history->met = generation;
        history->met_seconds = last;
    }
}

static void look_for_target_in_row(void *context, uint32_t generation, const sk_deme_stats *row) {
    sk_history *history = context;
    sk_statistics_total(history->plan, row, history->totals);
    look_for_target(history, generation, history->totals);
}

void sk_history_save(const sk_history *history, sk_values *values) {
    const uint32_t count = history->progress.subproblems;
    if (history->refuted)
        sk_values_put_number(values, "search/refuted", history->refuted);
    if (history->plan->stop.stagnation) {
        sk_values_put_number(values, "search/gained", history->gained);
        sk_values_put_array(values, "search",
                            &(sk_array){"records", SK_F64, count, 0, history->records});
    }
    if (history->missed)
        sk_values_put_number(values, "search/missed", history->missed);
    if (count == 1)
        return;
    sk_values_put_array(values, "search", &(sk_array){"bests", SK_F64, count, 0, history->bests});
    sk_values_put_array(values, "search", &(sk_array){"met", SK_U8, count, 0, history->has_met});
}

/* The record may have dropped the generation in which a subproblem met the target. */
static void resume_subproblems(sk_history *history, const sk_values *values, bool same_target) {
    const sk_value *bests = sk_values_find(values, "search/bests"),
                   *met = sk_values_find(values, "search/met"),
                   *records = sk_values_find(values, "search/records");
    for (uint32_t i = 0; i < history->progress.subproblems; i++) {
        history->bests[i] = bests ? sk_value_number_at(bests, i) : history->progress.best;
        history->records[i] = records ? sk_value_number_at(records, i) : history->bests[i];
        history->has_met[i] |= same_target && sk_value_number_at(met, i) == 1;
    }
    if (!history->met && history->has_met[sk_history_awaited(history)])
        memset(history->has_met, false, history->progress.subproblems);
}

sk_status sk_history_resume(sk_history *history, sk_store *store, const sk_summary *summary,
                            double old_target, sk_error *err) {
    sk_progress *progress = &history->progress;
    const sk_values *values = &summary->values;
    progress->generation = summary->generations;
    progress->best =
        sk_user_fitness(history->plan->problem, sk_values_number(values, "search/fitness"));
    progress->gp_ops = sk_values_number(values, "gp_ops");
    progress->seconds = sk_values_number(values, "seconds/evolve");
    history->size_sum = sk_values_number(values, "size_sum");
    const double gained = sk_values_number(values, "search/gained");
    const bool has_gained = gained >= 0 && gained <= summary->generations;
    history->gained = has_gained ? (uint32_t)gained : summary->generations;
    const double refuted = sk_values_number(values, "search/refuted");
    history->refuted = refuted >= 1 && refuted <= summary->generations ? (uint32_t)refuted : 0;
    const double met = sk_values_number(values, "target_met/generation");
    const double missed = sk_values_number(values, "search/missed"),
                 answer = sk_user_fitness(history->plan->problem, summary->best.fitness);
    if (old_target != history->plan->stop.target)
        history->missed =
            answer > history->plan->stop.target && progress->best <= history->plan->stop.target
                ? summary->generations
                : 0;
    else if (missed >= 1 && missed <= summary->generations)
        history->missed = (uint32_t)missed;
    if (old_target == history->plan->stop.target && met >= 1 && met <= summary->generations) {
        history->met = (uint32_t)met;
        history->met_seconds = sk_values_number(values, "target_met/seconds");
    }
    SK_TRY(sk_history_buffer_load(&history->history_buffer, store, summary->generations,
                                  look_for_target_in_row, history, err));
    resume_subproblems(history, values, old_target == history->plan->stop.target);
    /* A new target may have been met in a generation that the record has dropped. */
    if (!history->met && !history->missed &&
        SK_MAX(answer, progress->best) <= history->plan->stop.target) {
        history->met = progress->generation;
        history->met_seconds = progress->seconds;
    }
    return SK_OK;
}

void sk_history_miss(sk_history *history, uint32_t generation) {
    history->met = 0;
    history->missed = generation;
    memset(history->has_met, false, history->progress.subproblems);
}

/* A gain is a hundredth of a per cent, and more than rounding. */
static void look_for_gains(sk_history *history) {
    for (uint32_t i = 0; i < history->progress.subproblems; i++) {
        const double best = history->bests[i],
                     floor = sk_subproblem_at(history->plan->problem, i)->units.floor;
        if (best + 1e-4 * fabs(best) + floor < history->records[i]) {
            history->records[i] = best;
            history->gained = history->progress.generation;
        }
    }
}

static void add_generation(sk_history *history, const sk_generation_totals *totals) {
    sk_progress *progress = &history->progress;
    double sizes = 0;
    for (uint32_t i = 0; i < progress->subproblems; i++) {
        history->bests[i] = SK_MIN(history->bests[i], totals[i].best);
        progress->seconds = SK_MAX(progress->seconds, totals[i].seconds);
        progress->gp_ops += sk_exact_sum_value(totals[i].gp_ops);
        sizes += sk_exact_sum_value(totals[i].size);
        if (totals[i].is_refuted && !history->refuted)
            history->refuted = progress->generation + 1;
    }
    progress->best = history->bests[0];
    for (uint32_t i = 1; i < progress->subproblems; i++)
        progress->best = SK_MAX(progress->best, history->bests[i]);
    progress->size = sizes / history->plan->islands.demes;
    history->size_sum += progress->size;
    progress->generation++;
    look_for_gains(history);
    progress->evaluations = (double)sk_plan_evaluations(history->plan, progress->generation);
    if (history->plan->stop.target > -HUGE_VAL)
        look_for_target(history, progress->generation, totals);
}

sk_status sk_history_take(void *context, uint32_t last, const sk_vote_report *report,
                          sk_error *err) {
    (void)err;
    sk_history *history = context;
    const sk_plan *plan = history->plan;
    if (history->progress.generation == last)
        return SK_OK;
    const sk_generation_totals *totals = report->totals;
    for (uint32_t kept = 0; history->progress.generation < last;
         totals += history->progress.subproblems) {
        add_generation(history, totals);
        if (!sk_history_keeps(plan->islands.demes, history->progress.generation))
            continue;
        sk_statistics_row(plan, report, kept++, history->row);
        sk_history_buffer_add(&history->history_buffer, history->progress.generation, history->row);
    }
    if (history->watcher)
        history->watcher->see(history->watcher->context, &history->progress);
    return SK_OK;
}
