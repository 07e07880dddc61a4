#include "islands/balancer.h"

#include <math.h>

/* Seconds. A window is longer where there are many ranks, since reviewing it then takes longer. */
static const double shortest_window = 0.1, window_for_each_rank = 1e-3;
static const double least_saving = 0.1, least_quiet = 30;
/* Of the slowest rank's time. A move that would save less is within the forecast's error. */
static const double least_gain = 0.03;

sk_status sk_balancer_open(sk_balancer *self, const sk_placement *placement, sk_arena *arena,
                           sk_error *err) {
    const uint32_t ranks = placement->ranks, demes = placement->held.first[ranks];
    *self = (sk_balancer){placement,
                          .most = SK_TRY_NEW(arena, uint32_t, ranks, err),
                          .moves = SK_TRY_NEW(arena, sk_move, demes, err),
                          .window = SK_TRY_NEW(arena, sk_rank_load, ranks, err),
                          .evidence = SK_TRY_NEW(arena, sk_rank_load, ranks, err),
                          .times = SK_TRY_NEW(arena, double, ranks, err),
                          .counts = SK_TRY_NEW(arena, uint32_t, ranks, err)};
    for (uint32_t rank = 0; rank < ranks; rank++)
        self->most[rank] = demes;
    return SK_OK;
}

static double seconds_a_deme(const sk_balancer *self, const sk_rank_load *loads, uint32_t rank) {
    return loads[rank].seconds / self->placement->counts[rank];
}

/* What a deme would take on its new rank. If it is the ranks that differ, that is what the demes
 * there take; and if it is the demes, what it takes now. Their GPops tell which it is. */
static double seconds_after(const sk_balancer *self, const sk_rank_load *loads, sk_move move) {
    const double here = seconds_a_deme(self, loads, move.from),
                 there = seconds_a_deme(self, loads, move.to);
    if (!(loads[move.to].work > 0))
        return there;
    const double work = loads[move.from].work / self->placement->counts[move.from],
                 scaled = loads[move.to].seconds * work / loads[move.to].work;
    return SK_MIN(SK_MAX(scaled, SK_MIN(here, there)), SK_MAX(here, there));
}

static uint32_t slowest(const sk_balancer *self) {
    uint32_t found = 0;
    for (uint32_t rank = 1; rank < self->placement->ranks; rank++)
        found = self->times[rank] > self->times[found] ? rank : found;
    return found;
}

/* Starts a forecast from the placement as it is, and gives the slowest rank's time. */
static double begin_forecast(sk_balancer *self, const sk_rank_load *loads) {
    for (uint32_t rank = 0; rank < self->placement->ranks; rank++) {
        self->times[rank] = loads[rank].seconds;
        self->counts[rank] = self->placement->counts[rank];
    }
    return self->times[slowest(self)];
}

static void forecast(sk_balancer *self, const sk_rank_load *loads, sk_move move) {
    self->times[move.from] -= seconds_a_deme(self, loads, move.from);
    self->times[move.to] += seconds_after(self, loads, move);
    self->counts[move.from]--;
    self->counts[move.to]++;
}

/* From the slowest rank to the one that would finish the deme first; or to itself, if none would
 * finish it sooner. */
static sk_move next_move(const sk_balancer *self) {
    const uint32_t from = slowest(self), *before = self->placement->counts;
    sk_move best = {.from = from, .to = from};
    if (self->counts[from] == 1 || self->counts[from] > before[from])
        return best;
    double soonest = self->times[from];
    for (uint32_t to = 0; to < self->placement->ranks; to++) {
        const sk_move move = {.from = from, .to = to};
        if (self->counts[to] < before[to] || self->counts[to] >= self->most[to])
            continue;
        const double end = self->times[to] + seconds_after(self, self->evidence, move);
        if (end < soonest) {
            soonest = end;
            best = move;
        }
    }
    return best;
}

static void propose(sk_balancer *self) {
    double best = begin_forecast(self, self->evidence);
    self->count = 0;
    uint32_t tried = 0;
    for (sk_move move = next_move(self); move.from != move.to; move = next_move(self)) {
        self->moves[tried++] = move;
        forecast(self, self->evidence, move);
        const double time = self->times[slowest(self)];
        if (time < (1 - least_gain) * best) {
            best = time;
            self->count = tried;
        }
    }
}

/* The evidence is the windows that have borne the proposals out. The one that first suggested them
 * is left out, since a rank may have slowed in the middle of it. */
static void weigh_window(sk_balancer *self, double length) {
    for (uint32_t i = 0; i < self->count; i++)
        forecast(self, self->window, self->moves[i]);
    const double saving = (1 - least_gain) * length - self->times[slowest(self)];
    const bool is_refuted = saving < -least_gain * length || self->saved + saving <= 0,
               goes_on = self->saved > 0 && !is_refuted;
    const uint32_t tested = self->count;
    self->saved = is_refuted ? 0 : self->saved + saving;
    for (uint32_t rank = 0; rank < self->placement->ranks; rank++) {
        const sk_rank_load before = goes_on ? self->evidence[rank] : (sk_rank_load){0};
        self->evidence[rank] = (sk_rank_load){before.seconds + self->window[rank].seconds,
                                              before.work + self->window[rank].work};
    }
    propose(self);
    const double wanted = ldexp(SK_MAX(least_saving, 2 * self->cost), (int)self->doublings);
    /* A single stall may bear out a chance proposal, but it then suggests a far larger one. */
    self->is_due = self->saved >= wanted && self->count > 0 && self->count <= 2 * tested;
}

static void clear_window(sk_balancer *self) {
    memset(self->window, 0, self->placement->ranks * sizeof *self->window);
}

void sk_balancer_review(sk_balancer *self) {
    const double length = begin_forecast(self, self->window);
    if (length < shortest_window + window_for_each_rank * self->placement->ranks)
        return;
    weigh_window(self, length);
    clear_window(self);
    self->quiet += length;
    if (self->doublings > 0 && self->quiet > SK_MAX(least_quiet, 100 * self->cost)) {
        self->doublings--;
        self->quiet = 0;
    }
}

void sk_balancer_restart(sk_balancer *self) {
    clear_window(self);
    self->count = 0;
    self->saved = self->quiet = 0;
    self->is_due = false;
    self->doublings++;
}
