/* The CUDA engine's segmented sort. */
#ifndef SK_CUDA_SORT_CUH
#define SK_CUDA_SORT_CUH

#include "base/engine.h"
#include "base/launch.cuh"

/* Queues the sort, and gives the buffer that will hold the result. cudaGetLastError() has any
 * failure. */
sk_sort_key *sk_cuda_sort(sk_cuda_queue *queue, const sk_sorting *sorting);

/* Loads a kernel of the sort, which fails if the build has no code for this GPU. */
cudaError_t sk_cuda_sort_probe(cudaFuncAttributes *attributes);

#endif
