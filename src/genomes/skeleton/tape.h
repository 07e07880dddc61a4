/* A formula with constants to fit, and its passes over rows in float64. One thread does all the
 * work on a fitter, so every sum is in the order that is written here. */
#ifndef SK_GENOMES_SKELETON_TAPE_H
#define SK_GENOMES_SKELETON_TAPE_H

#include "base/precise.h"
#include "base/user_function.h"

enum { SK_MOST_CONSTANTS = 64, SK_FITTER_STRIP = 32 };

/* A set of constants has bit c for constant c. */
typedef uint64_t sk_constant_set;

#define SK_CONSTANT(c) ((sk_constant_set)1 << (c))

/* A node is a built-in function or one of these. A fitter has no parts: see genes.h. */
enum { SK_NODE_COLUMN = 64, SK_NODE_NUMBER, SK_NODE_CONSTANT, SK_NODE_PART };

/* One node of a formula in reverse Polish. */
typedef struct {
    uint32_t kind;
    uint32_t index; /* of the column, the constant or the part */
    double number;
    uint32_t first;        /* the first node of its subtree; of a part, its first column */
    sk_constant_set reads; /* the constants in its subtree */
} sk_formula_node;

typedef struct {
    double start; /* NaN if there is none */
    double low, high;
} sk_constant_rule;

/* The rows that a formula is fitted to, group after group. */
typedef struct {
    const double *columns; /* `count` values for each */
    const double *wanted, *root_weights;
    const uint32_t *starts; /* each group's first row, and then `count` */
    uint32_t count, groups;
} sk_fitted_rows;

/* The groups from `from` to before `to`. */
typedef struct {
    uint32_t from, to;
} sk_group_range;

typedef struct {
    sk_fitted_rows rows;
    const sk_constant_rule *rules; /* of the first `named` constants; the others have none */
    uint32_t named;
    sk_formula_node *nodes;
    uint32_t size, constants;
    sk_constant_set varies; /* those that have a value for each group */
    sk_constant_set linear; /* the formula is linear in all of these together */
    /* `constants` for each group. A shared constant has the same value in all. */
    double *values;
    double *trial, *kept, *best; /* as many, for fit.h and draw.h to work in */
    double *outputs, *adjoints;  /* a strip for each node */
    double *jacobian;            /* a strip for each constant, and one for the residuals */
    /* Each has a square of constants + 1 for each group; `factors` has one more. */
    double *normals, *trial_normals, *factors;
    uint64_t work; /* nodes times rows, so far */
} sk_fitter;

/* The constants that a pass differentiates by, with those that vary by group first. */
typedef struct {
    uint32_t count, own;
    uint8_t constants[SK_MOST_CONSTANTS];
    sk_constant_set set;
} sk_unknowns;

/* What a fitter must have room for. */
typedef struct {
    uint32_t nodes, constants, groups;
} sk_fitter_room;

#ifndef __CUDACC__
static inline size_t sk_fitter_doubles(sk_fitter_room room) {
    const size_t side = room.constants + 1;
    return room.nodes * (sizeof(sk_formula_node) / sizeof(double) + 2 * (size_t)SK_FITTER_STRIP) +
           side * (SK_FITTER_STRIP + 4 * (size_t)room.groups) +
           side * side * (3 * (size_t)room.groups + 1);
}
#endif

/* Gives a fitter with no formula its memory, of sk_fitter_doubles(). */
SK_INLINE void sk_fitter_open(sk_fitter *self, double *memory, sk_fitter_room room) {
    const size_t side = room.constants + 1, values = side * room.groups;
    self->size = 0;
    self->work = 0;
    self->nodes = (sk_formula_node *)memory;
    self->outputs = (double *)(self->nodes + room.nodes);
    self->adjoints = self->outputs + (size_t)room.nodes * SK_FITTER_STRIP;
    self->jacobian = self->adjoints + (size_t)room.nodes * SK_FITTER_STRIP;
    self->values = self->jacobian + side * SK_FITTER_STRIP;
    self->trial = self->values + values;
    self->kept = self->trial + values;
    self->best = self->kept + values;
    self->normals = self->best + values;
    self->trial_normals = self->normals + side * values;
    self->factors = self->trial_normals + side * values;
}

SK_INLINE bool sk_is_finite(double value) { return fabs(value) < HUGE_VAL; }

SK_INLINE sk_constant_set sk_all_constants(uint32_t count) {
    return count < SK_MOST_CONSTANTS ? SK_CONSTANT(count) - 1 : ~(sk_constant_set)0;
}

SK_INLINE uint32_t sk_count_constants(sk_constant_set set) {
    uint32_t count = 0;
    for (; set; set &= set - 1)
        count++;
    return count;
}

SK_INLINE bool sk_is_call(const sk_formula_node *node) { return node->kind < SK_NODE_COLUMN; }

/* A call's last operand is the node before it. This is its first, which may be the same. */
SK_INLINE uint32_t sk_left_operand(const sk_formula_node *nodes, uint32_t call) {
    return sk_function_arity(nodes[call].kind) == 2 ? nodes[call - 1].first - 1 : call - 1;
}

