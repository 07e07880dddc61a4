/* libyaml's own loader keeps repeated keys, follows alias cycles, ignores a second document and is
 * quadratic in depth, so this file works from its events. */
#include "job/yaml.h"

#include "job/json.h"

#include <yaml.h>

enum { MAX_DEPTH = 16, MAX_NODES = 20000, MAX_ANCHORS = 256 };

typedef struct {
    yaml_parser_t parser;
    yaml_event_t event;
    const char *text;
    size_t length;
    sk_arena *arena;
    sk_origin origin;
    sk_error *err;
    uint32_t nodes, anchor_count;
    struct {
        const char *name;
        const sk_node *node;
    } anchors[MAX_ANCHORS];
} reader;

static sk_status refuse(const reader *in, const char *problem) {
    const sk_node here = {.origin = in->origin};
    return SK_NODE_FAIL(&here, in->err, "%s", problem);
}

/* For a line that libyaml refuses: names an invisible or pasted character in it, or gives NULL. */
static const char *find_hidden_fault(const reader *in, size_t line) {
    const char *start = in->text, *end = start + in->length;
    for (const char *next; (next = memchr(start, '\n', (size_t)(end - start))); start = next + 1)
        if (line-- == 0) {
            end = next;
            break;
        }
    const size_t length = (size_t)(end - start);
    if (memmem(start, length, "\u00A0", 2))
        return "this line has a no-break space; type an ordinary space in its place";
    if (length >= 3 && memcmp(start, "```", 3) == 0)
        return "this line is a Markdown fence, and no YAML; remove it, and the one at the end";
    while (start < end && *start == ' ')
        start++;
    return start < end && *start == '\t' ? "this line is indented with a tab; YAML needs spaces"
                                         : NULL;
}

static sk_status next_event(reader *in) {
    yaml_event_delete(&in->event);
    if (yaml_parser_parse(&in->parser, &in->event)) {
        in->origin.line = (uint32_t)in->event.start_mark.line + 1;
        return SK_OK;
    }
    const yaml_parser_t *parser = &in->parser;
    if (parser->error == YAML_MEMORY_ERROR)
        return SK_NO_MEMORY(in->err);
    if (parser->error == YAML_READER_ERROR)
        return SK_FAIL(in->err, SK_BAD_INPUT, "%s: byte %zu: %s; a job is YAML, saved as UTF-8",
                       in->origin.file, parser->problem_offset + 1, parser->problem);
    char problem[256];
    snprintf(problem, sizeof problem, "not valid YAML at column %zu: %s%s%s",
             parser->problem_mark.column + 1, parser->problem, parser->context ? " " : "",
             parser->context ? parser->context : "");
    if (parser->context && strstr(parser->context, "scanning an alias"))
        snprintf(problem, sizeof problem,
                 "not valid YAML at column %zu: * starts an alias; to mean the sign, write \"*\"",
                 parser->context_mark.column + 1);
    in->origin.line = (uint32_t)parser->problem_mark.line + 1;
    const size_t line = parser->problem_mark.line;
    const char *hidden = find_hidden_fault(in, line);
    /* A key with no space after it runs on into the next line. */
    if (!hidden && line > 0 && (hidden = find_hidden_fault(in, line - 1)))
        in->origin.line--;
    return refuse(in, hidden ? hidden : problem);
}

static sk_status new_node(reader *in, sk_node_kind kind, int depth, sk_node **node) {
    if (depth > MAX_DEPTH)
        return refuse(in, "values are nested more than 16 deep");
    if (++in->nodes > MAX_NODES)
        return refuse(in, "a job may hold at most 20,000 values");
    *node = sk_node_new(in->arena, kind, in->origin);
    return *node ? SK_OK : SK_NO_MEMORY(in->err);
}

static sk_status copy_node(reader *in, const sk_node *from, int depth, sk_node **node) {
    SK_TRY(new_node(in, from->kind, depth, node));
    (*node)->text = from->text;
    (*node)->is_quoted = from->is_quoted;
    SK_EACH_CHILD (child, from) {
        sk_node *copy;
        SK_TRY(copy_node(in, child, depth + 1, &copy));
        copy->key = child->key;
        sk_node_append(*node, copy);
    }
    return SK_OK;
}

