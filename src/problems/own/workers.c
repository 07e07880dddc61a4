#include "problems/own/workers.h"

#include "base/json.h"
#include "base/timeline.h"
#include "problems/own/code.h"
#include "problems/own/folders.h"
#include "problems/own/worker.h"
#include "system/activity.h"
#include "system/reaper.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>

static const double seconds_to_end = 0.5; /* after SIGTERM */

typedef struct {
    sk_worker_pool worker_pool;
    sk_worker_settings settings;
    sk_worker_program program;
    sk_folders folders;
    bool writes_files; /* some worker may have */
    const char *clash; /* NULL, or the file for which the workers are about to move */
    sk_reaper reaper;
    sk_worker_state *workers, *end;
    uint32_t latest;        /* the worker that gave the last verdict */
    struct pollfd *watched; /* each worker's input, output and errors; then the folder's events */
} pool;

static void warn(const sk_worker_state *one) {
    if (one->process.id)
        sk_signal_session(one->process.id, SIGTERM);
}

static void dismiss(pool *own, sk_worker_state *one, double deadline) {
    sk_process_kill(&one->process, deadline);
    sk_reaper_watch(&own->reaper, one->index, 0);
    sk_text_free(&one->output);
    sk_text_free(&one->errors);
    one->life = (sk_worker_life){0};
}

/* A word that is a full path into the job's folder is made one into the worker's. */
static sk_status hire(pool *own, sk_worker_state *one, sk_error *err) {
    char rank[32], number[32];
    snprintf(rank, sizeof rank, "SKERRY_RANK=%u", own->settings.rank);
    snprintf(number, sizeof number, "SKERRY_WORKER=%u", one->index);
    sk_program program = own->settings.program;
    program.variables = (const char *[]){rank, number, NULL};
    const char *mirror = own->folders.places[one->index].mirror.path;
    sk_arena arena = {0};
    sk_status status = mirror ? sk_program_move(&program, mirror, &arena, err) : SK_OK;
    if (status == SK_OK)
        status = sk_process_start(&one->process, &program, err);
    sk_reaper_watch(&own->reaper, one->index, one->process.id);
    sk_arena_free(&arena);
    return status == SK_OK ? SK_OK : SK_FAILED;
}

static sk_status ask(pool *own, sk_worker_state *one, sk_error *err) {
    one->is_queued = own->clash || !sk_folders_take_turn(&own->folders, one->index);
    one->is_busy = !one->is_queued;
    one->attempt.next_look = sk_now() + 0.005;
    if (one->is_queued)
        return SK_OK;
    if (!one->process.id)
        SK_TRY(hire(own, one, err));
    sk_worker_ask(one, &own->program);
    return SK_OK;
}

static sk_status give(sk_worker_pool *worker_pool, uint64_t number, const uint32_t *genes,
                      uint32_t seed, sk_error *err) {
    pool *own = (pool *)worker_pool;
    const sk_problem *problem = own->program.problem;
    sk_worker_state *one = own->workers;
    while (one->is_busy || one->is_queued)
        one++;
    json_t *request = sk_describe(problem, genes);
    sk_json_set(&request, "seed", json_integer(seed));
    one->request.length = 0;
    sk_json_write(&one->request, request, 0);
    sk_text_add(&one->request, "\n");
    one->number = number;
    one->seed = seed;
    one->retries = 0;
    return one->request.failed ? SK_NO_MEMORY(err) : ask(own, one, err);
}

static void dismiss_busy(pool *own) {
    for (sk_worker_state *one = own->workers; one < own->end; one++)
        if (one->is_busy)
            warn(one);
    const double deadline = sk_now() + seconds_to_end;
    for (sk_worker_state *one = own->workers; one < own->end; one++) {
        if (one->is_busy)
            dismiss(own, one, deadline);
        sk_folders_end_turn(&own->folders, one->index);
    }
}

/* Ends the idle workers' input, and gives them so long to end by themselves. Gives one that turns
 * out to have been out of step, or NULL. */
static const sk_worker_state *dismiss_idle(pool *own, double seconds) {
    const sk_worker_state *culprit = NULL;
    const double start = sk_now();
    for (sk_worker_state *one = own->workers; one < own->end; one++)
        if (one->process.id)
            sk_worker_hang_up(one, &own->program);
    for (sk_worker_state *one = own->workers; one < own->end; one++) {
        const double deadline = start + (one->life.has_presumed ? seconds : 1);
        for (bool has_ended = !one->process.id; !has_ended; poll(NULL, 0, !has_ended)) {
            has_ended = sk_process_has_ended(&one->process, &(sk_exit){0}) || sk_now() > deadline;
            sk_worker_listen(one, &own->program);
        }
        if (one->process.id && sk_worker_is_out_of_step(one, true))
            culprit = one;
        dismiss(own, one, 0);
    }
    return culprit;
}

