/* A form is a kind of code that genomes lower to, and that both engines can run over columns. */
#ifndef SK_EVAL_FORM_H
#define SK_EVAL_FORM_H

#include "base/constraints.h"
#include "base/engine.h"
#include "base/loss.h"
#include "base/pool.h"
#include "eval/step.h"

/* Losses are summed in float32 within blocks of this many rows: row i + 256 is added to row i,
 * then row i + 128 to row i, and so on. The blocks' sums are added pairwise in float64 (sum.h). */
enum { SK_BLOCK_ROWS = 512 };

/* A block of a bit column has this many words, each of 32 cases. */
enum { SK_BIT_BLOCK_WORDS = 256, SK_BLOCK_BITS = 32 * SK_BIT_BLOCK_WORDS };

/* What programs are run on. Each column is padded with zeros to a whole number of blocks. */
typedef struct {
    const float *columns; /* the inputs, the wanted values, and then any weights */
    uint32_t inputs, rows, blocks;
    sk_loss loss;
    bool weighted;
    /* The number of inputs, at the end, that are 1 on only some rows, and are meant to turn terms
     * on. */
    uint32_t switches;
    const sk_range *ranges; /* NULL, or for each input, where a program should be defined */
    bool has_bit_columns;   /* the columns are words of bits, and their padding may be anything */
    bool logarithmic;       /* the wanted values are the logarithms of what the user wants */
    float zero, scale; /* a wanted value w stands for scale * (w - zero); both 0 if not known */
    /* NULL, or what fills the columns afresh for each generation. It is in host memory. */
    const struct sk_sampler *sampler;
    sk_case_constraints constraints;
} sk_cases;

/* How the sum of the rows' losses becomes a fitness. */
typedef struct {
    double weight; /* fitness is the sum times this */
    double floor;  /* fitness below this is as good as perfect */
    /* The share of a fitness that a better program could remove; gains are measured against it. */
    double reach;
    /* The fitness of perfect outputs, from which the floor and all shares are measured. */
    double least;
    float nat; /* the share of fitness that a nat of likelihood is worth; or 0 */
} sk_units;

SK_INLINE double sk_excess(sk_units units, double fitness) { return fabs(fitness - units.least); }

/* A fitness, worsened by a factor. The floor keeps the factor at work where fitness is 0. */
SK_INLINE double sk_worsened(double fitness, double factor, sk_units units) {
    return sk_canonical_fitness(fitness + (sk_excess(units, fitness) * units.reach + units.floor) *
                                              (factor - 1));
}

/* Each form gives its own meaning to an instruction. A program whose first instruction has a head
 * of 0 is not to be run. */
typedef struct __attribute__((aligned(8))) {
    uint32_t head, operand;
} sk_instruction;

/* The code of a batch, and the bounds that all of it keeps to. */
typedef struct {
    sk_instruction *code; /* `stride` for each program */
    uint64_t *work; /* each program's GPops on all rows; scoring subtracts any that it skips */
    uint32_t stride;
    uint32_t slots;      /* values that a program holds at once */
    uint32_t nodes;      /* of a graph that is iterated */
    uint32_t iterations; /* 0 in a form that has none */
    bool pruned;         /* lowering must leave out all that the output does not need */
    bool skip_settled;   /* iterations end once they change nothing */
    bool fast;           /* a GPU may use its approximate instructions */
    sk_function_set functions;
    const sk_user_function *user_functions; /* NULL, or the job's SK_USER_FUNCTIONS */
} sk_programs;

/* Runs a range of programs over a range of blocks. Item i is program i % count in block i / count,
 * so that work that runs at the same time reads the same rows. */
typedef struct {
    sk_programs programs;
    sk_cases cases;
    uint32_t first, count;
    uint32_t first_block, blocks;
    float *sums;    /* one for each item */
    float *outputs; /* NULL, or SK_BLOCK_ROWS for each item: what the program gave */
} sk_evaluation;

typedef struct {
    /* The scratch memory that an engine must be able to give one program. */
    size_t (*least_scratch)(const sk_programs *programs);
    /* Whether it needs `outputs` to work in. */
    bool needs_outputs;
    /* Queues the work on the engine's compute stream. */
    void (*run)(sk_engine *engine, const sk_evaluation *evaluation);
    /* Writes a program, from a copy in host memory, as at most sk_most_steps() steps, and counts
     * them. The program is one that is to be run. NULL if the form cannot be compiled. */
    uint32_t (*straighten)(const sk_programs *programs, const sk_instruction *code, sk_step *steps);
} sk_form;

SK_INLINE uint32_t sk_cases_column_count(const sk_cases *cases) {
    return cases->inputs + 1 + cases->weighted;
}

/* The inputs that are not switches. */
SK_INLINE uint32_t sk_cases_plain_inputs(const sk_cases *cases) {
    return cases->inputs - cases->switches;
}

/* The words that all the columns take. */
SK_INLINE size_t sk_cases_words(const sk_cases *cases) {
    return (size_t)sk_cases_column_count(cases) * cases->blocks *
           (cases->has_bit_columns ? (size_t)SK_BIT_BLOCK_WORDS : (size_t)SK_BLOCK_ROWS);
}

static inline uint32_t sk_most_steps(const sk_programs *programs) { return 2 * programs->stride; }

SK_INLINE const float *sk_cases_column(const sk_cases *cases, uint32_t column, uint32_t block) {
    return cases->columns + ((size_t)column * cases->blocks + block) * SK_BLOCK_ROWS;
}

/* The rows of a block that are not padding. */
SK_INLINE uint32_t sk_cases_rows_in(const sk_cases *cases, uint32_t block) {
    return SK_MIN(cases->rows - block * SK_BLOCK_ROWS, (uint32_t)SK_BLOCK_ROWS);
}

SK_INLINE sk_instruction *sk_program_code(const sk_programs *programs, uint32_t program) {
    return programs->code + (size_t)program * programs->stride;
}

SK_INLINE uint32_t sk_item_block(const sk_evaluation *evaluation, uint32_t item) {
    return evaluation->first_block + item / evaluation->count;
}

SK_INLINE const sk_instruction *sk_item_code(const sk_evaluation *evaluation, uint32_t item) {
    return sk_program_code(&evaluation->programs, evaluation->first + item % evaluation->count);
}

#endif
