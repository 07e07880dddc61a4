/* Between the formulas that programs are, and those that users read and write. */
#include "data/formula.h"
#include "model/simplify.h"
#include "problems/regression/table_problem.h"

/* Polishing looks at no more cases than this. */
enum { MOST_POLISHED = 4096 };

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
    *formula = (sk_expression){SK_NEW(arena, sk_term, 5 * (size_t)given.count + 4), 0};
    if (!formula->terms)
        return SK_NO_MEMORY(err);
    for (const sk_term *term = given.terms; term < given.terms + given.count; term++) {
        formula->terms[formula->count++] = *term;
        if (term->kind == SK_TERM_NAME && term->index < count)
            scale_last(formula, scalings[term->index], inverse);
    }
    return SK_OK;
}

static sk_status copy(sk_expression *formula, sk_arena *arena, sk_error *err) {
    return sk_scale_names(formula, NULL, 0, false, arena, err);
}

sk_status sk_table_translate(const sk_problem *problem, const char *text,
                             const sk_definitions *functions, bool unscaled, sk_arena *arena,
                             sk_expression *formula, sk_error *err) {
    const sk_columns *columns = &((const sk_table_problem *)problem)->columns;
    const sk_vocabulary words = {columns->schema.names, columns->schema.input_count, functions};
    if (columns->schema.class_count > 2)
        return SK_FAIL(err, SK_BAD_INPUT, "with more than two classes, a model is not one formula");
    SK_TRY(sk_expression_parse(formula, arena, text, &words, err));
    SK_TRY(sk_scale_names(formula, columns->input_scalings, words.name_count, true, arena, err));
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
        if (term->kind == SK_TERM_NUMBER)
            term->number = sk_with_digits(term->number, 9);
}

static sk_status make_model(const sk_schema *schema, const sk_style *style, sk_listing program,
                            sk_arena *arena, sk_model *model, sk_error *err) {
    const uint32_t listings = sk_model_listings(schema);
    *model = (sk_model){schema, style->functions, SK_NEW(arena, sk_listing, listings)};
    if (!model->listings)
        return SK_NO_MEMORY(err);
    for (uint32_t k = 0; k < listings; k++) {
        sk_listing *own = &model->listings[k];
        *own = program;
        if (!(own->steps = SK_NEW(arena, sk_expression, program.step_count)))
            return SK_NO_MEMORY(err);
        for (uint32_t step = 0; step < program.step_count; step++) {
            own->steps[step] = program.steps[step];
            SK_TRY(for_class(schema, &own->steps[step], k, arena, err));
        }
        SK_TRY(for_class(schema, &own->value, k, arena, err));
        if (listings > 1 && program.step_count == 0) {
            sk_simplify(&own->value, style->allowed);
            drop_noise(&own->value);
        }
    }
    return SK_OK;
}

/* Training cases in the user's units, with the inputs that the formula reads. */
static sk_status take_sample(const sk_table_problem *own, const sk_style *style,
                             sk_expression formula, sk_arena *arena, sk_sample *sample,
                             sk_error *err) {
    const sk_columns *columns = &own->columns;
    const sk_row_set *train = &columns->train;
    const uint32_t repeats = sk_model_listings(&columns->schema),
                   measured = columns->schema.input_count;
    const size_t taken = SK_MIN(train->rows, MOST_POLISHED / repeats), rows = taken * repeats;
    double **inputs = SK_NEW(arena, double *, own->problem.cases.inputs);
    double *wanted = SK_NEW(arena, double, 2 * rows), *weights = wanted ? wanted + rows : NULL,
           weight = 0;
    if (!inputs || !wanted)
        return SK_NO_MEMORY(err);
    for (size_t at = 0; at < rows; at++) {
        const size_t row = sk_sampled_row(train, at / repeats, taken);
        wanted[at] = sk_row_wanted(columns, train, row, (uint32_t)(at % repeats));
        weight += weights[at] = sk_row_weight(columns, train, row);
    }
    for (const sk_term *term = formula.terms; term < formula.terms + formula.count; term++) {
        const uint32_t input = term->index;
        if (term->kind != SK_TERM_NAME || inputs[input])
            continue;
        if (!(inputs[input] = SK_NEW(arena, double, rows)))
            return SK_NO_MEMORY(err);
        for (size_t at = 0; at < rows; at++)
            inputs[input][at] = input < measured
                                    ? sk_row_input(columns, train, input,
                                                   sk_sampled_row(train, at / repeats, taken))
                                    : input - measured == at % repeats;
    }
    *sample = (sk_sample){(const double *const *)inputs,
                          own->problem.cases.inputs,
                          wanted,
                          weights,
                          rows,
                          (own->summed ? train->rows : 1) / weight,
                          &own->misfit,
                          style->functions};
    return SK_OK;
}

