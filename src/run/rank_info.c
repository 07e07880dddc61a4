#include "run/rank_info.h"

#include "base/text.h"

#include <stdio.h>

sk_core_list sk_list_cores(const cpu_set_t *cores) {
    sk_core_list list = {""};
    for (int first = 0, last; first < CPU_SETSIZE; first = last + 1) {
        last = first;
        if (!CPU_ISSET(first, cores))
            continue;
        while (last + 1 < CPU_SETSIZE && CPU_ISSET(last + 1, cores))
            last++;
        const size_t used = strlen(list.text);
        snprintf(list.text + used, sizeof list.text - used, last > first ? "%s%d-%d" : "%s%d",
                 used ? "," : "", first, last);
    }
    return list;
}

typedef struct {
    uint32_t gpu_ranks, gpus, idle_gpus;
    bool has_slices;
    uint32_t confined; /* ranks that one core holds back, on hosts with cores to spare */
} host_counts;

static bool is_first_on_its_gpu(const sk_rank_info *rank_infos, uint32_t rank) {
    for (uint32_t other = 0; other < rank; other++)
        if (strcmp(rank_infos[other].identity, rank_infos[rank].identity) == 0)
            return false;
    return true;
}

/* One core is enough to drive a GPU, unless other ranks are on it too. */
static void count_host(const sk_rank_info *rank_infos, uint32_t ranks, uint32_t first,
                       host_counts *all) {
    uint32_t here = 0, offered = 0, used = 0, single = 0, computing = 0;
    cpu_set_t cores;
    CPU_ZERO(&cores);
    for (uint32_t rank = first; rank < ranks; rank++) {
        const sk_rank_info *rank_info = &rank_infos[rank];
        if (!sk_same_host(rank_info, &rank_infos[first]))
            continue;
        here++;
        offered = SK_MAX(offered, rank_info->host_gpus);
        used += rank_info->is_gpu && is_first_on_its_gpu(rank_infos, rank);
        single += CPU_COUNT(&rank_info->cores) == 1;
        computing += CPU_COUNT(&rank_info->cores) == 1 && !rank_info->is_gpu;
        all->gpu_ranks += rank_info->is_gpu;
        all->has_slices |= strstr(rank_info->engine, " MIG ") != NULL;
        CPU_OR(&cores, &cores, &rank_info->cores);
    }
    all->gpus += used;
    all->idle_gpus += offered > used ? offered - used : 0;
    const uint32_t busy = (uint32_t)CPU_COUNT(&cores);
    if (busy <= rank_infos[first].host_cores / 2)
        all->confined += busy < here ? single : computing;
}

static void warn(const host_counts *all, uint32_t ranks, const sk_listener *listener) {
    if (all->gpu_ranks > all->gpus && all->has_slices)
        sk_note(listener,
                "warning: %u ranks share %u MIG slice%s; list a slice for each rank in "
                "CUDA_VISIBLE_DEVICES, by the UUIDs that nvidia-smi -L gives",
                all->gpu_ranks, all->gpus, sk_plural(all->gpus));
    else if (all->gpu_ranks > all->gpus && all->idle_gpus)
        sk_note(listener,
                "warning: %u ranks share %u GPU%s, and %u more %s idle; put one rank on each, and "
                "check CUDA_VISIBLE_DEVICES",
                all->gpu_ranks, all->gpus, sk_plural(all->gpus), all->idle_gpus,
                all->idle_gpus == 1 ? "is" : "are");
    else if (all->gpu_ranks > all->gpus)
        sk_note(listener, "%u ranks share %u GPU%s; one rank for each GPU is faster",
                all->gpu_ranks, all->gpus, sk_plural(all->gpus));
    else if (all->idle_gpus)
        sk_note(listener, "warning: %u GPU%s idle; start one rank for each", all->idle_gpus,
                all->idle_gpus == 1 ? " is" : "s are");
    if (all->gpu_ranks > 0 && all->gpu_ranks < ranks)
        sk_note(listener, "warning: %u of %u ranks have no GPU, and will hold the others back",
                ranks - all->gpu_ranks, ranks);
    if (all->confined)
        sk_note(listener,
                "warning: %u rank%s bound to one core; use mpirun --bind-to none, or srun "
                "--cpus-per-task",
                all->confined, all->confined == 1 ? " is" : "s are");
}

void sk_describe_rank_infos(const sk_rank_info *rank_infos, uint32_t ranks,
                            const sk_listener *listener) {
    host_counts all = {0};
    for (uint32_t rank = 0; rank < ranks; rank++) {
        const sk_rank_info *rank_info = &rank_infos[rank];
        sk_note(listener, "rank %u: host %s, core%s %s, %s%s%.8s", rank, rank_info->host,
                sk_plural((uint64_t)CPU_COUNT(&rank_info->cores)),
                sk_list_cores(&rank_info->cores).text, rank_info->engine,
                rank_info->is_gpu ? ", UUID " : "", rank_info->identity);
        uint32_t first = 0;
        while (!sk_same_host(&rank_infos[first], rank_info))
            first++;
        if (first == rank)
            count_host(rank_infos, ranks, first, &all);
    }
    warn(&all, ranks, listener);
}

/* An engine's name is as in "GPU 0 (its model)" or "CPU, 2 threads". */
static const char *kind_of(const char *engine) {
    const char *model = strchr(engine, '(');
    return model ? model : "(CPU)";
}

sk_status sk_check_one_kind(const sk_rank_info *rank_infos, uint32_t ranks, const char *before,
                            sk_error *err) {
    const char *kind = kind_of(rank_infos[0].engine);
    for (uint32_t rank = 1; rank < ranks; rank++)
        if (strcmp(kind_of(rank_infos[rank].engine), kind) != 0)
            return SK_FAIL(
                err, SK_BAD_INPUT,
                "with math: fast, the answer depends on the engine, and rank 0 has one kind %s "
                "but rank %u another %s; use one kind, or set math to exact",
                kind, rank, kind_of(rank_infos[rank].engine));
    if (before && strcmp(kind_of(before), kind) != 0)
        return SK_FAIL(
            err, SK_BAD_INPUT,
            "a run with math: fast resumes only on the kind of engine that it began on %s, and "
            "this is another %s; go back to that, or for a new run choose another name with -o",
            kind_of(before), kind);
    return SK_OK;
}
