/* The inactive gates that a mutation may connect a cut wire to. They are drawn anew each time. */
#ifndef SK_EVALUATORS_CIRCUIT_SPARES_H
#define SK_EVALUATORS_CIRCUIT_SPARES_H

#include "evaluators/circuit/cut.h"

/* The most that are drawn. Random ones make up half as many. */
enum { SK_SPARE_GATES = 32 };

SK_INLINE uint32_t sk_draw_choice(sk_rewiring *self) {
    return self->choices[sk_random_below(&self->random, self->choice_count)];
}

SK_INLINE sk_gate sk_gate_of(uint32_t function, uint32_t a, uint32_t b) {
    const sk_gate gate = {(uint16_t)function,
                          {(uint16_t)a, (uint16_t)(function == SK_NOT ? a : b)}};
    return gate;
}

/* Adds an inactive gate after the netlist's own, as a further choice. */
SK_INLINE uint32_t sk_add_spare(sk_rewiring *self, sk_gate gate) {
    const uint32_t signal = self->end++;
    self->net.gates[signal] = gate;
    sk_simulate_gate(gate, signal, self->table.words, self->values);
    self->depends[signal] = false;
    self->added[signal] =
        (uint8_t)SK_MIN(1 + self->added[gate.sources[0]] + self->added[gate.sources[1]], 64);
    self->choices[self->choice_count++] = (uint16_t)signal;
    return signal;
}

/* A gate that reads `a` and any choice. */
SK_INLINE sk_gate sk_draw_gate(sk_rewiring *self, uint32_t a) {
    const uint32_t function = sk_draw_function(self->functions, &self->random);
    return sk_gate_of(function, a, sk_draw_choice(self));
}

/* A case in which the cut wire misses its goal, if there is one. */
SK_INLINE uint32_t sk_draw_missed_case(sk_rewiring *self, sk_cut cut) {
    const uint32_t words = self->table.words, start = sk_random_below(&self->random, 64 * words);
    const uint64_t *carried = sk_column_of(self, self->values, cut.signal);
    for (uint32_t i = 0, at = start; i < 64 * words; i++, at = at + 1 < 64 * words ? at + 1 : 0)
        if (((carried[at / 64] ^ self->goal[at / 64]) & self->goal[words + at / 64]) >> at % 64 & 1)
            return at;
    return start;
}

SK_INLINE bool sk_value_in(const sk_rewiring *self, uint32_t signal, uint32_t at) {
    return sk_column_of(self, self->values, signal)[at / 64] >> at % 64 & 1;
}

/* Gives a signal that has `value` in one case: this one or, if a gate can invert, its inverse. */
SK_INLINE uint32_t sk_with_value(sk_rewiring *self, uint32_t signal, uint32_t at, bool value) {
    for (uint32_t i = 0; i < self->functions->count && sk_value_in(self, signal, at) != value; i++)
        if (sk_gate_table(self->functions->items[i]) & 1)
            signal = sk_add_spare(self, sk_gate_of(self->functions->items[i], signal, signal));
    return signal;
}

/* Random gates seldom mend the last few cases, each of which may need a long conjunction. So
 * these spares are a chain, in which each narrows down the one before to cases like a missed one.
 * The first is the inverse of the cut signal, which nand or nor needs to join the chain to it. */
SK_INLINE void sk_draw_conjunction(sk_rewiring *self, sk_cut cut) {
    const uint32_t missed = sk_draw_missed_case(self, cut);
    if (!sk_is_constant(self, cut.signal))
        sk_with_value(self, cut.signal, missed, !sk_value_in(self, cut.signal, missed));
    for (uint32_t last = sk_draw_choice(self);
         self->end + 3 <= self->net.signals + SK_SPARE_GATES;) {
        const sk_gate gate = sk_draw_gate(self, last);
        const bool value = gate.function == SK_AND || gate.function == SK_NAND;
        const uint32_t a = sk_with_value(self, gate.sources[0], missed, value);
        const uint32_t b = sk_with_value(self, gate.sources[1], missed, value);
        const uint32_t joined = sk_add_spare(self, sk_gate_of(gate.function, a, b));
        last = gate.function < SK_XOR ? joined : last;
    }
}

SK_INLINE void sk_draw_spares(sk_rewiring *self, sk_cut cut) {
    if (sk_random_chance(&self->random, 0.125f))
        sk_draw_conjunction(self, cut);
    while (self->end < self->net.signals + SK_SPARE_GATES / 2)
        sk_add_spare(self, sk_draw_gate(self, sk_draw_choice(self)));
}

#endif