typedef enum { REFIT, SNAP, SIMPLIFY } treatment;

/* Treats a copy of the formula, and measures its model on all the training rows. */
static sk_status treat(const sk_table_problem *own, const sk_style *style, sk_expression formula,
                       treatment how, sk_arena *arena, sk_model *model, sk_solution *solution,
                       sk_error *err) {
    sk_sample sample;
    sk_measures measures;
    SK_TRY(copy(&formula, arena, err));
    if (how == SIMPLIFY) {
        sk_simplify(&formula, style->allowed);
        drop_noise(&formula);
    } else {
        SK_TRY(take_sample(own, style, formula, arena, &sample, err));
        SK_TRY(sk_polish(&formula, &sample, style->price, how == REFIT, style->allowed, err));
    }
    sk_tidy_signs(&formula);
    SK_TRY(
        make_model(&own->columns.schema, style, (sk_listing){.value = formula}, arena, model, err));
    solution->size = formula.count;
    solution->numbers = 0;
    for (uint32_t at = 0; at < formula.count; at++)
        solution->numbers += formula.terms[at].kind == SK_TERM_NUMBER;
    return sk_measure_model(own, model, &own->columns.train, &measures, &solution->fitness, err);
}

static sk_status write_solution(const sk_table_problem *own, const sk_style *style,
                                sk_listing program, sk_arena *arena, sk_solution *solution,
                                sk_text *text, sk_error *err) {
    const sk_columns *columns = &own->columns;
    for (uint32_t step = 0; step < program.step_count; step++)
        SK_TRY(in_users_units(columns, &program.steps[step], arena, err));
    SK_TRY(in_users_units(columns, &program.value, arena, err));
    if (!style->simplify || !absorb(&program.value, columns->scaling))
        unscale(&program.value, columns->scaling);
    sk_model model;
    if (style->simplify && program.step_count == 0) {
        /* What suits a sample may serve the whole less well than what the search found. */
        const bool sampled =
            (uint64_t)columns->train.rows * sk_model_listings(&columns->schema) > MOST_POLISHED;
        if (own->problem.cases.sampler)
            SK_TRY(treat(own, style, program.value, SIMPLIFY, arena, &model, solution, err));
        const double bearable =
            solution->fitness + 2 * sk_node_worth(style->price, solution->fitness);
        for (treatment how = style->refit ? REFIT : SNAP; how <= SIMPLIFY; how++) {
            SK_TRY(treat(own, style, program.value, how, arena, &model, solution, err));
            if (!sampled || solution->fitness <= bearable)
                break;
        }
    } else {
        sk_measures measures;
        SK_TRY(make_model(&columns->schema, style, program, arena, &model, err));
        if (own->problem.cases.sampler)
            SK_TRY(
                sk_measure_model(own, &model, &columns->train, &measures, &solution->fitness, err));
    }
    sk_model_write(text, &model);
    return SK_OK;
}

sk_status sk_table_present(const sk_problem *problem, const sk_style *style, sk_listing program,
                           sk_arena *arena, sk_solution *solution, sk_error *err) {
    sk_arena scratch = {0};
    sk_text text = {0};
    const sk_status status = write_solution((const sk_table_problem *)problem, style, program,
                                            &scratch, solution, &text, err);
    sk_arena_free(&scratch);
    solution->text = sk_text_keep(&text, arena);
    return status != SK_OK || solution->text ? status : SK_NO_MEMORY(err);
}
