#include "methods/generational/generational.h"

#include "methods/generational/feature_selection.h"
#include "methods/generational/mate.h"
#include "methods/generational/migrate.h"
#include "methods/generational/population.h"
#include "methods/generational/recall.h"
#include "methods/generational/stagnation.h"
#include "methods/generational/statistics.h"

SK_WARP_KERNEL(sk_front_search, sk_front_args);
SK_WARP_KERNEL(sk_front_update, sk_front_args);
SK_KERNEL(sk_likeness_key, sk_deme_args);
SK_KERNEL(sk_rank_key, sk_deme_args);
SK_KERNEL(sk_rank_order, sk_deme_args);
SK_KERNEL(sk_review, sk_deme_args);

SK_KERNEL(sk_choose, sk_deme_args);
SK_WARP_KERNEL(sk_recall, sk_deme_args);
SK_KERNEL(sk_choose_steadily, sk_deme_args);
SK_KERNEL(sk_choose_nearby, sk_deme_args);
SK_KERNEL(sk_choose_guide, sk_deme_args);
SK_KERNEL(sk_choose_hybrids, sk_deme_args);
SK_BRISK_WARP_KERNEL(sk_replacement, sk_deme_args);
SK_WARP_KERNEL(sk_count, sk_deme_args);
SK_WARP_KERNEL(sk_take_stats, sk_deme_args);
SK_KERNEL(sk_donor_key, sk_deme_args);
SK_WARP_KERNEL(sk_donate, sk_deme_args);
SK_KERNEL(sk_victim_key, sk_deme_args);
SK_WARP_KERNEL(sk_receive, sk_deme_args);

static size_t donation_bytes(const sk_method *method, const sk_genome *genome) {
    const sk_row row = sk_genome_row(genome);
    return (size_t)sk_donated(method) * sk_row_words(&row) * sizeof(uint32_t);
}

static bool is_afresh(const sk_population *own, const sk_batch *batch) {
    return sk_pass_begins(&own->scorer->genome->passes, batch->generation - 1);
}

static sk_deme_args args_for(const sk_population *own, const sk_batch *batch) {
    sk_deme_args args = own->shared;
    args.batch = *batch;
    args.is_afresh = is_afresh(own, batch);
    args.was_afresh =
        sk_pass_begins(&own->scorer->genome->passes, SK_MAX(batch->generation, 2) - 2);
    args.forgets_best |= args.is_afresh;
    args.pool = own->pools[batch->generation % 2];
    return args;
}

/* Launches `each` items for every member. */
static void launch(const sk_population *own, const sk_kernel *kernel, sk_deme_args *args,
                   uint32_t each, sk_launch shape) {
    shape.items = args->items = args->batch.count * each;
    sk_engine_launch(own->scorer->engine, kernel, shape, args);
}

static const sk_launch by_thread = {.cost = 50}, by_warp = {.cost = 100, .team = SK_WARP};

/* Leaves the keys in `args`, sorted as sk_sorting has it. The kernel may read `alike`. */
static void sort_by(const sk_population *own, const sk_kernel *key_kernel, sk_deme_args *args,
                    uint32_t wanted, bool even) {
    sk_engine *engine = own->scorer->engine;
    const bool taken = args->alike == own->shared.keys;
    args->keys = taken ? own->spare_keys : own->shared.keys;
    launch(own, key_kernel, args, own->size, by_thread);
    const sk_sorting sorting = {args->keys,
                                taken ? own->shared.keys : own->spare_keys,
                                own->sorting_room,
                                args->batch.count,
                                own->size,
                                wanted,
                                even};
    args->keys = engine->calls->sort(engine, &sorting);
}

static void put_in_order(const sk_population *own, sk_deme_args *args) {
    if (args->likeness) {
        sort_by(own, &sk_likeness_key, args, own->size, false);
        args->alike = args->keys;
    }
    if (own->pareto.archived)
        args->keys = sk_pareto_rank(&own->pareto, &args->batch, &args->pool);
    else
        sort_by(own, &sk_rank_key, args, own->size, false);
    launch(own, &sk_rank_order, args, own->size, by_thread);
}

/* Parents that have been bred in place are gone, so no child can be compared with them. */
static sk_offspring offspring_for(const sk_population *own, const sk_batch *batch) {
    sk_offspring offspring =
        sk_scorer_offspring(own->scorer, batch, &own->pools[batch->generation % 2]);
    if (!is_afresh(own, batch)) {
        offspring.before = own->pools[1 - batch->generation % 2];
        offspring.parents = own->in_place ? NULL : own->shared.parents;
        offspring.renewed = own->shared.renewed;
        offspring.start_count = 0;
        offspring.neighbour_count = own->shared.neighbour_count;
        offspring.neighbours = own->shared.neighbours;
        offspring.by_differences = own->scheme == SK_DIFFERENTIAL;
    }
    if (batch->generation > 1)
        offspring.born = batch->count * own->born;
    return offspring;
}

