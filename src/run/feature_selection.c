/* Which inputs a pass leaves to the next. Each deme votes for those that its front reads, and a
 * vote counts for more the smaller the program is, since chance helps a large one more. */
#include "data/schema.h"
#include "methods/front.h"
#include "run/state.h"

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
static sk_status take_votes(const sk_run_state *run, uint32_t deme, candidate *all, sk_error *err) {
    const sk_plan *plan = &run->plan;
    const sk_pool front = plan->method->type->front(&run->deme);
    sk_arena arena = {0};
    sk_status status = SK_OK;
    double best = HUGE_VAL;
    for (uint32_t place = 0; status == SK_OK && place <= sk_front_place(plan->genome->most_size);
         place++) {
        const sk_individual own = {sk_pool_genes(&front, place), front.sizes[place],
                                   front.fitness[place]};
        sk_listing program;
        if (own.size == 0 || own.fitness >= best)
            continue;
        best = own.fitness;
        status = plan->genome->type->express(plan->genome, own, &arena, &program, err);
        for (uint32_t step = 0; status == SK_OK && step <= program.step_count; step++)
            vote_for(all, sk_cases_plain_inputs(&plan->problem->cases),
                     step < program.step_count ? program.steps[step] : program.value, deme,
                     own.size);
    }
    sk_arena_free(&arena);
    return status;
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

static sk_status announce(const sk_run_state *run, const uint32_t *list, uint32_t count,
                          sk_arena *arena, sk_error *err) {
    enum { NAMED = 8 };
    sk_schema schema;
    sk_text names = {0};
    SK_TRY(sk_schema_unpack(&run->plan.inputs, arena, &schema, err));
    for (uint32_t i = 0; i < SK_MIN(count, NAMED); i++)
        sk_text_add(&names, "%s%.40s", i ? ", " : "", schema.names[list[i]]);
    sk_note(run->listener, "pass %u keeps %u input%s: %s%s",
            sk_passes_ended(&run->plan.genome->passes, run->generations), count, sk_plural(count),
            sk_text_get(&names), count > NAMED ? ", ..." : "");
    sk_text_free(&names);
    return SK_OK;
}

static sk_status select_features(sk_run_state *run, sk_arena *arena, sk_error *err) {
    const sk_passes *passes = &run->plan.genome->passes;
    const bool root = run->comm->rank == 0;
    const uint32_t inputs = sk_cases_plain_inputs(&run->plan.problem->cases);
    candidate *all = SK_NEW(arena, candidate, root ? inputs : 0);
    uint32_t *list = SK_NEW(arena, uint32_t, passes->keep[0]);
    SK_TRY(sk_comm_agree(run->comm, all && list ? SK_OK : SK_NO_MEMORY(err), err));
    sk_status status = SK_OK;
    for (uint32_t deme = 0; deme < run->plan.islands.demes; deme++) {
        sk_run_fetch_deme(run, deme);
        if (root && status == SK_OK)
            status = take_votes(run, deme, all, err);
    }
    if (root && status == SK_OK) {
        const uint32_t count =
            make_list(all, inputs, list, sk_passes_kept(passes, run->generations + 1));
        status = announce(run, list, count, arena, err);
    }
    sk_comm_broadcast(run->comm, list, passes->keep[0] * sizeof *list);
    sk_engine *engine = run->rank_context.engine;
    engine->calls->copy(engine, SK_COMPUTE, run->local_demes.scorer.selected_features, list,
                        passes->keep[0] * sizeof *list);
    engine->calls->finish(engine);
    return sk_comm_agree(run->comm, status ? status : sk_engine_status(engine, err), err);
}

sk_status sk_run_select_features(sk_run_state *run, sk_error *err) {
    sk_arena arena = {0};
    const sk_status status = select_features(run, &arena, err);
    sk_arena_free(&arena);
    return status;
}
