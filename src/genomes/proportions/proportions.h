/* A proportion for each species of a cover: how it starts, and how it grows. A solution that is
 * extracted from proportions is a bit for each species. */
#ifndef SK_GENOMES_PROPORTIONS_H
#define SK_GENOMES_PROPORTIONS_H

#include "genomes/objective.h"

/* In a mixed start, deme d has start d, and later demes random ones. */
typedef enum {
    SK_START_UNIFORM,
    SK_START_INVERSE,
    SK_START_COMPLEMENT,
    SK_START_RANDOM,
    SK_START_MIXED
} sk_start;

typedef struct {
    uint32_t start;
    float momentum;
} sk_proportion_rules;

/* `random` is the species' own. Rivals count once for each resource, and it is its own. */
SK_INLINE float sk_first_proportion(const sk_cover *cover, uint32_t start, uint32_t species,
                                    sk_random random) {
    if (start == SK_START_UNIFORM)
        return 1;
    if (start == SK_START_RANDOM)
        return 0.25f + sk_random_unit(&random);
    uint32_t rivals = 1;
    SK_EACH_LISTED (need, cover->needs, species)
        rivals += sk_list_length(cover->users, *need);
    return start == SK_START_INVERSE ? 1 / (float)rivals : 1 - 1 / (float)rivals;
}

/* Of a positive value. Floats are compared by their bits, since gcc would branch on them, and a CPU
 * cannot foresee which species are losing. */
SK_INLINE float sk_bounded(float value, float low, float high) {
    const uint32_t raised = SK_MAX(sk_float_bits(value), sk_float_bits(low));
    return sk_bits_float(SK_MIN(raised, sk_float_bits(high)));
}

/* It is let in as slowly as in Nesterov's method. */
SK_INLINE float sk_momentum_at(sk_proportion_rules rules, uint32_t generation) {
    const float allowed = generation > 3 ? (float)(generation - 2) / (float)(generation + 1) : 0;
    return SK_MIN(rules.momentum, allowed);
}

/* A proportion is divided by its niche count, and keeps some of its last growth. The scale of the
 * proportions cancels, so they need no normalising: where they are a solution, each is 0 or 1. */
SK_INLINE float sk_next_proportion(float proportion, float niche, float momentum, float least,
                                   float *growth) {
    const float factor = (1 + momentum * *growth) / niche, next = proportion * factor;
    const uint32_t kept = -(uint32_t)(sk_float_bits(next) > sk_float_bits(least));
    *growth = sk_bits_float(sk_float_bits(sk_bounded(factor, 0.5f, 1.5f) - 1) & kept);
    return sk_bounded(next, least, INFINITY);
}

#ifndef __CUDACC__
extern const sk_genome_type sk_proportions_genome;

/* Of a genome of that type. */
sk_proportion_rules sk_proportion_rules_of(const sk_genome *genome);
#endif

#endif
