/* One CGP graph with an output for each of several targets. */
#include "data/schema.h"
#include "genomes/cgp/express.h"

#include "genomes/cgp/joint.cu"

static sk_cgp_joint_args args_of(const sk_genome *genome, const sk_offspring *offspring) {
    return (sk_cgp_joint_args){offspring->items, *offspring, ((const sk_cgp *)genome)->rules,
                               .outputs = genome->signature->outputs};
}

static void launch(sk_cgp_joint_args args, sk_engine *engine, const sk_kernel *kernel) {
    sk_engine_launch(engine, kernel, (sk_launch){args.items, .cost = 20 * (uint64_t)args.outputs},
                     &args);
}

static void create(const sk_genome *genome, sk_engine *engine, const sk_offspring *offspring) {
    genome->of_first_output->type->create(genome->of_first_output, engine, offspring);
    launch(args_of(genome, offspring), engine, &sk_cgp_create_outputs);
}

static void breed(const sk_genome *genome, sk_engine *engine, const sk_offspring *offspring) {
    genome->of_first_output->type->breed(genome->of_first_output, engine, offspring);
    launch(args_of(genome, offspring), engine, &sk_cgp_breed_outputs);
}

static void alter(const sk_genome *genome, const sk_offspring *offspring, uint32_t item,
                  uint32_t *genes) {
    const sk_cgp_joint_args args = args_of(genome, offspring);
    uint32_t inherited[SK_MAX_TARGETS];
    memcpy(inherited, genes + sk_cgp_gene_of_output(&args.rules, 1),
           (args.outputs - 1) * sizeof *genes);
    genome->of_first_output->type->alter(genome->of_first_output, offspring, item, genes);
    sk_cgp_vary_outputs(&args, item, inherited, genes);
}

static void lower(const sk_genome *genome, sk_engine *engine, const sk_offspring *offspring) {
    const sk_cgp_joint_args args = args_of(genome, offspring);
    const sk_launch shape = {args.items, 5 * (uint64_t)genome->words, 1,
                             2 * sizeof(uint16_t) * args.rules.nodes};
    sk_engine_launch(engine, &sk_cgp_count_nodes, shape, &args);
}

static void swap_outputs(const sk_genome *genome, sk_engine *engine, const sk_offspring *offspring,
                         uint32_t output) {
    sk_cgp_joint_args args = args_of(genome, offspring);
    args.swapped = output;
    launch(args, engine, &sk_cgp_swap_outputs);
}

static sk_status express(const sk_genome *genome, sk_individual individual, sk_arena *arena,
                         sk_listing *listing, sk_error *err) {
    return sk_cgp_express_outputs(&((const sk_cgp *)genome)->rules, individual.genes,
                                  genome->signature->outputs, arena, listing, err);
}

static const sk_genome_type joint_type = {"cgp",
                                          .create = create,
                                          .breed = breed,
                                          .lower = lower,
                                          .express = express,
                                          .alter = alter,
                                          .swap_outputs = swap_outputs};

void sk_cgp_join(sk_cgp *self) {
    sk_genome *genome = &self->genome;
    self[1] = *self;
    genome->type = &joint_type;
    genome->of_first_output = &self[1].genome;
    genome->words = sk_cgp_gene_of_output(&self->rules, genome->signature->outputs);
    genome->form = NULL;
    genome->bounds = (sk_programs){0};
}
