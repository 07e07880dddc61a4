/* Placement is graph partitioning. Several orders of the demes are tried, each cut into one run for
 * each rank. The one with the fewest crossing edges is then improved by swaps. */
#include "islands/placement.h"

#include <stdlib.h>

/* Growing and swapping take quadratic time. */
enum { MOST_DEMES_TO_SEARCH = 2048, MOST_EDGES_TO_SEARCH = 1 << 15 };

typedef struct {
    const sk_topology *topology;
    sk_placement *best;
    uint32_t *order, *trial;
} search;

/* Counts the edges, either way, between a deme and the demes of a rank. */
static int ties(const sk_topology *topology, const uint32_t *rank_of, uint32_t deme,
                uint32_t rank) {
    const sk_neighbours *sides[] = {&topology->in, &topology->out};
    int count = 0;
    for (size_t side = 0; side < SK_LENGTH(sides); side++)
        for (uint32_t i = 0; i < sk_neighbour_count(sides[side], deme); i++)
            count += rank_of[sk_neighbours_of(sides[side], deme)[i]] == rank;
    return count;
}

static uint32_t count_crossing(const sk_topology *topology, const uint32_t *rank_of) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < topology->edge_count; i++)
        count += rank_of[topology->edges[i].from] != rank_of[topology->edges[i].to];
    return count;
}

static void consider_trial(const search *self) {
    const uint32_t crossing = count_crossing(self->topology, self->trial);
    if (crossing < self->best->crossing) {
        self->best->crossing = crossing;
        memcpy(self->best->rank_of, self->trial, self->topology->demes * sizeof *self->trial);
    }
}

static void consider_order(const search *self) {
    for (uint32_t rank = 0, next = 0; rank < self->best->ranks; rank++)
        for (uint32_t i = 0; i < self->best->counts[rank]; i++)
            self->trial[self->order[next++]] = rank;
    consider_trial(self);
}

/* Snakes through a grid in bands of `height` rows, column by column, which makes runs into blocks.
 */
static void consider_bands(const search *self, uint32_t columns, uint32_t height) {
    const uint32_t rows = self->topology->demes / columns;
    uint32_t next = 0;
    for (uint32_t top = 0; top < rows; top += height)
        for (uint32_t step = 0; step < columns; step++)
            for (uint32_t row = top; row < SK_MIN(top + height, rows); row++)
                self->order[next++] =
                    row * columns + (top / height % 2 ? columns - 1 - step : step);
    consider_order(self);
}

/* Greedy growth: each rank in turn takes the unplaced deme that has most edges to it, and of those
 * the one with fewest edges to unplaced demes. */
static void consider_growing(const search *self) {
    const sk_topology *topology = self->topology;
    const uint32_t nobody = self->best->ranks;
    for (uint32_t deme = 0; deme < topology->demes; deme++)
        self->trial[deme] = nobody;
    for (uint32_t rank = 0; rank < self->best->ranks; rank++)
        for (uint32_t i = 0; i < self->best->counts[rank]; i++) {
            uint32_t chosen = 0;
            int64_t highest = INT64_MIN;
            for (uint32_t deme = 0; deme < topology->demes; deme++) {
                if (self->trial[deme] != nobody)
                    continue;
                const int64_t merit = (int64_t)ties(topology, self->trial, deme, rank) * (1 << 20) -
                                      ties(topology, self->trial, deme, nobody);
                if (merit > highest) {
                    highest = merit;
                    chosen = deme;
                }
            }
            self->trial[chosen] = rank;
        }
    consider_trial(self);
}

/* Moves a deme, and says how many fewer edges then cross. */
static int move(const sk_topology *topology, uint32_t *rank_of, uint32_t deme, uint32_t rank) {
    const int gain =
        ties(topology, rank_of, deme, rank) - ties(topology, rank_of, deme, rank_of[deme]);
    rank_of[deme] = rank;
    return gain;
}

static void swap_while_better(const sk_topology *topology, sk_placement *placement) {
    uint32_t *rank_of = placement->rank_of, before;
    do {
        before = placement->crossing;
        for (uint32_t a = 0; a < topology->demes; a++)
            for (uint32_t b = 0; b < a; b++) {
                const uint32_t of_a = rank_of[a], of_b = rank_of[b];
                if (of_a == of_b)
                    continue;
                int gain = move(topology, rank_of, a, of_b);
                gain += move(topology, rank_of, b, of_a);
                if (gain > 0) {
                    placement->crossing -= (uint32_t)gain;
                } else {
                    rank_of[a] = of_a;
                    rank_of[b] = of_b;
                }
            }
    } while (placement->crossing < before);
}

static void place_compactly(const search *self) {
    const sk_topology *topology = self->topology;
    const uint32_t demes = topology->demes, columns = topology->columns;
    consider_bands(self, demes, 1);
    for (uint32_t height = 1; columns && height <= SK_MIN(demes / columns, 256); height++)
        consider_bands(self, columns, height);
    if (self->best->crossing && !topology->keeps_order && demes <= MOST_DEMES_TO_SEARCH &&
        topology->edge_count <= MOST_EDGES_TO_SEARCH) {
        consider_growing(self);
        swap_while_better(topology, self->best);
    }
}

