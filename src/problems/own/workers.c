#include "problems/own/workers.h"

#include "base/timeline.h"
#include "problems/own/answer.h"
#include "system/warden.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>

enum { MOST_ANSWER_BYTES = 1 << 20, KEPT_ERROR_BYTES = 400 };

/* For a worker to begin reading, unless its time-out is longer; and to clear up after SIGTERM. */
static const double seconds_to_start = 5, seconds_to_end = 0.5;

typedef struct {
    sk_process process;
    sk_text request, output, errors;
    size_t sent; /* of the request */
    bool is_busy, has_answered, is_retrying;
    uint64_t number;
    uint32_t seed;
    double start, read_at; /* when it was asked; and when it was last seen not to have begun */
} worker;

typedef struct {
    sk_hands hands;
    const sk_problem *problem;
    const sk_program *program;
    double timeout, next_round; /* of looking for the dead */
    bool has_answers,
        is_impatient; /* the second once a worker has failed to start, with no answers yet */
    sk_warden warden;
    worker *workers;
    struct pollfd *watched; /* for each worker: its input, output and errors */
} pool;

static void warn(const worker *one) {
    if (one->process.id)
        sk_signal_session(one->process.id, SIGTERM);
}

static void dismiss(pool *own, worker *one, double deadline) {
    sk_process_kill(&one->process, deadline);
    sk_warden_watch(&own->warden, (uint32_t)(one - own->workers), 0);
    sk_text_free(&one->output);
    sk_text_free(&one->errors);
    one->has_answered = false;
}

static sk_status hire(pool *own, worker *one, sk_error *err) {
    SK_TRY(sk_process_start(&one->process, own->program, err));
    sk_warden_watch(&own->warden, (uint32_t)(one - own->workers), one->process.id);
    return SK_OK;
}

static void send_more(worker *one) {
    one->sent += sk_process_write(&one->process, one->request.data + one->sent,
                                  one->request.length - one->sent);
}

static sk_status ask(pool *own, worker *one, sk_error *err) {
    if (!one->process.id && hire(own, one, err) != SK_OK)
        return SK_FAILED;
    one->is_busy = true;
    one->sent = 0;
    one->start = one->read_at = sk_now();
    send_more(one);
    return SK_OK;
}

static sk_status give(sk_hands *hands, uint64_t number, const uint32_t *genes, uint32_t seed,
                      sk_error *err) {
    pool *own = (pool *)hands;
    worker *one = own->workers;
    while (one->is_busy)
        one++;
    sk_list request = {one->request, 0};
    request.text.length = 0;
    sk_text_add(&request.text, "{");
    own->problem->type->describe(own->problem, genes, &request, &(sk_measures){0});
    sk_text_add(&request.text, ", \"seed\": %u}\n", seed);
    one->request = request.text;
    one->number = number;
    one->seed = seed;
    one->is_retrying = false;
    return one->request.failed ? SK_NO_MEMORY(err) : ask(own, one, err);
}

static void listen_to(worker *one) {
    sk_process_read(&one->process.output, &one->output, MOST_ANSWER_BYTES);
    sk_process_read(&one->process.errors, &one->errors, MOST_ANSWER_BYTES);
    if (one->errors.length > KEPT_ERROR_BYTES) {
        const char *from = one->errors.data + one->errors.length - KEPT_ERROR_BYTES;
        while ((*from & 0xC0) == 0x80) /* within a character */
            from++;
        one->errors.length -= (size_t)(from - one->errors.data);
        memmove(one->errors.data, from, one->errors.length + 1);
    }
}

static char *skip_blanks(const char *text) { return (char *)text + strspn(text, " \t\r\n"); }

