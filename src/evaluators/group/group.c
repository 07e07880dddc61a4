#include "evaluators/group/group.h"

#include "eval/sum.h"

/* A rank gets at least half as many slices, so shares differ by at most an eighth. */
enum { MOST_SLICES_FOR_A_RANK = 16 };

typedef struct {
    sk_evaluator evaluator;
    const sk_workspace *workspace;
    sk_timeline *timeline;
    uint32_t size;                   /* of the deme */
    uint32_t leader, place, members; /* member i is rank leader + i * plan->leaders */
    /* Arrays for all of the deme: in pinned memory, and on a helper's engine. */
    sk_offspring host, on_engine;
    /* By rows: */
    uint32_t slices; /* of the table; otherwise 0 */
    sk_row_share rows;
    double *slice_sums;     /* pinned, for all slices */
    uint64_t *lowered_work; /* each program's work at first */
    uint64_t *spared;       /* what the members took off that */
} group;

/* What a leader asks of its helpers. With no stage, the segment has ended. */
typedef struct {
    uint32_t stage, generation, born;
    uint32_t has_parents, has_renewed;
} order;

/* The leader, with more to do, gets no extra. */
static sk_index_range share_of(const group *self, uint32_t member, uint32_t count) {
    return (sk_index_range){(uint32_t)((uint64_t)count * member / self->members),
                            (uint32_t)((uint64_t)count * (member + 1) / self->members)};
}

static bool goes_by_rows(const group *self, uint32_t stage) {
    return stage == SK_SCORE && self->slices;
}

static sk_index_range slots_of(const group *self, uint32_t member, uint32_t stage) {
    return goes_by_rows(self, stage) ? (sk_index_range){0, self->size}
                                     : share_of(self, member, self->size);
}

static uint32_t rank_of(const group *self, uint32_t member) {
    return self->leader + member * self->evaluator.plan->leaders;
}

/* Parts of arrays, each at its place on the engine and on the host. */
typedef struct {
    uint32_t count;
    struct {
        char *engine, *host;
        size_t bytes;
    } items[SK_COLUMNS + 4];
} payload;

static void add(payload *list, const void *engine, const void *host, size_t each,
                sk_index_range range) {
    list->items[list->count].engine = (char *)engine + range.from * each;
    list->items[list->count].host = (char *)host + range.from * each;
    list->items[list->count++].bytes = (range.to - range.from) * each;
}

/* What goes to a helper for some slots of the offspring, or comes back. Of programs that are to be
 * scored, only the code travels. */
static payload payload_of(const group *self, const sk_offspring *offspring, uint32_t stage,
                          sk_index_range slots, bool is_back) {
    payload list = {0};
#define ADD(array, each, ...) add(&list, offspring->array, self->host.array, each, __VA_ARGS__)
    if (stage == SK_SCORE && offspring->programs.stride) {
        if (!is_back)
            ADD(programs.code, offspring->programs.stride * sizeof(sk_instruction), slots);
        ADD(programs.work, sizeof(uint64_t), slots);
        if (!self->slices)
            ADD(pool.fitness, sizeof(double), slots);
        return list;
    }
    SK_EACH_COLUMN (column, offspring->pool.row)
        ADD(pool.columns[column], offspring->pool.row.words[column] * sizeof(uint32_t), slots);
    if (!is_back && offspring->parents) {
        ADD(parents, 2 * sizeof(uint32_t), slots);
        ADD(before.fitness, sizeof(double), (sk_index_range){0, self->size});
        ADD(before.sizes, sizeof(uint32_t), (sk_index_range){0, self->size});
    }
    if (!is_back && offspring->renewed)
        ADD(renewed, sizeof(uint32_t), (sk_index_range){0, 1});
    return list;
}

