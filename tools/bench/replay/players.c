#include "tools/bench/replay/replay.h"

#include "cpu/engine.h"

#include <time.h>

void sk_spend(double seconds) {
    const double whole = floor(seconds);
    const struct timespec time = {(time_t)whole, (long)((seconds - whole) * 1e9)};
    if (seconds >= 1e-9)
        nanosleep(&time, NULL);
}

static double overhead_of(const sk_players *own, const sk_deme_batch *deme_batch) {
    return own->script->each_generation * (deme_batch->last + 1 - deme_batch->first) +
           (deme_batch->receives ? own->script->each_epoch : 0);
}

/* A device works while the host goes on, but the host first has to launch the work. That cannot
 * take longer than a batch of no demes does. */
static sk_status advance(void *context, const sk_deme_batch *deme_batch, sk_error *err) {
    (void)err;
    sk_players *own = context;
    double seconds = overhead_of(own, deme_batch);
    for (size_t generation = deme_batch->first - 1; generation < deme_batch->last; generation++)
        for (uint32_t i = 0; i < deme_batch->count; i++)
            seconds += own->costs[generation * own->plan->islands.demes +
                                  own->routes.demes[deme_batch->locals[i]]];
    own->busy += seconds;
    own->free_at = SK_MAX(own->free_at, MPI_Wtime()) + seconds;
    own->ends[deme_batch->number] = own->free_at;
    if (own->script->on_device > 0) {
        sk_spend(overhead_of(own, deme_batch));
        return SK_OK;
    }
    while (own->free_at - MPI_Wtime() >= 1e-9) {
        sk_channels_poll(&own->channels);
        sk_spend(SK_MIN(own->free_at - MPI_Wtime(), SK_MEANWHILE_PERIOD));
    }
    return SK_OK;
}

static sk_status poll_deme_batch(void *context, const sk_deme_batch *deme_batch, bool *finished,
                                 sk_error *err) {
    (void)err;
    *finished = ((sk_players *)context)->ends[deme_batch->number] - MPI_Wtime() < 1e-9;
    return SK_OK;
}

/* The simulator itself charges for starting to send, but not for copying or for receiving. */
static const void *donation(void *context, uint32_t local, uint32_t epoch) {
    (void)local;
    (void)epoch;
    const sk_players *own = context;
    sk_spend(own->script->each_byte * own->script->donation_bytes);
    return own->donation;
}

static void deliver(void *context, uint32_t source, uint32_t epoch, const void *bytes) {
    (void)source;
    (void)epoch;
    (void)bytes;
    const sk_script *script = ((sk_players *)context)->script;
    sk_spend(script->each_message + script->each_byte * script->donation_bytes);
}

/* Each report is signed with its deme and vote interval, for rank 0 to check. */
static const void *report(void *context, uint32_t vote_interval, uint32_t generations,
                          uint32_t *stop) {
    const sk_players *own = context;
    *stop |= 0;
    for (size_t local = 0; local < own->routes.locals; local++)
        for (uint32_t step = 0; step < generations; step++)
            own->reports[local * own->plan->schedule.period + step] = (sk_deme_stats){
                .best = own->routes.demes[local],
                .mean = sk_generations_after(&own->plan->schedule, vote_interval + 1)};
    return own->reports;
}

sk_status sk_players_open(sk_players *own, uint32_t rank, sk_arena *arena, sk_demes *demes,
                          sk_error *err) {
    const sk_plan *plan = own->plan;
    SK_TRY(sk_routes_make(&own->routes, arena, &plan->topology, &plan->placement, rank, err));
    own->donation = SK_NEW(arena, char, plan->donation_bytes);
    own->reports = SK_NEW(arena, sk_deme_stats, (size_t)own->routes.locals * plan->schedule.period);
    *demes = (sk_demes){
        own,     advance, poll_deme_batch,      donation,
        deliver, report,  plan->donation_bytes, plan->schedule.period * sizeof(sk_deme_stats),
        NULL};
    return own->donation && own->reports ? SK_OK : SK_NO_MEMORY(err);
}