static sk_status ask_all_again(pool *own, sk_error *err) {
    for (sk_worker_state *one = own->workers; one < own->end; one++)
        if (one->is_busy)
            SK_TRY(ask(own, one, err));
    return SK_OK;
}

/* They move once one has got through an evaluation, if any can. The logs that it has begun in the
 * job's folder are then shared by all. */
static sk_status move_apart(pool *own, sk_worker_state *one, sk_error *err) {
    bool others_work = false;
    for (const sk_worker_state *other = own->workers; other < own->end; other++)
        others_work |= other != one && other->is_busy;
    if (others_work && !own->program.has_answered) {
        dismiss(own, one, 0);
        sk_folders_end_turn(&own->folders, one->index);
        return ask(own, one, err);
    }
    dismiss_busy(own);
    dismiss_idle(own, 1);
    SK_TRY(sk_folders_move(&own->folders, err));
    sk_worker_note(&own->program, SK_OWN_FOLDERS,
                   "the workers write and read %.100s, so each now has a folder of its own, such "
                   "as %.300s; their files come back when the run ends",
                   own->clash, own->folders.places->mirror.path);
    own->clash = NULL;
    return ask_all_again(own, err);
}

static sk_status take_turns(pool *own, sk_error *err) {
    dismiss_busy(own);
    return ask_all_again(own, err);
}

/* Other programs use the folder too. What they do matters only if the workers write files. But one
 * may crash on another's file before it has written anything. A count that lacks even the answers
 * says nothing. */
static bool may_have_clashed(pool *own, const sk_worker_state *one, bool has_crashed) {
    sk_scratch *scratch = &own->folders.scratch;
    sk_scratch_listen(scratch);
    if (scratch->touched && !own->writes_files) {
        const uint64_t written = sk_bytes_written_by(&one->process);
        own->writes_files = written == UINT64_MAX || written != one->life.known_bytes;
    }
    return own->writes_files || has_crashed;
}

static sk_status look_at(pool *own, sk_worker_state *one, sk_verdict *verdict, bool *ended,
                         sk_error *err) {
    if (one->is_queued)
        return ask(own, one, err);
    const sk_worker_step step = sk_worker_look(one, &own->program, verdict);
    *ended = verdict->outcome == SK_OUT_OF_STEP;
    if (*ended || step.next == SK_STILL_WORKING)
        return SK_OK;
    sk_folders *folders = &own->folders;
    if (may_have_clashed(own, one, verdict->outcome == SK_CRASHED) || own->clash) {
        sk_scratch_review(&folders->scratch,
                          step.next == SK_HAS_VERDICT && verdict->outcome != SK_ANSWERED);
        if ((own->clash = sk_folders_clash(folders)))
            return move_apart(own, one, err);
        if (sk_folders_clash_by_path(folders, one->index, one->attempt.start))
            return take_turns(own, err);
    }
    folders->is_settled = true;
    sk_folders_end_turn(folders, one->index);
    if (folders->needs_turns)
        sk_worker_note(&own->program, SK_TAKING_TURNS,
                       "warning: the workers all write %.200s by its full path, so they take "
                       "turns. Use a relative path; or if sharing it is safe, list it in "
                       "problem.shared",
                       folders->needs_turns);
    if (step.must_end) {
        warn(one);
        dismiss(own, one, sk_now() + seconds_to_end);
    }
    one->retries += step.next == SK_ASK_AGAIN;
    if (step.next == SK_ASK_AGAIN)
        return ask(own, one, err);
    one->is_busy = false;
    *ended = true;
    return SK_OK;
}

