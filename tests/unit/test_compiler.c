/* From each genome's code to groups, PTX and machine code; and on a GPU, what that computes. */
#include "tests/unit/support.h"

#include "eval/compile/bundle.h"
#include "tests/unit/steps.h"

#include <stdlib.h>

#define ALL                                                                                        \
    "functions: [add, sub, mul, div, pdiv, sqrt, square, abs, min, max, exp, log, pow, sin, cos, " \
    "tanh, {own: 'a * b - exp(a) / 3'}, {twice: '2 * a'}]"

enum { INPUTS = 3, ROWS = 9, SIZE = 60 };

static const char *const genomes[] = {
    "{max_nodes: 40, " ALL "}", "{type: cgp, nodes: 40, skip_inactive: false, " ALL "}",
    "{type: cgp, nodes: 12, cyclic: true, iterations: 5, " ALL "}",
    "{type: tmbl, instructions: 40, registers: 5, iterations: 3, " ALL "}",
    "{type: linear, instructions: 40, registers: 4, " ALL "}"};

typedef struct {
    sk_bundling how;
    sk_bundle bundle;
    sk_cases cases;
    sk_instruction *code;
    const float *outputs; /* the interpreter's: a block for each program */
} lowered;

static lowered lower(bench *on, const char *yaml) {
    lowered own = {.cases = make_cases(on, INPUTS, ROWS)};
    sk_random random = sk_random_at(3, 0, 0, 0, SK_DRAW_SAMPLE);
    for (uint32_t i = 0; i < INPUTS * ROWS; i++)
        column_of(&own.cases, i / ROWS)[i % ROWS] = 3 * sk_random_unit(&random) - 1;
    const sk_genome *genome = make_genome(on, yaml, INPUTS);
    const offspring made = make_offspring(on, genome, SIZE, 12);
    sk_interpreter *interpreter =
        open_interpreter(on, genome, &own.cases, (sk_units){1, .reach = 1}, SIZE);
    own.outputs = interpreter->outputs = SK_NEW(&on->arena, float, (size_t)SIZE *SK_BLOCK_ROWS);
    score(interpreter, &made);
    own.how = (sk_bundling){genome->form, {genome->bounds, 1, 90}, ROWS, 1, true, true, HUGE_VAL};
    own.code = interpreter->workspace->programs.code;
    MUST(sk_bundle_make(&own.bundle, &own.how, own.code, 1, SIZE, &err));
    return own;
}

static void check_group(const lowered *self, const sk_group *group, uint32_t *times_seen) {
    for (uint32_t member = 0; member < group->merged.members; member++) {
        const size_t item = group->items[member];
        times_seen[item]++;
        for (uint32_t at = 0; at < ROWS; at++) {
            float row[INPUTS];
            for (uint32_t column = 0; column < INPUTS; column++)
                row[column] = column_of(&self->cases, column)[at];
            assert_true(
                same_float(run_member(&group->merged, member, &self->how.target.programs, row),
                           self->outputs[item * SK_BLOCK_ROWS + at]));
        }
    }
}

static void check_bundle(const lowered *self, const sk_bundle *bundle) {
    uint32_t times_seen[SIZE] = {0};
    for (uint32_t kernel = 0; kernel < bundle->count; kernel++)
        check_group(self, bundle->kernels[kernel].group, times_seen);
    for (uint32_t item = 0; item < SIZE; item++)
        assert_int_equal(times_seen[item], 1);
}

static void every_form_gives_the_same_outputs_as_merged_straight_line_code(void **state) {
    bench on = open_bench(state);
    for (size_t i = 0; i < SK_LENGTH(genomes); i++) {
        lowered self = lower(&on, genomes[i]);
        check_bundle(&self, &self.bundle);
        assert_true(self.bundle.count < SIZE / 2 &&
                    self.bundle.merged_steps < self.bundle.own_steps);
        sk_bundle_free(&self.bundle, on.engine);
    }
    close_bench(&on);
}

