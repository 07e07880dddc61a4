#include "run/rank_context.h"

#include "comm/launcher.h"
#include "cpu/engine.h"
#include "cpu/host.h"
#include "cuda/engine.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char visible_devices[] = "CUDA_VISIBLE_DEVICES";

static uint32_t number_in_environment(const char *name) {
    const char *text = getenv(name);
    const unsigned long number = text ? strtoul(text, NULL, 10) : 0;
    return number <= CPU_SETSIZE ? (uint32_t)number : 0;
}

static uint32_t default_threads(const sk_rank_context *self, const sk_comm *comm) {
    const uint32_t asked = number_in_environment("OMP_NUM_THREADS");
    if (asked)
        return asked;
    const sk_rank_info *own = &self->rank_infos[comm->rank];
    uint32_t rivals = 0;
    for (uint32_t rank = 0; rank < comm->size; rank++) {
        cpu_set_t common;
        CPU_AND(&common, &own->cores, &self->rank_infos[rank].cores);
        rivals += sk_same_host(own, &self->rank_infos[rank]) && CPU_COUNT(&common) > 0;
    }
    const uint32_t share = (uint32_t)CPU_COUNT(&own->cores) / SK_MAX(rivals, 1);
    const uint32_t paid_for = sk_host_quota() / SK_MAX(self->host_ranks, 1);
    return SK_MAX(SK_MIN(share, paid_for), 1);
}

uint32_t sk_lone_threads(void) {
    sk_rank_info own = {0};
    sk_host_cores(&own.cores);
    return default_threads(&(sk_rank_context){&own, .host_ranks = 1}, &(sk_comm){.size = 1});
}

/* CUDA gives a process only the first MIG slice that it is shown, so this shows it one alone. CUDA
 * reads the variable once, as it starts. */
static sk_status count_gpus_in(const char *slice, int *devices, sk_error *err) {
    const char *visible = getenv(visible_devices);
    char *all = visible ? strdup(visible) : NULL;
    if (!all)
        return SK_NO_MEMORY(err);
    setenv(visible_devices, slice, 1);
    const sk_status status = sk_cuda_devices(devices, err);
    setenv(visible_devices, all, 1);
    free(all);
    return status;
}

static sk_status choose_gpu(sk_rank_context *self, uint32_t local_rank, sk_gpu_list *list,
                            sk_error *err) {
    int devices;
    sk_list_mig_slices(getenv(visible_devices), list);
    if (list->count) {
        self->claim = sk_claim_gpu(list, local_rank);
        return count_gpus_in(list->names[self->claim.index], &devices, err);
    }
    SK_TRY(sk_cuda_devices(&devices, err));
    list->count = SK_MIN((uint32_t)devices, SK_MOST_GPUS);
    for (uint32_t device = 0; device < list->count; device++)
        sk_cuda_identify((int)device, list->names[device]);
    self->claim = sk_claim_gpu(list, local_rank);
    self->device = (int)self->claim.index;
    return SK_OK;
}

/* A library's caller may run on only some of a launcher's ranks, whose places on the host then
 * count. Slurm may show each task one GPU alone, but says how many the job has on the node. */
static sk_status open_gpu(sk_rank_context *self, uint32_t local_rank, sk_rank_info *rank_info,
                          sk_error *err) {
    sk_gpu_list list;
    const uint32_t launched = sk_launcher_find().local_rank;
    SK_TRY(choose_gpu(self, SK_MAX(local_rank, launched), &list, err));
    rank_info->host_gpus = SK_MAX(list.count, number_in_environment("SLURM_GPUS_ON_NODE"));
    return sk_cuda_open(self->device, &self->engine, err);
}

static sk_status open_engine(sk_rank_context *self, const sk_comm *comm, sk_backend backend,
                             const sk_tuning *tuning, sk_error *no_gpu, sk_error *err) {
    uint32_t local_rank = 0;
    for (uint32_t rank = 0; rank < comm->size; rank++)
        if (sk_same_host(&self->rank_infos[comm->rank], &self->rank_infos[rank])) {
            local_rank += rank < comm->rank;
            self->host_ranks++;
        }
    self->threads = tuning->threads ? tuning->threads : default_threads(self, comm);
    if (backend != SK_BACKEND_CPU &&
        open_gpu(self, local_rank, &self->rank_infos[comm->rank], no_gpu) == SK_OK)
        return SK_OK;
    sk_release_gpu(&self->claim);
    if (backend == SK_BACKEND_CUDA)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "backend is cuda, but there is no GPU to use: %s. Set backend to auto or "
                       "cpu, which give the same answer",
                       no_gpu->message);
    return sk_cpu_open(self->threads, tuning->vector, &self->engine, err);
}

sk_status sk_rank_context_open(sk_rank_context *self, sk_arena *arena, const sk_comm *comm,
                               sk_backend backend, const sk_tuning *tuning,
                               const sk_listener *listener, sk_error *err) {
    *self = (sk_rank_context){.rank_infos = SK_NEW(arena, sk_rank_info, comm->size)};
    SK_TRY(sk_comm_agree(comm, self->rank_infos ? SK_OK : SK_NO_MEMORY(err), err));
    sk_rank_info own = {.host_cores = (uint32_t)sysconf(_SC_NPROCESSORS_ONLN)};
    gethostname(own.host, sizeof own.host - 1);
    sk_host_cores(&own.cores);
    sk_comm_gather_all(comm, &own, self->rank_infos, sizeof own);

    sk_error no_gpu = {""};
    SK_TRY(sk_comm_agree(comm, open_engine(self, comm, backend, tuning, &no_gpu, err), err));
    own = self->rank_infos[comm->rank];
    snprintf(own.engine, sizeof own.engine, "%s", self->engine->name);
    snprintf(own.identity, sizeof own.identity, "%s", self->engine->identity);
    own.is_gpu = self->engine->is_gpu;
    sk_comm_gather_all(comm, &own, self->rank_infos, sizeof own);
    if (comm->rank > 0)
        return SK_OK;
    sk_note(listener, "backend %s, %u rank%s%s%s", sk_rank_context_backend(self, comm->size),
            comm->size, sk_plural(comm->size), *no_gpu.message ? "; no GPU: " : "", no_gpu.message);
    sk_describe_rank_infos(self->rank_infos, comm->size, listener);
    return SK_OK;
}

sk_status sk_rank_context_renew(sk_rank_context *self, const sk_tuning *tuning, sk_error *err) {
    const bool gpu = self->engine->is_gpu;
    self->engine->calls->close(self->engine);
    self->engine = NULL;
    return gpu ? sk_cuda_open(self->device, &self->engine, err)
               : sk_cpu_open(self->threads, tuning->vector, &self->engine, err);
}

void sk_rank_context_close(sk_rank_context *self) {
    if (self->engine)
        self->engine->calls->close(self->engine);
    self->engine = NULL;
    sk_release_gpu(&self->claim);
}

sk_reading sk_rank_context_read_clock(const sk_rank_context *self, const sk_comm *comm) {
    return sk_comm_read_clock(comm, sk_now,
                              sk_same_host(&self->rank_infos[0], &self->rank_infos[comm->rank]));
}

const char *sk_rank_context_backend(const sk_rank_context *self, uint32_t ranks) {
    uint32_t gpus = 0;
    for (uint32_t rank = 0; rank < ranks; rank++)
        gpus += self->rank_infos[rank].is_gpu;
    return gpus == 0 ? "cpu" : gpus == ranks ? "cuda" : "mixed";
}
