#include "record/summary.h"

#include "base/lines.h"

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
                               {GROUP(target_met)},
                               {GROUP(seconds)}};

void sk_summary_write(const sk_summary *summary, sk_store *store) {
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

sk_status sk_summary_read(sk_summary *summary, sk_arena *arena, const char *path, sk_error *err) {
    FILE *file;
    SK_TRY(sk_open_input(path, "result", &file, err));
    fclose(file);
    *summary = (sk_summary){0};
    sk_store store;
    sk_store_open(&store, path);
    for (const field *own = fields; own < fields + SK_LENGTH(fields); own++) {
        void *value = (char *)summary + own->offset;
        if (own->kind == NUMBER)
            sk_store_get_number(&store, own->group, own->name, own->type, value);
        else if (own->kind == TEXT)
            *(const char **)value = sk_store_get_text(&store, own->group, own->name, arena);
        else
            sk_store_get_measures(&store, own->group, value);
    }
    const bool whole = sk_store_close(&store);
    if (summary->format_version > SK_FORMAT_VERSION)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "%s has format %u, and this Skerry reads up to %d; update it", path,
                       summary->format_version, SK_FORMAT_VERSION);
    if (!whole)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "%s is not a result of `skerry run`, or is damaged or cut short", path);
    return SK_OK;
}
