/* Choosing among values that fit equally well. Each move below is one that is often a symmetry of a
 * form. It is tried, with the linear constants solved for again, and kept if the loss is as it was
 * and the values are preferred. */
#include "base/constants.h"
#include "problems/form/candidate.h"

typedef struct {
    sk_fitter *fitter;
    sk_group_range groups;
    sk_constant_set free, phases;
    double most_loss, cost; /* that counts as equal; and of the values in the fitter's `kept` */
    bool has_moved;
} chooser;

static bool is_wave(const sk_formula_node *node) {
    return node->reads && (node->kind == SK_SIN || node->kind == SK_COS || node->kind == SK_TAN);
}

/* The constants that are terms of a sum within a wave. */
static sk_constant_set find_phases(const sk_fitter *fitter) {
    const sk_formula_node *nodes = fitter->nodes;
    sk_constant_set in_waves = 0, terms = 0;
    for (uint32_t at = 0; at < fitter->size; at++) {
        in_waves |= is_wave(nodes + at) ? nodes[at].reads : 0;
        for (uint32_t k = 0; k < 2 && nodes[at].kind <= SK_SUB; k++) {
            const sk_formula_node *operand = nodes + (k ? at - 1 : sk_left_operand(nodes, at));
            terms |= operand->kind == SK_NODE_CONSTANT ? operand->reads : 0;
        }
    }
    return in_waves & terms;
}

/* How far a wave's argument gets from its value on the group's first row, and how near. */
typedef struct {
    double first, nearest, furthest;
} turning;

static turning turning_of(sk_fitter *fitter, uint32_t group, uint32_t wave) {
    const uint32_t start = fitter->rows.starts[group], end = fitter->rows.starts[group + 1];
    turning found = {0, HUGE_VAL, 0};
    for (uint32_t row = start; row < end; row += SK_FITTER_STRIP) {
        const uint32_t count = SK_MIN(end - row, (uint32_t)SK_FITTER_STRIP);
        const double *arguments = sk_strip(fitter->outputs, wave - 1);
        sk_run_forwards(fitter, sk_group_values(fitter, group), row, count);
        found.first = row == start ? *arguments : found.first;
        for (uint32_t i = 0; i < count; i++) {
            const double distance = fabs(arguments[i] - found.first);
            found.nearest = distance > 0 ? SK_MIN(found.nearest, distance) : found.nearest;
            found.furthest = SK_MAX(found.furthest, distance);
        }
    }
    return found;
}

static double log_of(double value) { return sk_precise_apply(SK_LOG, value, 0); }

/* Lower is preferred. A constant with a start is to be near it. Of the others, waves are to be
 * slow, values positive and phases small, and like terms in the rising order of their constants. */
static double cost_of(const chooser *self) {
    sk_fitter *fitter = self->fitter;
    const double *values = sk_group_values(fitter, self->groups.from);
    sk_constant_set started = 0;
    double cost = 0, precedence = 1e-4;
    for (uint32_t c = 0; c < fitter->constants; c++) {
        const double value = values[c], size = fabs(value) + 1e-300;
        if (c < fitter->named && isfinite(fitter->rules[c].start)) {
            const double start = fitter->rules[c].start,
                         distance = (value - start) / (size + fabs(start));
            cost += 4 * distance * distance + 1e-3 * log_of(1 + fabs(value - start));
            started |= SK_CONSTANT(c);
        } else if (self->phases >> c & 1) {
            cost += 0.01 * log_of(1 + size);
        } else if (fitter->linear >> c & 1) {
            cost += value < 0;
        } else {
            cost += 1.5 * (value < 0) + precedence * log_of(size);
            precedence /= 8;
        }
    }
    for (uint32_t at = 0; at < fitter->size; at++)
        if (is_wave(fitter->nodes + at) && fitter->nodes[at].reads & ~started & ~self->phases)
            cost += 8 * floor(64 * log_of(1 + turning_of(fitter, self->groups.from, at).furthest));
    return cost;
}

