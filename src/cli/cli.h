/* What the subcommands share. Only this folder prints. */
#ifndef SK_CLI_CLI_H
#define SK_CLI_CLI_H

#include "record/json.h"
#include "run/run.h"

/* As bits, so that a command can list those that it takes. */
typedef enum {
    SK_FLAG_OUTPUT = 1 << 0,
    SK_FLAG_SET = 1 << 1,
    SK_FLAG_THREADS = 1 << 2,
    SK_FLAG_VECTOR = 1 << 3,
    SK_FLAG_FORCE = 1 << 4,
    SK_FLAG_QUIET = 1 << 5,
    SK_FLAG_RANKS = 1 << 6,
    SK_FLAG_JSON = 1 << 7,
    SK_FLAG_JOB = 1 << 8,
    SK_FLAG_HELP = 1 << 9,
    SK_FLAG_RESUME = 1 << 10,
    SK_FLAG_TARGET = 1 << 11,
    SK_FLAG_TIME = 1 << 12,
    SK_FLAG_MODEL = 1 << 13,
    SK_FLAG_TO = 1 << 14,
    SK_FLAG_PROBABILITIES = 1 << 15,
    SK_FLAG_DEMES = 1 << 16,
    SK_FLAG_SHAPE = 1 << 17,
    SK_FLAG_SEED = 1 << 18,
    SK_FLAG_DOT = 1 << 19,
    SK_FLAG_SIZE = 1 << 20,
    SK_FLAG_TOURNAMENT = 1 << 21,
    SK_FLAG_PRESSURE = 1 << 22,
    SK_FLAG_REPLACEMENT = 1 << 23,
    SK_FLAG_ANSWER = 1 << 24,
    SK_FLAG_SIGMA = 1 << 25,
    SK_FLAG_INTERVAL = 1 << 26,
    SK_FLAG_ERRORS = 1 << 27,
    SK_FLAG_FORM = 1 << 28,
    SK_FLAG_GROUPS = 1 << 29,
    SK_FLAG_PROGRESS = 1 << 30
} sk_flag;

#define SK_LANGUAGES "c, python, sympy, latex or dot (or svg, for a nesting)"

typedef struct {
    const char *file, *data; /* the operands */
    const char *output, *target, *time, *model, *language, *shape, *seed, *tournament, *pressure;
    const char *sigma, *interval, *form, *groups, *progress;
    const char **settings;
    uint32_t setting_count, ranks, demes, size;
    sk_tuning tuning;
    uint32_t given; /* sk_flags */
} sk_arguments;

typedef struct {
    const char *name, *operand, *purpose; /* `operand` has no word, one or two */
    uint32_t flags;
    /* A command has one of these. The first runs in one process, without MPI. The second is called
     * on all ranks, and its status must be agreed, or matter on rank 0 alone. */
    sk_status (*run)(const sk_arguments *arguments, sk_arena *arena, sk_error *err);
    sk_status (*run_on_ranks)(const sk_comm *comm, const sk_arguments *arguments, sk_arena *arena,
                              sk_error *err);
} sk_command;

extern const sk_command sk_run_command, sk_fit_command, sk_check_command, sk_show_command,
    sk_predict_command, sk_export_command, sk_evaluations_command, sk_topology_command,
    sk_pressure_command;

/* What run and fit share: they differ in where the job comes from. */
#define SK_RUN_FLAGS                                                                               \
    (SK_FLAG_OUTPUT | SK_FLAG_SET | SK_FLAG_THREADS | SK_FLAG_VECTOR | SK_FLAG_RESUME |            \
     SK_FLAG_FORCE | SK_FLAG_QUIET | SK_FLAG_PROGRESS)
sk_status sk_run_and_print(const sk_comm *comm, const sk_arguments *arguments, sk_job_request job,
                           sk_arena *arena, sk_error *err);

/* The job that `fit` makes of its operand, --target, --sigma, --time and --set. */
sk_status sk_fit_settings(const sk_arguments *arguments, sk_arena *arena, sk_job_request *job,
                          sk_error *err);

/* The half of `check` that prints how `fit` would read a table. `pipes` has its copy, if it is a
 * pipe. */
sk_status sk_check_table(const sk_arguments *arguments, sk_pipes *pipes, sk_error *err);

typedef sk_status (*sk_answer_writer)(const sk_arguments *arguments, FILE *file, sk_arena *arena,
                                      sk_error *err);

/* Calls `write` for standard output, or for the file that -o names. A file takes its name only when
 * all of it is written. One that is among the command's inputs is refused, and so is one that
 * exists, unless --force is given. */
sk_status sk_write_answer(sk_answer_writer write, const sk_arguments *arguments, sk_arena *arena,
                          sk_error *err);

/* The second operand, where `-` is standard input. */
static inline const char *sk_data_path(const sk_arguments *arguments) {
    return arguments->data && strcmp(arguments->data, "-") == 0 ? "/dev/stdin" : arguments->data;
}

/* `words` begin with the command's name. */
sk_status sk_parse_arguments(const sk_command *command, int count, char **words, sk_arena *arena,
                             sk_arguments *arguments, sk_error *err);

void sk_print_usage(const sk_command *command);

/* From now on SIGUSR1, SIGTERM, SIGINT and SIGHUP only set sk_interrupted. A later Ctrl-C ends the
 * process.
 */
void sk_catch_signals(void);
extern volatile sig_atomic_t sk_interrupted;

/* Writes notes to standard error. */
extern const sk_listener sk_terminal;

void sk_print_error(const sk_error *err);

/* Adds a text with question marks in place of all that could steer a terminal. */
void sk_add_printable(sk_text *out, const char *text);

/* `path` is the result's, for messages. */
sk_status sk_print_summary(const sk_summary *summary, const char *path, sk_arena *arena,
                           sk_error *err);

/* On a terminal, the text is made printable first. */
void sk_print_for_reader(const char *text, FILE *file);

/* Each frees what it prints. The flags are Jansson's. */
sk_status sk_print_text(sk_text *text, FILE *file, sk_error *err);
sk_status sk_print_json(json_t *value, size_t flags, sk_error *err);

#endif
