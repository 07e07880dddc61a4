/* Ranking, survival and archives with several objectives, against the definitions. */

#include "base/text.h"
#include "operators/lexical_sort.h"
#include "operators/pareto.h"
#include "tests/unit/support.h"

#include <inttypes.h>

enum { SIZE = 75, ALL = 2 * SIZE, ARCHIVE = 16, OBJECTIVES = 3 };

typedef struct {
    double values[OBJECTIVES], crowding;
    uint32_t above, below, front;
    bool repeats;
} point;

static bool dominates(const point *a, const point *b) {
    uint32_t better = 0, worse = 0;
    for (int i = 0; i < OBJECTIVES; i++) {
        better += a->values[i] < b->values[i];
        worse += a->values[i] > b->values[i];
    }
    return better && !worse;
}

static void crowd(point *points, uint32_t count, uint32_t front, uint32_t objective) {
    point *line[ALL];
    uint32_t length = 0;
    for (point *entry = points; entry < points + count; entry++) {
        if (entry->front != front || entry->repeats)
            continue;
        uint32_t at = length++;
        for (; at > 0 && line[at - 1]->values[objective] > entry->values[objective]; at--)
            line[at] = line[at - 1];
        line[at] = entry;
    }
    for (uint32_t i = 0; i < length; i++) {
        const double extent = line[length - 1]->values[objective] - line[0]->values[objective];
        if (i == 0 || i == length - 1)
            line[i]->crowding = HUGE_VAL;
        else if (extent > 0)
            line[i]->crowding +=
                (line[i + 1]->values[objective] - line[i - 1]->values[objective]) / extent;
    }
}

/* A point's front is the length of the longest chain above it. */
static void classify(point *points, uint32_t count, uint32_t objectives) {
    for (point *a = points; a < points + count; a++) {
        *a = (point){{a->values[0], a->values[1], a->values[2]}, .front = 0};
        for (const point *b = points; b < points + count; b++) {
            a->above += dominates(b, a);
            a->below += dominates(a, b);
            a->repeats |= b < a && a->values[0] == b->values[0] && a->values[1] == b->values[1] &&
                          a->values[2] == b->values[2];
        }
    }
    for (uint32_t above = 1; above < count; above++)
        for (point *a = points; a < points + count; a++)
            for (const point *b = points; a->above == above && b < points + count; b++)
                a->front = dominates(b, a) ? SK_MAX(a->front, b->front + 1) : a->front;
    for (uint32_t i = 0; i < count * objectives; i++)
        crowd(points, count, i / objectives, i % objectives);
}

/* Whether `a` must be ranked before `b`. Keys have crowding in float32. */
static bool precedes(const point *a, const point *b, bool by_pddr) {
    if (a->repeats || b->repeats)
        return !a->repeats;
    if (!by_pddr)
        return a->front != b->front ? a->front < b->front : (float)a->crowding > (float)b->crowding;
    const bool ends[] = {a->front == 0 && a->crowding == HUGE_VAL,
                         b->front == 0 && b->crowding == HUGE_VAL};
    if (ends[0] || ends[1])
        return !ends[1];
    return a->above + 1.0 / (a->below + 1) < b->above + 1.0 / (b->below + 1);
}

/* Its first gene is its number. Values are coarse, so that there are ties and duplicates. */
static sk_pool upload(bench *on, point *points, uint32_t first, sk_row row) {
    const sk_pool pool = sk_pool_new(on->engine, SK_ENGINE_MEMORY, SIZE, row),
                  host = sk_pool_new(on->engine, SK_PINNED_MEMORY, SIZE, row);
    const uint32_t objectives = sk_objective_count(&pool);
    for (uint32_t slot = 0; slot < SIZE; slot++) {
        sk_random random = sk_random_at(objectives, 0, 0, first + slot, SK_DRAW_CREATE);
        double *values = points[first + slot].values;
        values[0] = sk_random_below(&random, 40);
        values[1] = sk_random_below(&random, 7) - values[0];
        values[2] = objectives > 2 ? sk_random_below(&random, 3) : 0;
        *sk_pool_genes(&host, slot) = first + slot;
        host.sizes[slot] = 1;
        memcpy(sk_pool_objectives(&host, slot), values, objectives * sizeof *values);
    }
    sk_pool_transfer(on->engine, pool, host, SIZE);
    return pool;
}

