#include "base/random.h"
#include "islands/balancer.h"
#include "islands/shapes.h"
#include "tests/unit/support.h"

enum { MOST_RANKS = 1024 };

/* Ranks that only take time: a deme's vote interval is its cost over its rank's speed. */
typedef struct {
    sk_arena arena;
    sk_topology topology;
    sk_placement placement;
    sk_balancer balancer;
    double speeds[MOST_RANKS], noise;
    uint32_t heavy; /* the first so many demes cost four times as much as the rest */
    uint32_t intervals, rounds, moved;
} cluster;

static void open_cluster(cluster *self, uint32_t ranks, uint32_t demes) {
    *self = (cluster){0};
    MUST(sk_topology_make(&self->topology, &self->arena, (sk_pattern){SK_TORUS, .demes = demes},
                          &err));
    MUST(sk_place(&self->placement, &self->arena, &self->topology, (sk_sharing){.ranks = ranks},
                  &err));
    MUST(sk_balancer_open(&self->balancer, &self->placement, &self->arena, &err));
    for (uint32_t rank = 0; rank < ranks; rank++)
        self->speeds[rank] = 1;
}

/* Gives the slowest rank's seconds. */
static double run_interval(cluster *self) {
    sk_random random = sk_random_at(1, 0, self->intervals++, 0, SK_DRAW_SAMPLE);
    double longest = 0;
    for (uint32_t rank = 0; rank < self->placement.ranks; rank++) {
        double work = 0;
        for (uint32_t i = 0; i < self->placement.counts[rank]; i++)
            work += sk_neighbours_of(&self->placement.held, rank)[i] < self->heavy ? 4 : 1;
        const double luck = 1 + self->noise * (sk_random_below(&random, 2001) / 1000.0 - 1),
                     seconds = 0.02 * work * luck / self->speeds[rank];
        self->balancer.window[rank].seconds += seconds;
        self->balancer.window[rank].work += work;
        longest = SK_MAX(longest, seconds);
    }
    sk_balancer_review(&self->balancer);
    return longest;
}

/* As in a run, moves come two vote intervals after they were due, if they still are. Gives the
 * seconds of the last interval. */
static double run_for(cluster *self, uint32_t intervals) {
    double seconds = 0;
    for (const uint32_t end = self->intervals + intervals; self->intervals < end;) {
        seconds = run_interval(self);
        if (!self->balancer.is_due)
            continue;
        run_interval(self);
        run_interval(self);
        if (!self->balancer.is_due)
            continue;
        sk_placement_move(&self->placement, &self->topology, self->balancer.moves,
                          self->balancer.count);
        self->rounds++;
        self->moved += self->balancer.count;
        sk_balancer_restart(&self->balancer);
    }
    return seconds;
}

static void demes_leave_a_rank_that_slows_and_return_when_it_recovers(void **state) {
    (void)state;
    cluster self;
    open_cluster(&self, 4, 28);
    run_for(&self, 50);
    self.speeds[2] = 0.5;
    run_for(&self, 5);
    assert_memory_equal(self.placement.counts, ((uint32_t[]){8, 8, 4, 8}), 4 * sizeof(uint32_t));
    run_for(&self, 500);
    self.speeds[2] = 1;
    run_for(&self, 20);
    assert_memory_equal(self.placement.counts, ((uint32_t[]){7, 7, 7, 7}), 4 * sizeof(uint32_t));
    assert_int_equal(self.rounds, 2);
    sk_arena_free(&self.arena);
}

static void noise_and_single_stalls_move_nothing(void **state) {
    (void)state;
    cluster self;
    open_cluster(&self, 4, 32);
    self.noise = 0.15;
    for (uint32_t stall = 0; stall < 100; stall++) {
        run_for(&self, 100);
        self.speeds[stall % 4] = 0.01;
        run_for(&self, 1);
        self.speeds[stall % 4] = 1;
    }
    assert_int_equal(self.rounds, 0);
    sk_arena_free(&self.arena);
}

static void a_slowness_that_wanders_is_followed_ever_more_rarely(void **state) {
    (void)state;
    cluster self;
    open_cluster(&self, 4, 32);
    for (uint32_t turn = 0; turn < 400; turn++) { /* some ten minutes */
        self.speeds[turn % 4] = 0.5;
        run_for(&self, 5);
        self.speeds[turn % 4] = 1;
    }
    ASSERT_WITHIN(self.rounds, 1, 25);
    sk_arena_free(&self.arena);
}

static void costly_demes_are_spread_out(void **state) {
    (void)state;
    cluster self;
    open_cluster(&self, 4, 32);
    self.heavy = 8;
    assert_true(run_for(&self, 2000) <= 0.02 * 16.01); /* 14 would be perfect */
    const uint32_t rounds = self.rounds;
    run_for(&self, 2000);
    assert_int_equal(self.rounds, rounds);
    sk_arena_free(&self.arena);
}

static void no_rank_gets_more_than_it_has_room_for_or_loses_its_last(void **state) {
    (void)state;
    cluster self;
    open_cluster(&self, 3, 12);
    self.speeds[0] = 0.001;
    self.balancer.most[1] = 4;
    run_for(&self, 20);
    assert_memory_equal(self.placement.counts, ((uint32_t[]){1, 4, 7}), 3 * sizeof(uint32_t));
    sk_arena_free(&self.arena);
}

static void among_a_thousand_ranks_only_the_slow_ones_demes_move(void **state) {
    (void)state;
    cluster self;
    open_cluster(&self, MOST_RANKS, 8 * MOST_RANKS);
    self.noise = 0.02;
    self.speeds[700] = 0.5;
    assert_true(run_for(&self, 200) < 0.02 * 9.2);
    assert_int_equal(self.moved, 4);
    uint32_t crossing = 0;
    for (const sk_edge *edge = self.topology.edges;
         edge < self.topology.edges + self.topology.edge_count; edge++)
        crossing += self.placement.rank_of[edge->from] != self.placement.rank_of[edge->to];
    assert_int_equal(self.placement.crossing, crossing);
    sk_arena_free(&self.arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(demes_leave_a_rank_that_slows_and_return_when_it_recovers),
        cmocka_unit_test(noise_and_single_stalls_move_nothing),
        cmocka_unit_test(a_slowness_that_wanders_is_followed_ever_more_rarely),
        cmocka_unit_test(costly_demes_are_spread_out),
        cmocka_unit_test(no_rank_gets_more_than_it_has_room_for_or_loses_its_last),
        cmocka_unit_test(among_a_thousand_ranks_only_the_slow_ones_demes_move)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
