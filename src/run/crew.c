#include "run/crew.h"

#include "eval/sum.h"
#include "methods/fitness.h"
#include "run/slices.h"

typedef enum { IMPROVE, JUDGE, INTERPRET, DISMISSED } task;

typedef struct {
    uint32_t task, generation;
    uint32_t has_parents, has_renewed;
} order;

typedef struct sk_wares wares;

/* The run of slots or slices that falls to a member. The leader, with more to do, gets no extra. */
static sk_segment run_of(const sk_crew *crew, uint32_t member, uint32_t count) {
    return (sk_segment){(uint32_t)((uint64_t)count * member / crew->members),
                        (uint32_t)((uint64_t)count * (member + 1) / crew->members)};
}

static sk_segment slots_of(const sk_crew *crew, uint32_t member, task what) {
    return what == INTERPRET && crew->slice_count ? (sk_segment){0, crew->size}
                                                  : run_of(crew, member, crew->size);
}

static sk_segment slices_of(const sk_crew *crew, uint32_t member) {
    return crew->slice_count ? run_of(crew, member, crew->slice_count) : (sk_segment){0, 1};
}

/* One array's share, at the same place in two sets of wares. */
typedef struct {
    size_t field, offset, bytes;
} parcel;

typedef struct {
    uint32_t count;
    parcel items[6];
} cargo;

#define ADD(list, name, first, length)                                                             \
    ((list).items[(list).count++] =                                                                \
         (parcel){offsetof(wares, name), (size_t)(first) * sizeof *crew->host.name,                \
                  (size_t)(length) * sizeof *crew->host.name})

static char *address(const wares *all, parcel own) {
    char *start;
    memcpy(&start, (const char *)all + own.field, sizeof start);
    return start + own.offset;
}

/* What goes to a member for some slots, or comes back from it. The work comes back apart. */
static cargo cargo_for(const sk_crew *crew, const order *job, sk_segment slots, sk_segment slices,
                       bool back) {
    const size_t first = slots.from, count = slots.to - slots.from,
                 words = crew->scorer->genome->words, stride = crew->scorer->programs.stride;
    cargo list = {0};
    if (job->task == INTERPRET && back) {
        ADD(list, partials, (size_t)slices.from * crew->size + first,
            (slices.to - slices.from) * count);
    } else if (job->task == INTERPRET) {
        ADD(list, code, first * stride, count * stride);
        ADD(list, work, first, count);
    } else {
        ADD(list, genes, first * words, count * words);
        if (job->task == JUDGE)
            ADD(list, fitness, first, count);
        if (!back)
            ADD(list, sizes, first, count);
        if (!back && job->has_parents) {
            ADD(list, parents, 2 * first, 2 * count);
            ADD(list, rivals, 0, crew->size);
        }
        if (!back && job->has_renewed)
            ADD(list, renewed, 0, 1);
    }
    return list;
}

static cargo cargo_of(const sk_crew *crew, const order *job, uint32_t member, bool back) {
    return cargo_for(crew, job, slots_of(crew, member, job->task), slices_of(crew, member), back);
}

static void copy(const sk_crew *crew, const wares *to, const wares *from, cargo list) {
    sk_engine *engine = crew->scorer->engine;
    for (const parcel *own = list.items; own < list.items + list.count; own++)
        engine->calls->copy(engine, SK_COMPUTE, address(to, *own), address(from, *own), own->bytes);
}

static void move(const sk_crew *crew, uint32_t from, uint32_t to, cargo list) {
    for (const parcel *own = list.items; own < list.items + list.count; own++)
        sk_comm_move(crew->comm, from, to, address(&crew->host, *own), own->bytes);
}

/* Queues this member's part of a task. `whole` is all of the deme. */
static void do_share(const sk_crew *crew, task what, const sk_brood *whole) {
    const sk_segment slices = slices_of(crew, crew->place);
    const sk_segment slots = slots_of(crew, crew->place, what);
    sk_brood part = sk_brood_part(whole, slots);
    sk_scorer alone = *crew->scorer;
    alone.deputy = NULL;
    if (what == IMPROVE && part.items)
        sk_scorer_improve(&alone, &part);
    if (what == JUDGE && part.items)
        sk_scorer_run(&alone, &part);
    alone.units.weight = 1;
    for (uint32_t slice = slices.from; what == INTERPRET && slice < slices.to; slice++) {
        alone.cases = crew->slice_count ? crew->slices[slice] : alone.cases;
        part.pool.fitness = crew->engine.partials + (size_t)slice * crew->size + slots.from;
        sk_scorer_interpret(&alone, &part, alone.cases.blocks);
    }
}

static uint32_t rank_of(const sk_crew *crew, uint32_t member) {
    return crew->leader + member * crew->leaders;
}

static void await(const sk_crew *crew, uint32_t rank) {
    for (const double start = sk_now(); !sk_comm_is_sending(crew->comm, rank);
         sk_pause(sk_now() - start))
        sk_engine_meanwhile(crew->scorer->engine);
}

