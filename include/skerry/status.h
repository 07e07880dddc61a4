/* How a call of libskerry ended. */
#ifndef SKERRY_STATUS_H
#define SKERRY_STATUS_H

/* The values are the program's exit statuses. */
typedef enum { SK_OK = 0, SK_FAILED = 1, SK_BAD_INPUT = 2 } sk_status;

#endif
