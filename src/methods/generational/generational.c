/* The methods that select parents from a deme and breed its next generation from them. They differ
 * in how they choose the parents and the survivors. */
#include "base/memory_estimate.h"
#include "methods/generational/population.h"
#include "methods/generational/tournaments.h"

#include "methods/generational/generational.cu"

/* Whether a generation begins a pass, and so has no parents. */
static bool is_afresh(const sk_population *self, uint32_t generation) {
    return sk_pass_begins(self->settings->passes, generation - 1);
}

/* With the pool of the given generation. */
static sk_ranking ranking_of(const sk_population *self, const sk_batch *batch,
                             uint32_t generation) {
    sk_ranking ranking = sk_settings_for(self, batch).rules;
    ranking.batch = *batch;
    ranking.pool = self->pools[generation % 2];
    return ranking;
}

/* Launches `each` items for every member. */
static void launch(const sk_population *self, const sk_kernel *kernel, sk_mating_args *args,
                   uint32_t each, sk_launch shape) {
    shape.items = (uint64_t)args->ranking.batch.count * each;
    sk_launch_items(self->workspace->engine, kernel, shape, args);
}

/* Parents that have been bred in place are gone, so no child can be compared with them. */
static sk_offspring offspring_for(const sk_population *self, const sk_batch *batch) {
    sk_offspring offspring =
        sk_workspace_offspring(self->workspace, batch, &self->pools[batch->generation % 2]);
    if (!is_afresh(self, batch->generation)) {
        offspring.before = self->pools[1 - batch->generation % 2];
        offspring.parents = self->in_place.size ? NULL : self->mating.parents;
        offspring.renewed = self->restarts.renewed;
        offspring.start_count = 0;
        offspring.neighbour_count = self->mating.neighbour_count;
        offspring.neighbours = self->mating.neighbours;
        offspring.by_differences = self->settings->selection.method == SK_DIFFERENTIAL;
    }
    if (batch->generation > 1)
        offspring.born = batch->count * self->settings->method.born;
    return offspring;
}

static void choose_parents(const sk_population *self, const sk_ranking *parents) {
    static const sk_kernel *const by_slot[] = {[SK_STEADY_STATE] = &sk_choose_steadily,
                                               [SK_CELLULAR] = &sk_choose_nearby,
                                               [SK_DIFFERENTIAL] = &sk_choose_guide,
                                               [SK_PDDR] = &sk_choose_hybrids};
    const sk_kernel *kernel = by_slot[self->settings->selection.method];
    sk_mating_args args = self->mating;
    args.ranking = *parents;
    args.other = self->archive.fronts;
    if (kernel)
        launch(self, kernel, &args, parents->batch.size, (sk_launch){.cost = 200});
    else if (!self->workspace->engine->is_gpu)
        sk_hold_tournaments(self->workspace->engine, &args);
    else
        launch(self, &sk_choose, &args, 2 * parents->batch.size, (sk_launch){.cost = 50});
    if (args.recalled)
        launch(self, &sk_recall, &args, args.recalled, (sk_launch){.cost = 100, .team = SK_WARP});
}

static sk_offspring ask(sk_population *self, const sk_generation *generation) {
    const sk_batch *batch = &generation->batch;
    const sk_genome *genome = self->workspace->genome;
    sk_engine *engine = self->workspace->engine;
    const bool afresh = is_afresh(self, batch->generation);
    const sk_ranking parents = ranking_of(self, batch, batch->generation - 1);
    const sk_offspring offspring = offspring_for(self, batch);
    if (self->restarts.patience && batch->generation > 1)
        sk_restarts_review(self->restarts, engine, &parents, afresh,
                           is_afresh(self, batch->generation - 1));
    if (!afresh) {
        choose_parents(self, &parents);
        if (self->in_place.size)
            sk_breed_in_place(&self->in_place, genome, engine, offspring, self->mating.parents);
        else
            genome->type->breed(genome, engine, &offspring);
    }
    if (afresh || self->restarts.patience)
        genome->type->create(genome, engine, &offspring);
    sk_timer_mark(&generation->timer, SK_SPAN_BREED);
    return offspring;
}

/* Where cases are sampled, a parent's fitness is of other cases, so every child keeps its slot. */
static void choose_survivors(const sk_population *self, const sk_ranking *children) {
    const sk_pool *parents = &self->pools[1 - children->batch.generation % 2];
    if (self->ranker.pareto.archived) {
        sk_pareto_survive(&self->ranker.pareto, &children->batch, &children->pool, parents);
    } else if (children->ranks &&
               !sk_workspace_of(self->workspace, &children->batch)->cases.sampler) {
        sk_mating_args args = self->mating;
        args.ranking = *children;
        args.other = *parents;
        launch(self, &sk_replacement, &args, children->batch.size,
               (sk_launch){.cost = 50 + parents->row.words[SK_GENES], .team = SK_WARP});
    }
}

static void tell(sk_population *self, const sk_generation *generation) {
    const sk_batch *batch = &generation->batch;
    sk_engine *engine = self->workspace->engine;
    const bool afresh = is_afresh(self, batch->generation);
    sk_operator_settings own = sk_settings_for(self, batch);
    sk_ranking ranking = ranking_of(self, batch, batch->generation);
    if (self->ranker.pareto.archived)
        sk_pareto_archive(&self->ranker.pareto, batch, &ranking.pool);
    if (!afresh)
        choose_survivors(self, &ranking);
    if (self->archive.places)
        sk_size_archive_offer(own.archive, engine, batch, &ranking.pool, afresh);
    own.statistics.forgets_best |= afresh;
    sk_rank_and_take_statistics(own.statistics, &self->ranker, ranking,
                                self->workspace->programs.work + batch->room, generation->stats,
                                &generation->timer);
}

