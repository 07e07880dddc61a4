#include "run/save/figures.h"

#include "base/version.h"

#include <inttypes.h>

void sk_put_hash(sk_values *values, const char *path, uint64_t hash) {
    char digits[17];
    snprintf(digits, sizeof digits, "%016" PRIx64, hash);
    sk_values_put_text(values, path, digits);
}

/* The search may meet its target by the luck of a sample, or of rounding. Only the answer counts:
 * if that misses, this save is a checkpoint, and the run goes on. */
static void put_ending(sk_run_state *run, sk_ending ending, sk_values *values) {
    static const char *const causes[] = {
        [SK_GOING] = "",           [SK_BY_GENERATIONS] = "generations",
        [SK_BY_TARGET] = "target", [SK_BY_TIME] = "time",
        [SK_BY_SIGNAL] = "signal", [SK_BY_STAGNATION] = "stagnation"};
    const sk_plan *plan = &run->plan;
    sk_history *history = &run->history;
    const bool misses =
        !(sk_user_fitness(plan->problem, sk_values_number(values, "best/fitness")) <=
          plan->stop.target);
    if (ending == SK_BY_TARGET && history->met && misses) {
        sk_history_miss(history, run->generations);
        ending = SK_GOING;
    }
    const bool finished = ending != SK_GOING && ending != SK_BY_SIGNAL;
    const uint32_t met = finished && misses ? 0 : history->met;
    sk_values_put_text(values, "status",
                       finished             ? "finished"
                       : ending == SK_GOING ? "running"
                                            : "interrupted");
    sk_values_put_text(values, "stopped_by",
                       ending == SK_BY_GENERATIONS && plan->stop.evaluations < HUGE_VAL
                           ? "evaluations"
                       : ending == SK_BY_TARGET && !met ? "proof"
                                                        : causes[ending]);
    if (met) {
        sk_values_put_number(values, "target_met/evaluations",
                             (double)sk_plan_evaluations(plan, met));
        sk_values_put_number(values, "target_met/generation", met);
        sk_values_put_number(values, "target_met/seconds", history->met_seconds);
    }
    sk_history_save(history, values);
}

void sk_run_put_figures(sk_run_state *run, sk_ending ending, sk_values *values) {
    const sk_plan *plan = &run->plan;
    const uint64_t evaluations = sk_plan_evaluations(plan, run->generations);
    sk_values_put_text(values, "skerry_version", SK_VERSION);
    sk_values_put_text(values, "job", plan->text);
    sk_put_hash(values, "fingerprint", plan->fingerprint);
    sk_values_put_text(values, "backend",
                       sk_rank_context_backend(&run->rank_context, run->comm->size));
    sk_values_put_text(values, "math", plan->genome->bounds.fast ? "fast" : "exact");
    sk_values_put_count(values, "ranks", run->comm->size);
    sk_values_put_count(values, "generations", run->generations);
    sk_values_put_total(values, "evaluations", evaluations);
    sk_values_put_number(values, "gp_ops", run->history.progress.gp_ops);
    sk_values_put_number(values, "mean_size", run->history.size_sum / run->generations);
    sk_values_put_number(values, "size_sum", run->history.size_sum);
    sk_values_put_number(values, "seconds/evolve", run->clocks.evolve);
    sk_values_put_number(values, "seconds/save", run->clocks.save);
    sk_values_put_number(values, "seconds/total", sk_now() - run->clocks.origin);
    put_ending(run, ending, values);
}

static void put_ranks(const sk_run_state *run, sk_values *values) {
    const uint32_t ranks = run->comm->size;
    const char **hosts = sk_values_new_texts(values, "ranks/host", ranks),
               **engines = sk_values_new_texts(values, "ranks/engine", ranks),
               **identities = sk_values_new_texts(values, "ranks/gpu_uuid", ranks),
               **cores = sk_values_new_texts(values, "ranks/cores", ranks);
    for (uint32_t rank = 0; !values->failed && rank < ranks; rank++) {
        const sk_rank_info *rank_info = &run->rank_context.rank_infos[rank];
        hosts[rank] = sk_values_copy_text(values, rank_info->host);
        engines[rank] = sk_values_copy_text(values, rank_info->engine);
        identities[rank] = sk_values_copy_text(values, rank_info->identity);
        cores[rank] = sk_values_copy_text(values, sk_list_cores(&rank_info->cores).text);
    }
}

void sk_run_put_setting(const sk_run_state *run, sk_values *values) {
    const sk_plan *plan = &run->plan;
    double work = plan->deme_work;
    uint64_t bytes = plan->donation_bytes;
    const sk_array islands[] = {
        {"edges", SK_U32, plan->topology.edge_count, 2, plan->topology.edges},
        {"rank", SK_U32, plan->islands.demes, 0, plan->placement.rank_of},
        {"deme_work", SK_F64, 1, 0, &work},
        {"donation_bytes", SK_U64, 1, 0, &bytes}};
    put_ranks(run, values);
    for (size_t i = 0; i < SK_LENGTH(islands); i++)
        sk_values_put_array(values, "islands", &islands[i]);
    sk_moves_put(&run->moves, values);
    if (plan->placement.weights)
        sk_values_put_array(
            values, "islands",
            &(sk_array){"weights", SK_F64, run->comm->size, 0, (void *)plan->placement.weights});
}

static void add_members(sk_values *values, const char *path, const sk_value *group) {
    SK_EACH_MEMBER (member, group) {
        const char *inner =
            sk_arena_format(values->arena, "%s%s%s", path, *path ? "/" : "", member->name);
        values->failed |= !inner;
        if (inner && member->kind == SK_VALUE_GROUP)
            add_members(values, inner, member);
        else if (inner && sk_values_new(values, inner, *member))
            ((sk_value *)sk_values_find(values, inner))->data = member->data;
    }
}

void sk_add_figures(sk_values *values, const sk_values *figures) {
    add_members(values, "", &figures->root);
    values->failed |= figures->failed;
}
