#include "model/algebra.h"

#include "base/constants.h"
#include "base/power.h"
#include "base/precise.h"

static const sk_normal zero = {.kind = SK_NORMAL_SUM}, no_factors = {.kind = SK_NORMAL_PRODUCT};

/* A copy of `like` with room for `room` parts, or NULL. */
static sk_normal *make(sk_algebra *algebra, sk_normal like, uint32_t room) {
    sk_normal *node =
        sk_arena_alloc(algebra->arena, 1, sizeof *node + room * sizeof(sk_weighted_node));
    algebra->failed |= !node || !isfinite(like.number);
    if (algebra->failed)
        return NULL;
    *node = like;
    node->parts = (sk_weighted_node *)(node + 1);
    return node;
}

static const sk_normal *number(sk_algebra *algebra, double value) {
    const sk_normal *node = make(algebra, (sk_normal){SK_NORMAL_SUM, .number = value + 0.0}, 0);
    return node ? node : &zero;
}

static int order_of(double a, double b) { return (a > b) - (a < b); }

static int compare(const sk_normal *a, const sk_normal *b) {
    int order = a->kind != b->kind ? order_of(a->kind, b->kind) : order_of(a->index, b->index);
    for (uint32_t i = 0; !order && i < SK_MIN(a->count, b->count); i++) {
        order = compare(a->parts[i].node, b->parts[i].node);
        order = order ? order : order_of(a->parts[i].weight, b->parts[i].weight);
    }
    order = order ? order : order_of(a->count, b->count);
    return order ? order : order_of(a->number, b->number);
}

/* a + times * b for two sums, and a * b^times for two products. */
static const sk_normal *merge(sk_algebra *algebra, const sk_normal *a, const sk_normal *b,
                              double times) {
    sk_normal *out = make(algebra, (sk_normal){a->kind, .number = a->number + times * b->number},
                          a->count + b->count);
    for (uint32_t i = 0, j = 0; out && (i < a->count || j < b->count);) {
        const int order = i == a->count   ? 1
                          : j == b->count ? -1
                                          : compare(a->parts[i].node, b->parts[j].node);
        sk_weighted_node part =
            order <= 0 ? a->parts[i++] : (sk_weighted_node){b->parts[j].node, 0};
        part.weight += order >= 0 ? times * b->parts[j++].weight : 0;
        algebra->failed |= !isfinite(part.weight);
        if (part.weight != 0)
            out->parts[out->count++] = part;
    }
    return out ? out : a;
}

const sk_normal *sk_normal_times(sk_algebra *algebra, const sk_normal *sum, double factor) {
    return merge(algebra, &zero, sum, factor);
}

/* A sum or a product of one part. */
static const sk_normal *wrap(sk_algebra *algebra, const sk_normal *empty, const sk_normal *node,
                             double weight) {
    algebra->failed |= !isfinite(weight);
    sk_normal *out = weight != 0 ? make(algebra, *empty, 1) : NULL;
    if (out)
        out->parts[out->count++] = (sk_weighted_node){node, weight};
    return out ? out : empty;
}

static const sk_normal *alone(sk_algebra *algebra, const sk_normal *factor) {
    return wrap(algebra, &zero, wrap(algebra, &no_factors, factor, 1), 1);
}

/* Divides a sum by the size that most of its multiples have, which then cost no nodes. */
static const sk_normal *reduce(sk_algebra *algebra, const sk_normal *sum, double *size) {
    uint32_t most = 0;
    *size = 1;
    for (uint32_t i = 0; i < sum->count; i++) {
        const double own = fabs(sum->parts[i].weight);
        uint32_t votes = own == 1;
        for (uint32_t j = 0; j < sum->count; j++)
            votes += 2 * (fabs(sum->parts[j].weight) == own);
        *size = votes > most ? own : *size;
        most = SK_MAX(most, votes);
    }
    sk_normal *out = make(
        algebra, (sk_normal){SK_NORMAL_SUM, 0, sum->number / *size, sum->count, NULL}, sum->count);
    for (uint32_t i = 0; out && i < sum->count; i++)
        out->parts[i] = (sk_weighted_node){sum->parts[i].node, sum->parts[i].weight / *size};
    return out ? out : &zero;
}

/* A sum as a multiple of one product. */
static sk_weighted_node as_product(sk_algebra *algebra, const sk_normal *sum) {
    if (sum->count == 0)
        return (sk_weighted_node){&no_factors, sum->number};
    if (sum->count == 1 && sum->number == 0)
        return sum->parts[0];
    const double sign = sum->parts[0].weight < 0 ? -1 : 1;
    double size;
    const sk_normal *inner = sk_normal_times(algebra, reduce(algebra, sum, &size), sign);
    return (sk_weighted_node){wrap(algebra, &no_factors, inner, 1), sign * size};
}

