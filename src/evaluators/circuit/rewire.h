/* A semantic mutation of a circuit. It cuts a wire, finds what the wire would have to carry for the
 * outputs to be right, and connects it to whatever comes nearest to that: another signal, or a few
 * new gates. In a circuit that is right, the same change finds gates that are not needed. */
#ifndef SK_EVALUATORS_CIRCUIT_REWIRE_H
#define SK_EVALUATORS_CIRCUIT_REWIRE_H

#include "evaluators/circuit/spares.h"

/* Trying every pair of operands would be slower than it is worth, so only so many first ones are.
 */
enum { SK_FIRST_OPERANDS = 4 };

/* The cases that matter in which the `and` of two signals is not what the wire should carry. */
SK_INLINE int32_t sk_misses_of_and(const sk_rewiring *self, uint32_t a, uint32_t b) {
    const uint64_t *first = sk_column_of(self, self->values, a),
                   *second = sk_column_of(self, self->values, b),
                   *matters = self->goal + self->table.words;
    uint32_t misses = 0;
    for (uint32_t word = 0; word < self->table.words; word++)
        misses += sk_count_ones(((first[word] & second[word]) ^ self->goal[word]) & matters[word]);
    return (int32_t)misses;
}

/* What may take the wire's place: a new gate, or with no function, the signal that is its first
 * source. The lowest rank wins: the fewest misses, then the fewest gates, and then by chance. */
typedef struct {
    sk_gate gate;
    uint64_t rank;
} sk_substitute;

SK_INLINE void sk_offer_substitute(sk_rewiring *self, sk_substitute *best, sk_gate gate,
                                   int32_t misses, uint32_t added) {
    const uint64_t rank = (uint64_t)misses << 40 | (uint64_t)added << 32;
    if (rank > best->rank)
        return;
    const sk_substitute offered = {gate, rank | sk_random_word(&self->random)};
    *best = offered.rank < best->rank ? offered : *best;
}

/* Offers every gate that reads `a` and another choice. A gate's misses are linear in the cases of
 * each of the four kinds, so one count for each pair serves all functions. */
SK_INLINE void sk_offer_gates(sk_rewiring *self, sk_cut cut, uint32_t a, sk_substitute *best) {
    const int32_t of_false = self->misses[self->table.inputs],
                  of_true = self->misses[self->table.inputs + 1];
    const sk_gate old = self->net.gates[cut.signal];
    for (uint32_t choice = 0; choice < self->choice_count; choice++) {
        const uint32_t b = self->choices[choice];
        const int32_t both = sk_misses_of_and(self, a, b) - of_false,
                      only_a = self->misses[a] - of_false - both,
                      only_b = self->misses[b] - of_false - both,
                      neither = of_true - of_false - both - only_a - only_b;
        const bool is_old = (a == old.sources[0] && b == old.sources[1]) ||
                            (b == old.sources[0] && a == old.sources[1]);
        for (uint32_t i = 0; i < self->functions->count; i++) {
            const uint32_t function = self->functions->items[i];
            const int32_t table = (int32_t)sk_gate_table(function);
            const int32_t misses = of_false + (table & 1) * neither + (table >> 1 & 1) * only_a +
                                   (table >> 2 & 1) * only_b + (table >> 3) * both;
            /* Of the gates with one operand, only those that invert it are of use. */
            if ((uint64_t)misses <= best->rank >> 40 && (a == b ? table & 1 : function != SK_NOT) &&
                !(is_old && function == old.function))
                sk_offer_substitute(self, best, sk_gate_of(function, a, b), misses,
                                    1u + self->added[a] + self->added[b]);
        }
    }
}

/* The cut signal itself, or one that it is made of, is the likeliest to be of use. */
SK_INLINE uint32_t sk_draw_first_operand(sk_rewiring *self, sk_cut cut) {
    uint32_t signal = cut.signal;
    if (sk_random_chance(&self->random, 0.3f))
        return sk_draw_choice(self);
    while (signal >= sk_first_gate(&self->table) && sk_random_chance(&self->random, 0.6f))
        signal = self->net.gates[signal].sources[sk_random_below(&self->random, 2)];
    return sk_is_constant(self, signal) ? sk_draw_choice(self) : signal;
}

