/* From the demes' best skeletons to the front that is reported, and the model chosen on it. A form
 * with no parts has one model. */
#include "problems/form/candidate.h"
#include "problems/reports/choice.h"
#include "problems/reports/front.h"
#include "problems/reports/reports.h"

#include <stdlib.h>

/* The search's ranking is rough, so several finalists of each size are looked into. */
enum { DEPTH = 3 };

/* Models are compared on no more rows than this. The chosen one is then fitted to all. */
enum { MOST_COMPARED = 1 << 14 };

typedef struct {
    uint32_t *genes, deme;
    double penalised; /* its fitness, with its handicap */
    bool is_held;

    sk_candidate candidate;
    sk_presented_form model;
    double nats;
    sk_arena arena;
    sk_status status;
    sk_error error;
} finalist;

typedef struct {
    sk_search_info search;
    const sk_form_problem *problem;
    double searched; /* the best fitness of all */
    finalist *held;  /* DEPTH for each place on a front */
    uint32_t places;
    finalist **list; /* those that are still in the running */
    uint32_t count;
    sk_form_rows compared;
} form_report;

static sk_status open_report(sk_search_info search, sk_arena *arena, void **state, sk_error *err) {
    form_report *self = *state = SK_TRY_NEW(arena, form_report, 1, err);
    *self = (form_report){search, (const sk_form_problem *)search.problem, HUGE_VAL,
                          .places = SK_MAX(search.front_places, 1)};
    self->held = SK_TRY_NEW(arena, finalist, (size_t)self->places * DEPTH, err);
    self->list = SK_TRY_NEW(arena, finalist *, (size_t)self->places * DEPTH, err);
    for (uint32_t i = 0; i < self->places * DEPTH; i++)
        self->held[i].genes = SK_TRY_NEW(arena, uint32_t, search.genome->words, err);
    return SK_OK;
}

/* Keeps the best few in order. Of two that score alike, and so are one model, the better stays. */
static void offer(const form_report *self, finalist *held, sk_individual individual,
                  uint32_t deme) {
    const double penalised = sk_worsened(individual.fitness, 1 + (double)individual.handicap,
                                         self->search.problem->units);
    uint32_t at = 0;
    while (at + 1 < DEPTH && held[at].is_held &&
           !(fabs(held[at].penalised - penalised) <= 1e-5 * penalised))
        at++;
    uint32_t *genes = held[at].genes;
    if (!individual.size || (held[at].is_held && penalised >= held[at].penalised))
        return;
    for (; at > 0 && penalised < held[at - 1].penalised; at--)
        held[at] = held[at - 1];
    memcpy(genes, individual.genes, self->search.genome->words * sizeof *genes);
    held[at] = (finalist){genes, deme, penalised, .is_held = true};
}

static void take_deme(void *state, uint32_t deme, sk_individual best, const sk_pool *front) {
    form_report *self = state;
    self->searched = SK_MIN(self->searched, best.fitness);
    offer(self, self->held + (size_t)(self->places - 1) * DEPTH, best, deme);
    for (uint32_t place = 0; place < self->search.front_places; place++)
        offer(self, self->held + (size_t)place * DEPTH, sk_pool_individual(front, place), deme);
}

/* Lists those that are not far behind a smaller one. Of exact ones, only the smallest few matter.
 */
static void list_finalists(form_report *self) {
    const double floor = self->problem->searched.price.floor;
    double least = HUGE_VAL;
    for (uint32_t i = 0, exact = 0; i < self->places * DEPTH && exact < 2 * DEPTH; i++) {
        finalist *next = &self->held[i];
        if (!next->is_held || (self->count && !(next->penalised <= 1.1 * least + floor)))
            continue;
        least = SK_MIN(least, next->penalised);
        exact += next->penalised < floor;
        self->list[self->count++] = next;
    }
}

