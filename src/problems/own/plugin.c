#include "job/json.h"
#include "problems/own/adapter.h"
#include "problems/own/aims.h"
#include "problems/own/code.h"
#include "problems/vectors.h"

#include <stdio.h>

_Static_assert((int)SK_GENES_BITS == SK_BITS && (int)SK_GENES_REAL == SK_REALS &&
                   (int)SK_GENES_PERMUTATION == SK_PERMUTATION &&
                   (int)SK_GENES_ASSIGNMENT == SK_CHOICES,
               "plug-ins are given the field's kind");

enum { LONGEST_PERMUTATION = 16384 }; /* breeding one takes 64 KiB of a GPU's shared memory */

typedef struct {
    sk_adapter adapter;
    sk_node *section, *library, *options, *folder, *bounds, *goal, *constraints, *code;
    uint32_t genes, choices;
    const char *options_text;
} plugin;

static sk_status configure(const sk_problem_type *type, sk_job *job, sk_node *section,
                           uint64_t seed, sk_problem **problem, sk_error *err) {
    (void)seed;
    static const sk_key keys[] = {
        {SK_KEY(plugin, library) SK_KEY_PATH},
        {SK_KEY(plugin, options) SK_KEY_ANY},
        {SK_KEY(plugin, folder) SK_KEY_PATH, "."},
        {SK_KEY(plugin, genes) SK_KEY_COUNT, NULL, 1, SK_MOST_GENES},
        {SK_KEY(plugin, bounds) SK_KEY_ANY},
        {SK_KEY(plugin, choices) SK_KEY_COUNT, NULL, 1, 1 << 30},
        {SK_KEY(plugin, goal) SK_KEY_ANY, "minimise"},
        {SK_KEY(plugin, constraints) SK_KEY_SCALAR, "0"},
        {SK_KEY(plugin, code) SK_KEY_ANY},
        {"slow", offsetof(sk_problem, is_slow), SK_KEY_FLAG, .fallback = "false"},
        {0}};
    SK_TRY(sk_vector_problem_read(type, job, section, keys, sizeof(plugin), problem, err));
    plugin *own = (plugin *)*problem;
    own->section = section;
    SK_TRY(sk_read_aims(*problem, own->goal, own->constraints, err));
    const sk_node *genome = sk_job_find(job, "genome.type");
    if ((*problem)->is_slow)
        return sk_suggest_for_slow(*problem, !genome || strcmp(genome->text, "real") == 0, job,
                                   err);
    return (*problem)->signature.goals.objectives > 1
               ? sk_job_suggest(job, "islands.size", "256", err)
               : SK_OK;
}

static sk_status load(const sk_problem *problem, sk_arena *arena, sk_arrays *arrays,
                      const sk_listener *listener, sk_error *err) {
    (void)listener;
    const plugin *own = (const plugin *)problem;
    sk_user_code user_code = {0};
    const sk_status status =
        own->library ? sk_user_code_load(&user_code, own->library->text, err) : SK_OK;
    sk_user_code_release(&user_code);
    if (status != SK_OK)
        return SK_NODE_FAIL(own->library, err, "%s", err->message);
    const char *const words[] = {own->library ? own->library->text : NULL, NULL};
    return sk_code_record(words, own->folder->text, own->code, arena, arrays, err);
}

/* One range for all genes, or one for each. */
static sk_status read_bounds(plugin *own, sk_arena *arena, sk_error *err) {
    const sk_node *node = own->bounds;
    const bool is_each = node->first && node->first->kind == SK_NODE_LIST;
    if (is_each && node->count != own->genes)
        return SK_NODE_FAIL(node, err, "has %u ranges, and there are %u genes", node->count,
                            own->genes);
    sk_range *bounds = sk_new_bounds(&own->adapter.problem, arena);
    if (!bounds)
        return SK_NO_MEMORY(err);
    node = is_each ? node->first : node;
    for (uint32_t gene = 0; gene < own->genes; gene++, node = is_each ? node->next : node)
        SK_TRY(sk_read_gene_range(node, &bounds[gene], err));
    return SK_OK;
}

