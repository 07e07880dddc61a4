/* New values for constants, for the fitter to start from.
 *
 * A constant's natural size follows from where it stands. On a random row, the operand of an
 * exponential should be of modest size, and a term of a sum should be comparable to the other, or
 * cancel it, as the centre of a peak does. So a draw chooses such a value for an ancestor of the
 * constant, and works back down to it. That holds in any units. */
#ifndef SK_GENOMES_SKELETON_DRAW_H
#define SK_GENOMES_SKELETON_DRAW_H

#include "base/random.h"
#include "genomes/skeleton/fit.h"

/* From 10^least to 10^most, evenly in the logarithm. */
SK_INLINE double sk_draw_size(sk_random *random, double least, double most) {
    const double decades = least + (most - least) * (double)sk_random_unit(random);
    return sk_precise_apply(SK_EXP, 2.302585092994046 * decades, 0);
}

SK_INLINE double sk_draw_signed(sk_random *random, double least, double most) {
    const double size = sk_draw_size(random, least, most);
    return sk_random_chance(random, 0.5f) ? size : -size;
}

SK_INLINE double sk_probed(const sk_fitter *self, uint32_t node) {
    return *sk_strip(self->outputs, node);
}

SK_INLINE uint32_t sk_parent_of(const sk_fitter *self, uint32_t node) {
    uint32_t parent = node + 1;
    while (self->nodes[parent].first > node)
        parent++;
    return parent;
}

/* The value of a call's operand other than `node`. */
SK_INLINE double sk_sibling_of(const sk_fitter *self, uint32_t call, uint32_t node) {
    return sk_probed(self, node == call - 1 ? sk_left_operand(self->nodes, call) : call - 1);
}

/* Draws a value for a node from what its parent does with it, or gives 0 if that says nothing of
 * its size. A wave may turn by up to half a period from each of `rows` to the next. */
SK_INLINE double sk_draw_operand(const sk_fitter *self, sk_random *random, uint32_t node,
                                 uint32_t rows) {
    const uint32_t call = sk_parent_of(self, node), function = self->nodes[call].kind;
    const float way = sk_random_unit(random);
    if (function <= SK_SUB || function == SK_MINIMUM || function == SK_MAXIMUM) {
        const double other = sk_sibling_of(self, call, node);
        const double cancels = (function == SK_ADD ? -other : other) * (1 + 0x1p-20);
        const bool is_datum =
            !self->nodes[node == call - 1 ? sk_left_operand(self->nodes, call) : call - 1].reads;
        if (way < (is_datum ? 0.1f : 0.4f) || !sk_is_finite(other))
            return 0;
        return way < 0.6f ? cancels : other * sk_draw_signed(random, -2, 1.5);
    }
    if (function == SK_POW && node == call - 1)
        return sk_draw_signed(random, -1, 0.8);
    if (function <= SK_ABS || function == SK_POW)
        return 0;
    if (sk_function_is(function, SK_WAVE) && way < 0.7f)
        return 3.0 * rows *
               (way < 0.4f ? 1.0 - (double)sk_random_unit(random) : sk_draw_size(random, -2.5, 0));
    return sk_draw_signed(random, -1.5, way < 0.7f ? 1.3 : 4);
}

/* What an operand must be for its call to give about `wanted`. */
SK_INLINE double sk_work_back(const sk_fitter *self, sk_random *random, uint32_t call,
                              uint32_t node, double wanted) {
    const double other = sk_sibling_of(self, call, node);
    const double sign = sk_random_chance(random, 0.8f) ? 1 : -1;
    switch (self->nodes[call].kind) {
    case SK_MUL:
        return wanted / other;
    case SK_DIV:
    case SK_PDIV:
        return node == call - 1 ? other / wanted : wanted * other;
    case SK_SQRT:
        return wanted * wanted;
    case SK_SQUARE:
        return sign * sqrt(fabs(wanted));
    case SK_POW:
        return sk_precise_apply(SK_POW, fabs(wanted), 1 / other);
    default:
        return wanted;
    }
}

/* After a forward pass over the one row: a value for the constant at `leaf`. */
SK_INLINE double sk_draw_by_place(const sk_fitter *self, sk_random *random, uint32_t leaf,
                                  uint32_t row, uint32_t rows) {
    uint32_t node = leaf;
    double wanted = 0;
    while (node + 1 < self->size && (wanted = sk_draw_operand(self, random, node, rows)) == 0)
        node = sk_parent_of(self, node);
    wanted = wanted == 0 ? self->rows.wanted[row] * sk_draw_size(random, -1, 1) : wanted;
    while (node != leaf) {
        const uint32_t below =
            self->nodes[node - 1].first <= leaf ? node - 1 : sk_left_operand(self->nodes, node);
        wanted = sk_work_back(self, random, node, below, wanted);
        node = below;
    }
    return wanted;
}

/* Any one of a set that has some. */
SK_INLINE uint32_t sk_draw_member(sk_random *random, sk_constant_set set) {
    uint32_t c = 0;
    for (uint32_t skip = sk_random_below(random, sk_count_constants(set));; c++)
        if (set >> c & 1 && skip-- == 0)
            return c;
}

