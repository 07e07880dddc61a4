#include "job/node.h"

sk_node *sk_node_new(sk_arena *arena, sk_node_kind kind, sk_origin origin) {
    sk_node *node = SK_NEW(arena, sk_node, 1);
    if (node)
        *node = (sk_node){.kind = kind, .text = "", .origin = origin};
    return node;
}

sk_node *sk_node_copy(sk_arena *arena, const sk_node *node) {
    sk_node *copy = sk_node_new(arena, node->kind, node->origin);
    if (!copy)
        return NULL;
    copy->key = node->key;
    copy->text = node->text;
    copy->is_quoted = node->is_quoted;
    copy->parent = node->parent;
    SK_EACH_CHILD (child, node) {
        sk_node *child_copy = sk_node_copy(arena, child);
        if (!child_copy)
            return NULL;
        sk_node_append(copy, child_copy);
    }
    return copy;
}

sk_node *sk_node_find(const sk_node *map, const char *key) {
    SK_EACH_CHILD (child, map) {
        if (child->key && strcmp(child->key, key) == 0)
            return child;
    }
    return NULL;
}

void sk_node_append(sk_node *parent, sk_node *child) {
    child->parent = parent;
    child->next = NULL;
    *(parent->last ? &parent->last->next : &parent->first) = child;
    parent->last = child;
    parent->count++;
}

void sk_node_detach(sk_node *child) {
    sk_node *parent = child->parent, *before = NULL;
    for (sk_node *at = parent->first; at != child; at = at->next)
        before = at;
    *(before ? &before->next : &parent->first) = child->next;
    if (parent->last == child)
        parent->last = before;
    parent->count--;
}

void sk_node_put(sk_node *map, const char *key, sk_node *child) {
    sk_node *old = sk_node_find(map, key);
    if (old)
        sk_node_detach(old);
    child->key = key;
    sk_node_append(map, child);
}

static void add_key_path(sk_text *out, const sk_node *node) {
    if (node->parent)
        add_key_path(out, node->parent);
    if (node->key)
        sk_text_add(out, "%s%.80s", out->length ? "." : "", node->key);
}

void sk_node_locate(const sk_node *node, sk_error *err) {
    const char *what = err->message;

    SK_SCOPED(sk_text) path = {0};
    add_key_path(&path, node);
    const char *keys = sk_text_get(&path), *colon = *keys ? ": " : "";
    if (node->origin.source == SK_FROM_SET)
        sk_error_set(err, "--set %s%s%s", keys, colon, what);
    else if (node->origin.source == SK_FROM_DEFAULT)
        sk_error_set(err, "%s: %s (left at its default): %s", node->origin.file, keys, what);
    else
        sk_error_set(err, "%s:%u: %s%s%s", node->origin.file, node->origin.line, keys, colon, what);
}