/* On so few rows any two programs are worth merging, so only the threads cut a group short. */
static void groups_are_split_so_that_more_threads_are_done_sooner(void **state) {
    static const uint32_t threads[] = {2, 5, 16, 64};
    bench on = open_bench(state);
    for (size_t genome = 0; genome < SK_LENGTH(genomes); genome++) {
        lowered self = lower(&on, genomes[genome]);
        sk_bundle whole = self.bundle;
        for (size_t i = 0; i < SK_LENGTH(threads); i++) {
            sk_bundle split = {0};
            self.how.threads = threads[i];
            MUST(sk_bundle_make(&split, &self.how, self.code, 1, SIZE, &err));
            assert_true(sk_bundle_critical_path(&split, threads[i]) <
                        sk_bundle_critical_path(&whole, threads[i]) + (threads[i] < 16));
            check_bundle(&self, &split);
            sk_bundle_free(&split, on.engine);
        }
        sk_bundle_free(&whole, on.engine);
    }
    close_bench(&on);
}

static sk_jit open_jit(void) {
    sk_jit jit;
    sk_error err;
    const sk_status status = sk_jit_open(&jit, &err);
    if (status != SK_OK && getenv("SKERRY_REQUIRE_GPU"))
        fail_msg("%s", err.message);
    if (status != SK_OK)
        skip();
    return jit;
}

static void *assemble(const sk_jit *jit, const sk_merged *merged, const sk_ptx_target *target,
                      uint32_t gpu) {
    sk_text ptx = {0};
    void *image = NULL;
    sk_ptx_write(&ptx, merged, target);
    MUST(sk_jit_assemble(jit, sk_text_get(&ptx), gpu, &image, &err));
    sk_text_free(&ptx);
    return image;
}

static void generated_ptx_assembles_with_no_gpu(void **state) {
    const sk_jit jit = open_jit();
    bench on = open_bench(state);
    for (size_t i = 0; i < SK_LENGTH(genomes); i++) {
        lowered own = lower(&on, genomes[i]);
        for (int fast = 0; fast < 2; fast++) {
            own.how.target.programs.fast = fast;
            own.how.target.architecture = (i + fast) % 2 ? 75 : 90;
            void *image = assemble(&jit, &own.bundle.kernels[0].group->merged, &own.how.target,
                                   own.how.target.architecture);
            assert_memory_equal(image, "\177ELF", 4);
            free(image);
        }
        sk_bundle_free(&own.bundle, on.engine);
    }
    void *image;
    sk_error err;
    assert_int_equal(sk_jit_assemble(&jit, "no such PTX", 90, &image, &err), SK_FAILED);
    assert_non_null(strstr(err.message, "nvJitLink failed"));
    assert_int_equal(sk_bundle_try(&jit, 90, &err), SK_OK);
    assert_int_equal(sk_bundle_try(&jit, 17, &err), SK_FAILED);
    close_bench(&on);
}

/* Whether the divisor in y / function(x), or a copy of it, is hidden from the assembler. */
static bool hides_divisor(uint32_t function, uint32_t division, bool is_copied) {
    const sk_socket x = {SK_IN_COLUMN, 0}, y = {SK_IN_COLUMN, 1}, result = {SK_IN_REGISTER, 0},
                    copy = {SK_IN_REGISTER, 1};
    sk_step steps[] = {sk_step_make(function, 0, x, x, SK_NO_OPERAND),
                       sk_step_make(SK_STEP_COPY, 1, result, result, SK_NO_OPERAND),
                       sk_step_make(division, 0, y, is_copied ? copy : result, SK_NO_OPERAND)};
    const sk_ptx_target target = {{.fast = true}, 1, 90};
    SK_SCOPED(sk_text) ptx = {0};
    sk_ptx_write(&ptx, &(sk_merged){steps, (uint32_t[]){1, 1, 1}, 3, 1}, &target);
    return strstr(sk_text_get(&ptx), "add.u32 %o1, %n, %zero;") &&
           strstr(sk_text_get(&ptx), "rcp.approx.ftz.f32 %t, %o1;");
}

