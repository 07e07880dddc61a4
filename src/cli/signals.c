#include "base/timeline.h"
#include "cli/cli.h"

#include <errno.h>
#include <unistd.h>

volatile sig_atomic_t sk_interrupted;

/* `timeout` and some shells send a signal twice at once, which is not a user's second Ctrl-C. */
static void note_signal(int number) {
    static volatile sig_atomic_t first_second;
    static const char notice[] = "\nskerry: stopping and saving; a later Ctrl-C quits without\n";
    const int second = (int)sk_now(), earlier_errno = errno;
    if (!sk_interrupted)
        first_second = second;
    if (!sk_interrupted && number == SIGINT && write(STDERR_FILENO, notice, sizeof notice - 1) < 0)
        errno = earlier_errno;
    sk_interrupted = 1;
    if (number == SIGINT && second > first_second + 1) {
        signal(SIGINT, SIG_DFL);
        raise(SIGINT);
    }
}

void sk_catch_signals(void) {
    const struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    const int numbers[] = {SIGUSR1, SIGTERM, SIGINT};
    for (size_t i = 0; i < SK_LENGTH(numbers); i++)
        sigaction(numbers[i], &action, NULL);
    if (signal(SIGHUP, SIG_IGN) != SIG_IGN) /* as it is under nohup */
        sigaction(SIGHUP, &action, NULL);
    /* Ctrl-C also ends a `tee` that reads the progress. */
    signal(SIGPIPE, SIG_IGN);
}