static bool calls(const sk_normal *node, uint32_t function) {
    return node->kind == SK_NORMAL_CALL && node->index == function;
}

/* A sum of one multiple alone, as the base of a fractional power may be. */
static bool is_monomial(const sk_normal *node) {
    return node->kind == SK_NORMAL_SUM && node->count == 1 && node->number == 0;
}

/* a * b^power, for a whole power. */
static const sk_normal *multiply(sk_algebra *algebra, const sk_normal *a, const sk_normal *b,
                                 double power) {
    const sk_weighted_node left = as_product(algebra, a), right = as_product(algebra, b);
    const double size = sk_whole_power(right.weight, (uint32_t)fabs(power));
    const double weight = power < 0 ? left.weight / size : left.weight * size;
    const sk_normal *product = merge(algebra, left.node, right.node, power);
    for (const sk_weighted_node *part = product->parts;
         product->count && part < product->parts + product->count; part++) {
        algebra->failed |= fabs(part->weight) > 1 << 20;
        if (!algebra->failed && is_monomial(part->node) && sk_is_whole(part->weight)) {
            const sk_normal *rest =
                merge(algebra, product, wrap(algebra, &no_factors, part->node, 1), -part->weight);
            const sk_normal *others =
                rest->count ? wrap(algebra, &zero, rest, weight) : number(algebra, weight);
            return multiply(algebra, others, part->node, part->weight);
        }
    }
    if (product->count == 0)
        return number(algebra, weight);
    const sk_weighted_node first = product->parts[0];
    if (product->count == 1 && first.weight == 1 && first.node->kind == SK_NORMAL_SUM)
        return sk_normal_times(algebra, first.node, weight);
    return wrap(algebra, &zero, product, weight);
}

static bool is_positive(const sk_algebra *algebra, const sk_normal *node) {
    if (node->kind == SK_NORMAL_NAME)
        return algebra->positive && algebra->positive[node->index];
    if (node->kind == SK_NORMAL_CALL)
        return sk_function_is(node->index, SK_POSITIVE);
    bool all = node->number >= 0 && node->count > 0;
    for (uint32_t i = 0; all && i < node->count; i++)
        all = is_positive(algebra, node->parts[i].node) &&
              (node->kind == SK_NORMAL_PRODUCT || node->parts[i].weight > 0);
    return all;
}

/* The one power that a sum consists of, or else the sum to the power of 1. An even power stays
 * inside if it may hide the sign of its base. */
static sk_weighted_node sole_power(const sk_algebra *algebra, const sk_normal *sum) {
    const sk_normal *product = sum->count && is_monomial(sum) && sum->parts[0].weight == 1
                                   ? sum->parts[0].node
                                   : &no_factors;
    if (product->count != 1)
        return (sk_weighted_node){sum, 1};
    const sk_weighted_node power = product->parts[0];
    return !sk_is_whole(power.weight / 2) || is_positive(algebra, power.node)
               ? power
               : (sk_weighted_node){sum, 1};
}

/* The one factor that a sum consists of, or else the sum. */
static const sk_normal *sole_factor(const sk_algebra *algebra, const sk_normal *sum) {
    const sk_weighted_node power = sole_power(algebra, sum);
    return power.weight == 1 ? power.node : sum;
}

/* The inverse of that. */
static const sk_normal *as_sum(sk_algebra *algebra, const sk_normal *factor) {
    return factor->kind == SK_NORMAL_SUM ? factor : alone(algebra, factor);
}

static const sk_normal *apply_unary(sk_algebra *algebra, uint32_t function, const sk_normal *a);

/* A fractional power of a product, with the positive factors taken out whose powers become whole;
 * NULL if there are none. */
static const sk_normal *to_power(sk_algebra *algebra, const sk_normal *a, double power);

static const sk_normal *distribute(sk_algebra *algebra, const sk_normal *monomial, double power) {
    const sk_normal *product = monomial->parts[0].node;
    for (uint32_t i = 0; i < product->count; i++) {
        const sk_weighted_node part = product->parts[i];
        if (!sk_is_whole(part.weight * power) || !is_positive(algebra, part.node))
            continue;
        const sk_normal *factor = as_sum(algebra, part.node),
                        *rest =
                            multiply(algebra, monomial, to_power(algebra, factor, part.weight), -1);
        return multiply(algebra, to_power(algebra, rest, power), factor, part.weight * power);
    }
    return NULL;
}