/* Ends the worker, with what it last said. */
static void fail(pool *own, worker *one, sk_evaluation_outcome outcome, const char *what,
                 sk_verdict *verdict) {
    listen_to(one);
    while (one->errors.length && strchr(" \r\n", one->errors.data[one->errors.length - 1]))
        one->errors.data[--one->errors.length] = '\0';
    verdict->outcome = outcome;
    snprintf(verdict->message, sizeof verdict->message, "%.180s%s%.400s", what,
             one->errors.length ? "; it said:\n" : "", sk_text_get(&one->errors));
    warn(one);
    dismiss(own, one, sk_now() + seconds_to_end);
}

/* Says whether it has a whole line. One line too many would put every later answer out of step. */
static bool take_answer(pool *own, worker *one, bool has_ended, sk_verdict *verdict) {
    char *line = skip_blanks(sk_text_get(&one->output)), *end = strchr(line, '\n');
    if (!end && !(has_ended && *line) && one->output.length < MOST_ANSWER_BYTES)
        return false;
    sk_error flaw = {"that is one line too many; print all else to standard error"}, what;
    const bool is_alone =
        (!end || !*skip_blanks(end)) && sk_process_unread(&one->process) < one->sent;
    if (end)
        *end = '\0';
    if (sk_read_answer(own->problem, line, one->seed, verdict->values, &flaw) == SK_OK &&
        is_alone) {
        verdict->outcome = SK_ANSWERED;
        sk_text_free(&one->output);
        sk_text_free(&one->errors);
        own->has_answers = one->has_answered = true;
        return true;
    }
    sk_error_set(&what, "the worker answered '%.80s', but %s", line, flaw.message);
    fail(own, one, SK_BAD_ANSWER, what.message, verdict);
    return true;
}

/* A worker may end after any answer, and a batch system's signal to it is not the input's fault. */
static bool deserves_a_retry(const worker *one, sk_exit exit) {
    const bool was_told = exit.signal == SIGTERM || exit.signal == SIGINT ||
                          exit.signal == SIGHUP || exit.signal == SIGUSR1;
    return !one->is_retrying &&
           (was_told || (one->has_answered && sk_process_unread(&one->process) == one->sent));
}

static bool is_overdue(pool *own, worker *one) {
    if (own->timeout == 0)
        return false;
    const double now = sk_now();
    if (!one->has_answered && (own->has_answers || !own->is_impatient) &&
        sk_process_unread(&one->process) == one->sent) {
        one->read_at = now;
        const bool is_late = now > one->start + SK_MAX(own->timeout, seconds_to_start);
        own->is_impatient |= is_late;
        return is_late;
    }
    return now > one->read_at + own->timeout;
}

static sk_status look_at(pool *own, worker *one, bool may_be_dead, sk_verdict *verdict, bool *ended,
                         sk_error *err) {
    sk_exit exit = {0};
    const bool has_ended =
        (may_be_dead || one->process.output < 0) && sk_process_has_ended(&one->process, &exit);
    const bool is_late = is_overdue(own, one);
    if (has_ended || is_late) /* this process may be the one that was slow */
        listen_to(one);
    verdict->number = one->number;
    verdict->worker = (uint32_t)(one - own->workers);
    verdict->seconds = sk_now() - one->start;
    *ended = take_answer(own, one, has_ended, verdict);
    if (!*ended && has_ended && deserves_a_retry(one, exit)) {
        dismiss(own, one, 0);
        one->is_retrying = true;
        return ask(own, one, err);
    }
    if (!*ended && (has_ended || is_late)) {
        sk_error what;
        if (!has_ended)
            sk_error_set(&what, "the worker gave no answer in %g s%s", own->timeout,
                         own->has_answers ? "" : "; it must flush its output after each");
        else if (exit.signal)
            sk_error_set(&what, "the worker was killed by signal %d (%s)", exit.signal,
                         strsignal(exit.signal));
        else
            sk_error_set(&what, "the worker ended with status %d, and no answer", exit.status);
        fail(own, one, has_ended ? SK_CRASHED : SK_TIMED_OUT, what.message, verdict);
        *ended = true;
    }
    one->is_busy = !*ended;
    return SK_OK;
}

