/* The linear algebra of the inputs' units: which of them are independent, and how the others and
 * the target are made of those. */
#include "base/dimensions.h"
#include "base/random.h"
#include "problems/regression/constraints.h"
#include "problems/regression/table_problem.h"

enum { MOST_BASES = 128, BASIS_DRAWS = 8 * MOST_BASES };

/* Independent units, in echelon form. Row i is a product of powers of the first i + 1 members. */
typedef struct {
    uint32_t count, members[SK_UNIT_BASES], pivots[SK_UNIT_BASES];
    double rows[SK_UNIT_BASES][SK_UNIT_BASES], powers[SK_UNIT_BASES][SK_UNIT_BASES];
} basis;

/* Gives the members' powers that make up the unit, and says whether they make up all of it. */
static bool express(const basis *self, const sk_unit *unit, double powers[SK_UNIT_BASES],
                    double rest[SK_UNIT_BASES]) {
    bool is_whole = true;
    memcpy(rest, unit->exponents, sizeof unit->exponents);
    memset(powers, 0, SK_UNIT_BASES * sizeof *powers);
    for (uint32_t i = 0; i < self->count; i++) {
        const double share = rest[self->pivots[i]] / self->rows[i][self->pivots[i]];
        for (int k = 0; k < SK_UNIT_BASES; k++) {
            rest[k] -= share * self->rows[i][k];
            powers[k] += share * self->powers[i][k];
        }
    }
    for (int k = 0; k < SK_UNIT_BASES; k++)
        is_whole &= fabs(rest[k]) < 1e-6;
    return is_whole;
}

/* Makes an input a member, if its unit is independent of theirs. */
static void offer(basis *self, const sk_column_units *units, uint32_t input) {
    double powers[SK_UNIT_BASES], rest[SK_UNIT_BASES];
    if (express(self, units->inputs[input], powers, rest))
        return;
    const uint32_t i = self->count++;
    self->members[i] = input;
    self->pivots[i] = 0;
    for (uint32_t k = 0; k < SK_UNIT_BASES; k++) {
        self->rows[i][k] = rest[k];
        self->powers[i][k] = (k == i) - powers[k];
        self->pivots[i] = fabs(rest[k]) > fabs(rest[self->pivots[i]]) ? k : self->pivots[i];
    }
}

static sk_status find_first_basis(const sk_table_constraints *constraints, uint32_t inputs,
                                  basis *first, sk_error *err) {
    first->count = 0;
    for (uint32_t input = 0; input < inputs; input++)
        offer(first, constraints->column_units, input);
    if (first->count <= SK_MOST_DIMENSIONS)
        return SK_OK;
    return SK_NODE_FAIL(constraints->units, err,
                        "the inputs have %u independent dimensions, and may have at most %d",
                        first->count, SK_MOST_DIMENSIONS);
}

static void rescale(const sk_columns *columns, uint32_t input, sk_scaling scaling) {
    for (int tested = 0; tested < 2; tested++) {
        const sk_row_set *set = tested ? &columns->test : &columns->train;
        for (size_t row = 0; row < set->rows; row++)
            ((float *)sk_set_column(set, input))[row] =
                (float)((sk_row_input(columns, set, input, row) - scaling.centre) / scaling.scale);
    }
    ((sk_scaling *)columns->input_scalings)[input] = scaling;
}

/* Whether float32 serves an input well under a scaling. */
static bool suits(sk_extent extent, sk_scaling scaling) {
    const double size =
        SK_MAX(fabs(extent.least - scaling.centre), fabs(extent.greatest - scaling.centre));
    return size >= 1e-6 * scaling.scale && size <= 1e6 * scaling.scale &&
           size <=
               1e4 * (extent.greatest - extent.least + (extent.greatest == extent.least) * size);
}

/* The members of the first basis keep their scales, and the other inputs take those that follow. */
sk_status sk_make_units_coherent(const sk_table_constraints *self, const sk_columns *columns,
                                 sk_error *err) {
    const sk_column_units *units = self->column_units;
    basis first;
    if (!units)
        return SK_OK;
    SK_TRY(find_first_basis(self, columns->schema.input_count, &first, err));
    for (uint32_t input = 0; input < columns->schema.input_count; input++) {
        const sk_unit *unit = units->inputs[input];
        const sk_scaling old = columns->input_scalings[input];
        double powers[SK_UNIT_BASES], rest[SK_UNIT_BASES], scale = 1 / unit->scale;
        express(&first, unit, powers, rest);
        for (uint32_t i = 0; i < first.count; i++) {
            const uint32_t member = first.members[i];
            scale *= sk_precise_apply(
                SK_POW, units->inputs[member]->scale * columns->input_scalings[member].scale,
                powers[i]);
        }
        const sk_scaling wanted = {0 - unit->offset, sk_with_digits(scale, 13)};
        if ((wanted.centre != old.centre || wanted.scale != old.scale) &&
            suits(columns->schema.extents[input], wanted))
            rescale(columns, input, wanted);
    }
    return SK_OK;
}

void sk_note_unreached_target(const sk_table_constraints *self, const sk_schema *schema,
                              const sk_listener *listener) {
    const sk_column_units *units = self->column_units;
    double powers[SK_UNIT_BASES], rest[SK_UNIT_BASES];
    basis all = {0};
    for (uint32_t input = 0; units && input < schema->input_count; input++)
        offer(&all, units, input);
    if (units && !express(&all, units->target, powers, rest))
        sk_note(listener,
                "no product of the inputs' powers has the unit of %.80s, so every formula needs a "
                "constant with a unit; if the law has none, check problem.units",
                sk_target_name(schema, 0));
}

