/* Making, fitting and appraising candidates. */
#include "problems/form/candidate.h"

#include "base/constants.h"
#include "base/prices.h"
#include "genomes/skeleton/draw.h"
#include "model/description.h"

#include <stdlib.h>

static const sk_effort thorough = {400, 1e-13, HUGE_VAL}, brief = {40, 1e-7, HUGE_VAL};

sk_status sk_candidate_formula(const sk_candidate *self, sk_arena *arena, sk_expression *formula,
                               sk_error *err) {
    const sk_form_problem *problem = self->problem;
    sk_expression *calls = SK_TRY_NEW(arena, sk_expression, problem->call_count, err);
    for (uint32_t i = 0; i < problem->call_count; i++) {
        calls[i] = self->parts[problem->part_of[i]];
        SK_TRY(sk_substitute(&calls[i], 0, problem->calls[i].arguments, problem->calls[i].count,
                             arena, err));
    }
    *formula = problem->right;
    return sk_substitute(formula, SK_FIRST_CALL, calls, problem->call_count, arena, err);
}

sk_status sk_put_values(const sk_candidate *self, uint32_t group, sk_expression *formula,
                        sk_arena *arena, sk_error *err) {
    sk_term numbers[SK_MOST_CONSTANTS];
    for (uint32_t c = 0; c < self->fitter.constants; c++)
        numbers[c] = (sk_term){SK_TERM_NUMBER, 0, sk_group_values(&self->fitter, group)[c]};
    return sk_substitute_terms(formula, SK_FIRST_CONSTANT, numbers, self->fitter.constants, arena,
                               err);
}

sk_status sk_candidate_open(sk_candidate *self, uint32_t constants, sk_constant_set varies,
                            sk_arena *arena, sk_error *err) {
    const sk_form_problem *problem = self->problem;
    sk_fitter *fitter = &self->fitter;
    sk_expression formula;
    sk_compiled_form compiled;
    SK_TRY(sk_candidate_formula(self, arena, &formula, err));
    SK_TRY(sk_form_compile(problem, formula, self->rows, arena, &compiled, err));
    const sk_fitter_room room = {compiled.size, constants, self->rows->fitted.groups};
    *fitter = (sk_fitter){self->rows->fitted, problem->rules, problem->skeleton.shape.named,
                          .constants = constants, .varies = varies};
    fitter->rows.columns = compiled.columns;
    sk_fitter_open(fitter, SK_TRY_NEW(arena, double, sk_fitter_doubles(room), err), room);
    for (const sk_formula_node *node = compiled.nodes; node < compiled.nodes + compiled.size;
         node++)
        sk_fitter_append(fitter, node->kind, node->index, node->number);
    sk_find_linear(fitter, 0);
    return SK_OK;
}

void sk_candidate_fit(sk_candidate *self) {
    self->loss = sk_fit_groups(&self->fitter, sk_all_constants(self->fitter.constants), thorough);
}

/* Where the user's starts lead to as good a fit, that is the one that was asked for. */
static void try_starts(sk_candidate *self) {
    sk_fitter *fitter = &self->fitter;
    const sk_group_range all = sk_all_groups(fitter);
    const double loss = self->loss;
    sk_copy_values(fitter, fitter->kept, fitter->values, all);
    for (uint32_t c = 0; c < fitter->named; c++)
        if (isfinite(fitter->rules[c].start))
            sk_set_constant(fitter, all, c, fitter->rules[c].start);
    sk_candidate_fit(self);
    if (self->loss <= loss * (1 + 1e-9))
        return;
    sk_copy_values(fitter, fitter->values, fitter->kept, all);
    self->loss = loss;
}

