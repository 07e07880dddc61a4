/* A deme by itself, in host memory: all that its future depends on, and nothing of where it ran.
 * Any rank can import it, whatever the placement. Saving, resuming and rewinding all move demes so.
 */
#ifndef SK_RUN_DEME_H
#define SK_RUN_DEME_H

#include "run/local_demes.h"

typedef struct {
    uint32_t number;     /* in the run */
    uint32_t generation; /* that it has scored; any migrants of that one are yet to come */
    sk_arrays state;     /* as its method lists it; the shapes are the same for all demes */
} sk_deme;

/* Makes space in the arena for any deme of the job. A rank that holds no demes gets no arrays. */
sk_status sk_deme_new(sk_deme *deme, const sk_local_demes *like, sk_arena *arena, sk_error *err);

/* Both are local, to the rank where the plan places the deme, and wait for its engine, which has
 * any failure. No batch may be under way. A deme that has been imported is ready to go on. */
void sk_deme_export(sk_deme *deme, const sk_local_demes *from, uint32_t number,
                    uint32_t generation);
void sk_deme_import(const sk_deme *deme, const sk_local_demes *to);

/* Both ranks call this, and any other may. It copies the first one's deme to the second. */
void sk_deme_send(sk_deme *deme, const sk_comm *comm, uint32_t from, uint32_t to);

/* The bytes of all the arrays. */
uint64_t sk_state_bytes(const sk_arrays *state);

uint64_t sk_deme_hash(const sk_deme *deme);

/* A run's digest begins as 0, and takes in the hash of each deme in turn. */
uint64_t sk_digest_add(uint64_t digest, uint64_t hash);

#endif
