/* From the demes' best programs to the front that is reported, and the model chosen on it. It reads
 * only the training rows until the choice is made. */
#include "base/timeline.h"
#include "model/constraints.h"
#include "model/description.h"
#include "problems/reports/choice.h"
#include "problems/reports/front.h"
#include "problems/reports/reports.h"

#include <stdlib.h>

/* The search's ranking is rough, so on a table that is small enough, the runners-up at each place
 * of the front are appraised too. That is most of the time that a report takes, so many targets
 * share a limit. */
enum { MOST_DEPTH = 4, MOST_RUNNERS_UP = 48, MOST_IN_ALL = 2 * MOST_RUNNERS_UP };

typedef struct {
    uint32_t *genes;
    uint32_t size, deme; /* a size of 0 means that there is none */
    double fitness;
    double penalised; /* its fitness, with any handicap that counts */
} candidate;

typedef struct {
    sk_search_info search;
    double searched; /* the best fitness of all */
    uint32_t depth;
    candidate *finalists; /* `depth` for each place on a front, and then the fittest of all */
} model_report;

static uint32_t runners_up(const sk_search_info *search) {
    const bool appraised = search->problem->wants_balanced_model && search->genome->simplify &&
                           search->problem->measured_cases;
    const uint32_t most = SK_MIN(MOST_IN_ALL / search->subproblems, (uint32_t)MOST_RUNNERS_UP);
    return appraised ? (uint32_t)SK_MIN(0x1p16 / search->problem->measured_cases, most) : 0;
}

static uint32_t finalist_count(const model_report *report) {
    return report->search.front_places * report->depth + 1;
}

static sk_status open_report(sk_search_info search, sk_arena *arena, void **state, sk_error *err) {
    model_report *report = *state = SK_TRY_NEW(arena, model_report, 1, err);
    *report = (model_report){search, HUGE_VAL, .depth = runners_up(&search) ? MOST_DEPTH : 1};
    report->finalists = SK_TRY_NEW(arena, candidate, finalist_count(report), err);
    for (uint32_t i = 0; i < finalist_count(report); i++)
        report->finalists[i].genes = SK_TRY_NEW(arena, uint32_t, search.genome->words, err);
    return SK_OK;
}

/* Fitness with the handicap that the search gave it, if the choice is to be balanced. */
static double penalised_fitness(const sk_search_info *search, sk_individual individual) {
    return search->problem->wants_balanced_model
               ? sk_worsened(individual.fitness, 1 + (double)individual.handicap,
                             search->problem->units)
               : individual.fitness;
}

static bool may_admit(const sk_search_info *search, sk_individual individual) {
    SK_SCOPED(sk_arena) scratch = {0};
    sk_listing program;
    sk_error err;
    return !search->genome->is_constrained ||
           search->genome->type->express(search->genome, individual, &scratch, &program, &err) !=
               SK_OK ||
           sk_program_traits_of(search->problem->type)
               ->may_admit(search->problem, &search->genome->definitions, program);
}

/* Keeps the best `depth` in order. The fitter wins; of equals, the smaller; of those, the first.
 * Of two that score almost alike, and so are likely to be one model, only the better stays. */
static void offer(const sk_search_info *search, candidate *held, uint32_t depth,
                  sk_individual individual, uint32_t deme, bool screens) {
    const double penalised = penalised_fitness(search, individual),
                 alike = 1e-3 * sk_excess_loss(search->problem->price, individual.fitness);
    uint32_t at = 0;
    while (at + 1 < depth && held[at].size &&
           !(fabs(held[at].fitness - individual.fitness) <= alike))
        at++;
    const candidate old = held[at];
    if (!individual.size || (old.size && penalised >= old.penalised &&
                             (penalised > old.penalised || individual.size >= old.size)))
        return;
    if (screens && !may_admit(search, individual))
        return;
    for (; at > 0 && penalised < held[at - 1].penalised; at--)
        held[at] = held[at - 1];
    held[at] =
        (candidate){memcpy(old.genes, individual.genes, search->genome->words * sizeof *old.genes),
                    individual.size, deme, individual.fitness, penalised};
}

