/* The public C API. */
#include <skerry/skerry.h>

#include "base/version.h"
#include "comm/mpi_handle.h"
#include "run/run.h"

#include <locale.h>
#include <stdlib.h>

struct sk_outcome {
    sk_arena arena;
    sk_summary summary;
    bool has_summary;
    sk_error error;
};

const char *sk_version(void) { return SK_VERSION; }

/* The caller's locale may write numbers with commas. */
static sk_status run_in_c_locale(const sk_comm *comm, const sk_run_request *request,
                                 sk_outcome *self, sk_error *err) {
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    sk_status status = self && plain ? SK_OK : SK_NO_MEMORY(err);
    if (!request->job.path || !request->output)
        status = SK_FAIL(err, SK_BAD_INPUT, "sk_run_job() needs the paths of a job and a result");
    status = sk_comm_agree(comm, status, err);
    if (status == SK_OK && self) {
        const locale_t callers = uselocale(plain);
        status = sk_run(comm, request, &self->arena, &self->summary, err);
        uselocale(callers);
    }
    if (plain)
        freelocale(plain);
    return status;
}

sk_status sk_run_job(MPI_Comm comm, const char *job, const char *const *settings,
                     const char *result, sk_existing existing, sk_outcome **outcome) {
    return sk_run_job_with(comm, job, settings, result, existing, NULL, NULL, outcome);
}

sk_status sk_run_job_with(MPI_Comm comm, const char *job, const char *const *settings,
                          const char *result, sk_existing existing, sk_score_function *score,
                          void *state, sk_outcome **outcome) {
    sk_run_request request = {.callback = score,
                              .context = state,
                              .job = {job, settings, .setting_count = 0},
                              .output = result,
                              .force = existing == SK_FORCE,
                              .resume = existing == SK_RESUME};
    while (settings && settings[request.job.setting_count])
        request.job.setting_count++;
    sk_outcome *self = *outcome = calloc(1, sizeof *self);
    sk_comm ranks = sk_comm_copy(comm);
    sk_error err;
    const sk_status status = run_in_c_locale(&ranks, &request, self, &err);
    if (self && status != SK_OK)
        self->error = err;
    if (self)
        self->has_summary = ranks.rank == 0 && (status == SK_OK || self->summary.is_unsaved);
    sk_comm_free(&ranks);
    return status;
}

const char *sk_outcome_message(const sk_outcome *outcome) {
    return outcome ? outcome->error.message : "out of host memory";
}

const char *sk_outcome_solution(const sk_outcome *outcome) {
    return outcome && outcome->has_summary ? outcome->summary.best.solution : "";
}

const char *sk_outcome_digest(const sk_outcome *outcome) {
    return outcome && outcome->has_summary ? outcome->summary.digest : "";
}

double sk_outcome_fitness(const sk_outcome *outcome) {
    return outcome && outcome->has_summary ? outcome->summary.best.fitness : (double)NAN;
}

void sk_outcome_free(sk_outcome *outcome) {
    if (outcome)
        sk_arena_free(&outcome->arena);
    free(outcome);
}
