#include "run/worker_group.h"

#include "eval/sum.h"
#include "methods/fitness.h"
#include "run/slices.h"

typedef enum { IMPROVE, OBJECTIVE, INTERPRET, DISMISSED } task;

typedef struct {
    uint32_t task, generation;
    uint32_t has_parents, has_renewed;
} order;

typedef struct sk_message_buffers buffers;

/* The run of slots or slices that falls to a member. The leader, with more to do, gets no extra. */
static sk_index_range run_of(const sk_worker_group *worker_group, uint32_t member, uint32_t count) {
    return (sk_index_range){(uint32_t)((uint64_t)count * member / worker_group->members),
                            (uint32_t)((uint64_t)count * (member + 1) / worker_group->members)};
}

static sk_index_range slots_of(const sk_worker_group *worker_group, uint32_t member, task what) {
    return what == INTERPRET && worker_group->slice_count
               ? (sk_index_range){0, worker_group->size}
               : run_of(worker_group, member, worker_group->size);
}

static sk_index_range slices_of(const sk_worker_group *worker_group, uint32_t member) {
    return worker_group->slice_count ? run_of(worker_group, member, worker_group->slice_count)
                                     : (sk_index_range){0, 1};
}

/* One array's share, at the same place in two sets of wares. */
typedef struct {
    size_t field, offset, bytes;
} buffer;

typedef struct {
    uint32_t count;
    buffer items[SK_COLUMNS + 3];
} payload;

#define ADD(list, name, first, length)                                                             \
    ((list).items[(list).count++] =                                                                \
         (buffer){offsetof(buffers, name), (size_t)(first) * sizeof *worker_group->host.name,      \
                  (size_t)(length) * sizeof *worker_group->host.name})

static char *address(const buffers *all, buffer own) {
    char *start;
    memcpy(&start, (const char *)all + own.field, sizeof start);
    return start + own.offset;
}

/* What goes to a member for some slots, or comes back from it. The work comes back apart. */
static payload payload_for(const sk_worker_group *worker_group, const order *job,
                           sk_index_range slots, sk_index_range slices, bool back) {
    const size_t first = slots.from, count = slots.to - slots.from,

                 stride = worker_group->scorer->programs.stride;
    payload list = {0};
    if (job->task == INTERPRET && back) {
        ADD(list, partials, (size_t)slices.from * worker_group->size + first,
            (slices.to - slices.from) * count);
    } else if (job->task == INTERPRET) {
        ADD(list, code, first * stride, count * stride);
        ADD(list, work, first, count);
    } else {
        const sk_row *row = &worker_group->host.pool.row;
        SK_EACH_COLUMN (column, *row) {
            const size_t bytes = row->words[column] * sizeof(uint32_t);
            list.items[list.count++] =
                (buffer){offsetof(buffers, pool.columns) + column * sizeof(void *), first * bytes,
                         count * bytes};
        }
        if (!back && job->has_parents) {
            ADD(list, parents, 2 * first, 2 * count);
            ADD(list, rivals, 0, worker_group->size);
        }
        if (!back && job->has_renewed)
            ADD(list, renewed, 0, 1);
    }
    return list;
}

static payload payload_of(const sk_worker_group *worker_group, const order *job, uint32_t member,
                          bool back) {
    return payload_for(worker_group, job, slots_of(worker_group, member, job->task),
                       slices_of(worker_group, member), back);
}

static void copy(const sk_worker_group *worker_group, const buffers *to, const buffers *from,
                 payload list) {
    sk_engine *engine = worker_group->scorer->engine;
    for (const buffer *own = list.items; own < list.items + list.count; own++)
        engine->calls->copy(engine, SK_COMPUTE, address(to, *own), address(from, *own), own->bytes);
}

static void move(const sk_worker_group *worker_group, uint32_t from, uint32_t to, payload list) {
    for (const buffer *own = list.items; own < list.items + list.count; own++)
        sk_comm_move(worker_group->comm, from, to, address(&worker_group->host, *own), own->bytes);
}

