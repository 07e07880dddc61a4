/* Lowering, evaluation and summing together, against plain code that reads the genes as
 * docs/results.md describes them, one row at a time. */
#include "tests/unit/support.h"

#include <stdio.h>
#include <stdlib.h>

#define ALL                                                                                        \
    "[add, sub, mul, div, pdiv, sqrt, square, abs, min, max, exp, log, pow, sin, cos, tanh, "      \
    "floor, ceil, frac, log2, rsqrt, cbrt, asin, acos, atan, tan, erf, sinh, cosh]"

enum { INPUTS = 3, MOST_NODES = 4096, MOST_REGISTERS = 64 };

typedef struct {
    const char *functions;
    uint32_t nodes, constants, iterations;
    bool is_tree, skip_inactive;
    uint32_t size, rows, loss;
    bool skip_settled;
    const char *machine; /* tmbl or linear, whose `nodes` are instructions; otherwise NULL */
    uint32_t registers;
} trial;

static float plain_tree(const uint32_t **node, const float *row) {
    const uint32_t word = *--*node;
    if (isfinite(sk_bits_float(word)))
        return sk_bits_float(word);
    const uint32_t number = word & 0x7FFFFF;
    if (word >> 31)
        return row[number];
    const float last = plain_tree(node, row);
    const float first = sk_function_arity(number) == 2 ? plain_tree(node, row) : last;
    return sk_function_apply(number, first, last);
}

static bool same_floats(const float *a, const float *b, size_t count) {
    return count == 0 || (same_float(*a, *b) && same_floats(a + 1, b + 1, count - 1));
}

/* Adds to `passes` the iterations that count for this row, if no node is skipped as inactive. */
static float plain_cgp(const trial *self, const uint32_t *genes, const float *row,
                       uint64_t *passes) {
    static float now[MOST_NODES + 64], before[MOST_NODES + 64];
    const size_t terminals = INPUTS + self->constants, output = 3 * (size_t)self->nodes;
    const size_t bytes = (terminals + self->nodes) * sizeof *now;
    memset(now, 0, bytes);
    memcpy(now, row, INPUTS * sizeof *row);
    memcpy(now + INPUTS, genes + output + 1, self->constants * sizeof *row);
    const float *read = self->iterations ? before : now;
    bool settled = false;
    for (uint32_t pass = 1; pass <= SK_MAX(self->iterations, 1); pass++) {
        *passes += !settled;
        memcpy(before, now, bytes);
        for (size_t node = 0; node < self->nodes; node++)
            now[terminals + node] = sk_function_apply(genes[3 * node], read[genes[3 * node + 1]],
                                                      read[genes[3 * node + 2]]);
        if (self->skip_settled && pass >= 4 && (pass & (pass - 1)) == 0)
            settled = same_floats(now, before, terminals + self->nodes);
    }
    return now[genes[output]];
}

/* Sources number the registers, the inputs and then the constant. `test` is that if there is none.
 */
typedef struct {
    uint32_t function, target, a, b, test;
    bool unary;
    float constant;
} instruction;

enum { COPY = 254, SET_VALUE = 255, CUBE = 52, GAP = 58 };

#define OWN "{cube: a * a * a}, {gap: abs(a - b) - 0.1}"

static instruction decode(const trial *self, const uint32_t *genes, size_t at) {
    const uint32_t *words = genes + 1 + 4 * at, constant = self->registers + INPUTS;
    const uint32_t function = words[0] & 255, target = words[0] >> 8 & 255;
    const bool on = words[0] >> 16, tmbl = strcmp(self->machine, "tmbl") == 0;
    return (instruction){function,
                         target,
                         tmbl ? target : words[2],
                         (tmbl ? function == SET_VALUE : on) ? constant : words[1],
                         tmbl && on ? words[2] : constant,
                         function >= COPY || sk_function_arity(function) == 1,
                         sk_bits_float(words[3])};
}

static float plain_call(uint32_t function, float a, float b) {
    return function >= COPY   ? b
           : function == CUBE ? b * b * b
           : function == GAP  ? fabsf(a - b) - 0.1f
                              : sk_function_apply(function, a, b);
}

/* Runs every instruction, whether the output needs it or not. */
static float plain_machine(const trial *self, const uint32_t *genes, const float *row) {
    float values[MOST_REGISTERS + INPUTS + 1] = {0};
    const uint32_t constant = self->registers + INPUTS;
    memcpy(values + self->registers, row, INPUTS * sizeof *row);
    for (uint32_t i = 0; i < self->iterations * genes[0]; i++) {
        const instruction it = decode(self, genes, i % genes[0]);
        values[constant] = it.constant;
        if (it.test == constant || !(values[it.test] < 0))
            values[it.target] =
                plain_call(it.function, values[it.unary ? it.b : it.a], values[it.b]);
    }
    return values[self->registers - 1];
}

