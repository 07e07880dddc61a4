/* CGP whose functions are gates, with any number of outputs. Its two constants are false and true.
 * The active nodes come first, in order, and the rest are zeros: evaluators/circuit does all the
 * mutating, since that reads the truth table, and it draws inactive nodes as it needs them. */
#ifndef SK_GENOMES_CGP_CIRCUIT_H
#define SK_GENOMES_CGP_CIRCUIT_H

#include "genomes/cgp/outputs.h"

/* A circuit starts with no gates, and with every output false. */
SK_INLINE void sk_circuit_create_item(const sk_cgp_args *args, uint32_t item, sk_team team) {
    const sk_offspring *offspring = &args->offspring;
    if (sk_is_bred(offspring, item))
        return;
    uint32_t *genes = sk_pool_genes(&offspring->pool, sk_batch_index(&offspring->batch, item));
    const uint32_t of_true = sk_cgp_output_gene(&args->rules) + 2;
    SK_TEAM_FOR (gene, team, offspring->pool.row.words[SK_GENES])
        genes[gene] = sk_cgp_is_output_gene(&args->rules, gene) ? args->rules.inputs
                      : gene == of_true                         ? sk_float_bits(1)
                                                                : 0;
}

SK_INLINE void sk_circuit_breed_item(const sk_cgp_args *args, uint32_t item, sk_team team) {
    const sk_offspring *offspring = &args->offspring;
    sk_pool_copy(&offspring->pool, sk_batch_index(&offspring->batch, item), &offspring->before,
                 offspring->parents[2 * (size_t)item], team);
}

/* There is no code to write. As with other programs, the work of improving is not counted. */
SK_INLINE void sk_circuit_lower_item(const sk_cgp_args *args, uint32_t item, sk_team team) {
    (void)team;
    const sk_offspring *offspring = &args->offspring;
    offspring->programs.work[item] =
        (uint64_t)offspring->pool.sizes[sk_batch_index(&offspring->batch, item)] *
        offspring->cases.rows;
}

#ifndef __CUDACC__
typedef struct {
    sk_genome genome;
    sk_cgp_rules rules;
    sk_node *functions;
} sk_circuit_genome;

/* It has the name of sk_cgp_genome, which leaves a job to it if that lists gates. */
extern const sk_genome_type sk_circuit_genome_type;

/* Whether a job's `functions`, which may be NULL, begin with a gate. */
bool sk_lists_gates(const sk_node *functions);

/* Whether a job's `genome` section, which may be NULL, names no other type and no other keys. */
bool sk_suits_circuits(const sk_node *section);
#endif

#endif