static void choose(const sk_population *own, sk_deme_args *args) {
    static const sk_kernel *const by_slot[] = {[SK_STEADY_STATE] = &sk_choose_steadily,
                                               [SK_CELLULAR] = &sk_choose_nearby,
                                               [SK_DIFFERENTIAL] = &sk_choose_guide,
                                               [SK_PDDR] = &sk_choose_hybrids};
    if (by_slot[own->scheme])
        launch(own, by_slot[own->scheme], args, own->size, (sk_launch){.cost = 200});
    else
        launch(own, &sk_choose, args, 2 * own->size, by_thread);
    if (args->recalled)
        launch(own, &sk_recall, args, args->recalled, by_warp);
}

static sk_offspring ask(sk_population *own, const sk_generation *generation) {
    const sk_batch *batch = &generation->batch;
    const sk_genome *genome = own->scorer->genome;
    sk_offspring offspring = offspring_for(own, batch);
    sk_deme_args args = args_for(own, batch);
    args.pool = offspring.before;
    if (args.patience && batch->generation > 1)
        launch(own, &sk_review, &args, 1, by_thread);
    if (!args.is_afresh) {
        choose(own, &args);
        offspring.parents = args.parents;
        if (own->in_place)
            sk_breed_in_place(&own->in_place_pool, genome, own->scorer->engine, &offspring);
        else
            genome->type->breed(genome, own->scorer->engine, &offspring);
    }
    if (args.is_afresh || args.patience)
        genome->type->create(genome, own->scorer->engine, &offspring);
    sk_timer_mark(&generation->timer, SK_SPAN_BREED);
    return offspring_for(own, batch);
}

static void update_fronts(const sk_population *own, const sk_deme_args *args) {
    const sk_batch *batch = &args->batch;
    const uint32_t chunks = SK_DIVIDE_UP(own->size, SK_FRONT_CHUNK);
    sk_front_args front = own->front;
    front.batch = *batch;
    front.pool = args->pool;
    front.memory.forgets = args->is_afresh;
    front.items = batch->count * chunks;
    sk_engine_launch(own->scorer->engine, &sk_front_search,
                     (sk_launch){front.items, 5 * (uint64_t)SK_FRONT_CHUNK, SK_WARP,
                                 front.places * sizeof(sk_contender)},
                     &front);
    front.items = batch->count * front.places;
    sk_engine_launch(own->scorer->engine, &sk_front_update,
                     (sk_launch){front.items, 50 + chunks, SK_WARP, SK_WARP * sizeof(sk_contender)},
                     &front);
}

/* Where cases are sampled, a parent's fitness is of other cases, so every child keeps its slot. */
static void survive(const sk_population *own, sk_deme_args *args) {
    if (own->pareto.archived)
        sk_pareto_archive(&own->pareto, &args->batch, &args->pool);
    if (args->is_afresh)
        return;
    args->before = own->pools[1 - args->batch.generation % 2];
    if (own->pareto.archived)
        sk_pareto_survive(&own->pareto, &args->batch, &args->pool, &args->before);
    else if (args->ranks && !own->scorer->cases.sampler)
        launch(own, &sk_replacement, args, own->size,
               (sk_launch){.cost = 50 + args->pool.row.words[SK_GENES], .team = SK_WARP});
}

static void rank(sk_population *own, const sk_batch *batch) {
    sk_deme_args args = args_for(own, batch);
    survive(own, &args);
    put_in_order(own, &args);
    own->ranked = args.keys;
    if (own->front.places)
        update_fronts(own, &args);
}

static void record(sk_population *own, const sk_batch *batch, sk_deme_stats *stats) {
    const sk_launch shape = {.cost = 10 * (uint64_t)SK_STATS_CHUNK,
                             .team = SK_WARP,
                             .scratch = SK_WARP * sizeof(sk_partial_stats)};
    sk_deme_args args = args_for(own, batch);
    args.keys = own->ranked;
    args.stats = stats;
    args.likeness |= own->pareto.archived > 0; /* such keys mark duplicates too */
    args.work += batch->room;
    launch(own, &sk_count, &args, SK_DIVIDE_UP(own->size, SK_STATS_CHUNK), shape);
    launch(own, &sk_take_stats, &args, 1, shape);
}

/* Ranking is selection's work, and so counts as breeding. */
static void tell(sk_population *own, const sk_generation *generation) {
    rank(own, &generation->batch);
    sk_timer_mark(&generation->timer, SK_SPAN_BREED);
    record(own, &generation->batch, generation->stats);
    sk_timer_mark(&generation->timer, SK_SPAN_RECORD);
}

static void donate(sk_population *own, const sk_batch *batch, const sk_exchange *exchange) {
    sk_deme_args args = args_for(own, batch);
    args.exchange = *exchange;
    if (args.traffic.donors == SK_DONATE_RANDOM)
        sort_by(own, &sk_donor_key, &args, args.donated, true);
    launch(own, &sk_donate, &args, args.donated, by_warp);
}

