/* Runs listings over blocks of rows that stay in the cache. */
#include "base/gates.h"
#include "base/precise.h"
#include "model/model.h"

#include <float.h>

enum { BLOCK = 256 };

typedef double block[BLOCK];

typedef struct {
    const sk_definitions *functions;
    size_t rows;          /* in this block */
    const double **stack; /* each entry is the buffer at its own depth, or an input or a step */
    block *buffers;
} machine;

/* The depth of stack that it needs. */
static size_t depth_of(const sk_expression *expression, const sk_definitions *functions) {
    size_t depth = 0, most = 0;
    for (uint32_t i = 0; i < expression->count; i++) {
        const sk_term *term = &expression->terms[i];
        const bool call = term->kind == SK_TERM_FUNCTION;
        const size_t body =
            call && term->index >= SK_FIRST_USER_FUNCTION
                ? depth_of(&functions->bodies[term->index - SK_FIRST_USER_FUNCTION], functions)
                : 0;
        most = SK_MAX(most, depth + (call ? body : 1));
        depth = depth + 1 - sk_term_arity(term);
    }
    return most;
}

sk_precision sk_step_precision(const sk_listing *listing, uint32_t step, uint32_t input_count) {
    if (!listing->registers)
        return SK_IN_FLOAT64;
    const sk_expression *formula = &listing->steps[step];
    for (const sk_term *term = formula->terms; term < formula->terms + formula->count; term++)
        if (term->kind == SK_TERM_NAME && term->index < input_count)
            return SK_THEN_ROUNDED;
    return SK_IN_FLOAT32;
}

/* Any operand other than 0 is true. */
static double gate_value(uint32_t gate, const double *const *operands, size_t row) {
    uint64_t bits[3] = {0};
    for (uint32_t i = 0; i < sk_operand_count(gate); i++)
        bits[i] = operands[i][row] != 0;
    return (double)(sk_gate_apply(gate, bits) & 1);
}

static void apply(uint32_t function, sk_precision precision, const double *const *operands,
                  size_t rows, double *out) {
    const double *first = operands[0], *last = operands[sk_call_arity(function) - 1];
    if (function == SK_IF_NEGATIVE)
        for (size_t row = 0; row < rows; row++)
            out[row] = first[row] < 0 ? operands[1][row] : last[row];
    else if (sk_is_gate(function))
        for (size_t row = 0; row < rows; row++)
            out[row] = gate_value(function, operands, row);
    else if (precision == SK_IN_FLOAT32)
        for (size_t row = 0; row < rows; row++)
            out[row] = (double)sk_function_apply(function, (float)first[row], (float)last[row]);
    else
        sk_precise_map(function, first, last, rows, out);
}

/* Uses the stack from `top` up, and leaves the value in `out`, which may be an operand. */
static void run(const machine *on, const sk_expression *expression, sk_precision precision,
                const double *const *names, size_t top, double *out) {
    const sk_precision of_bodies = precision == SK_IN_FLOAT32 ? SK_IN_FLOAT32 : SK_IN_FLOAT64;
    const sk_term *const end = expression->terms + expression->count;
    for (const sk_term *term = expression->terms; term < end; term++, top++) {
        const uint32_t arity = sk_term_arity(term);
        top -= arity;
        const double **operands = on->stack + top;
        double *result = term + 1 == end ? out : on->buffers[top];
        if (term->kind == SK_TERM_NAME) {
            *operands = names[term->index];
            if (term + 1 == end)
                memmove(out, *operands, on->rows * sizeof *out);
            continue;
        }
        if (term->kind == SK_TERM_NUMBER)
            for (size_t row = 0; row < on->rows; row++)
                result[row] =
                    precision == SK_IN_FLOAT32 ? (double)(float)term->number : term->number;
        else if (term->index < SK_FIRST_USER_FUNCTION)
            apply(term->index, precision, operands, on->rows, result);
        else
            run(on, &on->functions->bodies[term->index - SK_FIRST_USER_FUNCTION], of_bodies,
                operands, top + arity, result);
        *operands = result;
    }
    if (precision == SK_THEN_ROUNDED)
        for (size_t row = 0; row < on->rows; row++)
            out[row] = (double)(float)out[row];
}

