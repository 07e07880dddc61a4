/* Several demes in host memory, array by array, so that many small ones are copied, sent and stored
 * as quickly as one large one. */
#ifndef SK_RUN_SAVE_DEME_BLOCK_H
#define SK_RUN_SAVE_DEME_BLOCK_H

#include "run/deme.h"

typedef struct {
    uint32_t count;
    sk_arrays state; /* of the first deme; each array is followed by the same of the next deme */
} sk_deme_block;

/* Makes room in the arena for so many demes, with the shapes of `like`. */
sk_status sk_deme_block_new(sk_deme_block *block, const sk_arrays *like, uint32_t count,
                            sk_arena *arena, sk_error *err);

/* Makes room for demes that are only passing through: a megabyte of them, or `most`. If that is
 * one deme, the block is the space of `spare`. */
sk_status sk_deme_block_piece(sk_deme_block *block, const sk_deme *spare, uint32_t most,
                              sk_arena *arena, sk_error *err);

/* Up to `count` of the block's demes, in the same memory. */
sk_deme_block sk_deme_block_part(const sk_deme_block *block, uint32_t first, uint32_t count);

/* Copies all of the demes in `from`, but only the arrays that both have. */
void sk_deme_block_copy(const sk_deme_block *to, const sk_deme_block *from);

/* As sk_deme_export(), for the rank's demes from local number `first` on. */
void sk_deme_block_export(const sk_deme_block *block, const sk_local_demes *from, uint32_t first,
                          uint32_t generation);

/* As sk_comm_move(). */
void sk_deme_block_send(const sk_deme_block *block, const sk_comm *comm, uint32_t from,
                        uint32_t to);

#endif
