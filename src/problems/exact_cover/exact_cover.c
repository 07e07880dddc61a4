/* Any exact cover. A species is a set, and a resource an item.
 *
 * The file has the format of Knuth's DLX: a line of items, with the optional ones after a bar, and
 * then a line for each set. */
#include "data/levels.h"
#include "problems/covers.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    sk_problem problem;
    const char **names;
} exact_cover;

static sk_status configure(const sk_problem_type *type, sk_job *job, sk_node *section,
                           uint64_t seed, sk_problem **problem, sk_error *err) {
    (void)seed;
    static const sk_key keys[] = {{SK_DATA_KEY}, {0}};
    SK_TRY(sk_vector_problem_read(type, job, section, keys, sizeof(exact_cover), problem, err));
    (*problem)->fitness_name = "violations";
    return sk_need_data(*problem, section, "a file of items and sets", err);
}

typedef struct {
    sk_instance *file;
    const sk_loading *to;
    sk_levels known;
    uint32_t required, sets, ignored;
    sk_text names, first, items; /* the last two are of uint32_t */
} reading;

static uint32_t find(const reading *self, const char *name) {
    return sk_levels_find(&self->known, (sk_level){name, (double)NAN, 0});
}

/* The first word of a line, or NULL at the end. A line that begins with a bar is a comment. */
static sk_status begin_line(const reading *self, const char **word, sk_error *err) {
    SK_TRY(sk_instance_word(self->file, word, err));
    while (*word && **word == '|') {
        self->file->rest = NULL;
        SK_TRY(sk_instance_word(self->file, word, err));
    }
    return SK_OK;
}

/* The next word of this line, or NULL at its end. */
static sk_status go_on(const reading *self, const char **word, sk_error *err) {
    *word = NULL;
    return sk_line_goes_on(self->file) ? sk_instance_word(self->file, word, err) : SK_OK;
}

static sk_status add_item(reading *self, const char *name, sk_error *err) {
    if (!sk_is_utf8(name))
        return SK_INSTANCE_FAIL(self->file, err,
                                "an item's name is not UTF-8; save the file as that");
    if (strchr(name, '|'))
        return SK_INSTANCE_FAIL(
            self->file, err, "one bar, with a blank on each side, comes before the optional items");
    if (find(self, name) != SK_NOWHERE)
        return SK_INSTANCE_FAIL(self->file, err,
                                "the item '%.40s' is named twice; blanks, commas and semicolons "
                                "all end a name",
                                name);
    const char *kept = sk_arena_copy(self->to->arena, name);
    sk_text_append(&self->names, name, strlen(name) + 1);
    return kept ? sk_levels_add(&self->known, (sk_level){kept, (double)NAN, 0}, err)
                : SK_NO_MEMORY(err);
}

static sk_status read_items(reading *self, sk_error *err) {
    const char *word;
    SK_TRY(begin_line(self, &word, err));
    if (!word)
        return SK_INSTANCE_FAIL(self->file, err, "expected a line that names the items");
    while (word) {
        if (strcmp(word, "|") == 0 && self->required == 0)
            self->required = self->known.count;
        else
            SK_TRY(add_item(self, word, err));
        SK_TRY(go_on(self, &word, err));
    }
    self->required = self->required ? self->required : self->known.count;
    return SK_OK;
}

static int by_number(const void *first, const void *second) {
    const uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    return (a > b) - (a < b);
}

static sk_status refuse_stranger(const reading *self, const char *name, sk_error *err) {
    return SK_INSTANCE_FAIL(self->file, err, "'%.40s' is not among the items of the first line%s",
                            sk_is_utf8(name) ? name : "?",
                            strchr(name, ':') ? ", and items have no colours" : "");
}

/* A set with no required item is never needed, and is left out. */
static sk_status read_set(reading *self, const char *word, sk_error *err) {
    const size_t start = self->items.length;
    while (word) {
        const uint32_t item = find(self, word);
        if (item == SK_NOWHERE)
            return refuse_stranger(self, word, err);
        sk_text_append(&self->items, (const char *)&item, sizeof item);
        SK_TRY(go_on(self, &word, err));
    }
    if (self->items.failed)
        return SK_NO_MEMORY(err);
    uint32_t *set = (uint32_t *)(self->items.data + start);
    const size_t count = (self->items.length - start) / sizeof *set;
    qsort(set, count, sizeof *set, by_number);
    for (size_t i = 1; i < count; i++)
        if (set[i] == set[i - 1])
            return SK_INSTANCE_FAIL(self->file, err, "the set has '%.40s' twice",
                                    self->known.items[set[i]].label);
    if (*set >= self->required) {
        self->items.length = start;
        self->ignored++;
        return SK_OK;
    }
    const uint32_t end = (uint32_t)(self->items.length / sizeof *set);
    sk_text_append(&self->first, (const char *)&end, sizeof end);
    if (++self->sets > SK_MOST_SPECIES || end > SK_MOST_LINKS)
        return SK_INSTANCE_FAIL(self->file, err, "the limit is %d sets, with %d items among them",
                                SK_MOST_SPECIES, SK_MOST_LINKS);
    return SK_OK;
}