/* `steps` has a block for each step, and if they run at once, a second set of them. */
static void run_steps(const machine *on, const sk_listing *listing, const double **names,
                      uint32_t inputs, block *steps) {
    const uint32_t count = listing->step_count;
    block *now = steps, *next = sk_steps_at_once(listing) ? steps + count : steps;
    for (uint32_t i = 0; i < count; i++)
        names[inputs + i] = memset(now[i], 0, on->rows * sizeof(double));
    for (uint32_t iteration = 0; iteration < SK_MAX(listing->iterations, 1); iteration++) {
        for (uint32_t i = 0; i < count; i++)
            run(on, &listing->steps[i], sk_step_precision(listing, i, inputs), names, 0, next[i]);
        for (uint32_t i = 0; i < count; i++)
            names[inputs + i] = next[i];
        block *const spare = now;
        now = next;
        next = spare;
    }
}

/* Only for the inputs that it reads, since a table may have a million. */
static void point_at_rows(const sk_expression *expression, const double *const *inputs,
                          uint32_t input_count, size_t first, const double **names) {
    const sk_term *const end = expression->terms + expression->count;
    for (const sk_term *term = expression->terms; term < end; term++)
        if (term->kind == SK_TERM_NAME && term->index < input_count)
            names[term->index] = inputs[term->index] ? inputs[term->index] + first : NULL;
}

sk_status sk_listing_evaluate(const sk_listing *listing, const sk_definitions *functions,
                              const double *const *inputs, uint32_t input_count, size_t rows,
                              double *values, sk_error *err) {
    size_t depth = depth_of(&listing->value, functions);
    for (uint32_t i = 0; i < listing->step_count; i++) {
        const size_t own = depth_of(&listing->steps[i], functions);
        depth = SK_MAX(depth, own);
    }
    SK_SCOPED(sk_arena) scratch = {0};
    machine on = {functions, 0, SK_TRY_NEW(&scratch, const double *, depth, err),
                  SK_TRY_NEW(&scratch, block, depth, err)};
    const size_t count = listing->step_count;
    const double **names = SK_TRY_NEW(&scratch, const double *, input_count + count, err);
    block *steps = SK_TRY_NEW(&scratch, block, sk_steps_at_once(listing) ? 2 * count : count, err);
    for (size_t first = 0; first < rows; first += BLOCK) {
        on.rows = SK_MIN(rows - first, BLOCK);
        point_at_rows(&listing->value, inputs, input_count, first, names);
        for (size_t i = 0; i < count; i++)
            point_at_rows(&listing->steps[i], inputs, input_count, first, names);
        run_steps(&on, listing, names, input_count, steps);
        run(&on, &listing->value, SK_IN_FLOAT64, names, 0, values + first);
    }
    return SK_OK;
}

uint32_t sk_model_class(const sk_schema *schema, const double *values, size_t stride) {
    if (schema->class_count <= 2)
        return values[0] > 0;
    uint32_t best = 0;
    for (uint32_t k = 1; k < schema->class_count; k++) {
        const double value = values[k * stride], lead = values[best * stride];
        if (value > lead || (isnan(lead) && !isnan(value)))
            best = k;
    }
    return best;
}

void sk_model_probabilities(const sk_schema *schema, const double *values, size_t stride,
                            double *probabilities) {
    const uint32_t count = schema->class_count;
    double top = -DBL_MAX, sum = 0;
    for (uint32_t k = 0; k < count; k++) {
        const double value = SK_MAX(values[count == 2 ? 0 : k * stride], -DBL_MAX);
        probabilities[k] = count == 2 && k == 0 ? -value : value;
        top = SK_MAX(top, probabilities[k]);
    }
    /* Below this, the logistic function equals exp. So shifting all log-odds together avoids
     * underflow, and keeps their ratios. */
    const double low = -40;
    for (uint32_t k = 0; k < count; k++) {
        const double odds = top < low ? (probabilities[k] - top) + low : probabilities[k];
        sum += probabilities[k] = 1 / (1 + sk_precise_apply(SK_EXP, -odds, 0));
    }
    for (uint32_t k = 0; k < count; k++)
        probabilities[k] /= sum;
}