SK_INLINE sk_gate sk_choose_substitute(sk_rewiring *self, sk_cut cut) {
    sk_substitute best = {sk_gate_of(0, cut.signal, cut.signal), UINT64_MAX};
    for (uint32_t choice = 0; choice < self->choice_count + 2; choice++) {
        const bool is_constant = choice >= self->choice_count;
        const uint32_t signal =
            is_constant ? self->table.inputs + choice - self->choice_count : self->choices[choice];
        self->misses[signal] = sk_misses_of_and(self, signal, signal);
        /* No gate reads a constant. */
        if (signal != cut.signal &&
            (!is_constant || (cut.link < self->table.outputs && !cut.is_whole)))
            sk_offer_substitute(self, &best, sk_gate_of(0, signal, signal), self->misses[signal],
                                self->added[signal]);
    }
    if (self->end > self->net.signals) /* see sk_draw_conjunction() */
        sk_offer_gates(self, cut, self->net.signals, &best);
    for (uint32_t i = 0; i < SK_FIRST_OPERANDS; i++)
        sk_offer_gates(self, cut, sk_draw_first_operand(self, cut), &best);
    return best.gate;
}

/* A gate of the mutant, whose cut links lead to `instead`. */
SK_INLINE sk_gate sk_reconnected(const sk_rewiring *self, sk_cut cut, uint32_t instead,
                                 uint32_t signal) {
    sk_gate gate = self->net.gates[signal];
    for (uint32_t i = 0; i < 2 && self->depends[signal]; i++)
        if (sk_is_cut(cut, sk_link_of(self, signal, i), gate.sources[i]))
            gate.sources[i] = (uint16_t)instead;
    return gate;
}

/* Writes the active gates of the mutant. The ones that depend on the cut go
 * last, so that all come after what they read. */
SK_INLINE void sk_reconnect(sk_rewiring *self, sk_cut cut, uint32_t instead, sk_netlist *mutant) {
    const uint32_t first = sk_first_gate(&self->table), end = self->end;
    uint16_t *renamed = self->renamed; /* at first, whether a signal is active */
    for (uint32_t signal = 0; signal < end; signal++)
        renamed[signal] = 0;
    for (uint32_t output = 0; output < self->table.outputs; output++) {
        const uint32_t signal = self->net.outputs[output];
        mutant->outputs[output] = (uint16_t)(sk_is_cut(cut, output, signal) ? instead : signal);
        renamed[mutant->outputs[output]] = 1;
    }
    for (uint32_t depends = 2; depends-- > 0;)
        for (uint32_t signal = end; signal-- > first;)
            if (renamed[signal] && self->depends[signal] == depends) {
                const sk_gate gate = sk_reconnected(self, cut, instead, signal);
                renamed[gate.sources[0]] = renamed[gate.sources[1]] = 1;
            }
    for (mutant->signals = 0; mutant->signals < first; mutant->signals++)
        renamed[mutant->signals] = (uint16_t)mutant->signals;
    for (uint32_t depends = 0; depends < 2; depends++)
        for (uint32_t signal = first; signal < end; signal++)
            if (renamed[signal] && self->depends[signal] == depends) {
                const sk_gate gate = sk_reconnected(self, cut, instead, signal);
                mutant->gates[mutant->signals] =
                    sk_gate_of(gate.function, renamed[gate.sources[0]], renamed[gate.sources[1]]);
                renamed[signal] = (uint16_t)mutant->signals++;
            }
    for (uint32_t output = 0; output < self->table.outputs; output++)
        mutant->outputs[output] = renamed[mutant->outputs[output]];
}

/* Makes a mutant of the netlist, whose values must have been simulated. */
SK_INLINE void sk_rewire(sk_rewiring *self, bool with_spares, sk_netlist *mutant) {
    const sk_cut cut = sk_draw_cut(self);
    sk_invert_cut(self, cut);
    sk_find_goal(self, cut);
    self->end = self->net.signals;
    if (with_spares)
        sk_draw_spares(self, cut);
    const sk_gate substitute = sk_choose_substitute(self, cut);
    const uint32_t instead =
        substitute.function ? sk_add_spare(self, substitute) : substitute.sources[0];
    sk_reconnect(self, cut, instead, mutant);
}

#endif
