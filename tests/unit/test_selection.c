/* The selection kernels, called item by item. */
#include "methods/generational/mating.h"
#include "tests/unit/support.h"

static double log_choose(double n, double k) {
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1);
}

static double chance_among_best(double best, double size, double tournament, bool replacement) {
    if (replacement)
        return 1 - pow(1 - best / size, tournament);
    if (size - best < tournament)
        return 1;
    return 1 - exp(log_choose(size - best, tournament) - log_choose(size, tournament));
}

static const sk_member only_member = {3, 0};

static void check_frequencies(uint32_t size, uint32_t tournament, bool replacement) {
    sk_arena arena = {0};
    uint32_t *odds = SK_NEW(&arena, uint32_t, size), *wins = SK_NEW(&arena, uint32_t, size);
    sk_mating_args args = {.ranking = {.batch = {&only_member, 1, size, 0, .seed = 11},
                                       .order = SK_NEW(&arena, uint32_t, size)},
                           .odds = odds,
                           .parents = SK_NEW(&arena, uint32_t, 2 * (size_t)size)};
    sk_tournament_odds(odds, size, tournament, replacement);
    for (uint32_t rank = 0; rank < size; rank++)
        args.ranking.order[rank] = size - 1 - rank;
    uint32_t draws = 0;
    double seen = 0;
    for (; draws < 400000; args.ranking.batch.generation++, draws += 2 * size) {
        for (uint32_t item = 0; item < 2 * size; item++)
            sk_choose_item(&args, item, (sk_team){0, 1, NULL});
        for (uint32_t i = 0; i < 2 * size; i++)
            wins[size - 1 - args.parents[i]]++;
    }
    for (uint32_t best = 1; best <= size; best++) {
        const double wanted = chance_among_best(best, size, tournament, replacement);
        seen += wins[best - 1];
        assert_true(fabs(1 - odds[best - 1] * 0x1p-32 - wanted) < 1e-9);
        /* Kolmogorov and Smirnov's bound, which chance passes once in a thousand seeds. */
        assert_true(fabs(seen / draws - wanted) < 1.95 / sqrt(draws));
        assert_true(replacement || best + tournament <= size + 1 || wins[best - 1] == 0);
    }
    sk_arena_free(&arena);
}

static void winners_are_as_frequent_as_the_formulas_say(void **state) {
    (void)state;
    const uint32_t cases[][2] = {{1, 1},   {20, 1},   {20, 4},    {20, 10},
                                 {20, 20}, {540, 30}, {20000, 14}};
    for (size_t i = 0; i < SK_LENGTH(cases); i++)
        for (int replacement = 0; replacement < 2; replacement++)
            check_frequencies(cases[i][0], cases[i][1], replacement);
    check_frequencies(5, 12, true);
}

static void equals_get_equal_chances(void **state) {
    (void)state;
    double fitness[] = {2, 1, 1, HUGE_VAL, 1, 1};
    sk_sort_key keys[SK_LENGTH(fitness)];
    uint32_t firsts[SK_LENGTH(fitness)] = {0};
    sk_ranking args = {.batch = {&only_member, 1, SK_LENGTH(fitness), 0, .seed = 11},
                       .pool.fitness = fitness,
                       .keys = keys};
    for (; args.batch.generation < 40000; args.batch.generation++) {
        uint32_t first = 0;
        for (uint32_t i = 0; i < SK_LENGTH(fitness); i++) {
            sk_rank_key_item(&args, i, (sk_team){0, 1, NULL});
            if (keys[i].major < keys[first].major ||
                (keys[i].major == keys[first].major && keys[i].minor < keys[first].minor))
                first = i;
        }
        firsts[first]++;
    }
    for (uint32_t i = 0; i < SK_LENGTH(fitness); i++)
        ASSERT_WITHIN(firsts[i], fitness[i] == 1 ? 9650 : 0, fitness[i] == 1 ? 10350 : 0);
}

static void fitness_is_canonical_and_totally_ordered(void **state) {
    (void)state;
    assert_false(signbit(sk_canonical_fitness(-0.0)));
    assert_true(sk_canonical_fitness((double)NAN) == HUGE_VAL);
    assert_true(sk_canonical_fitness(-HUGE_VAL) == HUGE_VAL);
    const double rising[] = {-1e300, -1, -5e-324, 0, 5e-324, 1, 1e300, HUGE_VAL};
    for (size_t i = 1; i < SK_LENGTH(rising); i++)
        assert_true(sk_fitness_order(rising[i - 1]) < sk_fitness_order(rising[i]));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(winners_are_as_frequent_as_the_formulas_say),
        cmocka_unit_test(equals_get_equal_chances),
        cmocka_unit_test(fitness_is_canonical_and_totally_ordered)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
