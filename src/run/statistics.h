/* The demes' statistics, as they travel to rank 0 with the votes.
 *
 * What the run needs of every generation is a few totals, which are merged on the way. A deme's own
 * figures travel only for the generations that /fitness keeps, which grow rarer as a run goes on.
 * So rank 0's work for a generation soon ceases to depend on the number of demes. */
#ifndef SK_RUN_STATISTICS_H
#define SK_RUN_STATISTICS_H

#include "base/deme_stats.h"
#include "comm/votes.h"
#include "islands/balancer.h"
#include "run/plan.h"

/* In fixed point, so that neither the placement nor the order of merging can change it. */
typedef struct {
    __extension__ __int128 units;
} sk_exact_sum;

/* Of some demes of one subproblem, in one generation. */
typedef struct {
    sk_exact_sum size, gp_ops;
    double best;
    double seconds;     /* when the last was scored */
    double met_seconds; /* when the first met the target; or infinity */
    bool is_refuted;
} sk_generation_totals;

double sk_exact_sum_value(sk_exact_sum sum);

/* Fills in each subproblem's totals from a row of all demes. */
void sk_statistics_total(const sk_plan *plan, const sk_deme_stats *row,
                         sk_generation_totals *totals);

/* A report's totals are those of each subproblem, for each generation of the vote interval. */
sk_report_format sk_statistics_format(const sk_plan *plan);

/* One rank's report on one vote interval, as it is made. */
typedef struct {
    const sk_plan *plan;
    uint32_t rank;
    uint32_t first; /* the interval's first generation */
    uint32_t *rows; /* for each of its generations, and one more: the kept ones before it */
    sk_generation_totals *totals;
    sk_rank_load *load; /* the rows follow it */
} sk_statistics;

sk_status sk_statistics_open(sk_statistics *self, const sk_plan *plan, uint32_t rank,
                             sk_arena *arena, sk_error *err);

/* Empties it, for the generations from `first`. */
void sk_statistics_begin(sk_statistics *self, uint32_t first);

/* Adds one generation of some local demes of one subproblem, which ended at so many seconds. */
void sk_statistics_add(sk_statistics *self, uint32_t generation, const uint32_t *locals,
                       const sk_deme_stats *stats, uint32_t count, double seconds);

/* Of the first so many generations. It lasts until the next begins. */
sk_vote_report sk_statistics_report(const sk_statistics *self, uint32_t generations);

/* The rest are for the report of all ranks. */
sk_rank_load sk_statistics_load(const sk_plan *plan, const sk_vote_report *report, uint32_t rank);

/* Gives all demes' figures for one of the report's kept generations, counted from 0. */
void sk_statistics_row(const sk_plan *plan, const sk_vote_report *report, uint32_t kept,
                       sk_deme_stats *row);

#endif
