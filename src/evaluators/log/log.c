#include "evaluators/log/log.h"

#include "base/json.h"
#include "evaluators/code.h"
#include "record/migrations/migrations.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

/* So many failures in a row, and three generations' worth, stop a run that has had answers. One
 * that has had none stops at the end of its first generation, unless that is so small that its
 * failures may be chance. */
enum { MOST_FAILING = 300, LEAST_FAILING = 12 };

/* Ties a line to the job and the point, wherever the job's folder is. It is never 0. */
static uint64_t key_of(const sk_evaluation_log *self, uint64_t identity, uint64_t number,
                       const uint32_t *genes) {
    return sk_hash_bytes(genes, sk_point_bytes(self->evaluator.plan), identity + number) | 1;
}

static sk_journal_origin origin_of(const sk_evaluation_log *self) {
    const sk_scoring_plan *plan = self->evaluator.plan;
    const uint32_t shape[] = {plan->demes, plan->size};
    return (sk_journal_origin){sk_hash_bytes(shape, sizeof shape, self->identity),
                               sk_code_now(plan),
                               {(int)plan->demes, (int)plan->size, (int)plan->interval}};
}

static const char *path_beside(const sk_evaluation_log *self, const char *result,
                               const char *suffix) {
    sk_text path = {0};
    sk_text_add(&path, "%s%s", result, suffix);
    return sk_text_keep(&path, self->evaluator.plan->job->arena);
}

static sk_status claim(sk_evaluator *evaluator, bool *is_replacing, sk_error *err) {
    sk_evaluation_log *self = (sk_evaluation_log *)evaluator;
    const sk_run_view *run = evaluator->run;
    sk_arena *arena = evaluator->plan->job->arena;
    self->final_path = path_beside(self, run->output, ".log");
    self->provisional_path = path_beside(self, run->output, ".log.new");
    self->best_genes = sk_arena_alloc(arena, sk_point_bytes(evaluator->plan), 1);
    if (!self->final_path || !self->provisional_path || !self->best_genes)
        return SK_NO_MEMORY(err);
    if (run->resume) {
        const sk_journal_origin forced = sk_journal_read_origin(self->provisional_path, arena);
        *is_replacing = forced.code && forced.job == origin_of(self).job &&
                        sk_code_check(evaluator, forced.code, err) == SK_OK;
    } else {
        *is_replacing |= run->force && access(self->final_path, F_OK) == 0;
    }
    self->journal.path = *is_replacing ? self->provisional_path : self->final_path;
    if (run->resume && *is_replacing)
        sk_note(run->listener, "going on with the run that --force began");
    if (!run->resume || *is_replacing)
        return SK_OK;
    SK_TRY(sk_evaluator_claim(evaluator->inner, is_replacing, err));
    return sk_code_check(evaluator, sk_journal_read_origin(self->final_path, arena).code, err);
}

static sk_status open_journal(sk_evaluation_log *self, sk_journal_mode mode, uint32_t generations,
                              sk_error *err) {
    const sk_scoring_plan *plan = self->evaluator.plan;
    self->journal =
        (sk_journal){self->journal.path,
                     origin_of(self),
                     .demes = plan->demes,
                     .size = plan->size,
                     .values = self->box->goals.objectives + self->box->goals.constraints,
                     .first = (uint64_t)generations * sk_population_size(plan)};
    self->failing = 0;
    self->best = HUGE_VAL;
    return sk_journal_open(&self->journal, mode, err);
}

static sk_status start(sk_evaluator *evaluator, sk_error *err) {
    sk_evaluation_log *self = (sk_evaluation_log *)evaluator;
    const sk_run_view *run = evaluator->run;
    SK_TRY(sk_evaluator_start(evaluator->inner, err));
    self->former_identity =
        sk_former_log_identity(evaluator->plan->job, run->stored_job, evaluator->plan->seed);
    const sk_journal_mode mode = run->resume  ? SK_JOURNAL_CONTINUE
                                 : run->force ? SK_JOURNAL_REPLACE
                                              : SK_JOURNAL_NEW;
    SK_TRY(sk_comm_agree(
        run->comm, run->comm->rank == 0 ? open_journal(self, mode, run->generations, err) : SK_OK,
        err));
    const uint32_t workers = evaluator->load->workers;
    sk_note(run->listener, "%u worker%s; evaluations are logged in %s", workers, sk_plural(workers),
            self->journal.path);
    return SK_OK;
}