SK_INLINE void sk_fitter_append(sk_fitter *self, uint32_t kind, uint32_t index, double number) {
    const uint32_t at = self->size++;
    const sk_formula_node node = {kind, index, number, at,
                                  kind == SK_NODE_CONSTANT ? SK_CONSTANT(index) : 0};
    self->nodes[at] = node;
    if (!sk_is_call(&node))
        return;
    const sk_formula_node *left = self->nodes + sk_left_operand(self->nodes, at);
    self->nodes[at].first = left->first;
    self->nodes[at].reads = left->reads | self->nodes[at - 1].reads;
}

SK_INLINE bool sk_is_linear_in(const sk_fitter *self, sk_constant_set set) {
    for (uint32_t at = 0; at < self->size; at++) {
        const uint32_t kind = self->nodes[at].kind;
        if (!sk_is_call(self->nodes + at) || !(self->nodes[at].reads & set) || kind <= SK_SUB)
            continue;
        const bool left = self->nodes[sk_left_operand(self->nodes, at)].reads & set,
                   right = self->nodes[at - 1].reads & set;
        if (kind == SK_MUL ? left && right : kind != SK_DIV || right)
            return false;
    }
    return true;
}

/* Once the formula is whole: finds constants that enter it linearly, the `preferred` first. */
SK_INLINE void sk_find_linear(sk_fitter *self, sk_constant_set preferred) {
    self->linear = 0;
    for (uint32_t round = 0; round < 2; round++)
        for (uint32_t c = 0; c < self->constants; c++)
            if ((preferred >> c & 1) != round &&
                sk_is_linear_in(self, self->linear | SK_CONSTANT(c)))
                self->linear |= SK_CONSTANT(c);
}

SK_INLINE double *sk_strip(double *strips, uint32_t index) {
    return strips + (size_t)index * SK_FITTER_STRIP;
}

SK_INLINE void sk_apply_to_strip(uint32_t function, const double *a, const double *b,
                                 uint32_t count, double *out) {
#ifdef __CUDACC__
    for (uint32_t i = 0; i < count; i++)
        out[i] = sk_precise_apply(function, a[i], b[i]);
#else
    sk_precise_map(function, a, b, count, out);
#endif
}

/* Fills `outputs` for up to a strip of rows, given their group's values. */
SK_APART void sk_run_forwards(sk_fitter *self, const double *values, uint32_t row, uint32_t count) {
    for (uint32_t at = 0; at < self->size; at++) {
        const sk_formula_node node = self->nodes[at];
        double *out = sk_strip(self->outputs, at);
        if (sk_is_call(&node)) {
            sk_apply_to_strip(node.kind, sk_strip(self->outputs, sk_left_operand(self->nodes, at)),
                              out - SK_FITTER_STRIP, count, out);
        } else if (node.kind == SK_NODE_COLUMN) {
            memcpy(out, self->rows.columns + (size_t)node.index * self->rows.count + row,
                   count * sizeof *out);
        } else {
            const double value = node.kind == SK_NODE_NUMBER ? node.number : values[node.index];
            for (uint32_t i = 0; i < count; i++)
                out[i] = value;
        }
    }
    self->work += (uint64_t)self->size * count;
}

/* The table's float32 slopes. An inexact slope only slows a fit, since the loss is exact. */
SK_APART double sk_rough_slope(uint32_t function, double a, double b, double value, bool by_last) {
    const sk_helper helper = sk_slope_helper(function, (float)a, (float)b, (float)value);
    const sk_sloped slopes =
        sk_function_slopes(function, (float)a, (float)b, (float)value,
                           sk_any_function(helper.function, helper.a, helper.b));
    return (double)(by_last ? slopes.by_b : slopes.by_a);
}

/* A case of the switch below, which gives each row of `out` a value. */
#define SK_EACH_ROW(value)                                                                         \
    for (uint32_t i = 0; i < count; i++)                                                           \
        out[i] = (value);                                                                          \
    break

