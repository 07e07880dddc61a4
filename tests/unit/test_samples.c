/* Trees of gates, fresh samples of cases and of rows, and the check of every case. */
#include "eval/gates/gates.h"
#include "eval/subset/subset.h"
#include "genomes/tree/nodes.h"
#include "run/registry.h"
#include "tests/unit/support.h"

#include <stdio.h>

#define GATES "functions: [and, or, nand, nor, xor, not, if], constant_share: 0"

static sk_problem *make_problem(bench *on, const char *yaml) {
    sk_job *job = SK_NEW(&on->arena, sk_job, 1);
    sk_problem *problem = NULL;
    sk_arrays arrays = {0};
    MUST(sk_job_from_text(job, &on->arena, "test", yaml, &err));
    MUST(sk_configure_problem(job, job->root, 1, &problem, &err));
    MUST(problem->type->load(problem, &on->arena, &arrays, NULL, &err));
    MUST(problem->type->bind(problem, &on->arena, &arrays, &err));
    return problem;
}

static bool plain_tree(const uint32_t **node, uint64_t inputs) {
    const uint32_t word = *--*node, number = sk_tree_number(word);
    if (sk_tree_is_input(word))
        return inputs >> number & 1;
    const bool last = plain_tree(node, inputs);
    if (number == SK_NOT)
        return !last;
    const bool other = plain_tree(node, inputs);
    if (number == SK_IF)
        return plain_tree(node, inputs) ? other : last;
    const bool both = other && last, either = other || last;
    return number == SK_AND    ? both
           : number == SK_OR   ? either
           : number == SK_NAND ? !both
           : number == SK_NOR  ? !either
                               : other != last;
}

/* A case's inputs, and above them what is wanted. */
static uint64_t case_at(const sk_cases *cases, const uint32_t *columns, uint32_t row) {
    uint64_t bits = 0;
    for (size_t column = 0; column <= cases->inputs; column++)
        bits |=
            (uint64_t)(columns[column * cases->blocks * SK_BIT_BLOCK_WORDS + row / 32] >> row % 32 &
                       1)
            << column;
    return bits;
}

static bool plain_wanted(uint32_t address_bits, uint32_t count, uint64_t bits) {
    if (address_bits)
        return bits >> (address_bits + (bits & ((1u << address_bits) - 1))) & 1;
    return __builtin_popcountll(bits & (((uint64_t)1 << count) - 1)) % 2 == 0;
}

static void check_scores(bench *on, uint32_t address_bits, uint32_t bits, uint32_t sample,
                         uint32_t nodes, uint32_t size) {
    char yaml[200];
    snprintf(yaml, sizeof yaml,
             address_bits ? "{type: multiplexer, address_bits: %u, sample: %u}"
                          : "{type: parity, bits: %u, sample: %u}",
             address_bits ? address_bits : bits, sample);
    const sk_problem *problem = make_problem(on, yaml);
    const sk_cases *cases = &problem->cases;
    snprintf(yaml, sizeof yaml,
             "{" GATES ", max_nodes: %u, initial_depth: [1, 14], point_mutation: 1}", nodes);
    const sk_genome *genome = make_genome(on, yaml, cases->inputs);
    const offspring made = make_offspring(on, genome, size, 4);
    sk_interpreter *interpreter =
        open_interpreter(on, genome, cases, (sk_units){1, .reach = 1}, size);
    score(interpreter, &made);
    const sk_pool pool = download_pool(on, &made);
    const uint32_t *columns =
        download(on, interpreter->cases.columns, sk_cases_words(cases) * sizeof *columns);
    uint32_t *wrong = SK_NEW(&on->arena, uint32_t, size);
    for (uint32_t row = 0; row < cases->rows; row++) {
        const uint64_t own = case_at(cases, columns, row);
        const bool wanted = plain_wanted(address_bits, cases->inputs, own);
        assert_int_equal(own >> cases->inputs, wanted);
        assert_true(cases->sampler || own % cases->rows == row);
        for (uint32_t i = 0; i < size; i++) {
            const uint32_t *node = sk_pool_genes(&pool, i) + pool.sizes[i];
            wrong[i] += plain_tree(&node, own) != wanted;
            assert_true(node == sk_pool_genes(&pool, i));
        }
    }
    for (uint32_t i = 0; i < size; i++) {
        ASSERT_WITHIN(pool.sizes[i], 1, nodes);
        assert_true(pool.fitness[i] == wrong[i]);
    }
}

static void trees_of_gates_score_as_a_plain_interpreter_does(void **state) {
    bench self = open_bench(state);
    check_scores(&self, 1, 0, 32, 4, 300);
    check_scores(&self, 2, 0, 64, 2047, 60);
    check_scores(&self, 4, 0, 2100, 511, 28);
    check_scores(&self, 3, 0, 1000, 63, 60);
    check_scores(&self, 5, 0, 8192 + 33, 31, 28);
    check_scores(&self, 0, 14, 1 << 14, 15, 28);
    check_scores(&self, 0, 40, 100, 1023, 28);
    close_bench(&self);
}

enum { BITS = 22, RIGHT = 1 << BITS };

