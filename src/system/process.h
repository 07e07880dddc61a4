/* A child process with three pipes, in a session of its own. Only sk_process_kill() blocks. */
#ifndef SK_SYSTEM_PROCESS_H
#define SK_SYSTEM_PROCESS_H

#include "base/text.h"

#include <sched.h>
#include <sys/types.h>

typedef struct {
    /* The command, ending with NULL; the first word is sought on the PATH unless it has a slash. */
    const char *const *words;
    const char *folder;           /* to run in */
    const cpu_set_t *cores;       /* NULL, or those that it may use */
    const char *const *variables; /* NAME=VALUE, then NULL: to add to the user's environment */
} sk_program;

/* A zeroed one is not running. A pipe that has ended is -1. */
typedef struct {
    pid_t id;
    int input, output, errors;
    int unread; /* the child's end of its input, kept open so that writing never raises SIGPIPE */
} sk_process;

typedef struct {
    int status, signal;
} sk_exit;

/* Whether the program could be started, without starting it. */
sk_status sk_program_check(const sk_program *program, sk_error *err);

/* Gives the program another folder, and rewrites each word that is a full path into the old one. */
sk_status sk_program_move(sk_program *program, const char *folder, sk_arena *arena, sk_error *err);

/* The child inherits no other descriptor and no signal disposition, and gets the environment of
 * sk_users_environment(). It is killed if the calling thread ends. */
sk_status sk_process_start(sk_process *process, const sk_program *program, sk_error *err);

/* Writes to its input without blocking, and gives how many bytes the pipe took. */
size_t sk_process_write(const sk_process *process, const char *bytes, size_t count);

/* The bytes written that it has not read. */
size_t sk_process_unread(const sk_process *process);

/* Adds what is in one of its pipes, until the text has about `most` bytes. Zeros become '?'. */
void sk_process_read(int *pipe, sk_text *text, size_t most);

/* Ends its input. */
void sk_process_hang_up(sk_process *process);

bool sk_process_has_ended(const sk_process *process, sk_exit *exit);

/* Signals every process of a session, whatever its group. A forked child may call it. */
void sk_signal_session(pid_t session, int number);

/* Lets it end by itself until a time on the clock of sk_now(). Then kills its whole session, waits
 * for it, and zeroes it. */
void sk_process_kill(sk_process *process, double deadline);

/* For a child that has just been forked: closes all descriptors from this one up. */
void sk_close_from(int first);

#endif
