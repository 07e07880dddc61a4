/* Feature selection: which inputs a pass leaves to the next. Each deme votes for those that its
 * front reads. A small program's vote counts for more, since chance helps a large one more. */
#include "data/schema.h"
#include "methods/generational/population.h"
#include "operators/size_archive.h"

#include <stdlib.h>

typedef struct {
    double worth;
    uint32_t input, voter; /* the last deme that voted for it, from 1 */
} candidate;

static void vote_for(candidate *all, uint32_t inputs, sk_expression formula, uint32_t deme,
                     uint32_t size) {
    for (const sk_term *term = formula.terms; term < formula.terms + formula.count; term++)
        if (term->kind == SK_TERM_NAME && term->index < inputs && all[term->index].voter <= deme) {
            all[term->index].voter = deme + 1;
            all[term->index].worth += 1.0 / size;
        }
}

/* Only programs that no smaller one beats have a say. */
static sk_status take_votes(const sk_genome *genome, sk_pool front, uint32_t deme, candidate *all,
                            uint32_t inputs, sk_error *err) {
    SK_SCOPED(sk_arena) arena = {0};
    double best = HUGE_VAL;
    for (uint32_t place = 0; place <= sk_front_place(genome->most_size); place++) {
        const sk_individual self = sk_pool_individual(&front, place);
        sk_listing program;
        if (self.size == 0 || self.fitness >= best)
            continue;
        best = self.fitness;
        SK_TRY(genome->type->express(genome, self, &arena, &program, err));
        for (uint32_t step = 0; step <= program.step_count; step++)
            vote_for(all, inputs, step < program.step_count ? program.steps[step] : program.value,
                     deme, self.size);
    }
    return SK_OK;
}

static int by_worth(const void *first, const void *second) {
    const candidate *a = first, *b = second;
    if (a->worth != b->worth)
        return a->worth > b->worth ? -1 : 1;
    return (a->input > b->input) - (a->input < b->input);
}

/* Gives how many inputs the list has. If fewer than `length` had a vote, they are repeated. */
static uint32_t make_list(candidate *all, uint32_t inputs, uint32_t *list, uint32_t length) {
    uint32_t count = 0;
    for (uint32_t input = 0; input < inputs; input++)
        if (all[input].voter)
            all[count++] = (candidate){all[input].worth, input, 0};
    qsort(all, count, sizeof *all, by_worth);
    for (uint32_t i = 0; i < length; i++)
        list[i] = count ? all[i % count].input : i % SK_MAX(inputs, 1);
    return SK_MIN(count ? count : inputs, length);
}

static sk_status announce(const sk_all_demes *demes, uint32_t pass, const uint32_t *list,
                          uint32_t count, sk_arena *arena, sk_error *err) {
    enum { NAMED = 8 };
    const char *const *all;
    SK_SCOPED(sk_text) names = {0};
    SK_TRY(sk_schema_unpack_names(demes->inputs, arena, &all, err));
    for (uint32_t i = 0; i < SK_MIN(count, NAMED); i++)
        sk_text_add(&names, "%s%.40s", i ? ", " : "", all[list[i]]);
    sk_note(demes->listener, "pass %u keeps %u input%s: %s%s", pass, count, sk_plural(count),
            sk_text_get(&names), count > NAMED ? ", ..." : "");
    return SK_OK;
}

sk_status sk_select_features(const sk_workspace *workspace, const sk_all_demes *demes,
                             sk_error *err) {
    const sk_passes *passes = &workspace->genome->passes;
    const bool root = demes->comm->rank == 0;
    const uint32_t inputs = sk_cases_plain_inputs(&workspace->cases);
    SK_SCOPED(sk_arena) arena = {0};
    candidate *all = SK_NEW(&arena, candidate, root ? inputs : 0);
    uint32_t *list = SK_NEW(&arena, uint32_t, passes->keep[0]);
    if (sk_comm_agree(demes->comm, all && list ? SK_OK : SK_NO_MEMORY(err), err) != SK_OK || !all ||
        !list)
        return SK_FAILED;
    sk_status status = SK_OK;
    for (uint32_t deme = 0; deme < demes->count; deme++) {
        const sk_arrays *state = demes->fetch(demes->context, deme);
        if (root && status == SK_OK)
            status = take_votes(workspace->genome, sk_pool_in_arrays(state, "front_"), deme, all,
                                inputs, err);
    }
    if (root && status == SK_OK) {
        const uint32_t count =
            make_list(all, inputs, list, sk_passes_kept(passes, demes->generations + 1));
        status =
            announce(demes, sk_passes_ended(passes, demes->generations), list, count, &arena, err);
    }
    const size_t bytes = passes->keep[0] * sizeof *list;
    sk_engine *engine = workspace->engine;
    sk_comm_broadcast(demes->comm, list, bytes);
    engine->calls->copy(engine, SK_COMPUTE, workspace->selected_features, list, bytes);
    engine->calls->finish(engine);
    return status != SK_OK ? status : sk_engine_status(engine, err);
}
