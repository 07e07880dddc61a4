#include "evaluators/workers/workers.h"

#include "base/json.h"
#include "base/timeline.h"
#include "evaluators/code.h"
#include "evaluators/workers/folders.h"
#include "evaluators/workers/stragglers.h"
#include "evaluators/workers/worker.h"
#include "system/activity.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>

static const double seconds_to_end = 0.5; /* after SIGTERM */

typedef struct {
    sk_evaluator evaluator;
    sk_worker_load load;
    sk_spawner spawner;
    sk_worker_program program;
    sk_folders folders;
    bool writes_files; /* some worker may have */
    const char *clash; /* NULL, or the file for which the workers are about to move */
    sk_worker_state *workers, *end;
    sk_durations durations;
    uint32_t latest;        /* the worker that gave the last reply */
    struct pollfd *watched; /* each worker's input, output and errors; then the folder's events */
} pool;

static void ask_to_end(const sk_worker_state *one) {
    if (one->process.id)
        sk_signal_session(one->process.id, SIGTERM);
}

static void stop_worker(pool *self, sk_worker_state *one, double deadline) {
    sk_spawner_kill(&self->spawner, one->index, &one->process, deadline);
    sk_text_free(&one->output);
    sk_text_free(&one->errors);
    one->life = (sk_worker_life){0};
}

static sk_status start_worker(pool *self, sk_worker_state *one, sk_error *err) {
    return sk_spawner_start(&self->spawner, one->index, self->spawner.settings.program.words,
                            self->folders.places[one->index].mirror.path, &one->process, err);
}

static sk_status ask(pool *self, sk_worker_state *one, sk_error *err) {
    one->is_queued = self->clash || !sk_folders_take_turn(&self->folders, one->index);
    one->is_busy = !one->is_queued;
    one->attempt.next_look = sk_now() + 0.005;
    if (one->is_queued)
        return SK_OK;
    if (!one->process.id)
        SK_TRY(start_worker(self, one, err));
    sk_worker_ask(one, &self->program);
    return SK_OK;
}

static sk_status submit(sk_evaluator *evaluator, sk_request *request, sk_error *err) {
    pool *self = (pool *)evaluator;
    const sk_black_box *box = self->program.box;
    sk_worker_state *one = self->workers;
    while (one->is_busy || one->is_queued)
        one++;
    one->number = request->number;
    one->seed = sk_evaluation_seed(evaluator->plan->seed, request->number);
    json_t *point = box->describe(box->problem, request->genes);
    sk_json_set(&point, "seed", json_integer(one->seed));
    one->request.length = 0;
    sk_json_write(&one->request, point, 0);
    sk_text_add(&one->request, "\n");
    one->retries = 0;
    one->is_straggler = false;
    return one->request.failed ? SK_NO_MEMORY(err) : ask(self, one, err);
}

static void stop_busy(pool *self) {
    for (sk_worker_state *one = self->workers; one < self->end; one++)
        if (one->is_busy)
            ask_to_end(one);
    const double deadline = sk_now() + seconds_to_end;
    for (sk_worker_state *one = self->workers; one < self->end; one++) {
        if (one->is_busy)
            stop_worker(self, one, deadline);
        sk_folders_end_turn(&self->folders, one->index);
    }
}

/* Ends the idle workers' input, and gives them so long to end by themselves. Gives one that turns
 * out to have been out of step, or NULL. */
static const sk_worker_state *stop_idle(pool *self, double seconds) {
    const sk_worker_state *culprit = NULL;
    const double start = sk_now();
    for (sk_worker_state *one = self->workers; one < self->end; one++)
        if (one->process.id)
            sk_worker_hang_up(one, &self->program);
    for (sk_worker_state *one = self->workers; one < self->end; one++) {
        const double deadline = start + (one->life.has_presumed ? seconds : 1);
        for (bool has_ended = !one->process.id; !has_ended; poll(NULL, 0, !has_ended)) {
            has_ended = sk_process_has_ended(&one->process, &(sk_exit){0}) || sk_now() > deadline;
            sk_worker_listen(one, &self->program);
        }
        if (one->process.id && sk_worker_is_out_of_step(one, true))
            culprit = one;
        stop_worker(self, one, 0);
    }
    return culprit;
}

static sk_status ask_all_again(pool *self, sk_error *err) {
    for (sk_worker_state *one = self->workers; one < self->end; one++)
        if (one->is_busy)
            SK_TRY(ask(self, one, err));
    return SK_OK;
}

/* Gives each worker a folder of its own. If none has answered yet, that waits for those still at
 * work, so that any logs which a first evaluation creates in the job's folder are shared by all. */
static sk_status move_apart(pool *self, sk_worker_state *one, sk_error *err) {
    bool others_work = false;
    for (const sk_worker_state *other = self->workers; other < self->end; other++)
        others_work |= other != one && other->is_busy;
    if (others_work && !self->program.has_answered) {
        stop_worker(self, one, 0);
        sk_folders_end_turn(&self->folders, one->index);
        return ask(self, one, err);
    }
    stop_busy(self);
    stop_idle(self, 1);
    SK_TRY(sk_folders_move(&self->folders, err));
    sk_worker_note(&self->program, SK_OWN_FOLDERS,
                   "the workers write and read %.100s, so each now has a folder of its own, such "
                   "as %.300s; their files come back when the run ends",
                   self->clash, self->folders.places->mirror.path);
    self->clash = NULL;
    return ask_all_again(self, err);
}

