#include "run/evaluator.h"

/* A job that fits only without the compiler's buffers is interpreted. */
static sk_status check_room(const sk_run_state *run, sk_error *lack) {
    sk_plan without = run->plan;
    without.evaluator.choice = SK_INTERPRET;
    uint64_t bytes;
    sk_error ignored;
    if (run->plan.evaluator.choice == SK_COMPILE ||
        sk_run_check_memory(run, &run->plan, &bytes, &ignored) == SK_OK ||
        sk_run_check_memory(run, &without, &bytes, &ignored) != SK_OK)
        return SK_OK;
    return SK_FAIL(lack, SK_BAD_INPUT, "the memory has no room for the compiler's buffers");
}

/* A rank that has no use for the compiler, or must do without, leaves `how` off. */
static sk_status find_compiler(sk_run_state *run, sk_compiling *how, sk_error *lack,
                               sk_error *err) {
    const sk_plan *plan = &run->plan;
    const bool insists = plan->evaluator.choice == SK_COMPILE;
    if (!run->rank_context.engine->is_gpu || !sk_plan_may_compile(plan))
        return SK_OK;
    if (sk_jit_open(&run->jit, lack) != SK_OK ||
        sk_bundle_try(&run->jit, run->rank_context.engine->architecture, lack) != SK_OK ||
        check_room(run, lack) != SK_OK)
        return insists ? SK_FAIL(err, SK_BAD_INPUT,
                                 "evaluator is compile, but %s. Or set evaluator to auto",
                                 lack->message)
                       : SK_OK;
    *how = (sk_compiling){&run->jit, run->rank_context.threads, insists, plan->evaluator.align,
                          plan->evaluator.overlap && plan->placement.counts[run->comm->rank] > 1};
    return SK_OK;
}

static sk_status record_choice(sk_plan *plan, sk_error *err) {
    const bool compiles = plan->evaluator.choice == SK_COMPILE;
    SK_TRY(sk_job_set(&plan->job, compiles ? "evaluator=compile" : "evaluator=interpret", err));
    return sk_job_text(&plan->job, &plan->text, err);
}

/* Under fast math, nothing promises that the two evaluators give the same bits. */
static sk_status choose_once(sk_run_state *run, sk_compiling *how, bool all_can, sk_error *err) {
    const bool root = run->comm->rank == 0;
    bool pays = false;
    SK_TRY(sk_comm_agree(
        run->comm, root && all_can ? sk_run_try_compiling(run, how, &pays, err) : SK_OK, err));
    sk_comm_broadcast(run->comm, &pays, sizeof pays);
    run->plan.evaluator.choice = pays ? SK_COMPILE : SK_INTERPRET;
    how->always = pays;
    how->jit = pays ? how->jit : NULL;
    if (root && all_can)
        sk_note(run->listener,
                "evaluator: auto chose %s, which holds for the whole run under math: fast",
                pays ? "compile" : "interpret");
    return sk_comm_agree(run->comm, root ? record_choice(&run->plan, err) : SK_OK, err);
}

sk_status sk_evaluator_choose(sk_run_state *run, sk_compiling *how, sk_error *err) {
    sk_plan *plan = &run->plan;
    sk_error lack = {""};
    *how = (sk_compiling){0};
    SK_TRY(sk_comm_agree(run->comm, find_compiler(run, how, &lack, err), err));
    const bool lacking = sk_comm_agree(run->comm, *lack.message ? SK_BAD_INPUT : SK_OK, &lack);
    if (lacking)
        sk_note(run->listener, "evaluator: auto will interpret, since %s", lack.message);
    if (plan->evaluator.choice == SK_COMPILE && !run->rank_context.engine->is_gpu)
        sk_note(run->listener, "evaluator: compile changes nothing on a CPU, which interprets");
    if (plan->genome->bounds.fast && plan->evaluator.choice == SK_CHOOSE)
        return choose_once(run, how, how->jit && !lacking, err);
    if (!how->jit) /* so that this rank's set of local demes takes no memory for it */
        plan->evaluator.choice = SK_INTERPRET;
    return SK_OK;
}

sk_measures sk_evaluator_totals(const sk_run_state *run) {
    const sk_compiled *own = &run->local_demes.compiler.totals;
    const sk_measures mine = {6,
                              {{"evaluations", own->evaluations},
                               {"kernels", own->kernels},
                               {"merged_steps", own->merged_steps},
                               {"programs", own->programs},
                               {"seconds", own->seconds},
                               {"steps", own->steps}}};
    sk_measures all = mine;
    for (uint32_t rank = 1; rank < run->comm->size; rank++) {
        sk_measures other = mine;
        sk_comm_move(run->comm, rank, 0, &other, sizeof other);
        for (uint32_t i = 0; i < all.count; i++)
            all.items[i].value += other.items[i].value;
    }
    for (uint32_t i = 0; i < all.count && run->compiled_before.count; i++)
        all.items[i].value += sk_measure_of(&run->compiled_before, all.items[i].name);
    return all.items[0].value > 0 ? all : (sk_measures){0};
}

const char *sk_evaluator_name(const sk_measures *totals, uint64_t evaluations) {
    if (totals->count == 0)
        return "interpret";
    return sk_measure_of(totals, "evaluations") == (double)evaluations ? "compile" : "mixed";
}
