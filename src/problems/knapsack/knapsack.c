#include "problems/vectors.h"

#include <stdio.h>
#include <stdlib.h>

#include "problems/knapsack/knapsack.cu"

typedef struct {
    sk_problem problem;
    const uint32_t *gene_of; /* each item, in the file's order */
    double capacity;
    uint32_t weight_places;
} knapsack;

static sk_status configure(const sk_problem_type *type, sk_job *job, sk_node *section,
                           uint64_t seed, sk_problem **problem, sk_error *err) {
    (void)seed;
    static const sk_key keys[] = {{SK_DATA_KEY}, {0}};
    SK_TRY(sk_vector_problem_read(type, job, section, keys, sizeof(knapsack), problem, err));
    (*problem)->fitness_name = "value";
    (*problem)->maximises = true;
    /* A whole deme soon agrees on one load. A tournament that the job gives may be too large for
     * cells. */
    if (!sk_job_find(job, "selection.tournament") && !sk_job_find(job, "selection.pressure"))
        SK_TRY(sk_job_suggest(job, "selection.method", "cellular", err));
    return sk_need_data(*problem, section, "a file of items", err);
}

/* Pisinger's files end with an optimal solution, which is not used. */
static sk_status skip_solution(sk_instance *file, uint32_t count, sk_error *err) {
    for (uint32_t i = 0;; i++) {
        const char *word;
        SK_TRY(sk_instance_word(file, &word, err));
        if (!word && (i == 0 || i == count))
            return SK_OK;
        if (!word || i == count || (strcmp(word, "0") != 0 && strcmp(word, "1") != 0))
            return SK_INSTANCE_FAIL(file, err,
                                    "the heading says %u item%s, and all that may follow them is a "
                                    "solution, with a 0 or a 1 for each",
                                    count, sk_plural(count));
    }
}

static sk_status read_items(sk_instance *file, void *context, sk_error *err) {
    static const sk_quantity capacity = {"the capacity", 0, SK_MOST_COST, false, false},
                             value = {"an item's value", 0, SK_MOST_COST, false, false},
                             weight = {"the item's weight", 0, SK_MOST_COST, false, true};
    const sk_loading *to = context;
    uint32_t count;
    SK_TRY(sk_instance_count(file, "the number of items", 1, SK_MOST_GENES, &count, err));
    double *values = SK_TRY_LOAD(to, "values", SK_F64, count, 0, err),
           *weights = SK_TRY_LOAD(to, "weights", SK_F64, count + 1, 0, err);
    SK_TRY(sk_instance_number(file, &capacity, &weights[count], err));
    if (sk_line_goes_on(file))
        return SK_INSTANCE_FAIL(file, err,
                                "the heading is the number of items and the capacity alone");
    double all_values = 0, all_weights = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (sk_instance_number(file, &value, &values[i], err) != SK_OK ||
            sk_instance_number(file, &weight, &weights[i], err) != SK_OK)
            return SK_FAIL(err, SK_BAD_INPUT, "%s (item %u of %u)", err->message, i + 1, count);
        if (sk_line_goes_on(file))
            return SK_INSTANCE_FAIL(file, err, "item %u of %u must be a value and a weight alone",
                                    i + 1, count);
        all_values += values[i];
        all_weights += weights[i];
        if (SK_MAX(all_values, all_weights) > SK_MOST_COST)
            return SK_INSTANCE_FAIL(file, err, "the items add up to over 2^52; use larger units");
    }
    return skip_solution(file, count, err);
}

/* What cannot matter must cost the rest no digits: an item that never fits is made worthless and
 * twice too heavy, and a capacity for more than all is cut. `weights` ends with the capacity. */
static void tame(double *values, double *weights, uint32_t count) {
    double total = 0;
    for (uint32_t i = 0; i < count; i++) {
        values[i] = weights[i] > weights[count] ? 0 : values[i];
        weights[i] =
            weights[i] > weights[count] ? SK_MAX(2 * weights[count], !weights[count]) : weights[i];
        total += weights[i];
    }
    weights[count] = SK_MIN(weights[count], 2 * total);
}

static uint32_t places_for(const double *numbers, size_t count) {
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += numbers[i];
    return sk_places_for(numbers, count, total);
}

typedef struct {
    sk_load load;
    uint32_t number;
} item;

/* What weighs nothing comes first. */
static int by_worth(const void *first, const void *second) {
    const item *a = first, *b = second;
    __extension__ const __int128 ours = (__int128)a->load.value * b->load.weight,
                                 theirs = (__int128)b->load.value * a->load.weight;
    if (!a->load.weight != !b->load.weight)
        return a->load.weight ? 1 : -1;
    if (ours != theirs)
        return ours > theirs ? -1 : 1;
    return a->number < b->number ? -1 : 1;
}

