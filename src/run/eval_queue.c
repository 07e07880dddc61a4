#include "run/eval_queue.h"

#include "base/json.h"
/* So many failures in a row, and three generations' worth, stop a run that has had answers. One
 * that has had none stops at the end of its first generation. */
enum { MOST_FAILING = 300 };
/* Matters to tell the user of, after the outcomes. */
enum { ANOTHER_JOB = SK_OUTCOMES, OVERTIME, CORRECTION, FIRST_NOTICE };
static const double seconds_of_overtime = 3; /* without an answer, in the first generation */

static uint32_t population_of(const sk_eval_queue *own) {
    return own->plan->islands.demes * own->plan->islands.size;
}

static bool is_news(sk_eval_queue *own, uint32_t matter) {
    const bool was_noted = own->noted >> matter & 1;
    own->noted |= 1u << matter;
    return !was_noted;
}

sk_status sk_eval_queue_open(sk_eval_queue *own, const sk_job *stored, sk_arena *arena,
                             sk_error *err) {
    const sk_plan *plan = own->plan;
    const size_t all = population_of(own);
    own->pool = sk_pool_new(own->engine, SK_PINNED_MEMORY, all, sk_genome_row(plan->genome));
    own->parents = SK_NEW(arena, uint32_t, 2 * (size_t)plan->islands.size);
    own->generations = SK_NEW(arena, uint32_t, plan->islands.demes);
    own->owed = SK_NEW(arena, uint32_t, plan->islands.demes);
    own->queue = SK_NEW(arena, uint32_t, all);
    own->keys = sk_log_keys_of(plan, stored);
    own->free_at = SK_NEW(arena, double, own->dispatch.workers);
    own->best_genes = SK_NEW(arena, uint32_t, plan->genome->words);
    own->best = HUGE_VAL;
    own->furthest = SK_NEW(arena, uint32_t, plan->islands.demes);
    own->answered_at = sk_now();
    own->confirmation = (sk_confirmation){plan->problem->signature.goals, own->dispatch.gene_bytes,
                                          own->dispatch.workers,
                                          .is_off = !own->dispatch.worker_pool->needs_confirming};
    const bool has_room = own->parents && own->generations && own->owed && own->queue &&
                          own->best_genes && own->free_at && own->furthest &&
                          sk_confirmation_open(&own->confirmation, plan->schedule.period, arena);
    if (own->history->progress.best < HUGE_VAL)
        own->confirmation.records[0] = (sk_score){own->history->progress.best, 0};
    return has_room ? sk_engine_status(own->engine, err) : SK_NO_MEMORY(err);
}

void sk_eval_queue_heed_log(sk_eval_queue *own) {
    if (!own->journal.needs_turns || own->confirmation.at_once == 1)
        return;
    own->confirmation.at_once = 1;
    sk_note(own->listener,
            "warning: the workers disturb each other: a point's answer changed while others were "
            "being evaluated, and never when it was alone. So they take turns, and the answers "
            "that %s marks as doubtful are not used. They probably share a scratch file outside "
            "problem.folder, as in /tmp. To run them in parallel, put SKERRY_RANK and "
            "SKERRY_WORKER in its name, and start afresh",
            own->journal.path);
}

void sk_eval_queue_rewind(sk_eval_queue *own) {
    own->is_disturbed = own->is_closed = false;
    own->horizon = own->failing = own->confirmation.generations = 0;
    own->best = HUGE_VAL;
    for (uint32_t i = 0; i < own->confirmation.goals.objectives; i++)
        own->confirmation.records[i] = SK_WORST_SCORE;
}

void sk_eval_queue_restart(sk_eval_queue *own, const sk_schedule *segment) {
    memset(own->owed, 0, own->plan->islands.demes * sizeof *own->owed);
    own->start = segment->start;
    own->limit = segment->limit;
    own->scored = own->queued = own->under_way = own->horizon = 0;
    own->is_stuck = false;
    sk_confirmation_restart(&own->confirmation, segment->start);
    sk_journal_advance(&own->journal, (uint64_t)segment->start * population_of(own));
}

