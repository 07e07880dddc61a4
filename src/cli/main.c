#include "base/version.h"
#include "cli/cli.h"
#include "comm/launcher.h"
#include "comm/watchdog.h"
#include "run/rank_context.h"

#include <errno.h>
#include <omp.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

static const sk_command *const commands[] = {
    &sk_fit_command,         &sk_run_command,      &sk_check_command,
    &sk_show_command,        &sk_predict_command,  &sk_export_command,
    &sk_evaluations_command, &sk_topology_command, &sk_pressure_command};

static void print_help(void) {
    printf("Skerry evolves programs on islands, over CPUs, GPUs and MPI ranks.\n\n"
           "usage: [mpirun -n N] skerry COMMAND FILE [options]\n\n");
    for (size_t i = 0; i < SK_LENGTH(commands); i++)
        printf("  %-11s %-14s %s\n", commands[i]->name, commands[i]->operand, commands[i]->purpose);
    printf("\nSee skerry COMMAND --help, or skerry --version.\n");
}

static sk_status run_command(const sk_comm *comm, const sk_command *command, int count,
                             char **words, sk_arena *arena, sk_error *err) {
    sk_arguments arguments;
    SK_TRY(sk_comm_agree(comm, sk_parse_arguments(command, count, words, arena, &arguments, err),
                         err));
    if (!(arguments.given & SK_FLAG_HELP))
        return command->run ? command->run(&arguments, arena, err)
                            : command->run_on_ranks(comm, &arguments, arena, err);
    if (comm->rank == 0)
        sk_print_usage(command);
    return SK_OK;
}

static sk_status dispatch(const sk_comm *comm, int count, char **words, sk_arena *arena,
                          sk_error *err) {
    const char *name = words[0];
    if (!name)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "give a command, as in skerry run job.yaml; see skerry --help");
    sk_speller speller = {.wanted = name};
    for (size_t i = 0; i < SK_LENGTH(commands); i++) {
        if (strcmp(name, commands[i]->name) == 0)
            return run_command(comm, commands[i], count, words, arena, err);
        sk_speller_offer(&speller, commands[i]->name);
    }
    const bool version = strcmp(name, "--version") == 0;
    if (!version && strcmp(name, "--help") != 0 && strcmp(name, "-h") != 0 &&
        strcmp(name, "help") != 0)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "there is no command '%s'; the nearest is %s (see skerry --help)", name,
                       speller.nearest);
    if (version)
        printf("skerry %s\n", SK_VERSION);
    else
        print_help();
    return SK_OK;
}

/* Only run and fit have work for several ranks. A launcher's further copies of any other command
 * would repeat rank 0's output, unless each has been given a file of its own to print to. */
static bool is_repeat(void) {
    const sk_launcher launcher = sk_launcher_find();
    struct stat output;
    return launcher.rank > 0 && launcher.is_direct &&
           !(fstat(STDOUT_FILENO, &output) == 0 && S_ISREG(output.st_mode));
}

int main(int argc, char **argv) {
    /* A limit on file size should be a failed write, with a message, and not the end. */
    signal(SIGXFSZ, SIG_IGN);
    const bool evolves = argc > 1 && (strcmp(argv[1], sk_run_command.name) == 0 ||
                                      strcmp(argv[1], sk_fit_command.name) == 0);
    if (evolves) /* before MPI, whose start is long enough for a signal to come in it */
        sk_catch_signals();
    else if (is_repeat())
        return SK_OK;
    omp_set_num_threads((int)sk_lone_threads()); /* OpenMP knows nothing of a CPU quota */
    const sk_comm comm = evolves ? sk_comm_start() : SK_LONE_RANK;
    sk_arena arena = {0};
    sk_error err;
    sk_watchdog *watchdog;
    sk_status status = sk_watchdog_start(&watchdog, &comm, &sk_terminal, &err);
    if (status == SK_OK)
        status = dispatch(&comm, argc - 1, argv + (argc > 0), &arena, &err);
    if (status == SK_OK && (fflush(stdout) != 0 || ferror(stdout)) && errno != EPIPE)
        status = SK_FAIL(&err, SK_FAILED, "cannot write to standard output: %s", strerror(errno));
    status = sk_comm_agree(&comm, status, &err);
    if (status != SK_OK && comm.rank == 0)
        sk_print_error(&err);
    sk_arena_free(&arena);
    sk_watchdog_stop(watchdog);
    sk_comm_stop(&comm);
    return (int)status;
}
