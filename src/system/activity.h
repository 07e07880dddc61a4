/* What a child and its descendants are doing, as far as /proc shows. */
#ifndef SK_SYSTEM_ACTIVITY_H
#define SK_SYSTEM_ACTIVITY_H

#include "system/process.h"

typedef struct {
    bool is_visible;   /* the system shows the child's system calls; if not, all else is false */
    bool awaits_input; /* some thread is blocked on the child's standard input */
    /* That thread is in read(), and is the main thread of a process that has the child's output. */
    bool is_main_reader;
    bool is_running; /* some thread is computing */
    bool is_at_rest; /* each thread waits, with no timeout, only for the others or for that input */
} sk_activity;

sk_activity sk_activity_of(const sk_process *process);

/* The bytes that the child and its descendants have written to any file or pipe. UINT64_MAX if the
 * system does not say. */
uint64_t sk_bytes_written_by(const sk_process *process);

#endif
