/* The log of a slow problem's finished evaluations: a line of JSON for each, beside the result. A
 * resumed run takes its answers from there. docs/own-problems.md has the format. */
#ifndef SK_RECORD_JOURNAL_H
#define SK_RECORD_JOURNAL_H

#include "base/text.h"
#include "problems/hands.h"

/* A zeroed one may be closed. */
typedef struct {
    const char *path;
    int file;                       /* one more than its descriptor */
    uint32_t demes, size, values;   /* the last of an evaluation */
    uint64_t outcomes[SK_OUTCOMES]; /* over all of the log */
    double next_sync;
    /* For each number from `first` that the run may ask for again: a key, or 0; then its values. */
    uint64_t first;
    sk_text held;
} sk_journal;

typedef enum { SK_JOURNAL_NEW, SK_JOURNAL_REPLACE, SK_JOURNAL_CONTINUE } sk_journal_mode;

/* The caller sets `path`, `demes`, `size`, `values` and `first`. A new one does not replace a log
 * that has any answer. */
sk_status sk_journal_open(sk_journal *journal, sk_journal_mode mode, sk_error *err);

/* Gives an evaluation's values if the log has it with this key, which is not 0. A failure's are
 * NaN.
 */
bool sk_journal_recall(const sk_journal *journal, uint64_t number, uint64_t key, double *values);

/* Whether it has that evaluation, with any key. */
bool sk_journal_has(const sk_journal *journal, uint64_t number);

/* `solution` is JSON. The line has reached the kernel when this returns, and the disk within
 * seconds.
 */
sk_status sk_journal_add(sk_journal *journal, const sk_verdict *verdict, uint64_t key,
                         uint32_t seed, const char *solution, sk_error *err);

/* Marks the failures since the last answer as ones to try again. */
void sk_journal_excuse(sk_journal *journal);

/* No number below this will be asked for again. */
void sk_journal_advance(sk_journal *journal, uint64_t first);

void sk_journal_close(sk_journal *journal);

#endif
