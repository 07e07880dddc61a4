#include "evaluators/once/once.h"

#include "evaluators/code.h"
#include "evaluators/once/template.h"
#include "evaluators/workers/answer.h"
#include "evaluators/workers/stragglers.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>

enum { KEPT_BYTES = 1 << 20, SHOWN_BYTES = 300, MOST_KEPT_FOLDERS = 10 };

static const double seconds_to_end = 0.5; /* after SIGTERM */

/* A worker is a place for one process at a time. It is idle while it has none. */
typedef struct {
    sk_process process;
    sk_folder_mirror folder;
    sk_text output, errors; /* the end of each */
    uint64_t number;
    double start, told_at; /* the second is when it was told to end; or 0 */
    double limit;          /* on its seconds, when it was told */
    bool is_straggler;
} worker;

typedef struct {
    sk_evaluator evaluator;
    sk_worker_load load;
    const sk_black_box *box;
    sk_spawner spawner;
    sk_once_files files;
    worker *workers;
    struct pollfd *watched; /* each worker's output and errors */
    uint32_t latest;        /* the worker that gave the last reply */
    uint32_t kept_folders;
    sk_durations durations;
    bool has_noted_overdue;
} once;

static sk_status launch(once *self, uint32_t index, json_t *values, sk_arena *arena,
                        sk_error *err) {
    worker *one = &self->workers[index];
    const char **words = SK_NEW(arena, const char *, self->files.run->count + 1), **next = words;
    if (!words || !values)
        return SK_NO_MEMORY(err);
    SK_EACH_CHILD (word, self->files.run) {
        sk_text filled = {0};
        const sk_status status = sk_template_fill(word->text, values, NULL, &filled, err);
        if (!(*next++ = sk_text_keep(&filled, arena)))
            return SK_NO_MEMORY(err);
        SK_TRY(status);
    }
    SK_TRY(sk_once_files_copy(&self->files, values, &one->folder, err));
    SK_TRY(sk_spawner_start(&self->spawner, index, words, one->folder.path, &one->process, err));
    sk_process_hang_up(&one->process);
    return SK_OK;
}

static void clear(worker *one) {
    sk_mirror_discard(&one->folder);
    sk_text_free(&one->output);
    sk_text_free(&one->errors);
}

static sk_status submit(sk_evaluator *evaluator, sk_request *request, sk_error *err) {
    once *self = (once *)evaluator;
    worker *one = self->workers;
    while (one->process.id)
        one++;
    *one = (worker){.number = request->number};
    json_t *values = self->box->describe(self->box->problem, request->genes);
    sk_json_set(&values, "seed",
                json_integer(sk_evaluation_seed(evaluator->plan->seed, request->number)));
    sk_arena arena = {0};
    const sk_status status = launch(self, (uint32_t)(one - self->workers), values, &arena, err);
    one->start = sk_now();
    sk_arena_free(&arena);
    json_decref(values);
    if (status != SK_OK)
        clear(one);
    return status;
}

/* A line that has lost its start is marked, so that it is not taken for an answer. */
static void read_pipe(int *pipe, sk_text *text) {
    if (text->length > (size_t)2 * KEPT_BYTES) {
        memmove(text->data, text->data + text->length - KEPT_BYTES, KEPT_BYTES + 1);
        text->length = KEPT_BYTES;
        *text->data = '?';
    }
    sk_process_read(pipe, text, (size_t)4 * KEPT_BYTES);
}

static void listen(worker *one) {
    read_pipe(&one->process.output, &one->output);
    read_pipe(&one->process.errors, &one->errors);
}

/* The text's length without the blanks at its end. */
static size_t trimmed_length(const sk_text *text) {
    size_t length = text->length;
    while (length && strchr(" \t\r\n", text->data[length - 1]))
        length--;
    return length;
}

