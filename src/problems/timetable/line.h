/* The file of a railway line and its demand, which docs/optimising.md describes. */
#ifndef SK_PROBLEMS_TIMETABLE_LINE_H
#define SK_PROBLEMS_TIMETABLE_LINE_H

#include "data/instance.h"

enum { SK_MOST_STOPS = 256, SK_MOST_MINUTES = 48 * 60 };

/* An sk_instance_reader, with an sk_loading as its context. It adds the arrays `service`, with the
 * minutes of the first and last departures after midnight; and `come` and `alighting`, as
 * timetable.h has them. */
sk_status sk_read_line(sk_instance *file, void *context, sk_error *err);

#endif