/* The place of the slices' sums on the engine is right only for this rank's own. */
static payload results_of(const group *self, const sk_offspring *offspring, uint32_t stage,
                          uint32_t member) {
    payload list = payload_of(self, offspring, stage, slots_of(self, member, stage), true);
    const sk_index_range slices = share_of(self, member, self->slices);
    if (goes_by_rows(self, stage))
        add(&list, self->rows.sums, self->slice_sums + (size_t)slices.from * self->size,
            self->size * sizeof(double), (sk_index_range){0, slices.to - slices.from});
    return list;
}

static void upload(const group *self, payload list) {
    sk_engine *engine = self->workspace->engine;
    for (uint32_t i = 0; i < list.count; i++)
        engine->calls->copy(engine, SK_COMPUTE, list.items[i].engine, list.items[i].host,
                            list.items[i].bytes);
}

/* It waits for the engine. */
static void download(const group *self, payload list) {
    sk_engine *engine = self->workspace->engine;
    for (uint32_t i = 0; i < list.count; i++)
        engine->calls->copy(engine, SK_COMPUTE, list.items[i].host, list.items[i].engine,
                            list.items[i].bytes);
    engine->calls->finish(engine);
}

static void move(const group *self, uint32_t from, uint32_t to, payload list) {
    for (uint32_t i = 0; i < list.count; i++)
        sk_comm_move(self->evaluator.run->comm, from, to, list.items[i].host, list.items[i].bytes);
}

static void await_message(const group *self, uint32_t rank) {
    for (const double start = sk_now(); !sk_comm_is_sending(self->evaluator.run->comm, rank);
         sk_pause(sk_now() - start))
        sk_engine_meanwhile(self->workspace->engine);
}

/* Has the inner evaluator queue one stage. A failure becomes the engine's, so that the members stay
 * in step. */
static void evaluate(const group *self, const sk_offspring *offspring, uint32_t stage) {
    sk_evaluator *inner = self->evaluator.inner;
    sk_error err;
    sk_reply reply;
    sk_evaluator_divide(inner, 1);
    sk_status status =
        sk_evaluator_submit(inner, &(sk_request){.offspring = offspring, .stages = stage}, &err);
    for (reply.outcome = SK_PENDING; status == SK_OK && reply.outcome == SK_PENDING;)
        status = sk_evaluator_poll(inner, 1, &reply, &err);
    sk_engine_fail(self->workspace->engine, status, &err);
}

/* Each member counts its share of the evaluations, so that the counts add up. */
static void do_share(const group *self, const sk_offspring *whole, uint32_t stage) {
    const bool by_rows = goes_by_rows(self, stage);
    const uint32_t count = by_rows ? self->slices : self->size;
    const sk_index_range share = share_of(self, self->place, count);
    sk_offspring part = sk_offspring_slice(whole, slots_of(self, self->place, stage));
    part.born = (uint32_t)((uint64_t)whole->born * share.to / count -
                           (uint64_t)whole->born * share.from / count);
    if (share.from < share.to)
        evaluate(self, &part, stage);
}

/* Both ends call this. A helper's failure becomes that of its leader's engine. */
static void report_back(const group *self, uint32_t member, payload results) {
    sk_engine *engine = self->workspace->engine;
    sk_run_view *run = self->evaluator.run;
    const uint32_t rank = rank_of(self, member);
    uint32_t news[] = {engine->status, run->interrupt && *run->interrupt};
    sk_comm_move(run->comm, rank, self->leader, news, sizeof news);
    run->is_signalled |= news[1];
    if (news[0] == SK_OK) {
        move(self, rank, self->leader, results);
        return;
    }
    sk_error error = engine->error;
    sk_comm_move(run->comm, rank, self->leader, &error, sizeof error);
    sk_error_set(&error, "its helper, rank %u: %s", rank, error.message);
    sk_engine_fail(engine, (sk_status)news[0], &error);
}

/* The host has the work as one member left it. */
static void count_spared_work(const group *self) {
    for (uint32_t slot = 0; slot < self->size; slot++)
        self->spared[slot] += self->lowered_work[slot] - self->host.programs.work[slot];
}

