/* The scheduler, on simulated demes that check each donation that they receive.
 *
 *     protocol smart|naive DEMES LOG hold FILE    deme 0 stays in its first vote interval until
 * FILE exists protocol smart|naive DEMES LOG fail Vote interval     the last deme fails in that
 * vote interval protocol smart|naive DEMES LOG queue -      on one rank, no vote interval ends
 * before the next has begun
 *
 * The demes are on a strip, and an epoch is one generation. Each vote interval that ends adds "deme
 * vote interval" to LOG. */
#include "islands/scheduler.h"
#include "islands/shapes.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { GENERATIONS = 12, MOST_DEMES = 16 };

typedef struct {
    uint32_t deme, epoch;
    char ballast[200000]; /* too large for MPI to send at once */
} gift;

static struct {
    sk_topology topology;
    sk_routes routes;
    gift gifts[MOST_DEMES][SK_RING];
    uint32_t reports[MOST_DEMES];
    const char *release;
    long failing_vote_interval;
    bool queues;
    uint32_t begun, polls;
    int log;
} world;

static sk_status receive(uint32_t local, uint32_t epoch, sk_error *err) {
    const uint32_t deme = world.routes.demes[local];
    for (uint32_t i = 0; i < sk_neighbour_count(&world.topology.in, deme); i++) {
        const gift *got =
            &world.gifts[sk_neighbours_of(&world.routes.donors, local)[i]][epoch % SK_RING];
        if (got->deme != sk_neighbours_of(&world.topology.in, deme)[i] || got->epoch != epoch)
            return SK_FAIL(err, SK_FAILED, "deme %u got the wrong donation in epoch %u", deme,
                           epoch);
    }
    return SK_OK;
}

static sk_status advance(void *context, const sk_deme_batch *deme_batch, sk_error *err) {
    (void)context;
    world.begun = deme_batch->last;
    for (uint32_t i = 0; i < deme_batch->count; i++) {
        const uint32_t local = deme_batch->locals[i], deme = world.routes.demes[local];
        if (deme == world.topology.demes - 1 &&
            deme_batch->vote_interval == world.failing_vote_interval)
            return SK_FAIL(err, SK_FAILED, "a simulated failure");
        if (deme_batch->receives)
            SK_TRY(receive(local, deme_batch->receives, err));
        gift *self = &world.gifts[local][deme_batch->last % SK_RING];
        self->deme = deme;
        self->epoch = deme_batch->donates;
    }
    return SK_OK;
}

static sk_status poll_deme_batch(void *context, const sk_deme_batch *deme_batch, bool *finished,
                                 sk_error *err) {
    (void)context;
    if (world.queues && world.begun == deme_batch->last && world.begun < GENERATIONS) {
        *finished = false;
        return ++world.polls < 1000 ? SK_OK : SK_FAIL(err, SK_FAILED, "nothing was queued");
    }
    *finished = !world.release || world.routes.demes[deme_batch->locals[0]] != 0 ||
                access(world.release, F_OK) == 0;
    for (uint32_t i = 0; *finished && i < deme_batch->count; i++)
        dprintf(world.log, "%u %u\n", world.routes.demes[deme_batch->locals[i]],
                deme_batch->vote_interval);
    return SK_OK;
}

static const void *donation(void *context, uint32_t local, uint32_t epoch) {
    (void)context;
    return &world.gifts[local][epoch % SK_RING];
}

static void deliver(void *context, uint32_t source, uint32_t epoch, const void *bytes) {
    (void)context;
    memcpy(&world.gifts[source][epoch % SK_RING], bytes, sizeof(gift));
}

static sk_vote_report report(void *context, uint32_t vote_interval, uint32_t first, uint32_t count,
                             uint32_t *stop) {
    (void)context;
    (void)vote_interval;
    (void)first;
    (void)count;
    *stop |= 0;
    return (sk_vote_report){world.reports, world.reports, sizeof *world.reports};
}

static sk_status take(void *context, uint32_t last, const sk_vote_report *all, sk_error *err) {
    (void)all;
    uint32_t *seen = context;
    return last == ++*seen ? SK_OK : SK_FAIL(err, SK_FAILED, "generation %u is out of order", last);
}

static sk_status run(const sk_comm *comm, char **argv, sk_arena *arena, sk_error *err) {
    const bool hold = strcmp(argv[4], "hold") == 0;
    const uint32_t demes = (uint32_t)strtoul(argv[2], NULL, 10);
    world.log = open(argv[3], O_WRONLY | O_APPEND);
    world.release = hold ? argv[5] : NULL;
    world.queues = strcmp(argv[4], "queue") == 0;
    world.failing_vote_interval = hold || world.queues ? -1 : strtol(argv[5], NULL, 10);
    sk_placement placement;
    SK_TRY(sk_topology_make(&world.topology, arena,
                            (sk_pattern){SK_STRIP, .demes = SK_MIN(demes, MOST_DEMES)}, err));
    SK_TRY(sk_place(&placement, arena, &world.topology, (sk_sharing){.ranks = comm->size}, err));
    SK_TRY(sk_routes_make(&world.routes, arena, &world.topology, &placement, comm->rank, err));
    sk_channels channels = {0};
    uint32_t seen = 0, generations, stop;
    const sk_scheduler scheduler = {.comm = comm,
                                    .placement = &placement,
                                    .routes = &world.routes,
                                    .schedule = sk_schedule_make(1, GENERATIONS, 1),
                                    .naive = strcmp(argv[1], "naive") == 0,
                                    .demes = {NULL,
                                              advance,
                                              poll_deme_batch,
                                              donation,
                                              deliver,
                                              report,
                                              sizeof(gift),
                                              {.most_item_bytes = sizeof *world.reports},
                                              NULL},
                                    .sink = {&seen, take},
                                    .clock = sk_now,
                                    .pause = sk_pause,
                                    .timeline = SK_NEW(arena, sk_timeline, 1),
                                    .channels = &channels};
    return sk_scheduler_run(&scheduler, &generations, &stop, err);
}

int main(int argc, char **argv) {
    if (argc != 6)
        return SK_BAD_INPUT;
    const sk_comm comm = sk_comm_start();
    sk_arena arena = {0};
    sk_error err;
    const sk_status status = run(&comm, argv, &arena, &err);
    printf("%s\n", status == SK_OK ? "done" : err.message);
    fflush(stdout);
    sk_arena_free(&arena);
    sk_comm_stop(&comm);
    return 0;
}
