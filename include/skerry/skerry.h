/* libskerry: runs a job from inside another program, as `skerry run --quiet` would.
 *
 * It prints nothing, catches no signal and never exits. Build with `pkg-config skerry`. To keep the
 * same answer, call it in the default floating-point mode, which linking with -ffast-math changes.
 */
#ifndef SKERRY_SKERRY_H
#define SKERRY_SKERRY_H

#include <mpi.h>
#include <skerry/plugin.h>
#include <skerry/status.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What to do with a result that exists, as the command's flags say. */
typedef enum { SK_KEEP = 0, SK_FORCE = 1, SK_RESUME = 2 } sk_existing;

typedef struct sk_outcome sk_outcome;

const char *sk_version(void);

/* Runs a job file and writes the result file. `settings` is NULL, or "key.path=value" strings and
 * then NULL.
 *
 * Collective over `comm`, from the thread that started MPI; MPI_COMM_NULL runs one rank without
 * MPI. All ranks get the same status. Each gets an outcome to free, which is NULL only if memory
 * ran out. The thread's current CUDA device is the same afterwards as before. */
sk_status sk_run_job(MPI_Comm comm, const char *job, const char *const *settings,
                     const char *result, sk_existing existing, sk_outcome **outcome);

/* The same, for a job whose `problem` is of type `plugin` and has no `library`. Each rank's `score`
 * stands in for the plug-in's skerry_score, and is given its `state`. It is called from this
 * thread, as often as the rank has work, and so must make no collective call. */
sk_status sk_run_job_with(MPI_Comm comm, const char *job, const char *const *settings,
                          const char *result, sk_existing existing, sk_score_function *score,
                          void *state, sk_outcome **outcome);

/* Why the run failed, on every rank; empty if it did not. */
const char *sk_outcome_message(const sk_outcome *outcome);

/* On rank 0, of a run that succeeded, or that failed only in writing its result; otherwise empty,
 * or NaN. Texts last as long as the outcome. */
const char *sk_outcome_solution(const sk_outcome *outcome);
const char *sk_outcome_digest(const sk_outcome *outcome);
double sk_outcome_fitness(const sk_outcome *outcome);

void sk_outcome_free(sk_outcome *outcome);

#ifdef __cplusplus
}
#endif

#endif