static sk_status take_turns(pool *self, sk_error *err) {
    stop_busy(self);
    return ask_all_again(self, err);
}

/* Other programs may use the folder too, so changes there matter only if the workers write files,
 * or if one has crashed, perhaps on another's file. A worker is taken to write files unless the
 * kernel's count of its bytes is exactly what it has written to Skerry. */
static bool may_have_clashed(pool *self, const sk_worker_state *one, bool has_crashed) {
    sk_scratch *scratch = &self->folders.scratch;
    sk_scratch_listen(scratch);
    if (scratch->touched && !self->writes_files) {
        const uint64_t written = sk_bytes_written_by(&one->process);
        self->writes_files = written == UINT64_MAX || written != one->life.known_bytes;
    }
    return self->writes_files || has_crashed;
}

/* Says whether it has replied that a busy worker has become a straggler. */
static bool name_straggler(const pool *self, sk_worker_state *one, sk_reply *reply) {
    if (one->is_straggler || one->attempt.answers ||
        !sk_is_straggler(self->durations, self->spawner.settings.timeout,
                         sk_now() - one->attempt.read_at))
        return false;
    *reply = (sk_reply){one->number, .outcome = SK_STRAGGLING};
    return one->is_straggler = true;
}

static sk_status look_at(pool *self, sk_worker_state *one, sk_reply *reply, bool *ended,
                         sk_error *err) {
    if (one->is_queued)
        return ask(self, one, err);
    const sk_worker_step step = sk_worker_look(one, &self->program, reply);
    *ended = reply->outcome == SK_OUT_OF_STEP ||
             (step.next == SK_STILL_WORKING && name_straggler(self, one, reply));
    if (*ended || step.next == SK_STILL_WORKING)
        return SK_OK;
    sk_folders *folders = &self->folders;
    if (may_have_clashed(self, one, reply->outcome == SK_CRASHED) || self->clash) {
        sk_scratch_review(&folders->scratch,
                          step.next == SK_HAS_REPLY && reply->outcome != SK_ANSWERED);
        if ((self->clash = sk_folders_clash(folders)))
            return move_apart(self, one, err);
        if (sk_folders_clash_by_path(folders, one->index, one->attempt.start))
            return take_turns(self, err);
    }
    folders->is_settled = true;
    sk_folders_end_turn(folders, one->index);
    if (folders->needs_turns)
        sk_worker_note(&self->program, SK_TAKING_TURNS,
                       "warning: the workers all write %.200s by its full path, so they take "
                       "turns. Use a relative path; or if sharing it is safe, list it in "
                       "problem.shared",
                       folders->needs_turns);
    if (step.must_end) {
        ask_to_end(one);
        stop_worker(self, one, sk_now() + seconds_to_end);
    }
    one->retries += step.next == SK_ASK_AGAIN;
    if (step.next == SK_ASK_AGAIN)
        return ask(self, one, err);
    sk_durations_add(&self->durations, reply, one->attempt.heard_at - one->attempt.read_at);
    self->program.timeout = sk_time_limit(self->durations, self->spawner.settings.timeout);
    one->is_busy = false;
    *ended = true;
    return SK_OK;
}

static void await_news(pool *self, double wait) {
    const double now = sk_now();
    struct pollfd *watched = self->watched;
    for (sk_worker_state *one = self->workers; one < self->end; one++) {
        const bool is_sending =
            one->is_busy && !one->attempt.is_held && one->attempt.sent < one->request.length;
        *watched++ = (struct pollfd){is_sending ? one->process.input : -1, POLLOUT, 0};
        *watched++ = (struct pollfd){one->is_busy ? one->process.output : -1, POLLIN, 0};
        *watched++ = (struct pollfd){one->process.id ? one->process.errors : -1, POLLIN, 0};
        if (one->is_busy || one->is_queued)
            wait = SK_MIN(wait, SK_MAX(one->attempt.next_look - now, 0));
    }
    *watched = (struct pollfd){self->folders.scratch.notifier, POLLIN, 0};
    const struct timespec time = {(time_t)wait, (long)(1e9 * (wait - floor(wait)))};
    if (ppoll(self->watched, 3 * (size_t)self->load.workers + 1, &time, NULL) <= 0)
        return;
    if (watched->revents)
        sk_scratch_listen(&self->folders.scratch);
    for (sk_worker_state *one = self->workers; one < self->end; one++) {
        watched = self->watched + 3 * (size_t)one->index;
        if (watched[0].revents)
            sk_worker_send(one, &self->program);
        if (watched[1].revents | watched[2].revents)
            sk_worker_listen(one, &self->program);
    }
}

