/* Linear scaling, and fitting a tree's constants by Levenberg and Marquardt's method. A warp, or
 * one CPU thread, fits one tree. */
#ifndef SK_GENOMES_TREE_FIT_H
#define SK_GENOMES_TREE_FIT_H

#include "genomes/tree/passes.h"

/* Where each part of a team's scratch starts, in bytes, and its size. Slots come first. */
typedef struct {
    uint32_t slots, cells, steps, normal, values, end;
} sk_fit_layout;

typedef struct {
    uint32_t items;
    sk_offspring offspring;
    sk_tree_rules rules;
    sk_fit_layout layout;
} sk_fit_args;

static inline sk_fit_layout sk_fit_layout_for(uint32_t max_nodes, bool gpu) {
    const uint32_t leaves = max_nodes / 2 + 1, fitted = SK_MIN(leaves, (uint32_t)SK_MOST_FITTED);
    /* Few trees need more slots than this. Solving keeps a triangle and two vectors of doubles in
     * the slots' memory. */
    const uint32_t slots = SK_MIN(SK_MAX(max_nodes - max_nodes / 8, SK_MIN(max_nodes + 4, 28)),
                                  (56 * 1024 - 40 * max_nodes) / 528);
    sk_fit_layout layout = {slots, 0, 0, 0, 0, 0};
    layout.cells = slots * (SK_STRIP_ROWS + (gpu ? 4 : 0)) * (uint32_t)sizeof(float);
    layout.steps = layout.cells + SK_DIVIDE_UP(leaves * (gpu ? SK_STRIP_ROWS / 8 : 64), 16) * 16;
    layout.normal = layout.steps + max_nodes * (uint32_t)sizeof(sk_tape_step);
    layout.values = layout.normal + (fitted + 1) * (fitted + 2) / 2 * (uint32_t)sizeof(float);
    layout.end = SK_DIVIDE_UP(layout.values + (fitted + 4) * (uint32_t)sizeof(float), 16) * 16;
    return layout;
}

/* Solves (J'J + damping * its diagonal) step = J'r by Cholesky's method, and gives the fall in the
 * loss that the parabolas promise. A constant with no finite, positive curvature stays as it is. */
SK_INLINE double sk_fit_solve(const sk_fitting *self, double damping, double *step, sk_team team) {
    const uint32_t n = self->fitted;
    double *inverse = step + n, *factor = inverse + n; /* of the diagonal; J'r is the last row */
    SK_ROLLED for (uint32_t j = 0; j < n; j++) {
        const double *upper = factor + sk_triangle(j);
        double pivot = (double)self->normal[sk_triangle(j) + j] * (1 + damping);
        SK_ROLLED for (uint32_t k = 0; k < j; k++) pivot = fma(-upper[k], upper[k], pivot);
        const double scale = pivot > 0 && pivot < HUGE_VAL ? 1 / sqrt(pivot) : 0;
        SK_ROLLED SK_TEAM_FOR (below, team, n - j) {
            double *row = factor + sk_triangle(j + 1 + below);
            double entry = (double)self->normal[sk_triangle(j + 1 + below) + j];
            SK_ROLLED for (uint32_t k = 0; k < j; k++) entry = fma(-row[k], upper[k], entry);
            row[j] = scale > 0 ? entry * scale : 0;
        }
        if (team.lane == 0)
            inverse[j] = scale;
        sk_team_sync(team);
    }
    double *rest = factor + sk_triangle(n), fall = 0;
    SK_ROLLED for (uint32_t j = 0; j < n; j++) fall = fma(rest[j], rest[j], fall);
    sk_team_sync(team);
    SK_ROLLED for (uint32_t j = n; j-- > 0;) {
        const double own_step = rest[j] * inverse[j];
        SK_ROLLED SK_TEAM_FOR (k, team, inverse[j] > 0 ? j : 0) rest[k] =
            fma(-factor[sk_triangle(j) + k], own_step, rest[k]);
        if (team.lane == 0)
            step[j] = own_step;
        sk_team_sync(team);
    }
    return fall / 2;
}

