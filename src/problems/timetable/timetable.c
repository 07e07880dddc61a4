#include "problems/timetable/line.h"
#include "problems/vectors.h"

#include <stdio.h>

#include "problems/timetable/timetable.cu"

typedef struct {
    sk_problem problem;
    sk_node *headways;
    uint32_t capacity, range[2];
    uint32_t first; /* the first departure, in minutes after midnight */
} timetable;

static sk_status configure(const sk_problem_type *type, sk_job *job, sk_node *section,
                           uint64_t seed, sk_problem **problem, sk_error *err) {
    (void)seed;
    static const sk_key keys[] = {{SK_DATA_KEY},
                                  {SK_KEY(timetable, headways) SK_KEY_ANY, "[3, 30]"},
                                  {SK_KEY(timetable, capacity) SK_KEY_COUNT, "0", 0, 1e9},
                                  {0}};
    SK_TRY(sk_vector_problem_read(type, job, section, keys, sizeof(timetable), problem, err));
    timetable *self = (timetable *)*problem;
    self->problem.signature.goals.objectives = 2;
    self->problem.fitness_name = self->problem.objective_names[0] = "wait";
    self->problem.objective_names[1] = "cycles";
    SK_TRY(sk_node_count_range(self->headways, 1, SK_MOST_MINUTES,
                               "minutes between trains, such as [3, 30]", self->range, err));
    if (self->range[1] < 2 * self->range[0] - 1)
        return SK_NODE_FAIL(self->headways, err,
                            "the greatest must be at least %u, so that any day can be filled",
                            2 * self->range[0] - 1);
    return sk_need_data(*problem, section, "a file of stops and their demand", err);
}

static sk_status bind(sk_problem *problem, sk_arena *arena, const sk_arrays *arrays,
                      sk_error *err) {
    timetable *self = (timetable *)problem;
    sk_objective *objective = &problem->objective;
    const sk_array *table = sk_set_table(problem, SK_TIMETABLE_COME, arrays, "come");
    sk_set_table(problem, SK_TIMETABLE_ALIGHTING, arrays, "alighting");
    const uint32_t stops = (uint32_t)table->rows, span = (uint32_t)table->columns - 1,
                   slots = span / self->range[0];
    if (slots == 0)
        return SK_NODE_FAIL(self->headways, err,
                            "the least is longer than the service's %u minutes", span);
    self->first = *(const uint32_t *)sk_arrays_get(arrays, "service")->data;
    int64_t *all = SK_TRY_NEW(arena, int64_t, table->columns, err), wait_to_end = 0;
    for (size_t i = 0; i < stops * table->columns; i++)
        all[i % table->columns] += ((const int64_t *)table->data)[i];
    for (uint32_t minute = 0; minute < span; minute++)
        wait_to_end += all[minute] + all[minute + 1];
    const int64_t passengers = all[span];
    objective->tables[SK_TIMETABLE_ALL_COME] =
        (sk_objective_table){all, table->columns * sizeof *all};
    sk_lay_out(problem, slots, self->range[1] - self->range[0] + 1);
    const int64_t parameters[SK_OBJECTIVE_PARAMETERS] = {
        [SK_TIMETABLE_SPAN] = span,
        [SK_TIMETABLE_LEAST] = self->range[0],
        [SK_TIMETABLE_STOPS] = stops,
        [SK_TIMETABLE_CAPACITY] = self->capacity ? 60 * (int64_t)self->capacity : INT64_MAX,
        [SK_TIMETABLE_PASSENGERS] = passengers,
        [SK_TIMETABLE_WAIT_TO_END] = wait_to_end};
    memcpy(objective->parameters, parameters, sizeof parameters);
    objective->score = (sk_objective_kernel){
        &sk_timetable_score,
        {0, 8 * (uint64_t)slots * stops, SK_WARP, sk_timetable_scratch(slots, stops)}};
    objective->search = (sk_objective_kernel){&sk_timetable_search,
                                              {0, 100, SK_WARP, sk_timetable_scratch(slots, 0)}};
    snprintf(problem->outline, sizeof problem->outline,
             "a timetable of %u minutes, for %u stop%s and %.0f passengers", span, stops,
             sk_plural(stops), (double)passengers / 60);
    return SK_OK;
}

static json_t *describe(const sk_problem *problem, const uint32_t *genes) {
    json_t *list = json_array();
    const timetable *self = (const timetable *)problem;
    const uint32_t span = (uint32_t)problem->objective.parameters[SK_TIMETABLE_SPAN];
    for (uint32_t now = 0; now < span;
         now = sk_next_departure(genes, problem->signature.fields[0].choices, self->range[0], span,
                                 now))
        sk_json_append(&list, sk_json_number(self->first + now));
    sk_json_append(&list, sk_json_number(self->first + span));
    return list;
}

static const sk_default defaults[] = {{"genome.recombination", "two-point"},
                                      {"genome.mutations", "3"},
                                      {"genome.creep", "0.9"},
                                      {"genome.local_search", "128"},
                                      {"selection.archive", "512"},
                                      {"islands.size", "512"},
                                      {0}};

const sk_problem_type sk_timetable_problem = {
    "timetable",
    "assignment",
    SK_VECTOR_PROBLEM(.genes = SK_CHOICES, .read = sk_read_line, .has_local_search = true,
                      .describe = describe),
    .defaults = defaults,
    .configure = configure,
    .load = sk_load_instance,
    .bind = bind};
