/* Master-worker scoring. With more ranks than demes, each deme's rank leads a worker group, whose
 * other ranks help to improve and score that deme's children. They change no bit of the answer.
 *
 * By individuals, each member takes an even run of the slots. By rows, each holds a run of the
 * table's slices and scores all programs on those; a slice is a subtree of the sum over rows.
 * Improving goes by individuals either way. */
#ifndef SK_RUN_WORKER_GROUP_H
#define SK_RUN_WORKER_GROUP_H

#include "run/plan.h"

#include <signal.h>

typedef struct {
    const sk_comm *comm; /* of all ranks; its owner sets this and the timeline */
    sk_timeline *timeline;
    const volatile sig_atomic_t *interrupt;   /* likewise; or NULL */
    bool is_signalled;                        /* a helper has been interrupted */
    sk_scorer *scorer;                        /* for all of a deme */
    uint32_t size;                            /* of the deme */
    uint32_t leader, leaders, place, members; /* member i is rank leader + i * leaders */
    uint32_t slice_count;                     /* 0 by individuals */
    sk_cases *slices;                         /* only this member's have columns */
    /* In pinned memory, for all of the deme: */
    struct sk_message_buffers {
        sk_pool pool;
        uint32_t *parents, *renewed;
        double *rivals; /* the parents' fitness */
        sk_instruction *code;
        uint64_t *work;
        double *partials; /* for each slice, or for one if there are none */
    } host, engine;       /* a helper has all on its engine too, and a leader only the partials */
    uint64_t
        *work_left; /* pinned: each program's work as one member left it, and then as all did */
    const sk_member *member; /* the deme, on the engine */
    sk_group_scorer group_scorer;
} sk_worker_group;

/* Local. Opens a rank's scorer for its part in a worker group, with the worker group as a leader's
 * group scorer. The engine and the arena own all the memory, and the worker group must not move. */
sk_status sk_worker_group_open(sk_worker_group *worker_group, sk_scorer *scorer,
                               const sk_plan *plan, uint32_t rank, sk_engine *engine,
                               sk_arena *arena, sk_error *err);

/* A helper does what its leader asks, until the leader dismisses the worker group. Failures go to
 * the leader, whose engine then fails. */
void sk_worker_group_serve(sk_worker_group *worker_group, const sk_plan *plan);
void sk_worker_group_dismiss(const sk_worker_group *worker_group);

#endif