/* Each member has taken what it spared off the whole of the work, which `first` was. */
static void take_work(const sk_crew *crew, uint32_t member, const uint64_t *first) {
    const sk_segment slots = slots_of(crew, member, INTERPRET);
    for (uint32_t slot = slots.from; slot < slots.to; slot++)
        crew->work_left[crew->size + slot] -= first[slot] - crew->work_left[slot];
}

/* Both ends call this. */
static void report_back(sk_crew *crew, const order *job, uint32_t member) {
    sk_engine *engine = crew->scorer->engine;
    const uint32_t rank = rank_of(crew, member);
    const sk_segment slots = slots_of(crew, member, job->task);
    uint32_t news[] = {engine->status, crew->interrupt && *crew->interrupt};
    sk_comm_move(crew->comm, rank, crew->leader, news, sizeof news);
    crew->is_signalled |= news[1];
    if (news[0] != SK_OK) {
        sk_error error = engine->error;
        sk_comm_move(crew->comm, rank, crew->leader, &error, sizeof error);
        sk_error_set(&error, "its helper, rank %u: %s", rank, error.message);
        sk_engine_fail(engine, (sk_status)news[0], &error);
        return;
    }
    move(crew, rank, crew->leader, cargo_of(crew, job, member, true));
    if (job->task == INTERPRET)
        sk_comm_move(crew->comm, rank, crew->leader, crew->work_left + slots.from,
                     (slots.to - slots.from) * sizeof *crew->work_left);
}

/* Brings this member's results to the host, and waits. */
static void fetch_share(const sk_crew *crew, const order *job, const wares *live) {
    sk_engine *engine = crew->scorer->engine;
    if (job->task == INTERPRET || crew->place > 0)
        copy(crew, &crew->host, live, cargo_of(crew, job, crew->place, true));
    if (job->task == INTERPRET)
        engine->calls->copy(engine, SK_COMPUTE, crew->work_left, live->work,
                            crew->size * sizeof *live->work);
    engine->calls->finish(engine);
}

/* A program with no work has its fitness already. */
static void settle_sums(const sk_crew *crew, const wares *live) {
    sk_engine *engine = crew->scorer->engine;
    const wares *host = &crew->host;
    const size_t bytes = crew->size * sizeof(double);
    engine->calls->copy(engine, SK_COMPUTE, host->fitness, live->fitness, bytes);
    engine->calls->finish(engine);
    for (uint32_t slot = 0; slot < crew->size; slot++) {
        sk_sum sum = {.count = 0};
        for (size_t slice = 0; host->work[slot] && slice < SK_MAX(crew->slice_count, 1); slice++)
            sk_sum_add(&sum, (uint32_t)slice, host->partials[slice * crew->size + slot]);
        if (host->work[slot])
            host->fitness[slot] =
                sk_canonical_fitness(sk_sum_total(&sum) * crew->scorer->units.weight);
    }
    engine->calls->copy(engine, SK_COMPUTE, live->fitness, host->fitness, bytes);
    engine->calls->copy(engine, SK_COMPUTE, live->work, crew->work_left + crew->size,
                        crew->size * sizeof *live->work);
}

static void lead(sk_crew *crew, task what, const sk_brood *brood) {
    sk_engine *engine = crew->scorer->engine;
    order job = {what, brood->batch.generation, brood->parents != NULL, brood->renewed != NULL};
    const wares live = {
        brood->pool.genes,          brood->pool.sizes,    (uint32_t *)brood->parents,
        (uint32_t *)brood->renewed, brood->pool.fitness,  brood->before.fitness,
        brood->programs.code,       brood->programs.work, crew->engine.partials};
    copy(crew, &crew->host, &live,
         cargo_for(crew, &job, (sk_segment){0, crew->size}, (sk_segment){0, 0}, false));
    engine->calls->finish(engine);
    if (engine->status != SK_OK)
        return;
    for (uint32_t member = 1; member < crew->members; member++) {
        sk_comm_move(crew->comm, crew->leader, rank_of(crew, member), &job, sizeof job);
        move(crew, crew->leader, rank_of(crew, member), cargo_of(crew, &job, member, false));
    }
    do_share(crew, what, brood);
    fetch_share(crew, &job, &live);
    if (what == INTERPRET)
        memcpy(crew->work_left + crew->size, crew->host.work, crew->size * sizeof *crew->work_left);
    for (uint32_t member = 0; member < crew->members; member++) {
        if (member > 0) {
            await(crew, rank_of(crew, member));
            report_back(crew, &job, member);
        }
        if (what == INTERPRET)
            take_work(crew, member, crew->host.work);
        else if (member > 0)
            copy(crew, &live, &crew->host, cargo_of(crew, &job, member, true));
    }
    if (what == INTERPRET)
        settle_sums(crew, &live);
}

static void improve_together(void *crew, const sk_brood *brood) { lead(crew, IMPROVE, brood); }

static void score_together(void *crew, const sk_brood *brood) {
    lead(crew, ((sk_crew *)crew)->scorer->genome->judge ? JUDGE : INTERPRET, brood);
}