static size_t donation_bytes(const sk_method *method, const sk_genome *genome) {
    return sk_donation_bytes(method->traffic, method->most_arrivals, sk_genome_row(genome));
}

static void donate(sk_population *self, const sk_batch *batch, const sk_exchange *exchange) {
    sk_donate_migrants(self->migration, &self->ranker, ranking_of(self, batch, batch->generation),
                       exchange);
}

static void receive(sk_population *self, const sk_batch *batch, const sk_exchange *exchange) {
    sk_receive_migrants(self->migration, &self->ranker, ranking_of(self, batch, batch->generation),
                        exchange);
}

static void state(const sk_population *self, uint32_t local, uint32_t generation,
                  sk_arrays *arrays) {
    const uint32_t size = self->settings->method.size;
    const sk_pool *pool = &self->pools[generation % 2];
    if (self->in_place.size && !sk_is_memory_estimate(self->workspace->engine))
        sk_in_place_pool_tidy(&self->in_place, local);
    arrays->count = 0;
    sk_pool_to_arrays(sk_pool_from(pool, local * size), size, "", arrays);
    sk_pool_to_arrays(sk_pool_from(&self->statistics.best_ever, local), 1, "best_", arrays);
    const sk_pareto *pareto = &self->ranker.pareto;
    const sk_pool *fronts = pareto->archived ? &pareto->archives : &self->archive.fronts;
    const uint32_t places = pareto->archived + self->archive.places;
    if (places)
        sk_pool_to_arrays(sk_pool_from(fronts, local * places), places, "front_", arrays);
    if (self->restarts.patience)
        sk_arrays_add(arrays, "career", SK_F64, sizeof(sk_stagnation) / sizeof(double), 0,
                      self->ranker.rules.stagnation + local);
    if (self->restarts.patience && pool->violation)
        sk_arrays_add(arrays, "career_violation", SK_F64, 2, 0,
                      self->restarts.violations + 2 * (size_t)local);
    const sk_passes *passes = self->settings->passes;
    if (passes->count) /* all demes have the one list */
        sk_arrays_add(arrays, "shortlist", SK_U32, passes->keep[0], 0,
                      self->workspace->selected_features);
}

static void restore(sk_population *self, const sk_batch *batch) {
    sk_ranking ranking = ranking_of(self, batch, batch->generation);
    sk_rank(&self->ranker, &ranking);
}

static sk_individual best_ever(const sk_arrays *arrays) {
    const sk_pool best = sk_pool_in_arrays(arrays, "best_");
    return sk_pool_individual(&best, 0);
}

static uint32_t segment_end(const sk_method *method, uint32_t generations) {
    return sk_pass_end(((const sk_generational *)method)->passes, generations);
}

static sk_status between_segments(sk_population *self, const sk_all_demes *demes, sk_error *err) {
    return sk_select_features(self->workspace, demes, err);
}

static sk_status configure(const sk_method_type *type, sk_job *job, sk_node *section,
                           const sk_genome *genome, uint32_t size, sk_traffic traffic,
                           sk_method **method, sk_error *err) {
    sk_generational *self = SK_TRY_NEW(job->arena, sk_generational, 1, err);
    *method = &self->method;
    SK_TRY(sk_selection_read(&self->selection, type->name, job, section, size, genome, err));
    if (self->selection.in_place && !genome->type->alter)
        return SK_NODE_FAIL(sk_node_find(section, "in_place"), err,
                            "a %s genome cannot breed in place; leave this out, or choose "
                            "genome.type cgp, linear or tmbl",
                            genome->type->name);
    if (genome->passes.count && !self->selection.front)
        return SK_NODE_FAIL(
            sk_node_find(section, "front"), err,
            "must be true with genome.passes, which keep the inputs that fronts read");
    const sk_node *backend = sk_job_find(job, "backend");
    self->cpu_only = backend && strcmp(backend->text, "cpu") == 0;
    self->passes = &genome->passes;
    self->method = (sk_method){
        type,
        size,
        traffic,
        SK_MIN(size / 2, size - self->selection.elite),
        .cost = self->selection.archive ? 20.0 * size : 0, /* all pairs are compared */
        .archive = self->selection.archive,
        .born = self->selection.method == SK_STEADY_STATE ? self->selection.offspring : size};
    return SK_OK;
}

#define METHOD(name, has_several_objectives)                                                       \
    {                                                                                              \
        name, ~(1u << SK_SPECIES), has_several_objectives, configure, sk_population_open, ask,     \
            tell, donation_bytes, donate, receive, state, restore, best_ever,                      \
            .segment_end = segment_end, .between_segments = between_segments                       \
    }

const sk_method_type sk_generational_method = METHOD("generational", false);
const sk_method_type sk_steady_state_method = METHOD("steady-state", false);
const sk_method_type sk_cellular_method = METHOD("cellular", false);
const sk_method_type sk_differential_method = METHOD("differential", false);
const sk_method_type sk_nsga2_method = METHOD("nsga2", true);
const sk_method_type sk_pddr_method = METHOD("pddr", true);
