/* Multiplexers and even parity. Fitness is the number of wrong cases. */
#include "eval/gates/gates.h"
#include "model/gates.h"
#include "model/model.h"
#include "problems/programs.h"

#include <stdio.h>

/* A solution that is not proved right is measured on all cases, if it has at most COUNTED_INPUTS
 * inputs. Otherwise it is measured on 2^COUNTED_INPUTS random cases. */
enum { COUNTED_INPUTS = 20, MOST_ADDRESS_BITS = 5 };

typedef struct {
    sk_problem problem;
    uint32_t address_bits; /* 0 for parity */
    uint32_t bits, sample; /* `bits` is all the inputs */
    sk_schema schema;
} boolean;

static sk_status configure(const sk_problem_type *type, sk_job *job, sk_node *section,
                           uint64_t seed, sk_problem **problem, sk_error *err) {
    (void)seed;
    const sk_key address = {SK_KEY(boolean, address_bits) SK_KEY_COUNT, "3", 1, MOST_ADDRESS_BITS},
                 bits = {SK_KEY(boolean, bits) SK_KEY_COUNT, "6", 2, SK_MOST_TRUTH_INPUTS};
    const sk_key keys[] = {strcmp(type->name, "multiplexer") == 0 ? address : bits,
                           {SK_KEY(boolean, sample) SK_KEY_COUNT, "8192", 32, 1 << 24},
                           {0}};
    boolean *self = SK_TRY_NEW(job->arena, boolean, 1, err);
    *problem = &self->problem;
    self->problem = (sk_problem){type, SK_FORMULA_SIGNATURE, .fitness_name = "wrong_cases"};
    SK_TRY(sk_job_read(job, section, keys, self, err));
    if (self->address_bits)
        self->bits = self->address_bits + (1u << self->address_bits);
    return SK_OK;
}

static sk_status load(const sk_problem *problem, sk_arena *arena, sk_arrays *arrays,
                      const sk_listener *listener, sk_error *err) {
    (void)listener;
    const boolean *self = (const boolean *)problem;
    sk_text names = {0};
    for (uint32_t i = 0; i < self->bits; i++)
        sk_text_add(&names, i < self->address_bits ? "a%u " : "d%u ",
                    i < self->address_bits ? i : i - self->address_bits);
    sk_text_add(&names, "output ");
    return sk_schema_pack_plain(&names, arena, arrays, err);
}

static void add(sk_truth_table *table, uint32_t head, uint32_t input) {
    table->code[++table->code[0].head] = (sk_instruction){head, input};
}

/* Adds the code that chooses among the data bits from `first`, by the lowest `address_bits` of the
 * address. */
static void add_choice(sk_truth_table *table, uint32_t address_bits, uint32_t first) {
    const uint32_t half = 1u << (address_bits - 1);
    if (address_bits == 1) {
        add(table, SK_STACK_LOAD + SK_STACK_COLUMN, first + 1);
        add(table, sk_stack_action(SK_BRANCHES) + SK_STACK_COLUMN, first);
    } else { /* this leaves the two data bits as SK_BRANCHES would */
        add_choice(table, address_bits - 1, first + half);
        add_choice(table, address_bits - 1, first);
    }
    add(table, sk_stack_action(SK_SELECT) + SK_STACK_SWAPPED + SK_STACK_COLUMN, address_bits - 1);
}

static void add_parity(sk_truth_table *table) {
    add(table, SK_STACK_LOAD + SK_STACK_COLUMN, 0);
    for (uint32_t input = 1; input < table->inputs; input++)
        add(table, sk_stack_action(SK_XOR) + SK_STACK_COLUMN, input);
    add(table, sk_stack_action(SK_NOT), 0);
}

static double all_cases(const boolean *self) { return (double)((uint64_t)1 << self->bits); }

static sk_status bind(sk_problem *problem, sk_arena *arena, const sk_arrays *arrays,
                      sk_error *err) {
    boolean *self = (boolean *)problem;
    sk_truth_table *table = SK_TRY_NEW(arena, sk_truth_table, 1, err);
    table->inputs = self->bits;
    table->slots = self->address_bits;
    if (self->address_bits)
        add_choice(table, self->address_bits, self->address_bits);
    else
        add_parity(table);
    SK_TRY(sk_truth_cases(&problem->cases, table, self->sample, arena, err));
    problem->units = (sk_units){all_cases(self) / problem->cases.rows, .reach = 1};
    char sampled[48] = "";
    if (problem->cases.sampler)
        snprintf(sampled, sizeof sampled, ", of which each generation samples %u", self->sample);
    snprintf(problem->outline, sizeof problem->outline, "the %u-%s, with %.0f cases%s", self->bits,
             self->address_bits ? "multiplexer" : "bit even parity", all_cases(self), sampled);
    return sk_schema_unpack(arrays, arena, &self->schema, err);
}

/* The wanted outputs, from the problem's definition, and not from the table that the engines
 * use. */
