/* The CUDA engine's segmented sort. */
#ifndef SK_CUDA_SORT_CUH
#define SK_CUDA_SORT_CUH

#include "base/engine.h"

/* Queues the sort, and gives the buffer that will hold the result. */
sk_sort_key *sk_cuda_sort(cudaStream_t stream, sk_sort_key *keys, sk_sort_key *spare,
                          uint32_t segments, uint32_t length);

/* Loads the sort's kernels, which fails if the build has no code for this GPU. */
cudaError_t sk_cuda_sort_load();

#endif