/* A program with no work has its fitness already. */
static void add_up_slices(const group *self, const sk_offspring *offspring) {
    payload list = {0};
    add(&list, offspring->pool.fitness, self->host.pool.fitness, sizeof(double),
        (sk_index_range){0, self->size});
    download(self, list);
    for (uint32_t slot = 0; slot < self->size; slot++) {
        self->host.programs.work[slot] = self->lowered_work[slot] - self->spared[slot];
        if (self->lowered_work[slot] == 0)
            continue;
        sk_sum sum = {.count = 0};
        for (uint32_t slice = 0; slice < self->slices; slice++)
            sk_sum_add(&sum, slice, self->slice_sums[(size_t)slice * self->size + slot]);
        self->host.pool.fitness[slot] =
            sk_canonical_fitness(sk_sum_total(&sum) * self->workspace->units.weight);
    }
    add(&list, offspring->programs.work, self->host.programs.work, sizeof(uint64_t),
        (sk_index_range){0, self->size});
    upload(self, list);
}

static void lead(const group *self, const sk_offspring *offspring, uint32_t stage) {
    const bool by_rows = goes_by_rows(self, stage);
    order asked = {stage, offspring->batch.generation, offspring->born, offspring->parents != NULL,
                   offspring->renewed != NULL};
    download(self, payload_of(self, offspring, stage, (sk_index_range){0, self->size}, false));
    if (self->workspace->engine->status != SK_OK)
        return;
    for (uint32_t member = 1; member < self->members; member++) {
        sk_comm_move(self->evaluator.run->comm, self->leader, rank_of(self, member), &asked,
                     sizeof asked);
        move(self, self->leader, rank_of(self, member),
             payload_of(self, offspring, stage, slots_of(self, member, stage), false));
    }
    do_share(self, offspring, stage);
    if (by_rows) {
        memcpy(self->lowered_work, self->host.programs.work, self->size * sizeof(uint64_t));
        memset(self->spared, 0, self->size * sizeof(uint64_t));
        download(self, results_of(self, offspring, stage, 0));
        count_spared_work(self);
    }
    for (uint32_t member = 1; member < self->members; member++) {
        await_message(self, rank_of(self, member));
        report_back(self, member, results_of(self, offspring, stage, member));
        if (by_rows)
            count_spared_work(self);
        else
            upload(self, results_of(self, offspring, stage, member));
    }
    if (by_rows)
        add_up_slices(self, offspring);
}

static sk_status submit(sk_evaluator *evaluator, sk_request *request, sk_error *err) {
    const group *self = (const group *)evaluator;
    if (self->members < 2)
        return sk_evaluator_submit(evaluator->inner, request, err);
    if (evaluator->plan->genome->improves) {
        lead(self, request->offspring, SK_IMPROVE);
        sk_timer_mark(&request->timer, SK_SPAN_IMPROVE);
    }
    evaluate(self, request->offspring, SK_LOWER);
    lead(self, request->offspring, SK_SCORE);
    evaluate(self, request->offspring, SK_CHECK);
    sk_timer_mark(&request->timer, SK_SPAN_SCORE);
    return sk_engine_status(self->workspace->engine, err);
}

static sk_status poll(sk_evaluator *evaluator, double wait, sk_reply *reply, sk_error *err) {
    return ((group *)evaluator)->members == 1
               ? sk_evaluator_poll(evaluator->inner, wait, reply, err)
               : sk_poll_at_once(evaluator, wait, reply, err);
}

