/* Bit columns as a thread holds them: SK_GATE_WORDS vectors in registers. So decoding an
 * instruction once serves a strip of 1,024 to 4,096 cases on a CPU, and a whole block in a warp. */
#ifndef SK_EVAL_GATES_BIT_STRIP_H
#define SK_EVAL_GATES_BIT_STRIP_H

#include "base/kernel.h"
#include "eval/gates/gates.h"

enum { SK_GATE_WORDS = SK_BIT_BLOCK_WORDS / SK_WARP };

#define SK_EACH_WORD(i) SK_UNROLLED for (size_t i = 0; (i) < SK_GATE_WORDS; (i)++)

/* A thread's part of a strip. */
typedef struct {
    sk_word at[SK_GATE_WORDS];
} sk_bit_strip;

SK_INLINE uint32_t sk_strip_words(sk_team team) { return SK_GATE_WORDS * SK_LANES * team.lanes; }

/* Where a thread's vector is in a strip. Threads alternate by fours, which a GPU reads at once. */
SK_INLINE uint32_t sk_bit_strip_place(size_t i, sk_team team) {
    return ((uint32_t)i / 4 * team.lanes + team.lane) * 4 + (uint32_t)i % 4;
}

SK_INLINE sk_bit_strip sk_bit_strip_load(const uint32_t *strip, sk_team team) {
    sk_bit_strip own;
    SK_EACH_WORD (i)
        own.at[i] = ((const sk_word *)strip)[sk_bit_strip_place(i, team)];
    return own;
}

SK_INLINE void sk_bit_strip_store(uint32_t *strip, sk_bit_strip own, sk_team team) {
    SK_EACH_WORD (i)
        ((sk_word *)strip)[sk_bit_strip_place(i, team)] = own.at[i];
}

SK_INLINE sk_bit_strip sk_bit_strip_choose(sk_bit_strip test, sk_bit_strip yes, sk_bit_strip no) {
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

/* An input's offset in words from the first column: a multiple of SK_BIT_BLOCK_WORDS. */
SK_INLINE uint32_t sk_truth_distance(sk_truth_strip strip, uint32_t input) {
    if (strip.of_table && input >= SK_INNER_INPUTS)
        input = SK_INNER_INPUTS + (strip.outer >> (input - SK_INNER_INPUTS) & 1);
    return input * strip.pitch;
}

SK_INLINE const uint32_t *sk_truth_column(sk_truth_strip strip, uint32_t input) {
    return strip.first + sk_truth_distance(strip, input);
}

/* This thread's count of the cases in which two strips differ, among the first `cases`. */
SK_INLINE uint32_t sk_bit_strip_differing(sk_bit_strip a, sk_bit_strip b, uint32_t cases,
                                          sk_team team) {
    uint32_t count = 0;
    SK_EACH_WORD (i) {
        const sk_word wrong = a.at[i] ^ b.at[i];
        for (uint32_t lane = 0; lane < SK_LANES; lane++) {
            const uint32_t first = 32 * (sk_bit_strip_place(i, team) * SK_LANES + lane);
            const uint32_t live = first >= cases       ? 0
                                  : cases - first < 32 ? (1u << (cases - first)) - 1
                                                       : UINT32_MAX;
            count += sk_count_bits(SK_LANE(wrong, lane) & live);
        }
    }
    return count;
}

#endif
