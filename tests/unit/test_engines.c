/* Each engine, in each form, against scalar C. */
#include "genomes/tree/nodes.h"
#include "tests/unit/support.h"

#include <stdio.h>
#include <stdlib.h>

/* Fast math may be this far out, as a share of the value or of 1, whichever is more. */
static const float fast_error = 2e-6f;

/* Gives one individual's value on each row, padding included. */
static void predict(bench *on, const sk_genome *genome, sk_individual individual,
                    const sk_cases *cases, float *outputs) {
    sk_engine *engine = on->engine;
    const size_t rows = (size_t)cases->blocks * SK_BLOCK_ROWS;
    const offspring made = {{SK_ENGINE_NEW(engine, sk_member, 1), .count = 1, .size = 1},
                            sk_pool_new(engine, SK_ENGINE_MEMORY, 1, sk_genome_row(genome))};
    sk_interpreter *interpreter = open_interpreter(on, genome, cases, (sk_units){1, .reach = 1}, 1);
    interpreter->outputs = SK_ENGINE_NEW(engine, float, rows);
    engine->calls->copy(engine, SK_COMPUTE, made.pool.genes[0], individual.genes,
                        genome->words * sizeof *individual.genes);
    engine->calls->copy(engine, SK_COMPUTE, made.pool.sizes, &individual.size,
                        sizeof individual.size);
    score(interpreter, &made);
    memcpy(outputs, download(on, interpreter->outputs, rows * sizeof *outputs),
           rows * sizeof *outputs);
}

/* Runs function(x0, x1) in each form, in the lean kernels if it has them. */
static void check_function(bench *self, uint32_t function, const sk_cases *cases, bool with_sine,
                           bool fast) {
    float *outputs = malloc(sizeof(float) * cases->blocks * SK_BLOCK_ROWS);
    const uint32_t arity = sk_function_arity(function), node = SK_TREE_FUNCTION + function;
    const uint32_t genes[2][4] = {{SK_TREE_INPUT, arity == 2 ? SK_TREE_INPUT + 1 : node, node},
                                  {function, 0, 1, 2}};
    const char *const kinds[] = {"max_nodes: 4", "type: cgp, nodes: 1, constants: 0",
                                 "type: cgp, nodes: 1, constants: 0, cyclic: yes, iterations: 2"};
    for (size_t form = 0; form < SK_LENGTH(kinds); form++) {
        char yaml[128];
        snprintf(yaml, sizeof yaml, "{%s, functions: [%s%s]}", kinds[form],
                 sk_function_names[function], with_sine && function != SK_SIN ? ", sin" : "");
        const sk_individual individual = {genes[form > 0], arity + 1, .fitness = 0};
        sk_genome *genome = make_genome(self, yaml, 2);
        genome->bounds.fast = fast;
        predict(self, genome, individual, cases, outputs);
        for (uint32_t row = 0; row < cases->rows; row++) {
            const float a = column_of(cases, 0)[row], b = column_of(cases, 1)[row];
            const float wanted = sk_function_apply(function, a, b);
            const bool near = fast && self->engine->is_gpu &&
                              fabsf(outputs[row] - wanted) <= fast_error * fmaxf(fabsf(wanted), 1);
            if (!same_float(outputs[row], wanted) && !near)
                fail_msg("%s gave %a for (%a, %a)", yaml, (double)outputs[row], (double)a,
                         (double)b);
        }
    }
    free(outputs);
}

/* A GPU thread takes one path for all its rows, so each pair comes mixed with others, and alone. */
static void every_function_is_exact_on_awkward_values(void **state) {
    bench self = open_bench(state);
    float values[MOST_AWKWARD];
    const uint32_t count = awkward_values(values), pairs = count * count;
    const sk_cases cases = make_cases(&self, 2, 16 * pairs + 2 * pairs);
    for (uint32_t row = 0; row < cases.rows; row++) {
        const uint32_t thread = row / SK_BLOCK_ROWS * SK_WARP + row / 4 % SK_WARP;
        const uint32_t pair = (row < cases.rows - pairs ? thread : row) % pairs;
        column_of(&cases, 0)[row] = values[pair / count];
        column_of(&cases, 1)[row] = values[pair % count];
    }
    for (uint32_t function = 0; function < SK_FUNCTION_COUNT; function++)
        for (int with_sine = 0; with_sine < 2; with_sine++)
            check_function(&self, function, &cases, with_sine, false);
    close_bench(&self);
}

/* Each block has exponents of its own, so that whole threads stay on the fast paths up to their
 * very edges. Fractions are random, or all zeros or ones but for a few bits, where rounding is
 * hardest. */
