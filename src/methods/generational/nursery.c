#include "methods/generational/nursery.h"

/* One deme's part of a nursery. */
typedef struct {
    uint32_t size, first_room;
    uint32_t *homes, *vacant;
} ward;

static ward ward_of(const sk_nursery *nursery, uint32_t local) {
    const uint32_t size = nursery->size;
    return (ward){size, local * (size + SK_SPARE_ROOMS), nursery->pool.homes + (size_t)local * size,
                  nursery->vacant + (size_t)local * SK_SPARE_ROOMS};
}

static void vacate_spares(ward own) {
    for (uint32_t i = 0; i < SK_SPARE_ROOMS; i++)
        own.vacant[i] = own.first_room + own.size + i;
}

sk_nursery sk_nursery_new(sk_engine *engine, uint32_t demes, uint32_t size, uint32_t words) {
    const size_t individuals = (size_t)demes * size, spares = (size_t)demes * SK_SPARE_ROOMS;
    sk_nursery nursery = {size, .pool.words = words};
    nursery.pool.genes = SK_ENGINE_NEW(engine, uint32_t, (individuals + spares) * words);
    nursery.pool.sizes = SK_ENGINE_NEW(engine, uint32_t, individuals);
    nursery.pool.fitness = SK_ENGINE_NEW(engine, double, individuals);
    nursery.pool.homes = SK_ENGINE_NEW(engine, uint32_t, individuals);
    nursery.vacant = SK_ENGINE_NEW(engine, uint32_t, spares);
    nursery.couples = SK_ENGINE_NEW(engine, sk_couple, individuals);
    nursery.births = SK_ENGINE_NEW(engine, sk_birth, individuals);
    nursery.scratch = SK_ENGINE_NEW(engine, uint32_t, sk_births_scratch(size) * demes);
    for (uint32_t local = 0; nursery.pool.homes && nursery.vacant && local < demes; local++) {
        const ward own = ward_of(&nursery, local);
        for (uint32_t slot = 0; slot < size; slot++)
            own.homes[slot] = own.first_room + slot;
        vacate_spares(own);
    }
    return nursery;
}

static void copy_room(const sk_pool *pool, uint32_t to, uint32_t from) {
    memcpy(sk_pool_room(pool, to), sk_pool_room(pool, from), pool->words * sizeof *pool->genes);
}

typedef struct {
    const sk_nursery *nursery;
    const sk_genome *genome;
    const sk_brood *brood;
} breeding;

static void find_couples(const breeding *args, uint32_t member, sk_couple *couples) {
    const sk_genome *genome = args->genome;
    const sk_brood *brood = args->brood;
    const uint32_t size = brood->batch.size, start = brood->batch.members[member].local * size;
    for (uint32_t slot = 0; slot < size; slot++) {
        const uint32_t item = member * size + slot, *parents = brood->parents + 2 * (size_t)item;
        const bool crosses = genome->type->crosses && genome->type->crosses(genome, brood, item);
        couples[slot] = (sk_couple){parents[0] - start, parents[crosses] - start};
    }
}

/* A plan numbers rooms by the parents that were in them. */
static uint32_t room_of(ward own, uint32_t planned) {
    return planned < own.size ? own.homes[planned] : own.vacant[planned - own.size];
}

/* The homes are the parents' until the last birth, since that is how `alter` finds a father. */
static void breed_member(const breeding *args, uint32_t member) {
    const sk_nursery *nursery = args->nursery;
    const uint32_t size = nursery->size, local = args->brood->batch.members[member].local;
    const ward own = ward_of(nursery, local);
    sk_couple *couples = nursery->couples + (size_t)local * size;
    sk_birth *births = nursery->births + (size_t)local * size;
    uint32_t vacant[SK_SPARE_ROOMS];
    find_couples(args, member, couples);
    sk_plan_births(couples, size, nursery->scratch + local * sk_births_scratch(size), births,
                   vacant);
    for (sk_birth *birth = births; birth < births + size; birth++) {
        const uint32_t mothers = own.homes[couples[birth->child].mother];
        birth->room = room_of(own, birth->room);
        if (birth->room != mothers)
            copy_room(&nursery->pool, birth->room, mothers);
        args->genome->type->alter(args->genome, args->brood, member * size + birth->child,
                                  sk_pool_room(&nursery->pool, birth->room));
    }
    for (uint32_t i = 0; i < SK_SPARE_ROOMS; i++)
        vacant[i] = room_of(own, vacant[i]);
    memcpy(own.vacant, vacant, sizeof vacant);
    for (const sk_birth *birth = births; birth < births + size; birth++)
        own.homes[birth->child] = birth->room;
}

static void breed_members(const void *args, uint64_t begin, uint64_t end, const sk_worker *worker) {
    (void)worker;
    const sk_brood *brood = ((const breeding *)args)->brood;
    for (uint64_t member = begin; member < end; member++)
        if (!brood->renewed || !brood->renewed[brood->batch.members[member].local])
            breed_member(args, (uint32_t)member);
}

void sk_nursery_breed(const sk_nursery *nursery, const sk_genome *genome, sk_engine *engine,
                      const sk_brood *brood) {
    static const sk_kernel kernel = {.cpu = breed_members};
    const sk_launch shape = {brood->batch.count,
                             .cost = nursery->size * (100 + (uint64_t)genome->words)};
    sk_engine_launch(engine, &kernel, shape, &(breeding){nursery, genome, brood});
}

/* Gives a vacant room to the slot that it is meant for, and so on with the room that that leaves,
 * until a spare one is left. */
static void fill_from(const sk_pool *pool, ward own, uint32_t room) {
    while (room - own.first_room < own.size) {
        uint32_t *home = &own.homes[room - own.first_room];
        const uint32_t left = *home;
        copy_room(pool, room, left);
        *home = room;
        room = left;
    }
}

void sk_nursery_tidy(const sk_nursery *nursery, uint32_t local) {
    const ward own = ward_of(nursery, local);
    for (uint32_t i = 0; i < SK_SPARE_ROOMS; i++)
        fill_from(&nursery->pool, own, own.vacant[i]);
    vacate_spares(own);
    /* Any that are still astray form rings. One of each steps aside. */
    for (uint32_t slot = 0; slot < own.size; slot++) {
        const uint32_t room = own.homes[slot];
        if (room == own.first_room + slot)
            continue;
        copy_room(&nursery->pool, own.vacant[0], room);
        own.homes[slot] = own.vacant[0];
        fill_from(&nursery->pool, own, room);
    }
}
