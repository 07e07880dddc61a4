/* A circuit of gates for a user's truth table. Fitness is the number of wrong output bits. */
#include "evaluators/circuit/circuit.h"
#include "evaluators/group/group.h"
#include "model/gates.h"
#include "problems/circuit/source.h"
#include "problems/programs.h"

static sk_status configure(const sk_problem_type *type, sk_job *job, sk_node *section,
                           uint64_t seed, sk_problem **problem, sk_error *err) {
    (void)seed;
    sk_circuit *self = SK_TRY_NEW(job->arena, sk_circuit, 1, err);
    *problem = &self->problem;
    self->problem = (sk_problem){type, SK_FORMULA_SIGNATURE, .fitness_name = "wrong_bits"};
    return sk_circuit_read_keys(self, job, section, err);
}

static sk_status bind(sk_problem *problem, sk_arena *arena, const sk_arrays *arrays,
                      sk_error *err) {
    sk_circuit *self = (sk_circuit *)problem;
    SK_TRY(sk_schema_unpack(arrays, arena, &self->schema, err));
    const sk_array *bits = sk_arrays_get(arrays, "bits");
    const uint32_t inputs = self->schema.input_count, outputs = sk_target_count(&self->schema),
                   cases = *(const uint32_t *)sk_arrays_get(arrays, "cases")->data;
    self->table = (sk_bit_table){bits->data, inputs, outputs, (uint32_t)bits->columns};
    problem->signature.outputs = outputs;
    problem->cases = (sk_cases){.inputs = inputs, .rows = cases, .has_bit_columns = true};
    /* With no reach, parsimony adds only a share of the floor, and so decides between equals. */
    problem->units = (sk_units){1, .floor = 1e-3};
    snprintf(problem->outline, sizeof problem->outline,
             "a circuit of %u input%s and %u output%s, for a truth table of %u case%s", inputs,
             sk_plural(inputs), outputs, sk_plural(outputs), cases, sk_plural(cases));
    return SK_OK;
}

static sk_evaluator *make_evaluator(const sk_problem *problem, sk_scoring_plan *plan) {
    return sk_group_new(sk_circuit_evaluator_new(plan, ((const sk_circuit *)problem)->table));
}

static sk_status present(const sk_problem *problem, const sk_style *style, sk_listing program,
                         sk_arena *arena, sk_solution *solution, sk_error *err) {
    const sk_circuit *self = (const sk_circuit *)problem;
    const sk_model model = {&self->schema, style->functions,
                            SK_TRY_NEW(arena, sk_listing, self->table.outputs, err)};
    bool has_gates = program.step_count;
    for (uint32_t k = 0; k < self->table.outputs; k++) {
        model.listings[k] = program;
        model.listings[k].value = program.outputs[k];
        has_gates |= program.outputs[k].count > 1;
    }
    solution->size *= has_gates; /* no individual has a size of 0 */
    return sk_model_text(&model, arena, &solution->text, err);
}

/* The most gates between an input and a formula's value, given those of its names. */
static uint64_t depth_of(const sk_term *last, const uint64_t *depths) {
    uint64_t most = last->kind == SK_TERM_NAME ? depths[last->index] : 0;
    for (uint32_t i = 0; i < sk_term_arity(last); i++) {
        const uint64_t own = 1 + depth_of(sk_operand_of(last, i), depths);
        most = SK_MAX(most, own);
    }
    return most;
}

/* `names` is zeros, with room for the inputs and the steps. */
static uint64_t circuit_depth(const sk_model *model, uint64_t *names) {
    const sk_listing *shared = model->listings;
    uint64_t most = 0;
    for (uint32_t step = 0; step < shared->step_count; step++)
        names[model->schema->input_count + step] =
            depth_of(shared->steps[step].terms + shared->steps[step].count - 1, names);
    for (uint32_t k = 0; k < sk_model_listings(model->schema); k++) {
        const sk_expression value = model->listings[k].value;
        const uint64_t own = depth_of(value.terms + value.count - 1, names);
        most = SK_MAX(most, own);
    }
    return most;
}

