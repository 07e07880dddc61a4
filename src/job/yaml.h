/* YAML text to nodes and back, through libyaml. */
#ifndef SK_JOB_YAML_H
#define SK_JOB_YAML_H

#include "job/node.h"

/* Reads one document; an empty one gives a null node. Repeated keys, a second document and
 * excessive depth or size are errors. Nodes get `origin`, with their own lines. */
sk_status sk_yaml_parse(sk_arena *arena, const char *text, size_t length, sk_origin origin,
                        sk_node **root, sk_error *err);

/* Adds text that parses to the same values. */
void sk_yaml_write(const sk_node *root, sk_text *out);

#endif
