/* From the demes' best programs to a system of equations, and a front of simpler and closer ones.
 */
#include "problems/dynamics/answer.h"
#include "problems/dynamics/dynamics.h"
#include "problems/reports/front.h"
#include "problems/reports/reports.h"

/* The front has at most so many systems, and fewer if the rows are many. */
enum { MOST_ON_FRONT = 7, FRONT_ROWS = 20000 };

typedef struct {
    uint32_t *genes;
    uint32_t size, deme; /* a size of 0 means that there is none */
    double fitness;
} finalist;

typedef struct {
    sk_search_info search;
    const sk_dynamics *problem;
    uint32_t places;     /* those of a deme's front, and one for the fittest */
    finalist *finalists; /* `places` for each state */
} system_report;

static sk_status open_report(sk_search_info search, sk_arena *arena, void **state, sk_error *err) {
    system_report *self = *state = SK_TRY_NEW(arena, system_report, 1, err);
    *self = (system_report){search, (const sk_dynamics *)search.problem,
                            .places = search.front_places + 1};
    const size_t count = (size_t)self->places * self->problem->all.states;
    self->finalists = SK_TRY_NEW(arena, finalist, count, err);
    for (size_t i = 0; i < count; i++)
        self->finalists[i].genes = SK_TRY_NEW(arena, uint32_t, search.genome->words, err);
    return SK_OK;
}

static finalist *finalists_of(const system_report *self, uint32_t state) {
    return self->finalists + (size_t)state * self->places;
}

static void take_deme(void *state, uint32_t deme, sk_individual best, const sk_pool *front) {
    const system_report *self = state;
    finalist *held = finalists_of(self, deme / self->search.demes);
    for (uint32_t place = 0; place < self->places; place++, held++) {
        const sk_individual own =
            place + 1 < self->places ? sk_pool_individual(front, place) : best;
        if (own.size && (!held->size || own.fitness < held->fitness))
            *held = (finalist){
                memcpy(held->genes, own.genes, self->search.genome->words * sizeof *own.genes),
                own.size, deme, own.fitness};
    }
}

/* Only a formula of a new shape is kept. Its coefficients are nudged apart, and off 1, since the
 * observations are yet to say which of them are equal. */
static void keep_finalist(sk_system_search *search, uint32_t state, sk_sum sum, uint64_t *shapes) {
    uint64_t shape = 0;
    for (uint32_t i = 0; i < sum.count; i++) {
        shape += sk_shape_hash(sum.items[i].factor);
        sum.items[i].coefficient *= 1 + 1e-9 * (1 + i + state * SK_MOST_SUMMANDS);
    }
    uint32_t at = 0;
    while (at < search->counts[state] && shapes[at] != shape)
        at++;
    if (at == search->counts[state] && at < SK_MOST_FINALISTS) {
        shapes[at] = shape;
        search->finalists[state][search->counts[state]++] = sum;
    }
}

static sk_status list_finalists(const system_report *self, uint32_t state, sk_arena *arena,
                                sk_system_search *search, sk_error *err) {
    const finalist *first = finalists_of(self, state);
    uint64_t shapes[SK_MOST_FINALISTS];
    for (const finalist *own = first; own < first + self->places; own++) {
        sk_expression formula;
        sk_sum sum;
        if (!own->size || !isfinite(own->fitness))
            continue;
        SK_TRY(sk_dynamics_formula(self->problem, self->search.genome, state,
                                   (sk_individual){own->genes, own->size, .fitness = own->fitness},
                                   arena, &formula, err));
        SK_TRY(sk_multiply_out(formula, search->allowed, arena, &sum, err));
        keep_finalist(search, state, sum, shapes);
    }
    return SK_OK;
}

/* The closest fit among the systems that are smaller than `size`, or NULL. */
static const sk_tried_system *closest_below(const sk_found_systems *found, uint32_t size) {
    const sk_tried_system *closest = NULL;
    double least = 1;
    for (const sk_tried_system *tried = found->all; tried; tried = tried->next) {
        if (!tried->system.fitted ||
            sk_equations_size(found->rules, tried->system.formulas) >= size)
            continue;
        const double fitness = sk_system_nmse(&found->shooting, &tried->system);
        closest = fitness < least ? tried : closest;
        least = SK_MIN(fitness, least);
    }
    return closest;
}

/* Fills `front` from the largest system down, and gives their number. Beside the chosen one, it may
 * have a larger that fits more closely, and then the closest of each smaller size. */
static sk_status list_front(const system_report *self, const sk_found_systems *found,
                            const sk_dynamics_answer *chosen, sk_arena *arena,
                            sk_dynamics_answer *front, uint32_t *count, sk_error *err) {
    const sk_trajectories *all = &self->problem->all;
    const uint32_t most = SK_MIN(MOST_ON_FRONT, 1 + FRONT_ROWS / all->rows);
    const sk_tried_system *next = closest_below(found, chosen->size + 12);
    *count = 0;
    if (most > 1 && next && sk_equations_size(found->rules, next->system.formulas) > chosen->size) {
        SK_TRY(sk_dynamics_answer_of(found, next, all, &self->problem->schema, arena, front, err));
        *count += front->system.fitted && front->fitness < 0.98 * chosen->fitness - 1e-12;
    }
    front[(*count)++] = *chosen;
    for (uint32_t size = chosen->size, tries = *count;
         tries < most && (next = closest_below(found, size)); tries++) {
        sk_dynamics_answer *own = front + *count;
        size = sk_equations_size(found->rules, next->system.formulas);
        SK_TRY(sk_dynamics_answer_of(found, next, all, &self->problem->schema, arena, own, err));
        if (own->system.fitted && own->fitness > 1.02 * own[-1].fitness)
            ++*count;
        else if (own->system.fitted && own[-1].text != chosen->text &&
                 own->fitness > own[-2].fitness)
            own[-1] = *own; /* it is smaller, and about as close */
    }
    return SK_OK;
}

