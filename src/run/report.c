#include "run/report.h"

#include "base/precise.h"
#include "methods/front.h"

#include <stdlib.h>

sk_status sk_report_open(sk_report *report, const sk_plan *plan, sk_arena *arena, sk_error *err) {
    const uint32_t places =
        plan->method->keeps_front ? sk_front_place(plan->genome->most_size) + 1 : 0;
    *report =
        (sk_report){plan, HUGE_VAL, places, .finalists = SK_NEW(arena, sk_finalist, places + 1)};
    if (plan->method->archive)
        SK_TRY(sk_trade_offs_open(&report->trade_offs, &plan->problem->judge.layout,
                                  plan->method->archive, arena, err));
    for (uint32_t place = 0; report->finalists && place <= places; place++)
        if (!(report->finalists[place].genes = SK_NEW(arena, uint32_t, plan->genome->words)))
            return SK_NO_MEMORY(err);
    return report->finalists ? SK_OK : SK_NO_MEMORY(err);
}

/* A handicap is a share of fitness, and of what some nodes are worth whatever the fitness. */
static double worsened(const sk_plan *plan, double fitness, double handicap) {
    return handicap > 0 ? fitness + (fabs(fitness) * plan->problem->units.reach +
                                     25 * plan->problem->price.absolute) *
                                        handicap
                        : fitness;
}

/* The fitter wins; of equals, the smaller; of those, the first. */
static void challenge(const sk_plan *plan, sk_finalist *held, sk_individual individual,
                      uint32_t deme) {
    const uint32_t words = plan->genome->words;
    const double handicap = plan->balanced && plan->genome->handicapped
                                ? (double)sk_bits_float(individual.genes[words - 1])
                                : 0;
    const double own = worsened(plan, individual.fitness, handicap),
                 old = worsened(plan, held->fitness, held->handicap);
    if (individual.size &&
        (!held->size || own < old || (own == old && individual.size < held->size)))
        *held = (sk_finalist){memcpy(held->genes, individual.genes, words * sizeof *held->genes),
                              individual.size, deme, individual.fitness, handicap};
}

void sk_report_take(sk_report *report, uint32_t deme, const sk_arrays *state) {
    const sk_method_type *method = report->plan->method->type;
    const sk_individual champion = method->champion(state);
    if (!report->plan->genome->constrained || champion.fitness < SK_INFEASIBLE)
        report->searched = SK_MIN(report->searched, champion.fitness);
    challenge(report->plan, &report->finalists[report->places], champion, deme);
    if (method->account)
        method->account(state, &report->account);
    if (report->plan->method->archive)
        sk_trade_offs_take(&report->trade_offs, method->front(state), deme);
    if (report->places == 0)
        return;
    const sk_pool front = method->front(state);
    for (uint32_t place = 0; place < report->places; place++)
        challenge(
            report->plan, &report->finalists[place],
            (sk_individual){sk_pool_genes(&front, place), front.sizes[place], front.fitness[place]},
            deme);
}

typedef struct {
    const sk_plan *plan;
    const sk_finalist *finalist;
    sk_solution solution;
    uint32_t toll; /* nodes that it is charged beyond its own */
    sk_arena arena;
    sk_status status;
    sk_error error;
} entry;

static double standing(const entry *own) {
    return worsened(own->plan, own->solution.fitness, own->finalist->handicap);
}

/* The finalists that no smaller one beats. The fittest of all is usually among them already. Where
 * cases are sampled, the others may only have been luckier than it, or than one that ties. */
static uint32_t list_entries(const sk_report *report, entry *entries) {
    const sk_problem *problem = report->plan->problem;
    const sk_finalist *fittest = report->finalists + report->places;
    uint32_t count = 0;
    double least = HUGE_VAL;
    for (const sk_finalist *own = report->finalists; own <= fittest; own++) {
        entries[count] =
            (entry){report->plan, own, {NULL, own->size, own->fitness, 0}, .status = SK_OK};
        const double value = standing(&entries[count]);
        const bool in_doubt =
            problem->cases.sampler && (own == fittest || fabs(value) <= problem->units.floor);
        if (own->size && (count == 0 || value < least || in_doubt)) {
            least = SK_MIN(least, value);
            count++;
        }
    }
    return count;
}

/* The best of N inputs gains about ln N nats on noise, and a node is priced at two. Passes are for
 * tables so wide that this counts. */
static uint32_t toll_for(const sk_plan *plan, sk_expression formula) {
    const uint32_t inputs = sk_cases_plain_inputs(&plan->problem->cases);
    uint32_t read = 0;
    for (const sk_term *term = formula.terms; term < formula.terms + formula.count; term++) {
        const sk_term *first = formula.terms;
        while (first->kind != term->kind || first->index != term->index)
            first++;
        read += first == term && term->kind == SK_TERM_NAME && term->index < inputs;
    }
    return (uint32_t)(read * sk_precise_apply(SK_LOG, inputs, 0) / 2);
}

static sk_status present(const sk_plan *plan, const sk_style *style, entry *own) {
    const sk_finalist *finalist = own->finalist;
    sk_listing program;
    SK_TRY(plan->genome->type->express(
        plan->genome, (sk_individual){finalist->genes, finalist->size, finalist->fitness},
        &own->arena, &program, &own->error));
    own->toll = plan->genome->passes.count ? toll_for(plan, program.value) : 0;
    SK_TRY(plan->problem->type->present(plan->problem, style, program, &own->arena, &own->solution,
                                        &own->error));
    /* The limit covers the target's scaling only in a genome that makes room for one. */
    if (!plan->genome->scales && own->solution.size > plan->genome->most_size)
        own->solution.size = finalist->size;
    return SK_OK;
}