/* Anchors are known only once their value is complete, so an alias cannot lead into itself. */
static sk_status read_alias(reader *in, int depth, sk_node **node) {
    for (uint32_t i = in->anchor_count; i-- > 0;)
        if (strcmp(in->anchors[i].name, (const char *)in->event.data.alias.anchor) == 0)
            return copy_node(in, in->anchors[i].node, depth, node);
    return refuse(in, "this alias names no earlier, complete anchor");
}

static bool spells_null(const char *text) {
    return !*text || !strcmp(text, "~") || !strcmp(text, "null") || !strcmp(text, "Null") ||
           !strcmp(text, "NULL");
}

static sk_status read_scalar(reader *in, sk_node *node) {
    const char *text = (const char *)in->event.data.scalar.value;
    if (strlen(text) != in->event.data.scalar.length)
        return refuse(in, "a value holds a zero byte");
    node->is_quoted = in->event.data.scalar.style != YAML_PLAIN_SCALAR_STYLE;
    if (!node->is_quoted && spells_null(text))
        node->kind = SK_NODE_NULL;
    else
        node->text = sk_arena_copy(in->arena, text);
    return node->text ? SK_OK : SK_NO_MEMORY(in->err);
}

static sk_status read_node(reader *in, sk_node *parent, const char *key, int depth, sk_node **node);

static sk_status read_entry(reader *in, sk_node *map, int depth) {
    sk_node *key, *value;
    SK_TRY(read_node(in, NULL, NULL, depth, &key));
    if (key->kind != SK_NODE_SCALAR)
        return refuse(in, "a key must be a plain name");
    const sk_node *earlier = sk_node_find(map, key->text);
    SK_TRY(next_event(in));
    SK_TRY(read_node(in, map, key->text, depth, &value));
    value->origin.line = key->origin.line;
    if (earlier)
        return SK_NODE_FAIL(value, in->err, "repeated key; it is also on line %u",
                            earlier->origin.line);
    return SK_OK;
}

static sk_status read_children(reader *in, sk_node *node, int depth) {
    for (;;) {
        sk_node *item;
        SK_TRY(next_event(in));
        if (in->event.type == YAML_SEQUENCE_END_EVENT || in->event.type == YAML_MAPPING_END_EVENT)
            return SK_OK;
        SK_TRY(node->kind == SK_NODE_MAP ? read_entry(in, node, depth)
                                         : read_node(in, node, NULL, depth, &item));
    }
}

/* Reads the value that starts at the current event, and appends it to `parent`, if there is one. */
static sk_status read_node(reader *in, sk_node *parent, const char *key, int depth,
                           sk_node **node) {
    const yaml_event_type_t type = in->event.type;
    const yaml_char_t *anchor = NULL;
    if (type == YAML_ALIAS_EVENT) {
        SK_TRY(read_alias(in, depth, node));
    } else if (type == YAML_SCALAR_EVENT) {
        anchor = in->event.data.scalar.anchor;
        SK_TRY(new_node(in, SK_NODE_SCALAR, depth, node));
        SK_TRY(read_scalar(in, *node));
    } else {
        const bool map = type == YAML_MAPPING_START_EVENT;
        anchor = map ? in->event.data.mapping_start.anchor : in->event.data.sequence_start.anchor;
        SK_TRY(new_node(in, map ? SK_NODE_MAP : SK_NODE_LIST, depth, node));
    }
    (*node)->key = key;
    if (parent)
        sk_node_append(parent, *node);
    const char *name =
        anchor ? SK_TRY_ALLOC(sk_arena_copy(in->arena, (const char *)anchor), in->err) : "";
    if (type == YAML_MAPPING_START_EVENT || type == YAML_SEQUENCE_START_EVENT)
        SK_TRY(read_children(in, *node, depth + 1));
    if (!*name)
        return SK_OK;
    if (in->anchor_count == MAX_ANCHORS)
        return refuse(in, "a job may hold at most 256 anchors");
    in->anchors[in->anchor_count].name = name;
    in->anchors[in->anchor_count++].node = *node;
    return SK_OK;
}

