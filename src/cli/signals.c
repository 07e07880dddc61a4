#include "cli/cli.h"

volatile sig_atomic_t sk_interrupted;

/* `timeout` and some shells send a signal twice at once, which is not a user's second Ctrl-C. */
static void note_signal(int number) {
    static volatile sig_atomic_t first_second;
    const int second = (int)sk_now();
    if (!sk_interrupted)
        first_second = second;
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
}
