/* The kernel that fits each child's constants. A few warps, or one CPU thread, fit one tree. */
#ifndef SK_GENOMES_TREE_FIT_H
#define SK_GENOMES_TREE_FIT_H

#include "genomes/tree/descent.h"

enum { SK_MOST_FITTED = 32, SK_MOST_FIT_WARPS = 4 };

/* Where each part of a team's scratch starts, in bytes, and its size. Slots come first. */
typedef struct {
    uint32_t slots, most_fitted; /* counts; each warp has so many slots */
    uint32_t steps, sums[2], constants, best, places, end;
} sk_fit_layout;

typedef struct {
    uint32_t items;
    sk_offspring offspring;
    sk_tree_rules rules;
    sk_fit_layout layout;
    bool discards; /* children that are far behind their mothers */
} sk_fit_args;

/* For so many warps, or 0 for a CPU. Slots limit the trees that a GPU fits at once, so there are
 * only enough for a constant in every four nodes. */
static inline sk_fit_layout sk_fit_layout_for(uint32_t max_nodes, uint32_t warps) {
    const uint32_t word = sizeof(float), slots = SK_MIN(2 * SK_DIVIDE_UP(max_nodes, 8) + 6, 40),
                   fitted = SK_MIN(slots - 3, (uint32_t)SK_MOST_FITTED);
    sk_fit_layout layout = {slots, fitted, 0, {0, 0}, 0, 0, 0, 0};
    layout.steps = slots * (warps ? warps * SK_GPU_SLOT_FLOATS : (uint32_t)SK_STRIP_ROWS) * word;
    layout.sums[0] = layout.steps + max_nodes * (uint32_t)sizeof(sk_tape_step);
    layout.sums[1] = layout.sums[0] + SK_SUM_COUNT(fitted + 1) * word;
    layout.constants = layout.sums[1] + SK_SUM_COUNT(fitted + 1) * word;
    layout.best = layout.constants + (max_nodes / 2 + 1) * word;
    layout.places = layout.best + fitted * word;
    layout.end = SK_DIVIDE_UP(layout.places + fitted * (uint32_t)sizeof(uint16_t), 16) * 16;
    return layout;
}

/* Makes a tree the constant 0, which costs next to nothing to score. */
SK_INLINE void sk_fit_discard(const sk_fit_args *args, uint32_t index, uint32_t size,
                              sk_team team) {
    const uint32_t kept = 1 + sk_tree_scaling_nodes(&args->rules);
    uint32_t *nodes = sk_pool_genes(&args->offspring.pool, index);
    SK_ROLLED SK_TEAM_FOR (at, team, size) {
        const bool is_call = at < kept && (at == 2 || at == 4); /* of 0 * 0 + 0 */
        nodes[at] = is_call ? SK_TREE_FUNCTION + (at == 2 ? SK_MUL : SK_ADD) : 0;
    }
    if (team.lane == 0)
        args->offspring.pool.sizes[index] = kept;
}

/* Records the tape. A tree with more constants than there are slots fits a random run of them. */
SK_INLINE sk_tape_choice sk_fit_record(const sk_fit_args *args, sk_fit *self, const uint32_t *nodes,
                                       uint32_t size, uint32_t draw, uint16_t *places) {
    const sk_team warp = sk_warp_of(self->team);
    const uint32_t slots = args->layout.slots;
    sk_fitting *fitting = &self->fitting;
    sk_tape_choice choice = {0, 0, 0, args->rules.linear_scaling ? 2u : 0};
    SK_ROLLED SK_TEAM_ROUNDS (at, warp, size) {
        const uint32_t node = at < size ? nodes[at] : SK_TREE_INPUT;
        choice.constants += sk_team_count(warp, sk_team_vote(warp, sk_tree_is_constant(node)));
        fitting->tape.count += sk_team_count(warp, sk_team_vote(warp, sk_tree_is_function(node)));
    }
    const uint32_t inner = choice.constants - choice.tail;
    uint32_t *waiting = (uint32_t *)self->sums;
    SK_ROLLED for (uint32_t room = args->layout.most_fitted;
                   room >= choice.tail && fitting->tape.count > 0;
                   room = slots - SK_MIN(*waiting, slots)) {
        choice.count = args->rules.fit_constants ? SK_MIN(inner, room - choice.tail) : 0;
        choice.first = draw % (inner - choice.count + 1);
        if (choice.count + choice.tail == 0)
            break;
        sk_fit_sync(self->team);
        if (self->team.lane == 0)
            *waiting = sk_tape_record(&fitting->tape, nodes, size, &choice, slots, places,
                                      (sk_tape_entry *)fitting->slots);
        sk_fit_sync(self->team);
        if (choice.count + choice.tail + *waiting <= slots) {
            fitting->fitted = choice.count + choice.tail;
            break;
        }
    }
    return choice;
}

SK_INLINE void sk_tree_fit_item(const sk_fit_args *args, uint32_t item, sk_team team) {
    const sk_tree_rules *rules = &args->rules;
    const sk_offspring *offspring = &args->offspring;
    const sk_fit_layout *layout = &args->layout;
    if (offspring->parents && offspring->parents[2 * (size_t)item + 1] == SK_CLONE)
        return;
    const uint32_t index = sk_batch_index(&offspring->batch, item),
                   size = offspring->pool.sizes[index], all = sk_strip_count(offspring->cases.rows),
                   strips = SK_MIN(all, sk_strip_count(rules->fit_rows));
    uint32_t *nodes = sk_pool_genes(&offspring->pool, index);
    char *scratch = (char *)team.scratch;
    uint16_t *places = (uint16_t *)(scratch + layout->places);
    sk_random random = sk_batch_random(&offspring->batch, item, SK_DRAW_FIT);
    const sk_tape tape = {(sk_tape_step *)(scratch + layout->steps),
                          (float *)(scratch + layout->constants), 0, offspring->cases.blocks,
                          offspring->programs.user_functions};
    sk_fit self = {{tape, &offspring->cases, (sk_patch *)scratch, layout->slots, strips,
                    sk_random_below(&random, all), 0},
                   (float *)(scratch + layout->best),
                   (float *)(scratch + layout->sums[0]),
                   (float *)(scratch + layout->sums[1]),
                   rules->linear_scaling && offspring->cases.loss.kind == SK_LOSS_SQUARED,
                   team};
    const sk_fit_goal goal = sk_fit_goal_of(offspring, item, size);
    const sk_tape_choice choice =
        sk_fit_record(args, &self, nodes, size, sk_random_word(&random), places);
    if (self.fitting.fitted == 0)
        return;
    const bool descends = choice.count > 0 || offspring->cases.loss.kind != SK_LOSS_SQUARED;
    sk_fit_keep(&self);
    self.fitting.strips = descends ? sk_first_sample(strips) : strips;
    const sk_fit_outcome outcome = rules->linear_scaling && !sk_fit_scaling(&self)
                                       ? SK_FIT_FAR_BEHIND
                                   : descends ? sk_fit_race(&self, goal, rules->fit_steps, strips)
                                              : SK_FIT_SETTLED;
    if (outcome == SK_FIT_FAR_BEHIND && args->discards && goal.rival < INFINITY)
        sk_fit_discard(args, index, size, team);
    else
        SK_ROLLED SK_TEAM_FOR (k, team, self.fitting.fitted) nodes[places[k]] =
            sk_float_bits(self.best[k]);
}

#ifndef __CUDACC__
sk_cpu_kernel sk_tree_fit_portable, sk_tree_fit_avx2, sk_tree_fit_avx512;
#endif

#endif
