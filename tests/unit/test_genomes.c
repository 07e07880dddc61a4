#include "genomes/cgp/genes.h"
#include "genomes/tree/nodes.h"
#include "tests/unit/support.h"

#include <stdio.h>

enum { INPUTS = 2, SIZE = 1000 };

static sk_pool evolve(bench *own, const char *yaml, uint32_t generations) {
    const brood made = make_brood(own, make_genome(own, yaml, INPUTS), SIZE, generations);
    return download_pool(own, &made);
}

/* Checks that a tree is whole and its tail clear, and gives its depth. */
static uint32_t depth_of(const sk_pool *pool, uint32_t index) {
    const uint32_t *nodes = sk_pool_genes(pool, index);
    uint32_t depths[SK_TREE_MAX_NODES] = {0}, top = 0;
    ASSERT_WITHIN(pool->sizes[index], 1, pool->words);
    for (uint32_t at = 0; at < pool->sizes[index]; at++) {
        uint32_t deepest = 0;
        assert_true(top >= sk_tree_arity(nodes[at]));
        for (uint32_t i = 0; i < sk_tree_arity(nodes[at]) && top > 0; i++, top--)
            deepest = SK_MAX(deepest, depths[top - 1]);
        assert_true(!sk_tree_is_input(nodes[at]) || sk_tree_number(nodes[at]) < INPUTS);
        depths[top++] = deepest + 1;
    }
    assert_int_equal(top, 1);
    for (uint32_t at = pool->sizes[index]; at < pool->words; at++)
        assert_int_equal(nodes[at], 0);
    return depths[0];
}

static void first_trees_are_ramped_half_and_half(void **state) {
    bench own = open_bench(state);
    const sk_pool pool = evolve(&own, "{initial_depth: [2, 6]}", 1);
    uint32_t sparse = 0;
    for (uint32_t i = 0; i < SIZE; i++) {
        const uint32_t depth = 2 + i / 2 % 5, full = (1u << depth) - 1;
        ASSERT_WITHIN(depth_of(&pool, i), i % 2 ? 2 : depth, depth);
        assert_true(i % 2 || pool.sizes[i] == full);
        sparse += pool.sizes[i] < full;
    }
    assert_true(sparse > SIZE / 4);
    close_bench(&own);
}

static void trees_stay_whole_and_within_their_limit(void **state) {
    bench own = open_bench(state);
    const uint32_t limits[] = {1, 2, 3, 4, 9, 64};
    for (size_t i = 0; i < SK_LENGTH(limits); i++) {
        char yaml[160];
        snprintf(yaml, sizeof yaml,
                 "{max_nodes: %u, functions: [add, div, sin, abs], initial_depth: [1, 24], "
                 "subtree_mutation: 0.5, mutation_depth: 8, point_mutation: 0.5}",
                 limits[i]);
        const sk_pool pool = evolve(&own, yaml, 12);
        for (uint32_t index = 0; index < SIZE; index++)
            depth_of(&pool, index);
    }
    close_bench(&own);
}

/* Breeds once with one operator, and once with none. Counts the children that differ: in size, and
 * otherwise in one constant, in one other node, and in several. */
static void count_changes(bench *own, const char *operator, uint32_t changes[4]) {
    static const char *const rates[] = {"crossover", "subtree_mutation", "point_mutation",
                                        "constant_mutation"};
    sk_pool pools[2];
    for (int varied = 0; varied < 2; varied++) {
        sk_text yaml = {0};
        for (size_t i = 0; i < SK_LENGTH(rates); i++)
            sk_text_add(&yaml, "%s: %d\n", rates[i], varied && strcmp(rates[i], operator) == 0);
        pools[varied] = evolve(own, sk_text_keep(&yaml, &own->arena), 2);
    }
    memset(changes, 0, 4 * sizeof *changes);
    for (uint32_t i = 0; i < SIZE; i++) {
        const uint32_t *plain = sk_pool_genes(&pools[0], i), *child = sk_pool_genes(&pools[1], i);
        uint32_t differences = 0, constants = 0;
        for (uint32_t at = 0; at < pools[0].words; at++) {
            differences += plain[at] != child[at];
            constants += plain[at] != child[at] && sk_tree_is_constant(plain[at]) &&
                         sk_tree_is_constant(child[at]);
        }
        assert_true(i > 0 || differences == 0); /* the clone */
        if (differences)
            changes[pools[0].sizes[i] != pools[1].sizes[i] ? 0
                    : differences > 1                      ? 3
                                                           : 2 - constants]++;
    }
}