static sk_status appraise(finalist *self) {
    sk_solution *solution = &self->model.solution;
    SK_TRY(sk_candidate_formula(&self->candidate, &self->arena, &solution->formula, &self->error));
    SK_TRY(sk_put_values(&self->candidate, 0, &solution->formula, &self->arena, &self->error));
    solution->size = sk_formula_size(self->candidate.problem->skeleton.limits, solution->formula);
    self->nats = sk_candidate_appraise(&self->candidate, solution);
    self->nats = isfinite(self->candidate.loss) ? self->nats : HUGE_VAL;
    return SK_OK;
}

static sk_status tidy(const form_report *report, finalist *self) {
    SK_TRY(sk_candidate_of(&self->candidate, report->problem, self->genes, &self->arena,
                           &self->error));
    sk_prefer_natural_values(&self->candidate);
    if (report->problem->call_count)
        SK_TRY(sk_tidy_parts(&self->candidate, report->search.genome->allowed, &self->arena,
                             &self->error));
    return appraise(self);
}

/* Groups can share a constant only once they have made the same choice among equivalent values. */
static sk_status compare(const form_report *report, finalist *self) {
    SK_TRY(sk_candidate_extend(&self->candidate, &report->compared, &self->arena, &self->error));
    sk_prefer_natural_values(&self->candidate);
    SK_TRY(sk_choose_sharing(&self->candidate, &self->error));
    return appraise(self);
}

static sk_status present(const form_report *report, finalist *self) {
    const sk_table_problem *table = &report->problem->table;
    sk_solution *solution = &self->model.solution;
    sk_model model;
    sk_measurement found;
    SK_TRY(sk_candidate_present(&self->candidate, &self->arena, &self->model, &self->error));
    solution->fitness = self->candidate.loss;
    if (table->named_loss != SK_POISSON)
        return SK_OK;
    SK_TRY(
        sk_model_parse(&model, &self->arena, &table->columns.schema, solution->text, &self->error));
    SK_TRY(sk_measure_model(table, &model, &table->columns.train, HUGE_VAL, &found, &self->error));
    solution->fitness = found.fitness;
    return SK_OK;
}

static sk_status for_each(const form_report *self,
                          sk_status (*work)(const form_report *, finalist *), sk_error *err) {
#pragma omp parallel for schedule(dynamic) num_threads(self->search.threads)
    for (uint32_t i = 0; i < self->count; i++)
        self->list[self->count - 1 - i]->status = work(self, self->list[self->count - 1 - i]);
    for (uint32_t i = 0; i < self->count; i++)
        if (self->list[i]->status != SK_OK)
            return SK_FAIL(err, self->list[i]->status, "%s", self->list[i]->error.message);
    return SK_OK;
}

static int by_size(const void *first, const void *second) {
    const finalist *a = *(finalist *const *)first, *b = *(finalist *const *)second;
    if (a->model.solution.size != b->model.solution.size)
        return a->model.solution.size < b->model.solution.size ? -1 : 1;
    return a->nats != b->nats ? (a->nats < b->nats ? -1 : 1) : (a > b) - (a < b);
}

/* Leaves the best of each size, if it is fitter or shorter to describe than all smaller ones. */
static void keep_front(form_report *self) {
    qsort(self->list, self->count, sizeof(finalist *), by_size);
    double loss = HUGE_VAL, nats = HUGE_VAL;
    uint32_t kept = 0, size = 0;
    bool any_valid = false;
    for (uint32_t i = 0; i < self->count; i++)
        any_valid |= self->list[i]->nats < HUGE_VAL;
    for (uint32_t i = 0; i < self->count; i++) {
        finalist *next = self->list[i];
        if (any_valid && !(next->nats < HUGE_VAL))
            continue;
        const bool is_first = next->model.solution.size > size;
        size = next->model.solution.size;
        if (kept && !(is_first && (next->nats < nats ||
                                   next->candidate.loss + self->compared.price.floor < loss)))
            continue;
        loss = SK_MIN(loss, next->candidate.loss);
        nats = SK_MIN(nats, next->nats);
        self->list[kept++] = next;
    }
    self->count = kept;
}