/* Puts the fitted constants on the tape: `values`, less `step` if there is one. */
SK_INLINE void sk_fit_try(const sk_fitting *self, const sk_tape_choice *choice, const float *values,
                          const double *step, sk_team team) {
    SK_ROLLED SK_TEAM_FOR (k, team, self->fitted) {
        const double value = (double)values[k] - (step ? step[k] : 0);
        sk_tape_set(&self->tape, sk_tape_cell_of(choice, k),
                    fabs(value) < 1e37 ? (float)value : values[k]);
    }
    sk_team_sync(team);
}

SK_INLINE void sk_fit_keep(const sk_fitting *self, const sk_tape_choice *choice, float *values,
                           sk_team team) {
    SK_ROLLED SK_TEAM_FOR (k, team, self->fitted) values[k] =
        sk_tape_get(&self->tape, sk_tape_cell_of(choice, k));
    sk_team_sync(team);
}

/* Says whether the tree is finite. The line is the best for squares alone. Under another loss it
 * competes with the parent's scaling and, since a job's own may be relative, with a plain factor.
 */
SK_INLINE bool sk_fit_scaling(const sk_fitting *self, const sk_tape_choice *choice, float *values,
                              sk_team team) {
    const uint32_t kind = self->cases->loss.kind;
    sk_line line = sk_pass_line(self, team);
    if (kind == SK_LOSS_LOGISTIC) {
        line.slope *= 4;
        line.offset = 4 * line.offset - 2;
    }
    if (!(fabs(line.slope) < 1e37 && fabs(line.offset) < 1e37))
        return false;
    const uint32_t ways = kind == SK_LOSS_USER && fabs(line.ratio) < 1e37 ? 3 : 2;
    double least = HUGE_VAL;
    SK_ROLLED for (uint32_t way = kind == SK_LOSS_SQUARED; way < ways; way++) {
        if (way > 0 && team.lane == 0) {
            sk_tape_set(&self->tape, choice->constants - 2,
                        (float)(way == 1 ? line.slope : line.ratio));
            sk_tape_set(&self->tape, choice->constants - 1, way == 1 ? (float)line.offset : 0);
        }
        sk_team_sync(team);
        const double loss = kind == SK_LOSS_SQUARED ? 0 : sk_pass_loss(self, team);
        if (loss < least) {
            least = loss;
            sk_fit_keep(self, choice, values, team);
        }
    }
    sk_fit_try(self, choice, values, NULL, team);
    return least < HUGE_VAL;
}

/* Leaves in `values` the best constants of at most `trials` steps. It gives up when there is little
 * to gain, or little hope of a loss below `rival`. `least` is the loss of a perfect tree. */
SK_INLINE void sk_fit_descend(const sk_fitting *self, const sk_tape_choice *choice, uint32_t trials,
                              double rival, double least, double reach, float *values,
                              sk_team team) {
    double *step = (double *)self->tape.slots, damping = 1e-3, loss = 0;
    bool moved = true;
    SK_ROLLED for (uint32_t trial = 0; trial < trials; trial++) {
        if (moved)
            loss =
                sk_pass_normal(self, (float)reach / 64 / (float)(1 << SK_MIN(2 * trial, 12)), team);
        const double fall = sk_fit_solve(self, damping, step, team);
        if (!(fall > 1e-4 * reach * fabs(loss - least) && fall < HUGE_VAL))
            return;
        if (loss - 1.5 * fall > rival)
            return;
        sk_fit_try(self, choice, values, step, team);
        const double next = sk_pass_loss(self, team);
        moved = next < loss;
        if (moved)
            sk_fit_keep(self, choice, values, team);
        if (moved && loss - next < 0.002 * reach * fabs(loss - least))
            return;
        damping = moved ? SK_MAX(damping / 10, 1e-6) : damping * 100;
    }
}

/* A fitness as a sum over the sample. */
SK_INLINE double sk_fit_sum(const sk_fitting *self, const sk_offspring *offspring, double fitness) {
    const double share = SK_MIN((double)self->strips * SK_STRIP_ROWS / offspring->cases.rows, 1.0);
    return fitness * share / offspring->units.weight;
}

/* A child that cannot come near its mother is not worth fitting. This gives that limit as a sum
 * over the sample. */
