/* The units of a form's constants. Each sum and each function is a linear equation in the
 * constants' dimensions, so a constant that occurs twice has one unit. A number that is not a
 * simple one, such as 9.81, may have any unit, and so may a logarithm or a fitted power of a
 * quantity that has one. */
#include "base/dimensions.h"
#include "model/description.h"
#include "problems/form/form.h"

/* The unknowns are the constants, and then such free parts. The last serves for any more. */
enum { UNKNOWNS = 2 * SK_MOST_CONSTANTS };

/* The product of a unit and powers of the unknowns. */
typedef struct {
    sk_unit known;
    double powers[UNKNOWNS];
} dimension;

typedef struct {
    const sk_form_problem *problem;
    const sk_column_units *units;
    dimension *solved; /* for each unknown: one that must be pure, and has it to the power 1 or 0 */
    uint32_t unknowns;
    sk_arena *arena;
    sk_error *err;
} analysis;

static void multiply(dimension *self, const dimension *by, double power) {
    sk_unit_multiply(&self->known, &by->known, power);
    for (uint32_t i = 0; i < UNKNOWNS; i++)
        self->powers[i] += power * by->powers[i];
}

static void make_unknown(dimension *self, uint32_t unknown) {
    *self = (dimension){.known = SK_PURE_NUMBER};
    self->powers[SK_MIN(unknown, UNKNOWNS - 1u)] = 1;
}

/* Makes a dimension pure if the unknowns can, and says so. If not, it is left as its unit. */
static bool make_pure(const analysis *self, dimension *given) {
    uint32_t pivot = UNKNOWNS;
    for (uint32_t i = 0; i < UNKNOWNS; i++)
        if (given->powers[i] != 0 && self->solved[i].powers[i] != 0)
            multiply(given, &self->solved[i], -given->powers[i]);
    for (uint32_t i = 0; i < UNKNOWNS; i++)
        pivot = fabs(given->powers[i]) > 1e-9 ? i : pivot;
    if (pivot >= UNKNOWNS - 1)
        return pivot < UNKNOWNS || sk_unit_is_one(&given->known);
    dimension *row = &self->solved[pivot];
    *row = (dimension){.known = SK_PURE_NUMBER};
    multiply(row, given, 1 / given->powers[pivot]);
    for (uint32_t i = 0; i < UNKNOWNS; i++)
        if (i != pivot && self->solved[i].powers[pivot] != 0)
            multiply(&self->solved[i], row, -self->solved[i].powers[pivot]);
    return true;
}

static sk_status refuse(const analysis *self, const sk_term *last, const char *fault,
                        const sk_unit *unit) {
    const sk_schema *schema = &self->problem->table.columns.schema;
    const uint32_t inputs = schema->input_count + 1;
    const char **names =
        SK_TRY_NEW(self->arena, const char *, inputs + SK_MOST_CONSTANTS, self->err);
    memcpy(names, schema->names, inputs * sizeof *names);
    memcpy(names + inputs, self->problem->names, sizeof self->problem->names);
    sk_expression part = sk_subtree_of(last);
    SK_TRY(sk_substitute(&part, 0, NULL, 0, self->arena, self->err));
    for (sk_term *term = part.terms; term < part.terms + part.count; term++)
        if (term->kind == SK_TERM_NAME && term->index >= SK_FIRST_CONSTANT)
            term->index = term->index == SK_THE_TARGET ? inputs - 1
                                                       : term->index - SK_FIRST_CONSTANT + inputs;
    SK_SCOPED(sk_text) text = {0};
    sk_write_expression(&text, &part, names, NULL, &sk_plain_notation);
    sk_text_add(&text, " %s ", fault);
    sk_unit_write(&text, unit, self->units->own);
    return SK_NODE_FAIL(self->problem->form, self->err, "does not fit problem.units: %s",
                        sk_text_get(&text));
}

/* The 2 of t - 2 is a time, but the 1 of 1 + x asks for a pure number. */
static bool takes_any_unit(const sk_term *summand) {
    return summand->kind == SK_TERM_NUMBER && fabs(summand->number) != 1;
}

static sk_status analyse(analysis *self, const sk_term *last, dimension *out);

