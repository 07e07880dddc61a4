/* The tree genome. */
#include "genomes/tree/tree.h"

#include "cpu/tiles.h"
#include "eval/gates/gates.h"
#include "genomes/limits.h"
#include "genomes/tree/constraints.h"
#include "genomes/tree/fit.h"
#include "model/constraints.h"

#include "genomes/tree/tree.cu"

static void fit_on_cpu(const void *args, uint64_t begin, uint64_t end, const sk_worker *worker) {
    SK_AS_WIDE_AS(worker->tiles, sk_tree_fit)(args, begin, end, worker);
}

SK_KERNEL_FROM(sk_tree_fit, fit_on_cpu);

/* Scaling would take too much of a smaller tree. A larger one's tape would not fit every GPU. */
enum { LEAST_SCALED = 12, MOST_FITTED = 512 };

/* So many warps keep a large GPU busy for a few rounds. */
enum { BUSY_WARPS = 4096 };

/* Lowering a larger tree with ifs would not fit every GPU. */
enum { MOST_GATED = 2047 };

typedef struct {
    sk_genome genome;
    sk_tree_rules rules;
    uint32_t max_nodes;
    sk_node *functions, *initial_depth, *constant_range, *start, *passes, *costs, *nesting;
} tree;

#define RULE(field) .name = #field, .offset = offsetof(tree, rules.field), .kind =

/* The keys that the others' defaults depend on. */
static sk_status read_fitting(sk_job *job, sk_node *section, tree *self, sk_error *err) {
    const sk_key size = {SK_KEY(tree, max_nodes) SK_KEY_COUNT, "64", 1, SK_TREE_MAX_NODES};
    SK_TRY(sk_job_read_key(job, section, &size, self, err));
    const uint32_t nodes = self->max_nodes;
    const sk_key keys[] = {
        {RULE(linear_scaling) SK_KEY_FLAG,
         nodes >= LEAST_SCALED && nodes <= MOST_FITTED ? "true" : "false"},
        {RULE(fit_constants) SK_KEY_FLAG, nodes <= MOST_FITTED ? "true" : "false"}};
    for (size_t i = 0; i < SK_LENGTH(keys); i++)
        SK_TRY(sk_job_read_key(job, section, &keys[i], self, err));
    self->genome.scales = self->rules.linear_scaling;
    self->genome.polish = self->rules.fit_constants;
    self->genome.improves = self->rules.linear_scaling || self->rules.fit_constants;
    if (self->genome.improves && nodes > MOST_FITTED)
        return SK_NODE_FAIL(sk_node_find(section, size.name), err,
                            "may be at most %d with linear_scaling or fit_constants", MOST_FITTED);
    if (self->rules.linear_scaling && nodes <= SK_SCALING_NODES)
        return SK_NODE_FAIL(sk_node_find(section, size.name), err,
                            "must be more than the %d that linear_scaling takes", SK_SCALING_NODES);
    self->rules.max_nodes = nodes - sk_tree_scaling_nodes(&self->rules);
    return SK_OK;
}

