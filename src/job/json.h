/* Parts of a job as JSON. */
#ifndef SK_JOB_JSON_H
#define SK_JOB_JSON_H

#include "base/json.h"
#include "job/node.h"

/* Whether a scalar without quotes is a number or a boolean. */
bool sk_spells_value(const char *text);

/* With no node, it gives null. Numbers keep the digits that the user wrote. */
json_t *sk_node_json(const sk_node *node);

#endif