static uint64_t number_of(const sk_eval_queue *own, uint32_t place) {
    const sk_islands *islands = &own->plan->islands;
    return sk_evaluation_number(own->generations[place / islands->size], islands->demes,
                                place / islands->size, islands->size, place % islands->size);
}

static bool recall(const sk_eval_queue *own, uint32_t place, double *values) {
    const uint64_t number = number_of(own, place);
    const uint32_t *genes = sk_pool_genes(&own->pool, place);
    return sk_journal_recall(&own->journal, number, sk_log_key(&own->keys, false, number, genes),
                             values) ||
           sk_journal_recall(&own->journal, number, sk_log_key(&own->keys, true, number, genes),
                             values);
}

static void award(sk_eval_queue *own, uint32_t place, const double *values) {
    const sk_problem *problem = own->plan->problem;
    const uint64_t number = number_of(own, place);
    sk_candidate answer = {number, .is_repeated = sk_journal_is_repeated(&own->journal, number),
                           .genes = sk_pool_genes(&own->pool, place)};
    memcpy(answer.values, values, own->journal.values * sizeof *values);
    sk_confirmation_offer(&own->confirmation, own->generations[place / own->plan->islands.size],
                          &answer);
    own->scored++;
    sk_pool_set_values(&own->pool, place, problem->signature.goals, values);
    if (own->pool.fitness[place] < own->best) {
        own->best = own->pool.fitness[place];
        memcpy(own->best_genes, sk_pool_genes(&own->pool, place), own->dispatch.gene_bytes);
    }
}

/* Between a deme's places in the offspring's pool and in the host's. */
static void copy_deme(const sk_eval_queue *own, uint32_t deme, const sk_pool *to,
                      const sk_pool *from) {
    const uint32_t size = own->plan->islands.size;
    sk_pool_transfer(own->engine, sk_pool_from(to, deme * size), sk_pool_from(from, deme * size),
                     size);
}

void sk_eval_queue_post(sk_eval_queue *own, uint32_t deme, const sk_offspring *offspring) {
    sk_engine *engine = own->engine;
    const size_t size = own->plan->islands.size;
    copy_deme(own, deme, &own->pool, &offspring->pool);
    if (offspring->parents)
        engine->calls->copy(engine, SK_COMPUTE, own->parents, offspring->parents,
                            2 * size * sizeof *own->parents);
    engine->calls->finish(engine);
    own->generations[deme] = offspring->batch.generation;
    own->owed[deme] = 1;

    const bool is_first_time = own->generations[deme] > own->furthest[deme];
    own->furthest[deme] = SK_MAX(own->furthest[deme], own->generations[deme]);
    for (size_t slot = 0; slot < size; slot++) {
        const uint32_t place = deme * size + slot;
        double values[SK_MOST_VALUES];
        if (offspring->parents && own->parents[2 * slot + 1] == SK_CLONE)
            continue;
        if (recall(own, place, values)) {
            award(own, place, values);
            own->reused += is_first_time;
            continue;
        }
        if (is_first_time && sk_journal_has(&own->journal, number_of(own, place)) &&
            is_news(own, ANOTHER_JOB))
            sk_note(own->listener, "warning: %s has evaluations of another job, which are not used",
                    own->journal.path);
        own->queue[(own->head + own->queued++) % population_of(own)] = place;
        own->owed[deme]++;
    }
}

void sk_eval_queue_settle(const sk_eval_queue *own, uint32_t deme, const sk_offspring *offspring) {
    copy_deme(own, deme, &offspring->pool, &own->pool);
}

static bool all_fail(const sk_eval_queue *own) {
    const uint64_t all = population_of(own);
    return own->failing >=
           (own->journal.outcomes[SK_ANSWERED] ? SK_MAX(3 * all, MOST_FAILING) : all);
}

