#include "methods/generational/in_place.h"

/* One deme's rows of genes: that of each slot, and the vacant ones. */
typedef struct {
    uint32_t size, first_row;
    uint32_t *rows, *vacant;
} deme_rows;

static deme_rows rows_of(const sk_in_place_pool *in_place, uint32_t local) {
    const uint32_t size = in_place->size;
    return (deme_rows){size, local * (size + SK_SPARE_ROWS),
                       in_place->pool.gene_rows + (size_t)local * size,
                       in_place->vacant + (size_t)local * SK_SPARE_ROWS};
}

static void vacate_spares(deme_rows self) {
    for (uint32_t i = 0; i < SK_SPARE_ROWS; i++)
        self.vacant[i] = self.first_row + self.size + i;
}

sk_in_place_pool sk_in_place_pool_new(sk_engine *engine, uint32_t demes, uint32_t size,
                                      sk_row row) {
    const size_t individuals = (size_t)demes * size, spares = (size_t)demes * SK_SPARE_ROWS;
    sk_in_place_pool in_place = {
        size, .pool = sk_pool_new(engine, SK_ENGINE_MEMORY, individuals + spares, row)};
    in_place.pool.gene_rows = SK_ENGINE_NEW(engine, uint32_t, individuals);
    in_place.vacant = SK_ENGINE_NEW(engine, uint32_t, spares);
    in_place.couples = SK_ENGINE_NEW(engine, sk_couple, individuals);
    in_place.births = SK_ENGINE_NEW(engine, sk_birth, individuals);
    in_place.scratch = SK_ENGINE_NEW(engine, uint32_t, sk_births_scratch(size) * demes);
    for (uint32_t local = 0; in_place.pool.gene_rows && in_place.vacant && local < demes; local++) {
        const deme_rows self = rows_of(&in_place, local);
        for (uint32_t slot = 0; slot < size; slot++)
            self.rows[slot] = self.first_row + slot;
        vacate_spares(self);
    }
    return in_place;
}

static uint32_t *genes_in(const sk_pool *pool, uint32_t row) {
    return pool->genes[0] + (size_t)row * pool->row.words[SK_GENES];
}

static void copy_row(const sk_pool *pool, uint32_t to, uint32_t from) {
    memcpy(genes_in(pool, to), genes_in(pool, from),
           pool->row.words[SK_GENES] * sizeof **pool->genes);
}

typedef struct {
    const sk_in_place_pool *in_place;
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

/* A plan numbers rows by the parents that were in them. */
static uint32_t row_of(deme_rows self, uint32_t planned) {
    return planned < self.size ? self.rows[planned] : self.vacant[planned - self.size];
}

/* `rows` is the parents' until the last birth, since that is how `alter` finds a father. */
static void breed_member(const breeding *args, uint32_t member) {
    const sk_in_place_pool *in_place = args->in_place;
    const uint32_t size = in_place->size, local = args->offspring->batch.members[member].local;
    const deme_rows self = rows_of(in_place, local);
    sk_couple *couples = in_place->couples + (size_t)local * size;
    sk_birth *births = in_place->births + (size_t)local * size;
    uint32_t vacant[SK_SPARE_ROWS];
    find_couples(args, member, couples);
    sk_plan_births(couples, size, in_place->scratch + local * sk_births_scratch(size), births,
                   vacant);
    for (sk_birth *birth = births; birth < births + size; birth++) {
        const uint32_t mothers = self.rows[couples[birth->child].mother];
        birth->row = row_of(self, birth->row);
        if (birth->row != mothers)
            copy_row(&in_place->pool, birth->row, mothers);
        args->genome->type->alter(args->genome, args->offspring, member * size + birth->child,
                                  genes_in(&in_place->pool, birth->row));
    }
    for (uint32_t i = 0; i < SK_SPARE_ROWS; i++)
        vacant[i] = row_of(self, vacant[i]);
    memcpy(self.vacant, vacant, sizeof vacant);
    for (const sk_birth *birth = births; birth < births + size; birth++)
        self.rows[birth->child] = birth->row;
}

static void breed_members(const void *args, uint64_t begin, uint64_t end, const sk_worker *worker) {
    (void)worker;
    const sk_offspring *offspring = ((const breeding *)args)->offspring;
    for (uint64_t member = begin; member < end; member++)
        if (!offspring->renewed || !offspring->renewed[offspring->batch.members[member].local])
            breed_member(args, (uint32_t)member);
}

void sk_breed_in_place(const sk_in_place_pool *in_place, const sk_genome *genome, sk_engine *engine,
                       sk_offspring offspring, const uint32_t *parents) {
    static const sk_kernel kernel = {.cpu = breed_members};
    offspring.parents = parents;
    const sk_launch shape = {offspring.batch.count,
                             .cost = in_place->size * (100 + (uint64_t)genome->words)};
    sk_engine_launch(engine, &kernel, shape, &(breeding){in_place, genome, &offspring});
}

/* Gives a vacant row to the slot that it is meant for, and so on with the row that that leaves,
 * until a spare one is left. */
static void fill_from(const sk_pool *pool, deme_rows self, uint32_t row) {
    while (row - self.first_row < self.size) {
        uint32_t *held = &self.rows[row - self.first_row];
        const uint32_t left = *held;
        copy_row(pool, row, left);
        *held = row;
        row = left;
    }
}

void sk_in_place_pool_tidy(const sk_in_place_pool *in_place, uint32_t local) {
    const deme_rows self = rows_of(in_place, local);
    for (uint32_t i = 0; i < SK_SPARE_ROWS; i++)
        fill_from(&in_place->pool, self, self.vacant[i]);
    vacate_spares(self);
    /* The rows that are still out of place form cycles. One of each moves to a spare row. */
    for (uint32_t slot = 0; slot < self.size; slot++) {
        const uint32_t row = self.rows[slot];
        if (row == self.first_row + slot)
            continue;
        copy_row(&in_place->pool, self.vacant[0], row);
        self.rows[slot] = self.vacant[0];
        fill_from(&in_place->pool, self, row);
    }
}
