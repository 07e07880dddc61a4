#include "eval/compile/bundle.h"

#include "base/timeline.h"
#include "eval/outputs.h"

#include <omp.h>
#include <stdlib.h>
#include <time.h>

/* Programs are compared only within runs of up to this many, all of one deme. */
enum { MOST_COMPARED = 512 };

/* A core compiles a step in about the time that a GPU needs to run it on this many rows. Grouping
 * depends on this constant, and on no clock, so that a run compiles the same kernels each time. */
static const double rows_for_a_compile = 3e9;

static int longest_first(const void *first, const void *second) {
    const sk_group *a = ((const sk_bundled *)first)->group,
                   *b = ((const sk_bundled *)second)->group;
    if (a->merged.count != b->merged.count)
        return a->merged.count > b->merged.count ? -1 : 1;
    return (a->items[0] > b->items[0]) - (a->items[0] < b->items[0]);
}

static uint32_t groups_in(sk_group *const *lists, uint32_t runs) {
    uint32_t count = 0;
    for (uint32_t run = 0; run < runs; run++)
        for (const sk_group *group = lists[run]; group; group = group->next)
            count++;
    return count;
}

static bool list_kernels(sk_bundle *bundle, sk_group *const *lists) {
    const size_t count = groups_in(lists, bundle->arena_count);
    if (!(bundle->kernels = SK_NEW(&bundle->arena, sk_bundled, count)))
        return false;
    for (uint32_t run = 0; run < bundle->arena_count; run++)
        for (const sk_group *group = lists[run]; group; group = group->next) {
            bundle->kernels[bundle->count++].group = group;
            bundle->programs += group->merged.members;
            bundle->own_steps += group->own_steps;
        }
    qsort(bundle->kernels, count, sizeof *bundle->kernels, longest_first);
    return true;
}

double sk_count_steps(const sk_bundling *how, sk_instruction *code, uint32_t count) {
    sk_programs programs = how->target.programs;
    programs.code = code;
    sk_step *room = malloc(sk_most_steps(&programs) * sizeof *room);
    uint64_t steps = 0, sampled = 0;
    for (uint32_t item = 0; room && item < count; item += count / 2048 | 1, sampled++)
        if (sk_program_code(&programs, item)->head != 0)
            steps += how->form->straighten(&programs, sk_program_code(&programs, item), room);
    free(room);
    return sampled ? (double)steps * count / (double)sampled : 0;
}

/* The ratio of the time to compile a step, on all threads, to the time to run it on all rows. */
static double compiling_over_running(const sk_bundling *how) {
    return rows_for_a_compile / how->threads / how->rows /
           SK_MAX(how->target.programs.iterations, 1);
}

/* The largest group that is worth making. Smaller groups run faster, and compiling more of them
 * costs nothing while that takes well under the GPU's time. */
static uint32_t most_members(const sk_bundling *how) {
    const double enough = how->overlaps ? 1 + 3 * compiling_over_running(how) : SK_MOST_MERGED;
    return how->align ? (uint32_t)SK_MIN(enough, SK_MOST_MERGED) : 1;
}

/* Groups each run of programs, in demes of `size`. */
static bool group_runs(sk_bundle *bundle, const sk_grouping *grouping, uint32_t size,
                       uint32_t threads, sk_group **lists) {
    const uint32_t each = SK_DIVIDE_UP(size, MOST_COMPARED), length = SK_DIVIDE_UP(size, each);
    bool well = true;
#pragma omp parallel for schedule(dynamic) num_threads(threads) reduction(&& : well)
    for (uint32_t run = 0; run < bundle->arena_count; run++) {
        const uint32_t start = SK_MIN(run % each * length, size);
        well = well &&
               sk_group_programs(grouping, run / each * size + start, SK_MIN(length, size - start),
                                 &bundle->arenas[run], &lists[run]);
    }
    return well;
}