static sk_status read_last_line(const once *self, const sk_text *text, const char *source,
                                sk_reply *reply, sk_error *err) {
    const size_t end = trimmed_length(text);
    size_t start = end;
    while (start && text->data[start - 1] != '\n')
        start--;
    sk_text line = {0};
    sk_text_append(&line, sk_text_get(text) + start, end - start);
    sk_answer answer;
    sk_read_answer(self->box, sk_text_get(&line),
                   sk_evaluation_seed(self->evaluator.plan->seed, reply->number), false, &answer);
    memcpy(reply->values, answer.values, sizeof reply->values);
    memcpy(reply->outputs, answer.outputs, sizeof reply->outputs);
    const sk_status status = answer.kind == SK_VALUES
                                 ? SK_OK
                                 : SK_FAIL(err, SK_FAILED, "the last line of %s is '%.60s', but %s",
                                           source, sk_text_get(&line), answer.flaw.message);
    sk_text_free(&line);
    return status;
}

static sk_status read_answer(const once *self, const worker *one, sk_reply *reply, sk_error *err) {
    if (!self->files.answer)
        return read_last_line(self, &one->output, "the program's output", reply, err);
    sk_text text = {0};
    sk_status status =
        sk_once_files_read_answer(&self->files, &one->folder, KEPT_BYTES, &text, err);
    if (status == SK_OK)
        status = read_last_line(self, &text, self->files.answer->text, reply, err);
    sk_text_free(&text);
    return status;
}

static sk_reply_kind classify(const once *self, const worker *one, sk_exit exit, sk_reply *reply,
                              sk_error *what) {
    if (one->told_at)
        sk_error_set(what, "the program did not end in %g s", one->limit);
    else if (exit.signal)
        sk_error_set(what, "the program was killed by signal %d (%s)", exit.signal,
                     strsignal(exit.signal));
    else if (exit.status)
        sk_error_set(what, "the program ended with status %d", exit.status);
    else
        return read_answer(self, one, reply, what) == SK_OK ? SK_ANSWERED : SK_BAD_ANSWER;
    return one->told_at ? SK_TIMED_OUT : SK_CRASHED;
}

static void explain(once *self, const worker *one, const char *what, sk_reply *reply) {
    const uint32_t kept = self->kept_folders < MOST_KEPT_FOLDERS
                              ? sk_once_files_keep(&one->folder, &one->output, &one->errors)
                              : 0;
    char where[64] = "";
    if (kept)
        snprintf(where, sizeof where, "; its folder is kept as " SK_FAILURES_FOLDER "/%u", kept);
    self->kept_folders += kept > 0;
    const size_t end = trimmed_length(&one->errors), shown = SK_MIN(end, SHOWN_BYTES);
    snprintf(reply->message, sizeof reply->message, "%.300s%s%s%.*s", what, where,
             shown ? "; it said:\n" : "", (int)shown, sk_text_get(&one->errors) + end - shown);
}

/* Replies if the worker's process has ended, or has had its time. */
static void look_at(once *self, uint32_t index, sk_reply *reply) {
    worker *one = &self->workers[index];
    const double now = sk_now(), seconds = now - one->start,
                 timeout = self->spawner.settings.timeout,
                 limit = sk_time_limit(self->durations, timeout);
    sk_exit exit;
    const bool has_ended = sk_process_has_ended(&one->process, &exit);
    if (!has_ended && !one->told_at && limit > 0 && seconds > limit) {
        one->told_at = now;
        one->limit = limit;
        sk_signal_session(one->process.id, SIGTERM);
    }
    if (has_ended || (one->told_at && now > one->told_at + seconds_to_end)) {
        listen(one);
        sk_spawner_kill(&self->spawner, index, &one->process, 0);
        *reply = (sk_reply){one->number, .worker = index, .seconds = seconds};
        sk_error what;
        if ((reply->outcome = classify(self, one, exit, reply, &what)) != SK_ANSWERED)
            explain(self, one, what.message, reply);
        sk_durations_add(&self->durations, reply, seconds);
        clear(one);
    } else if (!one->is_straggler && sk_is_straggler(self->durations, timeout, seconds)) {
        one->is_straggler = true;
        *reply = (sk_reply){one->number, .outcome = SK_STRAGGLING};
    } else if (timeout == 0 && self->durations.longest > 0 &&
               seconds > 5 + 10 * self->durations.longest && !self->has_noted_overdue) {
        self->has_noted_overdue = true;
        *reply = (sk_reply){.outcome = SK_NOTICE};
        snprintf(reply->message, sizeof reply->message,
                 "warning: the evaluation in %.400s has run for %.0f s, and no other took over "
                 "%.2g s; %.100s",
                 one->folder.path, seconds, self->durations.longest,
                 sk_time_limit_advice(limit).message);
    }
}