/* Queues this member's part of a task. `whole` is all of the deme. */
static void do_share(const sk_worker_group *worker_group, task what, const sk_offspring *whole) {
    const sk_index_range slices = slices_of(worker_group, worker_group->place);
    const sk_index_range slots = slots_of(worker_group, worker_group->place, what);
    sk_offspring part = sk_offspring_slice(whole, slots);
    sk_scorer alone = *worker_group->scorer;
    alone.group_scorer = NULL;
    if (what == IMPROVE && part.items)
        sk_scorer_improve(&alone, &part);
    if (what == OBJECTIVE && part.items)
        sk_scorer_run(&alone, &part);
    alone.units.weight = 1;
    for (uint32_t slice = slices.from; what == INTERPRET && slice < slices.to; slice++) {
        alone.cases = worker_group->slice_count ? worker_group->slices[slice] : alone.cases;
        part.pool.fitness =
            worker_group->engine.partials + (size_t)slice * worker_group->size + slots.from;
        sk_scorer_interpret(&alone, &part, alone.cases.blocks);
    }
}

static uint32_t rank_of(const sk_worker_group *worker_group, uint32_t member) {
    return worker_group->leader + member * worker_group->leaders;
}

static void await(const sk_worker_group *worker_group, uint32_t rank) {
    for (const double start = sk_now(); !sk_comm_is_sending(worker_group->comm, rank);
         sk_pause(sk_now() - start))
        sk_engine_meanwhile(worker_group->scorer->engine);
}

/* Each member has taken what it spared off the whole of the work, which `first` was. */
static void take_work(const sk_worker_group *worker_group, uint32_t member, const uint64_t *first) {
    const sk_index_range slots = slots_of(worker_group, member, INTERPRET);
    for (uint32_t slot = slots.from; slot < slots.to; slot++)
        worker_group->work_left[worker_group->size + slot] -=
            first[slot] - worker_group->work_left[slot];
}

/* Both ends call this. */
static void report_back(sk_worker_group *worker_group, const order *job, uint32_t member) {
    sk_engine *engine = worker_group->scorer->engine;
    const uint32_t rank = rank_of(worker_group, member);
    const sk_index_range slots = slots_of(worker_group, member, job->task);
    uint32_t news[] = {engine->status, worker_group->interrupt && *worker_group->interrupt};
    sk_comm_move(worker_group->comm, rank, worker_group->leader, news, sizeof news);
    worker_group->is_signalled |= news[1];
    if (news[0] != SK_OK) {
        sk_error error = engine->error;
        sk_comm_move(worker_group->comm, rank, worker_group->leader, &error, sizeof error);
        sk_error_set(&error, "its helper, rank %u: %s", rank, error.message);
        sk_engine_fail(engine, (sk_status)news[0], &error);
        return;
    }
    move(worker_group, rank, worker_group->leader, payload_of(worker_group, job, member, true));
    if (job->task == INTERPRET)
        sk_comm_move(worker_group->comm, rank, worker_group->leader,
                     worker_group->work_left + slots.from,
                     (slots.to - slots.from) * sizeof *worker_group->work_left);
}

/* Brings this member's results to the host, and waits. */
static void fetch_share(const sk_worker_group *worker_group, const order *job,
                        const buffers *live) {
    sk_engine *engine = worker_group->scorer->engine;
    if (job->task == INTERPRET || worker_group->place > 0)
        copy(worker_group, &worker_group->host, live,
             payload_of(worker_group, job, worker_group->place, true));
    if (job->task == INTERPRET)
        engine->calls->copy(engine, SK_COMPUTE, worker_group->work_left, live->work,
                            worker_group->size * sizeof *live->work);
    engine->calls->finish(engine);
}

