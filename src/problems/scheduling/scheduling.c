#include "problems/scheduling/prices.h"
#include "problems/vectors.h"

#include <stdio.h>

#include "problems/scheduling/scheduling.cu"

/* The loads of so many machines fit any GPU's shared memory. */
enum { MOST_MACHINES = 8192 };
#define MOST_TIMES 0x1p31

/* Braun's ranges for high heterogeneity. */
enum { TASK_RANGE = 3000, MACHINE_RANGE = 1000 };

typedef struct {
    sk_problem problem;
    uint32_t tasks, machines;
    bool consistent;
    uint64_t instance_seed;
    double lower_bound;
} scheduling;

static sk_status configure(const sk_problem_type *type, sk_job *job, sk_node *section,
                           uint64_t seed, sk_problem **problem, sk_error *err) {
    (void)seed;
    const sk_node *data = sk_node_find(section, "data");
    const bool reads = data && data->kind != SK_NODE_NULL;
    const sk_key keys[] = {{SK_DATA_KEY},
                           {SK_KEY(scheduling, tasks) SK_KEY_COUNT, NULL, 1, SK_MOST_GENES},
                           {SK_KEY(scheduling, machines) SK_KEY_COUNT, NULL, 1, MOST_MACHINES},
                           {SK_KEY(scheduling, consistent) SK_KEY_FLAG, reads ? NULL : "true"},
                           {SK_KEY(scheduling, instance_seed) SK_KEY_SEED, reads ? NULL : "1"},
                           {0}};
    SK_TRY(sk_vector_problem_read(type, job, section, keys, sizeof(scheduling), problem, err));
    (*problem)->fitness_name = "makespan";
    const scheduling *self = (const scheduling *)*problem;
    for (const sk_key *key = keys + 1; reads && key->name; key++)
        if (sk_node_find(section, key->name))
            return SK_NODE_FAIL(sk_node_find(section, key->name), err,
                                "is for a generated instance; leave out this or data");
    if (!reads && (!self->tasks || !self->machines))
        return SK_NODE_FAIL(section, err,
                            "needs data, the name of a file of times; or tasks and machines, to "
                            "generate them");
    if ((double)self->tasks * self->machines > MOST_TIMES)
        return SK_NODE_FAIL(section, err, "tasks times machines may be at most 2^31");
    return SK_OK;
}

/* The times become whole numbers where they lie. */
static sk_status fix_times(const sk_instance *file, const sk_array *times, uint32_t *places,
                           sk_error *err) {
    const size_t count = times->rows * times->columns;
    double *values = times->data, total = 0, least_total = 0;
    for (const double *row = values; row < values + count; row += times->columns) {
        double shortest = row[0], longest = row[0];
        for (size_t machine = 1; machine < times->columns; machine++) {
            shortest = SK_MIN(shortest, row[machine]);
            longest = SK_MAX(longest, row[machine]);
        }
        least_total += shortest;
        total += longest;
    }
    if (total > SK_MOST_COST)
        return SK_INSTANCE_FAIL(file, err, "a makespan could be over 2^52; use larger units");
    *places = sk_places_for(values, count, total);
    /* Rounding each task's time must not show in the first nine digits of a makespan. */
    const double slip = (double)times->rows / sk_whole_power(10, *places);
    if (*places < sk_places_for(values, count, 0) && least_total > 0 && slip > 1e-9 * least_total)
        return SK_INSTANCE_FAIL(
            file, err,
            "the times span too many digits to be added exactly; to keep a task "
            "off a machine, any time over %.3g will do",
            1.01 * least_total);
    for (double *value = values; value < values + count; value++) {
        const int64_t fixed = sk_fixed(*value, *places, 0);
        memcpy(value, &fixed, sizeof fixed);
    }
    return SK_OK;
}

static sk_status read_times(sk_instance *file, void *context, sk_error *err) {
    static const sk_quantity time = {"a time", 0, SK_MOST_COST, false, false};
    const sk_loading *to = context;
    uint32_t tasks, machines;
    SK_TRY(sk_instance_count(file, "the number of tasks", 1, SK_MOST_GENES, &tasks, err));
    SK_TRY(sk_instance_count(file, "the number of machines", 1, MOST_MACHINES, &machines, err));
    const char *third = "0";
    if (sk_line_goes_on(file))
        SK_TRY(sk_instance_word(file, &third, err));
    if (strcmp(third, "0") != 0 || sk_line_goes_on(file))
        return SK_INSTANCE_FAIL(file, err,
                                "the heading is the numbers of tasks and of machines, and perhaps "
                                "a 0, as in 512 16 0");
    if ((double)tasks * machines > MOST_TIMES)
        return SK_INSTANCE_FAIL(file, err, "tasks times machines may be at most 2^31");
    uint32_t *places = SK_TRY_LOAD(to, "places", SK_U32, 1, 0, err);
    double *times = SK_TRY_LOAD(to, "times", SK_U64, tasks, machines, err);
    char whole[64];
    snprintf(whole, sizeof whole, "%u tasks on %u machines", tasks, machines);
    SK_TRY(sk_instance_rest(file, &time, whole, times, (size_t)tasks * machines, err));
    if (file->usual == tasks && file->run >= machines && tasks != machines &&
        SK_MIN(tasks, machines) > 1)
        return SK_INSTANCE_FAIL(
            file, err,
            "there are %u lines of %u times, and the heading says %s; it has the tasks first",
            machines, tasks, whole);
    sk_instance_check_rows(file, machines, to->listener);
    return fix_times(file, sk_arrays_get(to->arrays, "times"), places, err);
}

