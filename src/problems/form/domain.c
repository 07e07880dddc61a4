/* Refuses a form that can have no value on some row, whatever its constants are. */
#include "problems/form/form.h"

typedef struct {
    const sk_form_problem *problem;
    const sk_columns *columns;
    const double **inputs; /* on the training rows; NULL until one is needed */
    double *values;
    sk_arena *arena;
    sk_error *err;
} checker;

/* What a subtree's place asks of it. An infinity may do no harm, as in exp(-a * (1 / x)). */
typedef enum { A_NUMBER, FINITE, A_BASE } need;

static sk_status evaluate(const checker *self, sk_expression part) {
    const sk_row_set *train = &self->columns->train;
    for (const sk_term *term = part.terms; term < part.terms + part.count; term++) {
        if (term->kind != SK_TERM_NAME || self->inputs[term->index])
            continue;
        double *values = SK_TRY_NEW(self->arena, double, train->rows, self->err);
        for (uint32_t row = 0; row < train->rows; row++)
            values[row] = sk_row_input(self->columns, train, term->index, row);
        self->inputs[term->index] = values;
    }
    return sk_listing_evaluate(&(sk_listing){.value = part}, NULL, self->inputs,
                               self->columns->schema.input_count, train->rows, self->values,
                               self->err);
}

static sk_status refuse(const checker *self, sk_expression part, uint32_t row) {
    const sk_schema *schema = &self->columns->schema;
    SK_SCOPED(sk_text) text = {0};
    sk_write_expression(&text, &part, schema->names, NULL, &sk_plain_notation);
    sk_text_add(&text, "%s",
                isfinite(self->values[row]) ? " has a fitted exponent, but is negative"
                                            : " has no value");
    const char *joint = "where";
    for (uint32_t input = 0; input < schema->input_count; input++)
        if (sk_reads_name(part, input)) {
            sk_text_add(&text, " %s %.40s is %g", joint, schema->names[input],
                        self->inputs[input][row]);
            joint = "and";
        }
    return SK_NODE_FAIL(self->problem->form, self->err,
                        "%s; change the form, or leave such rows out", sk_text_get(&text));
}

static sk_status check_known(const checker *self, sk_expression part, need wanted) {
    SK_TRY(evaluate(self, part));
    for (uint32_t row = 0; row < self->columns->train.rows; row++) {
        const double value = self->values[row];
        if (isnan(value) || (wanted == FINITE && isinf(value)) || (wanted == A_BASE && value < 0))
            return refuse(self, part, row);
    }
    return SK_OK;
}

static need need_of(const sk_term *call, uint32_t operand, need of_call) {
    if (call->index == SK_POW && operand == 0 && sk_is_fitted_subtree(call - 1))
        return A_BASE;
    const bool keeps_infinity = call->index == SK_ADD || call->index == SK_SUB ||
                                call->index == SK_MUL || (call->index == SK_DIV && operand == 0);
    return of_call == FINITE && keeps_infinity ? FINITE : A_NUMBER;
}

static sk_status check(const checker *self, const sk_term *last, need wanted) {
    if (!sk_is_fitted_subtree(last))
        return check_known(self, sk_subtree_of(last), wanted);
    if (last->kind != SK_TERM_FUNCTION || last->index == SK_MINIMUM || last->index == SK_MAXIMUM)
        return SK_OK;
    for (uint32_t i = 0; i < sk_term_arity(last); i++)
        SK_TRY(check(self, sk_operand_of(last, i), need_of(last, i, wanted)));
    return SK_OK;
}

sk_status sk_form_check_domain(const sk_form_problem *problem, sk_error *err) {
    SK_SCOPED(sk_arena) scratch = {0};
    const sk_columns *columns = &problem->table.columns;
    const double **inputs = SK_TRY_NEW(&scratch, const double *, columns->schema.input_count, err);
    double *values = SK_TRY_NEW(&scratch, double, columns->train.rows, err);
    const checker self = {problem, columns, inputs, values, &scratch, err};
    return check(&self, problem->right.terms + problem->right.count - 1, FINITE);
}
