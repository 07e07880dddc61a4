/* Whether the training rows plainly contradict the job's shape. */
#include "problems/regression/table_problem.h"

/* A slope counts if it is so many standard errors against the shape, and accounts for this share of
 * the target's variance. */
static const double least_errors = 5, least_share = 0.01;

typedef struct {
    const sk_table_problem *problem;
    sk_expression formula;
    sk_sample sample;
    double *level, *outputs; /* room for a number on each row */
    double squares;          /* of the target about its mean */
} inspector;

/* How much of the target's variance the rows of a window explain by a slope against the shape. The
 * other inputs' effects are taken out with the formula, at the middle of the window. For two
 * classes, the target is 0 or 1, and the formula's log-odds become its chance. */
static sk_status share_against(const inspector *self, uint32_t input, sk_extent window,
                               double *share, sk_error *err) {
    const double **inputs = (const double **)self->sample.inputs, *values = inputs[input];
    const double middle = window.least / 2 + window.greatest / 2;
    for (size_t row = 0; row < self->sample.rows; row++)
        self->level[row] = middle;
    inputs[input] = self->level;
    const sk_status status = sk_sample_outputs(&self->sample, self->formula, self->outputs, err);
    inputs[input] = values;
    for (size_t row = 0; self->problem->columns.schema.class_count && row < self->sample.rows;
         row++)
        self->outputs[row] = 1 / (1 + sk_precise_apply(SK_EXP, -self->outputs[row], 0));
    double rows = 0, weight = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0;
    for (size_t row = 0; row < self->sample.rows; row++) {
        const double w = self->sample.weights[row], along = values[row] - middle,
                     rest = self->sample.wanted[row] - self->outputs[row];
        if (values[row] < window.least || values[row] > window.greatest || w == 0)
            continue;
        rows++;
        weight += w;
        x += w * along, y += w * rest;
        xx += w * along * along, xy += w * along * rest, yy += w * rest * rest;
    }
    xx -= x * x / weight, xy -= x * y / weight, yy -= y * y / weight;
    const double explained = xy * xy / xx;
    const bool is_clear =
        rows >= 5 && explained * (rows - 2) > least_errors * least_errors * (yy - explained);
    const int32_t direction = self->problem->constraints.formula_shape->directions[input];
    *share = is_clear && xy * direction < 0 ? explained / self->squares : 0;
    return status;
}

/* Looks at the whole range, and at overlapping halves and quarters of it. */
static sk_status inspect_input(const inspector *self, uint32_t input, sk_text *out, sk_error *err) {
    const sk_schema *schema = &self->problem->columns.schema;
    const sk_extent whole = schema->extents[input];
    const bool rises = self->problem->constraints.formula_shape->directions[input] > 0;
    sk_extent worst = whole;
    double most = least_share;
    for (int parts = 1; parts <= 4; parts *= 2)
        for (int step = 0; step < 2 * parts - 1; step++) {
            const double half = (whole.greatest - whole.least) / (2 * parts);
            const sk_extent window = {whole.least + step * half,
                                      whole.greatest - (2 * parts - 2 - step) * half};
            double share;
            SK_TRY(share_against(self, input, window, &share, err));
            worst = share > most ? window : worst;
            most = SK_MAX(most, share);
        }
    if (most <= least_share)
        return SK_OK;
    sk_text_add(out, "%s", out->length ? "; " : "");
    if (schema->class_count)
        sk_text_add(out, "the chance of %.40s", schema->classes[1]);
    else
        sk_text_add(out, "%.40s", schema->names[schema->input_count]);
    sk_text_add(out, " %s as %.40s goes from %.3g to %.3g", rises ? "falls" : "rises",
                schema->names[input], worst.least, worst.greatest);
    return SK_OK;
}

/* Noise may take a small value below 0, but then seldom further than it takes others above. */
static void inspect_sign(const inspector *self, sk_text *out) {
    const sk_schema *schema = &self->problem->columns.schema;
    double negative = 0, below = 0, above = 0, least = 0;
    for (size_t row = 0; row < self->sample.rows; row++) {
        const double wanted = self->sample.wanted[row], error = wanted - self->outputs[row];
        negative += wanted < 0;
        least = SK_MIN(least, wanted);
        below += wanted < 0 ? wanted * wanted : 0;
        above += error > 0 ? error * error : 0;
    }
    if (below > 2 * above && below > least_share * self->squares)
        sk_text_add(out, "%.40s is negative on %.3g%% of the rows, down to %.3g",
                    schema->names[schema->input_count], 100 * negative / (double)self->sample.rows,
                    least);
}

sk_status sk_find_contradiction(const sk_table_problem *problem, const sk_style *style,
                                sk_expression formula, sk_arena *arena, const char **warning,
                                sk_error *err) {
    SK_SCOPED(sk_arena) scratch = {0};
    SK_SCOPED(sk_text) found = {0};
    const sk_formula_shape *shape = problem->constraints.formula_shape;
    const uint32_t inputs = problem->columns.schema.input_count;
    inspector self = {.problem = problem, .formula = formula};
    if (!shape)
        return SK_OK;
    sk_expression read = {SK_TRY_NEW(&scratch, sk_term, (size_t)formula.count + inputs, err),
                          formula.count};
    memcpy(read.terms, formula.terms, formula.count * sizeof *read.terms);
    for (uint32_t input = 0; input < inputs; input++)
        if (shape->directions[input])
            read.terms[read.count++] = (sk_term){SK_TERM_NAME, input, 0};
    SK_TRY(sk_take_sample(problem, style, read, SK_MOST_POLISHED, &scratch, &self.sample, err));
    self.level = SK_TRY_NEW(&scratch, double, self.sample.rows, err);
    self.outputs = SK_TRY_NEW(&scratch, double, self.sample.rows, err);
    double weight = 0, mean = 0;
    for (size_t row = 0; row < self.sample.rows; row++) {
        const double w = self.sample.weights[row], step = self.sample.wanted[row] - mean;
        weight += w;
        mean += w > 0 ? w / weight * step : 0;
        self.squares += w * step * (self.sample.wanted[row] - mean);
    }
    SK_TRY(sk_sample_outputs(&self.sample, formula, self.outputs, err));
    if (shape->is_positive)
        inspect_sign(&self, &found);
    for (uint32_t input = 0; input < inputs; input++)
        if (shape->directions[input])
            SK_TRY(inspect_input(&self, input, &found, err));
    if (found.length)
        *warning = SK_TRY_ALLOC(sk_arena_format(arena,
                                                "the data contradicts problem.shape: %s. The "
                                                "formulas keep the shape, and so fit badly there",
                                                sk_text_get(&found)),
                                err);
    return SK_OK;
}
