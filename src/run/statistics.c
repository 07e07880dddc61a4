#include "run/statistics.h"

#include "record/history_buffer.h"

/* This leaves room for 2^60 GPops in each of SK_MAX_DEMES demes. */
static const double unit = 0x1p-48;

static const sk_generation_totals no_demes = {.best = HUGE_VAL, .met_seconds = HUGE_VAL};

/* In two halves, each of which converts in one instruction. */
static sk_exact_sum exact(double value) {
    const int64_t whole = (int64_t)value, part = (int64_t)((value - (double)whole) / unit);
    return (sk_exact_sum){__extension__(__int128) whole * (int64_t)(1 / unit) + part};
}

double sk_exact_sum_value(sk_exact_sum sum) { return (double)sum.units * unit; }

static inline void add_totals(sk_generation_totals *into, const sk_generation_totals *from) {
    into->size.units += from->size.units;
    into->gp_ops.units += from->gp_ops.units;
    into->best = SK_MIN(into->best, from->best);
    into->seconds = SK_MAX(into->seconds, from->seconds);
    into->met_seconds = SK_MIN(into->met_seconds, from->met_seconds);
    into->is_refuted |= from->is_refuted;
}

static inline void add_deme(sk_generation_totals *totals, const sk_deme_stats *stats,
                            double seconds, double target) {
    add_totals(totals, &(sk_generation_totals){
                           exact(stats->size), exact(stats->gp_ops), stats->best, seconds,
                           stats->best <= target ? seconds : HUGE_VAL, stats->is_refuted});
}

static void clear(sk_generation_totals *totals, size_t count) {
    for (size_t i = 0; i < count; i++)
        totals[i] = no_demes;
}

void sk_statistics_total(const sk_plan *plan, const sk_deme_stats *row,
                         sk_generation_totals *totals) {
    clear(totals, plan->scoring.subproblems);
    for (uint32_t deme = 0; deme < plan->islands.demes; deme++)
        add_deme(&totals[sk_subproblem_of(&plan->topology, deme)], &row[deme], row[deme].seconds,
                 plan->stop.target);
}

static void merge(void *into, const void *from, size_t bytes) {
    for (size_t i = 0; i < bytes / sizeof(sk_generation_totals); i++)
        add_totals((sk_generation_totals *)into + i, (const sk_generation_totals *)from + i);
}

sk_report_format sk_statistics_format(const sk_plan *plan) {
    const size_t period = plan->schedule.period;
    return (sk_report_format){period * plan->scoring.subproblems * sizeof(sk_generation_totals),
                              sizeof(sk_rank_load), period * sizeof(sk_deme_stats), merge};
}

sk_status sk_statistics_open(sk_statistics *self, const sk_plan *plan, uint32_t rank,
                             sk_arena *arena, sk_error *err) {
    const sk_report_format format = sk_statistics_format(plan);
    const size_t details =
        format.header_bytes + plan->placement.counts[rank] * format.most_item_bytes;
    *self = (sk_statistics){plan, rank, .rows = SK_NEW(arena, uint32_t, plan->schedule.period + 1),
                            .totals = sk_arena_alloc(arena, format.total_bytes, 1),
                            .load = sk_arena_alloc(arena, details, 1)};
    return self->rows && self->totals && self->load ? SK_OK : SK_NO_MEMORY(err);
}

void sk_statistics_begin(sk_statistics *self, uint32_t first) {
    const sk_plan *plan = self->plan;
    self->first = first;
    *self->load = (sk_rank_load){0};
    clear(self->totals, (size_t)plan->schedule.period * plan->scoring.subproblems);
    for (uint32_t step = 0; step < plan->schedule.period; step++)
        self->rows[step + 1] =
            self->rows[step] + sk_history_keeps(plan->islands.demes, first + step);
}

void sk_statistics_add(sk_statistics *self, uint32_t generation, const uint32_t *locals,
                       const sk_deme_stats *stats, uint32_t count, double seconds) {
    const sk_plan *plan = self->plan;
    const size_t step = generation - self->first;
    sk_generation_totals sum = no_demes;
    for (uint32_t i = 0; i < count; i++)
        add_deme(&sum, &stats[i], seconds, plan->stop.target);
    const uint32_t deme = sk_neighbours_of(&plan->placement.held, self->rank)[locals[0]];
    add_totals(
        &self->totals[step * plan->scoring.subproblems + sk_subproblem_of(&plan->topology, deme)],
        &sum);
    self->load->work += sk_exact_sum_value(sum.gp_ops);
    if (self->rows[step + 1] == self->rows[step])
        return;
    sk_deme_stats *row = (sk_deme_stats *)(self->load + 1) +
                         (size_t)self->rows[step] * plan->placement.counts[self->rank];
    for (uint32_t i = 0; i < count; i++) {
        row[locals[i]] = stats[i];
        row[locals[i]].seconds = seconds;
    }
}

sk_vote_report sk_statistics_report(const sk_statistics *self, uint32_t generations) {
    return (sk_vote_report){self->totals, self->load,
                            self->rows[generations] * sizeof(sk_deme_stats)};
}

static const sk_rank_load *details_of(const sk_plan *plan, const sk_vote_report *report,
                                      uint32_t rank) {
    return (const sk_rank_load *)((const char *)report->details + rank * sizeof(sk_rank_load) +
                                  plan->placement.held.first[rank] * report->item_bytes);
}

sk_rank_load sk_statistics_load(const sk_plan *plan, const sk_vote_report *report, uint32_t rank) {
    return *details_of(plan, report, rank);
}

void sk_statistics_row(const sk_plan *plan, const sk_vote_report *report, uint32_t kept,
                       sk_deme_stats *row) {
    const sk_placement *placement = &plan->placement;
    for (uint32_t rank = 0; rank < placement->ranks; rank++) {
        const size_t count = placement->counts[rank];
        const sk_deme_stats *stats = (const sk_deme_stats *)(details_of(plan, report, rank) + 1);
        for (size_t local = 0; local < count; local++)
            row[sk_neighbours_of(&placement->held, rank)[local]] = stats[kept * count + local];
    }
}
