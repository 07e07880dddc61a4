/* A tree's handicap in ranking: for its description length, and for any risk of a pole or a gap
 * between or just beyond the training rows. There is none if interval arithmetic shows that it has
 * a value wherever each input is within its range. */
#ifndef SK_GENOMES_TREE_INTERVAL_CHECK_H
#define SK_GENOMES_TREE_INTERVAL_CHECK_H

#include "base/kernel.h"
#include "base/prices.h"
#include "genomes/tree/nodes.h"

SK_INLINE sk_range sk_range_of(float a, float b) {
    const sk_range range = {a < b ? a : b, a < b ? b : a};
    return range;
}

/* A built-in function's range, whose ends are not both finite if it may be undefined. */
SK_APART sk_range sk_function_range(uint32_t function, sk_range a, sk_range b) {
    const sk_range unknown = {-INFINITY, INFINITY}, wave = {-1, 1}, fraction = {0, 1};
    if (function == SK_SIN || function == SK_COS)
        return wave;
    if (function == SK_FRAC)
        return fraction;
    if (function == SK_TAN &&
        sk_floor(a.low * 0.318309873f + 0.5f) != sk_floor(a.high * 0.318309873f + 0.5f))
        return unknown;
    if ((function == SK_DIV || function == SK_PDIV) && b.low <= 0 && b.high >= 0)
        return unknown;
    const bool whole_power = b.low == b.high && b.low > 0 && b.low == sk_nearest_whole(b.low);
    if (function == SK_POW && a.low < 0 && !whole_power)
        return unknown;
    /* Each of the others has its extremes at corners, or where `a` is 0. */
    sk_range range = {INFINITY, -INFINITY};
    const uint32_t sides = sk_function_arity(function);
    for (uint32_t corner = 0; corner < 3 * sides; corner++) {
        const uint32_t end = corner / sides;
        const float x = end == 0 ? a.low : end == 1 ? a.high : sk_max(a.low, sk_min(a.high, 0));
        const float value = sk_any_function(function, x, corner % 2 ? b.low : b.high);
        if (!(fabsf(value) < INFINITY))
            return unknown;
        range = sk_range_of(sk_min(range.low, value), sk_max(range.high, value));
    }
    return range;
}

SK_INLINE bool sk_range_is_finite(sk_range range) { return range.high - range.low < INFINITY; }

SK_INLINE sk_range sk_user_function_range(const sk_user_function *user_function, sk_range a,
                                          sk_range b) {
    sk_range stack[SK_USER_FUNCTION_DEPTH], top = a;
    for (uint32_t at = 0, depth = 0; at < user_function->count && sk_range_is_finite(top); at++) {
        const uint32_t step = user_function->steps[at];
        if (step >= SK_USER_STEP_A) {
            stack[depth++] = top;
            top = sk_range_of(sk_user_function_leaf(user_function, at, a.low, b.low),
                              sk_user_function_leaf(user_function, at, a.high, b.high));
        } else {
            const bool binary = sk_function_arity(step) == 2 && depth > 0;
            top = sk_function_range(step, binary ? stack[--depth] : top, top);
        }
    }
    return top;
}

/* About the description length of a tree, in nats. One with a number for every other row could fit
 * anything, and so has no short description whatever its errors. */
SK_INLINE float sk_tree_nats(const uint32_t *nodes, uint32_t size, const sk_cases *cases) {
    const float input = sk_input_price(cases->inputs),
                number = SK_NUMBER_PRICE + SK_USUAL_PRECISION;
    float nats = 0;
    uint32_t numbers = 0;
    for (uint32_t at = 0; at < size; at++) {
        numbers += sk_tree_is_constant(nodes[at]);
        nats += sk_tree_is_function(nodes[at]) ? sk_function_price(sk_tree_number(nodes[at]))
                : sk_tree_is_input(nodes[at])  ? input
                                               : number;
    }
    const uint32_t most = SK_MAX(cases->rows / 2, 3u);
    return nats + (numbers > most ? 100.0f * (float)(numbers - most) : 0.0f);
}

/* Sets a tree's handicap. It needs an sk_range of scratch for each leaf. */
SK_INLINE void sk_tree_interval_check_item(const sk_tree_args *args, uint32_t item, sk_team team) {
    const sk_offspring *offspring = &args->offspring;
    const uint32_t index = sk_batch_index(&offspring->batch, item),
                   size = offspring->pool.sizes[index];
    uint32_t *nodes = sk_pool_genes(&offspring->pool, index);
    sk_range *stack = (sk_range *)team.scratch, top = {0, 0};
    uint32_t flickers = 0; /* waves that may have over three periods, and so fit noise */
    for (uint32_t at = 0, depth = 0; at < size && sk_range_is_finite(top); at++) {
        const uint32_t node = nodes[at], arity = sk_tree_arity(node), number = sk_tree_number(node);
        if (arity == 0) {
            stack[depth++] = top;
            top = sk_tree_is_input(node) ? offspring->cases.ranges[number]
                                         : sk_range_of(sk_bits_float(node), sk_bits_float(node));
            continue;
        }
        const sk_range first = arity == 2 ? stack[--depth] : top;
        flickers += (number == SK_SIN || number == SK_COS) && top.high - top.low > 20;
        top = number < SK_FIRST_USER_FUNCTION
                  ? sk_function_range(number, first, top)
                  : sk_user_function_range(offspring->programs.user_functions +
                                               (number - SK_FIRST_USER_FUNCTION),
                                           first, top);
    }
    const float risks = (float)flickers / 4 + (sk_range_is_finite(top) ? 0.0f : 1.0f);
    /* At the full price, a tree could not grow through steps that pay only later. */
    const float nats = 0.5f * (sk_tree_nats(nodes, size, &offspring->cases) + 6 * risks);
    const float factor = sk_exp(sk_min(offspring->units.nat * nats, 60.0f));
    nodes[offspring->pool.words - 1] =
        sk_float_bits((1 + risks * args->rules.risk_penalty) * factor - 1);
}

#endif
