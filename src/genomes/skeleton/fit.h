/* Fitting constants by Levenberg and Marquardt's method, with variable projection: the constants
 * that enter linearly are solved for at every point that is tried.
 *
 * Groups are coupled only through the shared constants. So each group's own are eliminated first,
 * and the cost grows in proportion to the groups. */
#ifndef SK_GENOMES_SKELETON_FIT_H
#define SK_GENOMES_SKELETON_FIT_H

#include "genomes/skeleton/tape.h"

/* How hard to try. */
typedef struct {
    uint32_t steps;
    double tolerance; /* a step that gains a smaller share of the loss is the last */
    double rival;     /* it gives up if it is on course to end above this loss */
} sk_effort;

SK_INLINE sk_group_range sk_one_group(uint32_t group) {
    const sk_group_range one = {group, group + 1};
    return one;
}

SK_INLINE sk_group_range sk_all_groups(const sk_fitter *self) {
    const sk_group_range all = {0, self->rows.groups};
    return all;
}

SK_INLINE double *sk_group_values(const sk_fitter *self, uint32_t group) {
    return self->values + (size_t)group * self->constants;
}

SK_INLINE void sk_copy_values(const sk_fitter *self, double *to, const double *from,
                              sk_group_range groups) {
    const size_t first = (size_t)groups.from * self->constants;
    memcpy(to + first, from + first, ((size_t)groups.to * self->constants - first) * sizeof *to);
}

SK_INLINE double sk_within_bounds(const sk_fitter *self, uint32_t c, double value) {
    return c < self->named ? SK_MIN(SK_MAX(value, self->rules[c].low), self->rules[c].high) : value;
}

/* Gives a constant one value in some groups. */
SK_INLINE void sk_set_constant(sk_fitter *self, sk_group_range groups, uint32_t c, double value) {
    for (uint32_t group = groups.from; group < groups.to; group++)
        sk_group_values(self, group)[c] = sk_within_bounds(self, c, value);
}

/* Eliminates some unknowns from a lower triangle, in place, and leaves their pivots on its
 * diagonal. One that the earlier ones already account for, or that presses against its bound, gets
 * a pivot of 0 and stays as it is. `diagonal` has the squares from before any elimination. */
SK_APART void sk_eliminate(const sk_fitter *self, const sk_unknowns *unknowns, const double *values,
                           const double *diagonal, uint32_t from, uint32_t to, double *matrix) {
    const size_t side = unknowns->count + 1;
    for (uint32_t j = from; j < to; j++) {
        const uint32_t c = unknowns->constants[j];
        const double pivot = matrix[j * side + j], pull = matrix[(side - 1) * side + j];
        const bool is_held = c < self->named && (pull > 0 ? values[c] >= self->rules[c].high
                                                          : values[c] <= self->rules[c].low);
        if (is_held || !(pivot > 1e-14 * diagonal[j * side + j] && pivot > 1e-290) ||
            !sk_is_finite(pivot)) {
            matrix[j * side + j] = 0;
            continue;
        }
        for (size_t i = j + 1; i < side; i++) {
            const double factor = matrix[i * side + j] / pivot;
            for (size_t k = j + 1; k <= i; k++)
                matrix[i * side + k] -= factor * matrix[k * side + j];
        }
    }
}

/* Puts the steps of some eliminated unknowns into the last row, where those of later ones are. */
SK_INLINE void sk_back_substitute(size_t side, uint32_t from, uint32_t to, double *matrix) {
    double *steps = matrix + (side - 1) * side;
    for (uint32_t j = to; j-- > from;) {
        for (size_t i = j + 1; i + 1 < side; i++)
            steps[j] -= steps[i] == 0 ? 0 : matrix[i * side + j] * steps[i];
        steps[j] = matrix[j * side + j] > 0 ? steps[j] / matrix[j * side + j] : 0;
    }
}

