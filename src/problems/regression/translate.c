/* Between formulas in the user's units, and those of programs, which see scaled columns. */
#include "data/formula.h"
#include "model/simplify.h"
#include "problems/regression/table_problem.h"

static void combine(sk_expression *formula, double number, uint32_t function) {
    const bool adds = function <= SK_SUB;
    if (number == (adds ? 0 : 1))
        return;
    formula->terms[formula->count++] = (sk_term){SK_TERM_NUMBER, 0, adds ? fabs(number) : number};
    formula->terms[formula->count++] =
        (sk_term){SK_TERM_FUNCTION, adds && number < 0 ? SK_ADD + SK_SUB - function : function, 0};
}

static void scale_last(sk_expression *formula, sk_scaling scaling, bool inverse) {
    combine(formula, inverse ? scaling.scale : scaling.centre, inverse ? SK_MUL : SK_SUB);
    combine(formula, inverse ? scaling.centre : scaling.scale, inverse ? SK_ADD : SK_DIV);
}

sk_status sk_scale_names(sk_expression *formula, const sk_scaling *scalings, uint32_t count,
                         bool inverse, sk_arena *arena, sk_error *err) {
    const sk_expression given = *formula;
    *formula = (sk_expression){SK_TRY_NEW(arena, sk_term, 5 * (size_t)given.count + 5, err), 0};
    for (const sk_term *term = given.terms; term < given.terms + given.count; term++) {
        formula->terms[formula->count++] = *term;
        if (term->kind == SK_TERM_NAME && term->index < count)
            scale_last(formula, scalings[term->index], inverse);
    }
    return SK_OK;
}

sk_status sk_table_translate(const sk_problem *problem, const char *text,
                             const sk_definitions *functions, bool unscaled, sk_arena *arena,
                             sk_expression *formula, sk_error *err) {
    const sk_table_problem *self = (const sk_table_problem *)problem;
    const sk_columns *columns = &self->columns;
    const sk_vocabulary words = {columns->schema.names, columns->schema.input_count,
                                 .functions = functions};
    if (columns->schema.class_count > 2)
        return SK_FAIL(err, SK_BAD_INPUT, "with more than two classes, a model is not one formula");
    SK_TRY(sk_expression_parse(formula, arena, text, &words, err));
    SK_TRY(sk_scale_names(formula, columns->input_scalings, words.name_count, true, arena, err));
    if (self->named_loss == SK_LOGARITHMIC)
        formula->terms[formula->count++] = (sk_term){SK_TERM_FUNCTION, SK_LOG, 0};
    if (!unscaled)
        scale_last(formula, columns->scaling, false);
    sk_simplify(formula, 1 << SK_SQUARE);
    return SK_OK;
}

/* centre + scale * formula, which has room for that. */
static void unscale(sk_expression *formula, sk_scaling scaling) {
    const uint32_t functions[] = {SK_MUL, SK_ADD};
    const double numbers[] = {scaling.scale, scaling.centre};
    for (int i = 0; i < 2; i++)
        if (numbers[i] != 1 - i) {
            memmove(formula->terms + 1, formula->terms, formula->count++ * sizeof *formula->terms);
            formula->terms[0] = (sk_term){SK_TERM_NUMBER, 0, numbers[i]};
            formula->terms[formula->count++] = (sk_term){SK_TERM_FUNCTION, functions[i], 0};
        }
}

/* The same with no more nodes, if the formula ends with a scaling of its own. */
static bool absorb(const sk_expression *formula, sk_scaling scaling) {
    sk_term *end = formula->terms + formula->count;
    if (formula->count < 5 || end[-4].kind != SK_TERM_NUMBER || end[-2].kind != SK_TERM_NUMBER ||
        end[-3].kind != SK_TERM_FUNCTION || end[-3].index != SK_MUL || end[-1].index != SK_ADD)
        return false;
    end[-4].number *= scaling.scale;
    end[-2].number = scaling.centre + scaling.scale * end[-2].number;
    return true;
}

/* A copy of a program's formula in the user's inputs. The inputs that name classes stay. */
static sk_status in_users_units(const sk_columns *columns, sk_expression *formula, sk_arena *arena,
                                sk_error *err) {
    return sk_scale_names(formula, columns->input_scalings, columns->schema.input_count, false,
                          arena, err);
}

sk_status sk_table_untranslate(const sk_table_problem *self, bool absorbs, sk_listing *program,
                               sk_arena *arena, sk_error *err) {
    sk_expression *formula = &program->value;
    for (uint32_t step = 0; step < program->step_count; step++)
        SK_TRY(in_users_units(&self->columns, &program->steps[step], arena, err));
    SK_TRY(in_users_units(&self->columns, formula, arena, err));
    if (!absorbs || !absorb(formula, self->columns.scaling))
        unscale(formula, self->columns.scaling);
    if (self->named_loss == SK_LOGARITHMIC)
        formula->terms[formula->count++] = (sk_term){SK_TERM_FUNCTION, SK_EXP, 0};
    return SK_OK;
}