static sk_status choose(const form_report *self, sk_arena *arena, uint32_t *chosen, sk_error *err) {
    const sk_solution **models = SK_TRY_NEW(arena, const sk_solution *, self->count, err);
    sk_price price = self->compared.price;
    bool is_artefact;
    for (uint32_t i = 0; i < self->count; i++)
        models[i] = &self->list[i]->model.solution;
    price.relative =
        self->search.problem->wants_balanced_model ? SK_MAX(price.relative, 2e-4) : 5e-7;
    *chosen =
        self->search.problem->wants_balanced_model
            ? sk_choose_balanced(models, self->count, price, self->search.target, &is_artefact)
            : sk_choose_fittest(models, self->count, price, self->search.target);
    return SK_OK;
}

static void write_model(const form_report *self, const finalist *model, sk_values *values,
                        const char *group) {
    const sk_form_problem *problem = self->problem;
    static const char *const columns[] = {"name", "call", "solution"};
    const uint32_t parts = problem->form ? problem->skeleton.shape.parts : 0;
    sk_fitted_form form = *model->model.solution.form;
    /* A covariance of many groups is large, so only the chosen model keeps it, and only once. */
    if (!sk_has_correlations(&form) && strcmp(group, "best") != 0)
        form.covariance.root = NULL;
    sk_fitted_form_put(&form, values, group);
    for (size_t column = 0; parts && column < SK_LENGTH(columns); column++) {
        char path[128];
        snprintf(path, sizeof path, "%s/parts/%s", group, columns[column]);
        const char **texts = sk_values_new_texts(values, path, parts);
        for (uint32_t part = 0; texts && part < parts; part++) {
            const char *const row[] = {problem->calls[problem->first_calls[part]].name.text,
                                       model->model.heads[part], model->model.bodies[part]};
            texts[part] = sk_values_copy_text(values, row[column]);
        }
    }
}

static sk_status write_front(const form_report *self, uint32_t chosen, sk_values *values,
                             sk_error *err) {
    sk_solution *models = SK_TRY_NEW(values->arena, sk_solution, self->count, err);
    for (uint32_t i = 0; i < self->count; i++) {
        models[i] = self->list[i]->model.solution;
        models[i].form = NULL; /* write_model() stores a shorter one */
    }
    sk_put_front(values, models, self->count, chosen);
    for (uint32_t i = 0; i < self->count; i++)
        write_model(self, self->list[i], values, sk_row_group("front", i).path);
    return SK_OK;
}

static sk_status write_best(const form_report *self, finalist *best, sk_summary *summary,
                            sk_error *err) {
    const sk_table_problem *table = &self->problem->table;
    sk_solution *solution = &best->model.solution;
    sk_values *values = &summary->values;
    sk_model model;
    sk_measurement train;
    sk_arrays arrays = {0};
    SK_TRY(sk_model_parse(&model, values->arena, &table->columns.schema, solution->text, err));
    SK_TRY(sk_table_measure(table, &model, solution, 1, summary, &train, err));
    solution->fitness = sk_has_own_left(self->problem) ? solution->fitness : train.fitness;
    sk_values_put_count(values, "best/deme", best->deme);
    sk_values_put_count(values, "best/size", solution->size);
    sk_values_put_number(values, "best/fitness", solution->fitness);
    sk_values_put_text(values, "best/solution", solution->text);
    write_model(self, best, values, "best");
    sk_values_put_array(values, "best",
                        &(sk_array){"genes", SK_U32, self->search.genome->words, 0, best->genes});
    if (!isfinite(solution->fitness))
        summary->warning = "no constants were found that give the form a value on every row; look "
                           "for a logarithm or a root of a negative number, or a division by 0";
    SK_TRY(sk_keep_predictions(table, &model, solution->form, values->arena, &arrays, err));
    for (uint32_t i = 0; i < arrays.count; i++)
        sk_values_put_array(values, "predictions", &arrays.items[i]);
    return SK_OK;
}

