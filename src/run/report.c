#include "run/report.h"

#include "base/timeline.h"
#include "methods/front.h"
#include "model/description.h"
#include "run/choice.h"

#include <stdlib.h>

/* The search's ranking is rough, so on a table that is small enough, the runners-up at each place
 * of the front are appraised too. */
enum { MOST_DEPTH = 4, MOST_RUNNERS_UP = 48 };

static uint32_t runners_up(const sk_plan *plan) {
    const bool appraised =
        plan->balanced && plan->genome->simplify && plan->problem->measured_cases;
    return appraised ? (uint32_t)SK_MIN(0x1p16 / plan->problem->measured_cases, MOST_RUNNERS_UP)
                     : 0;
}

static uint32_t finalist_count(const sk_report *report) {
    return report->places * report->depth + 1;
}

sk_status sk_report_open(sk_report *report, const sk_plan *plan, sk_arena *arena, sk_error *err) {
    const uint32_t places =
        plan->method->keeps_front ? sk_front_place(plan->genome->most_size) + 1 : 0;
    *report = (sk_report){plan, HUGE_VAL, places, .depth = runners_up(plan) ? MOST_DEPTH : 1};
    report->finalists = SK_NEW(arena, sk_finalist, finalist_count(report));
    if (plan->method->archive)
        SK_TRY(sk_trade_offs_open(&report->trade_offs, &plan->problem->objective.layout,
                                  plan->method->archive, arena, err));
    for (uint32_t i = 0; report->finalists && i < finalist_count(report); i++)
        if (!(report->finalists[i].genes = SK_NEW(arena, uint32_t, plan->genome->words)))
            return SK_NO_MEMORY(err);
    return report->finalists ? SK_OK : SK_NO_MEMORY(err);
}

/* Fitness with the handicap that the search gave it, if the choice is to be balanced. */
static double standing_of(const sk_plan *plan, sk_individual individual) {
    const sk_pool alone = {(uint32_t *)individual.genes, NULL, &individual.fitness,
                           .words = plan->genome->words};
    return plan->balanced
               ? sk_worsened(&alone, 0, plan->genome->handicapped, 1, plan->problem->units)
               : individual.fitness;
}

/* Keeps the best `depth` in order. The fitter wins; of equals, the smaller; of those, the first.
 * Of two that score almost alike, and so are likely to be one model, only the better stays. */
static void challenge(const sk_plan *plan, sk_finalist *held, uint32_t depth,
                      sk_individual individual, uint32_t deme) {
    const double standing = standing_of(plan, individual),
                 alike = 1e-3 * sk_excess_loss(plan->problem->price, individual.fitness);
    uint32_t at = 0;
    while (at + 1 < depth && held[at].size &&
           !(fabs(held[at].fitness - individual.fitness) <= alike))
        at++;
    const sk_finalist old = held[at];
    if (!individual.size || (old.size && standing >= old.standing &&
                             (standing > old.standing || individual.size >= old.size)))
        return;
    for (; at > 0 && standing < held[at - 1].standing; at--)
        held[at] = held[at - 1];
    held[at] =
        (sk_finalist){memcpy(old.genes, individual.genes, plan->genome->words * sizeof *old.genes),
                      individual.size, deme, individual.fitness, standing};
}

void sk_report_take(sk_report *report, uint32_t deme, const sk_arrays *state) {
    const sk_method_type *method = report->plan->method->type;
    const sk_individual best_ever = method->best_ever(state);
    if (!report->plan->genome->constrained || best_ever.fitness < SK_INFEASIBLE)
        report->searched = SK_MIN(report->searched, best_ever.fitness);
    challenge(report->plan, &report->finalists[finalist_count(report) - 1], 1, best_ever, deme);
    if (method->account)
        method->account(state, &report->account);
    if (report->plan->method->archive)
        sk_trade_offs_take(&report->trade_offs, method->front(state), deme);
    if (report->places == 0)
        return;
    const sk_pool front = method->front(state);
    for (uint32_t place = 0; place < report->places; place++)
        challenge(
            report->plan, &report->finalists[(size_t)place * report->depth], report->depth,
            (sk_individual){sk_pool_genes(&front, place), front.sizes[place], front.fitness[place]},
            deme);
}

