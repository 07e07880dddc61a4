/* Running gate code. A thread keeps SK_GATE_WORDS vectors of the accumulator in registers, so one
 * decoding serves a strip of 1,024 to 4,096 cases on a CPU, and a whole block in a warp. */
#ifndef SK_EVAL_GATES_RUN_H
#define SK_EVAL_GATES_RUN_H

#include "base/kernel.h"
#include "eval/gates/gates.h"

enum { SK_GATE_WORDS = SK_TRUTH_WORDS / SK_WARP };

#define SK_EACH_WORD(i) SK_UNROLLED for (size_t i = 0; (i) < SK_GATE_WORDS; (i)++)

/* A thread's part of a strip. In memory, the threads' vectors alternate. */
typedef struct {
    sk_word at[SK_GATE_WORDS];
} sk_truths;

SK_INLINE uint32_t sk_strip_words(sk_team team) { return SK_GATE_WORDS * SK_LANES * team.lanes; }

SK_INLINE sk_truths sk_truths_load(const uint32_t *strip, sk_team team) {
    sk_truths own;
    SK_EACH_WORD (i)
        own.at[i] = ((const sk_word *)strip)[i * team.lanes + team.lane];
    return own;
}

SK_INLINE void sk_truths_store(uint32_t *strip, sk_truths own, sk_team team) {
    SK_EACH_WORD (i)
        ((sk_word *)strip)[i * team.lanes + team.lane] = own.at[i];
}

SK_INLINE sk_truths sk_truths_choose(sk_truths test, sk_truths yes, sk_truths no) {
    SK_EACH_WORD (i)
        no.at[i] ^= test.at[i] & (yes.at[i] ^ no.at[i]);
    return no;
}

/* Where a strip's inputs are. With `of_table`, they are a truth table's columns, and `outer` is the
 * block's number. */
typedef struct {
    const uint32_t *first;
    uint32_t pitch;
    bool of_table;
    uint32_t outer;
} sk_truth_strip;

SK_INLINE const uint32_t *sk_truth_column(sk_truth_strip strip, uint32_t input) {
    if (strip.of_table && input >= SK_INNER_INPUTS)
        input = SK_INNER_INPUTS + (strip.outer >> (input - SK_INNER_INPUTS) & 1);
    return strip.first + (size_t)input * strip.pitch;
}

/* For the instructions that do not just combine the accumulator with `other`. */
SK_INLINE sk_truths sk_gate_branch(uint32_t head, sk_truths top, sk_truths other, uint32_t **stack,
                                   sk_team team) {
    const bool swapped = (head & SK_STACK_ACTION) == SK_STACK_SWAPPED + SK_STACK_CALL;
    if (head >> 16 != SK_SELECT) {
        uint32_t *slot = *stack;
        *stack += sk_strip_words(team);
        if (swapped) {
            sk_truths_store(slot, other, team);
            return top;
        }
        sk_truths_store(slot, top, team);
        return other;
    }
    *stack -= sk_strip_words(team);
    const sk_truths third = sk_truths_load(*stack, team);
    if (head & SK_STACK_COLUMN)
        return sk_truths_choose(other, third, top);
    if (swapped)
        return sk_truths_choose(third, other, top);
    return sk_truths_choose(top, third, other);
}

/* Gives a program's output. It needs a strip of scratch for each slot. */
SK_INLINE sk_truths sk_gates_run(const sk_instruction *code, sk_truth_strip strip, sk_team team) {
    uint32_t *stack = (uint32_t *)team.scratch;
    sk_truths top = sk_truths_load(sk_truth_column(strip, code[1].operand), team);
    for (uint32_t at = 2, count = code[0].head; at <= count; at++) {
        const sk_instruction own = code[at];
        const uint32_t gate = own.head >> 16;
        if (gate == SK_NOT) {
            SK_EACH_WORD (i)
                top.at[i] = ~top.at[i];
            continue;
        }
        const bool pops = own.head & SK_STACK_POP;
        stack -= pops ? sk_strip_words(team) : 0;
        const uint32_t *column = sk_truth_column(strip, pops ? 0 : own.operand);
        const sk_truths other = sk_truths_load(pops ? stack : column, team);
        if (gate - SK_AND <= SK_NOR - SK_AND) {
            /* By De Morgan's laws, with no jump, which a CPU could not predict. */
            const uint32_t in = 0u - (gate == SK_OR || gate == SK_NOR),
                           out = 0u - (gate == SK_OR || gate == SK_NAND);
            SK_EACH_WORD (i)
                top.at[i] = ((top.at[i] ^ in) & (other.at[i] ^ in)) ^ out;
        } else if (gate == SK_XOR) {
            SK_EACH_WORD (i)
                top.at[i] ^= other.at[i];
        } else {
            top = sk_gate_branch(own.head, top, other, &stack, team);
        }
    }
    return top;
}

