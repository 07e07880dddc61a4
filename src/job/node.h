/* A job as a tree of values, each of which remembers where it was written. */
#ifndef SK_JOB_NODE_H
#define SK_JOB_NODE_H

#include "base/arena.h"
#include "base/text.h"

typedef enum { SK_NODE_NULL, SK_NODE_SCALAR, SK_NODE_LIST, SK_NODE_MAP } sk_node_kind;

typedef struct {
    enum { SK_FROM_FILE, SK_FROM_SET, SK_FROM_DEFAULT } source;
    const char *file;
    uint32_t line;
} sk_origin;

typedef struct sk_node {
    sk_node_kind kind;
    const char *key;  /* in a map */
    const char *text; /* of a scalar; otherwise empty */
    sk_origin origin;
    bool claimed;   /* some part has read it */
    bool is_quoted; /* a scalar that is text, whatever it looks like */
    bool is_path;   /* of an input */
    uint32_t count;
    struct sk_node *parent, *first, *last, *next;
    struct sk_node *absent; /* of a map: a chain of the keys that were looked for in vain */
} sk_node;

#define SK_EACH_CHILD(child, node)                                                                 \
    for (sk_node * (child) = (node)->first; child; (child) = (child)->next)

/* NULL when memory runs out. */
sk_node *sk_node_new(sk_arena *arena, sk_node_kind kind, sk_origin origin);

/* A copy of a node and all below it, of which nothing is claimed. NULL likewise. */
sk_node *sk_node_copy(sk_arena *arena, const sk_node *node);

/* NULL if the map has no such key. */
sk_node *sk_node_find(const sk_node *map, const char *key);

void sk_node_append(sk_node *parent, sk_node *child);
void sk_node_detach(sk_node *child);

/* Appends `child` to a map, in place of any other value of `key`. The key is not copied. */
void sk_node_put(sk_node *map, const char *key, sk_node *child);

/* Puts the node's place before the message: "job.yaml:7: islands.size: ...". */
void sk_node_locate(const sk_node *node, sk_error *err);

#define SK_NODE_FAIL(node, err, ...)                                                               \
    (sk_error_set(err, __VA_ARGS__), sk_node_locate(node, err), SK_BAD_INPUT)

#endif
