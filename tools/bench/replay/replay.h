/* skerry-replay: the scheduler, mailbox, votes and record of Skerry, with demes that only take
 * time. It is for SimGrid's SMPI, which runs all ranks in one process and makes sleeping advance a
 * simulated clock. skerry-simulate starts it. */
#ifndef SK_REPLAY_H
#define SK_REPLAY_H

#include "comm/mpi_handle.h"
#include "islands/scheduler.h"
#include "run/statistics.h"

/* The head of the file that describes a replay, all as doubles. The seconds that each deme takes in
 * each generation follow it, generation by generation. */
typedef struct {
    double demes, columns, seed, interval, generations, deme_work, donation_bytes, naive, scattered;
    double on_device;                   /* or on the host, which then polls as it computes */
    double each_generation, each_epoch; /* seconds for a batch of any size */
    double each_message, each_byte;     /* seconds of the host's, at each end */
    double poll;                        /* seconds between an idle host's looks */
} sk_script;

/* The demes of one rank. */
typedef struct {
    const sk_script *script;
    const double *costs;
    const sk_plan *plan;
    sk_routes routes;
    sk_channels channels;
    double ends[SK_BATCHES_IN_FLIGHT], free_at; /* of the batches, and of the last of them */
    double busy;                                /* seconds of computing */
    char *donation;
    sk_statistics statistics;
} sk_players;

sk_status sk_players_open(sk_players *self, uint32_t rank, sk_arena *arena, sk_demes *demes,
                          sk_error *err);

/* Lets simulated time pass. */
void sk_spend(double seconds);

#endif
