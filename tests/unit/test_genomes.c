#include "genomes/cgp/genes.h"
#include "genomes/linear/genes.h"
#include "genomes/tree/nodes.h"
#include "tests/unit/support.h"

#include <stdio.h>

enum { INPUTS = 2, SIZE = 1000 };

static sk_pool evolve_few(bench *self, const char *yaml, uint32_t size, uint32_t generations) {
    const offspring made = make_offspring(self, make_genome(self, yaml, INPUTS), size, generations);
    return download_pool(self, &made);
}

static sk_pool evolve(bench *self, const char *yaml, uint32_t generations) {
    return evolve_few(self, yaml, SIZE, generations);
}

/* Checks that a tree is whole and its tail clear, and gives its depth. */
static uint32_t depth_of(const sk_pool *pool, uint32_t index) {
    const uint32_t *nodes = sk_pool_genes(pool, index);
    uint32_t depths[SK_TREE_MAX_NODES] = {0}, top = 0;
    ASSERT_WITHIN(pool->sizes[index], 1, pool->row.words[SK_GENES]);
    for (uint32_t at = 0; at < pool->sizes[index]; at++) {
        uint32_t deepest = 0;
        assert_true(top >= sk_tree_arity(nodes[at]));
        for (uint32_t i = 0; i < sk_tree_arity(nodes[at]) && top > 0; i++, top--)
            deepest = SK_MAX(deepest, depths[top - 1]);
        assert_true(!sk_tree_is_input(nodes[at]) || sk_tree_number(nodes[at]) < INPUTS);
        depths[top++] = deepest + 1;
    }
    assert_int_equal(top, 1);
    for (uint32_t at = pool->sizes[index]; at < pool->row.words[SK_GENES]; at++)
        assert_int_equal(nodes[at], 0);
    return depths[0];
}

static void first_trees_are_ramped_half_and_half(void **state) {
    bench self = open_bench(state);
    const sk_pool pool = evolve(&self, "{initial_depth: [2, 6]}", 1);
    uint32_t sparse = 0;
    for (uint32_t i = 0; i < SIZE; i++) {
        const uint32_t depth = 2 + i / 2 % 5, full = (1u << depth) - 1;
        ASSERT_WITHIN(depth_of(&pool, i), i % 2 ? 2 : depth, depth);
        assert_true(i % 2 || pool.sizes[i] == full);
        sparse += pool.sizes[i] < full;
    }
    assert_true(sparse > SIZE / 4);
    close_bench(&self);
}

static void trees_stay_whole_and_within_their_limit(void **state) {
    bench self = open_bench(state);
    const uint32_t limits[] = {1, 2, 3, 4, 9, 64};
    for (size_t i = 0; i < SK_LENGTH(limits); i++) {
        char yaml[160];
        snprintf(yaml, sizeof yaml,
                 "{max_nodes: %u, functions: [add, div, sin, abs], initial_depth: [1, 24], "
                 "subtree_mutation: 0.5, mutation_depth: 8, point_mutation: 0.5}",
                 limits[i]);
        const sk_pool pool = evolve(&self, yaml, 12);
        for (uint32_t index = 0; index < SIZE; index++)
            depth_of(&pool, index);
    }
    close_bench(&self);
}

/* Breeds once with one operator, and once with none. Counts the children that differ: in size, and
 * otherwise in one constant, in one other node, and in several. */
