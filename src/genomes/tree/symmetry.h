/* Separability and symmetry, after Udrescu and Tegmark's AI Feynman, with a deme's best trees in
 * place of their neural network. A long tree that fits well has the law's slopes, even if it has
 * nothing of the law's form. The slopes show which inputs are plain factors, and which count only
 * through a sum or a product of several. That leaves a small form of a few arguments to be found.
 */
#ifndef SK_GENOMES_TREE_SYMMETRY_H
#define SK_GENOMES_TREE_SYMMETRY_H

#include "genomes/tree/forms.h"

enum { SK_MOST_VARIABLES = 12 };

/* A tree that stands in for the law. Its value v means scale * (v - zero). */
typedef struct {
    const uint32_t *nodes;
    uint32_t size;
    float zero, scale;
    bool is_logarithm; /* of the law */
} sk_surrogate;

/* An input, or the sum or difference of two, and what the slopes say of it. */
typedef struct {
    uint32_t size, nodes[3];
    float values[SK_GRAFT_ROWS];
    float slopes[SK_GRAFT_ROWS]; /* of the logarithm of the law's value */
    float power;                 /* that it has as a factor of the whole */
    uint32_t group;              /* the first variable of its product */
    float exponent;              /* that it has there; 0 if it is in none */
} sk_variable;

typedef struct {
    uint32_t count;
    sk_variable items[SK_MOST_VARIABLES];
} sk_variables;

/* Lists the surrogate's inputs in a random order, and says whether there was room. */
SK_INLINE bool sk_list_variables(sk_grafting *self, sk_variables *list, sk_surrogate surrogate) {
    const uint32_t *tree = surrogate.nodes;
    list->count = 0;
    for (uint32_t at = 0; at < surrogate.size; at++) {
        bool is_new = sk_tree_is_input(tree[at]);
        for (uint32_t i = 0; i < list->count; i++)
            is_new &= list->items[i].nodes[0] != tree[at];
        if (!is_new)
            continue;
        if (list->count == SK_MOST_VARIABLES)
            return false;
        const uint32_t place = sk_random_below(self->random, list->count + 1);
        list->items[list->count].size = 1;
        list->items[list->count].nodes[0] = place < list->count ? list->items[place].nodes[0] : 0;
        list->items[place].nodes[0] = tree[at];
        list->count++;
    }
    return list->count > 0;
}

SK_INLINE sk_sloped sk_call_slopes(const sk_user_function *user_functions, uint32_t function,
                                   float a, float b) {
    if (function >= SK_FIRST_USER_FUNCTION)
        return sk_user_function_slopes(user_functions + (function - SK_FIRST_USER_FUNCTION), a, b);
    const float value = sk_any_function(function, a, b);
    const sk_helper call = sk_slope_helper(function, a, b, value);
    return sk_function_slopes(function, a, b, value,
                              sk_any_function(call.function, call.a, call.b));
}

/* Gives the surrogate's value on a row. It leaves each function's slopes by its operands at the end
 * of the stack's room, with the root's first. */
SK_APART float sk_record_slopes(const sk_grafting *self, sk_surrogate surrogate, uint32_t row) {
    float top = 0, *stack = self->stack, *slopes = stack + surrogate.size + 1;
    for (uint32_t at = 0; at < surrogate.size; at++) {
        const uint32_t node = surrogate.nodes[at], arity = sk_tree_arity(node);
        if (arity == 0) {
            *stack++ = top;
            top = sk_graft_leaf(self, node, row);
            continue;
        }
        const sk_sloped own =
            sk_call_slopes(self->offspring->programs.user_functions, sk_tree_number(node),
                           arity == 2 ? *--stack : top, top);
        top = own.value;
        if (arity == 2)
            *--slopes = own.by_b;
        *--slopes = own.by_a;
    }
    return top;
}

/* In reverse mode, which gives the slopes by all the inputs at once. */
SK_INLINE void sk_measure_slopes(sk_grafting *self, sk_variables *list, sk_surrogate surrogate) {
    sk_variable *end = list->items + list->count;
    for (uint32_t row = 0; row < SK_GRAFT_ROWS; row++) {
        const float value = sk_record_slopes(self, surrogate, row), *slopes = self->stack + 2;
        for (sk_variable *each = list->items; each < end; each++) {
            each->values[row] = sk_graft_leaf(self, each->nodes[0], row);
            each->slopes[row] = 0;
        }
        float *stack = self->stack;
        *stack++ = surrogate.is_logarithm ? surrogate.scale : 1 / (value - surrogate.zero);
        for (uint32_t at = surrogate.size; at-- > 0;) {
            const uint32_t node = surrogate.nodes[at];
            const float slope = *--stack;
            for (uint32_t i = 0; i < sk_tree_arity(node); i++)
                *stack++ = sk_times_or_zero(slope, *slopes++);
            for (sk_variable *each = list->items; sk_tree_is_input(node) && each < end; each++)
                each->slopes[row] += each->nodes[0] == node ? slope : 0;
        }
    }
}