/* A task's times are one draw times a draw for each machine. Where the instance is consistent,
 * they rise from each machine to the next. */
static void generate_task(const scheduling *self, uint32_t task, int64_t *times) {
    sk_random random = sk_random_at(self->instance_seed, 0, 0, task, SK_DRAW_SAMPLE);
    const int64_t length = 1 + sk_random_below(&random, TASK_RANGE);
    uint32_t counts[MACHINE_RANGE] = {0};
    for (uint32_t machine = 0; machine < self->machines; machine++) {
        const uint32_t slowness = sk_random_below(&random, MACHINE_RANGE);
        times[machine] = length * (1 + slowness);
        counts[slowness]++;
    }
    for (uint32_t slowness = 0; self->consistent && slowness < MACHINE_RANGE; slowness++)
        for (uint32_t i = 0; i < counts[slowness]; i++)
            *times++ = length * (1 + slowness);
}

static sk_status generate(const scheduling *self, const sk_loading *to, sk_error *err) {
    SK_TRY_LOAD(to, "places", SK_U32, 1, 0, err); /* the times are whole numbers */
    int64_t *times = SK_TRY_LOAD(to, "times", SK_U64, self->tasks, self->machines, err);
    for (uint32_t task = 0; task < self->tasks; task++)
        generate_task(self, task, times + (size_t)task * self->machines);
    return SK_OK;
}

static sk_status load(const sk_problem *problem, sk_arena *arena, sk_arrays *arrays,
                      const sk_listener *listener, sk_error *err) {
    const sk_loading to = {arena, arrays, listener};
    SK_TRY(problem->data ? sk_load_instance(problem, arena, arrays, listener, err)
                         : generate((const scheduling *)problem, &to, err));
    const sk_array *times = sk_arrays_get(arrays, "times");
    double *prices = SK_TRY_LOAD(&to, "prices", SK_F64, times->columns + 1, 0, err);
    double *work = SK_TRY_NEW(arena, double, 2 * times->columns, err);
    sk_arrays_unhash_last(arrays);
    sk_price_machines(times, prices, work);
    return SK_OK;
}

static sk_status bind(sk_problem *problem, sk_arena *arena, const sk_arrays *arrays,
                      sk_error *err) {
    (void)arena, (void)err;
    scheduling *self = (scheduling *)problem;
    sk_objective *objective = &problem->objective;
    const sk_array *times = sk_set_table(problem, SK_SCHEDULING_TIMES, arrays, "times");
    const uint32_t places = *(const uint32_t *)sk_arrays_get(arrays, "places")->data;
    const uint64_t tasks = times->rows, machines = times->columns;
    const size_t scratch = machines * sizeof(int64_t);
    const double *prices = sk_set_table(problem, SK_SCHEDULING_PRICES, arrays, "prices")->data;
    self->lower_bound = prices[machines] / sk_whole_power(10, places);
    sk_lay_out(problem, (uint32_t)tasks, (uint32_t)machines);
    objective->parameters[SK_SCHEDULING_PLACES] = places;
    objective->parameters[SK_SCHEDULING_GREEDY] = (int64_t)SK_DIVIDE_UP(1u << 26, tasks * machines);
    objective->start_cost =
        6.0 * (double)objective->parameters[SK_SCHEDULING_GREEDY] * (double)(tasks * machines);
    objective->score =
        (sk_objective_kernel){&sk_scheduling_score, {0, 10 * tasks + machines, SK_WARP, scratch}};
    objective->search = (sk_objective_kernel){
        &sk_scheduling_search,
        {0, 10 * (uint64_t)SK_SWAP_WINDOW + 4 * machines + tasks, SK_WARP, scratch}};
    snprintf(problem->outline, sizeof problem->outline, "%s%u task%s on %u machine%s",
             problem->data ? "" : "generated times of ", (uint32_t)tasks, sk_plural(tasks),
             (uint32_t)machines, sk_plural(machines));
    return SK_OK;
}

static void report(const sk_problem *problem, const uint32_t *genes, sk_values *results) {
    (void)genes;
    sk_values_put_number(results, "details/lower_bound",
                         ((const scheduling *)problem)->lower_bound);
}

static const sk_default defaults[] = {{"genome.local_search", "32"}, {"islands.size", "256"}, {0}};

const sk_problem_type sk_scheduling_problem = {
    "scheduling",
    "assignment",
    SK_VECTOR_PROBLEM(.genes = SK_CHOICES, .read = read_times, .has_local_search = true,
                      .report = report),
    .defaults = defaults,
    .configure = configure,
    .load = load,
    .bind = bind};
