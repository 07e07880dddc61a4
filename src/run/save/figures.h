/* What a result says of the run itself, as values. They are copies, so the run may go on while they
 * are written. All calls are rank 0's. */
#ifndef SK_RUN_SAVE_FIGURES_H
#define SK_RUN_SAVE_FIGURES_H

#include "run/state.h"

/* The run's part of the summary, but for the digest. Unless the ending is SK_GOING, the values must
 * have the answer already; if that misses the target that the search met, the run is to go on. */
void sk_run_put_figures(sk_run_state *run, sk_ending ending, sk_values *values);

/* Adds figures that were put into a tree of their own, whose arena must last as long. */
void sk_add_figures(sk_values *values, const sk_values *figures);

/* /ranks and /islands, which are no part of the summary. */
void sk_run_put_setting(const sk_run_state *run, sk_values *values);

void sk_put_hash(sk_values *values, const char *path, uint64_t hash);

#endif
