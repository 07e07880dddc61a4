#include "evaluators/confirm/confirm.h"

#include "evaluators/confirm/confirmation.h"

typedef struct {
    sk_evaluator evaluator;
    sk_evaluation_log *log;
    sk_confirmation confirmation;
    sk_segment *segment;
    bool has_noted_correction;
} confirmer;

static sk_status start(sk_evaluator *evaluator, sk_error *err) {
    confirmer *self = (confirmer *)evaluator;
    const sk_run_view *run = evaluator->run;
    SK_TRY(sk_evaluator_start(evaluator->inner, err));
    self->confirmation = (sk_confirmation){self->log->box->goals, sk_point_bytes(evaluator->plan),
                                           .at_once = evaluator->load->workers};
    const bool has_room =
        run->comm->rank > 0 ||
        sk_confirmation_open(&self->confirmation, run->period, evaluator->plan->job->arena);
    if (run->comm->rank == 0 && *run->best < HUGE_VAL)
        self->confirmation.records[0] = (sk_score){*run->best, 0};
    return sk_comm_agree(run->comm, has_room ? SK_OK : SK_NO_MEMORY(err), err);
}

static sk_status begin(sk_evaluator *evaluator, sk_segment *segment, sk_error *err) {
    confirmer *self = (confirmer *)evaluator;
    self->segment = segment;
    sk_confirmation_restart(&self->confirmation, segment->schedule.start);
    if (self->log->journal.needs_turns && self->confirmation.at_once > 1) {
        self->confirmation.at_once = 1;
        sk_note(
            evaluator->run->listener,
            "warning: the workers disturb each other: a point's answer changed while others were "
            "being evaluated, and never when it was alone. So they take turns, and the answers "
            "that %s marks as doubtful are not used. They probably share a scratch file outside "
            "problem.folder, as in /tmp. To run them in parallel, put SKERRY_RANK and "
            "SKERRY_WORKER in its name, and start afresh",
            self->log->journal.path);
    }
    return sk_evaluator_begin(evaluator->inner, segment, err);
}

static uint32_t confirm(sk_evaluator *evaluator, uint32_t scored, bool has_idle_workers) {
    sk_confirmation *confirmation = &((confirmer *)evaluator)->confirmation;
    sk_confirmation_advance(confirmation, scored, has_idle_workers);
    return confirmation->generations;
}

/* Gives the candidate that it has offered. */
static sk_candidate offer(confirmer *self, const sk_reply *reply) {
    sk_candidate answer = {reply->number, .is_repeated = reply->is_confirmed,
                           .genes = (uint32_t *)reply->genes};
    const sk_goals goals = self->confirmation.goals;
    memcpy(answer.values, reply->values,
           (goals.objectives + goals.constraints) * sizeof *answer.values);
    sk_confirmation_offer(&self->confirmation,
                          (uint32_t)(reply->number / sk_population_size(self->evaluator.plan)) + 1,
                          &answer);
    return answer;
}

static bool recall(sk_evaluator *evaluator, const sk_request *request, sk_reply *reply) {
    const bool is_known = sk_evaluator_recall(evaluator->inner, request, reply);
    if (is_known)
        offer((confirmer *)evaluator, reply);
    return is_known;
}

/* Submits any repeat that is due, if it can. Those that must be alone are spread over the ranks, so
 * that hosts which differ count as noise. */
static sk_status submit_repeat(confirmer *self, sk_error *err) {
    sk_confirmation *confirmation = &self->confirmation;
    const bool is_lone = sk_confirmation_is_lone(confirmation);
    if (confirmation->repeat != SK_REPEAT_DUE || (is_lone && self->evaluator.load->under_way > 0))
        return SK_OK;
    sk_request request = {confirmation->asked.number, .genes = confirmation->asked.genes,
                          .is_repeat = true};
    if (is_lone)
        request.rank = 1 + confirmation->lone_repeats * (self->evaluator.plan->ranks - 1) /
                               (SK_LONE_REPEATS - 1);
    SK_TRY(sk_evaluator_submit(self->evaluator.inner, &request, err));
    confirmation->repeat = request.is_declined ? SK_REPEAT_DUE : SK_REPEAT_UNDER_WAY;
    return SK_OK;
}

static sk_status submit(sk_evaluator *evaluator, sk_request *request, sk_error *err) {
    confirmer *self = (confirmer *)evaluator;
    SK_TRY(submit_repeat(self, err));
    request->is_declined =
        self->confirmation.repeat == SK_REPEAT_DUE || sk_confirmation_is_lone(&self->confirmation);
    return request->is_declined ? SK_OK : sk_evaluator_submit(evaluator->inner, request, err);
}

static sk_status take_repeat(confirmer *self, const sk_reply *reply, sk_error *err) {
    sk_confirmation *confirmation = &self->confirmation;
    const sk_listener *listener = self->evaluator.run->listener;
    const double first = *confirmation->asked.values;
    const char *advice = confirmation->at_once == 1
                             ? ""
                             : ". If the workers share a file outside problem.folder, other "
                               "answers are wrong too; give each its own, and start afresh";
    switch (sk_confirmation_take(confirmation, reply)) {
    case SK_UNDECIDED:
        break;
    case SK_CONFIRMED:
        return sk_log_confirm(self->log, reply->number, err);
    case SK_UNREPEATABLE:
        sk_note(listener,
                "warning: one point and seed gave %.10g, and later %.10g, so the best cannot be "
                "confirmed. If the workers are noisy, it may be a lucky draw%s",
                first, *reply->values, advice);
        break;
    case SK_CORRECTED:
        if (!self->has_noted_correction)
            sk_note(listener,
                    "warning: one point and seed gave %.10g, and then %.10g twice; %s marks such "
                    "answers as doubtful, and the search goes on without them%s",
                    first, *reply->values, self->log->journal.path, advice);
        self->has_noted_correction = true;
        SK_TRY(sk_log_correct(self->log, reply, err));
        self->segment->is_abandoned = true;
        break;
    case SK_DISTURBED:
        SK_TRY(sk_log_demand_turns(self->log, err));
        sk_confirmation_forget(confirmation);
        self->segment->is_abandoned = self->segment->restarts_run = true;
        break;
    }
    return SK_OK;
}

static sk_status poll(sk_evaluator *evaluator, double wait, sk_reply *reply, sk_error *err) {
    confirmer *self = (confirmer *)evaluator;
    if (wait > 0)
        SK_TRY(submit_repeat(self, err));
    SK_TRY(sk_evaluator_poll(evaluator->inner, wait, reply, err));
    if (reply->outcome >= SK_OUTCOMES)
        return SK_OK;
    if (reply->is_repeat) {
        SK_TRY(take_repeat(self, reply, err));
        reply->outcome = SK_NOTICE;
        return SK_OK;
    }
    const sk_candidate answer = offer(self, reply);
    if (reply->outcome == SK_ANSWERED)
        sk_confirmation_screen(&self->confirmation, &answer);
    return SK_OK;
}

sk_evaluator *sk_confirm_new(sk_evaluation_log *log) {
    static const sk_evaluator_calls calls = {
        submit, poll, .recall = recall, .confirm = confirm, .start = start, .begin = begin};
    confirmer *self = sk_evaluator_wrap((sk_evaluator *)log, &calls, sizeof *self);
    if (self)
        self->log = log;
    return (sk_evaluator *)self;
}