static sk_status read_stream(reader *in, sk_node **root) {
    SK_TRY(next_event(in));
    SK_TRY(next_event(in));
    if (in->event.type == YAML_STREAM_END_EVENT)
        return new_node(in, SK_NODE_NULL, 0, root);
    SK_TRY(next_event(in));
    SK_TRY(read_node(in, NULL, NULL, 0, root));
    SK_TRY(next_event(in));
    SK_TRY(next_event(in));
    if (in->event.type != YAML_STREAM_END_EVENT)
        return refuse(in, "a second YAML document starts here; a file holds one job");
    return SK_OK;
}

sk_status sk_yaml_parse(sk_arena *arena, const char *text, size_t length, sk_origin origin,
                        sk_node **root, sk_error *err) {
    reader in = {.text = text, .length = length, .arena = arena, .origin = origin, .err = err};
    if (!yaml_parser_initialize(&in.parser))
        return SK_NO_MEMORY(err);
    yaml_parser_set_input_string(&in.parser, (const unsigned char *)text, length);
    const sk_status status = read_stream(&in, root);
    yaml_event_delete(&in.event);
    yaml_parser_delete(&in.parser);
    return status;
}

static int write_bytes(void *out, unsigned char *bytes, size_t length) {
    sk_text_append(out, (const char *)bytes, length);
    return 1;
}

static bool emit_scalar(yaml_emitter_t *emitter, const char *text, bool quoted) {
    yaml_event_t event;
    return yaml_scalar_event_initialize(&event, NULL, NULL, (const yaml_char_t *)text, -1, 1, 1,
                                        quoted ? YAML_SINGLE_QUOTED_SCALAR_STYLE
                                               : YAML_ANY_SCALAR_STYLE) &&
           yaml_emitter_emit(emitter, &event);
}

static bool emit_node(yaml_emitter_t *emitter, const sk_node *node) {
    if (node->kind == SK_NODE_NULL)
        return emit_scalar(emitter, "null", false);
    if (node->kind == SK_NODE_SCALAR)
        return emit_scalar(emitter, node->text,
                           spells_null(node->text) ||
                               (node->is_quoted && sk_spells_value(node->text)));
    const bool map = node->kind == SK_NODE_MAP;
    yaml_event_t event;
    bool good =
        map ? yaml_mapping_start_event_initialize(&event, NULL, NULL, 1, YAML_BLOCK_MAPPING_STYLE)
            : yaml_sequence_start_event_initialize(&event, NULL, NULL, 1, YAML_FLOW_SEQUENCE_STYLE);
    good = good && yaml_emitter_emit(emitter, &event);
    SK_EACH_CHILD (child, node) {
        good = good && (!map || emit_scalar(emitter, child->key, spells_null(child->key))) &&
               emit_node(emitter, child);
    }
    return good &&
           (map ? yaml_mapping_end_event_initialize(&event)
                : yaml_sequence_end_event_initialize(&event)) &&
           yaml_emitter_emit(emitter, &event);
}

void sk_yaml_write(const sk_node *root, sk_text *out) {
    yaml_emitter_t emitter;
    yaml_event_t event;
    if (!yaml_emitter_initialize(&emitter)) {
        out->failed = true;
        return;
    }
    yaml_emitter_set_output(&emitter, write_bytes, out);
    yaml_emitter_set_unicode(&emitter, 1);
    yaml_emitter_set_width(&emitter, -1);
    const bool good = yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING) &&
                      yaml_emitter_emit(&emitter, &event) &&
                      yaml_document_start_event_initialize(&event, NULL, NULL, NULL, 1) &&
                      yaml_emitter_emit(&emitter, &event) && emit_node(&emitter, root) &&
                      yaml_document_end_event_initialize(&event, 1) &&
                      yaml_emitter_emit(&emitter, &event) && yaml_emitter_flush(&emitter);
    out->failed |= !good;
    yaml_emitter_delete(&emitter);
}