static void take_deme(void *state, uint32_t deme, sk_individual best, const sk_pool *front) {
    model_report *report = state;
    report->searched = SK_MIN(report->searched, best.fitness);
    offer(&report->search, &report->finalists[finalist_count(report) - 1], 1, best, deme, false);
    for (uint32_t place = 0; place < report->search.front_places; place++)
        offer(&report->search, &report->finalists[(size_t)place * report->depth], report->depth,
              sk_pool_individual(front, place), deme, true);
}

/* A finalist as it is presented. */
typedef struct {
    sk_solution solution; /* first, so that its address is also the entry's */
    const candidate *finalist;
    sk_arena arena;
    sk_status status;
    sk_error error;
} entry;

typedef struct {
    const sk_search_info *search;
    sk_style style;
    entry *entries;
    const sk_solution **models; /* those of the entries that can be reported, by size */
    uint32_t count, model_count, chosen;
} selection;

static int by_penalised_fitness(const void *first, const void *second) {
    const candidate *a = ((const entry *)first)->finalist, *b = ((const entry *)second)->finalist;
    return a->penalised != b->penalised ? (a->penalised < b->penalised ? -1 : 1)
                                        : (a > b) - (a < b);
}

/* Lists the finalists that no smaller one beats, and then the best of the rest. The fittest of all
 * is usually among the former. Where cases are sampled, it is listed regardless, as is any with no
 * error, since a smaller one may have beaten them by luck. */
static void list_entries(const model_report *report, selection *self) {
    const sk_problem *problem = report->search.problem;
    const uint32_t all = finalist_count(report);
    uint32_t others = 0;
    double least = HUGE_VAL;
    for (uint32_t i = 0; i < all; i++) {
        const candidate *finalist = &report->finalists[i];
        const bool in_doubt = problem->cases.sampler &&
                              (i + 1 == all || fabs(finalist->fitness) <= problem->units.floor);
        if (!finalist->size)
            continue;
        if (i % report->depth == 0 && (self->count == 0 || finalist->fitness < least || in_doubt)) {
            least = SK_MIN(least, finalist->fitness);
            self->entries[self->count++].finalist = finalist;
        } else {
            self->entries[all - ++others].finalist = finalist;
        }
    }
    qsort(self->entries + all - others, others, sizeof *self->entries, by_penalised_fitness);
    for (uint32_t i = 0; i < SK_MIN(others, runners_up(&report->search)); i++)
        self->entries[self->count++].finalist = self->entries[all - others + i].finalist;
}

static sk_status present(const sk_search_info *search, const sk_style *style, entry *self) {
    const candidate *finalist = self->finalist;
    const uint32_t inputs = search->problem->cases.inputs;
    sk_listing program;
    SK_TRY(search->genome->type->express(
        search->genome,
        (sk_individual){finalist->genes, finalist->size, .fitness = finalist->fitness},
        &self->arena, &program, &self->error));
    /* Each node has the mean description length, unless the problem works out a better one. */
    self->solution = (sk_solution){.size = finalist->size,
                                   .fitness = finalist->fitness,
                                   .structure = finalist->size * sk_mean_node_nats(inputs)};
    SK_TRY(sk_program_traits_of(search->problem->type)
               ->present(search->problem, style, program, &self->arena, &self->solution,
                         &self->error));
    /* Nodes that undo the target's scaling count towards the limit only under linear scaling. */
    if (!search->genome->scales && !style->limits &&
        self->solution.size > search->genome->most_size)
        self->solution.size = finalist->size;
    return SK_OK;
}

