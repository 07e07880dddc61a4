#include "run/deme.h"

sk_status sk_deme_new(sk_deme *deme, const sk_local_demes *like, sk_arena *arena, sk_error *err) {
    sk_arrays *state = &deme->state;
    state->count = 0;
    if (like->population)
        like->plan->method->type->state(like->population, 0, 0, state);
    for (sk_array *array = state->items; array < state->items + state->count; array++)
        array->data = SK_TRY_NEW(arena, char, sk_array_bytes(array), err);
    return SK_OK;
}

/* Where the deme's state is on the engine. */
static sk_arrays live_state(const sk_deme *deme, const sk_local_demes *demes) {
    sk_arrays live;
    demes->plan->method->type->state(
        demes->population, demes->plan->placement.local_of[deme->number], deme->generation, &live);
    return live;
}

static void copy_state(sk_engine *engine, const sk_arrays *to, const sk_arrays *from) {
    for (uint32_t i = 0; i < from->count; i++)
        engine->calls->copy(engine, SK_COMPUTE, to->items[i].data, from->items[i].data,
                            sk_array_bytes(&from->items[i]));
}

void sk_deme_export(sk_deme *deme, const sk_local_demes *from, uint32_t number,
                    uint32_t generation) {
    deme->number = number;
    deme->generation = generation;
    const sk_arrays live = live_state(deme, from);
    copy_state(from->engine, &deme->state, &live);
    from->engine->calls->finish(from->engine);
}

void sk_deme_import(const sk_deme *deme, const sk_local_demes *to) {
    const sk_plan *plan = to->plan;
    const sk_arrays live = live_state(deme, to);
    const sk_member member = {deme->number, plan->placement.local_of[deme->number]};
    sk_member *members = (sk_member *)to->batches[0].members.engine;
    copy_state(to->engine, &live, &deme->state);
    to->engine->calls->copy(to->engine, SK_COMPUTE, members, &member, sizeof member);
    const uint32_t subproblem = sk_subproblem_of(&plan->topology, deme->number);
    plan->method->type->restore(to->population,
                                &(sk_batch){members, 1, plan->islands.size, deme->generation,
                                            subproblem, .seed = plan->seed});
    to->engine->calls->finish(to->engine);
}

void sk_deme_send(sk_deme *deme, const sk_comm *comm, uint32_t from, uint32_t to) {
    sk_comm_move(comm, from, to, deme, offsetof(sk_deme, state));
    for (uint32_t i = 0; i < deme->state.count; i++)
        sk_comm_move(comm, from, to, deme->state.items[i].data,
                     sk_array_bytes(&deme->state.items[i]));
}

uint64_t sk_state_bytes(const sk_arrays *state) {
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < state->count; i++)
        bytes += sk_array_bytes(&state->items[i]);
    return bytes;
}

uint64_t sk_deme_hash(const sk_deme *deme) { return sk_arrays_hash(&deme->state, 0); }

uint64_t sk_digest_add(uint64_t digest, uint64_t hash) {
    return sk_arrays_hash(&(sk_arrays){1, .items = {{"hash", SK_U64, 1, 0, &hash}}}, digest);
}
