/* Linked into a copy of the command, this has a CPU take the compiler's path. Programs are grouped
 * and written as PTX, but in place of machine code, their merged steps are interpreted.
 *
 * The linker's --wrap sends each call of NAME to __wrap_NAME, and the labels here give those
 * symbols. */
#include "cpu/engine.h"
#include "eval/outputs.h"
#include "evaluators/compiler/compiler.h"
#include "tests/unit/steps.h"

#include <stdlib.h>

#define IN_PLACE_OF(name, own) __typeof__(name)(own) __asm__("__wrap_" #name)
#define ORIGINAL(name, own) __typeof__(name)(own) __asm__("__real_" #name)

IN_PLACE_OF(sk_cpu_open, open_engine);
ORIGINAL(sk_cpu_open, open_cpu);
IN_PLACE_OF(sk_compiler_start, start_as_on_a_gpu);
ORIGINAL(sk_compiler_start, start_compiler);
IN_PLACE_OF(sk_jit_open, open_jit);
IN_PLACE_OF(sk_jit_assemble, assemble);
IN_PLACE_OF(sk_bundled_run, run_kernel);

enum { MOST_INPUTS = 8 };

static const sk_genome *genome;

static sk_module *load(sk_engine *engine, const void *image) {
    (void)engine, (void)image;
    return malloc(1);
}

static void unload(sk_engine *engine, sk_module *module) {
    (void)engine;
    free(module);
}

sk_status open_engine(uint32_t threads, const char *vector, sk_engine **engine, sk_error *err) {
    static sk_engine_calls calls;
    SK_TRY(open_cpu(threads, vector, engine, err));
    calls = *(*engine)->calls;
    calls.load = load;
    calls.unload = unload;
    (*engine)->calls = &calls;
    return SK_OK;
}

/* The ranks that EMULATED_GPUS lists have a GPU, as far as the compiler can tell. */
sk_status start_as_on_a_gpu(sk_evaluator *compiler, sk_error *err) {
    static sk_engine seen;
    const char *ranks = getenv("EMULATED_GPUS");
    seen = *compiler->run->engine;
    seen.is_gpu = !ranks || strchr(ranks, '0' + (int)compiler->run->comm->rank);
    compiler->run->engine = &seen;
    genome = compiler->plan->genome;
    return start_compiler(compiler, err);
}

sk_status open_jit(sk_jit *jit, sk_error *err) {
    (void)jit, (void)err;
    return SK_OK;
}

/* With FAILING_JIT, only the first call succeeds. */
sk_status assemble(const sk_jit *jit, const char *ptx, uint32_t architecture, void **image,
                   sk_error *err) {
    (void)jit, (void)ptx, (void)architecture;
    static int calls;
    if (__atomic_fetch_add(&calls, 1, __ATOMIC_RELAXED) > 0 && getenv("FAILING_JIT"))
        return SK_FAIL(err, SK_FAILED, "out of order");
    return (*image = malloc(1)) ? SK_OK : SK_NO_MEMORY(err);
}

void run_kernel(const sk_bundled *kernel, sk_engine *engine, const sk_evaluation *evaluation) {
    const sk_cases *cases = &evaluation->cases;
    for (uint32_t item = 0; item < evaluation->count * evaluation->blocks; item++)
        for (uint32_t at = 0; at < SK_BLOCK_ROWS; at++) {
            float row[MOST_INPUTS] = {0};
            for (uint32_t input = 0; input < SK_MIN(cases->inputs, (uint32_t)MOST_INPUTS); input++)
                row[input] = sk_cases_column(cases, input, sk_item_block(evaluation, item))[at];
            evaluation->outputs[(size_t)item * SK_BLOCK_ROWS + at] =
                run_member(&kernel->group->merged, item % evaluation->count, &genome->bounds, row);
        }
    sk_sum_outputs(engine, evaluation);
}