static int by_size(const void *first, const void *second) {
    const entry *a = first, *b = second;
    if (a->solution.size != b->solution.size)
        return a->solution.size < b->solution.size ? -1 : 1;
    if (standing(a) != standing(b))
        return standing(a) < standing(b) ? -1 : 1;
    return (a->finalist > b->finalist) - (a->finalist < b->finalist);
}

/* A larger model must gain more than its extra nodes are worth. Each fitted number uses up more
 * than a row, and gains on the few rows that may be left are weak evidence. */
static uint32_t choose(const entry *entries, uint32_t count, sk_price price) {
    uint32_t chosen = 0;
    for (uint32_t i = 1; i < count; i++) {
        sk_price own = price;
        if (price.rows > 0)
            own.relative *=
                price.rows / SK_MAX(price.rows - 1.5 * entries[i].solution.numbers, 0.5);
        double charged = standing(&entries[i]);
        for (uint32_t size = entries[chosen].solution.size + entries[chosen].toll;
             size < entries[i].solution.size + entries[i].toll && charged < HUGE_VAL; size++)
            charged += sk_node_worth(own, charged);
        chosen = charged < standing(&entries[chosen]) ? i : chosen;
    }
    return chosen;
}

/* Along the front, size rises, and fitness falls both with and without handicaps. */
static sk_status write_front(const entry *entries, uint32_t count, uint32_t chosen, sk_arena *arena,
                             sk_summary *summary, sk_error *err) {
    if (!(summary->front = SK_NEW(arena, sk_front_entry, count)))
        return SK_NO_MEMORY(err);
    const entry *last = NULL;
    for (uint32_t i = 0; i < count; i++) {
        const sk_solution *own = &entries[i].solution, *best = &entries[chosen].solution;
        const bool gains =
            !last || (own->size > last->solution.size && own->fitness < last->solution.fitness &&
                      standing(&entries[i]) < standing(last));
        if (i == chosen)
            summary->chosen = summary->front_count;
        else if (!gains || !(own->fitness < HUGE_VAL) ||
                 (i < chosen && own->fitness <= best->fitness))
            continue;
        const char *text = sk_arena_text(arena, own->text, strlen(own->text));
        if (!text)
            return SK_NO_MEMORY(err);
        summary->front[summary->front_count++] = (sk_front_entry){own->size, own->fitness, text};
        last = &entries[i];
    }
    return SK_OK;
}

/* The fittest model gives way only to a smaller one that differs by rounding. */
static sk_price price_of(const sk_plan *plan) {
    if (plan->balanced)
        return plan->problem->price;
    return plan->genome->simplify ? (sk_price){1e-6, 1e-3 * plan->problem->price.floor, 0, 0}
                                  : (sk_price){0, 0, 0, 0};
}

static sk_status conclude(const sk_plan *plan, entry *entries, uint32_t count, sk_arena *arena,
                          sk_summary *summary, const uint32_t **genes, sk_error *err) {
    for (uint32_t i = 0; i < count; i++)
        if (entries[i].status != SK_OK)
            return SK_FAIL(err, entries[i].status, "%s", entries[i].error.message);
    qsort(entries, count, sizeof *entries, by_size);
    /* Writing out a rescaled input takes nodes, which the limit covers too. */
    while (count > 1 && entries[count - 1].solution.size > plan->genome->most_size)
        count--;
    const uint32_t chosen = choose(entries, count, price_of(plan));
    SK_TRY(write_front(entries, count, chosen, arena, summary, err));
    const sk_front_entry best = summary->front[summary->chosen];
    summary->best.fitness = best.fitness;
    summary->best.size = best.size;
    summary->best.solution = best.solution;
    summary->best.deme = entries[chosen].finalist->deme;
    summary->best.fitness_name = plan->problem->fitness_name;
    summary->front_count = plan->method->keeps_front ? summary->front_count : 0;
    *genes = entries[chosen].finalist->genes;
    const sk_problem_type *type = plan->problem->type;
    if (type->predict)
        SK_TRY(type->predict(plan->problem, best.solution, arena, &summary->predictions, err));
    return type->measure(plan->problem, &entries[chosen].solution, &summary->train, &summary->test,
                         err);
}

sk_status sk_report_write(const sk_report *report, uint32_t threads, sk_arena *arena,
                          sk_summary *summary, const uint32_t **genes, sk_error *err) {
    const sk_plan *plan = report->plan;
    const sk_genome *genome = plan->genome;
    summary->search =
        (sk_measures){1, {{"fitness", sk_user_fitness(plan->problem, report->searched)}}};
    if (sk_plan_has_vectors(plan))
        return sk_report_vectors(report, arena, summary, genes, err);
    const sk_style style = {&genome->definitions, genome->allowed, genome->simplify, genome->polish,
                            price_of(plan)};
    entry *entries = SK_NEW(arena, entry, report->places + 1);
    if (!entries)
        return SK_NO_MEMORY(err);
    const uint32_t count = list_entries(report, entries);
#pragma omp parallel for schedule(dynamic)                                                         \
    num_threads(threads) if (style.simplify || plan->problem->cases.sampler)
    for (uint32_t i = 0; i < count; i++)
        entries[count - 1 - i].status = present(plan, &style, &entries[count - 1 - i]);
    const sk_status status = conclude(plan, entries, count, arena, summary, genes, err);
    for (uint32_t i = 0; i < count; i++)
        sk_arena_free(&entries[i].arena);
    return status;
}
