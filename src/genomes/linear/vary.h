/* Creating and varying register programs. A child begins as a copy of its first parent and is
 * changed where it lies. All of a team make the same draws, and share the moving of words. */
#ifndef SK_GENOMES_LINEAR_VARY_H
#define SK_GENOMES_LINEAR_VARY_H

#include "genomes/linear/genes.h"

SK_INLINE uint32_t sk_linear_draw_socket(const sk_linear_rules *rules, sk_random *random) {
    if (sk_random_chance(random, rules->input_share))
        return rules->registers + sk_random_below(random, rules->inputs);
    return sk_random_below(random, rules->registers);
}

/* It takes at most 8 draws. */
SK_INLINE sk_linear_gene sk_linear_draw_gene(const sk_linear_rules *rules, sk_random *random) {
    sk_linear_gene gene;
    gene.action = sk_draw_function(&rules->functions, random);
    gene.action |= sk_random_below(random, rules->registers) << 8;
    gene.action |= sk_random_chance(random, rules->switch_share) ? SK_LINEAR_SWITCH : 0;
    gene.input = sk_linear_draw_socket(rules, random);
    gene.second = sk_linear_draw_socket(rules, random);
    gene.constant = sk_float_bits(sk_draw_constant(rules->constant_range, random));
    return gene;
}

SK_INLINE void sk_linear_create_item(const sk_linear_args *args, uint32_t item, sk_team team) {
    const sk_linear_rules *rules = &args->rules;
    const sk_offspring *offspring = &args->offspring;
    if (sk_is_bred(offspring, item))
        return;
    uint32_t *words = sk_pool_genes(&offspring->pool, sk_batch_index(&offspring->batch, item));
    const sk_random fresh = sk_batch_random(&offspring->batch, item, SK_DRAW_CREATE);
    sk_random random = fresh;
    const uint32_t *range = rules->initial_length;
    const uint32_t length = range[0] + sk_random_below(&random, range[1] - range[0] + 1);
    const sk_linear_gene unused = {0, 0, 0, 0};
    SK_TEAM_FOR (at, team, rules->instructions) {
        random = sk_random_for_gene(fresh, 1 + 2 * at);
        sk_linear_genes(words)[at] = at < length ? sk_linear_draw_gene(rules, &random) : unused;
    }
    if (team.lane == 0)
        words[0] = length;
}

/* As memmove(), for a whole team, which it synchronises before and after. */
SK_INLINE void sk_linear_move(sk_linear_gene *to, const sk_linear_gene *from, uint32_t count,
                              sk_team team) {
#ifdef __CUDACC__
    sk_team_sync(team);
    SK_TEAM_ROUNDS (i, team, count) {
        const uint32_t own = sk_team_within(team, i, count), at = to < from ? own : count - 1 - own;
        const sk_linear_gene gene = from[at];
        sk_team_sync(team);
        if (i < count)
            to[at] = gene;
    }
    sk_team_sync(team);
#else
    (void)team;
    memmove(to, from, count * sizeof *to);
#endif
}

SK_INLINE void sk_linear_put(sk_linear_gene *to, sk_linear_gene gene, sk_team team) {
    sk_team_sync(team);
    if (team.lane == 0)
        *to = gene;
    sk_team_sync(team);
}

/* A program as it is being changed. */
typedef struct {
    sk_linear_gene *genes;
    uint32_t length;
} sk_linear_draft;

/* Takes out `removed` instructions at a place, and leaves a gap of `added` there. */
SK_INLINE void sk_linear_splice(sk_linear_draft *self, uint32_t at, uint32_t removed,
                                uint32_t added, sk_team team) {
    const sk_linear_gene unused = {0, 0, 0, 0};
    sk_linear_move(self->genes + at + added, self->genes + at + removed,
                   self->length - at - removed, team);
    self->length = self->length - removed + added;
    SK_TEAM_FOR (i, team, removed > added ? removed - added : 0)
        self->genes[self->length + i] = unused;
}

/* A run of the father's instructions takes the place of a run of the child's. */
SK_INLINE void sk_linear_cross(const sk_linear_rules *rules, sk_linear_draft *self,
                               const uint32_t *father, sk_random *random, sk_team team) {
    const uint32_t removed = 1 + sk_random_below(random, SK_MIN(self->length, rules->segment));
    const uint32_t at = sk_random_below(random, self->length - removed + 1);
    const uint32_t room = SK_MIN(rules->instructions - self->length + removed, rules->segment);
    const uint32_t added = 1 + sk_random_below(random, SK_MIN(father[0], room));
    const uint32_t from = sk_random_below(random, father[0] - added + 1);
    sk_linear_splice(self, at, removed, added, team);
    sk_linear_move(self->genes + at, sk_linear_genes(father) + from, added, team);
}

typedef enum {
    SK_TWEAK_FUNCTION,
    SK_TWEAK_TARGET,
    SK_TWEAK_SWITCH,
    SK_TWEAK_INPUT, /* or the constant, if that is what is read */
    SK_TWEAK_SECOND,
    SK_TWEAK_PLACE, /* TMBL moves the instruction; linear GP inserts one here */
    SK_TWEAK_REMOVAL,
    SK_TMBL_TWEAKS = SK_TWEAK_REMOVAL,
    SK_LINEAR_TWEAKS
} sk_tweak;