sk_status sk_candidate_of(sk_candidate *self, const sk_form_problem *problem, const uint32_t *genes,
                          sk_arena *arena, sk_error *err) {
    const sk_skeleton_shape *shape = &problem->skeleton.shape;
    const sk_skeleton_head *head = sk_head_of(genes);
    *self = (sk_candidate){problem, .rows = &problem->searched};
    for (uint32_t part = 0, c = shape->named; part < shape->parts; part++) {
        const uint32_t *tree = sk_part_of(shape, genes, part);
        sk_terms terms = {0};
        for (const uint32_t *node = tree + 1; node <= tree + tree[0]; node++)
            if (sk_tree_is_function(*node))
                sk_terms_add_call(&terms, sk_tree_number(*node));
            else if (sk_tree_is_input(*node))
                sk_terms_add_name(&terms, sk_tree_number(*node));
            else if (c < head->constants)
                sk_terms_add_name(&terms, SK_FIRST_CONSTANT + c++);
            else
                sk_terms_add_number(&terms, (double)sk_bits_float(*node));
        SK_TRY(sk_terms_keep(&terms, arena, &self->parts[part], err));
    }
    SK_TRY(sk_candidate_open(self, head->constants, head->varies, arena, err));
    for (uint32_t group = 0; group < shape->groups; group++)
        memcpy(sk_group_values(&self->fitter, group), sk_gene_values(shape, genes, group),
               head->constants * sizeof(double));
    sk_candidate_fit(self);
    if (shape->parts == 0)
        try_starts(self);
    return SK_OK;
}

void sk_retry_poor_groups(sk_candidate *self, double usual, uint32_t tries) {
    sk_fitter *fitter = &self->fitter;
    const sk_fitted_rows *rows = &fitter->rows;
    for (uint32_t group = 0; fitter->varies && group < rows->groups; group++) {
        const double share = (double)(rows->starts[group + 1] - rows->starts[group]) / rows->count;
        sk_random random = sk_random_at(0, 0, 0, group, SK_DRAW_FIT);
        double loss = sk_fit_constants(fitter, sk_one_group(group), fitter->varies, brief);
        for (uint32_t try = 0; try < tries && fitter->varies & ~fitter->linear &&
                               !(loss <= 1.5 * share * (usual + self->rows->price.floor));
             try++)
            loss = sk_retry_group(fitter, &random, group, loss, rows->groups, brief);
    }
    sk_candidate_fit(self);
}

/* A group that is new starts from the values of whichever old one suits it best. */
static void start_group(sk_fitter *fitter, uint32_t group, const sk_fitter *old) {
    const sk_group_range one = sk_one_group(group);
    double least = HUGE_VAL;
    for (uint32_t donor = 0; donor < old->rows.groups; donor++) {
        memcpy(sk_group_values(fitter, group), sk_group_values(old, donor),
               old->constants * sizeof(double));
        const double loss = sk_project(fitter, one, fitter->varies, fitter->values);
        if (donor == 0 || loss < least) {
            least = loss;
            sk_copy_values(fitter, fitter->best, fitter->values, one);
        }
    }
    sk_copy_values(fitter, fitter->values, fitter->best, one);
}

sk_status sk_candidate_extend(sk_candidate *self, const sk_form_rows *rows, sk_arena *arena,
                              sk_error *err) {
    const sk_candidate old = *self;
    if (rows->fitted.count == old.rows->fitted.count)
        return SK_OK;
    self->rows = rows;
    SK_TRY(sk_candidate_open(self, old.fitter.constants, old.fitter.varies, arena, err));
    for (uint32_t group = 0, known = 0; group < rows->fitted.groups; group++)
        if (known < old.rows->fitted.groups && old.rows->groups[known] == rows->groups[group])
            memcpy(sk_group_values(&self->fitter, group), sk_group_values(&old.fitter, known++),
                   old.fitter.constants * sizeof(double));
        else
            start_group(&self->fitter, group, &old.fitter);
    sk_retry_poor_groups(self, old.loss, self->problem->call_count ? 4 : 100);
    return SK_OK;
}

static double nats_of_fit(const sk_candidate *self, double loss) {
    return sk_error_nats(self->rows->price, loss) + sk_variation_nats(&self->fitter);
}

/* A constant that becomes shared starts from its median. `room` is for a value of each group. */
static double toggle(sk_candidate *self, uint32_t c, double *room) {
    sk_fitter *fitter = &self->fitter;
    const uint32_t groups = fitter->rows.groups;
    for (uint32_t group = 0; group < groups; group++)
        room[group] = sk_group_values(fitter, group)[c];
    qsort(room, groups, sizeof *room, sk_compare_doubles);
    sk_set_constant(fitter, sk_all_groups(fitter), c, room[groups / 2]);
    fitter->varies ^= SK_CONSTANT(c);
    return nats_of_fit(self, sk_fit_groups(fitter, sk_all_constants(fitter->constants), brief));
}