/* A child whose constants are fitted does best with one change at a time. */
static sk_status read_variation(sk_job *job, sk_node *section, tree *self, sk_error *err) {
    const bool fits = self->rules.fit_constants;
    const sk_key keys[] = {
        {SK_KEY(tree, functions) SK_KEY_ANY, SK_DEFAULT_FUNCTIONS},
        {SK_KEY(tree, start) SK_KEY_ANY},
        {SK_KEY(tree, costs) SK_KEY_ANY},
        {SK_KEY(tree, nesting) SK_KEY_ANY},
        {SK_KEY(tree, passes) SK_KEY_SECTION},
        {SK_KEY(tree, initial_depth) SK_KEY_ANY, fits ? "[2, 4]" : "[2, 6]"},
        {RULE(constant_share) SK_KEY_CHANCE, "0.25"},
        {SK_KEY(tree, constant_range) SK_KEY_ANY, "[-2, 2]"},
        {RULE(crossover) SK_KEY_CHANCE, fits ? "0.1" : "0.8"},
        {RULE(function_bias) SK_KEY_CHANCE, "0.7"},
        {RULE(subtree_mutation) SK_KEY_CHANCE, fits ? "0.08" : "0.15"},
        {RULE(mutation_depth) SK_KEY_COUNT, "3", 1, SK_TREE_MAX_DEPTH},
        {RULE(point_mutation) SK_KEY_CHANCE, "0.15"},
        {RULE(constant_mutation) SK_KEY_CHANCE, fits ? "0.1" : "0.4"},
        {RULE(graft_mutation) SK_KEY_CHANCE, fits ? "0.8" : "0"},
        {RULE(prune_mutation) SK_KEY_CHANCE, fits ? "0.25" : "0"},
        {RULE(form_mutation) SK_KEY_CHANCE, fits ? "0.2" : "0"},
        {RULE(symmetry_mutation) SK_KEY_CHANCE, fits ? "0.2" : "0"},
        {RULE(fit_steps) SK_KEY_COUNT, "8", 1, 1000},
        {RULE(fit_rows) SK_KEY_COUNT, "2048", 1, 1 << 30},
        {RULE(risk_penalty) SK_KEY_CHANCE, fits ? "0.2" : "0"},
        {"skip_unchanged", offsetof(tree, genome.skip_unchanged), SK_KEY_FLAG, .fallback = "true"},
        {"simplify", offsetof(tree, genome.simplify), SK_KEY_FLAG,
         .fallback = self->genome.improves ? "true" : "false"},
        {0}};
    return sk_job_read(job, section, keys, self, err);
}

/* A tree of gates has no numbers. */
static sk_status check_gates(const tree *self, const sk_node *section, sk_error *err) {
    const sk_tree_rules *rules = &self->rules;
    const struct {
        const char *key;
        bool used;
    } keys[] = {{"linear_scaling", rules->linear_scaling},
                {"fit_constants", rules->fit_constants},
                {"constant_share", rules->constant_share > 0},
                {"graft_mutation", rules->graft_mutation > 0},
                {"prune_mutation", rules->prune_mutation > 0},
                {"form_mutation", rules->form_mutation > 0},
                {"symmetry_mutation", rules->symmetry_mutation > 0},
                {"risk_penalty", rules->risk_penalty > 0},
                {"simplify", self->genome.simplify},
                {"start", self->start}};
    for (size_t i = 0; i < SK_LENGTH(keys); i++)
        if (keys[i].used)
            return SK_NODE_FAIL(
                sk_node_find(section, keys[i].key), err,
                "is for trees of numbers, and the functions are gates; leave it out");
    if (self->max_nodes > MOST_GATED)
        return SK_NODE_FAIL(sk_node_find(section, "max_nodes"), err, "may be at most %d with gates",
                            MOST_GATED);
    return SK_OK;
}

/* How often a fitted tree draws a function. Arithmetic joins things; and min, max and the rarer
 * functions seldom earn their price. */
static int draws_of(uint32_t function) {
    const bool is_usual = sk_function_price(function) < 3 || sk_function_is(function, SK_WAVE);
    return function <= SK_DIV ? 6 : is_usual ? 2 : 1;
}

static bool mutates_by_rows(const sk_tree_rules *rules) {
    return rules->graft_mutation > 0 || rules->prune_mutation > 0 || rules->form_mutation > 0 ||
           rules->symmetry_mutation > 0;
}

static sk_status configure(sk_job *job, sk_node *section, sk_genome **genome, sk_error *err) {
    tree *self = SK_TRY_NEW(job->arena, tree, 1, err);
    *genome = &self->genome;
    self->genome.type = &sk_tree_genome;
    SK_TRY(read_fitting(job, section, self, err));
    SK_TRY(read_variation(job, section, self, err));
    if (self->start && self->start->kind != SK_NODE_LIST)
        return SK_NODE_FAIL(self->start, err,
                            "must be a list of formulas, such as [\"2 * x + y\"]");
    self->genome.start_formulas = self->start;
    self->genome.handicapped = self->rules.risk_penalty > 0;
    self->genome.reads_rows = self->genome.improves || mutates_by_rows(&self->rules);
    self->genome.improves |= self->genome.handicapped;
    SK_TRY(sk_node_count_range(self->initial_depth, 1, SK_TREE_MAX_DEPTH, "depth, such as [2, 6]",
                               self->rules.initial_depth, err));
    SK_TRY(sk_read_constant_range(self->constant_range, self->rules.constant_range, err));
    SK_TRY(
        sk_read_functions(job->arena, self->functions, &self->rules.functions, &self->genome, err));
    SK_TRY(sk_read_function_limits(self->costs, self->nesting, &self->genome, err));
    SK_TRY(sk_passes_read(&self->genome.passes, job, self->passes, err));
    self->rules.allowed = self->genome.allowed;
    if (self->rules.allowed & SK_GATES)
        SK_TRY(check_gates(self, section, err));
    sk_function_list *list = &self->rules.functions;
    for (uint32_t i = 0, listed = list->count; i < listed; i++) {
        self->rules.arities |= 1u << sk_operand_count(list->items[i]);
        for (int more = 1; self->rules.fit_constants && more < draws_of(list->items[i]); more++)
            list->items[list->count++] = list->items[i];
    }
    return SK_OK;
}

