/* Short runs of the job itself, before the real one: they measure how fast each rank is, for
 * `islands.weights: measured`, or let the evaluator choose how to score. */
#include "run/state.h"

enum { TRIAL_GENERATIONS = 3 };

/* All ranks work for at least this long, and so at once, as ranks that share a device will. The
 * best window counts, since a passing disturbance can only slow one. */
static const double trial_seconds = 0.5, window_seconds = 0.1;

/* The copy has an arena of its own, for what a trial changes in it. */
static sk_plan copy_plan(const sk_run_state *run) {
    sk_plan plan = run->plan;
    plan.arena = (sk_arena){0};
    plan.host_copy.start = NULL; /* which stays the run's to free */
    return plan;
}

/* A trial is the run's first `count` demes, alone; or all those of its first subproblem. */
static sk_status open_trial(const sk_run_state *run, sk_plan *plan, uint32_t count,
                            sk_local_demes *local_demes, sk_deme_batch *batch, sk_error *err) {
    count = SK_MIN(count, plan->topology.copy_demes);
    plan->donation_bytes = 0;
    plan->ranks = 1;
    plan->is_trial = true;
    plan->schedule.period = SK_MIN(plan->schedule.period, TRIAL_GENERATIONS);
    *batch = (sk_deme_batch){.first = 1,
                             .last = plan->schedule.period,
                             .count = count,
                             .locals = SK_TRY_NEW(&plan->arena, uint32_t, count, err)};
    for (uint32_t local = 0; local < count; local++)
        batch->locals[local] = local;
    SK_TRY(sk_topology_make(&plan->topology, &plan->arena,
                            (sk_pattern){SK_NO_EDGES, .demes = count}, err));
    SK_TRY(
        sk_place(&plan->placement, &plan->arena, &plan->topology, (sk_sharing){.ranks = 1}, err));
    sk_memory_need need;
    SK_TRY(sk_run_check_memory(run, plan, &need, err));
    return sk_local_demes_open(local_demes, plan, 0, run->rank_context.engine, &plan->arena, err);
}

static sk_status time_window(const sk_demes *demes, const sk_deme_batch *batch, double *best_speed,
                             sk_error *err) {
    const double start = sk_now();
    uint32_t batches = 0;
    for (; batches == 0 || sk_now() - start < window_seconds; batches++)
        SK_TRY(sk_run_batch_alone(demes, batch, err));
    const double speed = batches / (sk_now() - start);
    *best_speed = SK_MAX(*best_speed, speed);
    return SK_OK;
}

/* Collective, with an agreed status. The first batch only warms the engine up. */
static sk_status measure(const sk_run_state *run, double *speed, sk_error *err) {
    SK_SCOPED(sk_plan) trial = copy_plan(run);
    sk_local_demes local_demes;
    sk_deme_batch batch;
    sk_demes demes;
    const uint32_t count =
        SK_DIVIDE_UP(trial.islands.demes / run->comm->size, SK_BATCHES_IN_FLIGHT);
    sk_status status = open_trial(run, &trial, count, &local_demes, &batch, err);
    if (status == SK_OK) {
        demes = sk_local_demes_start(&local_demes, &(sk_segment){0});
        status = sk_run_batch_alone(&demes, &batch, err);
    }
    SK_TRY(sk_comm_agree(run->comm, status, err));
    const double start = sk_now();
    while (status == SK_OK && (*speed == 0 || sk_now() - start < trial_seconds))
        status = time_window(&demes, &batch, speed, err);
    return sk_comm_agree(run->comm, status, err);
}

static void announce(const sk_run_state *run, const double *weights) {
    SK_SCOPED(sk_text) text = {0};
    for (uint32_t rank = 0; rank < run->comm->size && text.length < 400; rank++)
        sk_text_add(&text, "%s%.3g", rank ? ", " : "", weights[rank]);
    sk_note(run->listener, "measured islands.weights: [%s%s]", sk_text_get(&text),
            text.length < 400 ? "" : ", ...");
}

sk_status sk_run_renew_engine(sk_run_state *run, sk_error *err) {
    const sk_status status = sk_rank_context_renew(&run->rank_context, &run->request->tuning, err);
    run->view.engine = run->rank_context.engine;
    return status;
}

sk_status sk_run_weigh(sk_run_state *run, sk_error *err) {
    const sk_comm *comm = run->comm;
    double *weights = SK_NEW(&run->plan.arena, double, comm->size), speed = 0, fastest = 0;
    SK_TRY(sk_comm_agree(comm, weights ? SK_OK : SK_NO_MEMORY(err), err));
    SK_TRY(measure(run, &speed, err));
    sk_comm_gather_all(comm, &speed, weights, sizeof speed);
    for (uint32_t rank = 0; rank < comm->size; rank++)
        fastest = SK_MAX(fastest, weights[rank]);
    for (uint32_t rank = 0; rank < comm->size; rank++)
        weights[rank] /= fastest;
    announce(run, weights);
    SK_TRY(sk_comm_agree(comm, sk_run_renew_engine(run, err), err));
    return sk_comm_agree(comm, sk_plan_place(&run->plan, comm->size, weights, err), err);
}

sk_status sk_run_trial(sk_run_state *run, sk_trial_guide *go_on, sk_evaluator *evaluator,
                       sk_error *err) {
    SK_SCOPED(sk_plan) trial = copy_plan(run);
    sk_local_demes local_demes;
    sk_deme_batch batch;
    SK_TRY(open_trial(run, &trial, trial.placement.counts[0], &local_demes, &batch, err));
    const sk_demes demes = sk_local_demes_start(&local_demes, &(sk_segment){0});
    for (batch.last = 1; go_on(evaluator, batch.last, trial.stop.generations);
         batch.first = ++batch.last)
        SK_TRY(sk_run_batch_alone(&demes, &batch, err));
    return sk_run_renew_engine(run, err);
}