/* All that the pool holds are among the first `count` points, once, and none left out is better. */
static uint32_t check_holders(bench *on, const sk_pool *pool, uint32_t places, const point *points,
                              uint32_t count, bool by_pddr) {
    const uint32_t *genes = download(on, pool->genes[0], sizeof *genes * places),
                   *sizes = download(on, pool->sizes, sizeof *sizes * places);
    bool held[ALL] = {0};
    uint32_t holders = 0;
    for (size_t place = 0; place < places; place++) {
        const uint32_t own = genes[place];
        assert_true(!sizes[place] || (own < count && !held[own]));
        held[own] |= sizes[place];
        holders += sizes[place];
    }
    for (uint32_t i = 0; i < count * count; i++)
        if (held[i / count] && !held[i % count])
            assert_false(precedes(&points[i % count], &points[i / count], by_pddr));
    return holders;
}

static void check(bench *on, uint32_t objectives, bool by_pddr, uint32_t archived) {
    const sk_row row = {
        .words = {[SK_GENES] = 1, [SK_SIZES] = 1, [SK_OBJECTIVES] = 2 * objectives}};
    const sk_pareto pareto = sk_pareto_new(on->engine, row, 1, SIZE, archived, by_pddr);
    const sk_batch batch = {SK_ENGINE_NEW(on->engine, sk_member, 1), 1, .size = SIZE};
    point points[ALL];
    const sk_pool children = upload(on, points, 0, row), parents = upload(on, points, SIZE, row);
    classify(points, SIZE, objectives);
    const sk_sort_key *keys =
        download(on, sk_pareto_rank(&pareto, &batch, &children), SIZE * sizeof *keys);
    uint32_t first_front = 0, repeats = 0;
    for (uint32_t rank = 0; rank < SIZE; rank++) {
        const point *self = &points[(uint32_t)keys[rank].minor];
        assert_true(rank == 0 || !precedes(self, &points[(uint32_t)keys[rank - 1].minor], by_pddr));
        assert_int_equal(keys[rank].major >= SK_DUPLICATE, self->repeats);
        first_front += self->front == 0 && !self->repeats;
        repeats += self->repeats;
    }
    assert_true(repeats > 0 && first_front > ARCHIVE && first_front < SIZE - repeats);
    sk_pareto_archive(&pareto, &batch, &children);
    assert_int_equal(check_holders(on, &pareto.archives, archived, points, SIZE, false),
                     SK_MIN(first_front, archived));
    classify(points, ALL, objectives);
    if (archived >= ALL) {
        sk_pareto_archive(&pareto, &batch, &parents);
        first_front = 0;
        for (uint32_t i = 0; i < ALL; i++)
            first_front += points[i].front == 0 && !points[i].repeats;
        assert_int_equal(check_holders(on, &pareto.archives, archived, points, ALL, false),
                         first_front);
    }
    sk_pareto_survive(&pareto, &batch, &children, &parents);
    assert_int_equal(check_holders(on, &children, SIZE, points, ALL, by_pddr), SIZE);
}

static void nsga2_and_pddr_order_and_keep_as_they_are_defined(void **state) {
    bench self = open_bench(state);
    for (uint32_t objectives = 2; objectives <= OBJECTIVES; objectives++) {
        check(&self, objectives, false, ARCHIVE);
        check(&self, objectives, true, ALL);
    }
    close_bench(&self);
}

/* Some coarse points near a plane, with failures and, if there is a violation, infeasible ones. */
static void scatter(const sk_pool *pool, uint32_t count, uint32_t generation) {
    const uint32_t objectives = sk_objective_count(pool);
    for (uint32_t index = 0; index < count; index++) {
        sk_random random = sk_random_at(5, 0, generation, index, SK_DRAW_CREATE);
        double *values = sk_pool_objectives(pool, index);
        const uint32_t fault = sk_random_below(&random, generation == 1 ? 4 : 30);
        values[0] = sk_random_below(&random, 6) - (generation % 5 ? 0.0 : generation);
        for (uint32_t i = 1; i < objectives; i++) {
            values[i] = sk_random_below(&random, 200 / objectives);
            values[0] -= values[i];
        }
        for (uint32_t i = 0; fault < 3 && i < objectives; i++)
            values[i] = HUGE_VAL;
        if (pool->violation)
            pool->violation[index] = fault == 0 ? HUGE_VAL : fault < 3 ? fault : 0;
        *sk_pool_genes(pool, index) = generation * count + index;
        pool->sizes[index] = 1;
    }
}