static void receive(sk_population *own, const sk_batch *batch, const sk_exchange *exchange) {
    sk_deme_args args = args_for(own, batch);
    args.exchange = *exchange;
    args.most_arrivals = SK_ARRIVALS(args.traffic, exchange->most_donors, args.most_arrivals);
    if (args.most_arrivals == 0)
        return;
    if (!args.traffic.replaces_worst)
        sort_by(own, &sk_victim_key, &args, args.most_arrivals, true);
    launch(own, &sk_receive, &args, args.most_arrivals, by_warp);
    args.was_ranked = true;
    put_in_order(own, &args);
}

static void state(const sk_population *own, uint32_t local, uint32_t generation,
                  sk_arrays *arrays) {
    if (own->in_place)
        sk_in_place_pool_tidy(&own->in_place_pool, local);
    arrays->count = 0;
    sk_pool_to_arrays(sk_pool_from(&own->pools[generation % 2], local * own->size), own->size, "",
                      arrays);
    sk_pool_to_arrays(sk_pool_from(&own->shared.best_ever, local), 1, "best_", arrays);
    const sk_pool *fronts = own->pareto.archived ? &own->pareto.archives : &own->front.fronts;
    const uint32_t places = own->pareto.archived + own->front.places;
    if (places)
        sk_pool_to_arrays(sk_pool_from(fronts, local * places), places, "front_", arrays);
    if (own->shared.patience) {
        sk_arrays_add(arrays, "career", SK_F64, sizeof(sk_stagnation) / sizeof(double), 0,
                      own->shared.stagnation + local);
        if (own->pools[0].row.words[SK_VIOLATION])
            sk_arrays_add(arrays, "career_violation", SK_F64, 2, 0,
                          own->shared.record_violations + 2 * (size_t)local);
    }
    const sk_passes *passes = &own->scorer->genome->passes;
    if (passes->count) /* all demes have the one list */
        sk_arrays_add(arrays, "shortlist", SK_U32, passes->keep[0], 0,
                      own->scorer->selected_features);
}

static void restore(sk_population *own, const sk_batch *batch) {
    sk_deme_args args = args_for(own, batch);
    put_in_order(own, &args);
}

static sk_individual best_ever(const sk_arrays *arrays) {
    const sk_pool best = sk_pool_in_arrays(arrays, "best_");
    return sk_pool_individual(&best, 0);
}

static sk_pool front(const sk_arrays *arrays) { return sk_pool_in_arrays(arrays, "front_"); }

static uint32_t segment_end(const sk_method *method, uint32_t generations) {
    return sk_pass_end(((const sk_generational *)method)->passes, generations);
}

static sk_status between_segments(sk_population *own, const sk_all_demes *demes, sk_error *err) {
    return sk_select_features(own->scorer, demes, front, err);
}

static sk_status configure(const sk_method_type *type, sk_job *job, sk_node *section,
                           const sk_genome *genome, uint32_t size, sk_traffic traffic,
                           sk_method **method, sk_error *err) {
    sk_generational *own = SK_NEW(job->arena, sk_generational, 1);
    if (!own)
        return SK_NO_MEMORY(err);
    *method = &own->method;
    SK_TRY(sk_selection_read(&own->selection, type->name, job, section, size, genome, err));
    if (own->selection.in_place && !genome->type->alter)
        return SK_NODE_FAIL(sk_node_find(section, "in_place"), err,
                            "a %s genome cannot breed in place; leave this out, or choose "
                            "genome.type cgp, linear or tmbl",
                            genome->type->name);
    if (genome->passes.count && !own->selection.front)
        return SK_NODE_FAIL(
            sk_node_find(section, "front"), err,
            "must be true with genome.passes, which keep the inputs that fronts read");
    const sk_node *backend = sk_job_find(job, "backend");
    own->cpu_only = backend && strcmp(backend->text, "cpu") == 0;
    own->passes = &genome->passes;
    own->method = (sk_method){
        type,
        size,
        traffic,
        SK_MIN(size / 2, size - own->selection.elite),
        .keeps_front = own->selection.front,
        .archive = own->selection.archive,
        .born = own->selection.method == SK_STEADY_STATE ? own->selection.offspring : size};
    return SK_OK;
}

#define METHOD(name, has_several_objectives)                                                       \
    {                                                                                              \
        name, ~(1u << SK_SPECIES), has_several_objectives, configure, sk_population_open, ask,     \
            tell, donation_bytes, donate, receive, state, restore, best_ever, front,               \
            .segment_end = segment_end, .between_segments = between_segments                       \
    }

const sk_method_type sk_generational_method = METHOD("generational", false);
const sk_method_type sk_steady_state_method = METHOD("steady-state", false);
const sk_method_type sk_cellular_method = METHOD("cellular", false);
const sk_method_type sk_differential_method = METHOD("differential", false);
const sk_method_type sk_nsga2_method = METHOD("nsga2", true);
const sk_method_type sk_pddr_method = METHOD("pddr", true);