/* Says whether the first basis makes up the unit. */
static bool describe(const basis *first, const sk_unit *unit, sk_column_constraints *column) {
    double powers[SK_UNIT_BASES], rest[SK_UNIT_BASES];
    const bool is_whole = express(first, unit, powers, rest);
    column->dimension = sk_unit_dimension(unit);
    for (uint32_t k = 0; k < first->count; k++)
        column->coordinates[k] = (float)powers[k];
    return is_whole;
}

/* Links the inputs of each dimension, and lists the first of each. Gives the length of the list. */
static uint32_t link_alike(sk_column_constraints *columns, uint32_t inputs, uint32_t *firsts) {
    uint32_t count = 0;
    for (uint32_t input = 0; input < inputs; input++) {
        uint32_t kind = 0;
        firsts[count] = columns[input].next_alike = input;
        while (sk_has_dimension(columns[firsts[kind]].dimension - columns[input].dimension))
            kind++;
        count += kind == count;
        sk_column_constraints *first = &columns[firsts[kind]];
        columns[input].next_alike = first->next_alike;
        first->next_alike = input;
        first->alike_count++;
    }
    for (const uint32_t *first = firsts; first < firsts + count; first++)
        for (uint32_t input = columns[*first].next_alike; input != *first;
             input = columns[input].next_alike)
            columns[input].alike_count = columns[*first].alike_count;
    return count;
}

static bool has_members(const sk_input_basis *held, const basis *drawn) {
    uint32_t shared = 0;
    for (uint32_t i = 0; i < drawn->count; i++)
        for (uint32_t j = 0; j < drawn->count; j++)
            shared += held->inputs[i] == drawn->members[j];
    return shared == drawn->count;
}

/* Draws bases from the inputs of unlike dimensions, and keeps those that differ. Gives how many. */
static uint32_t draw_bases(const sk_column_units *units, const basis *first, uint32_t *kinds,
                           uint32_t kind_count, sk_input_basis *bases) {
    uint32_t count = 0;
    for (uint32_t draw = 0; draw < BASIS_DRAWS && count < MOST_BASES; draw++) {
        sk_random random = sk_random_at(0, 0, 0, draw, SK_DRAW_UNITS);
        basis drawn = {0};
        for (uint32_t i = 0; i < kind_count && drawn.count < first->count; i++) {
            const uint32_t other = i + sk_random_below(&random, kind_count - i),
                           input = kinds[other];
            kinds[other] = kinds[i];
            offer(&drawn, units, kinds[i] = input);
        }
        bool is_new = drawn.count == first->count;
        for (uint32_t i = 0; i < count; i++)
            is_new &= !has_members(&bases[i], &drawn);
        for (uint32_t k = 0; is_new && k < first->count; k++) {
            double powers[SK_UNIT_BASES], rest[SK_UNIT_BASES];
            express(&drawn, units->inputs[first->members[k]], powers, rest);
            bases[count].inputs[k] = drawn.members[k];
            for (uint32_t i = 0; i < first->count; i++)
                bases[count].exponents[i][k] = (float)powers[i];
        }
        count += is_new;
    }
    return count;
}

static sk_status add_units(const sk_table_constraints *self, uint32_t inputs,
                           sk_column_constraints *columns, sk_case_constraints *out,
                           sk_arena *arena, sk_error *err) {
    const sk_column_units *units = self->column_units;
    uint32_t *kinds = SK_TRY_NEW(arena, uint32_t, inputs + 1, err);
    sk_input_basis *bases = SK_TRY_NEW(arena, sk_input_basis, MOST_BASES, err);
    basis first;
    SK_TRY(find_first_basis(self, inputs, &first, err));
    for (uint32_t input = 0; input < inputs; input++)
        describe(&first, units->inputs[input], &columns[input]);
    out->has_units = true;
    out->reaches_target = describe(&first, units->target, &columns[inputs]);
    out->bases = bases;
    out->basis_count = draw_bases(units, &first, kinds, link_alike(columns, inputs, kinds), bases);
    out->rank = out->basis_count ? first.count : 0;
    return SK_OK;
}

sk_status sk_constrain_cases(const sk_table_constraints *self, const sk_columns *columns,
                             sk_cases *cases, sk_arena *arena, sk_error *err) {
    const uint32_t inputs = columns->schema.input_count;
    const sk_formula_shape *shape = self->formula_shape;
    if (!self->column_units && !shape)
        return SK_OK;
    sk_column_constraints *each = SK_TRY_NEW(arena, sk_column_constraints, inputs + 1, err);
    cases->constraints.columns = each;
    cases->constraints.is_positive = shape && shape->is_positive && !cases->logarithmic;
    for (uint32_t i = 0; shape && i < inputs; i++) {
        const sk_scaling scaling = columns->input_scalings[i];
        each[i].direction = shape->directions[i];
        each[i].low = (float)((shape->extents[i].least - scaling.centre) / scaling.scale);
        each[i].high = (float)((shape->extents[i].greatest - scaling.centre) / scaling.scale);
        cases->constraints.is_monotonic |= shape->directions[i] != 0;
    }
    return self->column_units ? add_units(self, inputs, each, &cases->constraints, arena, err)
                              : SK_OK;
}