static sk_status begin(sk_evaluator *evaluator, sk_segment *segment, sk_error *err) {
    sk_evaluation_log *self = (sk_evaluation_log *)evaluator;
    self->segment = segment;
    sk_journal_advance(&self->journal,
                       (uint64_t)segment->schedule.start * sk_population_size(evaluator->plan));
    return sk_evaluator_begin(evaluator->inner, segment, err);
}

static void keep_if_best(sk_evaluation_log *self, const sk_reply *reply) {
    double objectives[SK_MOST_OBJECTIVES] = {0};
    sk_weigh_values(self->box->goals, reply->values, objectives);
    if (objectives[0] >= self->best)
        return;
    self->best = objectives[0];
    memcpy(self->best_genes, reply->genes, sk_point_bytes(self->evaluator.plan));
}

static bool recall(sk_evaluator *evaluator, const sk_request *request, sk_reply *reply) {
    sk_evaluation_log *self = (sk_evaluation_log *)evaluator;
    const uint64_t number = request->number;
    if (sk_journal_recall(&self->journal, number,
                          key_of(self, self->identity, number, request->genes), reply) ||
        sk_journal_recall(&self->journal, number,
                          key_of(self, self->former_identity, number, request->genes), reply)) {
        reply->genes = request->genes;
        keep_if_best(self, reply);
        self->reused += !request->is_replayed;
        return true;
    }
    /* After a new answer, what differs may rest on an earlier start's guess that it would fail. */
    if (!request->is_replayed && !self->has_added && !self->has_noted_another_job &&
        sk_journal_has(&self->journal, number)) {
        self->has_noted_another_job = true;
        sk_note(evaluator->run->listener,
                "warning: %s has evaluations of another job, which are not used",
                self->journal.path);
    }
    return sk_evaluator_recall(evaluator->inner, request, reply);
}

static bool all_fail(const sk_evaluation_log *self) {
    const uint64_t all = sk_population_size(self->evaluator.plan);
    return self->failing >= (self->journal.outcomes[SK_ANSWERED] ? SK_MAX(3 * all, MOST_FAILING)
                                                                 : SK_MAX(all, LEAST_FAILING));
}

/* Failures are often quicker than answers, so before the run ends for them, all that is under way
 * must have ended too. */
static sk_status submit(sk_evaluator *evaluator, sk_request *request, sk_error *err) {
    const sk_evaluation_log *self = (const sk_evaluation_log *)evaluator;
    request->is_declined = evaluator->load->under_way > 0 &&
                           (self->journal.needs_turns || (all_fail(self) && !request->is_repeat));
    return request->is_declined ? SK_OK : sk_evaluator_submit(evaluator->inner, request, err);
}

static sk_status give_up(sk_evaluation_log *self, sk_error *err) {
    sk_journal_excuse(&self->journal);
    return SK_FAIL(err, SK_FAILED, "%s %u evaluations have failed, as %s shows. In the last, %s",
                   self->journal.outcomes[SK_ANSWERED] ? "the last" : "all", self->failing,
                   self->journal.path, self->last_failure.message);
}

static sk_status count_failure(sk_evaluation_log *self, const sk_reply *reply, sk_error *err) {
    self->failing++;
    sk_error_set(&self->last_failure, "%s", reply->message);
    if (all_fail(self) && self->evaluator.load->under_way == 0)
        return give_up(self, err);
    if (!(self->noted >> reply->outcome & 1))
        sk_note(self->evaluator.run->listener,
                "warning: an evaluation scores worst, as will others like it, which only %s will "
                "show: %s",
                self->journal.path, reply->message);
    self->noted |= 1u << reply->outcome;
    return SK_OK;
}

static sk_status add_line(sk_evaluation_log *self, const sk_reply *reply, sk_error *err) {
    self->has_added = true;
    SK_TRY(sk_journal_abandon(&self->journal, reply->number, err));
    return sk_journal_add(&self->journal, reply,
                          key_of(self, self->identity, reply->number, reply->genes),
                          sk_evaluation_seed(self->evaluator.plan->seed, reply->number),
                          self->box->describe(self->box->problem, reply->genes), err);
}

