/* The skeleton genome. Its keys are the tree genome's, and hold for each part. */
#include "genomes/skeleton/skeleton.h"

#include "genomes/tree/tree.h"

#include "genomes/skeleton/skeleton.cu"

/* There is room to fit at least so many numbers for each part. */
enum { NUMBERS_OF_PART = 14 };

typedef struct {
    sk_genome genome;
    sk_tree_rules rules;
    sk_skeleton_shape shape;
} skeleton_genome;

static sk_status check_trees(const sk_genome *trees, const sk_node *section, sk_error *err) {
    const sk_tree_rules *rules = sk_tree_rules_of(trees);
    const struct {
        const char *key, *fault;
        bool is_wrong;
    } keys[] = {{"linear_scaling", "must be true", !rules->linear_scaling},
                {"fit_constants", "must be true", !rules->fit_constants},
                {"simplify", "must be true", !trees->simplify},
                {"symmetry_mutation", "must be 0", rules->symmetry_mutation > 0},
                {"start", "cannot be used", trees->start_formulas},
                {"passes", "cannot be used", trees->passes.count},
                {"functions", "must be built-in functions of numbers",
                 trees->allowed >> SK_FUNCTION_COUNT}};
    for (size_t i = 0; i < SK_LENGTH(keys); i++)
        if (keys[i].is_wrong)
            return SK_NODE_FAIL(sk_node_find(section, keys[i].key), err,
                                "%s with problem.form or problem.groups", keys[i].fault);
    return SK_OK;
}

/* These are for the tree genome's own way of fitting, so they leave the resolved job too. */
static sk_status drop_fitting_keys(sk_node *section, sk_error *err) {
    static const char *const keys[] = {"fit_steps", "fit_rows", "risk_penalty", "skip_unchanged"};
    for (size_t i = 0; i < SK_LENGTH(keys); i++) {
        sk_node *node = sk_node_find(section, keys[i]);
        if (node->origin.source != SK_FROM_DEFAULT)
            return SK_NODE_FAIL(node, err, "cannot be used with problem.form or problem.groups");
        sk_node_detach(node);
    }
    return SK_OK;
}

static sk_status configure(sk_job *job, sk_node *section, sk_genome **genome, sk_error *err) {
    skeleton_genome *self = SK_TRY_NEW(job->arena, skeleton_genome, 1, err);
    sk_genome *trees;
    SK_TRY(sk_job_suggest(job, "genome.max_nodes", "32", err));
    SK_TRY(sk_job_suggest(job, "genome.linear_scaling", "true", err));
    SK_TRY(sk_job_suggest(job, "genome.symmetry_mutation", "0", err));
    SK_TRY(sk_tree_genome.configure(job, section, &trees, err));
    SK_TRY(check_trees(trees, section, err));
    SK_TRY(drop_fitting_keys(section, err));
    self->rules = *sk_tree_rules_of(trees);
    self->genome = (sk_genome){&sk_skeleton_genome, trees->allowed,      .simplify = true,
                               .polish = true,      .handicapped = true, .limits = trees->limits};
    *genome = &self->genome;
    return SK_OK;
}

void sk_skeleton_bind(sk_genome *genome, sk_skeleton *skeleton) {
    skeleton_genome *self = (skeleton_genome *)genome;
    sk_skeleton_shape *shape = &skeleton->shape;
    shape->part_nodes = self->rules.max_nodes + SK_SCALING_NODES;
    const uint32_t numbers = SK_MAX(shape->part_nodes / 3, (uint32_t)NUMBERS_OF_PART);
    shape->constants = SK_MIN(shape->named + shape->parts * numbers, (uint32_t)SK_MOST_CONSTANTS);
    self->shape = *shape;
    skeleton->limits = &genome->limits;
    const size_t doubles = sizeof(sk_skeleton_head) / sizeof(double) +
                           (size_t)shape->groups * shape->constants +
                           SK_DIVIDE_UP(shape->parts * (shape->part_nodes + 1), 2);
    genome->words = 2 * (uint32_t)doubles;
    genome->most_size = SK_MAX(shape->parts * shape->part_nodes, 1);
    genome->most_work = skeleton->size + (uint64_t)skeleton->calls * shape->part_nodes;
}

static void launch(const sk_genome *genome, sk_engine *engine, const sk_offspring *offspring,
                   const sk_kernel *kernel) {
    const skeleton_genome *self = (const skeleton_genome *)genome;
    const sk_skeleton_args args = {offspring->items, *offspring, self->rules, self->shape};
    const sk_launch shape = {offspring->items, 10 * (uint64_t)genome->words, 1,
                             (self->shape.part_nodes + 1) * sizeof(float)};
    sk_engine_launch(engine, kernel, shape, &args);
}

static void create(const sk_genome *genome, sk_engine *engine, const sk_offspring *offspring) {
    launch(genome, engine, offspring, &sk_skeleton_create);
}

static void breed(const sk_genome *genome, sk_engine *engine, const sk_offspring *offspring) {
    launch(genome, engine, offspring, &sk_skeleton_breed);
}

const sk_genome_type sk_skeleton_genome = {"skeleton", configure, .create = create, .breed = breed};
