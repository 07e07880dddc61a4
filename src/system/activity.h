/* What a child and its descendants are doing, as far as /proc shows. */
#ifndef SK_SYSTEM_ACTIVITY_H
#define SK_SYSTEM_ACTIVITY_H

#include "system/process.h"

typedef struct {
    bool is_visible;     /* the system shows the child's calls; if not, all else is false */
    bool awaits_input;   /* some thread is blocked on the child's standard input */
    bool is_main_reader; /* it is in read(), and the main thread of a process with our output */
    bool is_running;     /* some thread is computing */
    bool is_at_rest;     /* each waits only for the others or for that input, with no time limit */
} sk_activity;

sk_activity sk_activity_of(const sk_process *process);

/* The bytes that they have written to any file or pipe. UINT64_MAX if the system does not say. */
uint64_t sk_bytes_written_by(const sk_process *process);

#endif
