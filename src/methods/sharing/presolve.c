#include "methods/sharing/presolve.h"

#include "methods/sharing/matching.h"

/* Says whether a solution may remain. */
static bool deduce(const sk_solver *solver, sk_matcher *matcher) {
    for (bool again = true; again;) {
        again = false;
        for (uint32_t left = 0; left < matcher->kinds; left++)
            for (uint32_t right = 0; right < left; right++)
                if (!sk_exclude_unmatched(matcher, left, right, &again) ||
                    sk_propagate(solver) != SK_NOBODY)
                    return false;
    }
    return true;
}

sk_status sk_run_presolve(sk_presolve *presolve, const sk_cover *cover, const sk_rules *rules,
                          sk_arena *arena, sk_error *err) {
    SK_SCOPED(sk_arena) scratch = {0};
    sk_solver solver = {cover, {0}, SK_ALONE, 0, rules->propagate};
    sk_sharing_state *state = &solver.state;
    state->marks = SK_TRY_NEW(arena, uint32_t, cover->species, err);
    state->proportions = SK_TRY_NEW(&scratch, float, cover->species, err);
    state->counts = SK_TRY_NEW(&scratch, uint32_t, cover->resources, err);
    state->suspects = SK_TRY_NEW(&scratch, uint32_t, SK_SET_WORDS(cover->resources), err);
    for (uint32_t species = 0; species < cover->species; species++)
        state->proportions[species] = 1;
    for (uint32_t resource = 0; resource < cover->required; resource++) {
        state->counts[resource] = sk_list_length(cover->users, resource);
        state->suspects[resource / 32] |= 1u << resource % 32;
    }
    *presolve = (sk_presolve){state->marks, .refuted = sk_propagate(&solver) != SK_NOBODY};
    if (rules->matching && solver.forces && !presolve->refuted) {
        sk_matcher matcher;
        SK_TRY(sk_matcher_open(&matcher, &solver, &scratch, err));
        presolve->refuted = !deduce(&solver, &matcher);
    }
    for (uint32_t species = 0; species < cover->species; species++)
        presolve->fixed += sk_is_fixed(state->marks[species]);
    return SK_OK;
}