static bool keep(const reading *self, const char *name, sk_type type, const void *data,
                 size_t bytes) {
    void *kept = sk_arrays_new(self->to->arrays, self->to->arena, name, type,
                               bytes / sk_type_bytes(type), 0);
    return kept && memcpy(kept, data, bytes);
}

static sk_status read_all(reading *self, sk_error *err) {
    const char *word;
    SK_TRY(read_items(self, err));
    sk_text_append(&self->first, (const char *)&(uint32_t){0}, sizeof(uint32_t));
    SK_TRY(begin_line(self, &word, err));
    while (word) {
        SK_TRY(read_set(self, word, err));
        SK_TRY(begin_line(self, &word, err));
    }
    if (self->sets == 0)
        return SK_INSTANCE_FAIL(self->file, err,
                                "no set has a required item; after the line of items, give each "
                                "set a line");
    if (self->ignored)
        sk_note(self->to->listener,
                "warning: %s has %u set%s with no required item, which no cover needs",
                self->file->lines.path, self->ignored, sk_plural(self->ignored));
    const bool kept = !self->names.failed && !self->first.failed &&
                      keep(self, "names", SK_U8, self->names.data, self->names.length) &&
                      keep(self, "required", SK_U32, &self->required, sizeof self->required) &&
                      keep(self, "first", SK_U32, self->first.data, self->first.length) &&
                      keep(self, "items", SK_U32, self->items.data, self->items.length);
    return kept ? SK_OK : SK_NO_MEMORY(err);
}

/* Adds the arrays `names` (each item's, and a zero), `required` (how many are), and the sets as
 * sk_lists: `first` and `items`. */
static sk_status read_sets(sk_instance *file, void *context, sk_error *err) {
    reading self = {file, .to = context};
    file->has_names = true;
    const sk_status status = read_all(&self, err);
    sk_levels_free(&self.known);
    sk_text_free(&self.names);
    sk_text_free(&self.first);
    sk_text_free(&self.items);
    return status;
}

static sk_status bind(sk_problem *problem, sk_arena *arena, const sk_arrays *arrays,
                      sk_error *err) {
    exact_cover *self = (exact_cover *)problem;
    const sk_array *names = sk_arrays_get(arrays, "names"), *first = sk_arrays_get(arrays, "first");
    sk_cover cover = {(uint32_t)first->rows - 1,
                      .required = *(const uint32_t *)sk_arrays_get(arrays, "required")->data,
                      .needs = {first->data, sk_arrays_get(arrays, "items")->data}};
    const char *name = names->data;
    for (size_t i = 0; i < names->rows; i++)
        cover.resources += name[i] == '\0';
    self->names = SK_TRY_NEW(arena, const char *, cover.resources, err);
    for (uint32_t item = 0; item < cover.resources; item++, name += strlen(name) + 1)
        self->names[item] = name;
    snprintf(problem->outline, sizeof problem->outline,
             "an exact cover of %u required and %u optional items, from %u set%s", cover.required,
             cover.resources - cover.required, cover.species, sk_plural(cover.species));
    return sk_set_cover(problem, cover, arena, err);
}

static double verify(const sk_problem *problem, const uint32_t *genes) {
    const sk_cover *cover = &problem->objective.cover;
    uint32_t *counts = calloc(cover->resources, sizeof *counts);
    if (!counts)
        return (double)NAN;
    for (uint32_t set = 0; set < cover->species; set++)
        SK_EACH_LISTED (item, cover->needs, set)
            counts[*item] += sk_bit_of(genes, set);
    const double violations = sk_count_violations(counts, cover->required, cover->resources);
    free(counts);
    return violations;
}

static json_t *describe(const sk_problem *problem, const uint32_t *genes) {
    const sk_cover *cover = &problem->objective.cover;
    json_t *rows = json_array();
    for (uint32_t set = 0; set < cover->species; set++) {
        if (!sk_bit_of(genes, set))
            continue;
        json_t *row = json_array();
        SK_EACH_LISTED (item, cover->needs, set)
            sk_json_append(&row, sk_json_string(((const exact_cover *)problem)->names[*item]));
        sk_json_append(&rows, row);
    }
    return rows;
}

const sk_problem_type sk_exact_cover_problem = {
    "exact-cover",
    "proportions",
    SK_VECTOR_PROBLEM(.genes = SK_SPECIES, .read = read_sets, .describe = describe,
                      .report = sk_report_cover, .verify = verify),
    .stop = SK_UNTIL_COVERED,
    .configure = configure,
    .load = sk_load_instance,
    .bind = bind};
