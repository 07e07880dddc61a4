/* Whether a run compiles, and what its result says of that. */
#include "evaluators/compiler/compiler.h"

bool sk_may_compile(const sk_scoring_plan *plan) {
    const sk_genome *genome = plan->genome;
    if (plan->backend == SK_BACKEND_CPU || plan->settings.evaluator != SK_CHOOSE)
        return plan->backend != SK_BACKEND_CPU && plan->settings.evaluator == SK_COMPILE;
    const double passes =
        (double)sk_largest_cases(plan)->rows * SK_MAX(genome->bounds.iterations, 1);
    return passes >= 1e5 && plan->cost * plan->size * plan->demes >= 1e10 &&
           !genome->runs_dead_code && genome->form->straighten;
}

/* Under fast math, the evaluator is part of the answer. */
sk_status sk_compiler_claim(sk_evaluator *evaluator, bool *is_replacing, sk_error *err) {
    (void)is_replacing;
    const sk_values *stored = evaluator->run->stored;
    if (!stored)
        return SK_OK;
    ((sk_compiler *)evaluator)->earlier = sk_values_measures(stored, "compiled");
    const char *before = sk_values_text(stored, "evaluator");
    if (!evaluator->plan->genome->bounds.fast ||
        strcmp(sk_values_text(stored, "math"), "fast") != 0 ||
        strcmp(sk_values_text(stored, "backend"), "cpu") == 0 ||
        (strcmp(before, "compile") == 0) == (evaluator->plan->settings.evaluator == SK_COMPILE))
        return SK_OK;
    return SK_FAIL(err, SK_BAD_INPUT,
                   "cannot resume %s: under math: fast a run keeps its evaluator, which was %s",
                   evaluator->run->output, before);
}

/* A job that fits only without the compiler's buffers is interpreted. */
static sk_status check_room(const sk_evaluator *evaluator, sk_error *lack) {
    uint32_t *choice = &evaluator->plan->settings.evaluator;
    if (*choice == SK_COMPILE || evaluator->run->fits(evaluator->run))
        return SK_OK;
    *choice = SK_INTERPRET;
    const bool fits_without = evaluator->run->fits(evaluator->run);
    *choice = SK_CHOOSE;
    return fits_without
               ? SK_FAIL(lack, SK_BAD_INPUT, "the memory has no room for the compiler's buffers")
               : SK_OK;
}

/* Gives `threads` a value, unless this rank has no use for the compiler, or must do without. */
static sk_status load_jit(sk_compiler *self, sk_error *lack, sk_error *err) {
    const sk_run_view *run = self->evaluator.run;
    if (!run->engine->is_gpu || !self->is_planned)
        return SK_OK;
    if (sk_jit_open(&self->jit, lack) == SK_OK &&
        sk_bundle_try(&self->jit, run->engine->architecture, lack) == SK_OK &&
        check_room(&self->evaluator, lack) == SK_OK)
        self->threads = run->threads;
    else if (self->evaluator.plan->settings.evaluator == SK_COMPILE)
        return SK_FAIL(err, SK_BAD_INPUT, "evaluator is compile, but %s. Or set evaluator to auto",
                       lack->message);
    return SK_OK;
}

/* Random programs share nothing, so the demes first evolve, on a few rows. The compiler then
 * chooses a few times, as it would for all rows, and its last choice stands. */
static bool go_on_with_trial(sk_evaluator *evaluator, uint32_t generation, uint32_t limit) {
    enum { EVOLVING = 40, FEW_BLOCKS = 2, CHOICES = 4, TIMED_ITEMS = 1 << 16 };
    sk_compiler *self = (sk_compiler *)evaluator;
    sk_interpreter *interpreter = sk_interpreter_of(self);
    const uint32_t evolving = SK_MIN(limit / 2, EVOLVING);
    self->state.is_on = generation > evolving;
    interpreter->blocks =
        SK_MIN(interpreter->cases.blocks,
               self->state.is_on ? SK_DIVIDE_UP(TIMED_ITEMS, self->state.capacity) : FEW_BLOCKS);
    if (generation <= evolving + CHOICES)
        return true;
    sk_compiler_unload(self);
    return false;
}

