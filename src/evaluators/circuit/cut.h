/* Cutting a wire of a circuit, and finding what it would have to carry for the outputs to be right.
 */
#ifndef SK_EVALUATORS_CIRCUIT_CUT_H
#define SK_EVALUATORS_CIRCUIT_CUT_H

#include "evaluators/circuit/netlist.h"

/* The state of a mutation. Each array has an entry or a column for every signal, spare gates too.
 */
typedef struct {
    sk_bit_table table;
    const sk_function_list *functions;
    sk_random random;
    sk_netlist net;
    uint64_t *values;   /* of the netlist's signals */
    uint64_t *inverted; /* what they would be if the cut wire were inverted */
    uint64_t *goal;     /* what that wire should carry, and then the cases where it matters */
    uint8_t *depends;   /* on the cut wire */
    uint8_t *added;     /* about how many more gates the circuit would have for reading a signal */
    uint16_t *choices;  /* the signals that a gate in the wire's place may read */
    uint16_t *renamed;
    int32_t *misses; /* of the goal, by each choice */
    uint32_t choice_count;
    uint32_t end; /* of the signals, with the spare gates */
} sk_rewiring;

/* A link is an output's number, or after those, one of the two operands of each gate. */
typedef struct {
    uint32_t link, signal;
    bool is_whole; /* all links to the signal are cut */
} sk_cut;

SK_INLINE uint32_t sk_link_of(const sk_rewiring *self, uint32_t gate, uint32_t operand) {
    const bool is_single = self->net.gates[gate].function == SK_NOT;
    return self->table.outputs + 2 * (gate - sk_first_gate(&self->table)) +
           (is_single ? 0 : operand);
}

SK_INLINE bool sk_is_constant(const sk_rewiring *self, uint32_t signal) {
    return signal >= self->table.inputs && signal < sk_first_gate(&self->table);
}

SK_INLINE bool sk_is_cut(sk_cut cut, uint32_t link, uint32_t signal) {
    return signal == cut.signal && (cut.is_whole || link == cut.link);
}

SK_INLINE sk_cut sk_draw_cut(sk_rewiring *self) {
    const uint32_t first = sk_first_gate(&self->table), outputs = self->table.outputs;
    sk_cut cut = {sk_random_below(&self->random, outputs + 2 * (self->net.signals - first)), 0,
                  false};
    if (cut.link < outputs) {
        cut.signal = self->net.outputs[cut.link];
    } else {
        const uint32_t gate = first + (cut.link - outputs) / 2, operand = (cut.link - outputs) % 2;
        cut.link = sk_link_of(self, gate, operand);
        cut.signal = self->net.gates[gate].sources[operand];
    }
    cut.is_whole = cut.signal >= first && sk_random_chance(&self->random, 0.3f);
    return cut;
}

SK_INLINE uint64_t *sk_column_of(const sk_rewiring *self, uint64_t *columns, uint32_t signal) {
    return columns + (size_t)signal * self->table.words;
}

/* Simulates the gates that depend on the cut wire, with that inverted, and lists the others. */
SK_INLINE void sk_invert_cut(sk_rewiring *self, sk_cut cut) {
    const uint32_t words = self->table.words;
    const uint64_t *carried = sk_column_of(self, self->values, cut.signal);
    sk_run_gate(SK_NOT, carried, carried, words, sk_column_of(self, self->inverted, cut.signal));
    self->choice_count = 0;
    for (uint32_t input = 0; input < self->table.inputs; input++)
        self->choices[self->choice_count++] = (uint16_t)input;
    for (uint32_t signal = sk_first_gate(&self->table); signal < self->net.signals; signal++) {
        const sk_gate gate = self->net.gates[signal];
        const uint32_t a = gate.sources[0], b = gate.sources[1];
        const bool by_a = self->depends[a] || sk_is_cut(cut, sk_link_of(self, signal, 0), a),
                   by_b = self->depends[b] || sk_is_cut(cut, sk_link_of(self, signal, 1), b);
        self->depends[signal] = by_a || by_b;
        self->added[signal] = cut.is_whole && signal == cut.signal;
        if (by_a || by_b)
            sk_run_gate(gate.function, sk_column_of(self, by_a ? self->inverted : self->values, a),
                        sk_column_of(self, by_b ? self->inverted : self->values, b), words,
                        sk_column_of(self, self->inverted, signal));
        else
            self->choices[self->choice_count++] = (uint16_t)signal;
    }
}

/* The wire should be inverted in the cases where that mends an output and breaks none, and should
 * stay in those where it breaks one and mends none. */
SK_INLINE void sk_find_goal(sk_rewiring *self, sk_cut cut) {
    const sk_bit_table *table = &self->table;
    for (uint32_t word = 0; word < table->words; word++) {
        uint64_t mends = 0, breaks = 0;
        for (uint32_t output = 0; output < table->outputs; output++) {
            const uint32_t signal = self->net.outputs[output];
            if (!self->depends[signal] && !sk_is_cut(cut, output, signal))
                continue;
            const uint64_t given = sk_column_of(self, self->values, signal)[word];
            const uint64_t changes = (given ^ sk_column_of(self, self->inverted, signal)[word]) &
                                     sk_bit_column(table, sk_counted_column(table, output))[word],
                           wrong =
                               given ^ sk_bit_column(table, sk_wanted_column(table, output))[word];
            mends |= changes & wrong;
            breaks |= changes & ~wrong;
        }
        self->goal[word] = sk_column_of(self, self->values, cut.signal)[word] ^ mends;
        self->goal[table->words + word] = mends ^ breaks;
    }
}

#endif