void sk_crew_dismiss(const sk_crew *crew) {
    for (uint32_t member = 1; member < crew->members; member++)
        sk_comm_move(crew->comm, crew->leader, rank_of(crew, member), &(order){.task = DISMISSED},
                     sizeof(order));
}

void sk_crew_serve(sk_crew *crew, const sk_plan *plan) {
    sk_engine *engine = crew->scorer->engine;
    const wares *live = &crew->engine;
    const sk_pool pool = {live->genes, live->sizes, live->fitness, .words = plan->genome->words};
    double free_at = sk_now();
    for (order job = {0};;) {
        sk_span span = {free_at, 0, SK_SEVERAL_DEMES, job.generation, .kind = SK_SPAN_WAIT};
        await(crew, crew->leader);
        sk_comm_move(crew->comm, crew->leader, crew->comm->rank, &job, sizeof job);
        span.end = sk_now();
        sk_timeline_add(crew->timeline, span);
        if (job.task == DISMISSED)
            return;
        move(crew, crew->leader, crew->comm->rank, cargo_of(crew, &job, crew->place, false));
        copy(crew, live, &crew->host, cargo_of(crew, &job, crew->place, false));
        const sk_batch batch = {crew->member, 1, crew->size, job.generation, .seed = plan->seed};
        sk_brood brood = sk_scorer_brood(crew->scorer, &batch, &pool);
        brood.parents = job.has_parents ? live->parents : NULL;
        brood.renewed = job.has_renewed ? live->renewed : NULL;
        brood.before.fitness = live->rivals;
        do_share(crew, job.task, &brood);
        fetch_share(crew, &job, live);
        free_at = sk_now();
        sk_timeline_add(crew->timeline,
                        (sk_span){span.end, free_at, SK_SEVERAL_DEMES, job.generation,
                                  job.task == IMPROVE ? SK_SPAN_IMPROVE : SK_SPAN_SCORE,
                                  .on_device = engine->is_gpu});
        report_back(crew, &job, crew->place);
    }
}

static wares new_wares(const sk_crew *crew, sk_memory where) {
    sk_engine *engine = crew->scorer->engine;
    const sk_scorer *scorer = crew->scorer;
    const size_t size = crew->size;
    wares all = {.code = scorer->programs.code, .work = scorer->programs.work};
#define NEW(name, count)                                                                           \
    all.name = engine->calls->allocate(engine, where, (count) * sizeof *all.name)
    NEW(partials, size * SK_MAX(crew->slice_count, 1));
    if (where == SK_ENGINE_MEMORY && crew->place == 0)
        return all;
    NEW(genes,
        scorer->genome->judge || scorer->genome->improves ? size * scorer->genome->words : 1);
    NEW(sizes, size);
    NEW(parents, 2 * size);
    NEW(renewed, 1);
    NEW(fitness, size);
    NEW(rivals, size);
    if (where == SK_PINNED_MEMORY) {
        NEW(code, size * scorer->programs.stride);
        NEW(work, size);
    }
    return all;
}

sk_status sk_crew_open(sk_crew *crew, sk_scorer *scorer, const sk_plan *plan, uint32_t rank,
                       sk_engine *engine, sk_arena *arena, sk_error *err) {
    const uint32_t leaders = plan->placement.ranks, leader = rank % leaders;
    *crew = (sk_crew){.scorer = scorer,
                      .size = plan->islands.size,
                      .leader = leader,
                      .leaders = leaders,
                      .place = rank / leaders,
                      .members = SK_DIVIDE_UP(plan->ranks - leader, leaders),
                      .deputy = {crew, improve_together, score_together}};
    sk_cases cases = plan->problem->cases;
    cases.columns = plan->split == SK_BY_ROWS ? NULL : cases.columns;
    SK_TRY(sk_scorer_open(scorer, engine, plan->genome, &cases, plan->problem->units, crew->size,
                          err));
    if (plan->split == SK_BY_ROWS) {
        SK_TRY(sk_slice_cases(&scorer->cases, crew->members, arena, &crew->slices,
                              &crew->slice_count, err));
        sk_load_slices(engine, &plan->problem->cases, crew->slices, slices_of(crew, crew->place));
        if (plan->genome->reads_rows)
            scorer->cases.columns = engine->calls->map(engine, plan->problem->cases.columns,
                                                       sk_cases_words(&cases) * sizeof(float));
    }
    sk_member *member = SK_NEW(arena, sk_member, 1);
    if (!member)
        return SK_NO_MEMORY(err);
    member->deme = *sk_neighbours_of(&plan->placement.held, leader);
    crew->member = engine->calls->share(engine, member, sizeof *member);
    crew->host = new_wares(crew, SK_PINNED_MEMORY);
    crew->engine = new_wares(crew, SK_ENGINE_MEMORY);
    crew->work_left = SK_PINNED_NEW(engine, uint64_t, 2 * (size_t)crew->size);
    scorer->deputy = crew->place == 0 ? &crew->deputy : NULL;
    return sk_engine_status(engine, err);
}
