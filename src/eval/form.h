/* A form is a kind of code that genomes lower to, and that both engines can run over columns. */
#ifndef SK_EVAL_FORM_H
#define SK_EVAL_FORM_H

#include "base/engine.h"
#include "base/functions.h"

/* Losses are summed in float32 within blocks of this many rows: row i + 256 is added to row i,
 * then row i + 128 to row i, and so on. The blocks' sums are added pairwise in float64 (sum.h). */
enum { SK_BLOCK_ROWS = 512 };

typedef enum { SK_LOSS_SQUARED, SK_LOSS_ABSOLUTE } sk_loss;

/* What programs are run on. Each column is padded with zeros to a whole number of blocks. */
typedef struct {
    const float *columns; /* the inputs, then the wanted values */
    uint32_t inputs, rows, blocks;
    uint32_t loss;
} sk_cases;

/* Its meaning is the form's. */
typedef struct __attribute__((aligned(8))) {
    uint32_t head, operand;
} sk_instruction;

/* The code of a batch, and the bounds that all of it keeps to. */
typedef struct {
    sk_instruction *code; /* `stride` for each program */
    uint32_t *work;       /* GPops for each program, on one row */
    uint32_t stride;
    uint32_t slots;      /* values that a program holds at once */
    uint32_t iterations; /* 0 for one pass in order */
    sk_function_set functions;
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
    /* Queues the work on the engine's compute stream. */
    void (*run)(sk_engine *engine, const sk_evaluation *evaluation);
} sk_form;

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

/* The function that turns a row's error into its loss. */
SK_INLINE sk_function sk_loss_function(uint32_t loss) {
    return loss == SK_LOSS_SQUARED ? SK_SQUARE : SK_ABS;
}

#endif