static uint64_t wanted_of(const boolean *self, const uint64_t *inputs) {
    uint64_t wanted = self->address_bits ? 0 : UINT64_MAX;
    for (uint32_t data = 0; data < self->bits - self->address_bits; data++) {
        uint64_t term = inputs[self->address_bits + data];
        for (uint32_t bit = 0; bit < self->address_bits; bit++)
            term &= data >> bit & 1 ? inputs[bit] : ~inputs[bit];
        wanted ^= term;
    }
    return wanted;
}

/* Gives 64 of the cases that solutions are measured on. If there are fewer, they are repeated. */
static void cases_of(const boolean *self, uint32_t word, uint64_t *inputs) {
    sk_random random = sk_random_at(0, 0, 0, word, SK_DRAW_SAMPLE);
    for (uint32_t i = 0; i < self->bits; i++) {
        if (self->bits > COUNTED_INPUTS) {
            inputs[i] = (uint64_t)sk_random_word(&random) << 32;
            inputs[i] |= sk_random_word(&random);
        } else {
            inputs[i] = i < 6 ? ~(UINT64_MAX / (((uint64_t)1 << (1 << i)) + 1))
                              : 0 - (uint64_t)(word >> (i - 6) & 1);
        }
    }
}

/* The share of those cases that a formula gets wrong. `stack` has room for its terms. */
static double share_wrong(const boolean *self, sk_expression formula, uint64_t *stack) {
    const uint32_t words = SK_DIVIDE_UP(1u << SK_MIN(self->bits, COUNTED_INPUTS), 64);
    uint64_t inputs[SK_MOST_TRUTH_INPUTS] = {0}, wrong = 0;
    for (uint32_t word = 0; word < words; word++) {
        cases_of(self, word, inputs);
        wrong += (uint64_t)__builtin_popcountll(sk_gates_value(formula, inputs, stack) ^
                                                wanted_of(self, inputs));
    }
    return (double)wrong / (64.0 * words);
}

static sk_status present(const sk_problem *problem, const sk_style *style, sk_listing program,
                         sk_arena *arena, sk_solution *solution, sk_error *err) {
    const boolean *self = (const boolean *)problem;
    uint64_t *stack = SK_TRY_NEW(arena, uint64_t, program.value.count, err);
    const sk_model model = {&self->schema, style->functions, &program};
    SK_TRY(sk_model_text(&model, arena, &solution->text, err));
    if (!problem->cases.sampler)
        return SK_OK;
    const bool proved = solution->fitness == 0;
    solution->fitness = share_wrong(self, program.value, stack) * all_cases(self);
    if (solution->fitness == 0 && !proved && self->bits > COUNTED_INPUTS)
        solution->fitness = sk_unproved_fitness(all_cases(self) / (1 << COUNTED_INPUTS));
    return SK_OK;
}

static sk_status measure(const sk_problem *problem, const sk_style *style, sk_solution *solution,
                         sk_summary *summary, sk_error *err) {
    (void)style, (void)err;
    const boolean *self = (const boolean *)problem;
    const bool all =
        solution->fitness == 0 || self->bits <= COUNTED_INPUTS || !problem->cases.sampler;
    sk_values_put_number(&summary->values, "train/accuracy",
                         1 - solution->fitness / all_cases(self));
    sk_values_put_number(&summary->values, "train/cases", all_cases(self));
    sk_values_put_number(&summary->values, "train/checked",
                         all ? all_cases(self) : 1 << COUNTED_INPUTS);
    return SK_OK;
}

static const char *const kept[] = {"names", NULL};

#define GATE_DEFAULTS(functions, parsimony)                                                        \
    {                                                                                              \
        {"genome.functions", functions}, {"genome.max_nodes", "1023"},                             \
            {"genome.linear_scaling", "false"}, {"genome.fit_constants", "false"},                 \
            {"genome.constant_share", "0"}, {"genome.constant_mutation", "0"},                     \
            {"genome.function_bias", "0.5"}, {"selection.parsimony", parsimony}, {                 \
            0                                                                                      \
        }                                                                                          \
    }

/* Small programs all get half of parity wrong, so parsimony would leave nothing but leaves. */
static const sk_default multiplexer_defaults[] = GATE_DEFAULTS("[and, or, nand, nor]", "0.02%");
static const sk_default parity_defaults[] = GATE_DEFAULTS("[and, or, nand, nor, xor]", "0");

#define BOOLEAN_PROBLEM(name, its_defaults)                                                        \
    {                                                                                              \
        name, "tree", SK_PROGRAM_PROBLEM(present, measure, .is_boolean = true),                    \
            .defaults = (its_defaults), .kept = kept, .configure = configure, .load = load,        \
            .bind = bind                                                                           \
    }

const sk_problem_type sk_multiplexer_problem = BOOLEAN_PROBLEM("multiplexer", multiplexer_defaults);
const sk_problem_type sk_parity_problem = BOOLEAN_PROBLEM("parity", parity_defaults);
