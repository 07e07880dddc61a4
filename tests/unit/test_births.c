/* Plans for breeding in place, carried out on rows that hold only a number. */
#include "methods/generational/births.h"
#include "operators/pressure.h"
#include "operators/tournament.h"
#include "tests/unit/support.h"

#include <stdlib.h>

enum { MOST = 300, EMPTY = MOST, CHILD };

/* Fails unless every child is made once, from intact parents, and is kept. Counts the copies. */
static uint32_t copies_for(const sk_couple *couples, uint32_t size) {
    sk_birth births[MOST];
    uint32_t holds[MOST + SK_SPARE_ROWS], vacant[SK_SPARE_ROWS], copies = 0;
    bool born[MOST] = {false};
    uint32_t *scratch = test_malloc(sk_births_scratch(size) * sizeof *scratch);
    sk_plan_births(couples, size, scratch, births, vacant);
    test_free(scratch);
    for (uint32_t row = 0; row < size + SK_SPARE_ROWS; row++)
        holds[row] = row < size ? row : EMPTY;
    for (const sk_birth *birth = births; birth < births + size; birth++) {
        assert_true(birth->child < size && !born[birth->child]);
        assert_true(birth->row < size + SK_SPARE_ROWS && holds[birth->row] != CHILD);
        const sk_couple couple = couples[birth->child];
        assert_true(holds[couple.mother] == couple.mother);
        holds[birth->row] = couple.mother;
        assert_true(holds[couple.father] == couple.father);
        holds[birth->row] = CHILD;
        born[birth->child] = true;
        copies += birth->row != couple.mother;
    }
    for (uint32_t i = 0; i < SK_SPARE_ROWS; i++) {
        assert_true(vacant[i] < size + SK_SPARE_ROWS && holds[vacant[i]] != CHILD);
        holds[vacant[i]] = CHILD;
    }
    return copies;
}

/* The parents that are no mother. */
static uint32_t lower_bound(const sk_couple *couples, uint32_t size) {
    bool is_mother[MOST] = {false};
    uint32_t count = size;
    for (uint32_t child = 0; child < size; child++) {
        count -= !is_mother[couples[child].mother];
        is_mother[couples[child].mother] = true;
    }
    return count;
}

static uint32_t excess(const sk_couple *couples, uint32_t size) {
    return copies_for(couples, size) - lower_bound(couples, size);
}

/* Lewis's thesis, 7.3.3 and Figure 86. He numbers from 1, and gives 17 as the lower bound. He takes
 * 18, without our spare rows. */
static void lewiss_thirty_recipes_take_17_copies_with_spare_rows(void **state) {
    (void)state;
    sk_couple couples[] = {{2, 27},  {3, 12},  {3, 16},  {3, 17},  {3, 23},  {3, 24},
                           {3, 26},  {4, 3},   {4, 22},  {4, 25},  {6, 15},  {11, 4},
                           {11, 12}, {11, 15}, {11, 16}, {11, 26}, {12, 15}, {12, 28},
                           {13, 8},  {14, 4},  {14, 13}, {14, 22}, {16, 3},  {16, 21},
                           {16, 25}, {16, 27}, {21, 20}, {24, 22}, {25, 4},  {30, 6}};
    assert_int_equal(SK_LENGTH(couples), 30);
    for (uint32_t i = 0; i < 30; i++)
        couples[i] = (sk_couple){couples[i].mother - 1, couples[i].father - 1};
    assert_int_equal(lower_bound(couples, 30), 17);
    assert_int_equal(copies_for(couples, 30), 17);
}

