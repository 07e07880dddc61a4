/* Where the ranks are, and what about that wastes an allocation. */
#ifndef SK_RUN_RANK_INFO_H
#define SK_RUN_RANK_INFO_H

#include "base/status.h"

#include <sched.h>

typedef struct {
    char host[72];
    cpu_set_t cores;
    uint32_t host_cores, host_gpus; /* the GPUs are those that the job may use there */
    char engine[96], identity[40];
    bool is_gpu;
} sk_rank_info;

static inline bool sk_same_host(const sk_rank_info *a, const sk_rank_info *b) {
    return strcmp(a->host, b->host) == 0;
}

/* As in "0-3,8". */
typedef struct {
    char text[128];
} sk_core_list;

sk_core_list sk_list_cores(const cpu_set_t *cores);

/* A line for each rank, and then any warnings. */
void sk_describe_rank_infos(const sk_rank_info *rank_infos, uint32_t ranks,
                            const sk_listener *listener);

/* Fast math gives one answer on one kind of engine alone. This checks that all ranks have the same,
 * and so does `before`, the name of an engine that the run has been on, unless that is NULL. */
sk_status sk_check_one_kind(const sk_rank_info *rank_infos, uint32_t ranks, const char *before,
                            sk_error *err);

#endif