sk_status sk_choose_sharing(sk_candidate *self, sk_error *err) {
    SK_SCOPED(sk_arena) scratch = {0};
    sk_fitter *fitter = &self->fitter;
    const sk_skeleton_shape *shape = &self->problem->skeleton.shape;
    const sk_constant_set open =
        shape->may_vary & ~shape->must_vary & sk_all_constants(fitter->constants);
    const sk_group_range all = sk_all_groups(fitter);
    double *room = SK_TRY_NEW(&scratch, double, all.to, err);
    for (uint32_t round = 0; open && round < 2 * fitter->constants; round++) {
        const sk_constant_set varies = fitter->varies;
        double least = nats_of_fit(self, self->loss) - 1e-3;
        uint32_t chosen = SK_NOWHERE;
        sk_copy_values(fitter, fitter->kept, fitter->values, all);
        for (uint32_t c = 0; c < fitter->constants; c++) {
            const double nats = open >> c & 1 ? toggle(self, c, room) : HUGE_VAL;
            chosen = nats < least ? c : chosen;
            least = SK_MIN(nats, least);
            fitter->varies = varies;
            sk_copy_values(fitter, fitter->values, fitter->kept, all);
        }
        if (chosen == SK_NOWHERE)
            break;
        toggle(self, chosen, room);
        sk_candidate_fit(self);
    }
    return SK_OK;
}

/* What it takes to give one value of each constant as precisely as the rows fix it. */
static double precision_of(sk_candidate *self) {
    sk_fitter *fitter = &self->fitter;
    const sk_unknowns all = sk_unknowns_of(fitter, sk_all_constants(fitter->constants));
    const sk_group_range groups = sk_all_groups(fitter);
    if (sk_normal_equations(fitter, fitter->values, groups, &all, fitter->normals) == HUGE_VAL)
        return 0;
    const double *shared = sk_factor(fitter, groups, &all, fitter->normals, fitter->values, 0);
    const double worth = sk_nat_worth(self->rows->price, self->loss) / 2;
    double nats = 0;
    for (size_t j = 0; j < all.count; j++) {
        const double value = fitter->values[all.constants[j]],
                     pivot = (j < all.own ? fitter->factors : shared)[j * (all.count + 2)];
        nats += sk_precise_apply(SK_LOG, 1 + SK_MIN(value * value * pivot / worth, 1e30), 0) / 2;
    }
    return nats;
}

/* A fast wave can follow noise, or the way that the rows were rounded, so it gets no credit for
 * being nearly exact. */
static double risk_of(sk_candidate *self) {
    const sk_price price = self->rows->price;
    const double rough = SK_MAX(SK_NEARLY_EXACT * price.null, self->loss);
    const double aliased =
        6 + 0.1 / price.relative + sk_error_nats(price, rough) - sk_error_nats(price, self->loss);
    return sk_pole_nats(&self->fitter) + (sk_has_aliased_part(&self->fitter) ? aliased : 0);
}

double sk_candidate_appraise(sk_candidate *self, sk_solution *solution) {
    const sk_skeleton_shape *shape = &self->problem->skeleton.shape;
    const sk_price price = self->rows->price;
    solution->fitness = self->loss;
    solution->structure = 0;
    solution->precision = precision_of(self) + sk_variation_nats(&self->fitter);
    solution->risk = risk_of(self);
    for (uint32_t part = 0; part < shape->parts; part++) {
        sk_pricing pricing = {0};
        const sk_expression body = self->parts[part];
        const sk_function_limits *limits = self->problem->skeleton.limits;
        solution->structure += (sk_formula_size(limits, body) - body.count) *
                               sk_mean_node_nats(shape->arguments[part]);
        solution->risk += sk_broken_nesting(limits, body) ? HUGE_VAL : 0;
        for (const sk_term *term = body.terms; term < body.terms + body.count; term++) {
            sk_simple_constant simple;
            if (term->kind == SK_TERM_FUNCTION)
                sk_price_call(&pricing, term->index);
            else
                sk_price_leaf(&pricing,
                              term->kind == SK_TERM_NAME && term->index < SK_FIRST_CONSTANT);
            if (term->kind == SK_TERM_NUMBER)
                solution->precision +=
                    sk_simple_constant_is(term->number, &simple) ? simple.nats : 16;
        }
        solution->structure +=
            (double)sk_price_total(&pricing, shape->arguments[part],
                                   (float)SK_MIN(sk_explained_nats(price, self->loss), 1e30));
    }
    return sk_error_nats(price, self->loss) +
           sk_strictness(price, self->loss) * solution->structure + solution->precision +
           solution->risk;
}
