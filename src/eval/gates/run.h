/* The kernels that run gate code: scoring, drawing a sample, and checking every case. */
#ifndef SK_EVAL_GATES_RUN_H
#define SK_EVAL_GATES_RUN_H

#ifdef __CUDACC__
#include "eval/gates/interpret.cuh"
#else
#include "eval/gates/interpret.h"
#endif

SK_INLINE sk_truth_strip sk_cases_strip(const sk_cases *cases, uint32_t block, uint32_t word) {
    const sk_truth_strip strip = {(const uint32_t *)cases->columns +
                                      (size_t)block * SK_BIT_BLOCK_WORDS + word,
                                  cases->blocks * SK_BIT_BLOCK_WORDS, false, 0};
    return strip;
}

typedef struct {
    uint32_t items;
    sk_evaluation evaluation;
} sk_gate_args;

SK_INLINE void sk_gate_score_item(const sk_gate_args *args, uint32_t item, sk_team team) {
    const sk_evaluation *evaluation = &args->evaluation;
    const sk_cases *cases = &evaluation->cases;
    const sk_instruction *code = sk_item_code(evaluation, item);
    if (code[0].head == 0)
        return;
    const uint32_t block = sk_item_block(evaluation, item),
                   live = SK_MIN(cases->rows - block * SK_BLOCK_BITS, (uint32_t)SK_BLOCK_BITS);
    uint32_t own = 0, wrong = 0;
    for (uint32_t word = 0; 32 * word < live; word += sk_strip_words(team)) {
        const sk_truth_strip strip = sk_cases_strip(cases, block, word);
        const sk_bit_strip output = sk_gates_run(code, strip, team);
        own += sk_bit_strip_differing(
            output, sk_bit_strip_load(sk_truth_column(strip, cases->inputs), team),
            live - 32 * word, team);
    }
    sk_team_accumulate(team, &wrong, own);
    if (team.lane == 0)
        evaluation->sums[item] = (float)wrong;
}

typedef struct {
    uint32_t items;
    sk_drawing drawing; /* whose source is the table */
    bool whole;         /* the cases are the table's own, in order, and not random ones */
} sk_truth_draw_args;

/* Fills the inputs. An item is a word of each. */
SK_INLINE void sk_truth_draw_item(const sk_truth_draw_args *args, uint32_t item, sk_team team) {
    (void)team;
    const sk_cases *cases = &args->drawing.cases;
    const sk_truth_table *table = (const sk_truth_table *)args->drawing.source;
    const uint32_t block = item / SK_BIT_BLOCK_WORDS, word = item % SK_BIT_BLOCK_WORDS;
    const sk_truth_strip strip = sk_cases_strip(cases, block, word),
                         own = {table->columns[0] + word, SK_BIT_BLOCK_WORDS, true, block};
    sk_random random = sk_drawing_random(&args->drawing, item);
    for (uint32_t input = 0; input < cases->inputs; input++)
        *(uint32_t *)sk_truth_column(strip, input) =
            args->whole ? *sk_truth_column(own, input) : sk_random_word(&random);
}

/* Then fills the wanted values. An item is a block. */
SK_INLINE void sk_truth_label_item(const sk_truth_draw_args *args, uint32_t item, sk_team team) {
    const sk_cases *cases = &args->drawing.cases;
    const sk_truth_table *table = (const sk_truth_table *)args->drawing.source;
    for (uint32_t word = 0; word < SK_BIT_BLOCK_WORDS; word += sk_strip_words(team)) {
        const sk_truth_strip strip = sk_cases_strip(cases, item, word);
        sk_bit_strip_store((uint32_t *)sk_truth_column(strip, cases->inputs),
                           sk_gates_run(table->code, strip, team), team);
    }
}

typedef struct {
    uint32_t items;
    sk_claims claims; /* whose source is the table */
    uint32_t blocks;  /* of the table: a power of two */
} sk_truth_check_args;

SK_INLINE bool sk_block_is_right(const sk_truth_table *table, const sk_instruction *code,
                                 uint32_t block, sk_team team) {
    sk_word wrong = {0};
    for (uint32_t word = 0; word < SK_BIT_BLOCK_WORDS; word += sk_strip_words(team)) {
        const sk_truth_strip strip = {table->columns[0] + word, SK_BIT_BLOCK_WORDS, true, block};
        sk_bit_strip differing = {0};
        SK_ROLLED for (int side = 0; side < 2; side++) { /* so that one interpreter serves both */
            const sk_bit_strip output = sk_gates_run(side ? table->code : code, strip, team);
            SK_EACH_WORD (i)
                differing.at[i] ^= output.at[i];
        }
        SK_EACH_WORD (i)
            wrong |= differing.at[i];
    }
    uint32_t any = 0;
    for (uint32_t lane = 0; lane < SK_LANES; lane++)
        any |= SK_LANE(wrong, lane);
    return !sk_team_vote(team, any != 0);
}

/* Checks the claimed programs on every case. The items share out the blocks, in an order that soon
 * varies every input. Once one item has refuted a claim, all skip it, so only the time depends on
 * which item that is. They begin with different claims, so that items running at once do not repeat
 * each other's refutations. */
SK_INLINE void sk_truth_check_item(const sk_truth_check_args *args, uint32_t item, sk_team team) {
    const sk_claims *claims = &args->claims;
    bool any = false; /* there is seldom a claim, and the team finds that out in one step */
    SK_TEAM_FOR (i, team, claims->count)
        any |= sk_read_shared(claims->claims + i) != SK_NO_PROGRAM;
    if (!sk_team_vote(team, any))
        return;
    for (uint32_t done = 0; done < claims->count; done++) {
        uint32_t *claim = claims->claims + (item + done) % claims->count;
        for (uint32_t turn = item; turn < args->blocks; turn += args->items) {
            const uint32_t program = sk_read_shared(claim);
            if (sk_team_vote(team, program == SK_NO_PROGRAM))
                break;
            const uint32_t mixed = turn * 0x9E3779B1u & (args->blocks - 1);
            if (!sk_block_is_right((const sk_truth_table *)claims->source,
                                   sk_program_code(&claims->programs, program), mixed ^ mixed >> 11,
                                   team))
                sk_write_shared(claim, SK_NO_PROGRAM);
        }
    }
}

#ifndef __CUDACC__
/* The CPU's halves of the kernels that run code. */
typedef struct {
    sk_cpu_kernel *score, *label, *check;
} sk_gate_kernels;

extern const sk_gate_kernels sk_gates_portable, sk_gates_avx2, sk_gates_avx512;
#endif

#endif
