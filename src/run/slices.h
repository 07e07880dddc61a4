/* A table in slices of rows, each with columns of its own. All but the last have the same power of
 * two of blocks, so each is a subtree of the sum over rows. */
#ifndef SK_RUN_SLICES_H
#define SK_RUN_SLICES_H

#include "base/arena.h"
#include "eval/form.h"

/* Cuts cases into enough slices for so many ranks to have about equal shares. They are in the
 * arena, and have no columns yet. */
sk_status sk_slice_cases(const sk_cases *whole, uint32_t ranks, sk_arena *arena, sk_cases **slices,
                         uint32_t *count, sk_error *err);

/* Gives some of the slices their columns, on the engine. The whole's are in host memory. */
void sk_load_slices(sk_engine *engine, const sk_cases *whole, sk_cases *slices,
                    sk_index_range wanted);

#endif