static const sk_normal *to_power(sk_algebra *algebra, const sk_normal *a, double power) {
    if (a->count == 0)
        return number(algebra, sk_precise_apply(SK_POW, a->number, power));
    algebra->failed |= fabs(power) > 1 << 20;
    if (algebra->failed)
        return &zero;
    if (sk_is_whole(power))
        return multiply(algebra, number(algebra, 1), a, power);
    double size;
    const sk_weighted_node base = sole_power(algebra, reduce(algebra, a, &size));
    const double total = base.weight * power;
    const sk_normal *root = is_monomial(base.node) ? distribute(algebra, base.node, power) : NULL;
    if (root)
        return sk_normal_times(algebra, root, sk_precise_apply(SK_POW, size, power));
    const sk_normal *rest =
        calls(base.node, SK_EXP) && fabs(total) != 0.5
            ? apply_unary(algebra, SK_EXP,
                          sk_normal_times(algebra, base.node->parts[0].node, total))
            : wrap(algebra, &zero, wrap(algebra, &no_factors, base.node, total), 1);
    return multiply(algebra, number(algebra, sk_precise_apply(SK_POW, size, power)), rest, 1);
}

/* What a term of a sum is the logarithm of; or NULL. */
static const sk_normal *logarithm_in(sk_weighted_node term) {
    const sk_weighted_node *factor = term.node->parts;
    return term.node->count == 1 && factor->weight == 1 && calls(factor->node, SK_LOG)
               ? factor->node->parts[0].node
               : NULL;
}

/* c log(u) + n c log(v) as c log(u v^n), for n of 1 or 2 and either sign. */
static const sk_normal *join_logarithms(sk_algebra *algebra, const sk_normal *sum) {
    for (uint32_t pair = 0; pair < sum->count * sum->count && !algebra->failed; pair++) {
        const sk_weighted_node a = sum->parts[pair / sum->count], b = sum->parts[pair % sum->count];
        const sk_normal *u = logarithm_in(a), *v = logarithm_in(b);
        const double ratio = b.weight / a.weight;
        if (!u || !v || a.node == b.node || (fabs(ratio) != 1 && fabs(ratio) != 2) ||
            (ratio == -1 && a.weight < 0))
            continue;
        const sk_normal *product = multiply(algebra, u, v, ratio);
        const sk_normal *rest = merge(algebra, sum, wrap(algebra, &zero, a.node, a.weight), -1);
        rest = merge(algebra, rest, wrap(algebra, &zero, b.node, b.weight), -1);
        const sk_normal *joined =
            product->count ? apply_unary(algebra, SK_LOG, product)
                           : number(algebra, sk_precise_apply(SK_LOG, product->number, 0));
        return join_logarithms(algebra, merge(algebra, rest, joined, a.weight));
    }
    return sum;
}

/* exp(c log(u) + v) as u^c exp(v); NULL if the sum has no such term. */
static const sk_normal *exp_of_logarithm(sk_algebra *algebra, const sk_normal *sum) {
    for (uint32_t i = 0; i < sum->count; i++) {
        const sk_weighted_node term = sum->parts[i];
        const sk_normal *base = logarithm_in(term);
        if (!base || (fabs(term.weight) != 1 && !(algebra->allowed >> SK_POW & 1)))
            continue;
        const sk_normal *rest =
            merge(algebra, sum, wrap(algebra, &zero, term.node, 1), -term.weight);
        return multiply(algebra,
                        rest->count ? apply_unary(algebra, SK_EXP, rest)
                                    : number(algebra, sk_precise_apply(SK_EXP, rest->number, 0)),
                        to_power(algebra, base, term.weight), 1);
    }
    return NULL;
}

static const sk_normal *call(sk_algebra *algebra, uint32_t function, const sk_normal *a,
                             const sk_normal *b) {
    sk_normal *node = make(
        algebra, (sk_normal){SK_NORMAL_CALL, function, .count = sk_function_arity(function)}, 2);
    if (!node)
        return &zero;
    node->parts[0] = (sk_weighted_node){a, 1};
    node->parts[1] = (sk_weighted_node){b, 1};
    return alone(algebra, node);
}

/* A wave with its phase brought within half a period of 0, or taken out if it is a multiple of pi;
 * NULL if there is nothing to do. */
static const sk_normal *with_small_phase(sk_algebra *algebra, uint32_t wave, const sk_normal *a) {
    const double nearest = floor(a->number / SK_PI + 0.5);
    const bool is_multiple = a->number == nearest * SK_PI;
    const double halves = is_multiple ? nearest : 2 * floor(a->number / (2 * SK_PI) + 0.5);
    if (a->count == 0 || halves == 0 || fabs(halves) > 1e4)
        return NULL;
    const sk_normal *angle = merge(algebra, a, number(algebra, halves * SK_PI), -1);
    return sk_normal_times(algebra, apply_unary(algebra, wave, angle),
                           sk_is_whole(halves / 2) ? 1 : -1);
}

