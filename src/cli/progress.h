/* Shows a run's progress on standard error. */
#ifndef SK_CLI_PROGRESS_H
#define SK_CLI_PROGRESS_H

#include "run/history.h"

typedef enum { SK_PROGRESS_LINES, SK_PROGRESS_LIVE, SK_PROGRESS_JSON } sk_progress_style;

typedef struct {
    sk_watcher watcher;
    sk_progress_style style;
    uint32_t first_generation; /* that was shown */
    double first_seconds;
    double due;          /* in the run's seconds */
    double formulas_due; /* on the clock of sk_now() */
    sk_text formulas;
} sk_display;

/* `style` is the value of --progress; NULL suits it to standard error. The display must not move.
 */
sk_status sk_display_open(sk_display *self, const char *style, sk_error *err);

/* Clears what it has drawn. */
void sk_display_close(sk_display *self);

#endif
