/* embed JOB RESULT [SETTING]...: a program built against the installed library alone. */
#include <skerry/skerry.h>
#include <stdio.h>

int main(int argc, char **argv) {
    if (argc < 3)
        return SK_BAD_INPUT;
    MPI_Init(&argc, &argv);
    sk_outcome *outcome;
    const sk_status status = sk_run_job(MPI_COMM_WORLD, argv[1], (const char *const *)argv + 3,
                                        argv[2], SK_RESUME, &outcome);
    if (status != SK_OK)
        printf("%s\n", sk_outcome_message(outcome));
    else if (*sk_outcome_digest(outcome))
        printf("%s\n%s\n%.17g\n%s\n", sk_version(), sk_outcome_digest(outcome),
               sk_outcome_fitness(outcome), sk_outcome_solution(outcome));
    sk_outcome_free(outcome);
    MPI_Finalize();
    return 0;
}
