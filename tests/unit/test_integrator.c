/* Scoring programs by integrating them, against the same method in float64. */
#include "evaluators/integrator/integrator.h"
#include "model/model.h"
#include "tests/unit/support.h"

enum { SIZE = 96, VARIABLES = 2, STATE = 1 };

static float points[SK_SEGMENT_POINTS][VARIABLES][SK_SEGMENTS], steps[SK_SEGMENTS],
    weights[SK_SEGMENTS];

static const sk_segments segments = {points[0][0], steps, weights, VARIABLES, STATE};

static void fill_segments(void) {
    for (uint32_t segment = 0; segment < SK_SEGMENTS; segment++) {
        steps[segment] = 0.02f + 0.001f * (float)segment;
        weights[segment] = 1.0f / (float)(1 + segment % 3);
        for (uint32_t point = 0; point < SK_SEGMENT_POINTS; point++) {
            const double time = 0.1 * segment + (double)steps[segment] * point / 2;
            points[point][0][segment] = (float)cos(time);
            points[point][STATE][segment] = (float)(0.5 * sin(time));
        }
    }
}

static double slope(const sk_listing *formula, uint32_t segment, uint32_t point, double state) {
    const double other = (double)points[point][0][segment];
    double value;
    MUST(sk_listing_evaluate(formula, NULL, (const double *[]){&other, &state}, VARIABLES, 1,
                             &value, &err));
    return value;
}

static double error_of(const sk_listing *formula, uint32_t segment) {
    const double step = (double)steps[segment];
    double state = (double)points[0][STATE][segment], squares = 0, spans = 0;
    for (uint32_t i = 1; i <= SK_SEGMENT_STEPS; i++) {
        const double a = slope(formula, segment, 2 * i - 2, state),
                     b = slope(formula, segment, 2 * i - 1, state + step / 2 * a),
                     c = slope(formula, segment, 2 * i - 1, state + step / 2 * b),
                     d = slope(formula, segment, 2 * i, state + step * c);
        state += step / 6 * (a + 2 * b + 2 * c + d);
        squares += pow(state - (double)points[2 * (size_t)i][STATE][segment], 2);
        spans += pow(i * step, 2);
    }
    return fmin(squares / spans, 1) * (double)weights[segment];
}

static void a_fitness_gains_the_error_of_the_integral(void **state) {
    bench self = open_bench(state);
    const sk_genome *genome =
        make_genome(&self, "{functions: [add, sub, mul, sin], max_nodes: 24}", VARIABLES);
    const sk_cases cases = make_cases(&self, VARIABLES, 8);
    const offspring made = make_offspring(&self, genome, SIZE, 3);
    /* With a weight of 0, the rows add nothing. */
    sk_interpreter *interpreter = open_interpreter(&self, genome, &cases, (sk_units){0}, SIZE);
    sk_evaluator *integrator = sk_integrator_new(&interpreter->evaluator, &segments);
    fill_segments();
    MUST(sk_evaluator_open(integrator,
                           &(sk_evaluator_setup){(sk_workspace *)interpreter->workspace,
                                                 .arena = &self.arena, .demes = 1},
                           &err));
    const sk_offspring all =
        sk_workspace_offspring(interpreter->workspace, &made.batch, &made.pool);
    MUST(sk_evaluator_submit(
        integrator, &(sk_request){.offspring = &all, .stages = SK_LOWER | SK_SCORE}, &err));
    const sk_pool scored = download_pool(&self, &made);
    for (uint32_t i = 0; i < SIZE; i++) {
        sk_listing formula;
        double wanted = 0;
        MUST(genome->type->express(genome, sk_pool_individual(&scored, i), &self.arena, &formula,
                                   &err));
        for (uint32_t segment = 0; segment < SK_SEGMENTS; segment++)
            wanted += error_of(&formula, segment);
        assert_true(fabs(scored.fitness[i] - wanted) < 1e-4 * wanted);
    }
    close_bench(&self);
}

int main(void) {
    const struct CMUnitTest tests[] = {ON_EVERY_ENGINE(a_fitness_gains_the_error_of_the_integral)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