const sk_tree_rules *sk_tree_rules_of(const sk_genome *genome) {
    return &((const tree *)genome)->rules;
}

static void bind(sk_genome *genome, uint32_t inputs) {
    tree *self = (tree *)genome;
    const sk_tree_rules *rules = &self->rules;
    self->rules.inputs = inputs;
    genome->words = self->max_nodes;
    genome->most_work = genome->most_size = self->max_nodes;
    genome->form = genome->allowed & SK_GATES ? &sk_gate_form : &sk_stack_form;
    const uint32_t lowered = sk_tree_most_lowered(rules, self->max_nodes);
    genome->bounds.stride = lowered + 1;
    genome->bounds.slots = sk_tree_most_slots(lowered);
    if (genome->allowed >> SK_IF & 1) /* each value that waits may be two branches */
        genome->bounds.slots = 2 * genome->bounds.slots + 1;
    genome->improve_rows = rules->fit_rows;
    genome->improve_passes =
        2 * rules->linear_scaling + (rules->fit_constants ? 3 * rules->fit_steps : 0);
}

static sk_tree_args args_for(const sk_genome *genome, const sk_offspring *offspring) {
    const sk_function_set joins = 1 << SK_ADD | 1 << SK_MUL;
    sk_tree_args args = {offspring->items, *offspring, ((const tree *)genome)->rules};
    /* Grafting keeps switches to their purpose. Otherwise they are leaves like any other. */
    args.rules.switches = args.rules.graft_mutation > 0 && (args.rules.allowed & joins) == joins
                              ? offspring->cases.switches
                              : 0;
    args.rules.inputs -= args.rules.switches;
    args.rules.selected_features = offspring->selected_features;
    args.rules.unlisted = offspring->cases.switches - args.rules.switches;
    return args;
}

static void launch(const sk_genome *genome, sk_engine *engine, const sk_offspring *offspring,
                   const sk_kernel *kernel, uint32_t team, size_t scratch) {
    const sk_tree_args args = args_for(genome, offspring);
    const sk_launch shape = {offspring->items, 10 * (uint64_t)genome->words, team, scratch};
    sk_engine_launch(engine, kernel, shape, &args);
}

static void create(const sk_genome *genome, sk_engine *engine, const sk_offspring *offspring) {
    launch(genome, engine, offspring, &sk_tree_create, 1, 0);
    if (genome->is_constrained)
        sk_tree_respect_units(genome, engine, args_for(genome, offspring), true);
}

static size_t most_leaves(const sk_genome *genome) { return genome->most_size / 2 + 1; }

static void breed(const sk_genome *genome, sk_engine *engine, const sk_offspring *offspring) {
    const sk_tree_rules *rules = &((const tree *)genome)->rules;
    if (mutates_by_rows(rules))
        launch(genome, engine, offspring, &sk_tree_graft, 1,
               (genome->most_size + 1) * sizeof(float));
    else
        launch(genome, engine, offspring, &sk_tree_breed, SK_WARP, 0);
    if (genome->is_constrained)
        sk_tree_respect_units(genome, engine, args_for(genome, offspring), false);
}

/* Where trees are few, a generation lasts as long as its slowest, so a GPU gives each several
 * warps. The answer is the same. */
