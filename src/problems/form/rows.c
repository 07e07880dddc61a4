/* The rows that a form is fitted to, and its nodes and columns on them. */
#include "problems/form/form.h"

/* The search looks at no more than these. The answer is then fitted to all. */
enum { SEARCHED_GROUPS = 12, SEARCHED_ROWS = 1024, SEARCHED_ROWS_WITH_PARTS = 256 };

/* A sample has at least so many rows of each group, if the group has them. */
enum { FEWEST_OF_GROUP = 32 };

static bool says_group(const sk_form_problem *self, uint32_t input) {
    return self->groups && input - self->first_level < self->group_count;
}

/* Fills in the groups and their starts, and lists the rows. */
static sk_status choose_rows(const sk_form_problem *self, uint32_t most_rows, sk_arena *arena,
                             sk_form_rows *rows, uint32_t *chosen, sk_error *err) {
    const uint32_t all = self->table.columns.train.rows, count = rows->fitted.groups;
    uint32_t *groups = SK_TRY_NEW(arena, uint32_t, count, err),
             *starts = SK_TRY_NEW(arena, uint32_t, count + 1, err);
    for (uint32_t g = 0; g < count; g++) {
        uint32_t *own = chosen + starts[g], size = 0;
        groups[g] = g * self->group_count / count;
        for (uint32_t row = 0; row < all; row++)
            if (self->row_groups[row] == groups[g])
                own[size++] = row;
        const bool takes_all = most_rows >= all;
        const uint32_t taken =
            takes_all ? size : SK_MIN(size, SK_MAX(most_rows / count, (uint32_t)FEWEST_OF_GROUP));
        for (uint32_t i = 0; i < taken; i++)
            own[i] = own[sk_sampled_row(&(sk_row_set){.rows = size}, i, taken)];
        starts[g + 1] = starts[g] + taken;
    }
    rows->groups = groups;
    rows->fitted.starts = starts;
    rows->fitted.count = starts[count];
    return SK_OK;
}

/* The formula may read the inputs, and so many names after them. */
static sk_status evaluate(const sk_form_problem *self, sk_expression formula,
                          const sk_form_rows *rows, uint32_t more, double *values, sk_error *err) {
    return sk_listing_evaluate(&(sk_listing){.value = formula}, NULL, rows->inputs,
                               self->table.columns.schema.input_count + more, rows->fitted.count,
                               values, err);
}

/* Gives the left side's values. Under the log loss, both sides are fitted as their logarithms. */
static sk_status find_wanted(const sk_form_problem *self, const sk_form_rows *rows, double *wanted,
                             sk_arena *arena, sk_error *err) {
    const sk_schema *schema = &self->table.columns.schema;
    const double *target = rows->inputs[schema->input_count];
    sk_expression left = self->left;
    SK_TRY(sk_substitute_terms(&left, SK_THE_TARGET,
                               &(sk_term){SK_TERM_NAME, schema->input_count, 0}, 1, arena, err));
    SK_TRY(evaluate(self, left, rows, 1, wanted, err));
    for (uint32_t i = 0; i < rows->fitted.count; i++) {
        wanted[i] = left.count == 1 ? sk_searched_target(&self->table, wanted[i]) : wanted[i];
        if (!isfinite(wanted[i]))
            return SK_NODE_FAIL(self->form, err, "the left side has no value where %.80s is %g",
                                schema->names[schema->input_count], target[i]);
    }
    return SK_OK;
}

/* Relative errors are squares with weights. So, nearly, is Poisson's deviance, which the constants
 * are fitted under at the end. */
static void weigh(const sk_form_problem *self, const uint32_t *chosen, sk_form_rows *rows,
                  double *roots) {
    const sk_columns *columns = &self->table.columns;
    const uint32_t count = rows->fitted.count;
    double variance = 0;
    for (uint32_t i = 0; i < count; i++) {
        rows->weight += roots[i] = sk_row_weight(&columns->train, chosen[i]);
        variance += 1 / roots[i] / count;
    }
    for (uint32_t i = 0; i < count; i++) {
        const double wanted = rows->fitted.wanted[i];
        roots[i] = sqrt(roots[i] / rows->weight);
        roots[i] /= self->table.named_loss == SK_RELATIVE  ? fabs(wanted)
                    : self->table.named_loss == SK_POISSON ? sqrt(wanted + 1)
                                                           : 1;
    }
    rows->usual_sigma = sqrt(variance);
}

