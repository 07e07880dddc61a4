#include "job/json.h"

void sk_json_string(sk_text *out, const char *text) {
    const bool is_utf8 = sk_is_utf8(text);
    sk_text_add(out, "\"");
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        if (*at == '\n')
            sk_text_add(out, "\\n");
        else if (*at < ' ')
            sk_text_add(out, "\\u%04x", *at);
        else
            sk_text_add(out, *at == '"' || *at == '\\' ? "\\%c" : "%c",
                        *at < 128 || is_utf8 ? *at : '?');
    sk_text_add(out, "\"");
}

static bool is_json_number(const char *text) {
    static const char digits[] = "0123456789";
    text += *text == '-';
    const size_t whole = strspn(text, digits);
    double value;
    if (whole == 0 || (whole > 1 && *text == '0') || !sk_parse_number(text, &value))
        return false;
    return text[whole] != '.' || strspn(text + whole + 1, digits) > 0;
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
    } else if (is_json_number(node->text) || !strcmp(node->text, "true") ||
               !strcmp(node->text, "false")) {
        sk_text_add(out, "%s", node->text);
    } else {
        sk_json_string(out, node->text);
    }
}