static void release(form_report **self) {
    for (uint32_t i = 0; i < (*self)->places * DEPTH; i++)
        sk_arena_free(&(*self)->held[i].arena);
}

static sk_status write_results(void *state, sk_summary *summary, sk_error *err) {
    SK_RELEASED_BY(release) form_report *self = state;
    SK_SCOPED(sk_arena) scratch = {0};
    sk_form_rows all;
    uint32_t chosen;
    sk_values_put_text(&summary->values, "solutions", "models");
    sk_values_put_number(&summary->values, "search/fitness", self->searched);
    SK_TRY(sk_form_take_rows(self->problem, UINT32_MAX, MOST_COMPARED, &scratch, &self->compared,
                             err));
    SK_TRY(sk_form_take_rows(self->problem, UINT32_MAX, UINT32_MAX, &scratch, &all, err));
    list_finalists(self);
    SK_TRY(for_each(self, tidy, err));
    keep_front(self);
    SK_TRY(for_each(self, compare, err));
    keep_front(self);
    SK_TRY(choose(self, &scratch, &chosen, err));
    finalist *best = self->list[chosen];
    SK_TRY(sk_candidate_extend(&best->candidate, &all, &best->arena, err));
    SK_TRY(for_each(self, present, err));
    SK_TRY(write_best(self, best, summary, err));
    if (self->search.front_places && self->problem->call_count)
        SK_TRY(write_front(self, chosen, &summary->values, err));
    return SK_OK;
}

/* It takes the last finalist through the stages that use few rows, and scales their times. */
static sk_status time_report(void *state, const sk_time_used *used, sk_arena *arena,
                             double *seconds, sk_error *err) {
    SK_RELEASED_BY(release) form_report *self = state;
    const double rows = (double)self->problem->table.columns.train.rows;
    (void)used;
    SK_TRY(
        sk_form_take_rows(self->problem, UINT32_MAX, MOST_COMPARED, arena, &self->compared, err));
    list_finalists(self);
    const uint32_t listed = self->count,
                   tidying_rounds = SK_DIVIDE_UP(listed, self->search.threads),
                   comparing_rounds = SK_DIVIDE_UP(tidying_rounds, DEPTH);
    self->count = SK_MIN(listed, 1);
    self->list += listed - self->count;
    const double start = sk_now();
    SK_TRY(for_each(self, tidy, err));
    const double tidied = sk_now();
    SK_TRY(for_each(self, compare, err));
    SK_TRY(for_each(self, present, err));
    const double on_all_rows = rows > MOST_COMPARED ? rows / MOST_COMPARED : 0;
    *seconds =
        (tidied - start) * tidying_rounds + (sk_now() - tidied) * (comparing_rounds + on_all_rows);
    return SK_OK;
}

/* It presents only the smallest finalist that is about as fit as any. */
static sk_status preview(void *state, sk_text *out, sk_error *err) {
    SK_RELEASED_BY(release) form_report *self = state;
    SK_SCOPED(sk_arena) scratch = {0};
    SK_TRY(sk_form_take_rows(self->problem, UINT32_MAX, MOST_COMPARED, &scratch, &self->compared,
                             err));
    list_finalists(self);
    const double enough = 1.1 * self->searched + self->problem->searched.price.floor;
    for (; self->count > 1 && (*self->list)->penalised > enough; self->count--)
        self->list++;
    self->count = SK_MIN(self->count, 1);
    SK_TRY(for_each(self, tidy, err));
    SK_TRY(for_each(self, compare, err));
    SK_TRY(for_each(self, present, err));
    if (self->count)
        sk_add_preview(out, (*self->list)->model.solution.text);
    return SK_OK;
}

const sk_reporter sk_form_reporter = {
    open_report,       take_deme, write_results, time_report, .print = sk_print_models,
    .preview = preview};
