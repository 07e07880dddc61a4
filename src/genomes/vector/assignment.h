/* Assignments, in which each gene is one of the same choices: uniform, two-point and proportional
 * recombination, and mutation to any other choice or to the next. Proportional recombination needs
 * an sk_share of scratch for each donor. */
#ifndef SK_GENOMES_VECTOR_ASSIGNMENT_H
#define SK_GENOMES_VECTOR_ASSIGNMENT_H

#include "genomes/vector/child.h"

typedef struct {
    uint32_t donor; /* its place in the parents' pool */
    float end;      /* of its share; the last is the sum of all */
} sk_share;

SK_INLINE void sk_assignment_create_item(const sk_vector_args *args, uint32_t item, sk_team team) {
    const sk_field *field = &args->offspring.field;
    const sk_child child = sk_child_at(&args->offspring, item, SK_DRAW_CREATE, team);
    SK_TEAM_FOR (quad, team, field->quads) {
        sk_quad own = sk_draw_quad(&child, quad);
        SK_EACH_OF_QUAD (i)
            own.words[i] = 4 * quad + i < field->length
                               ? (uint32_t)((uint64_t)own.words[i] * field->choices >> 32)
                               : 0;
        sk_quad_put(child.genes, quad, own);
    }
}

/* The donors are a cell's whole neighbourhood, or else the two parents. Their shares are inversely
 * as their costs, or equal unless all of those are above zero. A cost is a fitness, or if no donor
 * is feasible a violation. */
SK_INLINE void sk_deal_shares(const sk_offspring *offspring, uint32_t item, sk_share *shares,
                              uint32_t count) {
    const uint32_t slot = item % offspring->batch.size,
                   start = sk_batch_index(&offspring->batch, item) - slot;
    const double *costs = offspring->before.fitness;
    double least = HUGE_VAL;
    for (uint32_t i = 0; i < count; i++) {
        shares[i].donor = offspring->neighbour_count
                              ? start + offspring->neighbours[slot * count + i]
                              : offspring->parents[2 * item + i];
        least = SK_MIN(least, costs[shares[i].donor]);
    }
    if (least == HUGE_VAL && offspring->before.violation) {
        costs = offspring->before.violation;
        SK_ROLLED for (uint32_t i = 0; i < count; i++) {
            least = SK_MIN(least, costs[shares[i].donor]);
        }
    }
    const bool is_weighed = least > 0 && least < HUGE_VAL;
    float sum = 0;
    for (uint32_t i = 0; i < count; i++) {
        sum += is_weighed ? (float)(least / costs[shares[i].donor]) : 1;
        shares[i].end = sum;
    }
}

/* Pinel's uniform proportional recombination: each gene draws its donor. */
SK_INLINE void sk_mix_in_proportion(const sk_offspring *offspring, uint32_t item,
                                    const sk_child *child, sk_team team) {
    const uint32_t count = offspring->neighbour_count ? offspring->neighbour_count : 2;
    sk_share *shares = (sk_share *)team.scratch;
    if (team.lane == 0)
        sk_deal_shares(offspring, item, shares, count);
    sk_team_sync(team);
    SK_TEAM_FOR (quad, team, offspring->field.quads) {
        sk_quad own = sk_draw_quad(child, quad);
        SK_EACH_OF_QUAD (i) {
            const float point = sk_unit_of(own.words[i]) * shares[count - 1].end;
            uint32_t winner = 0;
            for (uint32_t donor = 0; donor + 1 < count; donor++)
                winner += point >= shares[donor].end;
            own.words[i] = sk_pool_genes(&offspring->before, shares[winner].donor)[4 * quad + i];
        }
        sk_quad_put(child->genes, quad, own);
    }
    sk_team_sync(team);
}

/* At either end there is one next choice. */
SK_INLINE uint32_t sk_other_choice(uint32_t choice, uint32_t choices, bool creeps, uint32_t word) {
    if (creeps)
        return choice == 0 || (word & 1 && choice + 1 < choices) ? choice + 1 : choice - 1;
    return (choice + 1 + (uint32_t)((uint64_t)word * (choices - 1) >> 32)) % choices;
}

SK_INLINE void sk_assignment_vary(const sk_vector_args *args, uint32_t item, sk_child child,
                                  sk_team team) {
    const uint32_t choices = args->offspring.field.choices;

    if (args->rules.recombination == SK_PROPORTIONAL && child.crosses)
        sk_mix_in_proportion(&args->offspring, item, &child, team);
    else
        sk_mix(args, &child, false, team);
    SK_EACH_MUTANT (gene, args, child) {
        const bool creeps = sk_random_chance(&child.random, args->rules.creep);
        const uint32_t word = sk_random_word(&child.random);
        if (team.lane == 0 && choices > 1)
            child.genes[gene] = sk_other_choice(child.genes[gene], choices, creeps, word);
    }
}

SK_BREEDING(sk_assignment, sk_assignment_create_item)

#endif