/* Errors below `exact` times the spread are as good as none. */
static sk_price price_of(const sk_fitted_rows *rows, double exact) {
    double weight = 0, sum = 0, squares = 0, spread = 0;
    for (uint32_t i = 0; i < rows->count; i++) {
        const double own = rows->root_weights[i] * rows->root_weights[i];
        weight += own;
        sum += own * rows->wanted[i];
        squares += own * rows->wanted[i] * rows->wanted[i];
    }
    for (uint32_t i = 0; i < rows->count; i++) {
        const double distance = rows->root_weights[i] * (rows->wanted[i] - sum / weight);
        spread += distance * distance;
    }
    return (sk_price){2.0 / rows->count, .floor = exact * exact * spread + 1e-26 * squares + 1e-300,
                      .rows = rows->count, .null = spread};
}

sk_status sk_form_take_rows(const sk_form_problem *self, uint32_t most_groups, uint32_t most_rows,
                            sk_arena *arena, sk_form_rows *rows, sk_error *err) {
    SK_SCOPED(sk_arena) scratch = {0};
    const sk_columns *columns = &self->table.columns;
    const uint32_t inputs = columns->schema.input_count;
    uint32_t *chosen = SK_TRY_NEW(&scratch, uint32_t, columns->train.rows, err);
    *rows = (sk_form_rows){{.groups = SK_MIN(self->group_count, most_groups)},
                           .inputs = SK_TRY_NEW(arena, const double *, inputs + 1, err)};
    SK_TRY(choose_rows(self, most_rows, arena, rows, chosen, err));
    for (uint32_t input = 0; input <= inputs; input++) {
        if (says_group(self, input))
            continue;
        double *values = SK_TRY_NEW(arena, double, rows->fitted.count, err);
        for (uint32_t i = 0; i < rows->fitted.count; i++)
            values[i] = input < inputs ? sk_row_input(columns, &columns->train, input, chosen[i])
                                       : columns->train.target[chosen[i]];
        rows->inputs[input] = values;
    }
    double *wanted = SK_TRY_NEW(arena, double, rows->fitted.count, err),
           *roots = SK_TRY_NEW(arena, double, rows->fitted.count, err);
    rows->fitted.wanted = wanted;
    rows->fitted.root_weights = roots;
    SK_TRY(find_wanted(self, rows, wanted, arena, err));
    weigh(self, chosen, rows, roots);
    /* A table seldom has more than six digits, and a part must not be bent to fit their rounding.
     */
    rows->price = price_of(&rows->fitted, self->call_count ? 3e-6 : 1e-8);
    return SK_OK;
}

typedef struct {
    const sk_form_problem *problem;
    sk_compiled_form *out;
    sk_expression *columns;
} compiler;

static void compile_subtree(const compiler *self, const sk_term *last) {
    const sk_expression subtree = sk_subtree_of(last);
    sk_compiled_form *out = self->out;
    sk_formula_node node = {last->index, .number = last->number};
    if (last->kind == SK_TERM_NUMBER) {
        node.kind = SK_NODE_NUMBER;
    } else if (!sk_is_fitted_subtree(last)) {
        node = (sk_formula_node){SK_NODE_COLUMN, .index = out->column_count};
        self->columns[out->column_count++] = subtree;
    } else if (last->kind == SK_TERM_FUNCTION) {
        for (uint32_t i = 0; i < sk_term_arity(last); i++)
            compile_subtree(self, sk_operand_of(last, i));
    } else if (last->index < SK_FIRST_CALL) {
        node = (sk_formula_node){SK_NODE_CONSTANT, .index = last->index - SK_FIRST_CONSTANT};
    } else {
        const uint32_t index = last->index - SK_FIRST_CALL;
        const sk_written_call *call = &self->problem->calls[index];
        node = (sk_formula_node){SK_NODE_PART, self->problem->part_of[index],
                                 .first = out->column_count};
        for (uint32_t i = 0; i < call->count; i++)
            self->columns[out->column_count++] = call->arguments[i];
    }
    out->nodes[out->size++] = node;
}