static uint32_t warps_to_fit(const sk_genome *genome, const sk_engine *engine, uint32_t trees,
                             uint32_t rows) {
    uint32_t warps = 1;
    while (warps < SK_MOST_FIT_WARPS && warps * SK_STRIP_ROWS < rows &&
           (uint64_t)warps * trees < BUSY_WARPS &&
           sk_fit_layout_for(genome->most_size, 2 * warps).end <= engine->scratch_limit)
        warps *= 2;
    return warps;
}

static void fit(const sk_genome *genome, sk_engine *engine, const sk_offspring *offspring) {
    const sk_tree_rules *rules = &((const tree *)genome)->rules;
    const uint32_t rows = SK_MIN(offspring->cases.rows, rules->fit_rows),
                   warps =
                       engine->is_gpu ? warps_to_fit(genome, engine, offspring->items, rows) : 0;
    const sk_fit_args args = {offspring->items, *offspring, *rules,
                              sk_fit_layout_for(genome->most_size, warps),
                              .discards = rules->fit_constants && !genome->is_constrained};
    const uint64_t cost = rows * genome->most_work / 16 * genome->improve_passes;
    sk_engine_launch(engine, &sk_tree_fit,
                     (sk_launch){offspring->items, cost, warps * SK_WARP, args.layout.end}, &args);
}

static void improve(const sk_genome *genome, sk_engine *engine, const sk_offspring *offspring) {
    const sk_tree_rules *rules = &((const tree *)genome)->rules;
    if (rules->linear_scaling || rules->fit_constants)
        fit(genome, engine, offspring);
    if (rules->risk_penalty > 0)
        launch(genome, engine, offspring, &sk_tree_interval_check, 1,
               most_leaves(genome) * sizeof(sk_range));
    if (genome->is_constrained)
        sk_tree_apply_constraints(genome, engine, args_for(genome, offspring));
}

static void lower(const sk_genome *genome, sk_engine *engine, const sk_offspring *offspring) {
    launch(genome, engine, offspring, &sk_tree_lower, SK_WARP,
           sk_tree_lowering_bytes(&((const tree *)genome)->rules, genome->words));
}

static sk_status express(const sk_genome *genome, sk_individual individual, sk_arena *arena,
                         sk_listing *listing, sk_error *err) {
    (void)genome;
    sk_term *terms = SK_TRY_NEW(arena, sk_term, individual.size, err);
    for (uint32_t at = 0; at < individual.size; at++) {
        const uint32_t node = individual.genes[at];
        if (sk_tree_is_constant(node))
            terms[at] = sk_constant_term(node);
        else
            terms[at] = (sk_term){sk_tree_is_input(node) ? SK_TERM_NAME : SK_TERM_FUNCTION,
                                  sk_tree_number(node), 0};
    }
    *listing = (sk_listing){.value = {terms, individual.size}};
    return SK_OK;
}

/* A start is a body's size, and then its nodes. It may use any function. */
static sk_status plant(sk_genome *genome, sk_expression formula, uint32_t *start, sk_error *err) {
    const sk_tree_rules *rules = &((const tree *)genome)->rules;
    const uint32_t size = sk_formula_size(&genome->limits, formula);
    if (size > rules->max_nodes)
        return SK_FAIL(err, SK_BAD_INPUT, "needs genome.max_nodes to be %u or more",
                       size + sk_tree_scaling_nodes(rules));
    *start++ = formula.count;
    for (const sk_term *term = formula.terms; term < formula.terms + formula.count; term++) {
        if (fabs(term->number) > 0x1.fffffep127)
            return SK_FAIL(err, SK_BAD_INPUT, "%g is beyond float32", term->number);
        if (term->kind == SK_TERM_FUNCTION)
            genome->bounds.functions |= (sk_function_set)1 << term->index;
        *start++ =
            term->kind == SK_TERM_NUMBER
                ? sk_float_bits((float)term->number)
                : term->index + (term->kind == SK_TERM_NAME ? SK_TREE_INPUT : SK_TREE_FUNCTION);
    }
    return SK_OK;
}

const sk_genome_type sk_tree_genome = {"tree",
                                       configure,
                                       bind,
                                       create,
                                       breed,
                                       lower,
                                       express,
                                       improve,
                                       .plant = plant,
                                       .extras = SK_GATES,
                                       .keeps_constraints = true};
