#include "islands/edge_list.h"

#include "base/lines.h"

#include <ctype.h>
#include <stdlib.h>

enum { MAX_EDGES = 1 << 24 };

static const char *skip_blanks(const char *at) { return at + strspn(at, " \t"); }

static bool read_deme(const char **at, unsigned long long *deme) {
    char *end;
    *at = skip_blanks(*at);
    if (!isdigit((unsigned char)**at))
        return false;
    *deme = strtoull(*at, &end, 10);
    *at = skip_blanks(end);
    return true;
}

static bool parse(const char *at, unsigned long long ends[2], bool *one_way) {
    if (!read_deme(&at, &ends[0]))
        return false;
    *one_way = strncmp(at, "->", 2) == 0;
    at += *one_way ? 2 : *at == ',';
    return read_deme(&at, &ends[1]) && (*at == '\0' || *at == '#');
}

static sk_status read_edges(sk_lines *lines, uint32_t *demes, sk_text *bytes, sk_error *err) {
    const uint32_t limit = *demes ? *demes : SK_MAX_DEMES;
    for (;;) {
        char *line;
        SK_TRY(sk_lines_next(lines, &line, err));
        if (!line)
            break;
        unsigned long long ends[2];
        bool one_way;
        if (!parse(line, ends, &one_way))
            return SK_FAIL(err, SK_BAD_INPUT,
                           "%s:%zu: '%.60s' is not an edge; write two demes, as `0 1` for both "
                           "ways or `0 -> 1` for one",
                           lines->path, lines->number, line);
        const unsigned long long highest = SK_MAX(ends[0], ends[1]);
        if (highest >= limit)
            return SK_FAIL(err, SK_BAD_INPUT,
                           "%s:%zu: there is no deme %llu: islands.demes allows 0 to %u",
                           lines->path, lines->number, highest, limit - 1);
        if (bytes->length >= MAX_EDGES * sizeof(sk_edge))
            return SK_FAIL(err, SK_BAD_INPUT, "%s has more than %d edges", lines->path, MAX_EDGES);
        const uint32_t a = (uint32_t)ends[0], b = (uint32_t)ends[1];
        const sk_edge both[] = {{a, b}, {b, a}};
        sk_text_append(bytes, (const char *)both, (one_way ? 1 : 2) * sizeof *both);
        *demes = SK_MAX(*demes, (uint32_t)highest + 1);
    }
    if (bytes->length == 0 && !bytes->failed)
        return SK_FAIL(err, SK_BAD_INPUT, "%s has no edges; for that, set islands.topology to none",
                       lines->path);
    return SK_OK;
}

void sk_edge_list_note_lone(const char *path, const sk_edge *edges, uint32_t count,
                            const sk_listener *listener) {
    for (const sk_edge *edge = edges; edge < edges + count; edge++)
        if (edge->from == 0 || edge->to == 0)
            return;
    sk_note(listener, "%s: deme 0 has no edges, and so evolves alone; demes count from 0", path);
}

sk_status sk_edge_list_read(const char *path, sk_arena *arena, uint32_t *demes, sk_edge **edges,
                            uint32_t *count, sk_error *err) {
    sk_lines lines;
    sk_text bytes = {0};
    sk_status status = sk_lines_open(&lines, path, "topology file", err);
    if (status == SK_OK)
        status = read_edges(&lines, demes, &bytes, err);
    sk_lines_close(&lines);
    *count = (uint32_t)(bytes.length / sizeof(sk_edge));
    *edges = (sk_edge *)sk_text_keep(&bytes, arena);
    return status == SK_OK && !*edges ? SK_NO_MEMORY(err) : status;
}
