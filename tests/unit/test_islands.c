#include "base/random.h"
#include "islands/placement.h"
#include "islands/schedule.h"
#include "islands/shapes.h"
#include "tests/unit/support.h"

static sk_topology make(sk_arena *arena, sk_shape shape, uint32_t demes, uint32_t columns) {
    sk_topology topology;
    MUST(sk_topology_make(&topology, arena, (sk_pattern){shape, demes, columns, 1}, &err));
    return topology;
}

static void check_distances(const sk_topology *topology, uint32_t edges, double mean,
                            uint32_t diameter) {
    uint32_t sum = 0, longest = 0;
    for (uint32_t from = 0; from < 12; from++) {
        uint32_t reached = 1u << from;
        for (uint32_t steps = 1; steps < 12; steps++) {
            const uint32_t before = reached;
            for (uint32_t deme = 0; deme < 12; deme++)
                for (uint32_t i = 0; i < sk_neighbour_count(&topology->in, deme); i++)
                    reached |= (before >> sk_neighbours_of(&topology->in, deme)[i] & 1) << deme;
            sum += steps * (uint32_t)__builtin_popcount(reached & ~before);
            longest = reached != before ? SK_MAX(longest, steps) : longest;
        }
    }
    assert_int_equal(topology->edge_count, 2 * edges);
    assert_true(fabs(sum / 132.0 - mean) < 0.001);
    assert_int_equal(longest, diameter);
}

static void twelve_demes_have_the_published_distances(void **state) {
    (void)state;
    sk_arena arena = {0};
    const sk_topology strip = make(&arena, SK_STRIP, 12, 0), loop = make(&arena, SK_LOOP, 12, 0);
    const sk_topology torus = make(&arena, SK_TORUS, 12, 0);
    check_distances(&strip, 11, 4.333, 11);
    check_distances(&loop, 12, 3.273, 6);
    check_distances(&torus, 24, 1.818, 3);
    sk_arena_free(&arena);
}

static void small_shapes_have_no_self_edges_and_none_twice(void **state) {
    (void)state;
    sk_arena arena = {0};
    assert_int_equal(make(&arena, SK_NO_EDGES, 5, 0).edge_count, 0);
    assert_int_equal(make(&arena, SK_LOOP, 1, 0).edge_count, 0);
    assert_int_equal(make(&arena, SK_LOOP, 2, 0).edge_count, 2);
    assert_int_equal(make(&arena, SK_TORUS, 1, 0).edge_count, 0);
    assert_int_equal(make(&arena, SK_TORUS, 4, 2).edge_count, 8);
    assert_int_equal(make(&arena, SK_TORUS, 5, 1).edge_count, 10);
    assert_int_equal(make(&arena, SK_TORUS, 6, 3).edge_count, 18);
    sk_arena_free(&arena);
}

/* Checks that the placement is whole and even, and counts the two-way edges that it cuts. */
static uint32_t cut_of(sk_arena *arena, sk_topology topology, uint32_t ranks) {
    sk_placement placement;
    MUST(sk_place(&placement, arena, &topology, (sk_sharing){.ranks = ranks}, &err));
    for (uint32_t rank = 0; rank < ranks; rank++)
        ASSERT_WITHIN(placement.counts[rank], topology.demes / ranks,
                      SK_DIVIDE_UP(topology.demes, ranks));
    for (uint32_t deme = 0; deme < topology.demes; deme++)
        assert_int_equal(
            sk_neighbours_of(&placement.held, placement.rank_of[deme])[placement.local_of[deme]],
            deme);
    uint32_t crossing = 0;
    for (uint32_t i = 0; i < topology.edge_count; i++)
        crossing +=
            placement.rank_of[topology.edges[i].from] != placement.rank_of[topology.edges[i].to];
    assert_int_equal(placement.crossing, crossing);
    return crossing / 2;
}