static int by_golden_turn(const void *a, const void *b) {
    const uint32_t turn = 0x9E3779B9, left = *(const uint32_t *)a * turn,
                   right = *(const uint32_t *)b * turn;
    return (left > right) - (left < right);
}

/* Puts the demes round a circle in steps of the golden angle, so that any arc has demes from all
 * over the topology. */
static void scatter(const search *self) {
    for (uint32_t deme = 0; deme < self->topology->demes; deme++)
        self->order[deme] = deme;
    qsort(self->order, self->topology->demes, sizeof *self->order, by_golden_turn);
    consider_order(self);
}

static void list_held(sk_placement *placement, uint32_t demes) {
    uint32_t *first = placement->held.first;
    for (uint32_t rank = 0; rank < placement->ranks; rank++) {
        first[rank + 1] = first[rank] + placement->counts[rank];
        placement->counts[rank] = 0;
    }
    for (uint32_t deme = 0; deme < demes; deme++) {
        const uint32_t rank = placement->rank_of[deme];
        placement->local_of[deme] = placement->counts[rank]++;
        placement->held.demes[first[rank] + placement->local_of[deme]] = deme;
    }
}

/* Each rank starts with somewhat less than its share. Each remaining deme goes to the rank that
 * would finish it first. A tie goes to the last rank, since rank 0 also writes the result. */
static void count_by_weight(sk_placement *placement, uint32_t demes) {
    const double *weights = placement->weights;
    uint32_t *counts = placement->counts, left = demes;
    double sum = 0;
    for (uint32_t rank = 0; rank < placement->ranks; rank++)
        sum += weights[rank];
    for (uint32_t rank = 0; rank < placement->ranks; left -= counts[rank++])
        counts[rank] = SK_MAX((uint32_t)((demes - placement->ranks) * weights[rank] / sum), 1);
    for (; left > 0; left--) {
        uint32_t first = 0;
        for (uint32_t rank = 1; rank < placement->ranks; rank++)
            if ((counts[rank] + 1) * weights[first] <= (counts[first] + 1) * weights[rank])
                first = rank;
        counts[first]++;
    }
}

sk_status sk_place(sk_placement *placement, sk_arena *arena, const sk_topology *topology,
                   sk_sharing sharing, sk_error *err) {
    const uint32_t demes = topology->demes, ranks = sharing.ranks;
    uint32_t *memory = SK_TRY_NEW(arena, uint32_t, 7 * (size_t)demes + 1, err), *lists[7];
    for (size_t i = 0; i < SK_LENGTH(lists); i++)
        lists[i] = memory + i * demes;
    *placement = (sk_placement){
        ranks, lists[0], lists[1], lists[2], {lists[6], lists[3]}, UINT32_MAX, sharing.weights};
    const search self = {topology, placement, lists[4], lists[5]};
    for (uint32_t rank = 0; rank < ranks; rank++)
        placement->counts[rank] = demes / ranks + (rank >= ranks - demes % ranks);
    if (sharing.weights)
        count_by_weight(placement, demes);
    if (sharing.scattered)
        scatter(&self);
    else
        place_compactly(&self);
    list_held(placement, demes);
    return SK_OK;
}

static void reassign(sk_placement *placement, const sk_topology *topology, uint32_t deme,
                     uint32_t rank) {
    placement->counts[placement->rank_of[deme]]--;
    placement->counts[rank]++;
    placement->crossing -= (uint32_t)move(topology, placement->rank_of, deme, rank);
}

static uint32_t choose_deme(const sk_placement *placement, const sk_topology *topology,
                            uint32_t from, uint32_t to) {
    const uint32_t *rank_of = placement->rank_of;
    uint32_t chosen = 0;
    int highest = INT32_MIN;
    for (uint32_t i = 0; i < sk_neighbour_count(&placement->held, from); i++) {
        const uint32_t deme = sk_neighbours_of(&placement->held, from)[i];
        const int gain = ties(topology, rank_of, deme, to) - ties(topology, rank_of, deme, from);
        if (rank_of[deme] == from && gain > highest) {
            highest = gain;
            chosen = deme;
        }
    }
    return chosen;
}

void sk_placement_move(sk_placement *placement, const sk_topology *topology, sk_move *moves,
                       uint32_t count) {
    for (sk_move *next = moves; next < moves + count; next++) {
        next->deme = choose_deme(placement, topology, next->from, next->to);
        reassign(placement, topology, next->deme, next->to);
    }
    list_held(placement, topology->demes);
}

void sk_placement_undo(sk_placement *placement, const sk_topology *topology, const sk_move *moves,
                       uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        reassign(placement, topology, moves[i].deme, moves[i].from);
    list_held(placement, topology->demes);
}
