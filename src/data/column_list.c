#include "data/column_list.h"

typedef struct {
    sk_table *table;
    sk_column_list *list;
    sk_error *err;
} finder;

static sk_status add(const finder *self, const sk_node *node, const char *name) {
    if (self->list->count == SK_MAX_TARGETS)
        return SK_NODE_FAIL(node, self->err, "may name %d columns", SK_MAX_TARGETS);
    uint32_t *place = &self->list->places[self->list->count++];
    if (sk_table_find(self->table, name, place, self->err) != SK_OK)
        return SK_NODE_FAIL(node, self->err, "%s", self->err->message);
    return SK_OK;
}

static void drop_last_spaces(char *text) {
    for (size_t length = strlen(text); length && text[length - 1] == ' ';)
        text[--length] = '\0';
}

/* A name may itself have commas, so each is the longest that the table has. */
static sk_status add_text(const finder *self, const sk_node *node) {
    const sk_table *table = self->table;
    if (!strchr(node->text, ',') || sk_table_column(table, node->text) != SK_NOWHERE)
        return add(self, node, node->text);
    char *name = SK_TRY_ALLOC(sk_arena_copy(&self->table->arena, node->text), self->err);
    for (const char *rest = node->text; *(rest += strspn(rest, ", ")); rest += strlen(name)) {
        drop_last_spaces(memcpy(name, rest, strlen(rest) + 1));
        for (char *comma;
             sk_table_column(table, name) == SK_NOWHERE && (comma = strrchr(name, ','));) {
            *comma = '\0';
            drop_last_spaces(name);
        }
        SK_TRY(add(self, node, name));
    }
    return SK_OK;
}

sk_status sk_table_find_all(sk_table *table, const sk_node *node, sk_column_list *list,
                            sk_error *err) {
    const finder *self = &(finder){table, list, err};
    static const char wanted[] = "must be a column's name or number, or a list of them";
    if (node->kind == SK_NODE_SCALAR)
        SK_TRY(add_text(self, node));
    SK_EACH_CHILD (child, node) {
        if (node->kind != SK_NODE_LIST || child->kind != SK_NODE_SCALAR)
            return SK_NODE_FAIL(node, self->err, wanted);
        SK_TRY(add(self, child, child->text));
    }
    return self->list->count ? SK_OK : SK_NODE_FAIL(node, self->err, wanted);
}
