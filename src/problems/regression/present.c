/* Makes a program into the model that is reported: polished as far as the job's constraints allow,
 * and measured. */
#include "model/description.h"
#include "model/simplify.h"
#include "problems/regression/table_problem.h"

/* The models of a front are measured on no more cases than this. */
enum { MOST_COMPARED = 1 << 16 };

/* What a formula must gain on a rounder one, to be preferred. */
enum { DIGITS_NATS = 4 };

static sk_status copy(sk_expression *formula, sk_arena *arena, sk_error *err) {
    return sk_scale_names(formula, NULL, 0, false, arena, err);
}

/* A copy of a formula in which the inputs that name classes say class `k`. */
static sk_status for_class(const sk_schema *schema, sk_expression *formula, uint32_t k,
                           sk_arena *arena, sk_error *err) {
    const uint32_t inputs = schema->input_count,
                   classes = schema->class_count > 2 ? schema->class_count : 0;
    SK_TRY(copy(formula, arena, err));
    for (sk_term *term = formula->terms; term < formula->terms + formula->count; term++)
        if (term->kind == SK_TERM_NAME && term->index >= inputs + classes)
            term->index -= classes;
        else if (term->kind == SK_TERM_NAME && term->index >= inputs)
            *term = (sk_term){SK_TERM_NUMBER, 0, term->index == inputs + k};
    return SK_OK;
}

/* Adding 0.1 and 0.2 gives digits that neither had. */
static void drop_noise(sk_expression *formula) {
    for (sk_term *term = formula->terms; term < formula->terms + formula->count; term++)
        if (term->kind == SK_TERM_NUMBER && !sk_is_exact_number(term->number))
            term->number = sk_with_digits(term->number, 9);
}

static sk_status make_model(const sk_schema *schema, const sk_style *style, sk_listing program,
                            sk_arena *arena, sk_model *model, sk_error *err) {
    const uint32_t listings = sk_model_listings(schema);
    *model = (sk_model){schema, style->functions, SK_TRY_NEW(arena, sk_listing, listings, err)};
    for (uint32_t k = 0; k < listings; k++) {
        sk_listing *self = &model->listings[k];
        *self = program;
        self->steps = SK_TRY_NEW(arena, sk_expression, program.step_count, err);
        for (uint32_t step = 0; step < program.step_count; step++) {
            self->steps[step] = program.steps[step];
            SK_TRY(for_class(schema, &self->steps[step], k, arena, err));
        }
        SK_TRY(for_class(schema, &self->value, k, arena, err));
        if (listings > 1 && program.step_count == 0) {
            sk_simplify(&self->value, style->allowed);
            drop_noise(&self->value);
        }
    }
    return SK_OK;
}

/* What a model is being made of, and with. */
typedef struct {
    const sk_table_problem *problem;
    const sk_style *style;
    sk_arena *arena;
    sk_error *err;
} presenter;

static sk_status measure(const presenter *self, sk_listing program, sk_model *model,
                         sk_solution *solution) {
    const sk_columns *columns = &self->problem->columns;
    sk_measurement found;
    SK_TRY(make_model(&columns->schema, self->style, program, self->arena, model, self->err));
    SK_TRY(
        sk_measure_model(self->problem, model, &columns->train, MOST_COMPARED, &found, self->err));
    solution->fitness = found.fitness;
    return SK_OK;
}

/* Turns each power of a fitted base, pow(b, t), into exp(k * t), since the rate is what people
 * quote. The formula needs room for a term more for each. Says whether there were any. */
static bool write_rates(sk_expression *formula) {
    const uint32_t count = formula->count;
    for (uint32_t at = 0; at < formula->count; at++) {
        sk_term *call = formula->terms + at;
        if (call->kind != SK_TERM_FUNCTION || call->index != SK_POW)
            continue;
        sk_term *base = (sk_term *)sk_operand_of(call, 0);
        if (base->kind != SK_TERM_NUMBER || !(base->number > 0) || base->number == 10 ||
            sk_is_exact_number(base->number))
            continue;
        base->number = sk_precise_apply(SK_LOG, base->number, 0);
        memmove(call + 1, call, (formula->count++ - at) * sizeof *call);
        call[0].index = SK_MUL;
        call[1].index = SK_EXP;
    }
    return formula->count > count;
}