static void put_front(const sk_dynamics_answer *front, uint32_t count, const char *chosen,
                      sk_values *values) {
    sk_solution models[MOST_ON_FRONT];
    uint32_t place = 0;
    for (uint32_t i = 0; i < count; i++) {
        const sk_dynamics_answer *own = &front[count - 1 - i];
        models[i] = (sk_solution){own->text, own->size, own->fitness, .form = &own->form};
        place = own->text == chosen ? i : place;
    }
    sk_put_front(values, models, count, place);
}

/* The search's own figures are those of the state on which it did worst. */
static void put_best(const system_report *self, const sk_dynamics_answer *best, sk_values *values) {
    const finalist *worst = finalists_of(self, 1) - 1;
    for (uint32_t state = 1; state < self->problem->all.states; state++) {
        const finalist *fittest = finalists_of(self, state + 1) - 1;
        worst = fittest->fitness > worst->fitness ? fittest : worst;
    }
    sk_values_put_text(values, "solutions", "models");
    sk_values_put_number(values, "search/fitness", worst->fitness);
    sk_values_put_count(values, "best/deme", worst->deme);
    sk_values_put_count(values, "best/size", best->size);
    sk_values_put_number(values, "best/fitness", best->fitness);
    sk_values_put_text(values, "best/solution", best->text);
    sk_fitted_form_put(&best->form, values, "best");
    const uint32_t *outliers = sk_arrays_get(self->search.inputs, SK_TRAJECTORY_OUTLIERS)->data;
    sk_values_put_measures(values, "train",
                           &(sk_measures){*outliers ? 4 : 3,
                                          {{"r2", 1 - best->fitness},
                                           {"rows", best->shooting.data->rows},
                                           {"segments", best->shooting.segments},
                                           {"outliers", *outliers}}});
}

/* Under a short time limit, building the system gets half of it. This depends on the job alone, so
 * that the answer does not depend on the machine. */
static double effort_of(const system_report *self) {
    const double limit = self->search.time_limit,
                 usual = sk_system_search_seconds(self->problem->all.states);
    return limit > 0 ? SK_MIN(limit / 2 / usual, 1) : 1;
}

static sk_status write_results(void *state, sk_summary *summary, sk_error *err) {
    const system_report *self = state;
    const sk_dynamics *problem = self->problem;
    const sk_genome *genome = self->search.genome;
    SK_SCOPED(sk_arena) scratch = {0};
    sk_system_search *search = SK_TRY_NEW(&scratch, sk_system_search, 1, err);
    *search = (sk_system_search){&problem->curves,
                                 &genome->definitions,
                                 genome->allowed,
                                 {problem->all.states, problem->units, &genome->limits},
                                 .threads = self->search.threads,
                                 .effort = effort_of(self)};
    for (uint32_t k = 0; k < problem->all.states; k++)
        SK_TRY(list_finalists(self, k, &scratch, search, err));
    sk_found_systems found;
    sk_dynamics_answer best, front[MOST_ON_FRONT];
    uint32_t count;
    SK_TRY(sk_search_systems(search, &scratch, &found, err));
    SK_TRY(sk_dynamics_answer_of(&found, found.best, &problem->all, &problem->schema, &scratch,
                                 &best, err));
    if (!best.system.fitted) {
        summary->warning = "the equations cannot be integrated through all rows, so they were "
                           "fitted only to the sample that the search used";
        SK_TRY(sk_dynamics_answer_of(&found, found.best, &problem->sample, &problem->schema,
                                     &scratch, &best, err));
    }
    SK_TRY(list_front(self, &found, &best, &scratch, front, &count, err));
    put_best(self, &best, &summary->values);
    put_front(front, count, best.text, &summary->values);
    sk_put_caveat(&best, &problem->schema, summary);
    return sk_put_trajectories(&best, &summary->values, err);
}

/* The work is bounded beforehand, so nothing needs timing. Threads share about half of it. */
static sk_status time_report(void *state, const sk_time_used *used, sk_arena *arena,
                             double *seconds, sk_error *err) {
    const system_report *self = state;
    const sk_trajectories *all = &self->problem->all;
    (void)used, (void)arena, (void)err;
    *seconds = effort_of(self) * sk_system_search_seconds(all->states) *
                   (0.5 + 0.5 / self->search.threads) +
               8e-5 * all->states * all->rows;
    return SK_OK;
}

static const char *footnote(const sk_values *values) { return sk_values_text(values, SK_CAVEAT); }

const sk_reporter sk_dynamics_reporter = {open_report, take_deme,       write_results,
                                          time_report, sk_print_models, .footnote = footnote};