static int by_size(const void *first, const void *second) {
    const sk_solution *a = *(const sk_solution *const *)first,
                      *b = *(const sk_solution *const *)second;
    if (a->size != b->size)
        return a->size < b->size ? -1 : 1;
    if (a->fitness != b->fitness)
        return a->fitness < b->fitness ? -1 : 1;
    return (a > b) - (a < b);
}

static sk_status sort_models(selection *self, sk_error *err) {
    for (uint32_t i = 0; i < self->count; i++) {
        if (self->entries[i].status != SK_OK)
            return SK_FAIL(err, self->entries[i].status, "%s", self->entries[i].error.message);
        self->models[i] = &self->entries[i].solution;
    }
    qsort(self->models, self->model_count = self->count, sizeof(const sk_solution *), by_size);
    /* Writing out a rescaled input takes nodes, which the limit covers too. */
    while (self->model_count > 1 &&
           self->models[self->model_count - 1]->size > self->search->genome->most_size)
        self->model_count--;
    return SK_OK;
}

static entry *chosen_entry(const selection *self) { return (entry *)self->models[self->chosen]; }

static sk_status choose(selection *self, sk_error *err) {
    const sk_search_info *search = self->search;
    bool is_artefact = false;
    SK_TRY(sort_models(self, err));
    self->chosen =
        search->problem->wants_balanced_model
            ? sk_choose_balanced(self->models, self->model_count, self->style.price, search->target,
                                 &is_artefact)
            : sk_choose_fittest(self->models, self->model_count, self->style.price, search->target);
    if (!is_artefact)
        return SK_OK;
    /* Polishing at that price takes out the small terms that serve only the artefact. */
    entry *again = &self->entries[self->count++];
    again->finalist = chosen_entry(self)->finalist;
    self->style.price = sk_artefact_price(self->style.price);
    again->status = present(search, &self->style, again);
    const sk_solution *wanted = again->solution.size < self->models[self->chosen]->size
                                    ? &again->solution
                                    : self->models[self->chosen];
    SK_TRY(sort_models(self, err));
    for (self->chosen = 0; self->models[self->chosen] != wanted;)
        self->chosen++;
    return SK_OK;
}

static double with_risk(const sk_solution *model, sk_price price) {
    return model->fitness + (model->risk > 0 ? sk_worth_of(price, model->fitness, model->risk) : 0);
}

/* Puts the models that belong on the front into `front`, and gives their number. Along it, size
 * rises, and fitness falls both with and without the risk. Where the models were compared on a
 * sample of the rows, all move as the chosen one did, `from` its fitness there. */
static uint32_t list_front(const selection *self, double from, sk_solution *front,
                           uint32_t *chosen) {
    const sk_price price = self->style.price;
    const sk_solution *best = self->models[self->chosen];
    const double ratio = sk_excess_loss(price, best->fitness) / sk_excess_loss(price, from);
    const bool moves = from != best->fitness && ratio > 0 && ratio < HUGE_VAL;
    uint32_t count = 0;
    for (uint32_t i = 0; i < self->model_count; i++) {
        sk_solution model = *self->models[i];
        const sk_solution *last = count ? &front[count - 1] : NULL;
        if (moves && i != self->chosen)
            model.fitness = price.least + ratio * sk_excess_loss(price, model.fitness);
        const bool gains = !last || (model.size > last->size && model.fitness < last->fitness &&
                                     with_risk(&model, price) < with_risk(last, price));
        if (i == self->chosen)
            *chosen = count;
        else if (!gains || !(model.fitness < HUGE_VAL) ||
                 (i < self->chosen && (model.fitness <= best->fitness || model.size == best->size)))
            continue;
        front[count++] = model;
    }
    return count;
}

static sk_status write_front(const selection *self, double from, sk_values *values, sk_error *err) {
    sk_solution *front = SK_TRY_NEW(values->arena, sk_solution, self->model_count, err);
    uint32_t chosen = 0;
    const uint32_t count = list_front(self, from, front, &chosen);
    sk_put_front(values, front, count, chosen);
    return SK_OK;
}