/* The reverse, where the base would be near 2, 1/2 or 10, so that polishing may make it exact. */
static bool write_bases(sk_expression *formula) {
    const uint32_t count = formula->count;
    for (uint32_t at = 3; at < formula->count; at++) {
        sk_term *call = formula->terms + at;
        if (call->kind != SK_TERM_FUNCTION || call->index != SK_EXP ||
            call[-1].kind != SK_TERM_FUNCTION || call[-1].index != SK_MUL)
            continue;
        sk_term *rate = (sk_term *)sk_operand_of(call - 1, 0);
        const double base = sk_precise_apply(SK_EXP, rate->number, 0);
        if (rate->kind != SK_TERM_NUMBER ||
            SK_MIN(SK_MIN(fabs(base / 2 - 1), fabs(2 * base - 1)), fabs(base / 10 - 1)) > 0.03)
            continue;
        rate->number = base;
        call[-1].index = SK_POW;
        memmove(call, call + 1, (--formula->count - at--) * sizeof *call);
    }
    return formula->count < count;
}

typedef enum { REFIT, SNAP, SIMPLIFY, KEEP } treatment;

/* Polishing may take out a factor near 1 that has a unit. This puts it back, and lets it find its
 * value again if that is worth its digits; it starts beside 1, since an exact number would be left
 * alone. */
static sk_status restore_unit_factors(const presenter *self, sk_expression *formula, bool refits) {
    const sk_column_units *units = self->problem->constraints.column_units;
    sk_expression refitted = *formula;
    sk_sample sample;
    if (sk_keeps_units(units, *formula))
        return SK_OK;
    SK_TRY(sk_insert_unit_factors(units, formula, 1, self->arena, self->err));
    if (!refits)
        return SK_OK;
    SK_TRY(sk_insert_unit_factors(units, &refitted, 1.0000001, self->arena, self->err));
    SK_TRY(sk_take_sample(self->problem, self->style, refitted, SK_MOST_POLISHED, self->arena,
                          &sample, self->err));
    SK_TRY(sk_refit(&refitted, &sample, self->style->price, self->err));
    const double fitness = sk_sample_fitness(&sample, refitted);
    if (fitness + sk_worth_of(self->style->price, fitness, DIGITS_NATS) <
        sk_sample_fitness(&sample, *formula))
        *formula = refitted;
    return SK_OK;
}

/* Treats a copy of the formula, and measures its model. */
static sk_status treat(const presenter *self, sk_expression formula, treatment how, sk_model *model,
                       sk_solution *solution) {
    const sk_style *style = self->style;
    sk_sample sample;
    SK_TRY(copy(&formula, self->arena, self->err));
    if (how == SIMPLIFY) {
        sk_simplify(&formula, style->allowed);
        drop_noise(&formula);
    } else if (how != KEEP) {
        SK_TRY(sk_take_sample(self->problem, style, formula, SK_MOST_POLISHED, self->arena, &sample,
                              self->err));
        SK_TRY(sk_polish(&formula, &sample, style->price, how == REFIT, style->allowed, self->err));
        if (how == REFIT && !style->limits && style->allowed >> SK_POW & 1 && write_bases(&formula))
            SK_TRY(sk_polish(&formula, &sample, style->price, true, style->allowed, self->err));
        if (how == REFIT && style->allowed >> SK_EXP & 1 && write_rates(&formula))
            SK_TRY(sk_polish(&formula, &sample, style->price, true, style->allowed, self->err));
    }
    SK_TRY(restore_unit_factors(self, &formula, how == REFIT));
    sk_tidy_signs(&formula);
    solution->formula = formula;
    solution->size = sk_formula_size(style->limits, formula);
    return measure(self, (sk_listing){.value = formula}, model, solution);
}

/* What suits a sample may serve the whole less well than what the search found. */
static sk_status polish(const presenter *self, sk_expression formula, sk_model *model,
                        sk_solution *solution) {
    const sk_columns *columns = &self->problem->columns;
    const treatment first = self->style->refit ? REFIT : SNAP;
    if (sk_sampled_rows(self->problem, &columns->train, SK_MOST_POLISHED) == columns->train.rows)
        return treat(self, formula, first, model, solution);
    SK_TRY(treat(self, formula, SIMPLIFY, model, solution));
    for (treatment how = first; how < SIMPLIFY; how++) {
        sk_model polished_model;
        sk_solution polished = *solution;
        SK_TRY(treat(self, formula, how, &polished_model, &polished));
        const double nats =
            DIGITS_NATS + 1.5 * (solution->size - SK_MIN(polished.size, solution->size));
        if (polished.fitness <=
            solution->fitness + sk_worth_of(self->style->price, solution->fitness, nats)) {
            *model = polished_model;
            *solution = polished;
            break;
        }
    }
    return SK_OK;
}