/* Factors the damped normal equations into `factors`, and gives the shared constants' square. */
SK_INLINE double *sk_factor(sk_fitter *self, sk_group_range groups, const sk_unknowns *unknowns,
                            const double *normals, const double *values, double damping) {
    const size_t side = unknowns->count + 1, square = side * side;
    double *shared = self->factors + self->rows.groups * square;
    memset(shared, 0, square * sizeof *shared);
    for (uint32_t group = groups.from; group < groups.to; group++) {
        double *factor = self->factors + group * square;
        memcpy(factor, normals + group * square, square * sizeof *factor);
        for (uint32_t j = 0; j < unknowns->count; j++)
            factor[j * side + j] *= self->linear >> unknowns->constants[j] & 1 ? 1 : 1 + damping;
        sk_eliminate(self, unknowns, values + (size_t)group * self->constants,
                     normals + group * square, 0, unknowns->own, factor);
        for (size_t i = unknowns->own; i < side; i++)
            for (size_t j = unknowns->own; j <= i; j++)
                shared[i * side + j] += factor[i * side + j];
    }
    sk_eliminate(self, unknowns, values + (size_t)groups.from * self->constants,
                 normals + groups.from * square, unknowns->own, unknowns->count, shared);
    return shared;
}

/* Moves `values` by one damped step, and gives the loss that the normal equations predict. */
SK_APART double sk_take_step(sk_fitter *self, sk_group_range groups, const sk_unknowns *unknowns,
                             const double *normals, double damping, double *values) {
    const size_t side = unknowns->count + 1, last = (side - 1) * side;
    double *shared = sk_factor(self, groups, unknowns, normals, values, damping);
    sk_back_substitute(side, unknowns->own, unknowns->count, shared);
    for (uint32_t group = groups.from; group < groups.to; group++) {
        double *factor = self->factors + group * side * side,
               *own = values + (size_t)group * self->constants;
        for (uint32_t j = unknowns->own; j < unknowns->count; j++)
            factor[last + j] = shared[last + j];
        sk_back_substitute(side, 0, unknowns->own, factor);
        for (uint32_t j = 0; j < unknowns->count; j++) {
            const uint32_t c = unknowns->constants[j];
            const double moved = own[c] + factor[last + j];
            own[c] = sk_is_finite(moved) ? sk_within_bounds(self, c, moved) : own[c];
        }
    }
    return shared[side * side - 1];
}

/* Solves for the linear constants among `free`, and gives about the loss that is then left. */
SK_APART double sk_project(sk_fitter *self, sk_group_range groups, sk_constant_set free,
                           double *values) {
    const sk_unknowns linear = sk_unknowns_of(self, free & self->linear);
    const double loss = sk_normal_equations(self, values, groups, &linear, self->trial_normals);
    if (loss == HUGE_VAL || linear.count == 0)
        return loss;
    const double left = sk_take_step(self, groups, &linear, self->trial_normals, 0, values);
    /* From far away, rounding hides what is left. */
    return SK_MAX(left, 1e-13 * loss);
}

/* The weighted sum of squares as the values stand. */
SK_INLINE double sk_loss_of(sk_fitter *self, sk_group_range groups) {
    return sk_project(self, groups, 0, self->values);
}

/* Fits the `free` constants to some groups, from their values, and gives the loss. Shared constants
 * may be free only if the groups are all. It leaves `normals` as they are at the end. */
