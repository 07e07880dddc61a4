/* Whether a fitted tree has the job's shape throughout the inputs' ranges. One step of interval
 * arithmetic may prove that, and values along some lines may refute it. A reported formula has been
 * proved on the host: see model/shape.h. */
#ifndef SK_GENOMES_TREE_SHAPE_CHECK_H
#define SK_GENOMES_TREE_SHAPE_CHECK_H

#include "base/intervals.h"
#include "genomes/tree/nodes.h"

enum { SK_PROBED_LINES = 3, SK_PROBED_POINTS = 24 };

typedef struct {
    const sk_offspring *offspring;
    const uint32_t *nodes;
    uint32_t size;
    void *scratch; /* an sk_enclosure for each leaf */
} sk_shape_check;

/* The input at a node, if that is its first use; otherwise UINT32_MAX. */
SK_INLINE uint32_t sk_new_input_at(const uint32_t *nodes, uint32_t at) {
    bool is_new = sk_tree_is_input(nodes[at]);
    for (uint32_t earlier = 0; is_new && earlier < at; earlier++)
        is_new = nodes[earlier] != nodes[at];
    return is_new ? sk_tree_number(nodes[at]) : UINT32_MAX;
}

/* The tree's value, and its derivative by an input, which may be UINT32_MAX. */
SK_APART sk_enclosure sk_tree_enclose(const sk_shape_check *self, uint32_t input) {
    const sk_column_constraints *columns = self->offspring->cases.constraints.columns;
    sk_enclosure *stack = (sk_enclosure *)self->scratch, top = {{0, 0}, {0, 0}};
    for (uint32_t at = 0, depth = 0; at < self->size && sk_is_bounded(top.value); at++) {
        const uint32_t node = self->nodes[at], arity = sk_tree_arity(node),
                       number = sk_tree_number(node);
        if (arity > 0) {
            top = sk_enclose(number, arity == 2 ? stack[--depth] : top, top);
            continue;
        }
        stack[depth++] = top;
        top.value = sk_tree_is_input(node)
                        ? sk_between((double)columns[number].low, (double)columns[number].high)
                        : sk_exactly((double)sk_bits_float(node));
        top.slope = sk_exactly(sk_tree_is_input(node) && number == input ? 1.0 : 0.0);
    }
    return top;
}

SK_INLINE bool sk_shape_is_proved(const sk_shape_check *self) {
    const sk_cases *cases = &self->offspring->cases;
    const sk_interval value = sk_tree_enclose(self, UINT32_MAX).value;
    bool holds = sk_is_bounded(value) &&
                 (!cases->constraints.is_positive || value.low >= (double)cases->zero);
    for (uint32_t at = 0; holds && at < self->size; at++) {
        const uint32_t input = sk_new_input_at(self->nodes, at);
        const int32_t direction =
            input == UINT32_MAX ? 0 : cases->constraints.columns[input].direction;
        holds = direction == 0 || sk_goes_towards(sk_tree_enclose(self, input).slope, direction);
    }
    return holds;
}

/* Where an input lies in its range on a line, from 0 to 1. It is at one end half of the time. */
SK_INLINE float sk_place_on_line(uint32_t line, uint32_t input) {
    uint32_t word = (line ^ input * 0x9E3779B9u) * 0x85EBCA6Bu;
    word = (word ^ word >> 15) * 0xC2B2AE35u;
    return sk_max(0.0f, sk_min(2 * sk_unit_of(word) - 0.5f, 1.0f));
}

/* The value where one input is at a place in its range, and the others are the line's. */
SK_APART float sk_value_on_line(const sk_shape_check *self, uint32_t line, uint32_t input,
                                float place) {
    const sk_column_constraints *columns = self->offspring->cases.constraints.columns;
    float *stack = (float *)self->scratch, top = 0;
    for (uint32_t at = 0, depth = 0; at < self->size; at++) {
        const uint32_t node = self->nodes[at], arity = sk_tree_arity(node),
                       number = sk_tree_number(node);
        if (arity > 0) {
            top = sk_call(self->offspring->programs.user_functions, number,
                          arity == 2 ? stack[--depth] : top, top);
            continue;
        }
        stack[depth++] = top;
        top = sk_bits_float(node);
        if (sk_tree_is_input(node)) {
            const float share = number == input ? place : sk_place_on_line(line, number);
            top = (1 - share) * columns[number].low + share * columns[number].high;
        }
    }
    return top;
}

/* The points include both ends, and crowd towards them, since that is where a fit most often
 * turns. A step within float32's errors counts as none. */
SK_INLINE bool sk_line_refutes(const sk_shape_check *self, uint32_t line, uint32_t input) {
    const sk_cases *cases = &self->offspring->cases;
    const float direction = (float)cases->constraints.columns[input].direction;
    float before = 0;
    for (uint32_t point = 0; point < SK_PROBED_POINTS; point++) {
        const float even =
            sk_max(0.0f, sk_min(((float)point - sk_unit_of(line)) / (SK_PROBED_POINTS - 2), 1.0f));
        const float value = sk_value_on_line(self, line, input, even * even * (3 - 2 * even));
        const float slack = 4e-6f * (fabsf(value) + fabsf(cases->zero));
        if (!(fabsf(value) < INFINITY) || (point > 0 && direction * (value - before) < -slack) ||
            (cases->constraints.is_positive && value < cases->zero))
            return true;
        before = value;
    }
    return false;
}

SK_INLINE bool sk_shape_is_refuted(const sk_shape_check *self, sk_random *random) {
    const sk_case_constraints *constraints = &self->offspring->cases.constraints;
    for (uint32_t at = 0; at < self->size; at++) {
        const uint32_t input = sk_new_input_at(self->nodes, at);
        if (input == UINT32_MAX ||
            (!constraints->is_positive && !constraints->columns[input].direction))
            continue;
        for (uint32_t lines = 0; lines < SK_PROBED_LINES; lines++)
            if (sk_line_refutes(self, sk_random_word(random), input))
                return true;
    }
    return false;
}

/* A strict deme wants a proof, and any other no refutation. */
SK_APART bool sk_has_shape(const sk_shape_check *self, bool is_strict, sk_random *random) {
    return sk_shape_is_proved(self) || (!is_strict && !sk_shape_is_refuted(self, random));
}

#endif
