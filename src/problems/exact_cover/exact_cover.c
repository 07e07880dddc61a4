/* Any exact cover. A species is a set, and a resource an item. */
#include "problems/covers.h"
#include "problems/exact_cover/sets.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    sk_problem problem;
    sk_node *data;
    const char **names;
} exact_cover;

static sk_status configure(const sk_problem_type *type, sk_job *job, sk_node *section,
                           uint64_t seed, sk_problem **problem, sk_error *err) {
    (void)seed;
    static const sk_key keys[] = {{SK_KEY(exact_cover, data) SK_KEY_PATH}, {0}};
    SK_TRY(sk_vector_problem_read(type, job, section, keys, sizeof(exact_cover), problem, err));
    (*problem)->fitness_name = "violations";
    return sk_need_data(section, ((exact_cover *)*problem)->data, "a file of items and sets", err);
}

static sk_status load(const sk_problem *problem, sk_arena *arena, sk_arrays *arrays,
                      const sk_listener *listener, sk_error *err) {
    return sk_instance_read(((const exact_cover *)problem)->data->text, sk_read_sets,
                            &(sk_loading){arena, arrays, listener}, err);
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
    if (!(self->names = SK_NEW(arena, const char *, cover.resources)))
        return SK_NO_MEMORY(err);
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
    SK_VECTOR_PROBLEM(.genes = SK_SPECIES, .describe = describe, .report = sk_report_cover,
                      .verify = verify),
    .stop = SK_UNTIL_COVERED,
    .configure = configure,
    .load = load,
    .bind = bind};