/* Two inputs whose slopes are equal, or opposite, count only through their sum, or difference. */
SK_INLINE void sk_find_sums(sk_variables *list, float tolerance) {
    for (sk_variable *first = list->items; first < list->items + list->count; first++)
        for (sk_variable *second = first + 1;
             first->size == 1 && second < list->items + list->count; second++) {
            const float sign = first->slopes[0] * second->slopes[0] < 0 ? -1.0f : 1.0f;
            bool is_alike = true;
            for (uint32_t row = 0; row < SK_GRAFT_ROWS; row++)
                is_alike &= fabsf(first->slopes[row] - sign * second->slopes[row]) <
                            tolerance * fabsf(first->slopes[row]);
            if (!is_alike)
                continue;
            first->size = 3;
            first->nodes[1] = second->nodes[0];
            first->nodes[2] = SK_TREE_FUNCTION + (sign > 0 ? SK_ADD : SK_SUB);
            for (uint32_t row = 0; row < SK_GRAFT_ROWS; row++)
                first->values[row] += sign * second->values[row];
            *second = list->items[--list->count];
        }
}

/* The power that the law goes as, near a row. */
SK_INLINE float sk_elasticity(const sk_variable *variable, uint32_t row) {
    return variable->values[row] * variable->slopes[row];
}

/* Tries `variable` as a factor with some whole or half power, besides being in the product of
 * `first` with this exponent. Gives that power, and how far the slopes are from agreeing. */
SK_INLINE float sk_try_exponent(const sk_variable *variable, const sk_variable *first,
                                float exponent, float *power) {
    float rest[SK_GRAFT_ROWS], sum = 0, miss = 0;
    for (uint32_t row = 0; row < SK_GRAFT_ROWS; row++)
        sum += rest[row] = sk_elasticity(variable, row) - exponent * sk_elasticity(first, row);
    *power = sk_nearest_whole(2 * sum / SK_GRAFT_ROWS) / 2;
    for (uint32_t row = 0; row < SK_GRAFT_ROWS; row++)
        miss += fabsf(rest[row] - *power) / SK_GRAFT_ROWS;
    return miss;
}

/* A variable whose elasticity is constant is a factor. One whose elasticity varies in step with an
 * earlier one's is in a product with that. Any other begins a product. */
SK_INLINE void sk_find_products(sk_variables *list, float tolerance) {
    for (uint32_t i = 0; i < list->count; i++) {
        sk_variable *variable = &list->items[i];
        const float alone = sk_try_exponent(variable, variable, 0, &variable->power);
        variable->group = i;
        variable->exponent = 0;
        if (alone < tolerance / 4)
            continue;
        float least = SK_MIN(alone / 3, tolerance * (1 + alone));
        variable->power = 0;
        variable->exponent = 1;
        for (uint32_t j = 0; j < i; j++)
            for (uint32_t way = 0;
                 way < 6 && list->items[j].group == j && list->items[j].exponent != 0; way++) {
                const float exponent = (way % 2 ? -0.5f : 0.5f) * (float)(1u << way / 2);
                float power;
                const float miss = sk_try_exponent(variable, &list->items[j], exponent, &power);
                if (miss < least) {
                    least = miss;
                    variable->group = j;
                    variable->exponent = exponent;
                    variable->power = power;
                }
            }
    }
}

/* Multiplies the draft, which may be empty, by a power of a variable. */
SK_INLINE void sk_draft_power(const sk_grafting *self, sk_draft *draft, const sk_variable *variable,
                              float exponent) {
    const float size = fabsf(exponent);
    const uint32_t function = size == 2 ? SK_SQUARE : size == 0.5f ? SK_SQRT : SK_POW;
    if (!(size > 0 && size < 8))
        return;
    if (draft->count == 0 && exponent < 0)
        sk_draft_add(draft, sk_float_bits(1));
    const bool is_first = draft->count == 0;
    sk_draft_append(draft, variable->nodes, variable->size);
    if (size != 1 && function == SK_POW)
        sk_draft_add(draft, sk_float_bits(size));
    if (size != 1)
        sk_draft_call(draft, function);
    if (size != 1 && !sk_graft_may(self, function))
        draft->count = SK_FORM_NODES + 1;
    if (!is_first)
        sk_draft_call(draft, exponent > 0 ? SK_MUL : SK_DIV);
}

