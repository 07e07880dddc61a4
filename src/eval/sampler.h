/* A sampler gives each generation cases of its own. They depend on the seed and the generation
 * alone, so all demes have the same, and a migrant's fitness holds where it arrives. */
#ifndef SK_EVAL_SAMPLER_H
#define SK_EVAL_SAMPLER_H

#include "base/random.h"
#include "eval/form.h"

/* All is in engine memory. */
typedef struct {
    sk_cases cases; /* whose columns are to be filled */
    const void *source;
    uint64_t seed;
    uint32_t generation;
} sk_drawing;

SK_INLINE sk_random sk_drawing_random(const sk_drawing *drawing, uint32_t place) {
    return sk_random_at(drawing->seed, 0, drawing->generation, place, SK_DRAW_CASES);
}

/* In place of a program's number. */
#define SK_NO_PROGRAM UINT32_MAX

/* Programs that are to be checked on every case. All is in engine memory. */
typedef struct {
    sk_programs programs;
    const void *source;
    uint32_t count;
    uint32_t *claims; /* each a program's number; it becomes SK_NO_PROGRAM if any case is wrong */
} sk_claims;

/* The fitness of a program that is right on a sample, but has not been checked on every case.
 * `weight` is the cost of one wrong case in the sample. */
static inline double sk_unproved_fitness(double weight) { return SK_MAX(weight / 2, 1); }

/* The calls queue their work on the engine's compute stream. */
typedef struct sk_sampler {
    void (*draw)(const struct sk_sampler *sampler, sk_engine *engine, const sk_drawing *drawing);
    /* May be NULL. Checks programs on every case; only one that passes gets a fitness of 0. */
    void (*check)(const struct sk_sampler *sampler, sk_engine *engine, const sk_claims *claims);
    const void *source; /* all that the two calls need on the engine, in host memory */
    size_t source_bytes;
    uint64_t checked; /* the cases of a check */
} sk_sampler;

#endif
