#include "tools/bench/replay/replay.h"

#include "cpu/engine.h"

#include <time.h>

void sk_spend(double seconds) {
    const double whole = floor(seconds);
    const struct timespec time = {(time_t)whole, (long)((seconds - whole) * 1e9)};
    if (seconds >= 1e-9)
        nanosleep(&time, NULL);
}

static double overhead_of(const sk_players *self, const sk_deme_batch *deme_batch) {
    return self->script->each_generation * (deme_batch->last + 1 - deme_batch->first) +
           (deme_batch->receives ? self->script->each_epoch : 0);
}

/* A device works while the host goes on, but the host first has to launch the work. That cannot
 * take longer than a batch of no demes does. */
static sk_status advance(void *context, const sk_deme_batch *deme_batch, sk_error *err) {
    (void)err;
    sk_players *self = context;
    double seconds = overhead_of(self, deme_batch);
    for (size_t generation = deme_batch->first - 1; generation < deme_batch->last; generation++)
        for (uint32_t i = 0; i < deme_batch->count; i++)
            seconds += self->costs[generation * self->plan->islands.demes +
                                   self->routes.demes[deme_batch->locals[i]]];
    self->busy += seconds;
    self->free_at = SK_MAX(self->free_at, MPI_Wtime()) + seconds;
    self->ends[deme_batch->number] = self->free_at;
    if (self->script->on_device > 0) {
        sk_spend(overhead_of(self, deme_batch));
        return SK_OK;
    }
    while (self->free_at - MPI_Wtime() >= 1e-9) {
        sk_channels_poll(&self->channels);
        sk_spend(SK_MIN(self->free_at - MPI_Wtime(), SK_MEANWHILE_PERIOD));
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
    const sk_players *self = context;
    sk_spend(self->script->each_byte * self->script->donation_bytes);
    return self->donation;
}

static void deliver(void *context, uint32_t source, uint32_t epoch, const void *bytes) {
    (void)source;
    (void)epoch;
    (void)bytes;
    const sk_script *script = ((sk_players *)context)->script;
    sk_spend(script->each_message + script->each_byte * script->donation_bytes);
}

/* Each deme's statistics are signed with its number and generation, for rank 0 to check. */
static sk_vote_report report(void *context, uint32_t vote_interval, uint32_t first, uint32_t count,
                             uint32_t *stop) {
    sk_players *self = context;
    (void)vote_interval;
    *stop |= 0;
    sk_statistics_begin(&self->statistics, first);
    for (uint32_t generation = first; generation < first + count; generation++)
        for (uint32_t local = 0; local < self->routes.locals; local++) {
            const sk_deme_stats stats = {self->routes.demes[local], generation, .gp_ops = 1};
            sk_statistics_add(&self->statistics, generation, &local, &stats, 1, 0);
        }
    return sk_statistics_report(&self->statistics, count);
}

sk_status sk_players_open(sk_players *self, uint32_t rank, sk_arena *arena, sk_demes *demes,
                          sk_error *err) {
    const sk_plan *plan = self->plan;
    SK_TRY(sk_routes_make(&self->routes, arena, &plan->topology, &plan->placement, rank, err));
    SK_TRY(sk_statistics_open(&self->statistics, plan, rank, arena, err));
    self->donation = SK_NEW(arena, char, plan->donation_bytes);
    *demes = (sk_demes){self,    advance, poll_deme_batch,      donation,
                        deliver, report,  plan->donation_bytes, sk_statistics_format(plan),
                        NULL};
    return self->donation ? SK_OK : SK_NO_MEMORY(err);
}
