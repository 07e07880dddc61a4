#include "record/summary.h"

#include "base/lines.h"
#include "record/checksum.h"
#include "record/legacy.h"

#include <errno.h>

typedef struct {
    const char *group, *name;
    size_t offset;
    enum { NUMBER, TEXT, MEASURES } kind;
    sk_type type;
} field;

#define ROOT(name) "/", #name, offsetof(sk_summary, name), .kind =
#define BEST(name) "/best", #name, offsetof(sk_summary, best.name), .kind =
#define GROUP(name) "/" #name, NULL, offsetof(sk_summary, name), .kind = MEASURES

static const field fields[] = {{ROOT(format_version) NUMBER, SK_U32},
                               {ROOT(skerry_version) TEXT},
                               {ROOT(status) TEXT},
                               {ROOT(stopped_by) TEXT},
                               {ROOT(job) TEXT},
                               {ROOT(fingerprint) TEXT},
                               {ROOT(digest) TEXT},
                               {ROOT(backend) TEXT},
                               {ROOT(generations) NUMBER, SK_U32},
                               {ROOT(ranks) NUMBER, SK_U32},
                               {ROOT(evaluations) NUMBER, SK_U64},
                               {ROOT(gp_ops) NUMBER, SK_F64},
                               {ROOT(mean_size) NUMBER, SK_F64},
                               {ROOT(size_sum) NUMBER, SK_F64},
                               {BEST(fitness) NUMBER, SK_F64},
                               {BEST(size) NUMBER, SK_U32},
                               {BEST(deme) NUMBER, SK_U32},
                               {BEST(solution) TEXT},
                               {BEST(fitness_name) TEXT},
                               {GROUP(train)},
                               {GROUP(test)},
                               {GROUP(estimate)},
                               {GROUP(target_met)},
                               {GROUP(search)},
                               {GROUP(compiled)},
                               {GROUP(details)},
                               {GROUP(workers)},
                               {GROUP(seconds)}};

static void write_front(const sk_summary *summary, sk_store *store) {
    const uint32_t count = summary->front_count;
    sk_arena arena = {0};
    sk_arrays columns = {0};
    uint32_t *sizes = sk_arrays_new(&columns, &arena, "size", SK_U32, count, 0);
    double *fitness = sk_arrays_new(&columns, &arena, "fitness", SK_F64, count, 0);
    const char **solutions = SK_NEW(&arena, const char *, count);
    if (sizes && fitness && solutions) {
        for (uint32_t i = 0; i < count; i++) {
            sizes[i] = summary->front[i].size;
            fitness[i] = summary->front[i].fitness;
            solutions[i] = summary->front[i].solution;
        }
        for (uint32_t i = 0; i < columns.count; i++)
            sk_store_put_array(store, "/front", &columns.items[i]);
        sk_store_put_texts(store, "/front", "solution", solutions, count);
        sk_store_put_number(store, "/front", "chosen", SK_U32, &summary->chosen);
    } else if (!store->failed) {
        *store = (sk_store){store->file, true, ENOMEM};
    }
    sk_arena_free(&arena);
}

/* Says whether it is whole, as far as the store cannot. */
static bool read_front(sk_summary *summary, sk_arena *arena, sk_store *store) {
    sk_arrays columns = {0};
    sk_store_get_array(store, "/front", "size", arena, &columns);
    if (store->failed || columns.items->type != SK_U32 || columns.items->columns)
        return false;
    const uint32_t count = (uint32_t)columns.items->rows, *sizes = columns.items->data;
    const double *fitness = sk_arrays_new(&columns, arena, "fitness", SK_F64, count, 0);
    const char **solutions = SK_NEW(arena, const char *, count);
    summary->front = SK_NEW(arena, sk_front_entry, count);
    if (!fitness || !solutions || !summary->front)
        return false;
    sk_store_get_rows(store, "/front", &columns.items[1], 0, count);
    sk_store_get_texts(store, "/front", "solution", arena, solutions, count);
    sk_store_get_number(store, "/front", "chosen", SK_U32, &summary->chosen);
    for (uint32_t i = 0; i < count; i++)
        summary->front[i] = (sk_front_entry){sizes[i], fitness[i], solutions[i]};
    summary->front_count = count;
    return summary->chosen < count;
}

static void write_objectives(const sk_summary *summary, sk_store *store) {
    sk_store_put_array(store, "/front",
                       &(sk_array){"objectives", SK_F64, summary->front_count,
                                   summary->objective_count, summary->objectives});
    sk_store_put_texts(store, "/front", "objective_names", summary->objective_names,
                       summary->objective_count);
}

static bool read_objectives(sk_summary *summary, sk_arena *arena, sk_store *store) {
    sk_arrays found = {0};
    sk_store_get_array(store, "/front", "objectives", arena, &found);
    const sk_array *array = found.items;
    if (store->failed || array->type != SK_F64 || array->rows != summary->front_count ||
        array->columns < 2 || array->columns > SK_MOST_OBJECTIVES)
        return false;
    summary->objectives = array->data;
    summary->objective_count = (uint32_t)array->columns;
    sk_store_get_texts(store, "/front", "objective_names", arena, summary->objective_names,
                       array->columns);
    return true;
}

