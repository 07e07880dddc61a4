/* A summary as JSON. docs/results.md has the fields. */
#ifndef SK_RECORD_JSON_H
#define SK_RECORD_JSON_H

#include "base/json.h"
#include "record/summary.h"

/* A group is an object; or if it has nothing but arrays, a list with an object for each row. Gives
 * NULL for want of memory. */
json_t *sk_summary_json(const sk_summary *summary);

#endif
