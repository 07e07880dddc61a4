/* Dates as numbers. */
#ifndef SK_DATA_DATES_H
#define SK_DATA_DATES_H

#include <stdbool.h>

/* Reads a date in ISO 8601's order, as in 2024-01-31, 2024/1/31 14:05 or
 * 2024-01-31T14:05:09.5+01:00, as the seconds since 1970. One with no zone is taken as UTC. Says
 * whether the text is such. */
bool sk_date_seconds(const char *text, double *seconds);

#endif