/* Failures are often quicker than answers, so the run first waits for all that is under way. */
static sk_status count_failure(sk_eval_queue *own, const sk_verdict *verdict, sk_error *err) {
    own->failing++;
    if (all_fail(own) && own->under_way == 0) {
        sk_journal_excuse(&own->journal);
        return SK_FAIL(err, SK_FAILED,
                       "%s %u evaluations have failed, as %s shows. In the last, %s",
                       own->journal.outcomes[SK_ANSWERED] ? "the last" : "all", own->failing,
                       own->journal.path, verdict->message);
    }
    if (is_news(own, verdict->outcome))
        sk_note(own->listener,
                "warning: an evaluation scores worst, as will others like it, which only %s will "
                "show: %s",
                own->journal.path, verdict->message);
    return SK_OK;
}

static sk_status log_verdict(sk_eval_queue *own, sk_verdict *verdict, bool is_repeated,
                             const uint32_t *genes, sk_error *err) {
    for (size_t i = 0; verdict->outcome != SK_ANSWERED && i < SK_MOST_VALUES; i++)
        verdict->values[i] = (double)NAN;
    sk_text solution = {0};
    sk_json_write(&solution, sk_describe(own->plan->problem, genes), 0);
    const sk_status status =
        solution.failed ? SK_NO_MEMORY(err)
                        : sk_journal_add(&own->journal, verdict, is_repeated,
                                         sk_log_key(&own->keys, false, verdict->number, genes),
                                         sk_evaluation_seed(own->plan->seed, verdict->number),
                                         solution.data, err);
    sk_text_free(&solution);
    return status;
}

static sk_status take_evaluation(sk_eval_queue *own, sk_verdict *verdict, sk_error *err) {
    const uint32_t place = verdict->number % population_of(own),
                   deme = place / own->plan->islands.size;
    SK_TRY(log_verdict(own, verdict, false, sk_pool_genes(&own->pool, place), err));
    award(own, place, verdict->values);
    own->owed[deme]--;
    const double now = sk_now(),
                 start = SK_MAX(now - verdict->seconds, own->free_at[verdict->worker]);
    own->free_at[verdict->worker] = now;
    sk_timeline_add(own->timeline, (sk_span){start, now, (int32_t)deme, own->generations[deme],
                                             SK_SPAN_EVALUATE, false, verdict->worker + 1});
    if (verdict->outcome != SK_ANSWERED)
        return count_failure(own, verdict, err);
    own->failing = 0;
    sk_candidate answer = {verdict->number, .genes = sk_pool_genes(&own->pool, place)};
    memcpy(answer.values, verdict->values, sizeof answer.values);
    sk_confirmation_screen(&own->confirmation, &answer);
    return SK_OK;
}

static sk_status take_repeat(sk_eval_queue *own, sk_verdict *verdict, sk_error *err) {
    const sk_candidate *asked = &own->confirmation.asked;
    const sk_finding finding = sk_confirmation_take(&own->confirmation, verdict);
    own->is_disturbed = finding == SK_DISTURBED;
    own->is_stuck |= own->is_disturbed;
    if (finding == SK_UNDECIDED || own->is_disturbed)
        return SK_OK;
    if (finding == SK_CONFIRMED)
        return sk_journal_settle(&own->journal, asked->number, true, err);
    const double again = verdict->outcome == SK_ANSWERED ? *verdict->values : (double)NAN;
    const char *advice = own->confirmation.at_once == 1
                             ? ""
                             : ". If the workers share a file outside problem.folder, other "
                               "answers are wrong too; give each its own, and start afresh";
    if (finding == SK_UNREPEATABLE) {
        sk_note(own->listener,
                "warning: one point and seed gave %.10g, and later %.10g, so the best cannot be "
                "confirmed. If the workers are noisy, it may be a lucky draw%s",
                *asked->values, again, advice);
        return SK_OK;
    }
    if (is_news(own, CORRECTION))
        sk_note(own->listener,
                "warning: one point and seed gave %.10g, and then %.10g twice; %s marks such "
                "answers as doubtful, and the search goes on without them%s",
                *asked->values, again, own->journal.path, advice);
    own->is_stuck = true;
    own->horizon = 0;
    own->best = HUGE_VAL;
    SK_TRY(sk_journal_settle(&own->journal, asked->number, false, err));
    return log_verdict(own, verdict, true, asked->genes, err);
}