SK_APART double sk_fit_constants(sk_fitter *self, sk_group_range groups, sk_constant_set free,
                                 sk_effort effort) {
    const sk_unknowns all = sk_unknowns_of(self, free);
    const size_t square = (size_t)(all.count + 1) * (all.count + 1);
    if (free & self->linear && sk_project(self, groups, free, self->values) == HUGE_VAL)
        return HUGE_VAL;
    double loss = sk_normal_equations(self, self->values, groups, &all, self->normals);
    double damping = 1e-3;
    for (uint32_t step = 0; step < effort.steps && loss < HUGE_VAL && damping < 1e9; step++) {
        sk_copy_values(self, self->trial, self->values, groups);
        const double hope = loss - sk_take_step(self, groups, &all, self->normals, 0, self->trial);
        if (!(hope > effort.tolerance * loss) || (step > 0 && loss - hope > effort.rival))
            break;
        sk_copy_values(self, self->trial, self->values, groups);
        sk_take_step(self, groups, &all, self->normals, damping, self->trial);
        const bool is_hopeful =
            !(free & self->linear) || sk_project(self, groups, free, self->trial) < loss;
        const double tried =
            is_hopeful ? sk_normal_equations(self, self->trial, groups, &all, self->trial_normals)
                       : HUGE_VAL;
        if (!(tried < loss)) {
            damping = SK_MAX(8 * damping, 1e-12);
            continue;
        }
        const double gain = loss - tried;
        loss = tried;
        damping /= 6;
        sk_copy_values(self, self->values, self->trial, groups);
        memcpy(self->normals + groups.from * square, self->trial_normals + groups.from * square,
               (groups.to - groups.from) * square * sizeof(double));
        if (gain < effort.tolerance * loss && damping < 1e-9)
            break;
    }
    return loss;
}

/* The same for all groups. Where they share no free constant, each goes at its own pace. */
SK_APART double sk_fit_groups(sk_fitter *self, sk_constant_set free, sk_effort effort) {
    if (free & ~self->varies)
        return sk_fit_constants(self, sk_all_groups(self), free, effort);
    double loss = 0;
    for (uint32_t group = 0; group < self->rows.groups && loss < HUGE_VAL; group++)
        loss += sk_fit_constants(self, sk_one_group(group), free, effort);
    return loss;
}

/* Whether a fitted divisor changes its sign among a group's rows.
 * A spike there can follow the noise of one row. */
SK_APART bool sk_has_pole(sk_fitter *self) {
    for (uint32_t group = 0; group < self->rows.groups; group++) {
        const uint32_t start = self->rows.starts[group], end = self->rows.starts[group + 1];
        for (uint32_t row = start; row < end; row += SK_FITTER_STRIP) {
            const uint32_t count = SK_MIN(end - row, (uint32_t)SK_FITTER_STRIP);
            sk_run_forwards(self, sk_group_values(self, group), row, count);
            for (uint32_t at = 1; at < self->size; at++) {
                if (self->nodes[at].kind != SK_DIV || !self->nodes[at - 1].reads)
                    continue;
                const double *divisors = sk_strip(self->outputs, at - 1);
                double *first = sk_strip(self->adjoints, at);
                *first = row == start ? *divisors : *first;
                for (uint32_t i = 0; i < count; i++)
                    if ((divisors[i] < 0) != (*first < 0))
                        return true;
            }
        }
    }
    return false;
}

/* The values that are fitted, if all constants are. */
SK_INLINE double sk_fitted_values(const sk_fitter *self) {
    return self->constants + (self->rows.groups - 1.0) * sk_count_constants(self->varies);
}

/* What the constants that vary by group add to the description length, in nats. Each further value
 * costs half the logarithm of its group's rows, and takes a degree of freedom from the noise. */
SK_INLINE double sk_variation_nats(const sk_fitter *self) {
    const double rows = self->rows.count, groups = self->rows.groups,
                 varying = sk_count_constants(self->varies), further = (groups - 1) * varying;
    const double left = SK_MAX(rows - sk_fitted_values(self), 1e-30);
    return 2 * varying + further / 2 * sk_precise_apply(SK_LOG, SK_MAX(rows / groups, 3.0), 0) +
           rows / 2 * sk_precise_apply(SK_LOG, 1 + further / left, 0);
}

/* Likewise for any pole: it must lower the loss by a tenth, and by some nats more. */
SK_INLINE double sk_pole_nats(sk_fitter *self) {
    return sk_has_pole(self) ? 8 + 0.05 * self->rows.count : 0;
}

#endif
