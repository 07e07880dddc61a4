/* A table whose rows come from a formula and the ranges of its inputs. */
#include "base/random.h"
#include "data/formula.h"
#include "problems/regression/intake.h"

#include <float.h>
#include <math.h>

typedef struct {
    double ends[2];
} range;

/* side^inputs, or more than `most` if it is that. */
static uint64_t grid_points(uint64_t side, uint32_t inputs, uint64_t most) {
    uint64_t points = 1;
    for (uint32_t i = 0; i < inputs && points <= most; i++)
        points *= side;
    return points;
}

/* The largest grid, with equal sides, that the rows allow. */
static sk_status size_grid(const sk_source *source, uint32_t *side, uint32_t *rows,
                           const sk_listener *listener, sk_error *err) {
    const uint32_t inputs = source->inputs->count;
    *side = inputs == 1 ? source->rows : 1;
    while (grid_points(*side + 1, inputs, source->rows) <= source->rows)
        ++*side;
    if (*side < 2)
        return SK_NODE_FAIL(source->inputs, err,
                            "a grid over %u inputs needs 2^%u rows; raise problem.rows, or set "
                            "problem.sampling to random",
                            inputs, inputs);
    *rows = (uint32_t)grid_points(*side, inputs, source->rows);
    if (*rows != source->rows)
        sk_note(listener, "a grid of %u points a side has %u rows, not %u", *side, *rows,
                source->rows);
    return SK_OK;
}

/* On a grid if it has a side, and otherwise at random. Inputs are float32, as programs see them. */
static void place_row(double *row, uint32_t number, const range *ranges, uint32_t inputs,
                      uint32_t side, uint64_t seed) {
    sk_random random = sk_random_at(seed, 0, 0, number, SK_DRAW_SAMPLE);
    for (uint32_t i = inputs; i-- > 0;) {
        double along = (double)sk_random_unit(&random);
        if (side) {
            along = (double)(number % side) / (side - 1);
            number /= side;
        }
        row[i] = (double)(float)(ranges[i].ends[0] * (1 - along) + ranges[i].ends[1] * along);
    }
}

static sk_status refuse_row(const sk_source *source, const char *const *names, const double *row,
                            sk_error *err) {
    SK_SCOPED(sk_text) where = {0};
    for (uint32_t i = 0; i < source->inputs->count; i++)
        sk_text_add(&where, "%s%s = %g", i ? ", " : "", names[i], row[i]);
    return SK_NODE_FAIL(
        source->formula, err,
        "has no value within float32 at %.600s; narrow the ranges in problem.inputs",
        sk_text_get(&where));
}

typedef struct {
    const sk_source *source;
    range *ranges;
    uint32_t side;
    sk_expression formula;
    double *stack;
} generator;

static sk_status make_row(sk_table *table, bool *found, sk_error *err) {
    const generator *self = table->state;
    const uint32_t inputs = table->columns - 1;
    double *row = table->numbers;
    *found = true;
    place_row(row, (uint32_t)table->row, self->ranges, inputs, self->side,
              self->source->split_seed);
    row[inputs] = sk_formula_value(self->formula, row, self->stack);
    return fabs(row[inputs]) <= (double)FLT_MAX ? SK_OK
                                                : refuse_row(self->source, table->names, row, err);
}

sk_status sk_generated_open(sk_table *table, const sk_source *source, const sk_listener *listener,
                            sk_error *err) {
    static const sk_table_calls calls = {.read = make_row};
    *table = (sk_table){.path = "problem.formula",
                        .counted = true,
                        .all_numbers = true,
                        .calls = &calls,
                        .listener = listener};
    generator *self = table->state = SK_TRY_NEW(&table->arena, generator, 1, err);
    range *ranges = SK_TRY_NEW(&table->arena, range, source->inputs->count, err);
    const char **names = SK_TRY_NEW(&table->arena, const char *, source->inputs->count + 1, err);
    *self = (generator){.source = source, .ranges = ranges};
    uint32_t inputs = 0, rows = source->rows;
    SK_EACH_CHILD (input, source->inputs) {
        if (!*input->key)
            return SK_NODE_FAIL(source->inputs, err, "an input needs a name");
        SK_TRY(sk_node_range(input, ranges[inputs].ends, err));
        names[inputs++] = input->key;
    }
    const sk_status parsed =
        sk_expression_parse(&self->formula, &table->arena, source->formula->text,
                            &(sk_vocabulary){names, .name_count = inputs}, err);
    if (parsed != SK_OK) {
        sk_node_locate(source->formula, err);
        return parsed;
    }
    self->stack = SK_TRY_NEW(&table->arena, double, self->formula.count, err);
    if (source->sampling == SK_SAMPLING_GRID)
        SK_TRY(size_grid(source, &self->side, &rows, listener, err));
    table->rows = rows;
    /* The target is named by the formula, which may be no more than an input's name. */
    names[inputs] = "";
    SK_TRY(sk_table_name_columns(table, names, inputs + 1, err));
    table->names[inputs] = source->formula->text;
    return SK_OK;
}