SK_INLINE sk_linear_gene sk_linear_tweaked(const sk_linear_rules *rules, sk_linear_gene gene,
                                           uint32_t tweak, sk_random *random) {
    if (tweak == SK_TWEAK_FUNCTION)
        gene.action = (gene.action & ~0xFFu) | sk_draw_function(&rules->functions, random);
    else if (tweak == SK_TWEAK_TARGET)
        gene.action = (gene.action & ~0xFF00u) | sk_random_below(random, rules->registers) << 8;
    /* Drawn afresh, which keeps the share of switches that are on. */
    else if (tweak == SK_TWEAK_SWITCH)
        gene.action = (gene.action & ~(uint32_t)SK_LINEAR_SWITCH) |
                      (sk_random_chance(random, rules->switch_share) ? SK_LINEAR_SWITCH : 0);
    else if (tweak == SK_TWEAK_SECOND)
        gene.second = sk_linear_draw_socket(rules, random);
    else if (sk_linear_reads_constant(rules, gene))
        gene.constant = sk_float_bits(sk_nudge_constant(sk_bits_float(gene.constant), random));
    else
        gene.input = sk_linear_draw_socket(rules, random);
    return gene;
}

/* Draws one mutation, and says whether it changed anything. */
SK_INLINE bool sk_linear_mutate(const sk_linear_rules *rules, sk_linear_draft *self,
                                sk_random *random, sk_team team) {
    const uint32_t tweak = sk_random_below(random, rules->tmbl ? SK_TMBL_TWEAKS : SK_LINEAR_TWEAKS);
    const bool inserts = tweak == SK_TWEAK_PLACE && !rules->tmbl;
    const uint32_t at = sk_random_below(random, self->length + inserts);
    if (inserts || tweak == SK_TWEAK_REMOVAL) {
        if (self->length == (inserts ? rules->instructions : 1))
            return false;
        sk_linear_splice(self, at, !inserts, inserts, team);
        if (inserts)
            sk_linear_put(self->genes + at, sk_linear_draw_gene(rules, random), team);
        return true;
    }
    const sk_linear_gene old = self->genes[at];
    if (tweak == SK_TWEAK_PLACE) {
        const uint32_t to = sk_random_below(random, self->length), first = SK_MIN(at, to);
        sk_linear_move(self->genes + first + (to < at), self->genes + first + (to > at),
                       SK_MAX(at, to) - first, team);
        sk_linear_put(self->genes + to, old, team);
        return to != at;
    }
    const sk_linear_gene gene = sk_linear_tweaked(rules, old, tweak, random);
    sk_linear_put(self->genes + at, gene, team);
    return gene.action != old.action || gene.input != old.input || gene.second != old.second ||
           gene.constant != old.constant;
}

/* Whether an item's child takes anything from its second parent. It makes the item's first draw. */
SK_INLINE bool sk_linear_crosses(const sk_linear_rules *rules, const uint32_t *parents,
                                 sk_random *random) {
    return sk_random_chance(random, rules->crossover) && parents[1] != SK_CLONE &&
           parents[1] != parents[0];
}

/* Turns a copy of the first parent into the child. The number of mutations has a Poisson
 * distribution, drawn as a product of uniform numbers. It is 0 for a share 1 - `mutation` of the
 * children, whatever their length. */
SK_INLINE void sk_linear_alter(const sk_linear_rules *rules, const sk_offspring *offspring,
                               uint32_t item, uint32_t *words, sk_team team) {
    const uint32_t *parents = offspring->parents + 2 * (size_t)item;
    if (parents[1] == SK_CLONE)
        return;
    sk_random random =
        sk_random_for_team(sk_batch_random(&offspring->batch, item, SK_DRAW_BREED), team);
    sk_linear_draft own = {sk_linear_genes(words), words[0]};
    if (sk_linear_crosses(rules, parents, &random))
        sk_linear_cross(rules, &own, sk_pool_genes(&offspring->before, parents[1]), &random, team);
    float product = sk_random_unit(&random);
    while (product >= 1 - rules->mutation) {
        for (uint32_t tries = 0; tries < 32 && !sk_linear_mutate(rules, &own, &random, team);)
            tries++;
        product *= sk_random_unit(&random);
    }
    sk_team_sync(team);
    if (team.lane == 0)
        words[0] = own.length;
}

SK_INLINE void sk_linear_breed_item(const sk_linear_args *args, uint32_t item, sk_team team) {
    const sk_offspring *offspring = &args->offspring;
    const uint32_t *parent =
        sk_pool_genes(&offspring->before, offspring->parents[2 * (size_t)item]);
    uint32_t *words = sk_pool_genes(&offspring->pool, sk_batch_index(&offspring->batch, item));
    sk_team_copy(team, words, parent, offspring->pool.row.words[SK_GENES]);
    sk_linear_alter(&args->rules, offspring, item, words, team);
}

#endif