/* A finalist as it is presented. */
typedef struct {
    sk_solution solution; /* first, so that a pointer to it is one to the entry */
    const sk_finalist *finalist;
    sk_arena arena;
    sk_status status;
    sk_error error;
} entry;

typedef struct {
    const sk_plan *plan;
    sk_style style;
    entry *entries;
    const sk_solution **models; /* those of the entries that can be reported, by size */
    uint32_t count, model_count, chosen;
} selection;

static int by_standing(const void *first, const void *second) {
    const sk_finalist *a = ((const entry *)first)->finalist, *b = ((const entry *)second)->finalist;
    return a->standing != b->standing ? (a->standing < b->standing ? -1 : 1) : (a > b) - (a < b);
}

/* The finalists that no smaller one beats, and then the best of the rest. The fittest of all is
 * usually among them already. Where cases are sampled, the others may only have been luckier than
 * it, or than one that ties. */
static void list_entries(const sk_report *report, selection *own) {
    const sk_problem *problem = report->plan->problem;
    const uint32_t all = finalist_count(report);
    uint32_t others = 0;
    double least = HUGE_VAL;
    for (uint32_t i = 0; i < all; i++) {
        const sk_finalist *finalist = &report->finalists[i];
        const bool in_doubt = problem->cases.sampler &&
                              (i + 1 == all || fabs(finalist->fitness) <= problem->units.floor);
        if (!finalist->size)
            continue;
        if (i % report->depth == 0 && (own->count == 0 || finalist->fitness < least || in_doubt)) {
            least = SK_MIN(least, finalist->fitness);
            own->entries[own->count++].finalist = finalist;
        } else {
            own->entries[all - ++others].finalist = finalist;
        }
    }
    qsort(own->entries + all - others, others, sizeof *own->entries, by_standing);
    for (uint32_t i = 0; i < SK_MIN(others, runners_up(report->plan)); i++)
        own->entries[own->count++].finalist = own->entries[all - others + i].finalist;
}