/* One of the nodes that read some of a set, with equal chances; or of those that are leaves. */
SK_INLINE uint32_t sk_draw_reader(const sk_fitter *self, sk_random *random, sk_constant_set set,
                                  bool leaves) {
    uint32_t chosen = self->size - 1, seen = 0;
    for (uint32_t at = 0; at < self->size; at++)
        if (self->nodes[at].reads & set && !(leaves && sk_is_call(self->nodes + at)) &&
            sk_random_below(random, ++seen) == 0)
            chosen = at;
    return chosen;
}

/* A value within any bounds. Some draws ignore the constant's place, in case that misleads. */
SK_APART double sk_draw_value(sk_fitter *self, sk_random *random, uint32_t group, uint32_t c) {
    const uint32_t first = self->rows.starts[group], rows = self->rows.starts[group + 1] - first;
    const uint32_t row = first + sk_random_below(random, rows);
    const sk_constant_rule none = {HUGE_VAL, -HUGE_VAL, HUGE_VAL},
                           rule = c < self->named ? self->rules[c] : none;
    const float way = sk_random_unit(random);
    double value;
    if (way < 0.04f) {
        value = sk_draw_signed(random, -10, 7);
    } else if (way < 0.12f) {
        value = sk_group_values(self, group)[c] * sk_draw_signed(random, -1, 1);
    } else if (way < 0.4f && sk_is_finite(rule.start)) {
        value = rule.start * sk_draw_size(random, -1, 1);
    } else {
        sk_run_forwards(self, sk_group_values(self, group), row, 1);
        const uint32_t leaf = sk_draw_reader(self, random, SK_CONSTANT(c), true);
        value = sk_draw_by_place(self, random, leaf, row, rows);
    }
    if (!(fabs(value) > 1e-150 && fabs(value) < 1e150))
        value = sk_draw_signed(random, -2, 2);
    if (value >= rule.low && value <= rule.high)
        return value;
    if (-value >= rule.low && -value <= rule.high)
        return -value;
    if (sk_is_finite(rule.high - rule.low))
        return rule.low + (rule.high - rule.low) * (double)sk_random_unit(random);
    return value < rule.low ? rule.low + fabs(value) : rule.high - fabs(value);
}

/* Draws a set of constants twice over, in random orders, since each draw depends on the others. */
SK_INLINE void sk_draw_values(sk_fitter *self, sk_random *random, sk_group_range groups,
                              sk_constant_set set) {
    const uint32_t group = groups.from + sk_random_below(random, groups.to - groups.from);
    for (uint32_t sweep = sk_count_constants(set) == 1; sweep < 2; sweep++)
        for (sk_constant_set left = set; left;) {
            const uint32_t c = sk_draw_member(random, left);
            left &= ~SK_CONSTANT(c);
            sk_set_constant(self, groups, c, sk_draw_value(self, random, group, c));
        }
}

/* Keeps the best of some draws of a set, each judged with the linear constants among `free` solved
 * for. It draws a few more if none has a value on every row. */
SK_APART void sk_screen_draws(sk_fitter *self, sk_random *random, sk_group_range groups,
                              sk_constant_set set, sk_constant_set free, uint32_t draws) {
    double least = HUGE_VAL;
    sk_copy_values(self, self->trial, self->values, groups);
    for (uint32_t draw = 0; draw < draws + (least < HUGE_VAL ? 0 : 8); draw++) {
        sk_copy_values(self, self->values, self->trial, groups);
        sk_draw_values(self, random, groups, set);
        const double loss = sk_project(self, groups, free, self->values);
        if (draw == 0 || loss < least) {
            least = loss;
            sk_copy_values(self, self->best, self->values, groups);
        }
    }
    sk_copy_values(self, self->values, self->best, groups);
}

/* Draws afresh those of the `free` constants that are in one subtree, such as a peak. */
SK_INLINE void sk_redraw_subtree(sk_fitter *self, sk_random *random, sk_group_range groups,
                                 sk_constant_set free) {
    const uint32_t node = sk_draw_reader(self, random, free & ~self->linear, false);
    const uint32_t draws = 1u << 2 * sk_random_below(random, 3);
    sk_screen_draws(self, random, groups, self->nodes[node].reads & free, free, draws);
}

/* Fits one group's own constants again, from new values or from those of another of the first
 * `donors`. It keeps them if they give less than `loss`, and gives the lesser. */
SK_APART double sk_retry_group(sk_fitter *self, sk_random *random, uint32_t group, double loss,
                               uint32_t donors, sk_effort effort) {
    const sk_group_range one = sk_one_group(group);
    const uint32_t donor = sk_random_below(random, donors);
    sk_copy_values(self, self->kept, self->values, one);
    if (sk_random_chance(random, 0.25f) && donor != group)
        memcpy(sk_group_values(self, group), sk_group_values(self, donor),
               self->constants * sizeof(double));
    else
        sk_redraw_subtree(self, random, one, self->varies);
    effort.rival = loss;
    const double tried = sk_fit_constants(self, one, self->varies, effort);
    if (tried < loss * (1 - 1e-6))
        return tried;
    sk_copy_values(self, self->values, self->kept, one);
    return loss;
}

#endif
