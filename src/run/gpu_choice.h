/* Which of a host's GPUs a rank takes. No call here needs CUDA. */
#ifndef SK_RUN_GPU_CHOICE_H
#define SK_RUN_GPU_CHOICE_H

#include "base/portable.h"

enum { SK_MOST_GPUS = 128 };

/* The GPUs that a process may use, by names that are the same in all processes. */
typedef struct {
    uint32_t count;
    char names[SK_MOST_GPUS][64];
} sk_gpu_list;

/* The entries of CUDA_VISIBLE_DEVICES, which may be NULL, if any is a MIG slice. Otherwise none. */
void sk_list_mig_slices(const char *visible, sk_gpu_list *list);

typedef struct {
    uint32_t index; /* in the list */
    int socket;     /* 0 if nothing is held */
} sk_gpu_claim;

/* Takes GPU `local_rank`, counting round and round the list. If another run on this host has that
 * turn, in this process or any other, it takes the next free one. So runs that know nothing of each
 * other use every GPU before they share one. A claim lasts until its release or the process's end.
 */
sk_gpu_claim sk_claim_gpu(const sk_gpu_list *list, uint32_t local_rank);
void sk_release_gpu(sk_gpu_claim *claim);

#endif