static void placement_cuts_as_few_edges_as_can_be(void **state) {
    (void)state;
    sk_arena arena = {0};
    for (uint32_t ranks = 2; ranks <= 13; ranks++) {
        assert_int_equal(cut_of(&arena, make(&arena, SK_STRIP, 13, 0), ranks), ranks - 1);
        assert_int_equal(cut_of(&arena, make(&arena, SK_LOOP, 13, 0), ranks), ranks);
    }
    assert_int_equal(cut_of(&arena, make(&arena, SK_TORUS, 12, 4), 2), 6);
    assert_int_equal(cut_of(&arena, make(&arena, SK_TORUS, 64, 8), 16), 64); /* 2 by 2 blocks */
    assert_int_equal(cut_of(&arena, make(&arena, SK_TORUS, 4096, 64), 64), 1024); /* 8 by 8 */
    sk_arena_free(&arena);
}

static void placement_does_not_rely_on_the_demes_numbers(void **state) {
    (void)state;
    sk_arena arena = {0};
    sk_topology loop = make(&arena, SK_LOOP, 24, 0);
    for (uint32_t i = 0; i < loop.edge_count; i++)
        loop.edges[i] = (sk_edge){loop.edges[i].from * 7 % 24, loop.edges[i].to * 7 % 24};
    MUST(sk_topology_from_edges(&loop, &arena, loop.edges, loop.edge_count, 24, &err));
    assert_int_equal(cut_of(&arena, loop, 4), 4);
    sk_arena_free(&arena);
}

static double finish_of(const uint32_t *counts, const double *weights, uint32_t ranks) {
    double last = 0;
    for (uint32_t rank = 0; rank < ranks; rank++)
        last = fmax(last, counts[rank] / weights[rank]);
    return last;
}

static void no_sharing_out_finishes_before_the_weighted_placement(void **state) {
    (void)state;
    for (uint32_t trial = 0; trial < 300; trial++) {
        sk_arena arena = {0};
        sk_random random = sk_random_at(7, trial, 0, 0, SK_DRAW_SAMPLE);
        const uint32_t demes = 3 + sk_random_below(&random, 40);
        double weights[3];
        for (int rank = 0; rank < 3; rank++)
            weights[rank] = pow(10, 2 * (double)sk_random_unit(&random));
        const sk_topology torus = make(&arena, SK_TORUS, demes, 0);
        sk_placement placement;
        MUST(sk_place(&placement, &arena, &torus, (sk_sharing){3, weights, trial % 2}, &err));
        const uint32_t *counts = placement.counts;
        assert_true(counts[0] && counts[1] && counts[2]);
        assert_int_equal(counts[0] + counts[1] + counts[2], demes);
        for (uint32_t a = 1; a < demes; a++)
            for (uint32_t b = 1; a + b < demes; b++)
                assert_true(finish_of(counts, weights, 3) <=
                            finish_of((uint32_t[]){a, b, demes - a - b}, weights, 3));
        sk_arena_free(&arena);
    }
}

static void vote_intervals_cover_the_run_and_end_with_every_epoch(void **state) {
    (void)state;
    for (uint32_t trial = 0; trial < 30 * 70 * 3; trial++) {
        const uint32_t interval = 1 + trial % 30, limit = 1 + trial / 30 % 70;
        const double works[] = {1, 6e9, 1e15};
        const sk_schedule schedule = sk_schedule_make(interval, limit, works[trial / 2100]);
        uint32_t done = 0, epochs = 0;
        for (uint32_t vote_interval = 1; vote_interval <= sk_schedule_vote_intervals(&schedule);
             vote_interval++) {
            const uint32_t after = sk_generations_after(&schedule, vote_interval);
            ASSERT_WITHIN(after - done, 1, schedule.period);
            epochs += sk_epoch_ending(&schedule, after) == epochs + 1;
            done = after;
        }
        assert_int_equal(done, limit);
        assert_int_equal(epochs, (limit - 1) / interval);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(twelve_demes_have_the_published_distances),
        cmocka_unit_test(small_shapes_have_no_self_edges_and_none_twice),
        cmocka_unit_test(placement_cuts_as_few_edges_as_can_be),
        cmocka_unit_test(placement_does_not_rely_on_the_demes_numbers),
        cmocka_unit_test(no_sharing_out_finishes_before_the_weighted_placement),
        cmocka_unit_test(vote_intervals_cover_the_run_and_end_with_every_epoch)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
