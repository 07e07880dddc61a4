#include "genomes/linear/express.h"

#include "genomes/linear/lower.h"

/* ifneg(test, a, function(a, b)) */
enum { MOST_TERMS = 6 };

typedef struct {
    uint32_t inputs;
    sk_listing *listing;
    sk_term *next;
    uint32_t *input_lines;                      /* for each input, 0 or one more than its line */
    sk_term registers[SK_LINEAR_MAX_REGISTERS]; /* the line that each was last written by, or 0 */
} writer;

static sk_term line_name(const writer *self, uint32_t line) {
    return (sk_term){SK_TERM_NAME, self->inputs + line, 0};
}

static void end_line(writer *self, sk_term *first) {
    sk_listing *listing = self->listing;
    listing->labels[listing->step_count] = listing->step_count;
    listing->steps[listing->step_count++] = (sk_expression){first, (uint32_t)(self->next - first)};
}

/* Gives each new input of a step a line of its own, which rounds the scaled input to float32. */
static void add_inputs(writer *self, sk_step step) {
    for (uint32_t i = 0; i < SK_STEP_OPERANDS; i++)
        if (sk_step_kind(step, i) == SK_IN_COLUMN && !self->input_lines[step.operands[i]]) {
            *self->next++ = (sk_term){SK_TERM_NAME, step.operands[i], 0};
            end_line(self, self->next - 1);
            self->input_lines[step.operands[i]] = self->listing->step_count;
        }
}

static void add_operand(writer *self, sk_step step, uint32_t operand) {
    const uint32_t kind = sk_step_kind(step, operand), value = step.operands[operand];
    if (kind == SK_IN_REGISTER)
        *self->next++ = self->registers[value];
    else if (kind == SK_IN_COLUMN)
        *self->next++ = line_name(self, self->input_lines[value] - 1);
    else
        *self->next++ = sk_constant_term(value);
}

static void add_step(writer *self, sk_step step) {
    const uint32_t function = sk_step_function(step);
    const bool tested = sk_step_kind(step, SK_STEP_TEST);
    sk_term *first = self->next;
    if (tested) {
        add_operand(self, step, SK_STEP_TEST);
        add_operand(self, step, SK_STEP_A);
    }
    if (sk_function_arity(function) == 2)
        add_operand(self, step, SK_STEP_A);
    add_operand(self, step, SK_STEP_B);
    if (function != SK_STEP_COPY)
        *self->next++ = (sk_term){SK_TERM_FUNCTION, function, 0};
    if (tested)
        *self->next++ = (sk_term){SK_TERM_FUNCTION, SK_IF_NEGATIVE, 0};
    self->registers[sk_step_target(step)] = line_name(self, self->listing->step_count);
    end_line(self, first);
}

sk_status sk_linear_express(const sk_linear_rules *rules, const uint32_t *words, sk_arena *arena,
                            sk_listing *listing, sk_error *err) {
    const size_t length = words[0], lines = (1 + SK_STEP_OPERANDS) * length;
    sk_linear_use *uses = SK_TRY_NEW(arena, sk_linear_use, length, err);
    sk_step *steps = SK_TRY_NEW(arena, sk_step, length, err);
    writer self = {rules->inputs, listing, SK_TRY_NEW(arena, sk_term, MOST_TERMS * lines, err),
                   .input_lines = SK_TRY_NEW(arena, uint32_t, rules->inputs, err)};
    *listing = (sk_listing){0, rules->iterations, SK_TRY_NEW(arena, sk_expression, lines, err),
                            SK_TRY_NEW(arena, uint32_t, lines, err), .registers = true};
    sk_linear_find_uses(rules, words, NULL, uses, SK_ALONE);
    sk_linear_find_live(uses, words[0], rules->iterations);
    const uint32_t count = sk_linear_emit(rules, words, uses, steps, SK_ALONE);
    for (uint32_t i = 0; i < count; i++)
        add_inputs(&self, steps[i]);
    /* Until a register is written, it holds what the iteration before left in it. */
    for (uint32_t i = 0; i < rules->registers; i++)
        self.registers[i] = (sk_term){SK_TERM_NUMBER, 0, 0};
    for (uint32_t i = 0; i < count && rules->iterations > 1; i++)
        self.registers[sk_step_target(steps[i])] = line_name(&self, listing->step_count + i);
    for (uint32_t i = 0; i < count; i++)
        add_step(&self, steps[i]);
    *self.next = self.registers[0];
    listing->value = (sk_expression){self.next, 1};
    return SK_OK;
}