SK_INLINE double sk_fit_rival(const sk_fitting *self, const sk_offspring *offspring,
                              uint32_t item) {
    if (!offspring->parents || !sk_is_bred(offspring, item))
        return HUGE_VAL;
    const double fitness = offspring->before.fitness[offspring->parents[2 * (size_t)item]];
    return sk_fit_sum(self, offspring,
                      fitness +
                          0.1 * (sk_excess(offspring->units, fitness) + offspring->units.floor));
}

/* A large tree fits a random run of its constants, as long as the slots allow. `steps` is a word
 * that the team shares. */
SK_INLINE sk_tape_choice sk_fit_record(const sk_fit_args *args, sk_fitting *self,
                                       const uint32_t *nodes, uint32_t size, uint32_t draw,
                                       sk_team team) {
    const sk_tree_rules *rules = &args->rules;
    sk_tape_choice choice = {0, 0, 0, rules->linear_scaling ? 2u : 0};
    SK_ROLLED for (uint32_t at = 0; at < size; at++) choice.constants +=
        sk_tree_is_constant(nodes[at]);
    const uint32_t inner = choice.constants - choice.tail;
    choice.count = rules->fit_constants ? SK_MIN(inner, SK_MOST_FITTED - choice.tail) : 0;
    SK_ROLLED for (uint32_t *steps = (uint32_t *)self->normal;; choice.count /= 2) {
        choice.first =
            inner > choice.count ? (uint32_t)(draw % ((uint64_t)inner - choice.count + 1)) : 0;
        if (team.lane == 0)
            *steps =
                sk_tape_record(&self->tape, self->cases, nodes, size, &choice, args->layout.slots);
        sk_team_sync(team);
        self->tape.count = *steps;
        self->fitted = choice.count + choice.tail;
        sk_team_sync(team);
        if (self->tape.count > 0 || choice.count == 0)
            return choice;
    }
}

SK_INLINE void sk_tree_fit_item(const sk_fit_args *args, uint32_t item, sk_team team) {
    const sk_tree_rules *rules = &args->rules;
    const sk_offspring *offspring = &args->offspring;
    if (offspring->parents && offspring->parents[2 * (size_t)item + 1] == SK_CLONE)
        return;
    const uint32_t index = sk_batch_index(&offspring->batch, item),
                   size = offspring->pool.sizes[index];
    const uint32_t strips = SK_DIVIDE_UP(offspring->cases.rows, (uint32_t)SK_STRIP_ROWS);
    uint32_t *nodes = sk_pool_genes(&offspring->pool, index);
    char *scratch = (char *)team.scratch;
    float *values = (float *)(scratch + args->layout.values);
    sk_random random = sk_batch_random(&offspring->batch, item, SK_DRAW_FIT);
    sk_fitting self = {{scratch, (sk_patch *)(scratch + args->layout.cells),
                        (sk_tape_step *)(scratch + args->layout.steps), 0,
                        offspring->programs.user_functions},
                       &offspring->cases,
                       SK_MIN(strips, SK_DIVIDE_UP(rules->fit_rows, (uint32_t)SK_STRIP_ROWS)),
                       sk_random_below(&random, strips),
                       0,
                       (float *)(scratch + args->layout.normal)};
    const sk_tape_choice choice =
        sk_fit_record(args, &self, nodes, size, sk_random_word(&random), team);
    if (self.tape.count == 0 || self.fitted == 0)
        return;
    sk_fit_keep(&self, &choice, values, team);
    if (rules->linear_scaling && !sk_fit_scaling(&self, &choice, values, team))
        return;
    if (choice.count > 0 || offspring->cases.loss.kind != SK_LOSS_SQUARED)
        sk_fit_descend(&self, &choice, rules->fit_steps, sk_fit_rival(&self, offspring, item),
                       sk_fit_sum(&self, offspring, offspring->units.least), offspring->units.reach,
                       values, team);
    SK_ROLLED for (uint32_t at = 0, cell = 0; team.lane == 0 && at < size; at++) {
        const uint32_t k = sk_tree_is_constant(nodes[at]) ? sk_tape_slot_of(&choice, cell++)
                                                          : (uint32_t)SK_NO_SLOT;
        if (k != SK_NO_SLOT)
            nodes[at] = sk_float_bits(values[k]);
    }
}

#ifndef __CUDACC__
sk_cpu_kernel sk_tree_fit_portable, sk_tree_fit_avx2, sk_tree_fit_avx512;
#endif

#endif