/* Judges the values that a move has left, after so many steps of fitting. They may lose `nats`. */
static void judge(chooser *self, uint32_t steps, double nats) {
    sk_fitter *fitter = self->fitter;
    for (uint32_t group = self->groups.from; group < self->groups.to; group++)
        for (uint32_t c = 0; c < fitter->named; c++)
            sk_set_constant(fitter, sk_one_group(group), c, sk_group_values(fitter, group)[c]);
    const double loss =
        sk_fit_constants(fitter, self->groups, self->free, (sk_effort){steps, 1e-13, HUGE_VAL});
    const uint32_t rows =
        fitter->rows.starts[self->groups.to] - fitter->rows.starts[self->groups.from];
    const double cost = loss <= self->most_loss * (1 + 2 * nats / rows) ? cost_of(self) : HUGE_VAL;
    if (cost < self->cost - 1e-9) {
        self->cost = cost;
        self->most_loss = SK_MAX(self->most_loss, loss * (1 + 1e-7));
        self->has_moved = true;
        sk_copy_values(fitter, fitter->kept, fitter->values, self->groups);
    }
    sk_copy_values(fitter, fitter->values, fitter->kept, self->groups);
}

/* Gives a constant `factor` times its value, plus `shift`. */
static void move(const chooser *self, uint32_t c, double factor, double shift) {
    for (uint32_t group = self->groups.from; group < self->groups.to; group++)
        sk_group_values(self->fitter, group)[c] =
            factor * sk_group_values(self->fitter, group)[c] + shift;
}

static void try_signs(chooser *self, sk_constant_set set) {
    set &= self->free & ~self->fitter->linear;
    for (uint32_t c = 0; c < self->fitter->constants; c++)
        if (set >> c & 1)
            move(self, c, -1, 0);
    if (set)
        judge(self, 0, 0);
}

/* Whether two subtrees are alike but for their constants, which can then be exchanged. */
static bool are_alike(const chooser *self, uint32_t a, uint32_t b) {
    const sk_formula_node *nodes = self->fitter->nodes;
    const uint32_t count = a + 1 - nodes[a].first;
    bool alike = count > 1 && count == b + 1 - nodes[b].first &&
                 (nodes[a].reads ^ nodes[b].reads) & ~self->fitter->linear;
    for (uint32_t i = 0; alike && i < count; i++) {
        const sk_constant_set both = nodes[a - i].reads | nodes[b - i].reads,
                              varying = both & self->fitter->varies;
        alike =
            nodes[a - i].kind == nodes[b - i].kind && nodes[a - i].number == nodes[b - i].number &&
            (nodes[a - i].kind != SK_NODE_CONSTANT || nodes[a - i].index == nodes[b - i].index ||
             (!(both & ~self->free) && (!varying || varying == both)));
    }
    return alike;
}

static void try_exchange(chooser *self, uint32_t a, uint32_t b) {
    const sk_fitter *fitter = self->fitter;
    for (uint32_t i = 0; i <= a - fitter->nodes[a].first; i++) {
        const sk_formula_node *first = fitter->nodes + a - i, *second = fitter->nodes + b - i;
        for (uint32_t group = self->groups.from;
             first->kind == SK_NODE_CONSTANT && group < self->groups.to; group++) {
            const double *kept = fitter->kept + (size_t)group * fitter->constants;
            sk_group_values(fitter, group)[first->index] = kept[second->index];
            sk_group_values(fitter, group)[second->index] = kept[first->index];
        }
    }
    judge(self, 0, 0);
}

