/* A tree's handicap in ranking: for its description length, and for any risk of a pole or a gap
 * between or just beyond the training rows. There is none if interval arithmetic shows that it has
 * a value wherever each input is within its range. */
#ifndef SK_GENOMES_TREE_INTERVAL_CHECK_H
#define SK_GENOMES_TREE_INTERVAL_CHECK_H

#include "base/kernel.h"
#include "base/prices.h"
#include "base/ranges.h"
#include "genomes/tree/nodes.h"

/* About the description length of a tree, in nats. One with a number for every other row could fit
 * anything, and so has no short description whatever its errors. */
SK_INLINE float sk_tree_nats(const uint32_t *nodes, uint32_t size, const sk_cases *cases) {
    sk_pricing pricing = {0, 0, 0, false};
    uint32_t numbers = 0;
    for (uint32_t at = 0; at < size; at++) {
        numbers += sk_tree_is_constant(nodes[at]);
        if (sk_tree_is_function(nodes[at]))
            sk_price_call(&pricing, sk_tree_number(nodes[at]));
        else
            sk_price_leaf(&pricing, sk_tree_is_input(nodes[at]));
    }
    const float nats =
        sk_price_total(&pricing, cases->inputs, 0) + (float)numbers * SK_USUAL_PRECISION;
    const uint32_t most = SK_MAX(cases->rows / 2, 3u);
    return nats + (numbers > most ? 100.0f * (float)(numbers - most) : 0.0f);
}

/* Sets a tree's handicap. It needs an sk_range of scratch for each leaf. */
SK_INLINE void sk_tree_interval_check_item(const sk_tree_args *args, uint32_t item, sk_team team) {
    const sk_offspring *offspring = &args->offspring;
    const uint32_t index = sk_batch_index(&offspring->batch, item),
                   size = offspring->pool.sizes[index];
    const uint32_t *nodes = sk_pool_genes(&offspring->pool, index);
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
        flickers += sk_function_is(number, SK_WAVE) && top.high - top.low > 20;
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
    offspring->pool.handicap[index] = (1 + risks * args->rules.risk_penalty) * factor - 1;
}

#endif
