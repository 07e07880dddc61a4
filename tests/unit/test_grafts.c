/* CGP's shorthands and its mutations of the active part, against plain code that reads the genes.
 */
#include "genomes/cgp/graft.h"
#include "model/model.h"
#include "tests/unit/support.h"

#include <stdio.h>

#define FUNCTIONS                                                                                  \
    "[add, sub, max, nop, recip, iteration, const, add_const, sub_const, mul_const, div_const]"

enum { INPUTS = 2, CONSTANTS = 1, TERMINALS = INPUTS + CONSTANTS, NODES = 12, SIZE = 300 };
enum { OUTPUT = 3 * NODES };

static const float row[INPUTS] = {0.75f, -2.5f};

static float plain_node(uint32_t function, float a, float b, float own, uint32_t iteration) {
    const float values[] = {a, 1 / a, (float)iteration, own, a + own, a - own, a * own, a / own};
    return function >= SK_NOP ? values[function - SK_NOP] : sk_function_apply(function, a, b);
}

/* It checks that an acyclic graph's nodes read only what comes before them. */
static float plain_value(const uint32_t *genes, uint32_t iterations) {
    float now[TERMINALS + NODES] = {row[0], row[1], sk_bits_float(genes[OUTPUT + 1])},
                          before[TERMINALS + NODES];
    const float *read = iterations ? before : now;
    for (uint32_t iteration = 1; iteration <= SK_MAX(iterations, 1); iteration++) {
        memcpy(before, now, sizeof now);
        for (uint32_t node = 0; node < NODES; node++) {
            const uint32_t *own = sk_cgp_node(genes, node);
            assert_true(SK_MAX(own[1], own[2]) < TERMINALS + (iterations ? NODES : node));
            now[TERMINALS + node] =
                plain_node(own[0], read[own[1]], read[own[2]],
                           sk_bits_float(genes[OUTPUT + 1 + CONSTANTS + node]), iteration);
        }
    }
    ASSERT_WITHIN(genes[OUTPUT], TERMINALS, TERMINALS + NODES - 1);
    return now[genes[OUTPUT]];
}

static sk_genome *genome_with(bench *on, const char *keys) {
    char yaml[300];
    snprintf(yaml, sizeof yaml,
             "{type: cgp, nodes: 12, constants: 1, functions: " FUNCTIONS ", %s}", keys);
    return make_genome(on, yaml, INPUTS);
}

static void check_values(bench *on, const char *keys, uint32_t iterations) {
    const sk_genome *genome = genome_with(on, keys);
    const offspring made = make_offspring(on, genome, SIZE, 12);
    sk_cases cases = make_cases(on, INPUTS, 1);
    cases.loss.kind = SK_LOSS_ABSOLUTE;
    const double inputs[] = {(double)(*column_of(&cases, 0) = row[0]),
                             (double)(*column_of(&cases, 1) = row[1])};
    sk_interpreter *interpreter =
        open_interpreter(on, genome, &cases, (sk_units){1, .reach = 1}, SIZE);
    score(interpreter, &made);
    const sk_pool pool = download_pool(on, &made);
    uint32_t printed_alike = 0;
    for (uint32_t i = 0; i < SIZE; i++) {
        const double wanted = (double)plain_value(sk_pool_genes(&pool, i), iterations);
        assert_true(pool.fitness[i] == (isfinite(wanted) ? fabs(wanted) : HUGE_VAL));
        sk_listing listing;
        double value = 0;
        MUST(genome->type->express(
            genome, (sk_individual){sk_pool_genes(&pool, i), pool.sizes[i], .fitness = 0},
            &on->arena, &listing, &err));
        MUST(sk_listing_evaluate(&listing, NULL, (const double *[]){inputs, inputs + 1}, INPUTS, 1,
                                 &value, &err));
        printed_alike += !isfinite(wanted) || fabs(value - wanted) <= 1e-4 * (1 + fabs(wanted));
    }
    assert_true(printed_alike >= SIZE - 2); /* in float64, a difference may cancel otherwise */
}

static void shorthands_score_and_print_as_they_are_defined(void **state) {
    bench self = open_bench(state);
    check_values(&self, "skip_inactive: false", 0);
    check_values(&self, "cyclic: true, iterations: 5", 5);
    check_values(&self, "graft_mutation: 1, prune_mutation: 0.3, constant_mutation: 0.5", 0);
    close_bench(&self);
}

static void making_room_changes_no_value(void **state) {
    bench self = open_bench(state);
    const offspring made = make_offspring(&self, genome_with(&self, "mutation: 0"), SIZE, 1);
    const sk_pool pool = download_pool(&self, &made);
    const sk_cgp_rules rules = {
        .inputs = INPUTS, .constants = CONSTANTS, .nodes = NODES, .own_constants = true};
    sk_random random = sk_random_at(1, 0, 0, 0, SK_DRAW_SAMPLE);
    uint16_t active[NODES], queue[NODES];
    for (uint32_t i = 0; i < SIZE; i++) {
        sk_cgp_editor surgery = {&rules, sk_pool_genes(&pool, i), &random, active, queue, 0};
        const float before = plain_value(surgery.genes, 0);
        surgery.count = sk_cgp_find_active(&rules, surgery.genes, active, queue);
        uint32_t reader = sk_cgp_draw_link(&surgery) / SK_CGP_NODE_GENES;
        for (uint32_t count = surgery.count; count < NODES; count++) {
            reader = sk_cgp_free_place(&surgery, reader) + 1;
            sk_cgp_set_node(&surgery, reader - 1, SK_CONST, 0, 0);
            assert_true(same_float(plain_value(surgery.genes, 0), before));
        }
    }
    close_bench(&self);
}

static double mean_size(bench *on, const char *keys) {
    const sk_cgp_rules rules = {.inputs = INPUTS, .constants = CONSTANTS, .nodes = NODES};
    const offspring made = make_offspring(on, genome_with(on, keys), SIZE, 2);
    const sk_pool pool = download_pool(on, &made);
    uint16_t active[NODES], queue[NODES];
    double sum = 0;
    for (uint32_t i = 0; i < SIZE; i++)
        sum += sk_cgp_find_active(&rules, sk_pool_genes(&pool, i), active, queue);
    return sum / SIZE;
}

static void grafts_add_their_nodes_and_pruning_takes_some(void **state) {
    bench self = open_bench(state);
    const double plain = mean_size(&self, "mutation: 0");
    const double grown = mean_size(&self, "mutation: 0, graft_mutation: 1") - plain;
    assert_true(grown > 1.4 &&
                grown < 1.95); /* 1, 1, 2 or 3, but a const cuts off what it replaces */
    assert_true(mean_size(&self, "mutation: 0, prune_mutation: 1") < plain - 0.1);
    close_bench(&self);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_EVERY_ENGINE(shorthands_score_and_print_as_they_are_defined),
        ON_ENGINE(making_room_changes_no_value, "portable"),
        ON_ENGINE(grafts_add_their_nodes_and_pruning_takes_some, "portable"),
        ON_ENGINE(grafts_add_their_nodes_and_pruning_takes_some, "cuda")};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