/* Moves a phase by half turns, to about 0 or its start. */
static void try_phases(chooser *self, uint32_t wave, uint32_t c) {
    sk_fitter *fitter = self->fitter;
    const uint32_t group = self->groups.from;
    const double before = turning_of(fitter, group, wave).first,
                 step = 1 + fabs(sk_group_values(fitter, group)[c]);
    move(self, c, 1, step);
    const double half = SK_PI * step / (turning_of(fitter, group, wave).first - before),
                 aim = c < fitter->named && isfinite(fitter->rules[c].start)
                           ? fitter->rules[c].start
                           : 0;
    sk_copy_values(fitter, fitter->values, fitter->kept, self->groups);
    for (int more = -1; more <= 2 && isfinite(half); more++) {
        move(self, c, 1, half * (floor((aim - sk_group_values(fitter, group)[c]) / half) + more));
        judge(self, 3, 0);
    }
}

/* On evenly spaced rows, a wave that turns by over half a turn from one to the next has a slower
 * twin. It is not an exact one if the inputs were rounded. The constant may be a frequency or a
 * period. */
static void try_alias(chooser *self, uint32_t wave, uint32_t c) {
    for (int is_period = 0; is_period < 2; is_period++) {
        const double turn = turning_of(self->fitter, self->groups.from, wave).nearest,
                     factor = 1 - 2 * SK_PI * floor(turn / (2 * SK_PI) + 0.5) / turn;
        if (!(turn > SK_PI && turn < HUGE_VAL) || factor == 0)
            return;
        move(self, c, is_period ? 1 / factor : factor, 0);
        judge(self, 30, 3);
    }
}

static void try_moves(chooser *self) {
    const sk_fitter *fitter = self->fitter;
    for (uint32_t at = 0; at < fitter->size; at++) {
        const sk_formula_node *node = fitter->nodes + at;
        for (uint32_t c = 0; is_wave(node) && c < fitter->constants; c++)
            if ((node->reads & self->free) >> c & 1)
                (self->phases >> c & 1 ? try_phases : try_alias)(self, at, c);
        if (sk_is_call(node) && sk_count_constants(node->reads & ~fitter->linear) > 2)
            try_signs(self, node->reads);
        for (uint32_t other = 0; other < node->first; other++)
            if (are_alike(self, at, other))
                try_exchange(self, at, other);
    }
    const sk_constant_set signs = self->free & ~fitter->linear;
    for (uint32_t c = 0; c < fitter->constants; c++)
        for (uint32_t other = 0; signs >> c & 1 && other <= c; other++)
            if (signs >> other & 1)
                try_signs(self, SK_CONSTANT(c) | SK_CONSTANT(other));
}

static void choose(sk_candidate *candidate, sk_group_range groups, sk_constant_set free) {
    enum { MOST_ROUNDS = 8 };
    sk_fitter *fitter = &candidate->fitter;
    const double loss = sk_loss_of(fitter, groups);
    chooser self = {fitter,
                    groups,
                    free,
                    find_phases(fitter),
                    loss * (1 + 1e-7) + 1e-6 * candidate->rows->price.floor,
                    .has_moved = true};
    self.cost = cost_of(&self);
    sk_copy_values(fitter, fitter->kept, fitter->values, groups);
    for (int round = 0; round < MOST_ROUNDS && self.has_moved && loss < HUGE_VAL; round++) {
        self.has_moved = false;
        try_moves(&self);
    }
}

bool sk_has_aliased_part(sk_fitter *fitter) {
    for (uint32_t at = 0; at < fitter->size; at++)
        if (is_wave(fitter->nodes + at) &&
            fitter->nodes[at].reads & ~sk_all_constants(fitter->named) &&
            turning_of(fitter, 0, at).furthest > SK_PI * fitter->rows.starts[1])
            return true;
    return false;
}

void sk_prefer_natural_values(sk_candidate *self) {
    const sk_fitter *fitter = &self->fitter;
    const sk_constant_set all = sk_all_constants(fitter->constants);
    if (all & ~fitter->varies)
        choose(self, sk_all_groups(fitter), all);
    for (uint32_t group = 0; fitter->varies & ~fitter->linear && group < fitter->rows.groups;
         group++)
        choose(self, sk_one_group(group), fitter->varies);
    sk_candidate_fit(self);
}
