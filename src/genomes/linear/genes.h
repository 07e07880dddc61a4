/* Register programs. The genes are the number of instructions, and then an sk_linear_gene for each.
 *
 * An instruction has two sockets, `input` and `second`, each of which names a register or a column,
 * and a one-bit switch. TMBL's instruction is `target = function(target, input)`, or of the input
 * alone if the function has one operand. With the switch on, it is skipped on rows where `second`
 * is negative. Linear GP's is `target = function(second, input)`; with the switch on, the constant
 * replaces the input. The output is the last register. */
#ifndef SK_GENOMES_LINEAR_GENES_H
#define SK_GENOMES_LINEAR_GENES_H

#include "genomes/genome.h"

enum { SK_LINEAR_MAX_INSTRUCTIONS = 4096, SK_LINEAR_MAX_REGISTERS = 64 };

/* TMBL's own functions. Their numbers are stored. */
enum { SK_TMBL_COPY = 254, SK_TMBL_SET_VALUE = 255 };

/* Sockets number the registers, and then the inputs. */
typedef struct {
    uint32_t action; /* the function + (the target << 8) + (the switch << 16) */
    uint32_t input, second;
    uint32_t constant; /* a float32 */
} sk_linear_gene;

enum {
    SK_LINEAR_GENE_WORDS = sizeof(sk_linear_gene) / sizeof(uint32_t),
    SK_LINEAR_SWITCH = 1 << 16
};

typedef struct {
    sk_function_list functions;
    bool tmbl;
    uint32_t inputs, registers, instructions, iterations;
    uint32_t initial_length[2], segment;
    float input_share, switch_share, mutation, crossover, constant_range[2];
} sk_linear_rules;

typedef struct {
    uint32_t items;
    sk_offspring offspring;
    sk_linear_rules rules;
} sk_linear_args;

SK_INLINE sk_linear_gene *sk_linear_genes(const uint32_t *words) {
    return (sk_linear_gene *)(words + 1);
}

SK_INLINE uint32_t sk_linear_function(sk_linear_gene gene) { return gene.action & 0xFF; }
SK_INLINE uint32_t sk_linear_target(sk_linear_gene gene) { return gene.action >> 8 & 0xFF; }

/* A socket as a step's operand. Steps number the registers in reverse, since their output is
 * register 0. */
SK_INLINE sk_socket sk_linear_socket(const sk_linear_rules *rules, uint32_t socket) {
    return socket < rules->registers ? sk_socket_of(SK_IN_REGISTER, rules->registers - 1 - socket)
                                     : sk_socket_of(SK_IN_COLUMN, socket - rules->registers);
}

SK_INLINE bool sk_linear_reads_constant(const sk_linear_rules *rules, sk_linear_gene gene) {
    return rules->tmbl ? sk_linear_function(gene) == SK_TMBL_SET_VALUE
                       : (gene.action & SK_LINEAR_SWITCH) != 0;
}

SK_INLINE sk_step sk_linear_step(const sk_linear_rules *rules, sk_linear_gene gene) {
    const uint32_t function = sk_linear_function(gene);
    const sk_socket target = sk_linear_socket(rules, sk_linear_target(gene)),
                    second = sk_linear_socket(rules, gene.second);
    return sk_step_make(function >= SK_TMBL_COPY ? (uint32_t)SK_STEP_COPY : function, target.value,
                        rules->tmbl ? target : second,
                        sk_linear_reads_constant(rules, gene)
                            ? sk_socket_of(SK_IN_STEP, gene.constant)
                            : sk_linear_socket(rules, gene.input),
                        rules->tmbl && gene.action & SK_LINEAR_SWITCH ? second : SK_NO_OPERAND);
}

#endif
