#include "evaluators/workers/worker.h"

#include "base/timeline.h"
#include "evaluators/workers/stragglers.h"
#include "system/activity.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>

enum { MOST_LINE_BYTES = 1 << 20, KEPT_ERROR_BYTES = 400 };

/* The longest waits: for a new worker to begin reading, unless the time-out is longer; before its
 * first request is sent anyway; for a worker that has never been seen to read again to do so; and
 * for an answer that follows text. */
static const double seconds_to_start = 5, seconds_to_hold = 3, seconds_to_show = 10,
                    seconds_after_text = 1;
/* A worker that rests for so long without an answer is waiting for more input. */
static const double seconds_at_rest = 0.2;
/* The user is told of a worker that has not answered for so long, by what it seems to be doing. */
static const double seconds_stuck = 5, seconds_silent = 15, seconds_running = 30;

static const sk_worker_step still_working = {SK_STILL_WORKING, false};

void sk_worker_note(sk_worker_program *program, sk_notice matter, const char *format, ...) {
    if (program->noted >> matter & 1 || *program->notice.message)
        return;
    program->noted |= 1u << matter;
    program->notice = (sk_reply){matter, .outcome = SK_NOTICE};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(program->notice.message, sizeof program->notice.message, format, arguments);
    va_end(arguments);
}

static bool has_not_read(const sk_worker_state *self) {
    return sk_process_unread(&self->process) >= self->attempt.sent;
}

static void take_line(sk_worker_state *self, sk_worker_program *program, const char *line,
                      bool is_early) {
    sk_attempt *attempt = &self->attempt;
    sk_answer answer;
    sk_read_answer(program->box, line, self->seed, program->names_goals, &answer);
    const bool is_answer = answer.kind >= SK_NOT_FINITE;
    const bool is_surplus =
        answer.kind == SK_OTHER_SEED || (is_answer && (is_early || attempt->answers > 0));
    self->life.has_surplus |= is_surplus && self->life.has_presumed;
    if (answer.kind == SK_BLANK_LINE) {
        attempt->blank_lines += !is_early;
    } else if (is_early || attempt->answer.repeats_seed) {
        if (is_answer && self->is_busy)
            sk_worker_note(program, SK_STRAY_LINE,
                           "worker %u of rank %u printed '%.60s' when no answer was due, which is "
                           "ignored; print such lines to standard error",
                           self->index, program->rank, line);
    } else if (is_answer || attempt->answers == 0) {
        program->reads_ahead |= is_answer && attempt->was_reading;
        *(is_answer ? &attempt->answers : &attempt->other_lines) += 1;
        attempt->answer = answer;
        memcpy(attempt->lines[1], attempt->lines[0], sizeof *attempt->lines);
        snprintf(attempt->lines[0], sizeof *attempt->lines, "%s", line);
    } else {
        attempt->other_lines++;
    }
}

/* Takes any output after the last newline as one more line. */
static void take_rest(sk_worker_state *self, sk_worker_program *program) {
    if (self->output.length)
        take_line(self, program, self->output.data, false);
    self->output.length = 0;
}

static void keep_last_errors(sk_text *errors) {
    if (errors->length <= KEPT_ERROR_BYTES)
        return;
    const char *from = errors->data + errors->length - KEPT_ERROR_BYTES;
    while ((*from & 0xC0) == 0x80) /* within a character */
        from++;
    errors->length -= (size_t)(from - errors->data);
    memmove(errors->data, from, errors->length + 1);
}

