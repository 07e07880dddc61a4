/* Starts and ends the processes of a rank's workers, and deals the host's GPUs out among them. */
#ifndef SK_EVALUATORS_WORKERS_SPAWNER_H
#define SK_EVALUATORS_WORKERS_SPAWNER_H

#include "evaluators/evaluator.h"
#include "system/process.h"
#include "system/reaper.h"

typedef struct {
    sk_program program;
    uint32_t count;        /* 0 for as many as the rank has threads, or GPUs for */
    uint32_t gpus;         /* for each worker; with 0, all see every GPU */
    double timeout;        /* 0 for none */
    const sk_node *shared; /* NULL, or a list of patterns for files that are no worker's own */
} sk_worker_settings;

typedef struct {
    sk_worker_settings settings;
    bool was_asked_for_gpu;
    const sk_run_view *run;
    sk_reaper reaper;
    uint32_t count;       /* of this rank's workers */
    uint32_t first;       /* the number of its first, among all that share its GPUs */
    const char **devices; /* as CUDA_VISIBLE_DEVICES names them */
    uint32_t device_count;
} sk_spawner;

/* The workers may want all of a GPU, so this has the search run on the CPU. */
sk_spawner sk_spawner_plan(sk_scoring_plan *plan, sk_worker_settings settings);

/* Collective: settles the number of workers. Close it even if this fails. */
sk_status sk_spawner_open(sk_spawner *self, const sk_evaluator *evaluator, sk_error *err);

/* Starts the settings' program with these words, in `folder` unless that is NULL. A word that is a
 * full path into the job's folder is made one into that. */
sk_status sk_spawner_start(sk_spawner *self, uint32_t worker, const char *const *words,
                           const char *folder, sk_process *process, sk_error *err);

/* As sk_process_kill(). */
void sk_spawner_kill(sk_spawner *self, uint32_t worker, sk_process *process, double deadline);

void sk_spawner_close(sk_spawner *self);

#endif