/* Passes a call's adjoints down to its first operand, or to the last of two. */
SK_INLINE void sk_pass_down(const sk_fitter *self, uint32_t call, bool by_last, uint32_t count) {
    const uint32_t function = self->nodes[call].kind, left = sk_left_operand(self->nodes, call);
    const double *a = sk_strip(self->outputs, left), *b = sk_strip(self->outputs, call - 1),
                 *value = sk_strip(self->outputs, call), *above = sk_strip(self->adjoints, call),
                 *other = by_last ? a : b;
    double *out = sk_strip(self->adjoints, by_last ? call - 1 : left);
    switch (function) {
    case SK_ADD:
        SK_EACH_ROW(above[i]);
    case SK_SUB:
        SK_EACH_ROW(by_last ? -above[i] : above[i]);
    case SK_MUL:
        SK_EACH_ROW(above[i] * other[i]);
    case SK_DIV:
        SK_EACH_ROW((by_last ? -above[i] * value[i] : above[i]) / b[i]);
    case SK_SQUARE:
        SK_EACH_ROW(2 * above[i] * a[i]);
    case SK_SQRT:
        SK_EACH_ROW(0.5 * above[i] / value[i]);
    case SK_EXP:
        SK_EACH_ROW(above[i] * value[i]);
    case SK_LOG:
        SK_EACH_ROW(above[i] / a[i]);
    case SK_POW:
        SK_EACH_ROW(above[i] * value[i] *
                    (by_last ? sk_precise_apply(SK_LOG, a[i], 0) : b[i] / a[i]));
    case SK_SIN:
        SK_EACH_ROW(above[i] * sk_precise_apply(SK_COS, a[i], 0));
    case SK_COS:
        SK_EACH_ROW(-above[i] * sk_precise_apply(SK_SIN, a[i], 0));
    default:
        SK_EACH_ROW(above[i] * sk_rough_slope(function, a[i], b[i], value[i], by_last));
    }
}

/* After a forward pass: fills `jacobian` with the weighted slopes by the unknowns, and then the
 * weighted residuals. A slope that is not finite, as where exp overflows, counts as 0. */
SK_INLINE void sk_run_backwards(sk_fitter *self, const sk_unknowns *unknowns, uint32_t row,
                                uint32_t count) {
    const uint32_t root = self->size - 1;
    memset(self->jacobian, 0, (unknowns->count + (size_t)1) * SK_FITTER_STRIP * sizeof(double));
    for (uint32_t i = 0; i < count; i++) {
        const double weight = self->rows.root_weights[row + i];
        sk_strip(self->adjoints, root)[i] = weight;
        sk_strip(self->jacobian, unknowns->count)[i] =
            weight * (self->rows.wanted[row + i] - sk_strip(self->outputs, root)[i]);
    }
    for (uint32_t at = self->size; at-- > 0;) {
        const sk_formula_node *node = self->nodes + at;
        if (!(node->reads & unknowns->set))
            continue;
        if (sk_is_call(node)) {
            const uint32_t left = sk_left_operand(self->nodes, at);
            if (self->nodes[left].reads & unknowns->set)
                sk_pass_down(self, at, false, count);
            if (left != at - 1 && node[-1].reads & unknowns->set)
                sk_pass_down(self, at, true, count);
            continue;
        }
        uint32_t place = 0;
        while (unknowns->constants[place] != node->index)
            place++;
        const double *slopes = sk_strip(self->adjoints, at);
        for (uint32_t i = 0; i < count; i++)
            sk_strip(self->jacobian, place)[i] += sk_is_finite(slopes[i]) ? slopes[i] : 0;
    }
}

/* Both strips are 0 beyond `count`. */
SK_INLINE double sk_strip_product(const double *a, const double *b, uint32_t count) {
    double sums[4] = {0, 0, 0, 0};
    for (uint32_t i = 0; i < count; i += 4)
        SK_UNROLLED for (uint32_t k = 0; k < 4; k++) sums[k] += a[i + k] * b[i + k];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

SK_INLINE sk_unknowns sk_unknowns_of(const sk_fitter *self, sk_constant_set set) {
    sk_unknowns unknowns = {0, 0, {0}, set};
    for (uint32_t shared = 0; shared < 2; shared++) {
        unknowns.own = unknowns.count;
        for (uint32_t c = 0; c < self->constants; c++)
            if (set >> c & 1 && (self->varies >> c & 1) != shared)
                unknowns.constants[unknowns.count++] = (uint8_t)c;
    }
    return unknowns;
}

/* Gives the weighted sum of squares of some groups, or infinity. Each group's square of `normals`
 * gets the lower triangle of [J r]'[J r]. */
SK_APART double sk_normal_equations(sk_fitter *self, const double *values, sk_group_range groups,
                                    const sk_unknowns *unknowns, double *normals) {
    const size_t side = unknowns->count + 1;
    double loss = 0;
    for (uint32_t group = groups.from; group < groups.to; group++) {
        double *normal = normals + group * side * side;
        const uint32_t end = self->rows.starts[group + 1];
        memset(normal, 0, side * side * sizeof *normal);
        for (uint32_t row = self->rows.starts[group]; row < end; row += SK_FITTER_STRIP) {
            const uint32_t count = SK_MIN(end - row, (uint32_t)SK_FITTER_STRIP);
            sk_run_forwards(self, values + (size_t)group * self->constants, row, count);
            sk_run_backwards(self, unknowns, row, count);
            for (uint32_t i = 0; i < side; i++)
                for (uint32_t j = 0; j <= i; j++)
                    normal[i * side + j] += sk_strip_product(sk_strip(self->jacobian, i),
                                                             sk_strip(self->jacobian, j), count);
            if (!sk_is_finite(normal[side * side - 1]))
                return HUGE_VAL;
        }
        loss += normal[side * side - 1];
    }
    return loss;
}

#endif