/* What is read while the request is still unread was printed before it. */
void sk_worker_listen(sk_worker_state *self, sk_worker_program *program) {
    sk_text *output = &self->output;
    const size_t had = output->length, had_errors = self->errors.length;
    sk_process_read(&self->process.output, output, MOST_LINE_BYTES);
    sk_process_read(&self->process.errors, &self->errors, MOST_LINE_BYTES);
    self->life.known_bytes += output->length - had + self->errors.length - had_errors;
    keep_last_errors(&self->errors);
    if (output->length == had)
        return;
    const bool is_early = (!self->is_busy && !self->attempt.is_hung_up) || has_not_read(self);
    char *line = output->data;
    for (char *end; (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        take_line(self, program, line, is_early);
    }
    output->length = is_early ? 0 : output->length - (size_t)(line - output->data);
    memmove(output->data, line, output->length);
    output->data[output->length] = '\0';
    self->attempt.heard_at = self->attempt.next_look = self->attempt.next_probe = sk_now();
}

void sk_worker_send(sk_worker_state *self, const sk_worker_program *program) {
    sk_attempt *attempt = &self->attempt;
    attempt->sent += sk_process_write(&self->process, self->request.data + attempt->sent,
                                      self->request.length - attempt->sent);
    if (program->needs_end_of_input && attempt->sent == self->request.length) {
        sk_process_hang_up(&self->process);
        attempt->is_hung_up = true;
    }
}

void sk_worker_ask(sk_worker_state *self, sk_worker_program *program) {
    const double now = sk_now();
    self->attempt = (sk_attempt){.is_held = !self->life.has_answered,
                                 .start = now,
                                 .read_at = now,
                                 .heard_at = now,
                                 .next_look = now + (self->life.has_answered ? 0.01 : 0)};
    self->life.requests++;
    sk_worker_listen(self, program);
    self->output.length = 0;
    if (!self->attempt.is_held)
        sk_worker_send(self, program);
}

void sk_worker_hang_up(sk_worker_state *self, sk_worker_program *program) {
    sk_worker_listen(self, program);
    self->attempt = (sk_attempt){.sent = SIZE_MAX, .is_hung_up = true};
    sk_process_hang_up(&self->process);
}

/* If about as many answers come at once as there have been requests, the worker's buffer was never
 * flushed, and the lines that were taken for its answers were something else. */
bool sk_worker_is_out_of_step(const sk_worker_state *self, bool has_ended) {
    const uint32_t answers = self->attempt.answers, requests = self->life.requests;
    return self->life.has_surplus || (has_ended && self->life.has_presumed && answers > 0) ||
           (answers >= (has_ended ? 4 : 50) && answers + 2 >= requests && answers <= requests + 2);
}

void sk_worker_explain(const sk_worker_state *self, const sk_worker_program *program,
                       sk_error *err) {
    sk_error_set(err,
                 "worker %u of rank %u has printed more answers than it was asked for, so its "
                 "earlier ones may belong to other points. Flush each answer and print all else "
                 "to standard error, or answer with a map that repeats the seed",
                 self->index, program->rank);
}

/* The message ends with what the worker last printed to standard error. */
static sk_worker_step fail(sk_worker_state *self, sk_reply_kind outcome, bool must_end,
                           const char *what, sk_reply *reply) {
    while (self->errors.length && strchr(" \r\n", self->errors.data[self->errors.length - 1]))
        self->errors.data[--self->errors.length] = '\0';
    reply->outcome = outcome;
    snprintf(reply->message, sizeof reply->message, "%.260s%s%.400s", what,
             self->errors.length ? "; it said:\n" : "", sk_text_get(&self->errors));
    sk_text_free(&self->errors);
    return (sk_worker_step){SK_HAS_REPLY, must_end};
}

/* Classifies the lines of an attempt that is over. A worker that is in step is left running, unless
 * it prints text for an answer. */
static sk_worker_step take_lines(sk_worker_state *self, sk_worker_program *program, bool is_proved,
                                 bool has_ended, sk_reply *reply) {
    const sk_attempt *attempt = &self->attempt;
    const sk_answer *answer = &attempt->answer;
    sk_error what;
    const bool is_ambiguous =
        !answer->repeats_seed &&
        (attempt->answers > 1 || (attempt->answers && program->prints_numbers &&
                                  attempt->other_lines + attempt->blank_lines));
    self->life.has_answered = true;

    if (is_ambiguous && self->retries == 0 && (program->has_answered || !program->prints_numbers))
        return (sk_worker_step){SK_ASK_AGAIN, has_ended || !is_proved};
    if (is_ambiguous) {
        program->prints_numbers = true;
        sk_error_set(&what,
                     "the worker answered '%s'%s%s%s, but that is one line too many; print all "
                     "else to standard error",
                     attempt->lines[attempt->answers > 1], attempt->answers > 1 ? " and '" : "",
                     attempt->answers > 1 ? attempt->lines[0] : "",
                     attempt->answers > 1 ? "'" : "");
        return fail(self, SK_BAD_ANSWER, has_ended || !is_proved, what.message, reply);
    }
    self->life.has_presumed = !is_proved;
    program->has_gone_on |= !has_ended;
    if (answer->kind != SK_VALUES) {
        sk_error_set(&what, "the worker answered '%s', but %s", attempt->lines[0],
                     answer->kind == SK_BLANK_LINE ? "that is a blank line" : answer->flaw.message);
        return fail(self, SK_BAD_ANSWER,
                    has_ended || (!attempt->answers && (attempt->other_lines || !is_proved)),
                    what.message, reply);
    }
    reply->outcome = SK_ANSWERED;
    memcpy(reply->values, answer->values, sizeof reply->values);
    memcpy(reply->outputs, answer->outputs, sizeof reply->outputs);
    program->needs_end_of_input |= attempt->is_hung_up && !program->has_answered;
    program->has_answered = true;
    program->prints_text |= attempt->other_lines + attempt->blank_lines > 0;
    program->repeats_seed |= answer->repeats_seed;
    program->names_goals |= answer->names_goals;
    program->longest = SK_MAX(program->longest, attempt->heard_at - attempt->start);
    sk_text_free(&self->errors);
    return (sk_worker_step){SK_HAS_REPLY, has_ended || attempt->is_hung_up};
}

/* A worker may end after any answer. But a number and then a crash may be a stray line and no
 * answer, and a batch system's signal is not the input's fault. */
static sk_worker_step take_ending(sk_worker_state *self, sk_worker_program *program, sk_exit exit,
                                  sk_reply *reply) {
    const sk_attempt *attempt = &self->attempt;
    take_rest(self, program);
    const bool has_lines = attempt->answers + attempt->other_lines > 0;
    const bool is_orderly =
        !exit.signal && (exit.status == 0 || (!program->has_gone_on && !self->errors.length));
    if (attempt->answer.repeats_seed || (has_lines && is_orderly))
        return take_lines(self, program, true, true, reply);
    const bool was_told = exit.signal == SIGTERM || exit.signal == SIGINT ||
                          exit.signal == SIGHUP || exit.signal == SIGUSR1;
    if (self->retries == 0 &&
        (was_told || (self->life.has_answered && (attempt->answers || has_not_read(self)))))
        return (sk_worker_step){SK_ASK_AGAIN, true};
    sk_error what;
    if (exit.signal)
        sk_error_set(&what, "the worker was killed by signal %d (%s)", exit.signal,
                     strsignal(exit.signal));
    else
        sk_error_set(&what, "the worker ended with status %d, %s", exit.status,
                     attempt->answers ? "so its last line is not taken for an answer"
                                      : "and no answer");
    return fail(self, SK_CRASHED, true, what.message, reply);
}

/* For a worker that waits for its next request, and has printed no whole line. It may answer once
 * its input ends. One that has answered without that has skipped this request. */
static sk_worker_step take_silence(sk_worker_state *self, sk_worker_program *program,
                                   sk_reply *reply) {
    if (program->has_answered && !program->needs_end_of_input && !self->output.length)
        return fail(self, SK_BAD_ANSWER, true,
                    "the worker went on reading without an answer; it must print one for each "
                    "request, and flush its output",
                    reply);
    sk_worker_note(program, SK_UNFLUSHED,
                   "warning: worker %u of rank %u has not answered, and is waiting for more input. "
                   "It must read one line, print one, and flush its output. Skerry now ends its "
                   "input to get the answer, and so starts it again for each evaluation",
                   self->index, program->rank);
    sk_process_hang_up(&self->process);
    self->attempt.is_hung_up = true;
    return still_working;
}

/* A worker with threads or children that never rest is waited for only while patience lasts, which
 * grows by a small share of each evaluation. */
static bool is_presumed_done(sk_worker_state *self, sk_worker_program *program,
                             sk_activity activity) {
    sk_attempt *attempt = &self->attempt;
    const double now = sk_now();
    const bool is_unseen = !activity.awaits_input && activity.is_visible && !program->is_hidden;
    if (!activity.awaits_input && program->is_seen_reading) {
        attempt->reading_since = 0;
        return false;
    }
    attempt->reading_since = attempt->reading_since ? attempt->reading_since : now;
    if (now < attempt->reading_since + (is_unseen ? seconds_to_show : program->patience))
        return false;
    program->is_hidden |= is_unseen;
    return true;
}

/* Whether text may yet be followed by an answer, from a worker that is not seen to have finished.
 */
static bool may_answer_yet(const sk_attempt *attempt, const sk_worker_program *program) {
    const bool is_usual = program->prints_text || !program->has_answered;
    return is_usual && !attempt->answers &&
           sk_now() < attempt->heard_at + SK_MAX(seconds_after_text, 2 * program->longest);
}

static void spend_patience(const sk_attempt *attempt, sk_worker_program *program) {
    const double now = sk_now(), waited = attempt->reading_since ? now - attempt->reading_since : 0;
    const double earned = 2e-4 + (now - attempt->start - waited) / 50;
    program->patience = SK_MIN(SK_MAX(program->patience - waited, 0) + earned, 1 + earned);
}

/* A simulator that sleeps may be waiting for another machine, so silence alone says little. */
static void name_if_stuck(const sk_worker_state *self, sk_worker_program *program,
                          sk_activity activity) {
    const double seconds = sk_now() - self->attempt.start;
    const double usual = activity.is_running ? SK_MAX(100 * program->longest, seconds_running)
                                             : 10 * program->longest;
    if (seconds < seconds_stuck)
        return;
    if (program->has_answered && seconds > usual)
        sk_worker_note(program, SK_OVERDUE,
                       "warning: worker %u of rank %u has not answered in %.0f s, and no other "
                       "evaluation has taken over %.2g s; %s",
                       self->index, program->rank, seconds, program->longest,
                       sk_time_limit_advice(program->timeout).message);
    else if (program->has_answered || activity.is_running)
        return;
    else if (activity.is_at_rest || activity.is_main_reader || self->attempt.blank_lines)
        sk_worker_note(program, SK_UNFLUSHED,
                       "warning: worker %u of rank %u has not answered in %.0f s, and looks stuck; "
                       "it must read one line, print its answer on one, and flush its output",
                       self->index, program->rank, seconds);
    else if (seconds > seconds_silent || !activity.is_visible)
        sk_worker_note(program, SK_SILENT,
                       "worker %u of rank %u has been at its first evaluation for %.0f s%s",
                       self->index, program->rank, seconds,
                       activity.is_visible ? ""
                                           : "; if that is too long, see that it reads one line, "
                                             "prints its answer on one, and flushes its output");
}

static void release_request(sk_worker_state *self, sk_worker_program *program,
                            sk_activity activity) {
    sk_attempt *attempt = &self->attempt;
    if (!activity.awaits_input && activity.is_visible && !program->is_hidden &&
        sk_now() < attempt->start + seconds_to_hold)
        return;
    attempt->is_held = false;
    self->life.known_bytes = sk_bytes_written_by(&self->process);
    sk_worker_send(self, program);
}

/* The output is read after the probe, so that it has all that was printed before. */
static sk_worker_step probe(sk_worker_state *self, sk_worker_program *program, sk_reply *reply) {
    sk_attempt *attempt = &self->attempt;
    const bool has_read = attempt->sent == self->request.length && !has_not_read(self);
    const sk_activity activity = sk_activity_of(&self->process);
    const double now = sk_now();
    sk_worker_listen(self, program);
    program->is_seen_reading |= activity.awaits_input;
    program->is_hidden &= !program->is_seen_reading;
    if (attempt->is_held) {
        release_request(self, program, activity);
        return still_working;
    }
    const bool is_resting = has_read && activity.awaits_input && activity.is_at_rest;
    const bool has_lines = attempt->answers + attempt->other_lines > 0;
    attempt->resting_since = !is_resting              ? 0
                             : attempt->resting_since ? attempt->resting_since
                                                      : now;
    attempt->was_reading |= has_read && activity.awaits_input && !has_lines;
    if (attempt->is_hung_up || attempt->answer.repeats_seed) {
        name_if_stuck(self, program, activity);
        return still_working;
    }
    const bool is_in_turn = activity.is_main_reader && !program->reads_ahead;
    const bool is_blank = !has_lines && attempt->blank_lines && !self->output.length;
    const bool may_presume =
        is_in_turn || ((!program->repeats_seed || attempt->answer.kind == SK_NOT_FINITE) &&
                       !may_answer_yet(attempt, program));
    const bool is_unusual = !activity.is_visible && program->has_answered &&
                            !program->prints_text &&
                            now > attempt->heard_at + 10 * program->longest;
    if ((is_resting && (attempt->answers || is_blank || (has_lines && !self->output.length))) ||
        (is_blank && (is_in_turn || is_unusual) && now > attempt->heard_at + seconds_stuck) ||
        (has_lines && !is_resting && may_presume && is_presumed_done(self, program, activity))) {
        take_rest(self, program);
        spend_patience(attempt, program);
        return take_lines(self, program, is_resting || is_in_turn, false, reply);
    }
    if (is_resting && now > attempt->resting_since + seconds_at_rest)
        return take_silence(self, program, reply);
    name_if_stuck(self, program, activity);
    return still_working;
}

static bool is_overdue(sk_worker_state *self, sk_worker_program *program) {
    sk_attempt *attempt = &self->attempt;
    if (program->timeout == 0 || attempt->reading_since)
        return false;
    const double now = sk_now();
    if (!self->life.has_answered && (program->has_answered || !program->is_slow_to_start) &&
        has_not_read(self)) {
        attempt->read_at = now;
        const bool is_late = now > attempt->start + SK_MAX(program->timeout, seconds_to_start);
        program->is_slow_to_start |= is_late;
        return is_late;
    }
    return now > attempt->read_at + program->timeout;
}

/* No descriptor says that a worker reads again, or that it has ended while its children keep its
 * pipes open. So it is looked at soon after each event, and then less and less often. */
static void schedule(sk_worker_state *self, bool has_probed) {
    sk_attempt *attempt = &self->attempt;
    const double now = sk_now(), pause = (now - attempt->heard_at) / 8;
    const bool is_imminent = attempt->is_held || attempt->answers || attempt->blank_lines ||
                             attempt->other_lines || self->process.output < 0;
    attempt->next_look = now + SK_MIN(SK_MAX(pause, is_imminent ? 1e-5 : 0.01), 0.05);
    if (has_probed)
        attempt->next_probe = attempt->is_held ? now : now + SK_MIN(pause, 0.5);
}

static sk_worker_step look(sk_worker_state *self, sk_worker_program *program, sk_reply *reply) {
    sk_exit exit;
    if (self->attempt.answer.repeats_seed)
        return take_lines(self, program, true, false, reply);
    if (sk_process_has_ended(&self->process, &exit)) {
        sk_worker_listen(self, program);
        return take_ending(self, program, exit, reply);
    }
    /* It is probed after that, since this process may be the one that was slow. */
    const bool is_late = is_overdue(self, program);
    const bool is_due = is_late || sk_now() >= self->attempt.next_probe;
    const sk_worker_step step = is_due ? probe(self, program, reply) : still_working;
    schedule(self, is_due);
    if (step.next != SK_STILL_WORKING)
        return step;
    if (self->attempt.answer.repeats_seed)
        return take_lines(self, program, true, false, reply);
    if (self->output.length >= MOST_LINE_BYTES)
        return fail(self, SK_BAD_ANSWER, true, "the worker printed a line of over 1 MiB", reply);
    if (!is_late || self->attempt.reading_since)
        return step;
    sk_error what;
    sk_error_set(&what, "the worker gave no answer in %g s%s", program->timeout,
                 program->has_answered ? "" : "; it must flush its output after each");
    return fail(self, SK_TIMED_OUT, true, what.message, reply);
}

sk_worker_step sk_worker_look(sk_worker_state *self, sk_worker_program *program, sk_reply *reply) {
    *reply =
        (sk_reply){self->number, .worker = self->index, .seconds = sk_now() - self->attempt.start};
    const sk_worker_step step = look(self, program, reply);
    if (!sk_worker_is_out_of_step(self, false))
        return step;
    sk_error what;
    sk_worker_explain(self, program, &what);
    return fail(self, SK_OUT_OF_STEP, true, what.message, reply);
}