/* The best constant, which has every shape; if it must be positive and is not, a small one. */
static sk_status fall_back(const presenter *self, sk_model *model, sk_solution *solution) {
    const sk_extent target = self->problem->domain.target;
    sk_term number = {SK_TERM_NUMBER, 0, target.least / 2 + target.greatest / 2};
    SK_TRY(treat(self, (sk_expression){&number, 1}, REFIT, model, solution));
    if (sk_keeps_constraints(self->problem, self->style, solution->formula))
        return SK_OK;
    number.number = sk_with_digits(SK_MAX(-1e-6 * target.least, 1e-300), 1);
    return treat(self, (sk_expression){&number, 1}, KEEP, model, solution);
}

/* Fitting, rounding and simplifying may each break a constraint that the program kept. So this
 * gives the most finished formula that keeps them all. */
static sk_status polish_within_constraints(const presenter *self, sk_expression formula,
                                           sk_model *model, sk_solution *solution) {
    const sk_style *style = self->style;
    treatment how = !style->simplify ? KEEP : style->refit ? REFIT : SNAP;
    SK_TRY(how == KEEP ? treat(self, formula, how, model, solution)
                       : polish(self, formula, model, solution));
    while (!sk_keeps_constraints(self->problem, style, solution->formula)) {
        if (how == KEEP)
            return fall_back(self, model, solution);
        SK_TRY(treat(self, formula, ++how, model, solution));
    }
    return SK_OK;
}

/* The solution's text and formula go in `arena`. */
sk_status sk_table_present(const sk_problem *problem, const sk_style *style, sk_listing program,
                           sk_arena *arena, sk_solution *solution, sk_error *err) {
    SK_SCOPED(sk_arena) scratch = {0};
    const sk_table_problem *self = (const sk_table_problem *)problem;
    const presenter with = {self, style, &scratch, err};
    const sk_columns *columns = &self->columns;
    SK_TRY(sk_table_untranslate(self, style->simplify, &program, &scratch, err));
    sk_model model;
    if ((style->simplify || style->limits) && program.step_count == 0) {
        SK_TRY(polish_within_constraints(&with, program.value, &model, solution));
        SK_TRY(copy(&solution->formula, arena, err));
        SK_TRY(sk_appraise(self, style, arena, solution, err));
        SK_TRY(sk_table_name_constants(self, style, SK_MOST_POLISHED, arena, solution, err));
    } else if (problem->cases.sampler) {
        SK_TRY(measure(&with, program, &model, solution));
    } else {
        SK_TRY(make_model(&columns->schema, style, program, &scratch, &model, err));
    }
    return sk_model_text(&model, arena, &solution->text, err);
}

sk_status sk_table_refit(const sk_table_problem *self, const sk_style *style, sk_arena *arena,
                         sk_solution *solution, sk_error *err) {
    const sk_row_set *train = &self->columns.train;
    if (!style->refit || !solution->formula.count ||
        sk_sampled_rows(self, train, SK_MOST_POLISHED) == train->rows)
        return SK_OK;
    SK_SCOPED(sk_arena) scratch = {0};
    sk_expression formula = solution->formula;
    sk_sample sample;
    sk_model model;
    /* A step costs about this much for each case. */
    const double work = formula.count * (10 + formula.count / 20.0) +
                        (self->float64_loss.kind == SK_LOSS_SQUARED ? 50 : 300);
    SK_TRY(copy(&formula, arena, err));
    const double cases = 2e8 / work * style->share;
    SK_TRY(sk_take_sample(self, style, formula, cases, &scratch, &sample, err));
    SK_TRY(sk_refit(&formula, &sample, style->price, err));
    sk_tidy_signs(&formula);
    const bool gains =
        sk_sample_fitness(&sample, formula) < sk_sample_fitness(&sample, solution->formula) &&
        sk_keeps_constraints(self, style, formula);
    solution->formula = gains ? formula : solution->formula;
    SK_TRY(sk_table_name_constants(self, style, cases, arena, solution, err));
    if (!gains)
        return SK_OK;
    SK_TRY(make_model(&self->columns.schema, style, (sk_listing){.value = formula}, &scratch,
                      &model, err));
    return sk_model_text(&model, arena, &solution->text, err);
}