static sk_status analyse_call(analysis *self, const sk_term *call, dimension *out) {
    const uint32_t function = call->index;
    const bool is_plain_power = function == SK_POW && call[-1].kind == SK_TERM_NUMBER;
    const double power = is_plain_power ? call[-1].number : (double)sk_unit_power(function);
    dimension *a = SK_TRY_NEW(self->arena, dimension, 2, self->err), *b = a + 1;
    SK_TRY(analyse(self, sk_operand_of(call, 0), a));
    if (sk_term_arity(call) == 2 && !is_plain_power)
        SK_TRY(analyse(self, call - 1, b));
    if (function == SK_MUL || function == SK_DIV || function == SK_PDIV) {
        *out = *a;
        multiply(out, b, function == SK_MUL ? 1 : -1);
    } else if (sk_joins_like_terms(function)) {
        const bool first_adapts = takes_any_unit(sk_operand_of(call, 0));
        *out = first_adapts ? *b : *a;
        multiply(a, b, -1);
        if (!make_pure(self, a) && !first_adapts && !takes_any_unit(call - 1))
            return refuse(self, call, "has terms that differ by the unit", &a->known);
    } else if (power != 0) {
        multiply(out, a, power);
    } else if (function == SK_POW && !is_plain_power && !make_pure(self, b)) {
        return refuse(self, call, "has an exponent with the unit", &b->known);
    } else if (!make_pure(self, a)) {
        if (function != SK_POW && function != SK_LOG && function != SK_LOG2)
            return refuse(self, call, "needs a pure number, and gets", &a->known);
        if (function == SK_POW)
            make_unknown(out, self->unknowns++);
    }
    return SK_OK;
}

static sk_status analyse(analysis *self, const sk_term *last, dimension *out) {
    *out = (dimension){.known = SK_PURE_NUMBER};
    if (last->kind == SK_TERM_FUNCTION)
        return analyse_call(self, last, out);
    if (last->kind == SK_TERM_NUMBER) {
        if (last->number == 0 || (!sk_is_exact_number(last->number) && last->number != M_LN10))
            make_unknown(out, self->unknowns++);
    } else if (last->index == SK_THE_TARGET) {
        multiply(out, &(dimension){.known = *self->units->target}, 1);
    } else if (last->index >= SK_FIRST_CONSTANT) {
        make_unknown(out, last->index - SK_FIRST_CONSTANT);
    } else {
        multiply(out, &(dimension){.known = *self->units->inputs[last->index]}, 1);
    }
    return SK_OK;
}

sk_status sk_form_find_units(sk_form_problem *problem, sk_arena *arena, sk_error *err) {
    SK_SCOPED(sk_arena) scratch = {0};
    const sk_term *right = problem->right.terms + problem->right.count - 1;
    dimension *sides = SK_TRY_NEW(&scratch, dimension, 2 + UNKNOWNS, err);
    analysis self = {problem,   problem->table.constraints.column_units,
                     sides + 2, SK_MOST_CONSTANTS,
                     &scratch,  err};
    SK_TRY(analyse(&self, problem->left.terms + problem->left.count - 1, &sides[0]));
    SK_TRY(analyse(&self, right, &sides[1]));
    multiply(&sides[1], &sides[0], -1);
    if (!make_pure(&self, &sides[1]))
        return refuse(&self, right, "differs from what it is to equal by the unit",
                      &sides[1].known);
    for (uint32_t c = 0; c < problem->skeleton.shape.named; c++) {
        bool is_known = self.solved[c].powers[c] != 0;
        for (uint32_t i = 0; i < UNKNOWNS; i++)
            is_known &= i == c || fabs(self.solved[c].powers[i]) < 1e-9;
        if (!is_known)
            continue;
        sk_unit unit = SK_PURE_NUMBER;
        sk_text text = {0};
        sk_unit_multiply(&unit, &self.solved[c].known, -1);
        sk_unit_write(&text, sk_unit_is_one(&unit) ? &SK_PURE_NUMBER : &unit, self.units->own);
        problem->units[c] = SK_TRY_ALLOC(sk_text_keep(&text, arena), err);
    }
    return SK_OK;
}
