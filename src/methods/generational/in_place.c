#include "methods/generational/in_place.h"

/* One deme's part of an in-place breeder. */
typedef struct {
    uint32_t size, first_room;
    uint32_t *homes, *vacant;
} ward;

static ward ward_of(const sk_in_place_pool *in_place_pool, uint32_t local) {
    const uint32_t size = in_place_pool->size;
    return (ward){size, local * (size + SK_SPARE_ROOMS),
                  in_place_pool->pool.gene_rows + (size_t)local * size,
                  in_place_pool->vacant + (size_t)local * SK_SPARE_ROOMS};
}

static void vacate_spares(ward own) {
    for (uint32_t i = 0; i < SK_SPARE_ROOMS; i++)
        own.vacant[i] = own.first_room + own.size + i;
}

sk_in_place_pool sk_in_place_pool_new(sk_engine *engine, uint32_t demes, uint32_t size,
                                      sk_row row) {
    const size_t individuals = (size_t)demes * size, spares = (size_t)demes * SK_SPARE_ROOMS;
    sk_in_place_pool in_place_pool = {
        size, .pool = sk_pool_new(engine, SK_ENGINE_MEMORY, individuals + spares, row)};
    in_place_pool.pool.gene_rows = SK_ENGINE_NEW(engine, uint32_t, individuals);
    in_place_pool.vacant = SK_ENGINE_NEW(engine, uint32_t, spares);
    in_place_pool.couples = SK_ENGINE_NEW(engine, sk_couple, individuals);
    in_place_pool.births = SK_ENGINE_NEW(engine, sk_birth, individuals);
    in_place_pool.scratch = SK_ENGINE_NEW(engine, uint32_t, sk_births_scratch(size) * demes);
    for (uint32_t local = 0; in_place_pool.pool.gene_rows && in_place_pool.vacant && local < demes;
         local++) {
        const ward own = ward_of(&in_place_pool, local);
        for (uint32_t slot = 0; slot < size; slot++)
            own.homes[slot] = own.first_room + slot;
        vacate_spares(own);
    }
    return in_place_pool;
}

static uint32_t *genes_in(const sk_pool *pool, uint32_t row) {
    return pool->genes[0] + (size_t)row * pool->row.words[SK_GENES];
}

static void copy_room(const sk_pool *pool, uint32_t to, uint32_t from) {
    memcpy(genes_in(pool, to), genes_in(pool, from),
           pool->row.words[SK_GENES] * sizeof **pool->genes);
}

typedef struct {
    const sk_in_place_pool *in_place_pool;
    const sk_genome *genome;
    const sk_offspring *offspring;
} breeding;

static void find_couples(const breeding *args, uint32_t member, sk_couple *couples) {
    const sk_genome *genome = args->genome;
    const sk_offspring *offspring = args->offspring;
    const uint32_t size = offspring->batch.size,
                   start = offspring->batch.members[member].local * size;
    for (uint32_t slot = 0; slot < size; slot++) {
        const uint32_t item = member * size + slot,
                       *parents = offspring->parents + 2 * (size_t)item;
        const bool crosses =
            genome->type->crosses && genome->type->crosses(genome, offspring, item);
        couples[slot] = (sk_couple){parents[0] - start, parents[crosses] - start};
    }
}

/* A plan numbers rooms by the parents that were in them. */
static uint32_t room_of(ward own, uint32_t planned) {
    return planned < own.size ? own.homes[planned] : own.vacant[planned - own.size];
}

/* The homes are the parents' until the last birth, since that is how `alter` finds a father. */
static void breed_member(const breeding *args, uint32_t member) {
    const sk_in_place_pool *in_place_pool = args->in_place_pool;
    const uint32_t size = in_place_pool->size, local = args->offspring->batch.members[member].local;
    const ward own = ward_of(in_place_pool, local);
    sk_couple *couples = in_place_pool->couples + (size_t)local * size;
    sk_birth *births = in_place_pool->births + (size_t)local * size;
    uint32_t vacant[SK_SPARE_ROOMS];
    find_couples(args, member, couples);
    sk_plan_births(couples, size, in_place_pool->scratch + local * sk_births_scratch(size), births,
                   vacant);
    for (sk_birth *birth = births; birth < births + size; birth++) {
        const uint32_t mothers = own.homes[couples[birth->child].mother];
        birth->room = room_of(own, birth->room);
        if (birth->room != mothers)
            copy_room(&in_place_pool->pool, birth->room, mothers);
        args->genome->type->alter(args->genome, args->offspring, member * size + birth->child,
                                  genes_in(&in_place_pool->pool, birth->room));
    }
    for (uint32_t i = 0; i < SK_SPARE_ROOMS; i++)
        vacant[i] = room_of(own, vacant[i]);
    memcpy(own.vacant, vacant, sizeof vacant);
    for (const sk_birth *birth = births; birth < births + size; birth++)
        own.homes[birth->child] = birth->room;
}

static void breed_members(const void *args, uint64_t begin, uint64_t end, const sk_worker *worker) {
    (void)worker;
    const sk_offspring *offspring = ((const breeding *)args)->offspring;
    for (uint64_t member = begin; member < end; member++)
        if (!offspring->renewed || !offspring->renewed[offspring->batch.members[member].local])
            breed_member(args, (uint32_t)member);
}

void sk_breed_in_place(const sk_in_place_pool *in_place_pool, const sk_genome *genome,
                       sk_engine *engine, const sk_offspring *offspring) {
    static const sk_kernel kernel = {.cpu = breed_members};
    const sk_launch shape = {offspring->batch.count,
                             .cost = in_place_pool->size * (100 + (uint64_t)genome->words)};
    sk_engine_launch(engine, &kernel, shape, &(breeding){in_place_pool, genome, offspring});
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

void sk_in_place_pool_tidy(const sk_in_place_pool *in_place_pool, uint32_t local) {
    const ward own = ward_of(in_place_pool, local);
    for (uint32_t i = 0; i < SK_SPARE_ROOMS; i++)
        fill_from(&in_place_pool->pool, own, own.vacant[i]);
    vacate_spares(own);
    /* Any that are still astray form rings. One of each steps aside. */
    for (uint32_t slot = 0; slot < own.size; slot++) {
        const uint32_t room = own.homes[slot];
        if (room == own.first_room + slot)
            continue;
        copy_room(&in_place_pool->pool, own.vacant[0], room);
        own.homes[slot] = own.vacant[0];
        fill_from(&in_place_pool->pool, own, room);
    }
}
