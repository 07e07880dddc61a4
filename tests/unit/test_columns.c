/* The shared operators, on individuals with more columns than any genome has yet. */
#include "operators/migration.h"
#include "operators/statistics.h"
#include "record/migrations/migrations.h"
#include "tests/unit/support.h"

enum { SIZE = 300, DEMES = 2, ALL = DEMES * SIZE, BITS = 130, REALS = 70, MIGRANTS = 7 };

/* Two demes of a mixed genome under constraints, on the host and on the engine. */
typedef struct {
    bench on;
    sk_pool host, pool;
    sk_batch batch;
    sk_ranker ranker;
} demes;

/* Neighbouring values, and some at the ends of the range. The first word of the genes is the row.
 */
static void fill_row(const sk_pool *pool, uint32_t index) {
    const double values[] = {-1e300, -1,          0,           5e-324, 1e-300,
                             1,      1 + 0x1p-52, 1 + 0x1p-51, 1e300,  HUGE_VAL};
    sk_random random = sk_random_at(1, 0, 0, index, SK_DRAW_CREATE);
    for (uint32_t column = SK_GENES; column < SK_SIZES; column++)
        for (uint32_t word = 0; word < pool->row.words[column]; word++)
            sk_pool_cell(pool, column, index)[word] = sk_random_word(&random);
    *sk_pool_genes(pool, index) = index;
    pool->sizes[index] = 1;
    const double value = values[sk_random_below(&random, SK_LENGTH(values))];
    const bool is_feasible = value <= 0 || (value < HUGE_VAL && sk_random_below(&random, 2));
    pool->fitness[index] = is_feasible ? value : HUGE_VAL;
    pool->violation[index] = is_feasible ? 0 : value;
}

static demes open_demes(void **state) {
    static const sk_signature signature = {
        {{SK_BITS, SK_U32, BITS, .quads = 2}, {SK_REALS, SK_F64, REALS, .quads = REALS / 2}},
        2,
        .goals = {1, .constraints = 3}};
    static const sk_member members[] = {{5, 1}, {2, 0}};
    const sk_row row = sk_genome_row(&(sk_genome){.signature = &signature});
    demes self = {.on = open_bench(state)};
    sk_engine *engine = self.on.engine;
    self.host = sk_pool_new(engine, SK_PINNED_MEMORY, ALL, row);
    self.pool = sk_pool_new(engine, SK_ENGINE_MEMORY, ALL, row);
    self.batch = (sk_batch){engine->calls->share(engine, members, sizeof members), DEMES, SIZE, 1,
                            .seed = 9};
    self.ranker = sk_ranker_new(engine, ALL);
    for (uint32_t index = 0; index < ALL; index++)
        fill_row(&self.host, index);
    sk_pool_transfer(engine, self.pool, self.host, ALL);
    return self;
}

static sk_ranking rank(const demes *self) {
    sk_ranking ranking = sk_last_ranking(&self->ranker, &self->batch, &self->pool);
    sk_rank(&self->ranker, &ranking);
    return ranking;
}

/* Checks that a row is a whole copy of one that was filled, and gives which. */
static uint32_t origin_of(const demes *self, const sk_pool *pool, uint32_t index) {
    const uint32_t origin = *sk_pool_genes(pool, index);
    assert_true(origin < ALL);
    SK_EACH_COLUMN (column, pool->row)
        assert_memory_equal(sk_pool_cell(pool, column, index),
                            sk_pool_cell(&self->host, column, origin),
                            pool->row.words[column] * sizeof(uint32_t));
    return origin;
}

static void the_feasible_rank_first_and_the_rest_by_violation(void **state) {
    demes self = open_demes(state);
    const uint32_t *order = download(&self.on, rank(&self).order, ALL * sizeof *order);
    bool seen[ALL] = {0};
    for (uint32_t at = 0; at < ALL; at++) {
        const uint32_t start = at - at % SIZE, index = start + order[at],
                       above = start + order[at - (at > start)];
        assert_true(order[at] < SIZE && !seen[index]);
        seen[index] = true;
        assert_true(self.host.violation[above] <= self.host.violation[index]);
        assert_true(self.host.fitness[above] <= self.host.fitness[index]);
    }
    close_bench(&self.on);
}

static void duplicates_rank_after_the_infeasible(void **state) {
    demes self = open_demes(state);
    self.ranker.rules.likeness = 1;
    const uint32_t *order = download(&self.on, rank(&self).order, SIZE * sizeof *order);
    /* With one bit of likeness, 0 and 5e-324 are alike, and so are 1 and the next above it. */
    const sk_score wanted[] = {{-1e300, 0},
                               {-1, 0},
                               {0, 0},
                               {1e-300, 0},
                               {1, 0},
                               {1 + 0x1p-51, 0},
                               {1e300, 0},
                               {HUGE_VAL, 5e-324},
                               {HUGE_VAL, 1e-300},
                               {HUGE_VAL, 1},
                               {HUGE_VAL, 1 + 0x1p-51},
                               {HUGE_VAL, 1e300},
                               {-1e300, 0}};
    for (size_t at = 0; at < SK_LENGTH(wanted); at++) {
        const sk_score found = sk_pool_score(&self.host, order[at]);
        assert_true(found.fitness == wanted[at].fitness ||
                    found.fitness == nextafter(wanted[at].fitness, HUGE_VAL));
        assert_true(found.violation == wanted[at].violation ||
                    (wanted[at].violation == 1 && found.violation == 1 + 0x1p-52));
    }
    close_bench(&self.on);
}

