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

static sk_term line_name(const writer *own, uint32_t line) {
    return (sk_term){SK_TERM_NAME, own->inputs + line, 0};
}

static void end_line(writer *own, sk_term *first) {
    sk_listing *listing = own->listing;
    listing->labels[listing->step_count] = listing->step_count;
    listing->steps[listing->step_count++] = (sk_expression){first, (uint32_t)(own->next - first)};
}

/* An input's own line rounds it, once it has been scaled. */
static void add_inputs(writer *own, sk_step step) {
    for (uint32_t i = 0; i < SK_STEP_OPERANDS; i++)
        if (sk_step_kind(step, i) == SK_IN_COLUMN && !own->input_lines[step.operands[i]]) {
            *own->next++ = (sk_term){SK_TERM_NAME, step.operands[i], 0};
            end_line(own, own->next - 1);
            own->input_lines[step.operands[i]] = own->listing->step_count;
        }
}

static void add_operand(writer *own, sk_step step, uint32_t operand) {
    const uint32_t kind = sk_step_kind(step, operand), value = step.operands[operand];
    if (kind == SK_IN_REGISTER)
        *own->next++ = own->registers[value];
    else if (kind == SK_IN_COLUMN)
        *own->next++ = line_name(own, own->input_lines[value] - 1);
    else
        *own->next++ = sk_constant_term(value);
}

static void add_step(writer *own, sk_step step) {
    const uint32_t function = sk_step_function(step);
    const bool tested = sk_step_kind(step, SK_STEP_TEST);
    sk_term *first = own->next;
    if (tested) {
        add_operand(own, step, SK_STEP_TEST);
        add_operand(own, step, SK_STEP_A);
    }
    if (sk_function_arity(function) == 2)
        add_operand(own, step, SK_STEP_A);
    add_operand(own, step, SK_STEP_B);
    if (function != SK_STEP_COPY)
        *own->next++ = (sk_term){SK_TERM_FUNCTION, function, 0};
    if (tested)
        *own->next++ = (sk_term){SK_TERM_FUNCTION, SK_IF_NEGATIVE, 0};
    own->registers[sk_step_target(step)] = line_name(own, own->listing->step_count);
    end_line(own, first);
}

sk_status sk_linear_express(const sk_linear_rules *rules, const uint32_t *words, sk_arena *arena,
                            sk_listing *listing, sk_error *err) {
    const size_t length = words[0], lines = (1 + SK_STEP_OPERANDS) * length;
    sk_linear_use *uses = SK_NEW(arena, sk_linear_use, length);
    sk_step *steps = SK_NEW(arena, sk_step, length);
    writer own = {rules->inputs, listing, SK_NEW(arena, sk_term, MOST_TERMS * lines),
                  .input_lines = SK_NEW(arena, uint32_t, rules->inputs)};
    *listing = (sk_listing){0, rules->iterations, SK_NEW(arena, sk_expression, lines),
                            SK_NEW(arena, uint32_t, lines), .registers = true};
    if (!uses || !steps || !own.next || !own.input_lines || !listing->steps || !listing->labels)
        return SK_NO_MEMORY(err);
    sk_linear_find_uses(rules, words, NULL, uses, SK_ALONE);
    sk_linear_find_live(uses, words[0], rules->iterations);
    const uint32_t count = sk_linear_emit(rules, words, uses, steps, SK_ALONE);
    for (uint32_t i = 0; i < count; i++)
        add_inputs(&own, steps[i]);
    /* Until a register is written, it holds what the iteration before left in it. */
    for (uint32_t i = 0; i < rules->registers; i++)
        own.registers[i] = (sk_term){SK_TERM_NUMBER, 0, 0};
    for (uint32_t i = 0; i < count && rules->iterations > 1; i++)
        own.registers[sk_step_target(steps[i])] = line_name(&own, listing->step_count + i);
    for (uint32_t i = 0; i < count; i++)
        add_step(&own, steps[i]);
    *own.next = own.registers[0];
    listing->value = (sk_expression){own.next, 1};
    return SK_OK;
}