/* A worker that has closed its output is about to end, which no descriptor will tell. */
static void await_news(pool *own, double wait) {
    const size_t count = own->hands.count;
    for (size_t i = 0; i < count; i++) {
        const worker *one = &own->workers[i];
        const bool lives = one->process.id;
        own->watched[3 * i] = (struct pollfd){
            one->is_busy && one->sent < one->request.length ? one->process.input : -1, POLLOUT, 0};
        own->watched[3 * i + 1] =
            (struct pollfd){one->is_busy ? one->process.output : -1, POLLIN, 0};
        own->watched[3 * i + 2] = (struct pollfd){lives ? one->process.errors : -1, POLLIN, 0};
        wait = one->is_busy && one->process.output < 0 ? SK_MIN(wait, 1e-3) : wait;
    }
    if (poll(own->watched, 3 * count, (int)(1e3 * wait)) <= 0)
        return;
    for (size_t i = 0; i < count; i++) {
        if (own->watched[3 * i].revents)
            send_more(&own->workers[i]);
        if (own->watched[3 * i + 1].revents | own->watched[3 * i + 2].revents)
            listen_to(&own->workers[i]);
    }
}

/* A dead worker's children may keep its pipes open, so all are looked at now and then. */
static sk_status take(sk_hands *hands, double wait, sk_verdict *verdict, bool *ended,
                      sk_error *err) {
    pool *own = (pool *)hands;
    *ended = false;
    for (int round = 0; round < 2; round++) {
        if (round)
            await_news(own, wait);
        const bool is_due = sk_now() > own->next_round;
        for (worker *one = own->workers; one < own->workers + hands->count; one++) {
            if (one->is_busy)
                SK_TRY(look_at(own, one, is_due, verdict, ended, err));
            if (*ended)
                return SK_OK;
        }
        own->next_round = is_due ? sk_now() + 0.1 : own->next_round;
    }
    return SK_OK;
}

static void drop(sk_hands *hands) {
    pool *own = (pool *)hands;
    for (worker *one = own->workers; one < own->workers + hands->count; one++)
        if (one->is_busy)
            warn(one);
    const double deadline = sk_now() + seconds_to_end;
    for (worker *one = own->workers; one < own->workers + hands->count; one++) {
        if (one->is_busy)
            dismiss(own, one, deadline);
        one->is_busy = false;
    }
}

sk_status sk_workers_open(const sk_problem *problem, const sk_program *program, uint32_t count,
                          double timeout, sk_arena *arena, sk_hands **hands, sk_error *err) {
    pool *own = SK_NEW(arena, pool, 1);
    worker *workers = SK_NEW(arena, worker, count);
    struct pollfd *watched = SK_NEW(arena, struct pollfd, 3 * (size_t)count);
    if (!own || !workers || !watched)
        return SK_NO_MEMORY(err);
    *own = (pool){{count, false, give, take, drop},
                  problem,
                  program,
                  timeout,
                  .workers = workers,
                  .watched = watched};
    *hands = &own->hands;
    SK_TRY(sk_warden_start(&own->warden, count, err));
    for (uint32_t i = 0; i < count; i++)
        SK_TRY(hire(own, &workers[i], err));
    return SK_OK;
}

void sk_workers_close(sk_hands *hands) {
    pool *own = (pool *)hands;
    if (!own)
        return;
    drop(hands);
    for (uint32_t i = 0; i < hands->count; i++)
        sk_process_hang_up(&own->workers[i].process);
    const double deadline = sk_now() + 1;
    for (worker *one = own->workers; one < own->workers + hands->count; one++) {
        while (one->process.id && !sk_process_has_ended(&one->process, &(sk_exit){0}) &&
               sk_now() < deadline) {
            listen_to(one);
            poll(NULL, 0, 1);
        }
        dismiss(own, one, 0);
        sk_text_free(&one->request);
    }
    sk_warden_stop(&own->warden);
}