static sk_status check_shape(const plugin *own, sk_gene_kind kind, sk_error *err) {
    if (own->genes == 0)
        return SK_NODE_FAIL(own->section, err, "needs genes, the length of a vector");
    if ((kind == SK_REALS) != (own->bounds != NULL))
        return SK_NODE_FAIL(own->section, err,
                            "bounds, such as [-5, 5], go with genome.type real, and it needs them");
    if ((kind == SK_CHOICES) != (own->choices > 0))
        return SK_NODE_FAIL(own->section, err,
                            "choices go with genome.type assignment, and it needs them");
    if (kind == SK_PERMUTATION && own->genes > LONGEST_PERMUTATION)
        return SK_NODE_FAIL(own->section, err, "a permutation may have %d genes",
                            LONGEST_PERMUTATION);
    return SK_OK;
}

static sk_status bind(sk_problem *problem, sk_arena *arena, const sk_arrays *arrays,
                      sk_error *err) {
    (void)arrays;
    plugin *own = (plugin *)problem;
    SK_TRY(check_shape(own, problem->signature.fields[0].kind, err));
    sk_lay_out(problem, own->genes,
               problem->signature.fields[0].kind == SK_PERMUTATION ? own->genes
               : problem->signature.fields[0].kind == SK_BITS      ? 2
                                                                   : own->choices);
    if (own->bounds)
        SK_TRY(read_bounds(own, arena, err));
    if (!problem->is_slow)
        sk_adapter_score_batches(&own->adapter);
    const char *name =
        own->library ? strrchr(own->library->text, '/') + 1 : "the caller's function";
    snprintf(problem->outline, sizeof problem->outline, "%.120s, with %u gene%s", name, own->genes,
             sk_plural(own->genes));
    if (!(own->options_text = sk_json_text(sk_node_json(own->options), arena)))
        return SK_NO_MEMORY(err);
    const sk_node *const parts[] = {own->library, own->options, own->folder, own->goal,
                                    own->constraints};
    return sk_identify(problem, parts, SK_LENGTH(parts), arena, err);
}

static sk_status start(sk_problem *problem, const sk_workplace *place, sk_arena *arena,
                       sk_worker_pool **worker_pool, sk_error *err) {
    plugin *own = (plugin *)problem;
    sk_user_code *user_code = &own->adapter.user_code;
    if (!own->library == !place->callback)
        return SK_NODE_FAIL(
            own->section, err,
            own->library
                ? "has a library, so the caller's function would not be used; leave one out"
                : "needs library, the file of a plug-in");
    if (own->library)
        SK_TRY(sk_user_code_load(user_code, own->library->text, err));
    else
        *user_code = (sk_user_code){"the caller's function", .state = place->context,
                                    .on_host = place->callback};
    const bool on_gpu = user_code->on_gpu && place->engine->is_gpu && !problem->is_slow;
    if (!on_gpu && !user_code->on_host)
        return SK_FAIL(err, SK_BAD_INPUT, "%s lacks the symbol skerry_score, which %s",
                       user_code->name,
                       problem->is_slow ? "slow scoring needs" : "a rank with no GPU needs");
    const sk_field *field = &problem->signature.fields[0];
    user_code->setup = (sk_setup){field->kind,
                                  field->length,
                                  field->choices,
                                  problem->signature.goals.objectives,
                                  problem->signature.goals.constraints,
                                  own->options_text,
                                  own->folder->text,
                                  place->threads,
                                  on_gpu ? place->engine->device : -1};
    own->adapter.demes = place->demes;
    own->adapter.size = place->size;
    SK_TRY(sk_user_code_open(user_code, err));
    return problem->is_slow ? sk_adapter_score_singly(&own->adapter, arena, worker_pool, err)
                            : SK_OK;
}

static void finish(sk_problem *problem) {
    sk_user_code_release(&((plugin *)problem)->adapter.user_code);
}

static const sk_resume_rules resume_rules = {.free_keys = "code"};

const sk_problem_type sk_plugin_problem = {
    "plugin",
    "real",
    SK_VECTOR_PROBLEM(.genes = SK_REALS, .takes_any_vector = true),
    .kept = sk_code_arrays,
    .resume_rules = &resume_rules,
    .configure = configure,
    .load = load,
    .bind = bind,
    .start = start,
    .finish = finish};
