#include "job/compare.h"

#include "job/keys.h"

#include <fnmatch.h>
#include <stdio.h>

static bool same_scalar(const sk_node *old, const sk_node *now) {
    uint64_t wholes[2];
    double numbers[2];
    bool flags[2];
    if (old->is_path || now->is_path)
        return old->is_path && now->is_path;
    if (sk_parse_whole(old->text, &wholes[0]) && sk_parse_whole(now->text, &wholes[1]))
        return wholes[0] == wholes[1];
    /* As migrants, 100% is not 1. */
    const bool alike = !strchr(old->text, '%') == !strchr(now->text, '%');
    if (sk_parse_share(old->text, &numbers[0]) && sk_parse_share(now->text, &numbers[1]))
        return numbers[0] == numbers[1] && (alike || numbers[0] < 1);
    if (sk_parse_flag(old->text, &flags[0]) && sk_parse_flag(now->text, &flags[1]))
        return flags[0] == flags[1];
    return strcmp(old->text, now->text) == 0;
}

static bool same_value(const sk_node *old, const sk_node *now) {
    if (!old || !now || old->kind != now->kind || old->count != now->count)
        return false;
    for (const sk_node *a = old->first, *b = now->first; a && b; a = a->next, b = b->next)
        if (!same_value(a, b))
            return false;
    return same_scalar(old, now);
}

static void add_value(sk_text *text, const sk_node *node) {
    if (!node || node->kind == SK_NODE_NULL || node->kind == SK_NODE_SCALAR) {
        sk_text_add(text, "%.200s", node && *node->text ? node->text : "not set");
        return;
    }
    sk_text_add(text, "[");
    SK_EACH_CHILD (child, node) {
        add_value(text, child);
        sk_text_add(text, "%s", child->next ? ", " : "");
    }
    sk_text_add(text, "]");
}

static sk_status compare_maps(const sk_node *old, const sk_node *now, const char *prefix,
                              const char *exempt, sk_error *err);

static sk_status compare_key(const sk_node *old_map, const sk_node *new_map, const char *prefix,
                             const char *key, const char *exempt, sk_error *err) {
    char path[256];
    snprintf(path, sizeof path, "%.120s%s%.120s", prefix, *prefix ? "." : "", key);
    if (fnmatch(exempt, path, FNM_EXTMATCH) == 0)
        return SK_OK;
    const sk_node *old = sk_node_find(old_map, key), *now = sk_node_find(new_map, key);
    if (old && now && old->kind == SK_NODE_MAP && now->kind == SK_NODE_MAP)
        return compare_maps(old, now, path, exempt, err);
    if (same_value(old, now))
        return SK_OK;
    SK_SCOPED(sk_text) text = {0};
    add_value(&text, old);
    sk_text_add(&text, ", and is now ");
    add_value(&text, now);
    return SK_FAIL(err, SK_BAD_INPUT, "%s was %s", path, sk_text_get(&text));
}

static sk_status compare_maps(const sk_node *old, const sk_node *now, const char *prefix,
                              const char *exempt, sk_error *err) {
    SK_EACH_CHILD (child, now)
        SK_TRY(compare_key(old, now, prefix, child->key, exempt, err));
    SK_EACH_CHILD (child, old)
        if (!sk_node_find(now, child->key))
            SK_TRY(compare_key(old, now, prefix, child->key, exempt, err));
    return SK_OK;
}

sk_status sk_job_compare(const sk_node *old, const sk_node *now, const char *exempt,
                         sk_error *err) {
    return compare_maps(old, now, "", exempt, err);
}
