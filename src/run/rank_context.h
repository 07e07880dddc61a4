/* Where each rank runs, and on which engine. */
#ifndef SK_RUN_RANK_CONTEXT_H
#define SK_RUN_RANK_CONTEXT_H

#include "evaluators/context.h"
#include "run/gpu_choice.h"
#include "run/rank_info.h"

/* Choices that change the speed and never the answer. */
typedef struct {
    uint32_t threads;   /* 0 for this rank's share of the cores */
    const char *vector; /* see sk_cpu_open() */
} sk_tuning;

typedef struct {
    sk_rank_info *rank_infos; /* of all ranks */
    uint32_t host_ranks;      /* on this rank's host */
    uint32_t threads;         /* that this rank may use, whatever its engine */
    int device;               /* of a GPU */
    sk_gpu_claim claim;
    sk_engine *engine; /* NULL until it is open */
} sk_rank_context;

/* Collective, with an agreed status. sk_claim_gpu() says which GPU a rank takes. */
sk_status sk_rank_context_open(sk_rank_context *self, sk_arena *arena, const sk_comm *comm,
                               sk_backend backend, const sk_tuning *tuning,
                               const sk_listener *listener, sk_error *err);

/* Local: closes the engine and gives up its GPU. The context may be zeroed, or have failed to open.
 */
void sk_rank_context_close(sk_rank_context *self);

/* Local: closes the engine, which frees its memory, and opens another like it. */
sk_status sk_rank_context_renew(sk_rank_context *self, const sk_tuning *tuning, sk_error *err);

/* Collective: reads this rank's clock beside rank 0's. */
sk_reading sk_rank_context_read_clock(const sk_rank_context *self, const sk_comm *comm);

/* The threads that this rank would take if it were alone on its cores. */
uint32_t sk_lone_threads(void);

/* "cpu", "cuda" or "mixed". */
const char *sk_rank_context_backend(const sk_rank_context *self, uint32_t ranks);

#endif
