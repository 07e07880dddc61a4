/* A genome is one representation: how it is created and varied and, if it is a program, how it is
 * lowered to a form and printed. */
#ifndef SK_GENOMES_GENOME_H
#define SK_GENOMES_GENOME_H

#include "base/batch.h"
#include "base/kernel.h"
#include "eval/form.h"

/* As a second parent: the child is an exact copy of the first. */
#define SK_CLONE UINT32_MAX

/* The inputs that new leaves are drawn from. With a count of 0, they are all. */
typedef struct {
    const uint32_t *inputs;
    uint32_t count;
} sk_selected_features;

/* What the kernels of every genome are given. There is an item for each individual of the batch. */
typedef struct {
    uint32_t items;
    sk_batch batch;
    sk_pool pool;   /* the batch's generation */
    sk_pool before; /* the parents' generation */
    /* Two places in `before` for each item. NULL in generation 1, and for lower if every child is
     * to be scored. Where cases are sampled, only a fitness of 0 is inherited. */
    const uint32_t *parents;
    sk_programs programs; /* for lower: a program for each item */
    sk_cases cases;
    sk_units units;
    /* NULL; or for each local deme, whether it restarts, and so is created although there are
     * parents. */
    const uint32_t *renewed;
    const uint32_t *starts; /* for create: the genome's, if they are wanted */
    uint32_t start_count;
    sk_selected_features selected_features;
    uint32_t born;  /* of the items, those that count as evaluations */
    sk_field field; /* of a vector */
    /* In a cellular deme, each slot has so many slots in its neighbourhood. Otherwise 0. */
    uint32_t neighbour_count;
    const uint32_t *neighbours;
    bool by_differences; /* reals are to breed by differential evolution */
} sk_offspring;

/* Whether an item comes from parents, and is not created anew. */
SK_INLINE bool sk_is_bred(const sk_offspring *offspring, uint32_t item) {
    return offspring->renewed
               ? !offspring->renewed[offspring->batch.members[item / offspring->batch.size].local]
               : offspring->parents != NULL;
}

/* The words of the known point that a vector of generation 1 is to be, or NULL. Known points fill
 * the first deme, then the second, and so on. */
SK_INLINE const uint32_t *sk_start_of(const sk_offspring *offspring, uint32_t item) {
    const sk_batch *batch = &offspring->batch;
    const size_t start =
        (size_t)batch->members[item / batch->size].deme * batch->size + item % batch->size;
    return start < offspring->start_count
               ? offspring->starts + start * (offspring->pool.row.words[SK_GENES] + 1) + 1
               : NULL;
}

/* For lower, in place of a program: the item is sure to score as this parent did. */
SK_INLINE void sk_offspring_inherit(const sk_offspring *offspring, uint32_t item, uint32_t parent) {
    const sk_instruction none = {0, 0};
    offspring->pool.fitness[sk_batch_index(&offspring->batch, item)] =
        offspring->before.fitness[parent];
    *sk_program_code(&offspring->programs, item) = none;
    offspring->programs.work[item] = 0;
}

