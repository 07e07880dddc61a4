/* The one way in which library code fails: a status, and a message for the user. */
#ifndef SK_BASE_STATUS_H
#define SK_BASE_STATUS_H

#include "base/portable.h"

#include <skerry/status.h>

typedef struct {
    char message[1024];
} sk_error;

/* Says what was wrong, where, and what would be right. The arguments may include the message that
 * `err` holds, to add to it. */
SK_C_LINKAGE void sk_error_set(sk_error *err, const char *format, ...) SK_PRINTF(2, 3);

/* Adds to the end of the message. */
SK_C_LINKAGE void sk_error_add(sk_error *err, const char *format, ...) SK_PRINTF(2, 3);

#define SK_FAIL(err, status, ...) (sk_error_set(err, __VA_ARGS__), status)
#define SK_NO_MEMORY(err) SK_FAIL(err, SK_FAILED, "out of host memory")

/* Returns from the calling function if `call` fails. */
#define SK_TRY(call)                                                                               \
    do {                                                                                           \
        const sk_status tried = (call);                                                            \
        if (tried != SK_OK)                                                                        \
            return tried;                                                                          \
    } while (0)

/* Gives the pointer from a call that allocates, or returns from the calling function if that is
 * NULL. */
#define SK_TRY_ALLOC(call, err)                                                                    \
    __extension__({                                                                                \
        void *const allocated = (void *)(call);                                                    \
        if (!allocated)                                                                            \
            return SK_NO_MEMORY(err);                                                              \
        (__typeof__(call))allocated;                                                               \
    })

/* Where library code sends remarks that are no errors. A NULL listener discards them. */
typedef struct {
    void (*say)(void *context, const char *line);
    void *context;
} sk_listener;

SK_C_LINKAGE void sk_note(const sk_listener *listener, const char *format, ...) SK_PRINTF(2, 3);

#endif
