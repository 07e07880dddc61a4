/* A genome is one representation: how it is created, varied, lowered to a form, and printed. */
#ifndef SK_GENOMES_GENOME_H
#define SK_GENOMES_GENOME_H

#include "base/batch.h"
#include "eval/form.h"

/* As a second parent: the child is an exact copy of the first. */
#define SK_CLONE UINT32_MAX

/* What the kernels of every genome are given. There is an item for each individual of the batch. */
typedef struct {
    uint32_t items;
    sk_batch batch;
    sk_pool pool;            /* the batch's generation */
    sk_pool before;          /* for breed: the parents' generation */
    const uint32_t *parents; /* for breed: two places in `before` for each item */
    sk_programs programs;    /* for lower: a program for each item */
} sk_brood;

/* One individual, in host memory. */
typedef struct {
    const uint32_t *genes;
    uint32_t size;
    double fitness;
} sk_individual;

/* The functions that a job allows, for drawing from. */
typedef struct {
    uint32_t count;
    uint8_t items[SK_FUNCTION_COUNT];
} sk_function_list;

SK_INLINE uint32_t sk_draw_function(const sk_function_list *list, sk_random *random) {
    return list->items[sk_random_below(random, list->count)];
}

SK_INLINE float sk_draw_constant(const float range[2], sk_random *random) {
    return range[0] + (range[1] - range[0]) * sk_random_unit(random);
}

/* Moves a constant by up to its own size, or a sixteenth if that is more. The step's scale is drawn
 * from ten octaves, so that the same operator both explores and polishes. */
SK_INLINE float sk_nudge_constant(float value, sk_random *random) {
    const float scale = sk_bits_float((127 - sk_random_below(random, 10)) << 23);
    const float step = (2 * sk_random_unit(random) - 1) * scale;
    const float moved = value + step * SK_MAX(fabsf(value), 0.0625f);
    return fabsf(moved) < INFINITY ? moved : value;
}

#ifndef __CUDACC__

#include "job/keys.h"

typedef struct sk_genome sk_genome;

/* The calls that take an engine queue their work on its compute stream. */
typedef struct {
    const char *name;
    /* Reads the job's `genome` section, into a genome in the job's arena. */
    sk_status (*configure)(sk_job *job, sk_node *section, sk_genome **genome, sk_error *err);
    /* Fills in the rest of the sk_genome, once the problem's inputs are known. */
    void (*bind)(sk_genome *genome, uint32_t inputs);
    void (*create)(const sk_genome *genome, sk_engine *engine, const sk_brood *brood);
    void (*breed)(const sk_genome *genome, sk_engine *engine, const sk_brood *brood);
    /* Writes the code and the work of each program. After it, the pool's sizes are right. */
    void (*lower)(const sk_genome *genome, sk_engine *engine, const sk_brood *brood);
    /* Writes a formula to `value`, and to `steps` any lines that define the names in it. */
    void (*print)(const sk_genome *genome, sk_individual individual, const char *const *names,
                  sk_text *steps, sk_text *value);
} sk_genome_type;

struct sk_genome {
    const sk_genome_type *type;
    uint32_t words; /* of one individual */
    const sk_form *form;
    sk_programs bounds; /* with no memory */
    uint64_t most_work; /* GPops of the largest program, on one row */
};

/* The default of `functions`. */
#define SK_DEFAULT_FUNCTIONS "[add, sub, mul, div]"

/* Reads a list of function names. The list is in the table's order, whatever order the job has. */
sk_status sk_read_functions(const sk_node *node, sk_function_list *list, sk_function_set *set,
                            sk_error *err);

sk_status sk_read_constant_range(const sk_node *node, float range[2], sk_error *err);

#endif

#endif