static sk_status present(const sk_plan *plan, const sk_style *style, entry *own) {
    const sk_finalist *finalist = own->finalist;
    const uint32_t inputs = plan->problem->cases.inputs;
    sk_listing program;
    SK_TRY(plan->genome->type->express(
        plan->genome, (sk_individual){finalist->genes, finalist->size, finalist->fitness},
        &own->arena, &program, &own->error));
    /* Until the problem knows better, a node has the mean price of a formula's. */
    own->solution = (sk_solution){.size = finalist->size,
                                  .fitness = finalist->fitness,
                                  .structure = finalist->size * sk_mean_node_nats(inputs)};
    SK_TRY(plan->problem->type->present(plan->problem, style, program, &own->arena, &own->solution,
                                        &own->error));
    /* The limit covers the target's scaling only in a genome that makes room for one. */
    if (!plan->genome->scales && own->solution.size > plan->genome->most_size)
        own->solution.size = finalist->size;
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

static sk_status sort_models(selection *own, sk_error *err) {
    for (uint32_t i = 0; i < own->count; i++) {
        if (own->entries[i].status != SK_OK)
            return SK_FAIL(err, own->entries[i].status, "%s", own->entries[i].error.message);
        own->models[i] = &own->entries[i].solution;
    }
    qsort(own->models, own->model_count = own->count, sizeof(const sk_solution *), by_size);
    /* Writing out a rescaled input takes nodes, which the limit covers too. */
    while (own->model_count > 1 &&
           own->models[own->model_count - 1]->size > own->plan->genome->most_size)
        own->model_count--;
    return SK_OK;
}

static entry *chosen_entry(const selection *own) { return (entry *)own->models[own->chosen]; }

static sk_status choose(selection *own, sk_error *err) {
    const sk_plan *plan = own->plan;
    bool is_artefact = false;
    SK_TRY(sort_models(own, err));
    own->chosen =
        plan->balanced
            ? sk_choose_balanced(own->models, own->model_count, own->style.price, plan->stop.target,
                                 &is_artefact)
            : sk_choose_fittest(own->models, own->model_count, own->style.price, plan->stop.target);
    if (!is_artefact)
        return SK_OK;
    /* Polishing at that price takes out the small terms that serve only the artefact. */
    entry *again = &own->entries[own->count++];
    again->finalist = chosen_entry(own)->finalist;
    own->style.price = sk_artefact_price(own->style.price);
    again->status = present(plan, &own->style, again);
    const sk_solution *wanted = again->solution.size < own->models[own->chosen]->size
                                    ? &again->solution
                                    : own->models[own->chosen];
    SK_TRY(sort_models(own, err));
    for (own->chosen = 0; own->models[own->chosen] != wanted;)
        own->chosen++;
    return SK_OK;
}

static double with_risk(const sk_solution *model, sk_price price) {
    return model->fitness + (model->risk > 0 ? sk_worth_of(price, model->fitness, model->risk) : 0);
}

/* Along the front, size rises, and fitness falls both with and without the risk. Where the models
 * were compared on a sample of the rows, all move as the chosen one did, `from` its fitness there.
 */
static sk_status write_front(const selection *own, double from, sk_arena *arena,
                             sk_summary *summary, sk_error *err) {
    const sk_price price = own->style.price;
    const sk_solution *best = own->models[own->chosen], *last = NULL;
    const double ratio = sk_excess_loss(price, best->fitness) / sk_excess_loss(price, from);
    const bool moves = from != best->fitness && ratio > 0 && ratio < HUGE_VAL;
    sk_solution kept;
    if (!(summary->front = SK_NEW(arena, sk_front_entry, own->model_count)))
        return SK_NO_MEMORY(err);
    for (uint32_t i = 0; i < own->model_count; i++) {
        sk_solution model = *own->models[i];
        if (moves && i != own->chosen)
            model.fitness = price.least + ratio * sk_excess_loss(price, model.fitness);
        const bool gains = !last || (model.size > last->size && model.fitness < last->fitness &&
                                     with_risk(&model, price) < with_risk(last, price));
        if (i == own->chosen)
            summary->chosen = summary->front_count;
        else if (!gains || !(model.fitness < HUGE_VAL) ||
                 (i < own->chosen && (model.fitness <= best->fitness || model.size == best->size)))
            continue;
        const char *text = sk_arena_text(arena, model.text, strlen(model.text));
        if (!text)
            return SK_NO_MEMORY(err);
        summary->front[summary->front_count++] = (sk_front_entry){model.size, model.fitness, text};
        kept = model;
        last = &kept;
    }
    return SK_OK;
}

static sk_status conclude(selection *own, sk_arena *arena, sk_summary *summary,
                          const uint32_t **genes, sk_error *err) {
    const sk_plan *plan = own->plan;
    const sk_problem_type *type = plan->problem->type;
    SK_TRY(choose(own, err));
    entry *chosen = chosen_entry(own);
    const double compared = chosen->solution.fitness;
    sk_errors errors = {0};
    SK_TRY(type->measure(plan->problem, &own->style, arena, &chosen->solution, &errors, err));
    SK_TRY(write_front(own, compared, arena, summary, err));
    const sk_front_entry best = summary->front[summary->chosen];
    summary->best.fitness = best.fitness;
    summary->best.size = best.size;
    summary->best.solution = best.solution;
    summary->best.deme = chosen->finalist->deme;
    summary->best.fitness_name = plan->problem->fitness_name;
    summary->front_count = plan->method->keeps_front ? summary->front_count : 0;
    summary->train = errors.train;
    summary->test = errors.test;
    summary->estimate = errors.estimate;
    summary->remark = errors.remark;
    *genes = chosen->finalist->genes;
    return type->predict
               ? type->predict(plan->problem, best.solution, arena, &summary->predictions, err)
               : SK_OK;
}

/* For the fittest model, only a difference of rounding is worth a node. */
static sk_price price_of(const sk_plan *plan) {
    sk_price price = plan->problem->price;
    if (plan->balanced)
        return price;
    price.relative = plan->genome->simplify ? 5e-7 : 0;
    price.absolute = 0;
    price.floor *= 1e-3;
    return price;
}

static sk_status open_selection(const sk_report *report, sk_arena *arena, selection *own,
                                sk_error *err) {
    const sk_genome *genome = report->plan->genome;
    *own = (selection){report->plan,
                       {&genome->definitions, genome->allowed, genome->simplify, genome->polish,
                        price_of(report->plan), 1},
                       SK_NEW(arena, entry, finalist_count(report) + 1),
                       .models = SK_NEW(arena, const sk_solution *, finalist_count(report) + 1)};
    if (!own->entries || !own->models)
        return SK_NO_MEMORY(err);
    list_entries(report, own);
    return SK_OK;
}

static bool presents_in_parallel(const selection *own) {
    return own->style.simplify || own->plan->problem->cases.sampler;
}

static void close_selection(selection *own) {
    for (uint32_t i = 0; i < own->count; i++)
        sk_arena_free(&own->entries[i].arena);
}

sk_status sk_report_write(const sk_report *report, uint32_t threads, sk_arena *arena,
                          sk_summary *summary, const uint32_t **genes, sk_error *err) {
    const sk_plan *plan = report->plan;
    summary->search =
        (sk_measures){1, {{"fitness", sk_user_fitness(plan->problem, report->searched)}}};
    if (sk_plan_has_vectors(plan))
        return sk_report_vectors(report, arena, summary, genes, err);
    selection own;
    SK_TRY(open_selection(report, arena, &own, err));
#pragma omp parallel for schedule(dynamic) num_threads(threads) if (presents_in_parallel(&own))
    for (uint32_t i = 0; i < own.count; i++) {
        entry *next = &own.entries[own.count - 1 - i];
        next->status = present(plan, &own.style, next);
    }
    const sk_status status = conclude(&own, arena, summary, genes, err);
    close_selection(&own);
    return status;
}

sk_status sk_report_time(const sk_report *report, uint32_t threads, sk_arena *arena,
                         double *seconds, sk_error *err) {
    enum { STRIDE = 6 };
    const sk_problem *problem = report->plan->problem;
    selection own;
    SK_TRY(open_selection(report, arena, &own, err));
    uint32_t tried = 0;
    double start = sk_now();
    for (uint32_t i = SK_MIN(STRIDE, own.count) / 2; i < own.count; i += STRIDE) {
        own.entries[tried].finalist = own.entries[i].finalist;
        own.entries[tried].status = present(report->plan, &own.style, &own.entries[tried]);
        tried++;
    }
    const uint32_t lanes = presents_in_parallel(&own) ? threads : 1,
                   rounds = SK_DIVIDE_UP(own.count, lanes);
    *seconds = (sk_now() - start) / tried * rounds;
    own.count = tried;
    sk_status status = choose(&own, err);
    own.style.share = SK_MAX(SK_MIN(0x1p16 / (problem->measured_cases + 1), 1), 1.0 / 64);
    own.style.share = problem->measured_cases ? own.style.share : 1;
    start = sk_now();
    if (status == SK_OK)
        status = problem->type->measure(problem, &own.style, arena, &chosen_entry(&own)->solution,
                                        &(sk_errors){0}, err);
    *seconds += (sk_now() - start) / own.style.share;
    close_selection(&own);
    return status;
}