static void await_news(pool *own, double wait) {
    const double now = sk_now();
    struct pollfd *watched = own->watched;
    for (sk_worker_state *one = own->workers; one < own->end; one++) {
        const bool is_sending =
            one->is_busy && !one->attempt.is_held && one->attempt.sent < one->request.length;
        *watched++ = (struct pollfd){is_sending ? one->process.input : -1, POLLOUT, 0};
        *watched++ = (struct pollfd){one->is_busy ? one->process.output : -1, POLLIN, 0};
        *watched++ = (struct pollfd){one->process.id ? one->process.errors : -1, POLLIN, 0};
        if (one->is_busy || one->is_queued)
            wait = SK_MIN(wait, SK_MAX(one->attempt.next_look - now, 0));
    }
    *watched = (struct pollfd){own->folders.scratch.notifier, POLLIN, 0};
    const struct timespec time = {(time_t)wait, (long)(1e9 * (wait - floor(wait)))};
    if (ppoll(own->watched, 3 * (size_t)own->worker_pool.count + 1, &time, NULL) <= 0)
        return;
    if (watched->revents)
        sk_scratch_listen(&own->folders.scratch);
    for (sk_worker_state *one = own->workers; one < own->end; one++) {
        watched = own->watched + 3 * (size_t)one->index;
        if (watched[0].revents)
            sk_worker_send(one, &own->program);
        if (watched[1].revents | watched[2].revents)
            sk_worker_listen(one, &own->program);
    }
}

/* The workers are looked at in rotation, so that a quick one cannot starve the others. */
static sk_status take(sk_worker_pool *worker_pool, double wait, sk_verdict *verdict, bool *ended,
                      sk_error *err) {
    pool *own = (pool *)worker_pool;
    if ((*ended = *own->program.notice.message)) {
        *verdict = own->program.notice;
        *own->program.notice.message = '\0';
        return SK_OK;
    }
    await_news(own, wait);
    const double now = sk_now();
    for (uint32_t step = 0; step < worker_pool->count && !*ended; step++) {
        own->latest = (own->latest + 1) % worker_pool->count;
        sk_worker_state *one = &own->workers[own->latest];
        if ((one->is_busy || one->is_queued) && now >= one->attempt.next_look)
            SK_TRY(look_at(own, one, verdict, ended, err));
    }
    return SK_OK;
}

static void drop(sk_worker_pool *worker_pool) {
    pool *own = (pool *)worker_pool;
    dismiss_busy(own);
    for (sk_worker_state *one = own->workers; one < own->end; one++)
        one->is_busy = one->is_queued = false;
    own->clash = NULL;
}

/* A worker that is a line ahead still owes its last answer. */
static sk_status finish(sk_worker_pool *worker_pool, bool is_hurried, sk_error *err) {
    pool *own = (pool *)worker_pool;
    drop(worker_pool);
    const sk_worker_state *culprit =
        dismiss_idle(own, 1 + (is_hurried ? 0 : 2 * own->program.longest));
    if (culprit)
        sk_worker_explain(culprit, &own->program, err);
    return culprit ? SK_FAILED : SK_OK;
}

sk_status sk_workers_open(const sk_problem *problem, const sk_worker_settings *settings,
                          sk_arena *arena, sk_worker_pool **worker_pool, sk_error *err) {
    const uint32_t count = settings->count;
    pool *own = SK_NEW(arena, pool, 1);
    sk_worker_state *workers = SK_NEW(arena, sk_worker_state, count);
    sk_worker_folder *places = SK_NEW(arena, sk_worker_folder, count);
    struct pollfd *watched = SK_NEW(arena, struct pollfd, 3 * (size_t)count + 1);
    if (!own || !workers || !places || !watched)
        return SK_NO_MEMORY(err);
    *own = (pool){{count, false, give, take, drop, finish, .needs_confirming = true},
                  *settings,
                  {problem, settings->rank, settings->timeout, .patience = 1},
                  .workers = workers,
                  .end = workers + count,
                  .watched = watched};
    for (uint32_t i = 0; i < count; i++)
        workers[i].index = i;
    sk_folders_open(&own->folders, settings->program.folder, settings->shared, places, count,
                    settings->rank, settings->ranks);
    *worker_pool = &own->worker_pool;
    own->folders.code = sk_code_text(settings->program.words, settings->program.folder, arena);
    if (!own->folders.code)
        return SK_NO_MEMORY(err);
    SK_TRY(sk_reaper_start(&own->reaper, count, err));
    if (sk_folders_clash(&own->folders))
        SK_TRY(sk_folders_move(&own->folders, err));
    for (sk_worker_state *one = own->workers; one < own->end; one++)
        if (hire(own, one, err) != SK_OK)
            return SK_BAD_INPUT;
    return SK_OK;
}

void sk_workers_close(sk_worker_pool *worker_pool) {
    pool *own = (pool *)worker_pool;
    if (!own)
        return;
    finish(worker_pool, true, &(sk_error){""});
    for (sk_worker_state *one = own->workers; one < own->end; one++)
        sk_text_free(&one->request);
    sk_folders_close(&own->folders);
    sk_reaper_stop(&own->reaper);
}
