/* Short runs of the job itself, before the real one: they measure how fast each rank is, for
 * `islands.weights: measured`, and whether compiling pays. */
#include "run/state.h"

enum { TRIAL_GENERATIONS = 3 };

/* All ranks work for at least this long, and so at once, as ranks that share a device will. The
 * best window counts, since a passing disturbance can only slow one. */
static const double trial_seconds = 0.5, window_seconds = 0.1;

/* A trial is the run's first `count` demes, alone. */
static sk_status open_trial(const sk_run_state *run, sk_plan *plan, uint32_t count,
                            sk_holding *holding, sk_flight *flight, sk_error *err) {
    plan->donation_bytes = 0;
    plan->ranks = 1;
    plan->calendar.period = SK_MIN(plan->calendar.period, TRIAL_GENERATIONS);
    *flight = (sk_flight){.first = 1,
                          .last = plan->calendar.period,
                          .count = count,
                          .locals = SK_NEW(&plan->arena, uint32_t, count)};
    if (!flight->locals)
        return SK_NO_MEMORY(err);
    for (uint32_t local = 0; local < count; local++)
        flight->locals[local] = local;
    SK_TRY(sk_topology_make(&plan->topology, &plan->arena,
                            (sk_pattern){SK_NO_EDGES, .demes = count}, err));
    SK_TRY(
        sk_place(&plan->placement, &plan->arena, &plan->topology, (sk_sharing){.ranks = 1}, err));
    uint64_t bytes;
    SK_TRY(sk_run_check_memory(run, plan, &bytes, err));
    return sk_holding_open(holding, plan, 0, run->site.engine, &plan->arena, err);
}

static sk_status time_window(const sk_demes *demes, const sk_flight *flight, double *best_speed,
                             sk_error *err) {
    const double start = sk_now();
    uint32_t flights = 0;
    for (; flights == 0 || sk_now() - start < window_seconds; flights++)
        SK_TRY(sk_fly_alone(demes, flight, err));
    const double speed = flights / (sk_now() - start);
    *best_speed = SK_MAX(*best_speed, speed);
    return SK_OK;
}

/* Collective, with an agreed status. The first flight only warms the engine up. */
static sk_status measure(const sk_run_state *run, sk_plan *plan, double *speed, sk_error *err) {
    sk_holding holding;
    sk_flight flight;
    sk_demes demes;
    const uint32_t batch = SK_DIVIDE_UP(plan->islands.demes / run->comm->size, SK_FLIGHTS);
    sk_status status = open_trial(run, plan, batch, &holding, &flight, err);
    if (status == SK_OK) {
        demes = sk_holding_start(&holding, &(sk_alarms){0});
        status = sk_fly_alone(&demes, &flight, err);
    }
    SK_TRY(sk_comm_agree(run->comm, status, err));
    const double start = sk_now();
    while (status == SK_OK && (*speed == 0 || sk_now() - start < trial_seconds))
        status = time_window(&demes, &flight, speed, err);
    return sk_comm_agree(run->comm, status, err);
}

static void announce(const sk_run_state *run, const double *weights) {
    sk_text text = {0};
    for (uint32_t rank = 0; rank < run->comm->size && text.length < 400; rank++)
        sk_text_add(&text, "%s%.3g", rank ? ", " : "", weights[rank]);
    sk_note(run->listener, "measured islands.weights: [%s%s]", sk_text_get(&text),
            text.length < 400 ? "" : ", ...");
    sk_text_free(&text);
}

sk_status sk_run_weigh(sk_run_state *run, sk_error *err) {
    const sk_comm *comm = run->comm;
    double *weights = SK_NEW(&run->plan.arena, double, comm->size), speed = 0, fastest = 0;
    SK_TRY(sk_comm_agree(comm, weights ? SK_OK : SK_NO_MEMORY(err), err));
    sk_plan trial = run->plan;
    trial.arena = (sk_arena){0};
    trial.evaluator.choice = SK_INTERPRET;
    const sk_status status = measure(run, &trial, &speed, err);
    sk_arena_free(&trial.arena);
    SK_TRY(status);
    sk_comm_gather_all(comm, &speed, weights, sizeof speed);
    for (uint32_t rank = 0; rank < comm->size; rank++)
        fastest = SK_MAX(fastest, weights[rank]);
    for (uint32_t rank = 0; rank < comm->size; rank++)
        weights[rank] /= fastest;
    announce(run, weights);
    SK_TRY(sk_comm_agree(comm, sk_site_renew(&run->site, &run->request->tuning, err), err));
    return sk_comm_agree(comm, sk_plan_place(&run->plan, comm->size, weights, err), err);
}

/* Random programs share nothing, so the demes first evolve, on a few rows. The compiler then
 * chooses a few times, as it would for all rows, and its last choice stands. */
static sk_status try_compiling(const sk_run_state *run, sk_plan *plan, sk_holding *holding,
                               const sk_compiling *how, sk_error *err) {
    enum { EVOLVING = 40, FEW_BLOCKS = 2, CHOICES = 4, TIMED_ITEMS = 1 << 16 };
    sk_flight flight;
    SK_TRY(open_trial(run, plan, plan->placement.counts[0], holding, &flight, err));
    const sk_demes demes = sk_holding_start(holding, &(sk_alarms){0});
    const uint32_t blocks = holding->scorer.blocks,
                   items = SK_MAX(flight.count * plan->islands.size, 1);
    const uint32_t evolving = SK_MIN(plan->stop.generations / 2, EVOLVING);
    holding->scorer.blocks = SK_MIN(blocks, FEW_BLOCKS);
    for (uint32_t generation = 1; generation <= evolving + CHOICES; generation++) {
        if (generation > evolving) {
            holding->scorer.blocks = SK_MIN(blocks, SK_DIVIDE_UP(TIMED_ITEMS, items));
            holding->compiler.how = *how;
        }
        flight.first = flight.last = generation;
        SK_TRY(sk_fly_alone(&demes, &flight, err));
    }
    return SK_OK;
}

sk_status sk_run_try_compiling(sk_run_state *run, const sk_compiling *how, bool *pays,
                               sk_error *err) {
    sk_plan trial = run->plan;
    sk_holding holding = {0};
    trial.arena = (sk_arena){0};
    const sk_status status = try_compiling(run, &trial, &holding, how, err);
    *pays = holding.compiler.paid;
    sk_compiler_close(&holding.compiler);
    sk_arena_free(&trial.arena);
    SK_TRY(status);
    return sk_site_renew(&run->site, &run->request->tuning, err);
}