static sk_status make_tables(knapsack *self, const item *sorted, sk_arena *arena, sk_error *err) {
    sk_objective *objective = &self->problem.objective;
    const size_t count = self->problem.signature.fields[0].length,
                 words = 4 * (size_t)self->problem.signature.fields[0].quads;
    sk_load *items = SK_TRY_NEW(arena, sk_load, 32 * words, err),
            *sums = SK_TRY_NEW(arena, sk_load, words, err);
    sk_lightest *lightest = SK_TRY_NEW(arena, sk_lightest, words, err);
    uint32_t *gene_of = SK_TRY_NEW(arena, uint32_t, count, err);
    int64_t onwards = SK_FITS_NOWHERE;
    for (size_t word = words; word-- > 0;) {
        int64_t here = SK_FITS_NOWHERE;
        for (size_t gene = 32 * word; gene < 32 * word + 32; gene++) {
            items[gene] = gene < count ? sorted[gene].load : (sk_load){SK_FITS_NOWHERE, 0};
            if (gene >= count)
                continue;
            gene_of[sorted[gene].number] = (uint32_t)gene;
            sums[word].weight += items[gene].weight;
            sums[word].value += items[gene].value;
            here = SK_MIN(here, items[gene].weight);
        }
        onwards = SK_MIN(onwards, here);
        lightest[word] = (sk_lightest){here, onwards};
    }
    self->gene_of = gene_of;
    objective->tables[SK_KNAPSACK_ITEMS] = (sk_objective_table){items, 32 * words * sizeof *items};
    objective->tables[SK_KNAPSACK_WORDS] = (sk_objective_table){sums, words * sizeof *sums};
    objective->tables[SK_KNAPSACK_LIGHTEST] =
        (sk_objective_table){lightest, words * sizeof *lightest};
    return SK_OK;
}

/* Where digits must be dropped, no load that is too heavy comes to fit. */
static sk_status bind(sk_problem *problem, sk_arena *arena, const sk_arrays *arrays,
                      sk_error *err) {
    knapsack *self = (knapsack *)problem;
    const sk_array *given = sk_arrays_get(arrays, "values");
    const uint32_t count = (uint32_t)given->rows;
    double *values = SK_TRY_NEW(arena, double, count, err),
           *weights = SK_TRY_NEW(arena, double, count + 1, err);
    item *sorted = SK_TRY_NEW(arena, item, count, err);
    memcpy(values, given->data, count * sizeof *values);
    memcpy(weights, sk_arrays_get(arrays, "weights")->data, (count + 1) * sizeof *weights);
    self->capacity = weights[count];
    tame(values, weights, count);
    const uint32_t value_places = places_for(values, count);
    self->weight_places = places_for(weights, count + 1);
    for (uint32_t i = 0; i < count; i++)
        sorted[i] = (item){
            {sk_fixed(weights[i], self->weight_places, 1), sk_fixed(values[i], value_places, 0)},
            i};
    qsort(sorted, count, sizeof *sorted, by_worth);
    sk_objective *objective = &problem->objective;
    sk_lay_out(problem, count, 2);
    objective->parameters[SK_KNAPSACK_CAPACITY] = sk_fixed(weights[count], self->weight_places, -1);
    objective->parameters[SK_KNAPSACK_VALUE_PLACES] = value_places;
    int64_t room = objective->parameters[SK_KNAPSACK_CAPACITY];
    for (const item *next = sorted; next < sorted + count && (room -= next->load.weight) >= 0;
         next++)
        objective->parameters[SK_KNAPSACK_BREAK]++;
    objective->score =
        (sk_objective_kernel){&sk_knapsack_score, {.cost = 200 + count / 4, .team = SK_WARP}};
    objective->search = (sk_objective_kernel){&sk_knapsack_search,
                                              {.cost = 10 * (uint64_t)SK_CORE, .team = SK_WARP}};
    snprintf(problem->outline, sizeof problem->outline,
             "a knapsack of capacity %.15g, and %u item%s", self->capacity, count,
             sk_plural(count));
    return make_tables(self, sorted, arena, err);
}

static json_t *describe(const sk_problem *problem, const uint32_t *genes) {
    const knapsack *self = (const knapsack *)problem;
    json_t *list = json_array();
    for (uint32_t i = 0; i < problem->signature.fields[0].length; i++)
        sk_json_append(&list, json_integer(sk_bit_of(genes, self->gene_of[i])));
    return list;
}

static void report(const sk_problem *problem, const uint32_t *genes, sk_values *results) {
    const knapsack *self = (const knapsack *)problem;
    const sk_load *items = problem->objective.tables[SK_KNAPSACK_ITEMS].data;
    int64_t weight = 0;
    uint32_t taken = 0;
    for (uint32_t gene = 0; gene < problem->signature.fields[0].length; gene++) {
        taken += sk_bit_of(genes, gene);
        weight += sk_bit_of(genes, gene) * items[gene].weight;
    }
    sk_values_put_number(results, "details/capacity", self->capacity);
    sk_values_put_number(results, "details/items", taken);
    sk_values_put_number(results, "details/weight", sk_unfixed(weight, self->weight_places));
}

static const sk_default defaults[] = {
    {"genome.local_search", "8"}, {"selection.restart", "25"}, {0}};

const sk_problem_type sk_knapsack_problem = {
    "knapsack",
    "bits",
    SK_VECTOR_PROBLEM(.genes = SK_BITS, .read = read_items, .has_local_search = true,
                      .describe = describe, .report = report),
    .defaults = defaults,
    .configure = configure,
    .load = sk_load_instance,
    .bind = bind};