sk_status sk_form_compile(const sk_form_problem *self, sk_expression formula,
                          const sk_form_rows *rows, sk_arena *arena, sk_compiled_form *out,
                          sk_error *err) {
    size_t most = formula.count;
    for (uint32_t i = 0; i < self->call_count; i++)
        most += self->calls[i].count;
    *out = (sk_compiled_form){.nodes = SK_TRY_NEW(arena, sk_formula_node, formula.count + 1, err)};
    const compiler with = {self, out, SK_TRY_NEW(arena, sk_expression, most, err)};
    compile_subtree(&with, formula.terms + formula.count - 1);
    if (self->table.named_loss == SK_LOGARITHMIC && self->left.count == 1)
        out->nodes[out->size++] = (sk_formula_node){.kind = SK_LOG};
    const size_t count = rows->fitted.count;
    out->columns = SK_TRY_NEW(arena, double, count * out->column_count, err);
    for (uint32_t i = 0; i < out->column_count; i++)
        SK_TRY(evaluate(self, with.columns[i], rows, 0, out->columns + i * count, err));
    return SK_OK;
}

/* Narrows all the columns, so that a part's arguments have the same numbers as cases. */
static sk_status bind_arguments(sk_skeleton *skeleton, sk_arena *arena, sk_error *err) {
    const uint32_t rows = skeleton->rows.count;
    sk_cases *cases = &skeleton->arguments;
    *cases = (sk_cases){NULL, skeleton->columns, rows, .blocks = SK_DIVIDE_UP(rows, SK_BLOCK_ROWS)};
    cases->columns = SK_TRY_NEW(arena, float, sk_cases_words(cases), err);
    sk_range *ranges = SK_TRY_NEW(arena, sk_range, cases->inputs, err);
    cases->ranges = ranges;
    for (uint32_t i = 0; i < cases->inputs; i++) {
        float *column = (float *)sk_cases_column(cases, i, 0);
        ranges[i] = (sk_range){INFINITY, -INFINITY};
        for (uint32_t row = 0; row < rows; row++) {
            column[row] = (float)skeleton->rows.columns[(size_t)i * rows + row];
            ranges[i] =
                (sk_range){SK_MIN(ranges[i].low, column[row]), SK_MAX(ranges[i].high, column[row])};
        }
    }
    for (const sk_formula_node *node = skeleton->nodes + skeleton->size; node-- > skeleton->nodes;)
        if (node->kind == SK_NODE_PART)
            skeleton->shape.first_input[node->index] = node->first;
    return SK_OK;
}

sk_status sk_form_bind_rows(sk_form_problem *self, sk_arena *arena, sk_error *err) {
    const sk_row_set *train = &self->table.columns.train;
    sk_skeleton *skeleton = &self->skeleton;
    self->row_groups = SK_TRY_NEW(arena, uint32_t, train->rows, err);
    for (uint32_t group = 1; group < self->group_count; group++)
        for (uint32_t row = 0; row < train->rows; row++)
            if (sk_set_column(train, self->first_level + group)[row] == 1)
                self->row_groups[row] = group;
    const uint32_t usual = self->call_count ? SEARCHED_ROWS_WITH_PARTS : SEARCHED_ROWS;
    sk_compiled_form compiled;
    SK_TRY(sk_form_take_rows(self, SEARCHED_GROUPS, self->table.sample ? self->table.sample : usual,
                             arena, &self->searched, err));
    SK_TRY(sk_form_compile(self, self->right, &self->searched, arena, &compiled, err));
    skeleton->shape.groups = self->searched.fitted.groups;
    *skeleton = (sk_skeleton){skeleton->shape,
                              compiled.nodes,
                              compiled.size,
                              self->call_count,
                              self->rules,
                              self->searched.fitted,
                              .columns = compiled.column_count};
    skeleton->rows.columns = compiled.columns;
    return bind_arguments(skeleton, arena, err);
}