/* A helper does what its leader asks, until the segment ends. */
static void serve(const group *self) {
    const sk_comm *comm = self->evaluator.run->comm;
    double free_at = sk_now();
    for (order asked = {0};;) {
        sk_span span = {free_at, 0, SK_SEVERAL_DEMES, asked.generation, .kind = SK_SPAN_WAIT};
        await_message(self, self->leader);
        sk_comm_move(comm, self->leader, comm->rank, &asked, sizeof asked);
        span.end = sk_now();
        sk_timeline_add(self->timeline, span);
        if (!asked.stage)
            return;
        sk_batch batch = self->on_engine.batch;
        batch.generation = asked.generation;
        sk_offspring offspring =
            sk_workspace_offspring(self->workspace, &batch, &self->on_engine.pool);
        offspring.parents = asked.has_parents ? self->on_engine.parents : NULL;
        offspring.renewed = asked.has_renewed ? self->on_engine.renewed : NULL;
        offspring.before = self->on_engine.before;
        offspring.born = asked.born;
        const payload given = payload_of(self, &offspring, asked.stage,
                                         slots_of(self, self->place, asked.stage), false);
        move(self, self->leader, comm->rank, given);
        upload(self, given);
        do_share(self, &offspring, asked.stage);
        const payload results = results_of(self, &offspring, asked.stage, self->place);
        download(self, results);
        free_at = sk_now();
        sk_timeline_add(self->timeline,
                        (sk_span){span.end, free_at, SK_SEVERAL_DEMES, asked.generation,
                                  asked.stage == SK_IMPROVE ? SK_SPAN_IMPROVE : SK_SPAN_SCORE,
                                  .on_device = self->workspace->engine->is_gpu});
        report_back(self, self->place, results);
    }
}

static sk_status begin(sk_evaluator *evaluator, sk_segment *segment, sk_error *err) {
    SK_TRY(sk_evaluator_begin(evaluator->inner, segment, err));
    if (((group *)evaluator)->place > 0)
        serve((group *)evaluator);
    return SK_OK;
}

static sk_status cancel(sk_evaluator *evaluator, sk_error *err) {
    const group *self = (const group *)evaluator;
    for (uint32_t member = 1; self->place == 0 && member < self->members; member++)
        sk_comm_move(evaluator->run->comm, self->leader, rank_of(self, member), &(order){0},
                     sizeof(order));
    return sk_evaluator_cancel(evaluator->inner, err);
}

/* By rows if the table would take over three quarters of any rank's GPU. */
static sk_status start(sk_evaluator *evaluator, sk_error *err) {
    sk_scoring_plan *plan = evaluator->plan;
    const sk_run_view *run = evaluator->run;
    const sk_cases *table = sk_largest_cases(plan);
    const double bytes = sk_is_one_table(table) ? (double)sk_cases_words(table) * sizeof(float) : 0;
    const bool is_large = run->engine->is_gpu && bytes > 0.75 * (double)run->engine->free_bytes;
    const bool any_large = sk_comm_any(run->comm, is_large);
    if (plan->settings.split == SK_SPLIT_AUTO)
        plan->settings.split = any_large ? SK_BY_ROWS : SK_BY_INDIVIDUALS;
    const uint32_t helpers = plan->ranks - plan->leaders;
    sk_note(run->listener, "%u rank%s no deme, and will %s", helpers,
            helpers == 1 ? " has" : "s have",
            !evaluator->inner->calls->submit     ? "be idle; raise islands.demes"
            : plan->settings.split == SK_BY_ROWS ? "share the scoring by rows"
                                                 : "share the scoring by individuals");
    return sk_evaluator_start(evaluator->inner, err);
}