/* The workers are looked at in rotation, so that a quick one cannot starve the others. */
static sk_status poll_workers(sk_evaluator *evaluator, double wait, sk_reply *reply,
                              sk_error *err) {
    pool *self = (pool *)evaluator;
    if (*self->program.notice.message) {
        *reply = self->program.notice;
        *self->program.notice.message = '\0';
        return SK_OK;
    }
    await_news(self, wait);
    const double now = sk_now();
    bool ended = false;
    for (uint32_t step = 0; step < self->load.workers && !ended; step++) {
        self->latest = (self->latest + 1) % self->load.workers;
        sk_worker_state *one = &self->workers[self->latest];
        if ((one->is_busy || one->is_queued) && now >= one->attempt.next_look)
            SK_TRY(look_at(self, one, reply, &ended, err));
    }
    reply->outcome = ended ? reply->outcome : SK_PENDING;
    return SK_OK;
}

static sk_status cancel(sk_evaluator *evaluator, sk_error *err) {
    (void)err;
    pool *self = (pool *)evaluator;
    stop_busy(self);
    for (sk_worker_state *one = self->workers; one < self->end; one++)
        one->is_busy = one->is_queued = false;
    self->clash = NULL;
    return SK_OK;
}

/* A worker that is a line ahead still owes its last answer. */
static sk_status finish(sk_evaluator *evaluator, sk_ending ending, sk_error *err) {
    pool *self = (pool *)evaluator;
    const bool is_hurried = ending == SK_BY_SIGNAL || ending == SK_BY_TIME;
    const sk_worker_state *culprit =
        stop_idle(self, 1 + (is_hurried ? 0 : 2 * self->program.longest));
    if (culprit)
        sk_worker_explain(culprit, &self->program, err);
    return sk_comm_agree(evaluator->run->comm, culprit ? SK_FAILED : SK_OK, err);
}

/* The job's patterns, one for the log, and then NULL. */
static const char *const *shared_patterns(const pool *self, sk_arena *arena) {
    const sk_node *list = self->spawner.settings.shared;
    const char *output = self->evaluator.run->output, *slash = strrchr(output, '/');
    const char **patterns = SK_NEW(arena, const char *, (list ? list->count : 0) + 2),
               **next = patterns;
    if (!patterns)
        return NULL;
    for (const sk_node *name = list ? list->first : NULL; name; name = name->next)
        *next++ = name->text;
    sk_text log = {0};
    sk_text_add(&log, "%s.log*", slash ? slash + 1 : output);
    return (*next = sk_text_keep(&log, arena)) ? patterns : NULL;
}

static sk_status start_all(pool *self, sk_error *err) {
    const sk_run_view *run = self->evaluator.run;
    sk_arena *arena = self->evaluator.plan->job->arena;
    const sk_program *program = &self->spawner.settings.program;
    const uint32_t count = self->spawner.count;
    sk_worker_state *workers = SK_NEW(arena, sk_worker_state, count);
    sk_worker_folder *places = SK_NEW(arena, sk_worker_folder, count);
    const char *const *shared = shared_patterns(self, arena);
    const char *code = sk_code_text(program->words, program->folder, arena);
    self->watched = SK_NEW(arena, struct pollfd, 3 * (size_t)count + 1);
    if (!workers || !places || !shared || !code || !self->watched)
        return SK_NO_MEMORY(err);
    self->program.rank = run->comm->rank;
    self->load.workers = count;
    self->workers = workers;
    self->end = workers + count;
    for (uint32_t i = 0; i < count; i++)
        workers[i].index = i;
    sk_folders_open(&self->folders, program->folder, shared, places, count, run->comm->rank,
                    run->comm->size);
    self->folders.code = code;
    if (sk_folders_clash(&self->folders))
        SK_TRY(sk_folders_move(&self->folders, err));
    for (sk_worker_state *one = self->workers; one < self->end; one++)
        if (start_worker(self, one, err) != SK_OK)
            return SK_BAD_INPUT;
    return SK_OK;
}

static sk_status start(sk_evaluator *evaluator, sk_error *err) {
    pool *self = (pool *)evaluator;
    SK_TRY(sk_spawner_open(&self->spawner, evaluator, err));
    return sk_comm_agree(evaluator->run->comm, start_all(self, err), err);
}

/* Idle workers get a second to end by themselves. */
static void close_workers(sk_evaluator *evaluator) {
    pool *self = (pool *)evaluator;
    if (self->workers) {
        stop_idle(self, 1);
        for (sk_worker_state *one = self->workers; one < self->end; one++)
            sk_text_free(&one->request);
        sk_folders_close(&self->folders);
    }
    sk_spawner_close(&self->spawner);
}

sk_evaluator *sk_workers_new(sk_scoring_plan *plan, const sk_black_box *box,
                             sk_worker_settings settings) {
    static const sk_evaluator_calls calls = {
        submit,           poll_workers,          cancel, .claim = sk_code_claim, .start = start,
        .finish = finish, .close = close_workers};
    pool *self = sk_evaluator_new(plan, &calls, sizeof *self);
    if (self) {
        self->evaluator.load = &self->load;
        self->spawner = sk_spawner_plan(plan, settings);
        self->program = (sk_worker_program){box, .timeout = settings.timeout, .patience = 1};
    }
    return (sk_evaluator *)self;
}
