#include "job/json.h"

void sk_json_string(sk_text *out, const char *text) {
    sk_text_add(out, "\"");
    for (size_t length; *text; text += SK_MAX(length, 1)) {
        length = sk_utf8_length(text);
        if (*text == '\n')
            sk_text_add(out, "\\n");
        else if ((unsigned char)*text < ' ')
            sk_text_add(out, "\\u%04x", *text);
        else if (*text == '"' || *text == '\\')
            sk_text_add(out, "\\%c", *text);
        else
            sk_text_append(out, length ? text : "?", SK_MAX(length, 1));
    }
    sk_text_add(out, "\"");
}

bool sk_spells_value(const char *text) {
    double value;
    return sk_parse_number(text, &value) || strcmp(text, "true") == 0 || strcmp(text, "false") == 0;
}

/* A number keeps its digits, and loses only what JSON forbids: a plus, and zeros or nothing beside
 * its point. */
static void add_value(sk_text *out, const char *text) {
    if (*text == 't' || *text == 'f') {
        sk_text_add(out, "%s", text);
        return;
    }
    sk_text_add(out, "%s", *text == '-' ? "-" : "");
    text += strspn(text, "+-0");
    const int whole = (int)strspn(text, "0123456789");
    const bool is_bare = text[whole] == '.' && !(text[whole + 1] >= '0' && text[whole + 1] <= '9');
    sk_text_add(out, "%s%.*s%s%s", whole ? "" : "0", whole, text, is_bare ? ".0" : "",
                text + whole + is_bare);
}

void sk_json_node(sk_text *out, const sk_node *node) {
    if (!node || node->kind == SK_NODE_NULL) {
        sk_text_add(out, "null");
    } else if (node->kind != SK_NODE_SCALAR) {
        const bool is_map = node->kind == SK_NODE_MAP;
        sk_text_add(out, is_map ? "{" : "[");
        SK_EACH_CHILD (child, node) {
            if (is_map) {
                sk_json_string(out, child->key);
                sk_text_add(out, ": ");
            }
            sk_json_node(out, child);
            sk_text_add(out, "%s", child->next ? ", " : "");
        }
        sk_text_add(out, is_map ? "}" : "]");
    } else if (!node->is_quoted && sk_spells_value(node->text)) {
        add_value(out, node->text);
    } else {
        sk_json_string(out, node->text);
    }
}