/* For the failure in `err`, which puts all of this start's answers in doubt, and so its checkpoint
 * too. The log still has those of earlier starts, from which a resumed run can replay. */
static sk_status retract(sk_evaluation_log *self, sk_error *err) {
    self->best = HUGE_VAL;
    SK_TRY(sk_journal_retract(&self->journal, err));
    SK_TRY(self->evaluator.run->discard_checkpoint(self->evaluator.run, err));
    return SK_FAIL(err, SK_FAILED, "%s. This start's answers are marked as doubtful in %s",
                   err->message, self->journal.path);
}

static sk_status poll(sk_evaluator *evaluator, double wait, sk_reply *reply, sk_error *err) {
    sk_evaluation_log *self = (sk_evaluation_log *)evaluator;
    SK_TRY(sk_evaluator_poll(evaluator->inner, wait, reply, err));
    if (reply->outcome == SK_OUT_OF_STEP) {
        sk_error_set(err, "%s", reply->message);
        return retract(self, err);
    }
    if (reply->outcome >= SK_OUTCOMES || reply->is_repeat || self->is_paused)
        return SK_OK;
    SK_TRY(add_line(self, reply, err));
    if (reply->outcome != SK_ANSWERED)
        return count_failure(self, reply, err);
    self->failing = 0;
    keep_if_best(self, reply);
    return SK_OK;
}

sk_status sk_log_confirm(sk_evaluation_log *self, uint64_t number, sk_error *err) {
    return sk_journal_settle(&self->journal, number, true, err);
}

sk_status sk_log_correct(sk_evaluation_log *self, const sk_reply *reply, sk_error *err) {
    sk_reply confirmed = *reply;
    confirmed.is_confirmed = true;
    self->best = HUGE_VAL;
    SK_TRY(sk_journal_settle(&self->journal, reply->number, false, err));
    return add_line(self, &confirmed, err);
}

sk_status sk_log_demand_turns(sk_evaluation_log *self, sk_error *err) {
    SK_TRY(self->evaluator.run->discard_checkpoint(self->evaluator.run, err));
    SK_TRY(sk_journal_demand_turns(&self->journal, err));
    sk_journal_close(&self->journal);
    return open_journal(self, SK_JOURNAL_CONTINUE, 0, err);
}

/* Without its first generation a run has no result, and only the log is left of it. */
static sk_status cancel(sk_evaluator *evaluator, sk_error *err) {
    const sk_evaluation_log *self = (const sk_evaluation_log *)evaluator;
    const sk_segment *segment = self->segment;
    const double silence = sk_now() - evaluator->load->answered_at;
    SK_TRY(sk_evaluator_cancel(evaluator->inner, err));
    if (!segment->is_abandoned || segment->schedule.start > 0 || segment->closed_by != SK_BY_TIME)
        return SK_OK;
    return SK_FAIL(err, SK_FAILED,
                   "stop.time has passed in the first generation, and no worker has answered for "
                   "%.0f s, so there is no result. Raise it, or set problem.timeout; --resume uses "
                   "the %llu answers in %s",
                   silence, (unsigned long long)self->journal.outcomes[SK_ANSWERED],
                   self->journal.path);
}

/* A short run may end before it has had LEAST_FAILING failures. */
static sk_status finish(sk_evaluator *evaluator, sk_ending ending, sk_error *err) {
    sk_evaluation_log *self = (sk_evaluation_log *)evaluator;
    const sk_comm *comm = evaluator->run->comm;
    const sk_status status = sk_evaluator_finish(evaluator->inner, ending, err);
    if (status != SK_OK)
        return comm->rank == 0 ? retract(self, err) : status;
    const bool has_only_failed =
        self->failing > 0 && self->journal.outcomes[SK_ANSWERED] == 0 && ending != SK_BY_SIGNAL;
    return sk_comm_agree(comm, has_only_failed ? give_up(self, err) : SK_OK, err);
}