/* The instructions that the output may depend on, but at least 1. */
static uint32_t plain_live(const trial *self, const uint32_t *genes) {
    bool wanted[MOST_REGISTERS + INPUTS + 1] = {false}, live[MOST_NODES] = {false};
    uint32_t count = 0;
    wanted[self->registers - 1] = true;
    for (uint32_t iteration = 0; iteration < self->iterations; iteration++) {
        bool now[SK_LENGTH(wanted)];
        memcpy(now, wanted, sizeof now);
        for (uint32_t at = genes[0]; at-- > 0;) {
            const instruction it = decode(self, genes, at);
            if (!now[it.target])
                continue;
            count += !live[at];
            live[at] = true;
            now[it.target] = it.test != self->registers + INPUTS;
            now[it.unary ? it.b : it.a] = now[it.b] = now[it.test] = true;
        }
        for (uint32_t i = 0; i < self->registers; i++)
            wanted[i] |= now[i];
    }
    return SK_MAX(count, 1);
}

static float plain_block(const float *losses, uint32_t first, uint32_t step) {
    return step == 512
               ? losses[first]
               : plain_block(losses, first, 2 * step) + plain_block(losses, first + step, 2 * step);
}

static double plain_sum(const float *losses, size_t blocks) {
    if (blocks == 1)
        return (double)plain_block(losses, 0, 1);
    size_t half = 1;
    while (2 * half < blocks)
        half *= 2;
    return plain_sum(losses, half) + plain_sum(losses + half * 512, blocks - half);
}

static double plain_fitness(const trial *self, const sk_cases *cases, const uint32_t *genes,
                            uint32_t size, uint64_t *passes) {
    *passes = self->is_tree ? cases->rows : self->machine ? cases->rows * self->iterations : 0;
    float *losses = calloc(cases->blocks, 512 * sizeof(float));
    for (uint32_t at = 0; at < cases->rows; at++) {
        float row[INPUTS + 1];
        for (uint32_t column = 0; column <= INPUTS; column++)
            row[column] = column_of(cases, column)[at];
        const uint32_t *end = genes + size;
        const float value = self->is_tree   ? plain_tree(&end, row)
                            : self->machine ? plain_machine(self, genes, row)
                                            : plain_cgp(self, genes, row, passes);
        const float error = value - row[INPUTS];
        losses[at] = self->loss == SK_LOSS_SQUARED ? error * error : fabsf(error);
    }
    const double sum = plain_sum(losses, cases->blocks);
    free(losses);
    return isfinite(sum) ? sum / 4 : HUGE_VAL;
}

static sk_genome *genome_for(bench *on, const trial *self) {
    char yaml[512];
    if (self->is_tree)
        snprintf(yaml, sizeof yaml, "{functions: %s, max_nodes: %u, initial_depth: [1, 13]}",
                 self->functions, self->nodes);
    else if (self->machine)
        snprintf(yaml, sizeof yaml,
                 "{type: %s, functions: %s, instructions: %u, registers: %u, iterations: %u%s}",
                 self->machine, self->functions, self->nodes, self->registers, self->iterations,
                 self->nodes == MOST_NODES && *self->machine == 'l'
                     ? ", initial_length: [4094, 4096]"
                     : "");
    else
        snprintf(yaml, sizeof yaml,
                 "{type: cgp, functions: %s, nodes: %u, constants: %u, cyclic: %s, iterations: %u, "
                 "skip_inactive: %s, skip_settled: %s}",
                 self->functions, self->nodes, self->constants, self->iterations ? "yes" : "no",
                 SK_MAX(self->iterations, 1), self->skip_inactive ? "yes" : "no",
                 self->skip_settled ? "yes" : "no");
    return make_genome(on, yaml, INPUTS);
}

static void check(bench *on, const trial *self) {
    sk_cases cases = make_cases(on, INPUTS, self->rows);
    cases.loss.kind = self->loss;
    sk_random random = sk_random_at(self->rows, 0, 0, 0, SK_DRAW_SAMPLE);
    for (uint32_t column = 0; column <= INPUTS; column++)
        for (uint32_t row = 0; row < self->rows; row++)
            column_of(&cases, column)[row] = 3 * sk_random_unit(&random) - (column ? 1.5f : 0);
    const sk_genome *genome = genome_for(on, self);
    const offspring made = make_offspring(on, genome, self->size, 3);
    sk_interpreter *interpreter =
        open_interpreter(on, genome, &cases, (sk_units){0.25, .reach = 1}, self->size);
    interpreter->most_programs =
        self->size / 2 + 1; /* as if the rows were too many to sum at once */
    score(interpreter, &made);
    const sk_pool pool = download_pool(on, &made);
    const uint64_t *work =
        download(on, interpreter->workspace->programs.work, self->size * sizeof *work);
    uint32_t finite = 0;
    for (uint32_t i = 0; i < self->size; i++) {
        uint64_t passes;
        const double wanted =
            plain_fitness(self, &cases, sk_pool_genes(&pool, i), pool.sizes[i], &passes);
        if (pool.fitness[i] != wanted)
            fail_msg("%u nodes, %u rows: program %u scored %a, not %a", self->nodes, self->rows, i,
                     pool.fitness[i], wanted);
        if (self->machine)
            assert_int_equal(pool.sizes[i], plain_live(self, sk_pool_genes(&pool, i)));
        const bool pruned = self->is_tree || self->machine || self->skip_inactive;
        const uint32_t nodes = pruned ? pool.sizes[i] : self->nodes;
        assert_int_equal(work[i], nodes * passes);
        finite += wanted < HUGE_VAL;
    }
    assert_true(finite >= self->size / 5);
}