/* Even parity, but wrong on one case unless that is RIGHT. Gives the size. */
static uint32_t write_parity(uint32_t *nodes, uint32_t flaw) {
    uint32_t size = 0;
    for (uint32_t part = 0; part < (flaw == RIGHT ? 1 : 2); part++) {
        for (uint32_t input = 0; input < BITS; input++) {
            nodes[size++] = SK_TREE_INPUT + input;
            if (part == 1 && !(flaw >> input & 1))
                nodes[size++] = SK_TREE_FUNCTION + SK_NOT;
            if (input > 0)
                nodes[size++] = SK_TREE_FUNCTION + (part ? SK_AND : SK_XOR);
        }
        nodes[size++] = SK_TREE_FUNCTION + (part ? SK_XOR : SK_NOT);
    }
    return size;
}

static void only_a_program_that_is_right_on_every_case_gets_0(void **state) {
    static const uint32_t flaws[] = {0, RIGHT - 1, RIGHT, 8191, 8192, 0x2AAAAA, RIGHT, 0x155555};
    bench self = open_bench(state);
    const sk_problem *problem = make_problem(&self, "{type: parity, bits: 22, sample: 64}");
    const sk_genome *genome = make_genome(&self, "{" GATES ", max_nodes: 127}", BITS);
    const offspring made = make_offspring(&self, genome, 40, 1);
    sk_interpreter *interpreter =
        open_interpreter(&self, genome, &problem->cases, problem->units, 40);
    for (uint32_t i = 0; i < SK_LENGTH(flaws); i++) {
        const uint32_t slot = 5 * i;
        uint32_t nodes[127] = {0}, size = write_parity(nodes, flaws[i]);
        self.engine->calls->copy(self.engine, SK_COMPUTE, sk_pool_genes(&made.pool, slot), nodes,
                                 sizeof nodes);
        self.engine->calls->copy(self.engine, SK_COMPUTE, made.pool.sizes + slot, &size,
                                 sizeof size);
        score(interpreter, &made);
        const sk_pool pool = download_pool(&self, &made);
        for (uint32_t earlier = 0; earlier <= slot; earlier += 5)
            assert_true(pool.fitness[earlier] ==
                        (earlier == slot && flaws[i] == RIGHT ? 0 : RIGHT / 128.0));
        const uint64_t *work =
            download(&self, interpreter->workspace->programs.work + slot, sizeof *work);
        assert_int_equal(*work, (uint64_t)size * (64 + (flaws[i] == RIGHT ? RIGHT : 0)));
    }
    close_bench(&self);
}

static const float *draw(bench *on, const sk_workspace *workspace, uint32_t generation) {
    sk_workspace_sample(workspace, &(sk_batch){.generation = generation, .seed = 3});
    return download(on, workspace->cases.columns,
                    sk_cases_words(&workspace->cases) * sizeof(float));
}

static void a_subset_has_a_row_of_each_stratum_for_each_class(void **state) {
    enum { INPUTS = 9, ROWS = 5000, TAKEN = 333, CLASSES = 3 };
    bench self = open_bench(state);
    sk_cases whole = make_cases(&self, INPUTS, ROWS), cases;
    whole.weighted = true;
    for (uint32_t column = 0; column < INPUTS + 2; column++)
        for (uint32_t row = 0; row < ROWS; row++)
            column_of(&whole, column)[row] =
                (float)(column == INPUTS ? row % CLASSES : row + ROWS * column);
    MUST(sk_cases_take(&cases, &whole, TAKEN, CLASSES, &self.arena, &err));
    sk_interpreter *interpreter = open_interpreter(&self, make_genome(&self, "{}", cases.inputs),
                                                   &cases, (sk_units){1, .reach = 1}, 1);
    const float *first = draw(&self, interpreter->workspace, 1),
                *second = draw(&self, interpreter->workspace, 2);
    cases.columns = draw(&self, interpreter->workspace, 1);
    uint32_t same = 0;
    for (uint32_t at = 0; at < TAKEN * CLASSES; at++) {
        const uint32_t row = (uint32_t)first[at], place = at / CLASSES, k = at % CLASSES;
        ASSERT_WITHIN(row, place * ROWS / TAKEN, (place + 1) * ROWS / TAKEN - 1);
        assert_true(first[at] == first[at - k]);
        same += first[at] == second[at];
        for (uint32_t column = 0; column < INPUTS; column++)
            assert_true(column_of(&cases, column)[at] == column_of(&whole, column)[row]);
        for (uint32_t other = 0; other < CLASSES; other++)
            assert_true(column_of(&cases, INPUTS + other)[at] == (float)(other == k));
        assert_true(column_of(&cases, INPUTS + CLASSES)[at] == (float)(row % CLASSES == k));
        assert_true(column_of(&cases, INPUTS + CLASSES + 1)[at] ==
                    column_of(&whole, INPUTS + 1)[row]);
    }
    ASSERT_WITHIN(same / CLASSES, 8, 40); /* one in 15 */
    close_bench(&self);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_EVERY_ENGINE(trees_of_gates_score_as_a_plain_interpreter_does),
        ON_EVERY_ENGINE(only_a_program_that_is_right_on_every_case_gets_0),
        ON_ENGINE(a_subset_has_a_row_of_each_stratum_for_each_class, "portable"),
        ON_ENGINE(a_subset_has_a_row_of_each_stratum_for_each_class, "cuda")};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
