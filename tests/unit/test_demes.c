/* Demes that move between placements in mid-run, with migration going on. */
#include "run/deme.h"
#include "tests/unit/support.h"

#include <stdio.h>

enum { DEMES = 5, INTERVAL = 4, EPOCHS = 6, MOST_RANKS = 3 };

/* All the ranks of one placement, in this process. */
typedef struct {
    uint32_t count;
    struct rank {
        bench on;
        sk_plan plan;
        sk_local_demes demes;
        sk_demes calls;
    } ranks[MOST_RANKS];
} placement;

/* A job of tests/formats/inputs, and a setting for it. */
typedef struct {
    const char *name, *setting;
} job;

static void open_placement(placement *self, void **engine, job which, uint32_t count) {
    char path[96];
    snprintf(path, sizeof path, "tests/formats/inputs/%s.yaml", which.name);
    const char *const settings[] = {"islands.demes=5", "islands.topology=loop", which.setting};
    const sk_job_request request = {path, settings, .setting_count = which.setting ? 3 : 2};
    self->count = count;
    for (uint32_t number = 0; number < count; number++) {
        struct rank *rank = &self->ranks[number];
        rank->on = open_bench(engine);
        MUST(sk_plan_make(&rank->plan, &SK_LONE_RANK, &request, count, NULL, &err));
        MUST(sk_local_demes_open(&rank->demes, &rank->plan, number, rank->on.engine,
                                 &rank->on.arena, &err));
        rank->calls = sk_local_demes_start(&rank->demes, &(sk_segment){0});
    }
}

static void close_placement(placement *self) {
    for (struct rank *rank = self->ranks; rank < self->ranks + self->count; rank++) {
        sk_evaluator_close(rank->plan.evaluator);
        close_bench(&rank->on);
        sk_plan_free(&rank->plan);
    }
}

static struct rank *rank_of(placement *self, uint32_t deme) {
    return &self->ranks[self->ranks->plan.placement.rank_of[deme]];
}

static void run_batch(placement *self, sk_deme_batch batch) {
    uint32_t locals[DEMES] = {0, 1, 2, 3, 4};
    batch.locals = locals;
    for (struct rank *rank = self->ranks; rank < self->ranks + self->count; rank++) {
        batch.count = rank->demes.routes.locals;
        MUST(sk_run_batch_alone(&rank->calls, &batch, &err));
    }
}

/* Makes the transfer that follows so many epochs, if any, and runs the next epoch. */
static void run_epoch(placement *self, uint32_t done) {
    const uint32_t first = done * INTERVAL + 1;
    if (done > 0)
        run_batch(self, (sk_deme_batch){.first = first, .last = first - 1, .donates = done});
    for (struct rank *to = self->ranks; done > 0 && to < self->ranks + self->count; to++)
        for (uint32_t deme = 0; deme < DEMES; deme++) {
            const sk_routes *routes = &to->demes.routes;
            const struct rank *from = rank_of(self, deme);
            if (from != to && routes->source_of[deme] < routes->sources)
                to->calls.deliver(to->calls.context, routes->source_of[deme], done,
                                  from->calls.donation(from->calls.context,
                                                       to->plan.placement.local_of[deme], done));
        }
    for (uint32_t generation = first; generation < first + INTERVAL; generation++)
        run_batch(self, (sk_deme_batch){.first = generation,
                                        .last = generation,
                                        .receives = generation == first ? done : 0});
}

/* Exports every deme, imports it in any other placement, and gives the digest. */
static uint64_t move_demes(placement *from, placement *to, uint32_t epochs) {
    sk_deme deme;
    uint64_t digest = 0;
    MUST(sk_deme_new(&deme, &from->ranks->demes, &from->ranks->on.arena, &err));
    for (uint32_t number = 0; number < DEMES; number++) {
        sk_deme_export(&deme, &rank_of(from, number)->demes, number, epochs * INTERVAL);
        digest = sk_digest_add(digest, sk_deme_hash(&deme));
        if (to)
            sk_deme_import(&deme, &rank_of(to, number)->demes);
    }
    return digest;
}

/* The demes go back and forth, so most come to a slot that another deme has used. */
static void check_job(void **engine, job which) {
    static placement fixed, moving[2];
    open_placement(&fixed, (void *[]){"portable"}, which, 1);
    open_placement(&moving[0], engine, which, 2);
    open_placement(&moving[1], (void *[]){"portable"}, which, MOST_RANKS);
    uint64_t last = 0;
    for (uint32_t done = 0; done < EPOCHS; done++) {
        run_epoch(&fixed, done);
        run_epoch(&moving[done % 2], done);
        const uint64_t wanted = move_demes(&fixed, NULL, done + 1);
        if (move_demes(&moving[done % 2], &moving[1 - done % 2], done + 1) != wanted)
            fail_msg("%s differs in epoch %u", which.name, done + 1);
        assert_true(done > 1 || wanted != last);
        last = wanted;
    }
    close_placement(&fixed);
    close_placement(&moving[0]);
    close_placement(&moving[1]);
}

static void moved_demes_keep_the_digest_of_demes_that_stay(void **engine) {
    static const job jobs[] = {{"tree", "selection.restart=1"},
                               {"sampled", NULL},
                               {"multiplexer", NULL},
                               {"cgp", "selection.in_place=true"},
                               {"reals", "selection.method=steady-state"},
                               {"reals", "selection.method=cmaes"},
                               {"qap", "selection.method=cellular"},
                               {"differential", "selection.restart=1"},
                               {"nsga2", NULL},
                               {"nsga2", "selection.method=pddr"},
                               {"nesting", NULL},
                               {"sudoku", "selection.method=plain"}};
    bench probe = open_bench(engine);
    close_bench(&probe);
    for (size_t i = 0; i < SK_LENGTH(jobs); i++)
        check_job(engine, jobs[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_ENGINE(moved_demes_keep_the_digest_of_demes_that_stay, "portable"),
        ON_ENGINE(moved_demes_keep_the_digest_of_demes_that_stay, "cuda")};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