/* Writes each product, or its reciprocal, and says whether there was room. */
SK_INLINE bool sk_write_products(sk_grafting *self, const sk_variables *list, sk_draft *draft,
                                 sk_arguments *arguments) {
    arguments->count = 0;
    for (uint32_t group = 0; group < list->count; group++) {
        const sk_variable *items = list->items;
        if (items[group].group != group || items[group].exponent == 0)
            continue;
        float scale = 1;
        for (uint32_t i = group; i < list->count; i++)
            scale = items[i].group == group && fabsf(items[i].exponent) < 1 ? 2 : scale;
        scale = sk_random_chance(self->random, 0.3f) ? -scale : scale;
        draft->count = 0;
        for (uint32_t divides = 0; divides < 2; divides++)
            for (uint32_t i = group; i < list->count; i++)
                if (items[i].group == group && (scale * items[i].exponent < 0) == divides)
                    sk_draft_power(self, draft, &items[i], scale * items[i].exponent);
        if (!sk_arguments_add(arguments, draft->nodes, draft->count))
            return false;
    }
    return true;
}

/* Replaces the subtree of `span` nodes at `start` with the factors that the surrogate has, times a
 * new form of its products. Says whether that could be done. */
SK_APART bool sk_reduce_by_symmetry(sk_grafting *self, sk_surrogate surrogate, uint32_t start,
                                    uint32_t span) {
    sk_variables list;
    sk_arguments arguments;
    sk_draft draft;
    if (!sk_list_variables(self, &list, surrogate))
        return false;
    /* From 1/32 to 1/2, since how far the slopes can be trusted is not known. */
    const float tolerance = sk_bits_float((126 - sk_random_below(self->random, 5)) << 23);
    sk_measure_slopes(self, &list, surrogate);
    sk_find_sums(&list, tolerance / 2);
    sk_find_products(&list, tolerance);
    if (!sk_write_products(self, &list, &draft, &arguments))
        return false;
    draft.count = 0;
    for (uint32_t divides = 0; divides < 2; divides++)
        for (uint32_t i = 0; i < list.count; i++)
            if ((list.items[i].power < 0) == divides)
                sk_draft_power(self, &draft, &list.items[i], list.items[i].power);
    if (arguments.count > 0) {
        const bool divides = sk_random_chance(self->random, 0.4f);
        if (draft.count == 0 && divides)
            sk_draft_add(&draft, sk_float_bits(1));
        const bool has_factors = draft.count > 0;
        sk_form_draw(self, &draft, &arguments);
        if (has_factors)
            sk_draft_call(&draft, divides ? SK_DIV : SK_MUL);
    }
    if (draft.count > 0 && surrogate.is_logarithm)
        sk_draft_call(&draft, SK_LOG);
    return draft.count > 0 && sk_draft_splice(self, start, span, &draft);
}

/* Makes the whole tree anew, from the slopes of `model`, whose `size` includes any scaling. */
SK_INLINE bool sk_symmetry_mutation(sk_grafting *self, const uint32_t *model, uint32_t size) {
    const sk_cases *cases = &self->offspring->cases;
    /* Whatever the loss, a user's target may itself be a logarithm. */
    const bool is_logarithm =
        sk_graft_may(self, SK_LOG) && (cases->logarithmic || sk_random_chance(self->random, 0.1f));
    const sk_surrogate surrogate = {model, size, cases->zero, cases->scale, is_logarithm};
    return sk_reduce_by_symmetry(self, surrogate, 0, self->size);
}

/* Makes one subtree anew, from its own slopes or from one of its parts. So the terms of a sum are
 * found apart. Or it gives the whole a new factor, so that those of a product are. */
SK_INLINE bool sk_form_mutation(sk_grafting *self) {
    if (sk_random_chance(self->random, 0.3f))
        return sk_form_factor(self);
    const uint32_t root = sk_tree_pick(self->nodes, self->size, SK_PICK_FUNCTION, self->random,
                                       SK_ALONE),
                   span = sk_tree_span(self->nodes, root, SK_ALONE), start = root + 1 - span;
    const sk_surrogate surrogate = {self->nodes + start, span, 0, 1, false};
    return span >= 5 && span < self->size && sk_random_chance(self->random, 0.5f)
               ? sk_reduce_by_symmetry(self, surrogate, start, span)
               : sk_form_of_part(self, start, span);
}

#endif