static sk_cases random_operands(bench *self, uint32_t rows) {
    const sk_cases cases = make_cases(self, 2, rows);
    for (uint32_t column = 0; column < 2; column++)
        for (uint32_t block = 0; block < cases.blocks; block++) {
            sk_random random = sk_random_at(7, column, 0, block, SK_DRAW_SAMPLE);
            const uint32_t exponent =
                block % 4 ? sk_random_below(&random, 255) : 120 + sk_random_below(&random, 14);
            for (uint32_t row = 0; row < SK_BLOCK_ROWS; row++) {
                const uint32_t word = sk_random_word(&random), kind = word >> 23 & 7;
                const uint32_t fraction = kind == 0 ? word & 15 : kind == 1 ? word | ~15u : word;
                column_of(&cases, column)[block * SK_BLOCK_ROWS + row] =
                    sk_bits_float((word & SK_SIGN_BIT) | exponent << 23 | (fraction & 0x7FFFFF));
            }
        }
    return cases;
}

static void every_function_is_exact_on_random_values(void **state) {
    bench self = open_bench(state);
    const sk_cases cases = random_operands(&self, self.engine->is_gpu ? 1 << 20 : 1 << 15);
    for (uint32_t function = 0; function < SK_FUNCTION_COUNT; function++)
        check_function(&self, function, &cases, false, false);
    close_bench(&self);
}

static void division_is_correctly_rounded(void **state) {
    bench self = open_bench(state);
    const sk_cases cases = random_operands(&self, self.engine->is_gpu ? 1 << 26 : 1 << 18);
    check_function(&self, SK_DIV, &cases, false, false);
    close_bench(&self);
}

static void fast_functions_are_close_on_tame_values(void **state) {
    bench self = open_bench(state);
    const sk_cases cases = make_cases(&self, 2, 5000);
    sk_random random = sk_random_at(9, 0, 0, 0, SK_DRAW_SAMPLE);
    for (uint32_t column = 0; column < 2; column++)
        for (uint32_t row = 0; row < cases.rows; row++)
            column_of(&cases, column)[row] =
                row % (7 + column) ? 10 * sk_random_unit(&random) - 5 : 0;
    for (uint32_t function = 0; function < SK_FUNCTION_COUNT; function++)
        for (int with_sine = 0; with_sine < 2; with_sine++)
            check_function(&self, function, &cases, with_sine, true);
    close_bench(&self);
}

static int compare_keys(const void *a, const void *b) {
    const sk_sort_key *x = a, *y = b;
    if (x->major != y->major)
        return x->major < y->major ? -1 : 1;
    return (x->minor > y->minor) - (x->minor < y->minor);
}

static void segments_sort_as_qsort_does(void **state) {
    bench self = open_bench(state);
    sk_engine *engine = self.engine;
    const uint32_t lengths[] = {1,     2,    33,   511,  65, 513, 4096, 4097,
                                70001, 1600, 1700, 5000, 7,  40,  41,   300};
    sk_random random = sk_random_at(3, 0, 0, 0, SK_DRAW_TIE);
    for (size_t i = 0; i < SK_LENGTH(lengths); i++) {
        const uint32_t segments = lengths[i] == 65 ? 2100 : 3;
        const bool even = lengths[i] == 4096 || lengths[i] == 5000 || lengths[i] == 300;
        /* For 300, the hint is wrong. */
        const size_t length = lengths[i], total = segments * length;
        sk_sort_key *wanted = SK_NEW(&self.arena, sk_sort_key, total);
        for (size_t at = 0; at < total; at++) {
            wanted[at].major = even && length > 300 && at % 9
                                   ? sk_random_word(&random)
                                   : UINT64_MAX / 50 * sk_random_below(&random, 51);
            wanted[at].minor = (uint64_t)sk_random_word(&random) << 32 | at;
        }
        sk_sort_key *keys = SK_ENGINE_NEW(engine, sk_sort_key, 3 * total);
        engine->calls->copy(engine, SK_COMPUTE, keys, wanted, total * sizeof *keys);
        const uint32_t first = i % 4 == 3 ? lengths[i] / 10 : lengths[i];
        keys = engine->calls->sort(engine, &(sk_sorting){keys, keys + total, keys + 2 * total,
                                                         segments, lengths[i], first, even});
        const sk_sort_key *sorted = download(&self, keys, total * sizeof *keys);
        for (size_t segment = 0; segment < segments; segment++) {
            qsort(wanted + segment * length, length, sizeof *wanted, compare_keys);
            assert_memory_equal(sorted + segment * length, wanted + segment * length,
                                first * sizeof *keys);
        }
    }
    close_bench(&self);
}

int main(void) {
    const struct CMUnitTest tests[] = {ON_EVERY_ENGINE(every_function_is_exact_on_awkward_values),
                                       ON_EVERY_ENGINE(every_function_is_exact_on_random_values),
                                       ON_EVERY_ENGINE(division_is_correctly_rounded),
                                       ON_EVERY_ENGINE(fast_functions_are_close_on_tame_values),
                                       ON_EVERY_ENGINE(segments_sort_as_qsort_does)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