enum { DEMES = 2, LARGE_ARCHIVE = 300, GENERATIONS = 7 };

/* Evolves two demes, and lists every order and every holder of a place on the way. */
static sk_text history(bench *on, sk_row row, sk_ordering ordering, uint32_t archived,
                       bool compares_pairs) {
    static const sk_member members[DEMES] = {{7, 1}, {3, 0}};
    sk_pareto pareto =
        sk_pareto_new(on->engine, row, DEMES, SIZE, archived, ordering == SK_BY_PDDR);
    pareto.compares_pairs = compares_pairs;
    const uint32_t objectives = row.words[SK_OBJECTIVES] / 2;
    double *axes = SK_NEW(&on->arena, double, (size_t)archived *objectives);
    for (uint32_t place = 0; place < archived; place++)
        axes[place * objectives + place % objectives] = 1;
    sk_pareto_add_niches(&pareto, DEMES, SIZE, axes);
    const sk_pool pools[] = {sk_pool_new(on->engine, SK_ENGINE_MEMORY, ALL, row),
                             sk_pool_new(on->engine, SK_ENGINE_MEMORY, ALL, row)};
    sk_text text = {0};
    for (uint32_t generation = 1; generation <= GENERATIONS; generation++) {
        const sk_batch batch = {members, DEMES, SIZE, .generation = generation};
        const sk_pool *pool = &pools[generation % 2];
        scatter(pool, ALL, generation);
        (ordering == SK_BY_ARCHIVE ? sk_pareto_keep_by_niches : sk_pareto_archive)(&pareto, &batch,
                                                                                   pool);
        if (generation > 1)
            sk_pareto_survive(&pareto, &batch, pool, &pools[1 - generation % 2]);
        const sk_sort_key *keys = sk_pareto_rank(&pareto, &batch, pool);
        for (uint32_t i = 0; i < ALL; i++)
            sk_text_add(&text, "%u %" PRIx64 " %" PRIx64 "\n", pool->genes[0][i], keys[i].major,
                        keys[i].minor);
        for (uint32_t i = 0; i < DEMES * archived; i++)
            sk_text_add(&text, "%u %u\n", pareto.archives.genes[0][i], pareto.archives.sizes[i]);
    }
    return text;
}

/* SK_BY_ARCHIVE stands for niches here. */
static void a_lexical_sort_has_the_outcome_of_comparing_all_pairs(void **state) {
    bench self = open_bench(state);
    for (uint32_t kind = 0; kind < 3 * 3 * 2 * 2; kind++) {
        const sk_ordering ordering = kind % 3;
        const sk_row row = {.words = {[SK_GENES] = 1,
                                      [SK_SIZES] = 1,
                                      [SK_OBJECTIVES] = 2 * (2 + kind / 3 % 3),
                                      [SK_VIOLATION] = 2 * (kind / 9 % 2)}};
        const uint32_t archived = kind / 18 ? LARGE_ARCHIVE : ARCHIVE;
        SK_SCOPED(sk_text) sorted = history(&self, row, ordering, archived, false);
        SK_SCOPED(sk_text) compared = history(&self, row, ordering, archived, true);
        assert_true(strcmp(sk_text_get(&sorted), sk_text_get(&compared)) == 0);
    }
    close_bench(&self);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_ENGINE(nsga2_and_pddr_order_and_keep_as_they_are_defined, "portable"),
        ON_ENGINE(a_lexical_sort_has_the_outcome_of_comparing_all_pairs, "portable"),
        ON_ENGINE(nsga2_and_pddr_order_and_keep_as_they_are_defined, "cuda")};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