/* As in his Table 43, every child crosses two different winners of tournaments. */
static double mean_excess(uint32_t size, const char *pressure, uint32_t runs) {
    uint32_t odds[MOST], total = 0;
    sk_couple couples[MOST];
    double tournament = size;
    if (strtod(pressure, NULL) < 100 * sk_pressure_of(size, size, false))
        MUST(sk_tournament_for(size, pressure, false, &tournament, &err));
    /* A tournament of all would have only one winner. */
    sk_tournament_odds(odds, size, SK_MIN(tournament, size - 1), false);
    for (uint32_t run = 0; run < runs; run++) {
        sk_random random = sk_random_at(43, size, run, 0, SK_DRAW_SELECT);
        for (sk_couple *couple = couples; couple < couples + size; couple++) {
            couple->mother = sk_tournament_winner(odds, size, sk_random_word(&random));
            do
                couple->father = sk_tournament_winner(odds, size, sk_random_word(&random));
            while (couple->father == couple->mother);
        }
        total += excess(couples, size);
    }
    return (double)total / runs;
}

static void mean_copies_are_under_3_above_the_bound_at_each_size_and_pressure(void **state) {
    (void)state;
    static const char *const pressures[] = {"55%", "60%", "65%", "70%", "75%",
                                            "80%", "85%", "90%", "95%"};
    for (uint32_t size = 10; size <= MOST; size += 10)
        for (size_t i = 0; i < SK_LENGTH(pressures); i++) {
            const double mean = mean_excess(size, pressures[i], 40);
            if (mean >= 3)
                fail_msg("%g above for %u at %s", mean, size, pressures[i]);
        }
}

static void every_deme_of_up_to_four_is_bred_from_intact_parents(void **state) {
    (void)state;
    sk_couple couples[4];
    for (uint32_t size = 1; size <= 4; size++) {
        uint32_t cases = 1;
        for (uint32_t i = 0; i < size; i++)
            cases *= size * size;
        for (uint32_t number = 0; number < cases; number++) {
            for (uint32_t i = 0, left = number; i < size; i++, left /= size * size)
                couples[i] = (sk_couple){left % size, left / size % size};
            assert_true(excess(couples, size) <= size / 2);
        }
    }
}

/* The share of children that cross runs from none to all. The others are clones or mutants. */
static void random_demes_are_bred_from_intact_parents(void **state) {
    (void)state;
    sk_couple couples[MOST];
    for (uint32_t run = 0; run < 5000; run++) {
        sk_random random = sk_random_at(7, 0, run, 0, SK_DRAW_SELECT);
        const uint32_t size = 1 + sk_random_below(&random, run % 2 ? 16 : MOST);
        const uint32_t chosen = 1 + sk_random_below(&random, size);
        const float crossover = (float)(run % 5) / 4;
        for (sk_couple *couple = couples; couple < couples + size; couple++) {
            couple->mother = couple->father = sk_random_below(&random, chosen);
            if (sk_random_chance(&random, crossover))
                couple->father = sk_random_below(&random, size);
        }
        assert_true(excess(couples, size) <= (crossover > 0 ? size / 2 : 0));
    }
}

static void a_ring_of_crosses_takes_one_copy(void **state) {
    (void)state;
    sk_couple couples[60];
    for (uint32_t length = 2; length <= 6; length++) {
        for (uint32_t i = 0; i < 60; i++)
            couples[i] = (sk_couple){i, i - i % length + (i + 1) % length};
        assert_int_equal(copies_for(couples, 60), 60 / length);
    }
}

/* Every parent is needed twice, so no row is vacant but the spares. */
static void pairs_of_mothers_that_share_two_fathers_waste_no_copy(void **state) {
    (void)state;
    sk_couple couples[60];
    for (uint32_t i = 0; i < 60; i++)
        couples[i] = (sk_couple){i / 2, 30 + i / 4 * 2 + i % 2};
    assert_int_equal(copies_for(couples, 60), 30);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lewiss_thirty_recipes_take_17_copies_with_spare_rows),
        cmocka_unit_test(mean_copies_are_under_3_above_the_bound_at_each_size_and_pressure),
        cmocka_unit_test(every_deme_of_up_to_four_is_bred_from_intact_parents),
        cmocka_unit_test(random_demes_are_bred_from_intact_parents),
        cmocka_unit_test(a_ring_of_crosses_takes_one_copy),
        cmocka_unit_test(pairs_of_mothers_that_share_two_fathers_waste_no_copy)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