static void each_tree_operator_makes_its_own_kind_of_change(void **state) {
    bench own = open_bench(state);
    uint32_t changes[4];
    count_changes(&own, "crossover", changes);
    assert_true(changes[0] > SIZE / 2);
    count_changes(&own, "subtree_mutation", changes);
    assert_true(changes[0] > SIZE / 2);
    count_changes(&own, "point_mutation", changes);
    assert_true(changes[0] == 0 && changes[2] > SIZE / 2 && changes[3] == 0);
    count_changes(&own, "constant_mutation", changes);
    assert_true(changes[0] == 0 && changes[1] > SIZE / 2 && changes[2] == 0 && changes[3] == 0);
    close_bench(&own);
}

static void check_levels(bench *own, const char *keys, int back, int forward, bool self) {
    enum { NODES = 8, TERMINALS = INPUTS + 1 };
    char yaml[160];
    snprintf(yaml, sizeof yaml, "{type: cgp, nodes: 8, constants: 1, mutation: 0.3, %s}", keys);
    const sk_pool pool = evolve(own, yaml, 3);
    for (int node = 0; node < NODES; node++) {
        bool seen[TERMINALS + NODES] = {false};
        for (uint32_t i = 0; i < 2 * SIZE; i++) {
            const uint32_t source =
                sk_cgp_node(sk_pool_genes(&pool, i / 2), (uint32_t)node)[1 + i % 2];
            ASSERT_WITHIN(source, 0, TERMINALS + NODES - 1);
            seen[source] = true;
        }
        for (int other = -TERMINALS; other < NODES; other++) {
            const bool within = other >= node - back && other <= node + forward;
            assert_int_equal(seen[TERMINALS + other], other < 0 || (other == node ? self : within));
        }
    }
}

static void cgp_nodes_read_exactly_what_their_levels_allow(void **state) {
    bench own = open_bench(state);
    check_levels(&own, "cyclic: false", 8, 0, false);
    check_levels(&own, "levels_back: 2, levels_forward: 3", 2, 0, false);
    check_levels(&own, "cyclic: true", 8, 8, true);
    check_levels(&own, "cyclic: true, levels_back: 1, levels_forward: 3, self_loops: no", 1, 3,
                 false);
    close_bench(&own);
}

static void cgp_genes_mutate_at_the_given_rate(void **state) {
    bench own = open_bench(state);
    const sk_pool plain = evolve(&own, "{type: cgp, nodes: 50, mutation: 0}", 2);
    const sk_pool varied = evolve(&own, "{type: cgp, nodes: 50, mutation: 0.2}", 2);
    double changed = 0;
    for (uint32_t i = 0; i < SIZE * 50; i++)
        changed += sk_cgp_node(sk_pool_genes(&plain, i / 50), i % 50)[0] !=
                   sk_cgp_node(sk_pool_genes(&varied, i / 50), i % 50)[0];
    /* One new function in four is the old one. */
    assert_true(fabs(changed / (SIZE * 50) - 0.2 * 0.75) < 0.007);
    close_bench(&own);
}

#define ON_BOTH(test) ON_ENGINE(test, "portable"), ON_ENGINE(test, "cuda")

int main(void) {
    const struct CMUnitTest tests[] = {ON_BOTH(first_trees_are_ramped_half_and_half),
                                       ON_BOTH(trees_stay_whole_and_within_their_limit),
                                       ON_BOTH(each_tree_operator_makes_its_own_kind_of_change),
                                       ON_BOTH(cgp_nodes_read_exactly_what_their_levels_allow),
                                       ON_BOTH(cgp_genes_mutate_at_the_given_rate)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