/* The steps that the busiest thread will compile, if each takes the next kernel when it is free. */
static uint64_t busiest_thread(const sk_bundled *kernels, uint32_t count, uint32_t threads) {
    uint64_t loads[threads], most = 0;
    memset(loads, 0, sizeof loads);
    for (const sk_bundled *kernel = kernels; kernel < kernels + count; kernel++) {
        uint64_t *least = loads;
        for (uint32_t i = 1; i < threads; i++)
            least = loads[i] < *least ? &loads[i] : least;
        *least += kernel->group->merged.count + SK_KERNEL_STEPS;
        most = SK_MAX(most, *least);
    }
    return most;
}

/* Threads would idle while the longest kernels are compiled. So this halves the longest group again
 * and again, and keeps the list that would be done soonest. A part has to compile the shared steps
 * again, so one split may gain nothing until others have followed. */
static bool balance(sk_bundle *bundle, const sk_bundling *how) {
    const bool iterated = how->target.programs.iterations > 1;
    const uint32_t most = bundle->count + 2 * how->threads;
    uint64_t least = busiest_thread(bundle->kernels, bundle->count, how->threads);
    sk_bundled *trial = SK_NEW(&bundle->arena, sk_bundled, most),
               *best = SK_NEW(&bundle->arena, sk_bundled, most);
    if (!trial || !best)
        return false;
    memcpy(trial, bundle->kernels, bundle->count * sizeof *trial);
    for (uint32_t count = bundle->count; count < most && trial->group->merged.members > 1;) {
        const sk_group *longest = trial->group;
        const uint32_t members = longest->merged.members, half = members / 2;
        trial->group = sk_group_part(longest, 0, half, iterated, &bundle->arena);
        trial[count].group = sk_group_part(longest, half, members - half, iterated, &bundle->arena);
        if (!trial->group || !trial[count].group)
            return false;
        qsort(trial, ++count, sizeof *trial, longest_first);
        const uint64_t steps = busiest_thread(trial, count, how->threads);
        if (steps < least) {
            least = steps;
            bundle->kernels = memcpy(best, trial, count * sizeof *best);
            bundle->count = count;
        }
    }
    return true;
}

sk_status sk_bundle_make(sk_bundle *bundle, const sk_bundling *how, sk_instruction *code,
                         uint32_t demes, uint32_t size, sk_error *err) {
    sk_grouping grouping = {how->form, how->target.programs, most_members(how),
                            1 / compiling_over_running(how)};
    grouping.programs.code = code;
    const uint32_t runs = demes * SK_DIVIDE_UP(size, MOST_COMPARED);
    sk_group **lists = SK_TRY_NEW(&bundle->arena, sk_group *, runs, err);
    bundle->arenas = SK_TRY_NEW(&bundle->arena, sk_arena, runs, err);
    bundle->arena_count = runs;
    if (!group_runs(bundle, &grouping, size, how->threads, lists) || !list_kernels(bundle, lists) ||
        (bundle->count > 0 && !balance(bundle, how)))
        return SK_NO_MEMORY(err);
    for (uint32_t i = 0; i < bundle->count; i++) {
        const sk_merged *merged = &bundle->kernels[i].group->merged;
        bundle->merged_steps += merged->count;
        bundle->passed_steps += (uint64_t)merged->count * merged->members;
    }
    return SK_OK;
}

double sk_bundle_critical_path(const sk_bundle *bundle, uint32_t threads) {
    return (double)busiest_thread(bundle->kernels, bundle->count, threads);
}

/* The queue of kernels that the compiling threads share. */
typedef struct {
    sk_bundle *bundle;
    const sk_bundling *how;
    const sk_jit *jit;
    double deadline;
    uint32_t taken; /* the kernels that threads have begun */
    sk_status status;
    sk_error error;
} compile_queue;

static sk_status compile(const sk_jit *jit, const sk_merged *merged, const sk_ptx_target *target,
                         void **image, sk_error *err) {
    SK_SCOPED(sk_text) ptx = {0};
    sk_ptx_write(&ptx, merged, target);
    return ptx.failed ? SK_NO_MEMORY(err)
                      : sk_jit_assemble(jit, sk_text_get(&ptx), target->architecture, image, err);
}

