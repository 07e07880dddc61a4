/* An MPI program that fits a decay to its own (generated) data, by running decay.yaml on half of
 * its ranks. The other half is free for other work.
 *
 *     cc decay.c $(pkg-config --cflags --libs skerry) -lm -o decay
 *     mpirun -n 4 ./decay decay.yaml decay.h5
 */
#include <math.h>
#include <skerry/skerry.h>
#include <stdio.h>

enum { SAMPLES = 50 };

/* The genes are a height and a rate. */
static int squared_error(void *state, const sk_scoring *batch) {
    const double *measured = state;
    for (uint32_t i = 0; i < batch->count; i++) {
        const float *genes = (const float *)((const char *)batch->genes + i * batch->stride);
        batch->values[i] = 0;
        for (int time = 0; time < SAMPLES; time++)
            batch->values[i] +=
                pow((double)genes[0] * exp(-(double)genes[1] * time) - measured[time], 2);
    }
    return 0;
}

static sk_status fit(MPI_Comm team, const char *job, const char *result) {
    double measured[SAMPLES];
    for (int time = 0; time < SAMPLES; time++)
        measured[time] = 3 * exp(-0.125 * time);
    sk_outcome *outcome;
    const sk_status status =
        sk_run_job_with(team, job, NULL, result, SK_RESUME, squared_error, measured, &outcome);
    if (status != SK_OK)
        fprintf(stderr, "%s\n", sk_outcome_message(outcome));
    else if (*sk_outcome_digest(outcome)) /* on the team's first rank */
        printf("%s %s\n", sk_outcome_digest(outcome), sk_outcome_solution(outcome));
    sk_outcome_free(outcome);
    return status;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fprintf(stderr, "usage: decay JOB.yaml RESULT.h5\n");
        return SK_BAD_INPUT;
    }
    int provided, rank;
    MPI_Comm team;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &team);
    const sk_status status = rank % 2 == 0 ? fit(team, argv[1], argv[2]) : SK_OK;
    MPI_Comm_free(&team);
    MPI_Finalize();
    return (int)status;
}
