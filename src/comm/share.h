/* Gives all ranks rank 0's arrays, with one copy of the large ones on each host. */
#ifndef SK_COMM_SHARE_H
#define SK_COMM_SHARE_H

#include "comm/comm.h"

/* The memory that this rank has in common with others of its host. A zeroed one has none. */
typedef struct {
    void *start;
    size_t bytes;
} sk_host_copy;

/* Collective, with an agreed status. Each array ends up in the arena or in `copy`, which must be
 * freed even if this fails. On rank 0 too, a large array of numbers may move, and its old memory,
 * which must be the heap's, then holds nothing. A rank that writes to an array changes only its own
 * view of it. Each rank keeps its own arrays if `copy` is NULL on all, or if it cannot share
 * memory. */
sk_status sk_comm_share(const sk_comm *comm, sk_arena *arena, sk_arrays *arrays, sk_host_copy *copy,
                        sk_error *err);

void sk_host_copy_free(sk_host_copy *copy);

#endif
