#include "evaluators/workers/spawner.h"

#include "cuda/engine.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char visible_devices[] = "CUDA_VISIBLE_DEVICES";

sk_spawner sk_spawner_plan(sk_scoring_plan *plan, sk_worker_settings settings) {
    const sk_spawner self = {settings, .was_asked_for_gpu = plan->backend == SK_BACKEND_CUDA};
    plan->cost = plan->genome->words;
    plan->backend = SK_BACKEND_CPU;
    return self;
}

/* Gives the list as text too. Counting the devices opens no context on any of them. */
static sk_status list_devices(sk_spawner *self, sk_text *list, sk_arena *arena, sk_error *err) {
    const char *visible = getenv(visible_devices);
    int count = 0;
    if (visible)
        sk_text_add(list, "%s", visible);
    else if (sk_cuda_devices(&count, err) != SK_OK)
        count = 0;
    for (int device = 0; device < count; device++)
        sk_text_add(list, "%d,", device);
    if (list->failed || !(self->devices = SK_NEW(arena, const char *, list->length + 1)))
        return SK_NO_MEMORY(err);
    /* As for CUDA, the list ends at a negative number. */
    for (const char *at = sk_text_get(list); *(at += strspn(at, ", ")) && *at != '-';) {
        const size_t length = strcspn(at, ", ");
        if (!(self->devices[self->device_count++] = sk_arena_text(arena, at, length)))
            return SK_NO_MEMORY(err);
        at += length;
    }
    if (self->device_count >= self->settings.gpus)
        return SK_OK;
    return SK_FAIL(
        err, SK_BAD_INPUT,
        "problem.gpus is %u, and Skerry sees %u GPU%s here; list the workers' GPUs in %s",
        self->settings.gpus, self->device_count, sk_plural(self->device_count), visible_devices);
}

/* Ranks on one host that see the same list share it. Slurm may show each task another GPU under one
 * number, but then says how many the node has. */
static sk_status deal_gpus(sk_spawner *self, sk_arena *arena, sk_error *err) {
    const sk_comm *comm = self->run->comm;
    uint64_t *lists = SK_NEW(arena, uint64_t, comm->size);
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    sk_text list = {0};
    const sk_status status = lists ? list_devices(self, &list, arena, err) : SK_NO_MEMORY(err);
    sk_text_add(&list, " on %s", host);
    const uint64_t own = sk_hash_bytes(list.data, list.length, 0);
    sk_text_free(&list);
    SK_TRY(sk_comm_agree(comm, status, err));
    sk_comm_gather_all(comm, &own, lists, sizeof own);
    uint32_t before = 0, others = 0;
    for (uint32_t rank = 0; lists && rank < comm->size; rank++) {
        before += lists[rank] == own && rank < comm->rank;
        others += lists[rank] == own && rank != comm->rank;
    }
    const uint32_t ranks = others + 1, given = self->settings.count, gpus = self->settings.gpus,
                   workers = given ? given * ranks : SK_MAX(self->device_count / gpus, ranks);
    self->first = before * workers / ranks;
    self->count = (before + 1) * workers / ranks - self->first;
    uint64_t on_node = 0;
    const char *of_slurm = getenv("SLURM_GPUS_ON_NODE");
    sk_parse_whole(of_slurm ? of_slurm : "0", &on_node);
    if ((uint64_t)workers * gpus > SK_MAX(self->device_count, on_node))
        sk_note(self->run->listener, "warning: %u workers share the %u GPU%s of %s", workers,
                self->device_count, sk_plural(self->device_count), host);
    return SK_OK;
}

sk_status sk_spawner_open(sk_spawner *self, const sk_evaluator *evaluator, sk_error *err) {
    const sk_run_view *run = self->run = evaluator->run;
    if (self->was_asked_for_gpu)
        sk_note(run->listener,
                "a command's search runs on the CPU, which leaves the GPUs to its workers");
    self->count = self->settings.count ? self->settings.count : run->threads;
    if (self->settings.gpus)
        SK_TRY(deal_gpus(self, evaluator->plan->job->arena, err));
    return sk_comm_agree(run->comm, sk_reaper_start(&self->reaper, self->count, err), err);
}

sk_status sk_spawner_start(sk_spawner *self, uint32_t worker, const char *const *words,
                           const char *folder, sk_process *process, sk_error *err) {
    const uint32_t gpus = self->settings.gpus;
    char rank[32], number[32];
    snprintf(rank, sizeof rank, "SKERRY_RANK=%u", self->run->comm->rank);
    snprintf(number, sizeof number, "SKERRY_WORKER=%u", worker);
    sk_text devices = {0};
    sk_text_add(&devices, "%s=", visible_devices);
    for (uint32_t i = 0; i < gpus; i++)
        sk_text_add(&devices, "%s%s", i ? "," : "",
                    self->devices[((self->first + worker) * gpus + i) % self->device_count]);
    sk_program program = {words, self->settings.program.folder, self->run->cores,
                          (const char *[]){rank, number, gpus ? devices.data : NULL, NULL}};
    sk_arena arena = {0};
    sk_status status = devices.failed ? SK_NO_MEMORY(err)
                       : folder       ? sk_program_move(&program, folder, &arena, err)
                                      : SK_OK;
    if (status == SK_OK)
        status = sk_process_start(process, &program, err);
    sk_reaper_watch(&self->reaper, worker, process->id);
    sk_arena_free(&arena);
    sk_text_free(&devices);
    return status == SK_OK ? SK_OK : SK_FAILED;
}

void sk_spawner_kill(sk_spawner *self, uint32_t worker, sk_process *process, double deadline) {
    sk_process_kill(process, deadline);
    sk_reaper_watch(&self->reaper, worker, 0);
}

void sk_spawner_close(sk_spawner *self) { sk_reaper_stop(&self->reaper); }