/* Every slice but the last has the same power of two of blocks, and so is a subtree of the sum. */
static void load_rows(group *self, sk_engine *engine) {
    const sk_cases *table = self->workspace->subproblem.cases;
    uint32_t each = 1;
    while ((uint64_t)each * self->members * MOST_SLICES_FOR_A_RANK < table->blocks)
        each *= 2;
    self->slices = SK_DIVIDE_UP(table->blocks, each);
    const sk_index_range slices = share_of(self, self->place, self->slices);
    const uint32_t first = slices.from * each;
    sk_cases held = *table;
    held.blocks = SK_MIN(slices.to * each, table->blocks) - first;
    held.rows = SK_MIN(held.blocks * SK_BLOCK_ROWS, table->rows - first * SK_BLOCK_ROWS);
    held.columns = SK_ENGINE_NEW(engine, float, sk_cases_words(&held));
    for (uint32_t column = 0; held.columns && column < sk_cases_column_count(table); column++)
        engine->calls->copy(engine, SK_COMPUTE, (float *)sk_cases_column(&held, column, 0),
                            sk_cases_column(table, column, first),
                            (size_t)held.blocks * SK_BLOCK_ROWS * sizeof(float));
    self->rows = (sk_row_share){
        held.columns, held.rows, held.blocks, each,
        SK_ENGINE_NEW(engine, double, (size_t)(slices.to - slices.from) * self->size)};
    self->slice_sums = SK_PINNED_NEW(engine, double, (size_t)self->slices * self->size);
    self->lowered_work = SK_PINNED_NEW(engine, uint64_t, self->size);
    self->spared = SK_PINNED_NEW(engine, uint64_t, self->size);
}

static sk_offspring new_arrays(const group *self, sk_memory where) {
    sk_engine *engine = self->workspace->engine;
    const sk_genome *genome = self->workspace->genome;
    sk_row row = sk_genome_row(genome);
    if (genome->form && !genome->improves)
        memset(row.words, 0, SK_SIZES * sizeof *row.words); /* no genes travel */
    sk_offspring arrays = {.pool = sk_pool_new(engine, where, self->size, row)};
    arrays.before.fitness = engine->calls->allocate(engine, where, self->size * sizeof(double));
    arrays.before.sizes = engine->calls->allocate(engine, where, self->size * sizeof(uint32_t));
    arrays.parents = engine->calls->allocate(engine, where, 2 * sizeof(uint32_t) * self->size);
    arrays.renewed = engine->calls->allocate(engine, where, sizeof(uint32_t));
    return arrays;
}

static sk_status open(sk_evaluator *evaluator, sk_evaluator_setup *setup, sk_error *err) {
    group *self = (group *)evaluator;
    const sk_scoring_plan *plan = evaluator->plan;
    sk_engine *engine = setup->workspace->engine;
    const uint32_t leader = setup->rank % plan->leaders;
    *self = (group){*evaluator,
                    setup->workspace,
                    setup->timeline,
                    plan->size,
                    leader,
                    setup->rank / plan->leaders,
                    .members = SK_DIVIDE_UP(plan->ranks - leader, plan->leaders)};
    if (self->members < 2)
        return sk_evaluator_open(evaluator->inner, setup, err);
    setup->workspace->needs_ordered_genes = true;
    if (plan->settings.split == SK_BY_ROWS) {
        load_rows(self, engine);
        setup->rows = &self->rows;
    }
    self->host = new_arrays(self, SK_PINNED_MEMORY);
    self->host.programs.code =
        SK_PINNED_NEW(engine, sk_instruction, (size_t)self->size * plan->genome->bounds.stride);
    self->host.programs.work = SK_PINNED_NEW(engine, uint64_t, self->size);
    if (self->place > 0) {
        sk_member *member = SK_TRY_NEW(setup->arena, sk_member, 1, err);
        member->deme = setup->first_deme;
        self->on_engine = new_arrays(self, SK_ENGINE_MEMORY);
        self->on_engine.batch =
            (sk_batch){sk_engine_share(engine, member, 1, sizeof *member), 1, self->size,
                       .subproblem = setup->workspace->subproblem.number, .seed = plan->seed};
    }
    return sk_evaluator_open(evaluator->inner, setup, err);
}

sk_evaluator *sk_group_new(sk_evaluator *inner) {
    static const sk_evaluator_calls calls = {submit,         poll,         cancel,
                                             .start = start, .open = open, .begin = begin};
    return inner && inner->plan->ranks > inner->plan->leaders
               ? sk_evaluator_wrap(inner, &calls, sizeof(group))
               : inner;
}