static void count_changes(bench *self, const char *operator, uint32_t changes[4]) {
    static const char *const rates[] = {"crossover", "subtree_mutation", "point_mutation",
                                        "constant_mutation"};
    sk_pool pools[2];
    for (int varied = 0; varied < 2; varied++) {
        sk_text yaml = {0};
        for (size_t i = 0; i < SK_LENGTH(rates); i++)
            sk_text_add(&yaml, "%s: %d\n", rates[i], varied && strcmp(rates[i], operator) == 0);
        pools[varied] = evolve(self, sk_text_keep(&yaml, &self->arena), 2);
    }
    memset(changes, 0, 4 * sizeof *changes);
    for (uint32_t i = 0; i < SIZE; i++) {
        const uint32_t *plain = sk_pool_genes(&pools[0], i), *child = sk_pool_genes(&pools[1], i);
        uint32_t differences = 0, constants = 0;
        for (uint32_t at = 0; at < pools[0].row.words[SK_GENES]; at++) {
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
    bench self = open_bench(state);
    uint32_t changes[4];
    count_changes(&self, "crossover", changes);
    assert_true(changes[0] > SIZE / 2);
    count_changes(&self, "subtree_mutation", changes);
    assert_true(changes[0] > SIZE / 2);
    count_changes(&self, "point_mutation", changes);
    assert_true(changes[0] == 0 && changes[2] > SIZE / 2 && changes[3] == 0);
    count_changes(&self, "constant_mutation", changes);
    assert_true(changes[0] == 0 && changes[1] > SIZE / 2 && changes[2] == 0 && changes[3] == 0);
    close_bench(&self);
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
    bench self = open_bench(state);
    check_levels(&self, "cyclic: false", 8, 0, false);
    check_levels(&self, "levels_back: 2, levels_forward: 3", 2, 0, false);
    check_levels(&self, "cyclic: true", 8, 8, true);
    check_levels(&self, "cyclic: true, levels_back: 1, levels_forward: 3, self_loops: no", 1, 3,
                 false);
    close_bench(&self);
}

static void cgp_genes_mutate_at_the_given_rate(void **state) {
    bench self = open_bench(state);
    const sk_pool plain = evolve(&self, "{type: cgp, nodes: 50, mutation: 0}", 2);
    const sk_pool varied = evolve(&self, "{type: cgp, nodes: 50, mutation: 0.2}", 2);
    double changed = 0;
    for (uint32_t i = 0; i < SIZE * 50; i++)
        changed += sk_cgp_node(sk_pool_genes(&plain, i / 50), i % 50)[0] !=
                   sk_cgp_node(sk_pool_genes(&varied, i / 50), i % 50)[0];
    /* One new function in four is the old one. */
    assert_true(fabs(changed / (SIZE * 50) - 0.2 * 0.75) < 0.007);
    close_bench(&self);
}

/* Lengths on both sides of a warp's 32 lanes, with many mutations and long segments. */
#define BUSY "functions: [add, sin], registers: 3, mutation: 99.9%, instructions: "
static const char *const machines[] = {
    "{type: tmbl, " BUSY "1}", "{type: tmbl, " BUSY "70}", "{type: linear, " BUSY "1}",
    "{type: linear, " BUSY "5, initial_length: [1, 5], crossover: 1}",
    "{type: linear, " BUSY "100, initial_length: [90, 100], crossover: 1, segment: 70}"};

/* Checks a program's sockets and its clear tail, and gives its length. */
static uint32_t length_of(const uint32_t *words, uint32_t most, bool tmbl) {
    ASSERT_WITHIN(words[0], tmbl ? most : 1, most);
    for (uint32_t at = 0; at < words[0]; at++) {
        const sk_linear_gene gene = sk_linear_genes(words)[at];
        const uint32_t function = sk_linear_function(gene);
        assert_true(function == SK_ADD || function == SK_SIN || (tmbl && function >= SK_TMBL_COPY));
        assert_true(sk_linear_target(gene) < 3 && gene.action < 2 * SK_LINEAR_SWITCH);
        assert_true(gene.input < 3 + INPUTS && gene.second < 3 + INPUTS);
        /* An instruction that was never filled in would have a constant of 0. */
        assert_true(isnormal(sk_bits_float(gene.constant)));
    }
    for (uint32_t at = 1 + 4 * words[0]; at <= 4 * most; at++)
        assert_int_equal(words[at], 0);
    return words[0];
}

static void register_programs_stay_valid_as_they_grow_and_shrink(void **state) {
    bench self = open_bench(state);
    for (size_t i = 0; i < SK_LENGTH(machines); i++) {
        const sk_pool pool = evolve_few(&self, machines[i], 300, 12);
        const bool tmbl = strstr(machines[i], "tmbl");
        uint32_t most = pool.row.words[SK_GENES] / 4, shortest = most, longest = 0;
        for (uint32_t index = 0; index < 300; index++) {
            const uint32_t length = length_of(sk_pool_genes(&pool, index), most, tmbl);
            shortest = SK_MIN(shortest, length);
            longest = SK_MAX(longest, length);
        }
        assert_int_equal(longest, most);
        assert_true(tmbl || shortest < (most == 100 ? 90 : 2));
    }
    close_bench(&self);
}

static void register_programs_are_bred_as_on_the_portable_engine(void **state) {
    void *portable = "portable";
    bench self = open_bench(state), plain = open_bench(&portable);
    for (size_t i = 0; i < SK_LENGTH(machines); i++) {
        const sk_pool got = evolve_few(&self, machines[i], 300, 12),
                      wanted = evolve_few(&plain, machines[i], 300, 12);
        assert_memory_equal(got.genes[0], wanted.genes[0],
                            300 * sizeof *got.genes[0] * got.row.words[SK_GENES]);
    }
    close_bench(&self);
    close_bench(&plain);
}

static void nineteen_in_twenty_tmbl_children_change_at_any_length(void **state) {
    static const char *const jobs[][2] = {
        {"{type: tmbl}", "{type: tmbl, mutation: 0}"},
        {"{type: tmbl, instructions: 1000}", "{type: tmbl, instructions: 1000, mutation: 0}"}};
    for (size_t i = 0; i < SK_LENGTH(jobs); i++) {
        bench self = open_bench(state);
        const sk_pool varied = evolve(&self, jobs[i][0], 2), plain = evolve(&self, jobs[i][1], 2);
        assert_int_equal(varied.row.words[SK_GENES], 1 + 4 * (i ? 1000 : 200));
        uint32_t changed = 0;
        for (uint32_t index = 0; index < SIZE; index++) {
            changed += memcmp(sk_pool_genes(&varied, index), sk_pool_genes(&plain, index),
                              plain.row.words[SK_GENES] * sizeof *plain.genes[0]) != 0;
            assert_true(index > 0 || changed == 0); /* the clone */
        }
        ASSERT_WITHIN(changed, 929, 969); /* three deviations about 95% of 999 */
        close_bench(&self);
    }
}

/* Constants are drawn at random, so they tell which first program an instruction came from. */
static uint32_t origin_of(const sk_pool *first, uint32_t size, sk_linear_gene gene) {
    for (uint32_t index = 0; index < size; index++)
        for (uint32_t at = 0; at < *sk_pool_genes(first, index); at++)
            if (memcmp(&gene, sk_linear_genes(sk_pool_genes(first, index)) + at, sizeof gene) == 0)
                return index;
    return size;
}

static void linear_crossover_brings_in_one_run_of_the_other_parent(void **state) {
    enum { FEW = 60 };
    const char *yaml =
        "{type: linear, initial_length: [9, 20], segment: 4, crossover: 1, mutation: 0}";
    bench self = open_bench(state);
    const sk_pool first = evolve_few(&self, yaml, FEW, 1), second = evolve_few(&self, yaml, FEW, 2);
    uint32_t crossed = 0;
    for (uint32_t index = 0; index < FEW; index++) {
        const uint32_t *words = sk_pool_genes(&second, index);
        uint32_t counts[FEW + 1] = {0}, joins = 0, last = 0, mother = 0;
        for (uint32_t at = 0; at < words[0]; at++) {
            const uint32_t origin = origin_of(&first, FEW, sk_linear_genes(words)[at]);
            joins += at > 0 && origin != last;
            mother = ++counts[last = origin] > counts[mother] ? origin : mother;
        }
        assert_true(counts[FEW] == 0 && joins <= 2);
        ASSERT_WITHIN(words[0] - counts[mother], joins > 0, 4);
        ASSERT_WITHIN(*sk_pool_genes(&first, mother) - counts[mother], joins > 0, 4);
        crossed += joins > 0;
    }
    assert_true(crossed > FEW - 6);
    close_bench(&self);
}

#define ON_BOTH(test) ON_ENGINE(test, "portable"), ON_ENGINE(test, "cuda")

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH(first_trees_are_ramped_half_and_half),
        ON_BOTH(trees_stay_whole_and_within_their_limit),
        ON_BOTH(each_tree_operator_makes_its_own_kind_of_change),
        ON_BOTH(cgp_nodes_read_exactly_what_their_levels_allow),
        ON_BOTH(cgp_genes_mutate_at_the_given_rate),
        ON_BOTH(register_programs_stay_valid_as_they_grow_and_shrink),
        ON_ENGINE(register_programs_are_bred_as_on_the_portable_engine, "cuda"),
        ON_BOTH(nineteen_in_twenty_tmbl_children_change_at_any_length),
        ON_BOTH(linear_crossover_brings_in_one_run_of_the_other_parent)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