/* The functions that a job allows, for drawing from. */
typedef struct {
    uint32_t count;
    /* A tree lists a function up to twice, but + - * / six times. Shorthands take less room. */
    uint8_t items[2 * (SK_FUNCTION_COUNT + SK_USER_FUNCTIONS) + 4 * 4];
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

#include "genomes/passes.h"

/* Some slots of a batch of offspring of one deme, which is its rank's only one, to improve or to
 * score. */
static inline sk_offspring sk_offspring_slice(const sk_offspring *whole, sk_index_range slots) {
    sk_offspring part = *whole;
    part.items = part.batch.size = slots.to - slots.from;
    part.batch.first_slot = slots.from;
    part.pool = sk_pool_from(&whole->pool, slots.from);
    part.parents = whole->parents ? whole->parents + 2 * (size_t)slots.from : NULL;
    part.programs.code = sk_program_code(&whole->programs, slots.from);
    part.programs.work += slots.from;
    return part;
}

typedef struct sk_genome sk_genome;

/* The calls that take an engine queue their work on its compute stream. */
typedef struct {
    const char *name;
    /* Reads the job's `genome` section, into a genome in the job's arena. */
    sk_status (*configure)(sk_job *job, sk_node *section, sk_genome **genome, sk_error *err);
    /* Fills in the rest of the sk_genome, once the problem's inputs or genes are known. */
    void (*bind)(sk_genome *genome, uint32_t inputs);
    void (*create)(const sk_genome *genome, sk_engine *engine, const sk_offspring *offspring);
    void (*breed)(const sk_genome *genome, sk_engine *engine, const sk_offspring *offspring);
    /* Writes the code and the work of each program. After it, the pool's sizes are right. */
    void (*lower)(const sk_genome *genome, sk_engine *engine, const sk_offspring *offspring);
    /* Gives the program as formulas, in the arena. */
    sk_status (*express)(const sk_genome *genome, sk_individual individual, sk_arena *arena,
                         sk_listing *listing, sk_error *err);
    /* For a genome that `improves`: adapts each new individual to the cases. */
    void (*improve)(const sk_genome *genome, sk_engine *engine, const sk_offspring *offspring);
    /* For a genome with `start_formulas`: writes one as a start, whose meaning is the genome's, in
     * `words` + 1 words. */
    sk_status (*plant)(sk_genome *genome, sk_expression formula, uint32_t *start, sk_error *err);
    /* For a genome that can breed in place, on the host: turns a copy of an item's first parent
     * into the child that breed would make. Of `before` it reads only the second parent's genes,
     * and those only if the item `crosses`, which is NULL if none does. Threads may call both at
     * once. Such a genome's improve and lower must do without `parents`. */
    void (*alter)(const sk_genome *genome, const sk_offspring *offspring, uint32_t item,
                  uint32_t *genes);
    bool (*crosses)(const sk_genome *genome, const sk_offspring *offspring, uint32_t item);
    /* For a genome with `of_first_output`: exchanges the first output with another, or itself. */
    void (*swap_outputs)(const sk_genome *genome, sk_engine *engine, const sk_offspring *offspring,
                         uint32_t output);
    sk_function_set extras; /* the shorthands or gates that it can have */
    /* Of a vector, create and breed are all that is called: its problem's objective does the rest.
     */
    sk_gene_kind genes;
    sk_type gene_type;      /* of a vector; see sk_field */
    bool keeps_constraints; /* those of base/constraints.h */
} sk_genome_type;

struct sk_genome {
    const sk_genome_type *type;
    sk_function_set allowed; /* what the job lists */
    sk_definitions definitions;
    bool skip_unchanged; /* a child that must score as a parent did is not scored */
    bool runs_dead_code; /* as the job asks, and as only an interpreter does */
    bool improves;
    bool reads_rows;    /* breeding or improving may read any row */
    bool scales;        /* improving finds the output's scale and offset */
    bool simplify;      /* its formulas are to be simplified, when they are reported */
    bool polish;        /* and their constants fitted again and snapped */
    bool handicapped;   /* improving gives each individual a handicap */
    bool joins_targets; /* several targets of a table are to be the outputs of one program */
    const sk_node *start_formulas; /* NULL, or a list */
    sk_passes passes;
    sk_function_limits limits;
    bool is_constrained;           /* by those, or by its problem's units or shape */
    const sk_signature *signature; /* its problem's, whose lengths and bounds are known by bind */
    const struct sk_objective *objective; /* of vectors; likewise */
    uint32_t local_search;                /* for the objective */

    uint32_t words; /* of the first field of an individual */
    uint32_t most_size;
    const sk_form *form;
    sk_programs bounds; /* with its user functions in host memory, and no other memory */
    uint64_t most_work; /* GPops of the largest program, on one row */
    uint32_t improve_rows, improve_passes; /* improving costs about as much as so many scorings */
    const uint32_t *starts;
    uint32_t start_count;
    /* NULL, unless it gives several numbers. Then it has no form, and this reads the same genes as
     * a program of one output. */
    const sk_genome *of_first_output;
};

/* The columns of an individual, once the genome is bound. */
sk_row sk_genome_row(const sk_genome *genome);

/* The default of `functions`. */
#define SK_DEFAULT_FUNCTIONS "[add, sub, mul, div]"

/* Reads a list of built-in functions and of the job's own, into `list` and the genome. The list is
 * in the table's order, whatever order the job has, and then come the job's own. */
sk_status sk_read_functions(sk_arena *arena, const sk_node *node, sk_function_list *list,
                            sk_genome *genome, sk_error *err);

/* Whether a text is a sign such as + or ^, and if so, of which function. */
bool sk_is_operator(const char *text, uint32_t *function);

sk_status sk_read_constant_range(const sk_node *node, float range[2], sk_error *err);

/* A float32 constant as a term: the shortest decimal that reads back as it. */
sk_term sk_constant_term(uint32_t bits);
#endif

#endif
