#include "run/site.h"

#include "cpu/engine.h"
#include "cuda/engine.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool same_host(const sk_seat *a, const sk_seat *b) { return strcmp(a->host, b->host) == 0; }

/* The cores that a container's quota pays for, which its affinity mask does not show. */
static uint32_t quota_cores(void) {
    char text[64] = "", *rest;
    FILE *file = fopen("/sys/fs/cgroup/cpu.max", "r");
    if (file) {
        if (!fgets(text, sizeof text, file))
            text[0] = '\0';
        fclose(file);
    }
    const unsigned long quota = strtoul(text, &rest, 10), period = strtoul(rest, NULL, 10);
    return quota && period ? (uint32_t)SK_DIVIDE_UP(quota, period) : UINT32_MAX;
}

static uint32_t default_threads(const sk_site *site, const sk_comm *comm) {
    const char *asked = getenv("OMP_NUM_THREADS");
    const unsigned long threads = asked ? strtoul(asked, NULL, 10) : 0;
    if (threads >= 1 && threads <= CPU_SETSIZE)
        return (uint32_t)threads;
    const sk_seat *own = &site->seats[comm->rank];
    uint32_t rivals = 0;
    for (uint32_t rank = 0; rank < comm->size; rank++) {
        cpu_set_t common;
        CPU_AND(&common, &own->cores, &site->seats[rank].cores);
        rivals += same_host(own, &site->seats[rank]) && CPU_COUNT(&common) > 0;
    }
    const uint32_t share = (uint32_t)CPU_COUNT(&own->cores) / SK_MAX(rivals, 1);
    return SK_MAX(SK_MIN(share, quota_cores() / SK_MAX(site->host_ranks, 1)), 1);
}

static sk_status open_gpu(uint32_t local_rank, sk_engine **engine, sk_error *err) {
    int devices;
    SK_TRY(sk_cuda_devices(&devices, err));
    return sk_cuda_open((int)local_rank % devices, engine, err);
}

static sk_status open_engine(sk_site *site, const sk_comm *comm, sk_backend backend,
                             const sk_tuning *tuning, sk_error *no_gpu, sk_error *err) {
    uint32_t local_rank = 0;
    for (uint32_t rank = 0; rank < comm->size; rank++)
        if (same_host(&site->seats[comm->rank], &site->seats[rank])) {
            local_rank += rank < comm->rank;
            site->host_ranks++;
        }
    if (backend != SK_BACKEND_CPU && open_gpu(local_rank, &site->engine, no_gpu) == SK_OK)
        return SK_OK;
    if (backend == SK_BACKEND_CUDA)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "backend is cuda, but there is no GPU to use: %s. Set backend to auto or "
                       "cpu, which give the same answer",
                       no_gpu->message);
    const uint32_t threads = tuning->threads ? tuning->threads : default_threads(site, comm);
    return sk_cpu_open(threads, tuning->vector, &site->engine, err);
}

static void remark_on_gpus(const sk_site *site, uint32_t ranks, const sk_listener *listener) {
    uint32_t users = 0, gpus = 0;
    for (uint32_t rank = 0; rank < ranks; rank++) {
        uint32_t first = 0;
        while (strcmp(site->seats[first].identity, site->seats[rank].identity) != 0)
            first++;
        users += site->seats[rank].is_gpu;
        gpus += site->seats[rank].is_gpu && first == rank;
    }
    if (users > gpus)
        sk_note(listener, "%u ranks share %u GPU%s; one rank for each GPU is faster", users, gpus,
                sk_plural(gpus));
    if (users > 0 && users < ranks)
        sk_note(listener, "%u of %u ranks have no GPU, and will hold the others back",
                ranks - users, ranks);
}

/* mpirun binds each of one or two ranks to a single core. */
static void remark_on_cores(const sk_site *site, uint32_t ranks, const sk_listener *listener) {
    cpu_set_t used = site->seats[0].cores;
    for (uint32_t rank = 1; rank < ranks; rank++)
        if (same_host(&site->seats[0], &site->seats[rank]))
            CPU_OR(&used, &used, &site->seats[rank].cores);
    const long online = sysconf(_SC_NPROCESSORS_ONLN);
    if (getenv("OMPI_COMM_WORLD_SIZE") && !site->engine->is_gpu && CPU_COUNT(&used) <= online / 2)
        sk_note(listener,
                "the ranks may use %d of this host's %ld cores; `mpirun --bind-to none` "
                "frees them",
                CPU_COUNT(&used), online);
}

sk_status sk_site_open(sk_site *site, sk_arena *arena, const sk_comm *comm, sk_backend backend,
                       const sk_tuning *tuning, const sk_listener *listener, sk_error *err) {
    *site = (sk_site){.seats = SK_NEW(arena, sk_seat, comm->size)};
    SK_TRY(sk_comm_agree(comm, site->seats ? SK_OK : SK_NO_MEMORY(err), err));
    sk_seat own = {0};
    gethostname(own.host, sizeof own.host - 1);
    sched_getaffinity(0, sizeof own.cores, &own.cores);
    sk_comm_gather_all(comm, &own, site->seats, sizeof own);

    sk_error no_gpu = {""};
    SK_TRY(sk_comm_agree(comm, open_engine(site, comm, backend, tuning, &no_gpu, err), err));
    snprintf(own.engine, sizeof own.engine, "%s", site->engine->name);
    snprintf(own.identity, sizeof own.identity, "%s", site->engine->identity);
    own.is_gpu = site->engine->is_gpu;
    sk_comm_gather_all(comm, &own, site->seats, sizeof own);
    if (comm->rank > 0)
        return SK_OK;
    sk_note(listener, "backend %s, %u rank%s; rank 0 has %s%s%s%s",
            sk_site_backend(site, comm->size), comm->size, sk_plural(comm->size), own.engine,
            *no_gpu.message ? " (no GPU: " : "", no_gpu.message, *no_gpu.message ? ")" : "");
    remark_on_gpus(site, comm->size, listener);
    remark_on_cores(site, comm->size, listener);
    return SK_OK;
}

const char *sk_site_backend(const sk_site *site, uint32_t ranks) {
    uint32_t gpus = 0;
    for (uint32_t rank = 0; rank < ranks; rank++)
        gpus += site->seats[rank].is_gpu;
    return gpus == 0 ? "cpu" : gpus == ranks ? "cuda" : "mixed";
}