/* Under fast math, nothing promises that the two evaluators give the same bits. A trial needs the
 * whole table on one rank, so there is none where ranks share demes. */
static sk_status choose_once(sk_compiler *self, bool all_can, sk_error *err) {
    sk_run_view *run = self->evaluator.run;
    sk_scoring_plan *plan = self->evaluator.plan;
    const bool root = run->comm->rank == 0, tries = root && all_can && plan->ranks == plan->leaders;
    SK_TRY(sk_comm_agree(run->comm,
                         tries ? run->try_out(run, go_on_with_trial, &self->evaluator, err) : SK_OK,
                         err));
    bool pays = self->state.paid;
    sk_comm_broadcast(run->comm, &pays, sizeof pays);
    plan->settings.evaluator = pays ? SK_COMPILE : SK_INTERPRET;
    self->threads = pays ? self->threads : 0;
    if (tries)
        sk_note(run->listener,
                "evaluator: auto chose %s, which holds for the whole run under math: fast",
                pays ? "compile" : "interpret");
    return sk_comm_agree(
        run->comm,
        root ? sk_job_set(plan->job, pays ? "evaluator=compile" : "evaluator=interpret", err)
             : SK_OK,
        err);
}

sk_status sk_compiler_start(sk_evaluator *evaluator, sk_error *err) {
    sk_compiler *self = (sk_compiler *)evaluator;
    const sk_run_view *run = evaluator->run;
    uint32_t *choice = &evaluator->plan->settings.evaluator;
    sk_error lack = {""};
    SK_TRY(sk_comm_agree(run->comm, load_jit(self, &lack, err), err));
    const bool lacking = sk_comm_agree(run->comm, *lack.message ? SK_BAD_INPUT : SK_OK, &lack);
    if (lacking)
        sk_note(run->listener, "evaluator: auto will interpret, since %s", lack.message);
    if (*choice == SK_COMPILE && !run->engine->is_gpu)
        sk_note(run->listener, "evaluator: compile changes nothing on a CPU, which interprets");
    if (evaluator->plan->genome->bounds.fast && *choice == SK_CHOOSE)
        return choose_once(self, self->threads && !lacking, err);
    if (!self->threads) /* so that this rank takes no memory for it */
        *choice = SK_INTERPRET;
    return SK_OK;
}

void sk_compiler_report(sk_evaluator *evaluator, uint64_t evaluations, sk_values *values) {
    const sk_compiler *self = (const sk_compiler *)evaluator;
    const sk_comm *comm = evaluator->run->comm;
    const sk_compiled *totals = &self->state.totals;
    const sk_measures mine = {6,
                              {{"evaluations", totals->evaluations},
                               {"kernels", totals->kernels},
                               {"merged_steps", totals->merged_steps},
                               {"programs", totals->programs},
                               {"seconds", totals->seconds},
                               {"steps", totals->steps}}};
    sk_measures all = mine;
    for (uint32_t rank = 1; rank < comm->size; rank++) {
        sk_measures other = mine;
        sk_comm_move(comm, rank, 0, &other, sizeof other);
        for (uint32_t i = 0; i < all.count; i++)
            all.items[i].value += other.items[i].value;
    }
    for (uint32_t i = 0; i < all.count && self->earlier.count; i++)
        all.items[i].value += sk_measure_of(&self->earlier, all.items[i].name);
    if (!values || !(all.items[0].value > 0))
        return;
    sk_values_put_measures(values, "compiled", &all);
    sk_values_put_text(values, "evaluator",
                       all.items[0].value == (double)evaluations ? "compile" : "mixed");
}
