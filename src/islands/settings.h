/* The job's `islands` section. */
#ifndef SK_ISLANDS_SETTINGS_H
#define SK_ISLANDS_SETTINGS_H

#include "base/arrays.h"
#include "islands/shapes.h"
#include "job/keys.h"
#include "operators/exchange.h"

enum { SK_MAX_DEME_SIZE = 1 << 24 };

typedef struct {
    /* With a topology file, `demes` may be 0 until it is loaded. It is the job's number, which is
     * that of one subproblem, until they are connected; and then the run's. */
    uint32_t demes, size, interval;
    sk_traffic traffic;
    bool naive, scattered, dynamic;
    sk_shape shape;
    uint32_t columns;
    const char *file;       /* of edges, in place of a shape */
    const sk_node *weights; /* a list of numbers, or NULL */
    bool measures_weights;
    sk_node *section;
} sk_islands;

/* It opens no file. */
sk_status sk_islands_configure(sk_islands *islands, sk_job *job, sk_node *section, sk_error *err);

/* Adds any topology file's edges to `arrays`, and to the job the demes that it implies. One rank
 * does this for all. */
sk_status sk_islands_load(sk_islands *islands, sk_job *job, sk_arrays *arrays,
                          const sk_listener *listener, sk_error *err);

/* Gives each subproblem its own copy of the job's demes and topology. */
sk_status sk_islands_connect(sk_islands *islands, const sk_arrays *arrays, uint64_t seed,
                             uint32_t subproblems, sk_arena *arena, sk_topology *topology,
                             sk_error *err);

/* Gives the job's weight for each rank, in the arena, or NULL if it gives none. */
sk_status sk_islands_weigh(const sk_islands *islands, uint32_t ranks, sk_arena *arena,
                           double **weights, sk_error *err);

#endif