/* A program with no work has its fitness already. */
static void settle_sums(const sk_worker_group *worker_group, const buffers *live) {
    sk_engine *engine = worker_group->scorer->engine;
    const buffers *host = &worker_group->host;
    const size_t bytes = worker_group->size * sizeof(double);
    engine->calls->copy(engine, SK_COMPUTE, host->pool.fitness, live->pool.fitness, bytes);
    engine->calls->finish(engine);
    for (uint32_t slot = 0; slot < worker_group->size; slot++) {
        sk_sum sum = {.count = 0};
        for (size_t slice = 0; host->work[slot] && slice < SK_MAX(worker_group->slice_count, 1);
             slice++)
            sk_sum_add(&sum, (uint32_t)slice, host->partials[slice * worker_group->size + slot]);
        if (host->work[slot])
            host->pool.fitness[slot] =
                sk_canonical_fitness(sk_sum_total(&sum) * worker_group->scorer->units.weight);
    }
    engine->calls->copy(engine, SK_COMPUTE, live->pool.fitness, host->pool.fitness, bytes);
    engine->calls->copy(engine, SK_COMPUTE, live->work,
                        worker_group->work_left + worker_group->size,
                        worker_group->size * sizeof *live->work);
}

static void lead(sk_worker_group *worker_group, task what, const sk_offspring *offspring) {
    sk_engine *engine = worker_group->scorer->engine;
    order job = {what, offspring->batch.generation, offspring->parents != NULL,
                 offspring->renewed != NULL};
    const buffers live = {offspring->pool,
                          (uint32_t *)offspring->parents,
                          (uint32_t *)offspring->renewed,
                          offspring->before.fitness,
                          offspring->programs.code,
                          offspring->programs.work,
                          worker_group->engine.partials};
    copy(worker_group, &worker_group->host, &live,
         payload_for(worker_group, &job, (sk_index_range){0, worker_group->size},
                     (sk_index_range){0, 0}, false));
    engine->calls->finish(engine);
    if (engine->status != SK_OK)
        return;
    for (uint32_t member = 1; member < worker_group->members; member++) {
        sk_comm_move(worker_group->comm, worker_group->leader, rank_of(worker_group, member), &job,
                     sizeof job);
        move(worker_group, worker_group->leader, rank_of(worker_group, member),
             payload_of(worker_group, &job, member, false));
    }
    do_share(worker_group, what, offspring);
    fetch_share(worker_group, &job, &live);
    if (what == INTERPRET)
        memcpy(worker_group->work_left + worker_group->size, worker_group->host.work,
               worker_group->size * sizeof *worker_group->work_left);
    for (uint32_t member = 0; member < worker_group->members; member++) {
        if (member > 0) {
            await(worker_group, rank_of(worker_group, member));
            report_back(worker_group, &job, member);
        }
        if (what == INTERPRET)
            take_work(worker_group, member, worker_group->host.work);
        else if (member > 0)
            copy(worker_group, &live, &worker_group->host,
                 payload_of(worker_group, &job, member, true));
    }
    if (what == INTERPRET)
        settle_sums(worker_group, &live);
}

static void improve_together(void *worker_group, const sk_offspring *offspring) {
    lead(worker_group, IMPROVE, offspring);
}

static void score_together(void *worker_group, const sk_offspring *offspring) {
    lead(worker_group,
         ((sk_worker_group *)worker_group)->scorer->genome->objective ? OBJECTIVE : INTERPRET,
         offspring);
}

void sk_worker_group_dismiss(const sk_worker_group *worker_group) {
    for (uint32_t member = 1; member < worker_group->members; member++)
        sk_comm_move(worker_group->comm, worker_group->leader, rank_of(worker_group, member),
                     &(order){.task = DISMISSED}, sizeof(order));
}

void sk_worker_group_serve(sk_worker_group *worker_group, const sk_plan *plan) {
    sk_engine *engine = worker_group->scorer->engine;
    const buffers *live = &worker_group->engine;

    double free_at = sk_now();
    for (order job = {0};;) {
        sk_span span = {free_at, 0, SK_SEVERAL_DEMES, job.generation, .kind = SK_SPAN_WAIT};
        await(worker_group, worker_group->leader);
        sk_comm_move(worker_group->comm, worker_group->leader, worker_group->comm->rank, &job,
                     sizeof job);
        span.end = sk_now();
        sk_timeline_add(worker_group->timeline, span);
        if (job.task == DISMISSED)
            return;
        move(worker_group, worker_group->leader, worker_group->comm->rank,
             payload_of(worker_group, &job, worker_group->place, false));
        copy(worker_group, live, &worker_group->host,
             payload_of(worker_group, &job, worker_group->place, false));
        const sk_batch batch = {worker_group->member, 1, worker_group->size, job.generation,
                                .seed = plan->seed};
        sk_offspring offspring = sk_scorer_offspring(worker_group->scorer, &batch, &live->pool);
        offspring.parents = job.has_parents ? live->parents : NULL;
        offspring.renewed = job.has_renewed ? live->renewed : NULL;
        offspring.before.fitness = live->rivals;
        do_share(worker_group, job.task, &offspring);
        fetch_share(worker_group, &job, live);
        free_at = sk_now();
        sk_timeline_add(worker_group->timeline,
                        (sk_span){span.end, free_at, SK_SEVERAL_DEMES, job.generation,
                                  job.task == IMPROVE ? SK_SPAN_IMPROVE : SK_SPAN_SCORE,
                                  .on_device = engine->is_gpu});
        report_back(worker_group, &job, worker_group->place);
    }
}