static void migrants_and_the_best_so_far_keep_every_column(void **state) {
    static const uint32_t first[] = {0, 1, 2}, sources[] = {1, 0};
    demes self = open_demes(state);
    sk_engine *engine = self.on.engine;
    const sk_ranking ranking = rank(&self);
    const sk_statistics statistics = sk_statistics_new(engine, self.pool.row, DEMES, SIZE);
    sk_statistics_take(statistics, engine, &ranking, SK_ENGINE_NEW(engine, uint64_t, ALL),
                       SK_ENGINE_NEW(engine, sk_deme_stats, DEMES));
    const sk_migration migration = {.traffic.migrants = MIGRANTS, .most_arrivals = SIZE / 2};
    const size_t bytes = sk_donation_bytes(migration.traffic, SIZE / 2, self.pool.row);
    const sk_exchange exchange = {SK_ENGINE_NEW(engine, char, bytes *DEMES), bytes,
                                  engine->calls->share(engine, first, sizeof first),
                                  engine->calls->share(engine, sources, sizeof sources),
                                  .most_donors = 1};
    sk_donate_migrants(migration, &self.ranker, ranking, &exchange);
    sk_receive_migrants(migration, &self.ranker,
                        sk_last_ranking(&self.ranker, &self.batch, &self.pool), &exchange);
    const sk_pool after = download_pool(&self.on, &(offspring){{.size = ALL}, self.pool}),
                  best =
                      download_pool(&self.on, &(offspring){{.size = DEMES}, statistics.best_ever});
    uint32_t arrivals = 0;
    for (uint32_t index = 0; index < ALL; index++) {
        const uint32_t origin = origin_of(&self, &after, index);
        assert_true(origin == index ||
                    (origin / SIZE != index / SIZE && after.fitness[index] == -1e300));
        arrivals += origin != index;
    }
    assert_int_equal(arrivals, DEMES * MIGRANTS);
    for (uint32_t local = 0; local < DEMES; local++)
        assert_true(origin_of(&self, &best, local) / SIZE == local &&
                    best.fitness[local] == -1e300);
    close_bench(&self.on);
}

static void each_column_is_stored_with_its_type(void **state) {
    demes self = open_demes(state);
    sk_arrays arrays = {0};
    sk_pool_to_arrays(sk_pool_from(&self.host, SIZE), SIZE, "best_", &arrays);
    const sk_array *reals = sk_arrays_get(&arrays, "best_genes_2");
    assert_true(arrays.count == 5 && reals->type == SK_F64 && reals->rows == SIZE &&
                reals->columns == REALS);
    const sk_pool found = sk_pool_in_arrays(&arrays, "best_");
    assert_memory_equal(found.row.words, self.host.row.words, sizeof found.row.words);
    assert_int_equal(origin_of(&self, &found, 3), SIZE + 3);
    close_bench(&self.on);
}

/* As format 2 stored them: a feasible individual, one with a violation of 2.5, and a failure. */
static void old_objectives_and_violations_get_their_own_columns(void **state) {
    bench on = open_bench(state);
    const double scaled = 2.5 * 0x1p800;
    double genes[3][4] = {{7, 8, -1, 3}, {9, 10, scaled, scaled}, {11, 12, HUGE_VAL, HUGE_VAL}},
           fitness[] = {-1, scaled, HUGE_VAL}, career[7] = {scaled, 4, -1}, violations[2];
    sk_store store;
    sk_store_in_memory(&store, NULL, 0);
    const sk_array old[] = {{"genes", SK_U32, 3, 8, genes},
                            {"fitness", SK_F64, 3, 0, fitness},
                            {"career", SK_F64, 7, 0, career}};
    for (size_t i = 0; i < SK_LENGTH(old); i++)
        sk_store_put_layers(&store, "/demes", &old[i], 1, 1, 2);
    const sk_row row = {{[SK_GENES] = 4, [SK_FITNESS] = 2, [SK_OBJECTIVES] = 4, [SK_VIOLATION] = 2},
                        {[SK_GENES] = SK_U32, [SK_FITNESS] = SK_F64, SK_F64, SK_F64}};
    const sk_pool pool = sk_pool_new(on.engine, SK_PINNED_MEMORY, 3, row);
    sk_arrays arrays = {0};
    sk_pool_to_arrays(pool, 3, "", &arrays);
    sk_arrays_add(&arrays, "career", SK_F64, 7, 0, career);
    sk_arrays_add(&arrays, "career_violation", SK_F64, 2, 0, violations);
    sk_read_demes(&store, &(sk_summary){.format_version = 2}, 1, 1, 2, &arrays);
    assert_true(sk_store_close(&store));
#define ASSERT_DOUBLES(found, ...)                                                                 \
    assert_memory_equal(found, ((double[]){__VA_ARGS__}), sizeof((double[]){__VA_ARGS__}))
    ASSERT_DOUBLES(pool.genes[0], 7, 8, 9, 10, 11, 12);
    ASSERT_DOUBLES(pool.fitness, -1, HUGE_VAL, HUGE_VAL);
    ASSERT_DOUBLES(pool.objectives, -1, 3, HUGE_VAL, HUGE_VAL, HUGE_VAL, HUGE_VAL);
    ASSERT_DOUBLES(pool.violation, 0, 2.5, HUGE_VAL);
    ASSERT_DOUBLES(career, HUGE_VAL, 4, -1);
    ASSERT_DOUBLES(violations, 2.5, 0);
    close_bench(&on);
}

#define ON_BOTH(test) ON_ENGINE(test, "portable"), ON_ENGINE(test, "cuda")

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH(the_feasible_rank_first_and_the_rest_by_violation),
        ON_BOTH(duplicates_rank_after_the_infeasible),
        ON_BOTH(migrants_and_the_best_so_far_keep_every_column),
        ON_ENGINE(each_column_is_stored_with_its_type, "portable"),
        ON_ENGINE(old_objectives_and_violations_get_their_own_columns, "portable")};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