static sk_status write_predictions(const sk_problem *problem, const sk_solution *best,
                                   sk_values *values, sk_error *err) {
    const sk_program_traits *traits = sk_program_traits_of(problem->type);
    sk_arrays arrays = {0};
    if (traits->predict)
        SK_TRY(traits->predict(problem, best, values->arena, &arrays, err));
    for (uint32_t i = 0; i < arrays.count; i++)
        sk_values_put_array(values, "predictions", &arrays.items[i]);
    return SK_OK;
}

static sk_status conclude(selection *self, sk_summary *summary, sk_error *err) {
    const sk_problem *problem = self->search->problem;
    sk_values *values = &summary->values;
    SK_TRY(choose(self, err));
    const candidate *finalist = chosen_entry(self)->finalist;
    sk_solution *best = &chosen_entry(self)->solution;
    const double compared = best->fitness;
    SK_TRY(sk_program_traits_of(problem->type)->measure(problem, &self->style, best, summary, err));
    sk_values_put_count(values, "best/deme", finalist->deme);
    sk_values_put_count(values, "best/size", best->size);
    sk_values_put_number(values, "best/fitness", best->fitness);
    sk_values_put_text(values, "best/solution", best->text);
    if (best->form)
        sk_fitted_form_put(best->form, values, "best");
    sk_values_put_array(
        values, "best",
        &(sk_array){"genes", SK_U32, self->search->genome->words, 0, finalist->genes});
    if (!isfinite(best->fitness))
        summary->warning =
            "no solution has a finite loss on every row; see problem.loss and genome.functions";
    if (self->search->front_places)
        SK_TRY(write_front(self, compared, values, err));
    return write_predictions(problem, best, values, err);
}

/* Where the fittest model is wanted, a node is dropped only if that changes no more than rounding
 * would. */
static sk_price price_of(const sk_search_info *search) {
    sk_price price = search->problem->price;
    if (search->problem->wants_balanced_model)
        return price;
    price.relative = search->genome->simplify ? 5e-7 : 0;
    price.absolute = 0;
    price.floor *= 1e-3;
    return price;
}

static sk_status open_selection(const model_report *report, sk_arena *arena, selection *self,
                                sk_error *err) {
    const sk_genome *genome = report->search.genome;
    *self = (selection){
        &report->search,
        {&genome->definitions, genome->allowed & sk_unlimited_functions(&genome->limits),
         genome->simplify, genome->polish, price_of(&report->search), 1,
         genome->is_constrained ? &genome->limits : NULL},
        SK_TRY_NEW(arena, entry, finalist_count(report) + 1, err),
        .models = SK_TRY_NEW(arena, const sk_solution *, finalist_count(report) + 1, err)};
    list_entries(report, self);
    return SK_OK;
}

static bool presents_in_parallel(const selection *self) {
    return self->style.simplify || self->search->problem->cases.sampler;
}

static void close_selection(selection *self) {
    for (uint32_t i = 0; i < self->count; i++)
        sk_arena_free(&self->entries[i].arena);
}

static sk_status write_results(void *state, sk_summary *summary, sk_error *err) {
    const model_report *report = state;
    const sk_search_info *search = &report->search;
    sk_values_put_text(&summary->values, "solutions", "models");
    sk_values_put_number(&summary->values, "search/fitness", report->searched);
    SK_RELEASED_BY(close_selection) selection self = {0};
    SK_TRY(open_selection(report, summary->values.arena, &self, err));
#pragma omp parallel for schedule(dynamic)                                                         \
    num_threads(search->threads) if (presents_in_parallel(&self))
    for (uint32_t i = 0; i < self.count; i++) {
        entry *next = &self.entries[self.count - 1 - i];
        next->status = present(search, &self.style, next);
    }
    return conclude(&self, summary, err);
}