/* Of the cases in one word, those in which some output is wrong. */
static uint64_t wrong_cases(const sk_bit_table *table, const sk_model *model, uint32_t word,
                            uint64_t *names, uint64_t *stack) {
    const sk_listing *shared = model->listings;
    uint64_t wrong = 0;
    for (uint32_t i = 0; i < table->inputs; i++)
        names[i] = sk_bit_column(table, i)[word];
    for (uint32_t step = 0; step < shared->step_count; step++)
        names[table->inputs + step] = sk_gates_value(shared->steps[step], names, stack);
    for (uint32_t k = 0; k < table->outputs; k++)
        wrong |= (sk_gates_value(model->listings[k].value, names, stack) ^
                  sk_bit_column(table, sk_wanted_column(table, k))[word]) &
                 sk_bit_column(table, sk_counted_column(table, k))[word];
    return wrong;
}

static const char *remark_on_gaps(const sk_circuit *self, sk_arena *arena) {
    const double all = ldexp(1, (int)self->table.inputs);
    sk_text remark = {0};
    if (self->problem.cases.rows < all)
        sk_text_add(&remark,
                    "the table gives %u of the inputs' %.0f combinations, and the circuit may give "
                    "anything for the rest",
                    self->problem.cases.rows, all);
    return sk_text_keep(&remark, arena);
}

/* It reads the text, so that what is measured is what is printed. */
static sk_status measure(const sk_problem *problem, const sk_style *style, sk_solution *solution,
                         sk_summary *summary, sk_error *err) {
    (void)style;
    const sk_circuit *self = (const sk_circuit *)problem;
    sk_values *values = &summary->values;
    sk_model model;
    SK_TRY(sk_model_parse(&model, values->arena, &self->schema, solution->text, err));
    uint64_t *names =
        SK_TRY_NEW(values->arena, uint64_t, self->table.inputs + model.listings->step_count, err);
    uint64_t *stack = SK_TRY_NEW(values->arena, uint64_t, 2 * (size_t)solution->size + 1, err);
    sk_values_put_number(values, "details/gates", solution->size);
    sk_values_put_number(values, "details/depth", (double)circuit_depth(&model, names));
    double wrong = 0;
    for (uint32_t word = 0; word < self->table.words; word++)
        wrong += __builtin_popcountll(wrong_cases(&self->table, &model, word, names, stack));
    sk_values_put_number(values, "train/accuracy", 1 - wrong / problem->cases.rows);
    sk_values_put_number(values, "train/cases", problem->cases.rows);
    summary->remark = remark_on_gaps(self, values->arena);
    if (wrong > 0)
        summary->warning = "the circuit is not right on every row; give it more time with "
                           "--resume, or see genome.nodes and genome.functions";
    return SK_OK;
}

static sk_status apply(const sk_prediction *request, sk_arena *arena, sk_error *err) {
    sk_prediction of_bits = *request;
    of_bits.reads_bits = true;
    return sk_predict_table(&of_bits, arena, err);
}

static const char *const kept[] = {SK_SCHEMA_ARRAYS, NULL};

/* Each individual is a long search of its own, so a few are enough. Demes meet seldom, since the
 * first circuit to be right is rarely the one that becomes smallest. */
static const sk_default defaults[] = {{"genome.functions", "[and, or, nand, nor, xor, not]"},
                                      {"selection.parsimony", "0.01%"},
                                      {"selection.tournament", "2"},
                                      {"selection.front", "false"},
                                      {"islands.demes", "8"},
                                      {"islands.size", "2"},
                                      {"islands.migrants", "1"},
                                      {"islands.interval", "20"},
                                      {"stop.target", "0"},
                                      {0}};

static const sk_resume_rules resume_rules = {
    .input_keys =
        "encoding|header|delimiter|decimal|skip|skip_lines|dataset|sheet|comments|target|ignore"};

const sk_problem_type sk_circuit_problem = {
    "circuit",
    "cgp",
    SK_PROGRAM_PROBLEM(present, measure, .apply = apply, .is_boolean = true),
    .defaults = defaults,
    .stop = "{target: 0, time: 30s}",
    .kept = kept,
    .resume_rules = &resume_rules,
    .configure = configure,
    .load = sk_circuit_load,
    .bind = bind,
    .make_evaluator = make_evaluator,
    .describe = sk_circuit_describe};
