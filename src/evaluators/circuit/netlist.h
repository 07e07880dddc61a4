/* A circuit as the search works on it, and its simulation on 64 cases a word. */
#ifndef SK_EVALUATORS_CIRCUIT_NETLIST_H
#define SK_EVALUATORS_CIRCUIT_NETLIST_H

#include "base/bit_table.h"
#include "base/gates.h"
#include "genomes/cgp/outputs.h"

/* A gate of one operand has it twice. */
typedef struct {
    uint16_t function, sources[2];
} sk_gate;

/* Each gate reads only earlier signals, and some output depends on it. */
typedef struct {
    sk_gate *gates;    /* by signal, so the first few are not used */
    uint16_t *outputs; /* a signal for each */
    uint32_t signals;
} sk_netlist;

/* The builtin is a call into a library, unless the build is for one kind of CPU. */
SK_INLINE uint32_t sk_count_ones(uint64_t word) {
    word -= word >> 1 & 0x5555555555555555u;
    word = (word & 0x3333333333333333u) + (word >> 2 & 0x3333333333333333u);
    return (uint32_t)(((word + (word >> 4)) & 0x0F0F0F0F0F0F0F0Fu) * 0x0101010101010101u >> 56);
}

SK_INLINE void sk_run_gate(uint32_t function, const uint64_t *a, const uint64_t *b, uint32_t words,
                           uint64_t *out) {
    const uint64_t table = sk_gate_table(function);
    const uint64_t neither = 0 - (table & 1), only_a = 0 - (table >> 1 & 1),
                   only_b = 0 - (table >> 2 & 1), both = 0 - (table >> 3);
    for (uint32_t word = 0; word < words; word++) {
        const uint64_t without_b = neither ^ (a[word] & (neither ^ only_a)),
                       with_b = only_b ^ (a[word] & (only_b ^ both));
        out[word] = without_b ^ (b[word] & (without_b ^ with_b));
    }
}

/* `values` has a column for each signal. */
SK_INLINE void sk_simulate_gate(sk_gate gate, uint32_t signal, uint32_t words, uint64_t *values) {
    sk_run_gate(gate.function, values + (size_t)gate.sources[0] * words,
                values + (size_t)gate.sources[1] * words, words, values + (size_t)signal * words);
}

/* Fills in the values of the gates, and counts the outputs' wrong bits. */
SK_INLINE uint32_t sk_simulate(const sk_netlist *net, const sk_bit_table *table, uint64_t *values) {
    for (uint32_t signal = sk_first_gate(table); signal < net->signals; signal++)
        sk_simulate_gate(net->gates[signal], signal, table->words, values);
    uint32_t wrong = 0;
    for (uint32_t output = 0; output < table->outputs; output++) {
        const uint64_t *given = values + (size_t)net->outputs[output] * table->words,
                       *wanted = sk_bit_column(table, sk_wanted_column(table, output)),
                       *counted = sk_bit_column(table, sk_counted_column(table, output));
        for (uint32_t word = 0; word < table->words; word++)
            wrong += sk_count_ones((given[word] ^ wanted[word]) & counted[word]);
    }
    return wrong;
}

/* In the genes of a circuit the active nodes come first, and the others are all zeros. */
SK_INLINE void sk_netlist_load(sk_netlist *net, const sk_cgp_rules *rules, uint32_t outputs,
                               const uint32_t *genes) {
    net->signals = sk_cgp_terminals(rules);
    for (uint32_t node = 0; node < rules->nodes && sk_cgp_node(genes, node)[0]; node++) {
        const uint32_t *own = sk_cgp_node(genes, node);
        const sk_gate gate = {(uint16_t)own[0], {(uint16_t)own[1], (uint16_t)own[2]}};
        net->gates[net->signals++] = gate;
    }
    for (uint32_t output = 0; output < outputs; output++)
        net->outputs[output] = (uint16_t)genes[sk_cgp_gene_of_output(rules, output)];
}

SK_INLINE void sk_netlist_store(const sk_netlist *net, const sk_cgp_rules *rules, uint32_t outputs,
                                uint32_t *genes) {
    const sk_gate none = {0, {0, 0}};
    for (uint32_t node = 0; node < rules->nodes; node++) {
        const uint32_t signal = sk_cgp_terminals(rules) + node;
        uint32_t *own = genes + (size_t)SK_CGP_NODE_GENES * node;
        if (signal >= net->signals && own[0] == 0)
            break;
        const sk_gate gate = signal < net->signals ? net->gates[signal] : none;
        own[0] = gate.function, own[1] = gate.sources[0], own[2] = gate.sources[1];
    }
    for (uint32_t output = 0; output < outputs; output++)
        genes[sk_cgp_gene_of_output(rules, output)] = net->outputs[output];
}

#endif