/* After a signal a failure may be the signal's doing, and is left to be tried again. */
static sk_status take_verdict(sk_eval_queue *own, sk_verdict *verdict, sk_error *err) {
    own->is_out_of_step = verdict->outcome == SK_OUT_OF_STEP;
    if (own->is_out_of_step)
        return SK_FAIL(err, SK_FAILED, "%s", verdict->message);
    if (verdict->outcome == SK_NOTICE) {
        if (is_news(own, FIRST_NOTICE + (uint32_t)verdict->number))
            sk_note(own->listener, "%s", verdict->message);
        return SK_OK;
    }
    own->under_way--;
    own->worked += verdict->seconds;
    if (verdict->outcome == SK_ANSWERED) {
        own->answered_at = sk_now();
        own->longest = SK_MAX(own->longest, verdict->seconds);
    } else if (own->dispatch.is_signalled) {
        return SK_OK;
    }
    const bool is_repeat = own->confirmation.repeat == SK_REPEAT_UNDER_WAY &&
                           verdict->number == own->confirmation.asked.number;
    return is_repeat ? take_repeat(own, verdict, err) : take_evaluation(own, verdict, err);
}

static sk_status give(sk_eval_queue *own, uint64_t number, const uint32_t *genes, bool *given,
                      sk_error *err) {
    *given = !own->journal.needs_turns || own->under_way == 0;
    if (*given)
        SK_TRY(sk_dispatch_give(&own->dispatch, number, genes,
                                sk_evaluation_seed(own->plan->seed, number), given, err));
    own->under_way += *given;
    return SK_OK;
}

/* The repeats are spread over the ranks, so that hosts which differ count as noise. */
static sk_status repeat_alone(sk_eval_queue *own, sk_error *err) {
    sk_confirmation *confirmation = &own->confirmation;
    const sk_candidate *asked = &confirmation->asked;
    if (own->under_way > 0)
        return SK_OK;
    own->under_way++;
    confirmation->repeat = SK_REPEAT_UNDER_WAY;
    const uint32_t rank =
        confirmation->lone_repeats * (own->dispatch.comm->size - 1) / (SK_LONE_REPEATS - 1);
    return sk_dispatch_give_to(&own->dispatch, rank, asked->number, asked->genes,
                               sk_evaluation_seed(own->plan->seed, asked->number), err);
}

static sk_status hand_out(sk_eval_queue *own, sk_error *err) {
    sk_confirmation *confirmation = &own->confirmation;
    if (sk_confirmation_is_lone(confirmation))
        return repeat_alone(own, err);
    bool given = true;
    if (confirmation->repeat == SK_REPEAT_DUE) {
        SK_TRY(give(own, confirmation->asked.number, confirmation->asked.genes, &given, err));
        confirmation->repeat = given ? SK_REPEAT_UNDER_WAY : SK_REPEAT_DUE;
    }
    while (given && own->queued > 0 && !(all_fail(own) && own->under_way)) {
        const uint32_t place = own->queue[own->head];
        if (!own->horizon || own->generations[place / own->plan->islands.size] <= own->horizon)
            SK_TRY(give(own, number_of(own, place), sk_pool_genes(&own->pool, place), &given, err));
        own->head = own->head + given == population_of(own) ? 0 : own->head + given;
        own->queued -= given;
    }
    return SK_OK;
}

/* The last generation that all demes have had scored. */
static uint32_t complete_generations(const sk_eval_queue *own) {
    uint32_t least = own->limit;
    for (uint32_t deme = 0; deme < own->plan->islands.demes; deme++)
        least = SK_MIN(least, own->generations[deme] - (own->owed[deme] > 1));
    return least;
}

/* The history hears of a segment only at its end, and prints the run's last line itself. */
static void show_progress(sk_eval_queue *own) {
    const sk_history *history = own->history;
    sk_progress progress = history->progress;
    progress.generation = SK_MIN(complete_generations(own), own->limit - 1);
    progress.best = SK_MIN(progress.best, own->best);
    progress.seconds = sk_now() - own->zero;
    progress.evaluations =
        (double)(own->scored + (own->start ? sk_plan_evaluations(own->plan, own->start) : 0));
    if (!history->watcher || own->scored == own->shown || own->longest == 0 || progress.seconds < 1)
        return;
    history->watcher->see(history->watcher->context, &progress);
    own->shown = own->scored;
}

