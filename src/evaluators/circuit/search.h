/* The kernel that improves and scores circuits. One thread takes a circuit through a series of
 * mutations, as in a (1+1) strategy with neutral drift. */
#ifndef SK_EVALUATORS_CIRCUIT_SEARCH_H
#define SK_EVALUATORS_CIRCUIT_SEARCH_H

#include "base/kernel.h"
#include "evaluators/circuit/rewire.h"

typedef struct {
    uint32_t items;
    sk_batch batch;
    sk_pool pool;
    sk_cgp_rules rules;
    sk_bit_table table;
    uint32_t steps;
    uint64_t *memory; /* sk_search_words() for each item */
} sk_circuit_args;

/* The entries of each array of an sk_rewiring, as a multiple of 8 so that all are aligned. */
SK_INLINE size_t sk_most_signals(const sk_circuit_args *args) {
    const size_t signals = sk_first_gate(&args->table) + args->rules.nodes + SK_SPARE_GATES + 1;
    return SK_DIVIDE_UP(SK_MAX(signals, (size_t)args->table.outputs), 8) * 8;
}

/* Two sets of values, the goal, and 32 bytes a signal for the rest. */
SK_INLINE size_t sk_search_words(const sk_circuit_args *args) {
    return 2 * (sk_most_signals(args) + 1) * args->table.words + 4 * sk_most_signals(args);
}

SK_INLINE void sk_search_open(const sk_circuit_args *args, uint32_t item, sk_rewiring *self,
                              sk_netlist *mutant) {
    const size_t signals = sk_most_signals(args), words = args->table.words;
    self->table = args->table;
    self->functions = &args->rules.functions;
    self->random = sk_batch_random(&args->batch, item, SK_DRAW_SEARCH);
    self->values = args->memory + item * sk_search_words(args);
    self->inverted = self->values + signals * words;
    self->goal = self->inverted + signals * words;
    self->misses = (int32_t *)(self->goal + 2 * words);
    self->net.gates = (sk_gate *)(self->misses + signals);
    mutant->gates = self->net.gates + signals;
    self->net.outputs = (uint16_t *)(mutant->gates + signals);
    mutant->outputs = self->net.outputs + signals;
    self->choices = mutant->outputs + signals;
    self->renamed = self->choices + signals;
    self->depends = (uint8_t *)(self->renamed + signals);
    self->added = self->depends + signals;
    /* An input's or a constant's gate, `depends` and `added` stay the zeros that they were made as.
     */
    for (size_t word = 0; word < sk_first_gate(&args->table) * words; word++)
        self->values[word] = args->table.columns[word];
}

/* A circuit seldom shrinks further unless it may first grow by a few gates. A gate that is
 * not needed goes when it is next cut, so the chance falls as the gates grow in number. */
SK_INLINE bool sk_may_grow(sk_rewiring *self, const sk_netlist *mutant) {
    const uint32_t gates = self->net.signals - sk_first_gate(&self->table);
    return mutant->signals <= self->net.signals + 2 &&
           sk_random_unit(&self->random) * (float)gates < 4;
}

/* The individual becomes the last of the best circuits on the way: those with the fewest wrong
 * bits, and of those, the fewest gates. */
SK_INLINE void sk_circuit_search_item(const sk_circuit_args *args, uint32_t item, sk_team team) {
    (void)team;
    const uint32_t index = sk_batch_index(&args->batch, item), first = sk_first_gate(&args->table);
    uint32_t *genes = sk_pool_genes(&args->pool, index);
    sk_rewiring self;
    sk_netlist mutant;
    sk_search_open(args, item, &self, &mutant);
    sk_netlist_load(&self.net, &args->rules, args->table.outputs, genes);
    uint32_t wrong = sk_simulate(&self.net, &args->table, self.values), fewest = self.net.signals;
    for (uint32_t step = 0; step < args->steps; step++) {
        sk_rewire(&self, wrong > 0, &mutant);
        const bool is_welcome = mutant.signals <= self.net.signals || sk_may_grow(&self, &mutant);
        if (mutant.signals - first > args->rules.nodes || (wrong == 0 && !is_welcome))
            continue;
        const uint32_t its_wrong = sk_simulate(&mutant, &args->table, self.values);
        if (its_wrong > wrong || (its_wrong == wrong && !is_welcome)) {
            sk_simulate(&self.net, &args->table, self.values);
            continue;
        }
        const sk_netlist parent = self.net;
        self.net = mutant;
        mutant = parent;
        if (its_wrong < wrong || self.net.signals <= fewest) {
            sk_netlist_store(&self.net, &args->rules, args->table.outputs, genes);
            fewest = self.net.signals;
        }
        wrong = its_wrong;
    }
    args->pool.fitness[index] = wrong;
    args->pool.sizes[index] = SK_MAX(fewest - first, 1u);
}

#endif