sk_status sk_bundle_try(const sk_jit *jit, uint32_t architecture, sk_error *err) {
    sk_step step =
        sk_step_make(SK_EXP, 0, SK_NO_OPERAND, (sk_socket){SK_IN_COLUMN, 0}, SK_NO_OPERAND);
    const sk_ptx_target target = {.blocks = 1, .architecture = architecture};
    void *image = NULL;
    const sk_status status =
        compile(jit, &(sk_merged){&step, &(uint32_t){1}, 1, 1}, &target, &image, err);
    free(image);
    return status;
}

static bool has_failed(const compile_queue *self) {
    return __atomic_load_n(&self->status, __ATOMIC_ACQUIRE) != SK_OK;
}

static void compile_all(compile_queue *self) {
    for (uint32_t at;
         !has_failed(self) &&
         (at = __atomic_fetch_add(&self->taken, 1, __ATOMIC_RELAXED)) < self->bundle->count;) {
        sk_bundled *kernel = &self->bundle->kernels[at];
        sk_error err;
        void *image = NULL;
        const sk_status status =
            sk_now() > self->deadline
                ? SK_FAIL(&err, SK_FAILED, "compiling took too long")
                : compile(self->jit, &kernel->group->merged, &self->how->target, &image, &err);
        if (status == SK_OK) {
            __atomic_store_n(&kernel->image, image, __ATOMIC_RELEASE);
            continue;
        }
        free(image);
#pragma omp critical(sk_bundle_failure)
        if (!has_failed(self)) {
            self->error = err;
            __atomic_store_n(&self->status, status, __ATOMIC_RELEASE);
        }
    }
}

/* Loads each kernel as soon as it is compiled, in any order. */
static void load_all(const compile_queue *self, sk_engine *engine) {
    sk_bundled *first = self->bundle->kernels, *const end = first + self->bundle->count;
    while (first < end && !has_failed(self) && engine->status == SK_OK) {
        const size_t ahead = 4 * (size_t)self->how->threads;
        bool idle = true;
        for (sk_bundled *kernel = first; kernel < end && (size_t)(kernel - first) < ahead;
             kernel++) {
            void *image = __atomic_exchange_n(&kernel->image, NULL, __ATOMIC_ACQUIRE);
            if (image)
                kernel->module = engine->calls->load(engine, image);
            idle &= !image;
            free(image);
        }
        while (first < end && first->module)
            first++;
        sk_engine_meanwhile(engine);
        if (idle)
            nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
    }
}

sk_status sk_bundle_compile(sk_bundle *bundle, const sk_bundling *how, const sk_jit *jit,
                            sk_engine *engine, sk_bundle *stale, sk_error *err) {
    const double start = sk_now();
    compile_queue self = {bundle, how, jit, start + how->patience, .status = SK_OK};
    double seconds = 0;
#pragma omp parallel num_threads(how->threads + 1) reduction(max : seconds)
    {
        if (omp_get_thread_num() > 0 || omp_get_num_threads() == 1) {
            compile_all(&self);
            seconds = sk_now() - start;
        }
        if (omp_get_thread_num() == 0) {
            sk_bundle_free(stale, engine);
            load_all(&self, engine);
        }
    }
    bundle->seconds = seconds * bundle->count / SK_MAX(SK_MIN(self.taken, bundle->count), 1);
    *err = self.error;
    return self.status;
}

void sk_bundled_run(const sk_bundled *kernel, sk_engine *engine, const sk_evaluation *evaluation) {
    const sk_ptx_args args = {sk_cases_column(&evaluation->cases, 0, evaluation->first_block),
                              evaluation->outputs, 0};
    engine->calls->run(engine, kernel->module,
                       evaluation->count * evaluation->blocks * (SK_BLOCK_ROWS / SK_PTX_THREADS),
                       SK_PTX_THREADS, &args);
    sk_sum_outputs(engine, evaluation);
}

void sk_bundle_free(sk_bundle *bundle, sk_engine *engine) {
    for (uint32_t i = 0; i < bundle->count; i++) {
        if (bundle->kernels[i].module)
            engine->calls->unload(engine, bundle->kernels[i].module);
        free(bundle->kernels[i].image);
    }
    for (uint32_t run = 0; run < bundle->arena_count; run++)
        sk_arena_free(&bundle->arenas[run]);
    sk_arena_free(&bundle->arena);
    *bundle = (sk_bundle){0};
}
