/* Writing JSON. sk_yaml_parse() reads it. */
#ifndef SK_JOB_JSON_H
#define SK_JOB_JSON_H

#include "job/node.h"

/* Adds text as a JSON string. Bytes that are no UTF-8 become question marks. */
void sk_json_string(sk_text *out, const char *text);

/* Whether a scalar without quotes is a number or a truth. */
bool sk_spells_value(const char *text);

/* Adds a node, or null. */
void sk_json_node(sk_text *out, const sk_node *node);

#endif