static void report(sk_evaluator *evaluator, uint64_t evaluations, sk_values *values) {
    const sk_evaluation_log *self = (const sk_evaluation_log *)evaluator;
    const uint64_t *outcomes = self->journal.outcomes;
    const sk_measures counts = {6,
                                {{"abandoned", (double)self->journal.abandoned},
                                 {"answered", (double)outcomes[SK_ANSWERED]},
                                 {"bad_answers", (double)outcomes[SK_BAD_ANSWER]},
                                 {"crashes", (double)outcomes[SK_CRASHED]},
                                 {"reused", (double)self->reused},
                                 {"timeouts", (double)outcomes[SK_TIMED_OUT]}}};
    if (values)
        sk_values_put_measures(values, "workers", &counts);
    sk_evaluator_report(evaluator->inner, evaluations, values);
}

static sk_status set_aside(sk_evaluator *evaluator, const char *path, bool has_result,
                           sk_error *err) {
    const sk_evaluation_log *self = (const sk_evaluation_log *)evaluator;
    const char *kept = path_beside(self, path, ".log");
    if (!kept)
        return SK_NO_MEMORY(err);
    if (rename(self->final_path, kept) != 0 && errno != ENOENT)
        return SK_FAIL(err, SK_FAILED, "cannot keep the earlier log as %s: %s", kept,
                       strerror(errno));
    if (!has_result)
        sk_note(evaluator->run->listener, "the earlier run's log is kept as %s", kept);
    return SK_OK;
}

/* A provisional log that is not this run's is of a forced run that has been abandoned. */
static sk_status saved(sk_evaluator *evaluator, sk_error *err) {
    sk_evaluation_log *self = (sk_evaluation_log *)evaluator;
    if (self->journal.path == self->final_path)
        unlink(self->provisional_path);
    else if (rename(self->provisional_path, self->final_path) != 0)
        return SK_FAIL(err, SK_FAILED, "cannot rename %s to %s: %s", self->provisional_path,
                       self->final_path, strerror(errno));
    self->journal.path = self->final_path;
    return SK_OK;
}

static void mention_best(const sk_evaluation_log *self) {
    const sk_black_box *box = self->box;
    if (box->goals.objectives > 1 || self->best >= *self->evaluator.run->best)
        return;
    const char *solution = sk_json_text(box->describe(box->problem, self->best_genes),
                                        self->evaluator.plan->job->arena);
    sk_note(self->evaluator.run->listener,
            "the best in %s is of a generation that was abandoned, or is not finished and "
            "confirmed, and so not in "
            "the result: %s %.16g at %.600s",
            self->journal.path, box->objective_names[0],
            box->goals.maximised ? 0 - self->best : self->best, solution ? solution : "");
}

static void close_log(sk_evaluator *evaluator) {
    sk_evaluation_log *self = (sk_evaluation_log *)evaluator;
    if (self->journal.file)
        mention_best(self);
    sk_evaluator_close(evaluator->inner);
    sk_journal_close(&self->journal);
}

sk_status sk_log_inherit_islands(sk_job *job, sk_error *err) {
    static const char *const paths[] = {"islands.demes", "islands.size", "islands.interval"};
    if (!job->unsaved)
        return SK_OK;
    const char *path = SK_TRY_ALLOC(sk_arena_format(job->arena, "%s.log", job->unsaved), err);
    const sk_journal_origin origin = sk_journal_read_origin(path, job->arena);
    for (size_t i = 0; i < SK_LENGTH(paths) && origin.islands[i]; i++) {
        char count[16];
        snprintf(count, sizeof count, "%d", origin.islands[i]);
        SK_TRY(sk_job_suggest(job, paths[i], count, err));
    }
    return SK_OK;
}

sk_evaluation_log *sk_log_new(sk_evaluator *inner, const sk_black_box *box) {
    static const sk_evaluator_calls calls = {submit,           poll,
                                             cancel,           .recall = recall,
                                             .claim = claim,   .start = start,
                                             .begin = begin,   .finish = finish,
                                             .report = report, .set_aside = set_aside,
                                             .saved = saved,   .close = close_log};
    sk_evaluation_log *self = sk_evaluator_wrap(inner, &calls, sizeof *self);
    if (self) {
        self->box = box;
        self->identity = sk_hash_bytes(box->identity, strlen(box->identity), inner->plan->seed);
    }
    return self;
}
