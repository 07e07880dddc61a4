/* A pool is a table of individuals: each is a row, with a cell in every column.
 *
 * Code that copies, sends or saves individuals loops over the columns, and so need not know which
 * of them a job has. */
#ifndef SK_BASE_POOL_H
#define SK_BASE_POOL_H

#include "base/engine.h"
#include "base/signature.h"
#include "base/team.h"

#include <math.h>

/* In the order of the members of sk_pool. Field f of the genes is column SK_GENES + f. */
enum {
    SK_GENES,
    SK_SIZES = SK_GENES + SK_MOST_FIELDS,
    SK_FITNESS,
    SK_OBJECTIVES,
    SK_VIOLATION,
    SK_HANDICAP,
    SK_COLUMNS
};

/* The cells of one individual. A column that the job does not have takes no words. */
typedef struct {
    uint32_t words[SK_COLUMNS]; /* of 32 bits */
    uint8_t types[SK_COLUMNS];  /* each an sk_type */
} sk_row;

/* A column that the row does not have is NULL. */
typedef struct {
    union {
        struct {
            uint32_t *genes[SK_MOST_FIELDS]; /* words that a genome does not use are zero */
            uint32_t *sizes;    /* nodes in use, or genes; 0 in a place that holds no individual */
            double *fitness;    /* the first objective, which like all of them is minimised */
            double *objectives; /* all of them, if there are several */
            double *violation;  /* if there are constraints: see sk_score */
            float *handicap;    /* the share by which selection worsens a program's fitness */
        };
        void *columns[SK_COLUMNS];
    };
    sk_row row;
    /* NULL, as always on a GPU, unless the pool breeds in place. Then an individual's genes are
     * not in its own row, but in the one that this gives. */
    uint32_t *gene_rows;
} sk_pool;

/* How good an individual is. Its violation is the sum of its excesses over the constraints. Only
 * one with no violation has a finite fitness, or finite objectives. If its evaluation failed, the
 * violation is infinite too. */
typedef struct {
    double fitness, violation;
} sk_score;

#define SK_WORST_SCORE ((sk_score){HUGE_VAL, HUGE_VAL})

#define SK_WORST_SCORE ((sk_score){HUGE_VAL, HUGE_VAL})

/* Deb's rules: the lower violation wins, and then the lower fitness. */
SK_INLINE bool sk_is_better(sk_score a, sk_score b) {
    return a.violation < b.violation || (a.violation == b.violation && a.fitness < b.fitness);
}

/* All that is not finite is the one worst fitness, and there is one zero. */
SK_INLINE double sk_canonical_fitness(double value) {
    return fabs(value) < HUGE_VAL ? value + 0.0 : HUGE_VAL;
}

SK_INLINE uint32_t *sk_pool_cell(const sk_pool *pool, uint32_t column, uint32_t index) {
#ifndef __CUDACC__
    if (pool->gene_rows && column < SK_SIZES)
        index = pool->gene_rows[index];
#endif
    return (uint32_t *)pool->columns[column] + (size_t)index * pool->row.words[column];
}

/* The first field, which is the only one of most genomes. */
SK_INLINE uint32_t *sk_pool_genes(const sk_pool *pool, uint32_t index) {
    return sk_pool_cell(pool, SK_GENES, index);
}

SK_INLINE uint32_t sk_objective_count(const sk_pool *pool) {
    return SK_MAX(pool->row.words[SK_OBJECTIVES] / 2, 1u);
}

SK_INLINE double *sk_pool_objectives(const sk_pool *pool, uint32_t index) {
    return pool->objectives ? pool->objectives + (size_t)index * sk_objective_count(pool)
                            : pool->fitness + index;
}

SK_INLINE double sk_pool_violation(const sk_pool *pool, uint32_t index) {
    return pool->violation ? pool->violation[index] : 0;
}

SK_INLINE sk_score sk_pool_score(const sk_pool *pool, uint32_t index) {
    const sk_score score = {pool->fitness[index], sk_pool_violation(pool, index)};
    return score;
}

/* Loops over the columns that a row has. */
#define SK_EACH_COLUMN(column, of_row)                                                             \
    SK_ROLLED for (uint32_t column = 0; (column) < SK_COLUMNS;                                     \
                   (column)++) if ((of_row).words[column])

/* Copies an individual's cells from the column `first` on, to a pool with the same row. The team
 * does not wait for itself. */
SK_INLINE void sk_pool_copy_cells(const sk_pool *to, uint32_t place, const sk_pool *from,
                                  uint32_t index, uint32_t first, sk_team team) {
    typedef uint32_t __attribute__((may_alias)) any_word;
    SK_UNROLLED for (uint32_t column = first; column < SK_COLUMNS; column++) {
        const uint32_t words = from->row.words[column];
        SK_ROLLED for (uint32_t word = team.lane; word < words; word += team.lanes) {
            any_word *cell = sk_pool_cell(to, column, place);
            cell[word] = ((const any_word *)sk_pool_cell(from, column, index))[word];
        }
    }
}

/* Copies all of them. The first is often long, and so has several loads under way at once. */
SK_INLINE void sk_pool_copy(const sk_pool *to, uint32_t place, const sk_pool *from, uint32_t index,
                            sk_team team) {
    sk_team_carry(team, sk_pool_genes(to, place), sk_pool_genes(from, index),
                  from->row.words[SK_GENES]);
    sk_pool_copy_cells(to, place, from, index, SK_GENES + 1, team);
}

#ifndef __CUDACC__
/* One individual of a pool in host memory. */
typedef struct {
    const uint32_t *genes;
    uint32_t size;
    double fitness, violation;
    float handicap;
} sk_individual;

sk_individual sk_pool_individual(const sk_pool *pool, uint32_t index);

/* The words of all columns together. */
uint32_t sk_row_words(const sk_row *row);

/* Zeroed memory, which the engine owns. A failure is the engine's. */
sk_pool sk_pool_new(sk_engine *engine, sk_memory where, size_t count, sk_row row);

/* The part of a pool that begins at the row `first`. */
sk_pool sk_pool_from(const sk_pool *pool, uint32_t first);

/* Queues a copy of the first `count` rows on the compute stream. Either pool may be the host's. */
void sk_pool_transfer(sk_engine *engine, sk_pool to, sk_pool from, size_t count);

/* Adds an array for each column of the first `count` rows. Its name is the prefix and then the
 * column's, as in best_fitness. */
void sk_pool_to_arrays(sk_pool pool, uint32_t count, const char *prefix, sk_arrays *arrays);

/* The pool that such arrays make up. */
sk_pool sk_pool_in_arrays(const sk_arrays *arrays, const char *prefix);
#endif

#endif