static buffers new_buffers(const sk_worker_group *worker_group, sk_memory where) {
    sk_engine *engine = worker_group->scorer->engine;
    const sk_scorer *scorer = worker_group->scorer;
    const size_t size = worker_group->size;
    buffers all = {.code = scorer->programs.code, .work = scorer->programs.work};
#define NEW(name, count)                                                                           \
    all.name = engine->calls->allocate(engine, where, (count) * sizeof *all.name)
    NEW(partials, size * SK_MAX(worker_group->slice_count, 1));
    if (where == SK_ENGINE_MEMORY && worker_group->place == 0)
        return all;
    sk_row row = sk_genome_row(scorer->genome);
    if (!scorer->genome->objective && !scorer->genome->improves)
        memset(row.words, 0, SK_SIZES * sizeof *row.words); /* only lowered code travels */
    all.pool = sk_pool_new(engine, where, size, row);
    NEW(parents, 2 * size);
    NEW(renewed, 1);

    NEW(rivals, size);
    if (where == SK_PINNED_MEMORY) {
        NEW(code, size * scorer->programs.stride);
        NEW(work, size);
    }
    return all;
}

sk_status sk_worker_group_open(sk_worker_group *worker_group, sk_scorer *scorer,
                               const sk_plan *plan, uint32_t rank, sk_engine *engine,
                               sk_arena *arena, sk_error *err) {
    const uint32_t leaders = plan->placement.ranks, leader = rank % leaders;
    *worker_group =
        (sk_worker_group){.scorer = scorer,
                          .size = plan->islands.size,
                          .leader = leader,
                          .leaders = leaders,
                          .place = rank / leaders,
                          .members = SK_DIVIDE_UP(plan->ranks - leader, leaders),
                          .group_scorer = {worker_group, improve_together, score_together}};
    sk_cases cases = plan->problem->cases;
    cases.columns = plan->split == SK_BY_ROWS ? NULL : cases.columns;
    SK_TRY(sk_scorer_open(scorer, engine, plan->genome, &cases, plan->problem->units,
                          worker_group->size, err));
    if (plan->split == SK_BY_ROWS) {
        SK_TRY(sk_slice_cases(&scorer->cases, worker_group->members, arena, &worker_group->slices,
                              &worker_group->slice_count, err));
        sk_load_slices(engine, &plan->problem->cases, worker_group->slices,
                       slices_of(worker_group, worker_group->place));
        if (plan->genome->reads_rows)
            scorer->cases.columns = engine->calls->map(engine, plan->problem->cases.columns,
                                                       sk_cases_words(&cases) * sizeof(float));
    }
    sk_member *member = SK_NEW(arena, sk_member, 1);
    if (!member)
        return SK_NO_MEMORY(err);
    member->deme = *sk_neighbours_of(&plan->placement.held, leader);
    worker_group->member = engine->calls->share(engine, member, sizeof *member);
    worker_group->host = new_buffers(worker_group, SK_PINNED_MEMORY);
    worker_group->engine = new_buffers(worker_group, SK_ENGINE_MEMORY);
    worker_group->work_left = SK_PINNED_NEW(engine, uint64_t, 2 * (size_t)worker_group->size);
    scorer->group_scorer = worker_group->place == 0 ? &worker_group->group_scorer : NULL;
    return sk_engine_status(engine, err);
}