/* This thread's count of the first `cases` of a strip in which two differ. */
SK_INLINE uint32_t sk_truths_differing(sk_truths a, sk_truths b, uint32_t cases, sk_team team) {
    uint32_t count = 0;
    SK_EACH_WORD (i) {
        const sk_word wrong = a.at[i] ^ b.at[i];
        for (uint32_t lane = 0; lane < SK_LANES; lane++) {
            const uint32_t first = 32 * (((uint32_t)i * team.lanes + team.lane) * SK_LANES + lane);
            const uint32_t live = first >= cases       ? 0
                                  : cases - first < 32 ? (1u << (cases - first)) - 1
                                                       : UINT32_MAX;
            count += sk_count_bits(SK_LANE(wrong, lane) & live);
        }
    }
    return count;
}

SK_INLINE sk_truth_strip sk_cases_strip(const sk_cases *cases, uint32_t block, uint32_t word) {
    const sk_truth_strip strip = {(const uint32_t *)cases->columns +
                                      (size_t)block * SK_TRUTH_WORDS + word,
                                  cases->blocks * SK_TRUTH_WORDS, false, 0};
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
                   live = SK_MIN(cases->rows - block * SK_BLOCK_TRUTHS, (uint32_t)SK_BLOCK_TRUTHS);
    uint32_t own = 0, wrong = 0;
    for (uint32_t word = 0; 32 * word < live; word += sk_strip_words(team)) {
        const sk_truth_strip strip = sk_cases_strip(cases, block, word);
        const sk_truths output = sk_gates_run(code, strip, team);
        own +=
            sk_truths_differing(output, sk_truths_load(sk_truth_column(strip, cases->inputs), team),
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

/* An item is a block. A thread reads only words that it has written itself. */
SK_INLINE void sk_truth_draw_item(const sk_truth_draw_args *args, uint32_t item, sk_team team) {
    const sk_cases *cases = &args->drawing.cases;
    const sk_truth_table *table = (const sk_truth_table *)args->drawing.source;
    const sk_truth_strip block = sk_cases_strip(cases, item, 0),
                         own = {table->columns[0], SK_TRUTH_WORDS, true, item};
    SK_TEAM_FOR (word, team, SK_TRUTH_WORDS) {
        sk_random random = sk_drawing_random(&args->drawing, item * SK_TRUTH_WORDS + word);
        for (uint32_t input = 0; input < cases->inputs; input++)
            ((uint32_t *)sk_truth_column(block, input))[word] =
                args->whole ? sk_truth_column(own, input)[word] : sk_random_word(&random);
    }
    for (uint32_t word = 0; word < SK_TRUTH_WORDS; word += sk_strip_words(team)) {
        const sk_truth_strip strip = sk_cases_strip(cases, item, word);
        sk_truths_store((uint32_t *)sk_truth_column(strip, cases->inputs),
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
    for (uint32_t word = 0; word < SK_TRUTH_WORDS; word += sk_strip_words(team)) {
        const sk_truth_strip strip = {table->columns[0] + word, SK_TRUTH_WORDS, true, block};
        const sk_truths output = sk_gates_run(code, strip, team);
        const sk_truths wanted = sk_gates_run(table->code, strip, team);
        SK_EACH_WORD (i)
            wrong |= output.at[i] ^ wanted.at[i];
    }
    uint32_t any = 0;
    for (uint32_t lane = 0; lane < SK_LANES; lane++)
        any |= SK_LANE(wrong, lane);
    return !sk_team_vote(team, any != 0);
}

/* The items share out the blocks, in an order that soon varies every input. All give a claim up
 * once one has refuted it, so only the time depends on which that is. */
SK_INLINE void sk_truth_check_item(const sk_truth_check_args *args, uint32_t item, sk_team team) {
    const sk_claims *claims = &args->claims;
    for (uint32_t *claim = claims->claims; claim < claims->claims + claims->count; claim++)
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

#ifndef __CUDACC__
/* The CPU's halves of the three kernels. */
typedef struct {
    sk_cpu_kernel *score, *draw, *check;
} sk_gate_kernels;

extern const sk_gate_kernels sk_gates_portable, sk_gates_avx2, sk_gates_avx512;
#endif

#endif
