#include "problems/exact_cover/sets.h"

#include "data/levels.h"
#include "problems/vectors.h"

#include <stdlib.h>

typedef struct {
    sk_instance *file;
    const sk_loading *to;
    sk_levels known;
    uint32_t required, sets, ignored;
    sk_text names, first, items; /* the last two are of uint32_t */
} reading;

static uint32_t find(const reading *own, const char *name) {
    return sk_levels_find(&own->known, (sk_level){name, (double)NAN, 0});
}

/* The first word of a line, or NULL at the end. A line that begins with a bar is a comment. */
static sk_status begin_line(const reading *own, const char **word, sk_error *err) {
    SK_TRY(sk_instance_word(own->file, word, err));
    while (*word && **word == '|') {
        own->file->rest = NULL;
        SK_TRY(sk_instance_word(own->file, word, err));
    }
    return SK_OK;
}

/* The next word of this line, or NULL at its end. */
static sk_status go_on(const reading *own, const char **word, sk_error *err) {
    *word = NULL;
    return sk_line_goes_on(own->file) ? sk_instance_word(own->file, word, err) : SK_OK;
}

static sk_status add_item(reading *own, const char *name, sk_error *err) {
    if (!sk_is_utf8(name))
        return SK_INSTANCE_FAIL(own->file, err,
                                "an item's name is not UTF-8; save the file as that");
    if (strchr(name, '|'))
        return SK_INSTANCE_FAIL(
            own->file, err, "one bar, with a blank on each side, comes before the optional items");
    if (find(own, name) != SK_NOWHERE)
        return SK_INSTANCE_FAIL(own->file, err,
                                "the item '%.40s' is named twice; blanks, commas and semicolons "
                                "all end a name",
                                name);
    const char *kept = sk_arena_text(own->to->arena, name, strlen(name));
    sk_text_append(&own->names, name, strlen(name) + 1);
    return kept ? sk_levels_add(&own->known, (sk_level){kept, (double)NAN, 0}, err)
                : SK_NO_MEMORY(err);
}

static sk_status read_items(reading *own, sk_error *err) {
    const char *word;
    SK_TRY(begin_line(own, &word, err));
    if (!word)
        return SK_INSTANCE_FAIL(own->file, err, "expected a line that names the items");
    while (word) {
        if (strcmp(word, "|") == 0 && own->required == 0)
            own->required = own->known.count;
        else
            SK_TRY(add_item(own, word, err));
        SK_TRY(go_on(own, &word, err));
    }
    own->required = own->required ? own->required : own->known.count;
    return SK_OK;
}

static int by_number(const void *first, const void *second) {
    const uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    return (a > b) - (a < b);
}

static sk_status refuse_stranger(const reading *own, const char *name, sk_error *err) {
    return SK_INSTANCE_FAIL(own->file, err, "'%.40s' is not among the items of the first line%s",
                            sk_is_utf8(name) ? name : "?",
                            strchr(name, ':') ? ", and items have no colours" : "");
}

/* A set with no required item is never needed, and is left out. */
static sk_status read_set(reading *own, const char *word, sk_error *err) {
    const size_t start = own->items.length;
    while (word) {
        const uint32_t item = find(own, word);
        if (item == SK_NOWHERE)
            return refuse_stranger(own, word, err);
        sk_text_append(&own->items, (const char *)&item, sizeof item);
        SK_TRY(go_on(own, &word, err));
    }
    if (own->items.failed)
        return SK_NO_MEMORY(err);
    uint32_t *set = (uint32_t *)(own->items.data + start);
    const size_t count = (own->items.length - start) / sizeof *set;
    qsort(set, count, sizeof *set, by_number);
    for (size_t i = 1; i < count; i++)
        if (set[i] == set[i - 1])
            return SK_INSTANCE_FAIL(own->file, err, "the set has '%.40s' twice",
                                    own->known.items[set[i]].label);
    if (*set >= own->required) {
        own->items.length = start;
        own->ignored++;
        return SK_OK;
    }
    const uint32_t end = (uint32_t)(own->items.length / sizeof *set);
    sk_text_append(&own->first, (const char *)&end, sizeof end);
    if (++own->sets > SK_MOST_SPECIES || end > SK_MOST_LINKS)
        return SK_INSTANCE_FAIL(own->file, err, "the limit is %d sets, with %d items among them",
                                SK_MOST_SPECIES, SK_MOST_LINKS);
    return SK_OK;
}

static bool keep(const reading *own, const char *name, sk_type type, const void *data,
                 size_t bytes) {
    void *kept =
        sk_arrays_new(own->to->arrays, own->to->arena, name, type, bytes / sk_type_bytes(type), 0);
    return kept && memcpy(kept, data, bytes);
}

static sk_status read_all(reading *own, sk_error *err) {
    const char *word;
    SK_TRY(read_items(own, err));
    sk_text_append(&own->first, (const char *)&(uint32_t){0}, sizeof(uint32_t));
    SK_TRY(begin_line(own, &word, err));
    while (word) {
        SK_TRY(read_set(own, word, err));
        SK_TRY(begin_line(own, &word, err));
    }
    if (own->sets == 0)
        return SK_INSTANCE_FAIL(own->file, err,
                                "no set has a required item; after the line of items, give each "
                                "set a line");
    if (own->ignored)
        sk_note(own->to->listener,
                "warning: %s has %u set%s with no required item, which no cover needs",
                own->file->lines.path, own->ignored, sk_plural(own->ignored));
    const bool kept = !own->names.failed && !own->first.failed &&
                      keep(own, "names", SK_U8, own->names.data, own->names.length) &&
                      keep(own, "required", SK_U32, &own->required, sizeof own->required) &&
                      keep(own, "first", SK_U32, own->first.data, own->first.length) &&
                      keep(own, "items", SK_U32, own->items.data, own->items.length);
    return kept ? SK_OK : SK_NO_MEMORY(err);
}

sk_status sk_read_sets(sk_instance *file, void *context, sk_error *err) {
    reading own = {file, .to = context};
    file->has_names = true;
    const sk_status status = read_all(&own, err);
    sk_levels_free(&own.known);
    sk_text_free(&own.names);
    sk_text_free(&own.first);
    sk_text_free(&own.items);
    return status;
}