/* A process's pipes close just before it ends, so one that has none is looked at again soon. */
static sk_status poll_workers(sk_evaluator *evaluator, double wait, sk_reply *reply,
                              sk_error *err) {
    (void)err;
    once *self = (once *)evaluator;
    const uint32_t count = self->load.workers;
    struct pollfd *watched = self->watched;
    for (const worker *one = self->workers; one < self->workers + count; one++) {
        *watched++ = (struct pollfd){one->process.id ? one->process.output : -1, POLLIN, 0};
        *watched++ = (struct pollfd){one->process.id ? one->process.errors : -1, POLLIN, 0};
        if (one->process.id && one->process.output < 0 && one->process.errors < 0)
            wait = sk_process_has_ended(&one->process, &(sk_exit){0}) ? 0 : SK_MIN(wait, 1e-3);
    }
    poll(self->watched, 2 * (nfds_t)count, (int)ceil(1e3 * wait));
    for (size_t i = 0; i < count; i++)
        if (self->watched[2 * i].revents | self->watched[2 * i + 1].revents)
            listen(&self->workers[i]);
    for (uint32_t step = 0; step < count && reply->outcome == SK_PENDING; step++)
        if (self->workers[self->latest = (self->latest + 1) % count].process.id)
            look_at(self, self->latest, reply);
    return SK_OK;
}

static sk_status cancel(sk_evaluator *evaluator, sk_error *err) {
    (void)err;
    once *self = (once *)evaluator;
    for (uint32_t i = 0; i < self->load.workers; i++)
        if (self->workers[i].process.id)
            sk_signal_session(self->workers[i].process.id, SIGTERM);
    const double deadline = sk_now() + seconds_to_end;
    for (uint32_t i = 0; i < self->load.workers; i++) {
        sk_spawner_kill(&self->spawner, i, &self->workers[i].process, deadline);
        clear(&self->workers[i]);
    }
    return SK_OK;
}

static sk_status start(sk_evaluator *evaluator, sk_error *err) {
    once *self = (once *)evaluator;
    const sk_run_view *run = evaluator->run;
    sk_arena *arena = evaluator->plan->job->arena;
    SK_TRY(sk_spawner_open(&self->spawner, evaluator, err));
    const char *slash = strrchr(run->output, '/');
    self->files.result = slash ? slash + 1 : run->output;
    self->workers = SK_NEW(arena, worker, self->spawner.count);
    self->watched = SK_NEW(arena, struct pollfd, 2 * (size_t)self->spawner.count);
    self->load.workers = self->workers && self->watched ? self->spawner.count : 0;
    sk_mirror_close_abandoned(self->files.folder);
    return sk_comm_agree(run->comm, self->load.workers ? SK_OK : SK_NO_MEMORY(err), err);
}

static void close_once(sk_evaluator *evaluator) {
    cancel(evaluator, NULL);
    sk_spawner_close(&((once *)evaluator)->spawner);
}

sk_evaluator *sk_once_new(sk_scoring_plan *plan, const sk_black_box *box,
                          sk_worker_settings settings, sk_once_files files) {
    static const sk_evaluator_calls calls = {
        submit, poll_workers, cancel, .claim = sk_code_claim, .start = start, .close = close_once};
    once *self = sk_evaluator_new(plan, &calls, sizeof *self);
    if (self) {
        self->evaluator.load = &self->load;
        self->box = box;
        self->spawner = sk_spawner_plan(plan, settings);
        self->files = files;
    }
    return (sk_evaluator *)self;
}