/* Or it would give 2^-x for the reciprocal of 2^x, in some groups and not in others. */
static void fast_math_hides_an_exponential_divisor_from_the_assembler(void **state) {
    (void)state;
    for (int is_copied = 0; is_copied < 2; is_copied++) {
        assert_true(hides_divisor(SK_EXP, SK_DIV, is_copied));
        assert_true(hides_divisor(SK_EXP, SK_PDIV, is_copied));
        assert_false(hides_divisor(SK_SIN, SK_DIV, is_copied));
    }
}

/* Every pair of awkward values; then any bits; then quotients that are nearly or just halfway
 * between two floats, which only small ones can be. */
static sk_cases make_operands(bench *on, uint32_t rows) {
    float awkward[MOST_AWKWARD];
    const uint32_t count = awkward_values(awkward);
    const sk_cases cases = make_cases(on, 2, rows);
    float *a = column_of(&cases, 0), *b = column_of(&cases, 1);
    sk_random random = sk_random_at(4, 0, 0, 0, SK_DRAW_SAMPLE);
    for (uint32_t row = 0; row < rows; row++) {
        const uint32_t first = sk_random_word(&random);
        const uint32_t second = sk_random_word(&random);
        a[row] = row < count * count ? awkward[row / count] : sk_bits_float(first);
        b[row] = row < count * count ? awkward[row % count] : sk_bits_float(second);
        if (row < rows / 2)
            continue;
        b[row] = (float)(2 + 2 * (second % (row % 2 ? 50 : 8000000)));
        a[row] = (float)((double)b[row] * ((first >> (9 + row % 23)) + 0.5) * 0x1p-149);
    }
    return cases;
}

static void each_compiled_function_has_the_bits_of_the_plain_one(void **state) {
    enum { OPERANDS = 1 << 21 };
    bench on = open_bench(state);
    const sk_jit jit = open_jit();
    sk_engine *engine = on.engine;
    const sk_cases cases = make_operands(&on, OPERANDS);
    const sk_ptx_args args = {
        engine->calls->share(engine, cases.columns, 2 * sizeof(float) * OPERANDS),
        SK_ENGINE_NEW(engine, float, OPERANDS), 0};
    /* The divisions come again at the end, as they are written for a card with slow float64. */
    for (uint32_t i = 0; i < SK_FUNCTION_COUNT + 2; i++) {
        const bool again = i >= SK_FUNCTION_COUNT;
        const uint32_t function = !again ? i : i % 2 ? SK_DIV : SK_PDIV;
        const sk_ptx_target target = {.blocks = cases.blocks,
                                      .architecture = again ? 75 : engine->architecture};
        sk_step step = sk_step_make(function, 0, (sk_socket){SK_IN_COLUMN, 0},
                                    (sk_socket){SK_IN_COLUMN, 1}, SK_NO_OPERAND);
        const sk_merged merged = {&step, &(uint32_t){1}, 1, 1};
        void *image = assemble(&jit, &merged, &target, engine->architecture);
        sk_module *module = engine->calls->load(engine, image);
        free(image);
        MUST(sk_engine_status(engine, &err));
        engine->calls->run(engine, module, OPERANDS / SK_PTX_THREADS, SK_PTX_THREADS, &args);
        const float *outputs = download(&on, args.outputs, OPERANDS * sizeof(float));
        engine->calls->unload(engine, module);
        for (uint32_t row = 0; row < OPERANDS; row++) {
            const float b = column_of(&cases, 1)[row];
            const float a = sk_function_arity(function) == 2 ? column_of(&cases, 0)[row] : b;
            if (!same_float(outputs[row], sk_any_function(function, a, b)))
                fail_msg("%s(%a, %a) gave %a", sk_function_names[function], (double)a, (double)b,
                         (double)outputs[row]);
        }
    }
    close_bench(&on);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_ENGINE(every_form_gives_the_same_outputs_as_merged_straight_line_code, "portable"),
        ON_ENGINE(groups_are_split_so_that_more_threads_are_done_sooner, "portable"),
        {"generated_ptx_assembles_with_no_gpu on nvJitLink", generated_ptx_assembles_with_no_gpu,
         NULL, NULL, "portable"},
        cmocka_unit_test(fast_math_hides_an_exponential_divisor_from_the_assembler),
        ON_ENGINE(each_compiled_function_has_the_bits_of_the_plain_one, "cuda")};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