/* On a small table, only a busy machine could make a run late, and not by much. */
sk_status sk_check_report_time(const sk_problem *problem, const sk_time_used *used,
                               double to_report, sk_error *err) {
    const double needed = used->loading + used->generation + to_report;
    if (problem->measured_cases < 1e5 || needed <= SK_MAX(1.1 * used->limit, used->limit + 0.5))
        return SK_OK;
    return SK_FAIL(err, SK_BAD_INPUT,
                   "a time limit of %g s is too short: reading the table took %.2g s, a generation "
                   "takes %.2g s, and measuring the answer would take %.2g s; give --time or "
                   "stop.time at least %.0fs%s",
                   used->limit, used->loading, used->generation, to_report, ceil(1.5 * needed),
                   used->generation > used->limit / 4 ? ", or set problem.sample" : "");
}

/* It presents every sixth finalist, and measures the best of those on a share of the rows. */
static sk_status time_report(void *state, const sk_time_used *used, sk_arena *arena,
                             double *seconds, sk_error *err) {
    const model_report *report = state;
    const double began = sk_now();
    enum { STRIDE = 6 };
    const sk_problem *problem = report->search.problem;
    SK_RELEASED_BY(close_selection) selection self = {0};
    SK_TRY(open_selection(report, arena, &self, err));
    uint32_t presented = 0;
    double start = sk_now();
    for (uint32_t i = SK_MIN(STRIDE, self.count) / 2; i < self.count; i += STRIDE) {
        self.entries[presented].finalist = self.entries[i].finalist;
        self.entries[presented].status =
            present(&report->search, &self.style, &self.entries[presented]);
        presented++;
    }
    const uint32_t lanes = presents_in_parallel(&self) ? report->search.threads : 1,
                   rounds = SK_DIVIDE_UP(self.count, lanes);
    *seconds = (sk_now() - start) / presented * rounds;
    self.count = presented;
    SK_TRY(choose(&self, err));
    self.style.share = SK_MAX(SK_MIN(0x1p16 / (problem->measured_cases + 1), 1), 1.0 / 64);
    self.style.share = problem->measured_cases ? self.style.share : 1;
    start = sk_now();
    SK_TRY(sk_program_traits_of(problem->type)
               ->measure(problem, &self.style, &chosen_entry(&self)->solution,
                         &(sk_summary){.values.arena = arena}, err));
    *seconds += (sk_now() - start) / self.style.share;
    return used ? sk_check_report_time(problem, used, sk_now() - began + *seconds, err) : SK_OK;
}

/* It presents only one finalist: the last along the front whose gain pays for its nodes. */
static sk_status preview(void *state, sk_text *out, sk_error *err) {
    const model_report *report = state;
    const sk_search_info *search = &report->search;
    const sk_price price = price_of(search);
    SK_SCOPED(sk_arena) arena = {0};
    SK_RELEASED_BY(close_selection) selection self = {0};
    SK_TRY(open_selection(report, &arena, &self, err));
    entry *best = self.entries;
    for (entry *next = best + 1; next < self.entries + self.count; next++) {
        const candidate *held = best->finalist, *rival = next->finalist;
        const double nats = ((double)rival->size - held->size) *
                            sk_mean_node_nats(search->problem->cases.inputs) *
                            sk_strictness(price, rival->fitness);
        if (rival->penalised + sk_worth_of(price, rival->fitness, SK_MAX(nats, 0)) <
            held->penalised)
            best = next;
    }
    if (self.count == 0)
        return SK_OK;
    self.style.refit = false;
    const sk_status status = present(search, &self.style, best);
    if (status != SK_OK)
        return SK_FAIL(err, status, "%s", best->error.message);
    sk_add_preview(out, best->solution.text);
    return SK_OK;
}

static const char *footnote(const sk_values *values) {
    return sk_values_find(values, "estimate")
               ? "for new rows, allowing for the fit and the search; no row was held out"
               : NULL;
}

const sk_reporter sk_model_reporter = {open_report,     take_deme, write_results, time_report,
                                       sk_print_models, footnote,  preview};