/* Numbers and signs move out of a call where they can, to meet those outside. */
static const sk_normal *apply_unary(sk_algebra *algebra, uint32_t function, const sk_normal *a) {
    if (algebra->failed)
        return &zero;
    if (function == SK_SQRT)
        return to_power(algebra, a, 0.5);
    const sk_weighted_node power = sole_power(algebra, a);
    const sk_normal *inner = sole_factor(algebra, a),
                    *rewritten = function == SK_EXP ? exp_of_logarithm(algebra, a)
                                 : sk_function_is(function, SK_WAVE)
                                     ? with_small_phase(algebra, function, a)
                                     : NULL;
    if (rewritten)
        return rewritten;
    if (function == SK_LOG && calls(inner, SK_EXP))
        return inner->parts[0].node;
    if (function == SK_LOG && fabs(power.weight) != 1 && fabs(power.weight) != 0.5)
        return sk_normal_times(algebra, apply_unary(algebra, SK_LOG, as_sum(algebra, power.node)),
                               power.weight);
    if (function == SK_ABS &&
        (calls(inner, SK_ABS) || is_positive(algebra, a) || !sk_is_whole(power.weight)))
        return a;
    /* Beyond this, the exponential of what is left might overflow. */
    if (function == SK_EXP && a->count && a->number != 0 && fabs(a->number) < 300) {
        const sk_normal *rest = merge(algebra, a, number(algebra, a->number), -1);
        return sk_normal_times(algebra, apply_unary(algebra, SK_EXP, rest),
                               sk_precise_apply(SK_EXP, a->number, 0));
    }
    double size = 1;
    const sk_normal *reduced = reduce(algebra, a, &size);
    if (size != 1 && !algebra->failed && (function == SK_ABS || function == SK_LOG)) {
        const sk_normal *rest = apply_unary(algebra, function, reduced);
        const double outside = sk_precise_apply(function, size, 0);
        return function == SK_LOG ? merge(algebra, rest, number(algebra, outside), 1)
                                  : sk_normal_times(algebra, rest, outside);
    }
    const bool odd = sk_function_is(function, SK_ODD);
    if ((odd || sk_function_is(function, SK_EVEN)) && a->count && a->parts[0].weight < 0)
        return sk_normal_times(algebra, call(algebra, function, sk_normal_times(algebra, a, -1), a),
                               odd ? -1 : 1);
    return call(algebra, function, a, a);
}

static const sk_normal *apply(sk_algebra *algebra, uint32_t function, const sk_normal *a,
                              const sk_normal *b) {
    if (function >= SK_FIRST_USER_FUNCTION || algebra->failed)
        return call(algebra, function, a, b);
    if (a->count == 0 && b->count == 0)
        return number(algebra, sk_precise_apply(function, a->number, b->number));
    if (function == SK_ADD || function == SK_SUB)
        return join_logarithms(algebra, merge(algebra, a, b, function == SK_ADD ? 1 : -1));
    if (function == SK_PDIV && b->count == 0 && b->number == 0)
        return &zero;
    if (function == SK_MUL || function == SK_DIV || (function == SK_PDIV && b->count == 0))
        return multiply(algebra, a, b, function == SK_MUL ? 1 : -1);
    if (function == SK_SQUARE)
        return multiply(algebra, number(algebra, 1), a, 2);
    if (function == SK_POW && b->count == 0)
        return to_power(algebra, a, b->number);
    if ((function == SK_MINIMUM || function == SK_MAXIMUM) && compare(a, b) == 0)
        return a;
    return sk_function_arity(function) == 1 ? apply_unary(algebra, function, a)
                                            : call(algebra, function, a, b);
}

const sk_normal *sk_normal_of(sk_algebra *algebra, sk_expression expression) {
    sk_weighted_node *stack = SK_NEW(algebra->arena, sk_weighted_node, expression.count);
    algebra->failed |= !stack;
    for (uint32_t at = 0, depth = 0; stack && at < expression.count; at++) {
        const sk_term term = expression.terms[at];
        if (term.kind == SK_TERM_NUMBER) {
            stack[depth++].node = number(algebra, term.number);
        } else if (term.kind == SK_TERM_NAME) {
            const sk_normal *name =
                make(algebra, (sk_normal){SK_NORMAL_NAME, .index = term.index}, 0);
            stack[depth++].node = name ? alone(algebra, name) : &zero;
        } else {
            const sk_normal *last = stack[depth - 1].node;
            depth -= sk_function_arity(term.index) - 1;
            stack[depth - 1].node = apply(algebra, term.index, stack[depth - 1].node, last);
        }
    }
    return algebra->failed ? &zero : stack[0].node;
}
