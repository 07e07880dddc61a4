/* Several targets that are the outputs of one program. Its fitness is the mean, over the targets,
 * of the share of a constant's loss that it leaves. Under mse, that share is 1 - r2. */
#include "evaluators/group/group.h"
#include "evaluators/outputs/outputs.h"
#include "problems/regression/table_problem.h"
#include "problems/reports/reports.h"

/* The problem's type is a copy of regression's, with these traits. */
typedef struct {
    sk_program_traits traits;
    sk_problem_type type;
    const sk_problem *const *targets;
    sk_scored_output outputs[SK_MAX_TARGETS];
} joint;

static const joint *joint_of(const sk_problem *problem) { return problem->type->traits; }

static const sk_schema *schema_of(const sk_problem *problem) {
    return &((const sk_table_problem *)problem)->columns.schema;
}

/* A model's text from its value on, given the listing that it was written from. */
static const char *after_steps(const char *text, const sk_listing *listing) {
    const bool repeats = listing->iterations && listing->step_count;
    for (uint32_t line = 0; line < listing->step_count + repeats; line++)
        text = strchr(text, '\n') + 1;
    return text;
}

/* The targets scale their inputs alike, so each writes the same steps. */
static sk_status present(const sk_problem *problem, const sk_style *style, sk_listing program,
                         sk_arena *arena, sk_solution *solution, sk_error *err) {
    const joint *self = joint_of(problem);
    const char *texts[SK_MAX_TARGETS];
    sk_listing own = program;
    own.steps = SK_TRY_NEW(arena, sk_expression, program.step_count, err);
    double fitness = 0;
    for (uint32_t k = 0; k < problem->signature.outputs; k++) {
        sk_solution alone = *solution;
        memcpy(own.steps, program.steps, program.step_count * sizeof *own.steps);
        own.value = program.outputs[k];
        SK_TRY(sk_table_present(self->targets[k], style, own, arena, &alone, err));
        texts[k] = k ? after_steps(alone.text, &program) : alone.text;
        fitness += self->outputs[k].weight * (alone.fitness - self->outputs[k].units.least);
    }
    if (problem->cases.sampler) /* then each has been measured */
        solution->fitness = fitness;
    return sk_model_join(schema_of(problem), texts, arena, &solution->text, err);
}

/* Writes what a result of this target alone would have, but with no steps in its solution. */
static sk_status measure_target(const sk_problem *target, const sk_style *style,
                                const sk_model *model, uint32_t size, sk_summary *part,
                                sk_error *err) {
    const sk_program_traits *traits = sk_program_traits_of(target->type);
    sk_values *values = &part->values;
    sk_solution alone = {.size = size, .fitness = (double)NAN};
    sk_arrays predictions = {0};
    SK_TRY(sk_model_text(model, values->arena, &alone.text, err));
    sk_values_put_text(values, "name", sk_target_name(model->schema, 0));
    SK_TRY(traits->measure(target, style, &alone, part, err));
    SK_TRY(traits->predict(target, &alone, values->arena, &predictions, err));
    sk_values_put_count(values, "best/size", size);
    sk_values_put_number(values, "best/fitness", alone.fitness);
    sk_values_put_text(values, "best/fitness_name", target->fitness_name);
    sk_values_put_text(values, "best/solution", after_steps(alone.text, model->listings));
    for (uint32_t i = 0; i < predictions.count; i++)
        sk_values_put_array(values, "predictions", &predictions.items[i]);
    return SK_OK;
}

static sk_status measure(const sk_problem *problem, const sk_style *style, sk_solution *solution,
                         sk_summary *summary, sk_error *err) {
    const joint *self = joint_of(problem);
    sk_arena *arena = summary->values.arena;
    sk_summary *parts = SK_TRY_NEW(arena, sk_summary, problem->signature.outputs, err);
    sk_model whole;
    SK_TRY(sk_model_parse(&whole, arena, schema_of(problem), solution->text, err));
    double fitness = 0;
    for (uint32_t k = 0; k < problem->signature.outputs; k++) {
        const sk_model model = {schema_of(self->targets[k]), whole.functions, &whole.listings[k]};
        parts[k].values.arena = arena;
        SK_TRY(measure_target(self->targets[k], style, &model, solution->size, &parts[k], err));
        sk_put_target_values(&summary->values, k, &parts[k].values);
        fitness += self->outputs[k].weight * (sk_values_number(&parts[k].values, "best/fitness") -
                                              self->outputs[k].units.least);
    }
    if (problem->cases.sampler)
        solution->fitness = fitness;
    sk_join_target_figures(summary, parts, whole.schema);
    return SK_OK;
}

static sk_evaluator *make_evaluator(const sk_problem *problem, sk_scoring_plan *plan) {
    return sk_group_new(sk_outputs_evaluator_new(plan, joint_of(problem)->outputs));
}

/* A target that a constant fits has no share to speak of, so its loss counts as it is. */
static double weight_of(const sk_problem *target) {
    const double of_constant = sk_excess_loss(target->price, target->price.null);
    return of_constant > target->price.floor && of_constant < HUGE_VAL ? 1 / of_constant : 1;
}

sk_status sk_join_targets(sk_problem *problem, sk_arena *arena, sk_error *err) {
    const uint32_t count = problem->subproblem_count;
    joint *self = SK_TRY_NEW(arena, joint, 1, err);
    *self = (joint){{present, .measure = measure}, *problem->type, .targets = problem->subproblems};
    self->type.traits = self;
    self->type.make_evaluator = make_evaluator;
    const sk_problem *largest = self->targets[0];
    double floor = 0;
    for (uint32_t k = 0; k < count; k++) {
        const sk_problem *target = self->targets[k];
        self->outputs[k] =
            (sk_scored_output){&target->cases, target->units, weight_of(target) / count};
        floor += self->outputs[k].weight * target->units.floor;
        problem->measured_cases += target->measured_cases;
        largest = target->measured_cases > largest->measured_cases ? target : largest;
    }
    problem->type = &self->type;
    problem->subproblems = NULL;
    problem->subproblem_count = 0;
    problem->signature.outputs = count;
    problem->fitness_name = "unexplained";
    problem->cases = largest->cases;
    problem->units = (sk_units){1, floor, largest->units.reach, .nat = largest->units.nat};
    problem->price =
        (sk_price){largest->price.relative, .floor = floor, .rows = largest->price.rows, .null = 1};
    return SK_OK;
}
