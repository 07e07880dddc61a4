#include "job/json.h"

bool sk_spells_value(const char *text) {
    double value;
    return sk_parse_number(text, &value) || strcmp(text, "true") == 0 || strcmp(text, "false") == 0;
}

/* A number keeps its digits, and loses only what JSON forbids: a plus, and zeros or nothing beside
 * its point. */
static json_t *number_json(const char *text) {
    sk_text digits = {0};
    sk_text_add(&digits, "%s", *text == '-' ? "-" : "");
    text += strspn(text, "+-0");
    const int whole = (int)strspn(text, "0123456789");
    const bool is_bare = text[whole] == '.' && !(text[whole + 1] >= '0' && text[whole + 1] <= '9');
    sk_text_add(&digits, "%s%.*s%s%s", whole ? "" : "0", whole, text, is_bare ? ".0" : "",
                text + whole + is_bare);
    return sk_json_verbatim(&digits);
}

json_t *sk_node_json(const sk_node *node) {
    if (!node || node->kind == SK_NODE_NULL)
        return json_null();
    const char *text = node->text;
    if (node->kind == SK_NODE_SCALAR)
        return node->is_quoted || !sk_spells_value(text) ? sk_json_string(text)
               : *text == 't' || *text == 'f'            ? json_boolean(*text == 't')
                                                         : number_json(text);
    json_t *all = node->kind == SK_NODE_MAP ? json_object() : json_array();
    SK_EACH_CHILD (child, node)
        if (node->kind == SK_NODE_MAP)
            sk_json_set(&all, child->key, sk_node_json(child));
        else
            sk_json_append(&all, sk_node_json(child));
    return all;
}