/* Such a text is printed as JSON, so it must look like that. It is the summary's own copy. */
static bool is_json(const char *text, bool has_names) {
    if (text && has_names)
        return *text == '{' && text[strlen(text) - 1] == '}' && sk_mend_utf8((char *)text);
    if (text && strncmp(text, "[[", 2) == 0)
        return strcmp(text + strlen(text) - 2, "]]") == 0 && sk_mend_utf8((char *)text);
    return text && *text == '[' &&
           strcmp(text + 1 + strspn(text + 1, "0123456789+-.e, "), "]") == 0;
}

static bool is_all_json(const sk_summary *summary) {
    bool whole = is_json(summary->best.solution, summary->has_names);
    for (uint32_t i = 0; i < summary->front_count; i++)
        whole = whole && is_json(summary->front[i].solution, summary->has_names);
    return whole;
}

void sk_summary_write(const sk_summary *summary, sk_store *store) {
    if (summary->front_count > 0)
        write_front(summary, store);
    if (summary->front_count > 0 && summary->objective_count > 0)
        write_objectives(summary, store);
    for (uint32_t i = 0; i < summary->predictions.count; i++)
        sk_store_put_array(store, "/predictions", &summary->predictions.items[i]);
    sk_store_put_text(store, "/", "math", summary->math);
    sk_store_put_text(store, "/", "evaluator", summary->evaluator);
    sk_store_put_text(store, "/", "goal", sk_summary_goal(summary));
    sk_store_put_text(store, "/", "solutions",
                      summary->has_names     ? "maps"
                      : summary->has_vectors ? "lists"
                                             : "models");
    for (const field *own = fields; own < fields + SK_LENGTH(fields); own++) {
        const void *value = (const char *)summary + own->offset;
        if (own->kind == NUMBER)
            sk_store_put_number(store, own->group, own->name, own->type, value);
        else if (own->kind == TEXT)
            sk_store_put_text(store, own->group, own->name, *(const char *const *)value);
        else
            sk_store_put_measures(store, own->group, value);
    }
}

/* For an attribute that older results lack. */
static const char *text_or(sk_store *store, const char *name, const char *meant, sk_arena *arena) {
    const char *text = sk_store_has_attribute(store, "/", name)
                           ? sk_store_get_text(store, "/", name, arena)
                           : NULL;
    return text ? text : meant;
}

/* Closes the store, and says whether the summary is whole. */
static bool read_summary(sk_summary *summary, sk_arena *arena, sk_store store) {
    for (const field *own = fields; own < fields + SK_LENGTH(fields); own++) {
        void *value = (char *)summary + own->offset;
        if (own->kind == NUMBER)
            sk_store_get_number(&store, own->group, own->name, own->type, value);
        else if (own->kind == TEXT)
            *(const char **)value = sk_store_get_text(&store, own->group, own->name, arena);
        else
            sk_store_get_measures(&store, own->group, value);
    }
    summary->math = text_or(&store, "math", "exact", arena);
    summary->evaluator = text_or(&store, "evaluator", "interpret", arena);
    const char *goal = text_or(&store, "goal", "minimise", arena),
               *form = text_or(&store, "solutions", "models", arena);
    summary->maximises = strcmp(goal, "maximise") == 0;
    summary->has_names = strcmp(form, "maps") == 0;
    summary->has_vectors = summary->has_names || strcmp(form, "lists") == 0;
    const bool front = !sk_store_has(&store, "/front", NULL) ||
                       (read_front(summary, arena, &store) &&
                        (!summary->has_vectors || read_objectives(summary, arena, &store)));
    return sk_store_close(&store) && front && strcmp(goal, sk_summary_goal(summary)) == 0 &&
           (summary->has_vectors ? is_all_json(summary) : strcmp(form, "models") == 0);
}

sk_status sk_summary_read(sk_summary *summary, sk_arena *arena, const char *path, sk_error *err) {
    *summary = (sk_summary){0};
    bool has_checksum;
    SK_TRY(sk_checksum_verify(path, &has_checksum, err));
    sk_store store;
    if (has_checksum)
        sk_store_open(&store, path);
    else
        SK_TRY(sk_legacy_open(&store, path, err));
    const bool whole = read_summary(summary, arena, store);
    if (summary->format_version > SK_FORMAT_VERSION)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "%s has format %u, and this Skerry reads up to %d; update it", path,
                       summary->format_version, SK_FORMAT_VERSION);
    if (!has_checksum && summary->format_version > SK_LAST_LEGACY_FORMAT)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "%s is damaged: it has lost its checksum. Put back a copy; or, if you "
                       "changed it on purpose, call skerry.update_checksum() in Python",
                       path);
    return whole && (has_checksum || sk_legacy_is_consistent(summary)) ? SK_OK
                                                                       : sk_not_a_result(path, err);
}

sk_status sk_summary_read_problem(sk_arrays *arrays, sk_arena *arena, const char *path,
                                  const char *const *names, sk_error *err) {
    *arrays = (sk_arrays){0};
    sk_store store;
    sk_store_open(&store, path);
    for (; *names; names++)
        if (sk_store_has(&store, "/problem", *names))
            sk_store_get_array(&store, "/problem", *names, arena, arrays);
    return sk_store_close(&store) ? SK_OK : sk_not_a_result(path, err);
}
