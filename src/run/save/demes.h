/* The demes in a save: their populations go into the result or into files beside it, and rank 0
 * gets each one's hash and what the reporter needs of it. */
#ifndef SK_RUN_SAVE_DEMES_H
#define SK_RUN_SAVE_DEMES_H

#include "record/population_files.h"
#include "run/save/deme_block.h"
#include "run/save/sizes.h"
#include "run/state.h"

/* Blocks have their demes in the order of the placement: rank by rank, and by local number. */
typedef struct {
    sk_run_state *run;
    sk_save_sizes sizes;
    sk_store *store;    /* rank 0's */
    sk_deme_block copy; /* of sk_demes_to_copy(); or of none, to write them without a copy */

    /* The caller sets the members above, and leaves the rest zeroed. */
    sk_deme_block piece;    /* for the demes that pass through */
    sk_deme_block excerpts; /* of sk_excerpts_held() */
    sk_population_file file;
    uint64_t offset;
    sk_status status; /* the first failure to write */
    sk_error error;
    /* On rank 0: */
    uint32_t *place_of; /* for each deme, in the blocks */
    sk_arrays index;
} sk_saved_demes;

/* Collective, with an agreed status: takes all that is needed of the demes and their placement, and
 * writes whatever is not copied. A failure to write comes from the calls below, so that there can
 * still be an answer. */
sk_status sk_saved_demes_take(sk_saved_demes *self, sk_arena *arena, sk_error *err);

/* The rest are local, and may be called from another thread while the search goes on. */

/* On every rank, once the demes are taken: writes the rest, and on rank 0 any index. */
sk_status sk_saved_demes_write(sk_saved_demes *self, sk_error *err);

/* On rank 0: a deme's reported arrays, and the run's digest. */
sk_arrays sk_saved_excerpt(const sk_saved_demes *self, uint32_t deme);
uint64_t sk_saved_digest(const sk_saved_demes *self);

#endif
