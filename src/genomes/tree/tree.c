#include "genomes/tree/tree.h"

#include "base/notation.h"
#include "genomes/tree/lower.h"
#include "genomes/tree/vary.h"

SK_KERNEL(sk_tree_create, sk_tree_args);
SK_KERNEL(sk_tree_breed, sk_tree_args);
SK_KERNEL(sk_tree_lower, sk_tree_args);

typedef struct {
    sk_genome genome;
    sk_tree_rules rules;
    sk_node *functions, *initial_depth, *constant_range;
} tree;

#define RULE(field) .name = #field, .offset = offsetof(tree, rules.field), .kind =

static const sk_key keys[] = {{SK_KEY(tree, functions) SK_KEY_ANY, SK_DEFAULT_FUNCTIONS},
                              {RULE(max_nodes) SK_KEY_COUNT, "64", 1, SK_TREE_MAX_NODES},
                              {SK_KEY(tree, initial_depth) SK_KEY_ANY, "[2, 6]"},
                              {RULE(constant_share) SK_KEY_CHANCE, "0.25"},
                              {SK_KEY(tree, constant_range) SK_KEY_ANY, "[-2, 2]"},
                              {RULE(crossover) SK_KEY_CHANCE, "0.8"},
                              {RULE(function_bias) SK_KEY_CHANCE, "0.7"},
                              {RULE(subtree_mutation) SK_KEY_CHANCE, "0.15"},
                              {RULE(mutation_depth) SK_KEY_COUNT, "3", 1, SK_TREE_MAX_DEPTH},
                              {RULE(point_mutation) SK_KEY_CHANCE, "0.15"},
                              {RULE(constant_mutation) SK_KEY_CHANCE, "0.4"},
                              {0}};

static sk_status read_depths(const sk_node *node, uint32_t depths[2], sk_error *err) {
    if (node->kind != SK_NODE_LIST || node->count != 2)
        return SK_NODE_FAIL(node, err, "must be the least and the greatest depth, such as [2, 6]");
    SK_TRY(sk_node_count(node->first, 1, SK_TREE_MAX_DEPTH, &depths[0], err));
    return sk_node_count(node->last, depths[0], SK_TREE_MAX_DEPTH, &depths[1], err);
}

static sk_status configure(sk_job *job, sk_node *section, sk_genome **genome, sk_error *err) {
    tree *own = SK_NEW(job->arena, tree, 1);
    if (!own)
        return SK_NO_MEMORY(err);
    *genome = &own->genome;
    own->genome.type = &sk_tree_genome;
    SK_TRY(sk_job_read(job, section, keys, own, err));
    SK_TRY(read_depths(own->initial_depth, own->rules.initial_depth, err));
    SK_TRY(sk_read_constant_range(own->constant_range, own->rules.constant_range, err));
    return sk_read_functions(own->functions, &own->rules.functions, &own->genome.bounds.functions,
                             err);
}

static void bind(sk_genome *genome, uint32_t inputs) {
    sk_tree_rules *rules = &((tree *)genome)->rules;
    rules->inputs = inputs;
    genome->words = rules->max_nodes;
    genome->most_work = rules->max_nodes;
    genome->form = &sk_stack_form;
    genome->bounds.stride = rules->max_nodes + 1;
    genome->bounds.slots = sk_tree_most_slots(rules->max_nodes);
}

static void launch(const sk_genome *genome, sk_engine *engine, const sk_brood *brood,
                   const sk_kernel *kernel, size_t scratch) {
    const sk_tree_args args = {brood->items, *brood, ((const tree *)genome)->rules};
    const sk_launch shape = {brood->items, 10 * (uint64_t)genome->words, 1, scratch};
    sk_engine_launch(engine, kernel, shape, &args);
}

static void create(const sk_genome *genome, sk_engine *engine, const sk_brood *brood) {
    launch(genome, engine, brood, &sk_tree_create, 0);
}

static void breed(const sk_genome *genome, sk_engine *engine, const sk_brood *brood) {
    launch(genome, engine, brood, &sk_tree_breed, 0);
}

static void lower(const sk_genome *genome, sk_engine *engine, const sk_brood *brood) {
    launch(genome, engine, brood, &sk_tree_lower, genome->words * sizeof(sk_subtree));
}

static void print(const sk_genome *genome, sk_individual individual, const char *const *names,
                  sk_text *steps, sk_text *value) {
    (void)genome;
    (void)steps;
    sk_term terms[SK_TREE_MAX_NODES];
    for (uint32_t at = 0; at < individual.size; at++) {
        const uint32_t node = individual.genes[at];
        if (sk_tree_is_constant(node))
            terms[at] = (sk_term){SK_TERM_NUMBER, 0, (double)sk_bits_float(node)};
        else
            terms[at] = (sk_term){sk_tree_is_input(node) ? SK_TERM_NAME : SK_TERM_FUNCTION,
                                  sk_tree_number(node), 0};
    }
    sk_write_formula(value, terms, individual.size, names);
}

const sk_genome_type sk_tree_genome = {"tree", configure, bind, create, breed, lower, print};