/* Without its first generation a run has no result, so that goes on for as long as answers come. */
static bool is_out_of_time(sk_eval_queue *own) {
    const double now = sk_now();
    if (now < own->deadline || own->start > 0)
        return now >= own->deadline;
    if (own->longest > 0 && is_news(own, OVERTIME))
        sk_note(
            own->listener,
            "warning: stop.time has passed, and the run goes on until its first generation ends");
    return now > own->answered_at + SK_MAX(seconds_of_overtime, 3 * own->longest);
}

/* Once it is closed, it takes what has ended, and no more. For a checkpoint, no deme goes beyond
 * the generation that the slowest is in. */
static sk_status go_on(sk_eval_queue *own, sk_error *err) {
    own->is_closed |= own->dispatch.is_signalled || is_out_of_time(own);
    if (!own->horizon && sk_now() >= own->checkpoint)
        own->horizon = SK_MIN(SK_MAX(complete_generations(own), own->start) + 1, own->limit);
    if (!own->is_closed)
        SK_TRY(hand_out(own, err));
    sk_verdict verdict;
    bool ended;
    SK_TRY(sk_dispatch_take(&own->dispatch, !own->is_closed, &verdict, &ended, err));
    own->is_stuck = own->is_closed && !ended && !sk_dispatch_is_bound(&own->dispatch);
    if (ended)
        SK_TRY(take_verdict(own, &verdict, err));
    show_progress(own);
    return SK_OK;
}

/* A deme goes on while its answers are being confirmed, but the segment does not end. */
bool sk_eval_queue_await(sk_eval_queue *own, uint32_t *deme) {
    while (own->status == SK_OK && own->engine->status == SK_OK && !own->is_stuck) {
        const bool is_idle = own->under_way + own->queued < own->dispatch.workers;
        sk_confirmation_advance(&own->confirmation, complete_generations(own), is_idle);
        const uint32_t confirmed = own->confirmation.generations;
        for (*deme = 0; *deme < own->plan->islands.demes; ++*deme)
            if (own->owed[*deme] == 1 &&
                (own->generations[*deme] < own->limit || confirmed >= own->limit)) {
                own->owed[*deme] = 0;
                return true;
            }
        if (own->horizon && confirmed >= own->horizon && own->under_way == 0)
            own->is_stuck = true;
        else
            own->status = go_on(own, &own->error);
    }
    return false;
}

void sk_eval_queue_mention_best(const sk_eval_queue *own, double reported) {
    const sk_problem *problem = own->plan->problem;
    if (problem->signature.goals.objectives > 1 || own->best == HUGE_VAL ||
        own->best >= sk_user_fitness(problem, reported))
        return;
    sk_text solution = {0};
    sk_json_write(&solution, sk_describe(problem, own->best_genes), 0);
    sk_note(own->listener,
            "the best in %s is of a generation that is not finished and confirmed, and so not in "
            "the result: %s "
            "%.16g at %.600s",
            own->journal.path, problem->fitness_name, sk_user_fitness(problem, own->best),
            sk_text_get(&solution));
    sk_text_free(&solution);
}

sk_measures sk_eval_queue_measures(const sk_eval_queue *own) {
    const uint64_t *outcomes = own->journal.outcomes;
    return (sk_measures){7,
                         {{"answered", (double)outcomes[SK_ANSWERED]},
                          {"bad_answers", (double)outcomes[SK_BAD_ANSWER]},
                          {"busy", own->offered > 0 ? own->worked / own->offered : 0},
                          {"count", own->dispatch.workers},
                          {"crashes", (double)outcomes[SK_CRASHED]},
                          {"reused", (double)own->reused},
                          {"timeouts", (double)outcomes[SK_TIMED_OUT]}}};
}