static void check_all(void **state, const trial *trials, size_t count) {
    bench self = open_bench(state);
    for (size_t i = 0; i < count; i++)
        check(&self, &trials[i]);
    close_bench(&self);
}

static void trees_score_as_a_plain_interpreter_does(void **state) {
    static const trial trials[] = {
        {"[add, sub, mul, div]", 64, .is_tree = true, .size = 200, .rows = 513},
        {ALL, 23, .is_tree = true, .size = 400, .rows = 100, .loss = SK_LOSS_ABSOLUTE},
        {"[sub, pdiv]", 1, .is_tree = true, .size = 20, .rows = 1},
        {"[sub, mul, sin]", 11, .is_tree = true, .size = 20, .rows = 7 * 512},
        {"[sub, mul]", 7, .is_tree = true, .size = 5, .rows = 300 * 512 - 9},
        {"[sub, min, max]", MOST_NODES, .is_tree = true, .size = 52, .rows = 70}};
    check_all(state, trials, SK_LENGTH(trials));
}

static void acyclic_graphs_score_as_a_plain_interpreter_does(void **state) {
    static const trial trials[] = {
        {"[add, sub, mul, div]", 40, 2, .skip_inactive = true, .size = 100, .rows = 1100},
        {ALL, 20, 3, .size = 300, .rows = 65, .loss = SK_LOSS_ABSOLUTE},
        {"[sub]", 1, 0, .size = 10, .rows = 1},
        {"[sub, max]", MOST_NODES, 8, .size = 6, .rows = 130}};
    check_all(state, trials, SK_LENGTH(trials));
}

static void cyclic_graphs_score_as_a_plain_interpreter_does(void **state) {
    static const trial trials[] = {
        {"[add, sub, mul, pdiv]", 30, 0, 9, .size = 60, .rows = 512, .loss = SK_LOSS_ABSOLUTE},
        {"[add, sub, mul, pdiv]", 30, 1, 160, .skip_inactive = true, .size = 100, .rows = 37},
        {ALL, 12, 4, 4, .skip_inactive = true, .size = 300, .rows = 150},
        {"[add, mul, div]", 70, 20, 5, .size = 30, .rows = 600},
        {"[add, sub, mul, div, max]", 7, 2, 70, .size = 60, .rows = 700, .skip_settled = true},
        {"[sub, mul, pdiv, cos]", 4, 1, 32, .size = 100, .rows = 5, .skip_settled = true},
        {"[min, max, mul]", 300, 9, 33, .size = 6, .rows = 130, .skip_settled = true},
        {"[add, sub, min]", MOST_NODES, 40, 5, .size = 3, .rows = 9, .skip_settled = true},
        {"[add]", 1, 1, 1, .size = 10, .rows = 3},
        {"[sub, max]", 2000, 40, 6, .size = 6, .rows = 21}};
    check_all(state, trials, SK_LENGTH(trials));
}

static void check_machine(void **state, const char *machine) {
    trial trials[] = {
        {"[add, sub, mul, pdiv]", 200, .iterations = 1, .size = 20, .rows = 600, .registers = 20},
        {ALL, 33, .iterations = 1, .size = 150, .rows = 40, .loss = SK_LOSS_ABSOLUTE,
         .registers = 4},
        {"[add, sub, " OWN "]", 16, .iterations = 2, .size = 60, .rows = 257, .registers = 3},
        {"[add, sub, mul, div]", 24, .iterations = 3, .size = 100, .rows = 9, .registers = 9},
        {"[add, sub, max, sin]", 20, .iterations = 300, .size = 12, .rows = 7, .registers = 6},
        {"[sub]", 1, .iterations = 1, .size = 20, .rows = 1, .registers = 1},
        {"[sub, min, max]", MOST_NODES, .iterations = 2, .size = 3, .rows = 33,
         .registers = MOST_REGISTERS}};
    for (size_t i = 0; i < SK_LENGTH(trials); i++)
        trials[i].machine = machine;
    check_all(state, trials, SK_LENGTH(trials));
}

static void tmbl_scores_as_a_plain_interpreter_does(void **state) { check_machine(state, "tmbl"); }

static void linear_programs_score_as_a_plain_interpreter_does(void **state) {
    check_machine(state, "linear");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_EVERY_ENGINE(trees_score_as_a_plain_interpreter_does),
        ON_EVERY_ENGINE(acyclic_graphs_score_as_a_plain_interpreter_does),
        ON_EVERY_ENGINE(cyclic_graphs_score_as_a_plain_interpreter_does),
        ON_EVERY_ENGINE(tmbl_scores_as_a_plain_interpreter_does),
        ON_EVERY_ENGINE(linear_programs_score_as_a_plain_interpreter_does)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
