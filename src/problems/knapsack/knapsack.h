/* The 0/1 knapsack, with greedy repair.
 *
 * The genes are the items in order of value for weight, best first. So repair drops from the end
 * and adds from the start, and most words of a good individual are all ones or all zeros. */
#ifndef SK_PROBLEMS_KNAPSACK_KNAPSACK_H
#define SK_PROBLEMS_KNAPSACK_KNAPSACK_H

#include "data/fixed.h"
#include "genomes/objective.h"

typedef struct __attribute__((aligned(16))) {
    int64_t weight, value;
} sk_load;

/* The least weight among a word's items, and among those of that word and all later ones. */
typedef struct __attribute__((aligned(16))) {
    int64_t here, onwards;
} sk_lightest;

/* An sk_load for each gene, and for each word; an sk_lightest for each word. Padding fits nowhere.
 */
enum { SK_KNAPSACK_ITEMS, SK_KNAPSACK_WORDS, SK_KNAPSACK_LIGHTEST };
enum {
    SK_KNAPSACK_CAPACITY,
    SK_KNAPSACK_VALUE_PLACES,
    SK_KNAPSACK_BREAK /* so many first items fit */
};

#define SK_FITS_NOWHERE INT64_MAX

/* Goes through the ones or the zeros, whichever are fewer. */
SK_INLINE void sk_add_word(const sk_objective_args *args, uint32_t word, uint32_t bits,
                           sk_load *load) {
    const sk_load *items = (const sk_load *)args->tables[SK_KNAPSACK_ITEMS] + (size_t)32 * word;
    if (sk_count_bits(bits) <= 16 || word >= args->field.length / 32) {
        for (; bits; bits &= bits - 1) {
            const sk_load own = items[sk_lowest_bit(bits)];
            load->weight += own.weight;
            load->value += own.value;
        }
        return;
    }
    sk_load all = ((const sk_load *)args->tables[SK_KNAPSACK_WORDS])[word];
    for (bits = ~bits; bits; bits &= bits - 1) {
        const sk_load own = items[sk_lowest_bit(bits)];
        all.weight -= own.weight;
        all.value -= own.value;
    }
    load->weight += all.weight;
    load->value += all.value;
}

/* Repair alone would always drop a large item of middling worth, which the best load may need. So
 * in every eighth slot the last item is spared. */
SK_INLINE bool sk_spares_last(const sk_objective_args *args, uint32_t item) {
    return sk_batch_slot(&args->batch, item) % 8 == 7;
}

/* Drops the last items until the rest fit. */
SK_INLINE void sk_lighten(const sk_objective_args *args, uint32_t *genes, sk_load *load,
                          bool spares, sk_team team) {
    const sk_load *items = (const sk_load *)args->tables[SK_KNAPSACK_ITEMS];
    const int64_t capacity = args->parameters[SK_KNAPSACK_CAPACITY];
    for (uint32_t end = 4 * args->field.quads; load->weight > capacity; end -= team.lanes) {
        uint32_t own = team.lane < end ? genes[end - 1 - team.lane] : 0;
        for (uint32_t set = sk_team_vote(team, own != 0); set && load->weight > capacity;
             set &= set - 1) {
            const uint32_t lane = sk_team_first(team, set), word = end - 1 - lane;
            uint32_t bits = sk_team_take_word(team, own, lane), kept = 0;
            if (spares && items[32 * word + sk_highest_bit(bits)].weight <= capacity)
                bits ^= kept = 1u << sk_highest_bit(bits);
            spares = false;
            while (bits && load->weight > capacity) {
                const uint32_t bit = sk_highest_bit(bits);
                const sk_load dropped = items[32 * word + bit];
                load->weight -= dropped.weight;
                load->value -= dropped.value;
                bits ^= 1u << bit;
            }
            if (team.lane == lane)
                genes[word] = bits | kept;
        }
    }
    sk_team_sync(team);
}

/* Adds each of a word's items that fits, in order, and gives the word. */
SK_INLINE uint32_t sk_fill_word(const sk_load *items, uint32_t bits, int64_t *room, int64_t *value,
                                sk_team team) {
    SK_TEAM_FOR (bit, team, 32) {
        const sk_load own = items[bit];
        for (uint32_t fitting;
             (fitting = sk_team_vote(team, !(bits >> bit & 1) && own.weight <= *room));) {
            const uint32_t lane = sk_team_first(team, fitting);
            *room -= sk_team_take(team, own.weight, lane);
            *value += sk_team_take(team, own.value, lane);
            bits |= 1u << (bit - team.lane + lane);
        }
    }
    return bits;
}

/* Adds each item that fits, in order, and gives the value of all. */
SK_INLINE int64_t sk_fill(const sk_objective_args *args, uint32_t *genes, sk_load load,
                          sk_team team) {
    const sk_load *items = (const sk_load *)args->tables[SK_KNAPSACK_ITEMS];
    const sk_lightest *lightest = (const sk_lightest *)args->tables[SK_KNAPSACK_LIGHTEST];
    const uint32_t words = 4 * args->field.quads;
    int64_t room = args->parameters[SK_KNAPSACK_CAPACITY] - load.weight;
    for (uint32_t first = 0; first < words && lightest[first].onwards <= room;
         first += team.lanes) {
        const uint32_t word = sk_team_within(team, first + team.lane, words), own = genes[word];
        int64_t least = word == first + team.lane && ~own ? lightest[word].here : SK_FITS_NOWHERE;
        for (uint32_t open; (open = sk_team_vote(team, least <= room));) {
            const uint32_t lane = sk_team_first(team, open);
            const uint32_t bits =
                sk_fill_word(items + (size_t)32 * (first + lane),
                             sk_team_take_word(team, own, lane), &room, &load.value, team);
            if (team.lane == lane && bits != own)
                genes[word] = bits;
            least = team.lane == lane ? SK_FITS_NOWHERE : least;
        }
    }
    return load.value;
}

/* Good loads differ from the greedy one mostly near the first item that does not fit. So a new
 * individual keeps its random genes only within 0 to 256 places of that. One that spares its last
 * item gets any later one besides. */
SK_INLINE void sk_start_near_greedy(const sk_objective_args *args, uint32_t item, uint32_t *genes,
                                    sk_team team) {
    sk_random random = sk_batch_random(&args->batch, item, SK_DRAW_SEARCH);
    const uint32_t middle = (uint32_t)args->parameters[SK_KNAPSACK_BREAK],
                   distance = 256u >> sk_random_below(&random, 10);
    const sk_index_range taken = {0, middle - SK_MIN(middle, distance)},
                         open = {taken.to, middle + distance};
    const uint32_t later = middle + sk_random_below(&random, args->field.length - middle);
    const sk_index_range extra = {
        later, later + (sk_spares_last(args, item) && later < args->field.length)};
    SK_TEAM_FOR (word, team, 4 * args->field.quads)
        genes[word] = sk_index_range_mask(taken, word, true) |
                      sk_index_range_mask(extra, word, true) |
                      (genes[word] & sk_index_range_mask(open, word, true));
    sk_team_sync(team);
}

/* Makes an item's genes fit, and gives their load. */
SK_INLINE sk_load sk_make_fit(const sk_objective_args *args, uint32_t item, bool begins,
                              sk_team team) {
    uint32_t *genes = sk_item_genes(args, item);
    sk_team_prefetch(team, genes, args->pool.row.words[SK_GENES]);
    if (begins && sk_was_created(args, item))
        sk_start_near_greedy(args, item, genes, team);
    sk_load load = {0, 0};
    SK_TEAM_FOR (quad, team, args->field.quads) {
        const sk_quad own = sk_quad_of(genes, quad);
        SK_EACH_OF_QUAD (i)
            if (own.words[i])
                sk_add_word(args, 4 * quad + i, own.words[i], &load);
    }
    load.weight = sk_team_total(team, load.weight);
    load.value = sk_team_total(team, load.value);
    sk_lighten(args, genes, &load, sk_spares_last(args, item), team);
    return load;
}

SK_INLINE void sk_knapsack_score_item(const sk_objective_args *args, uint32_t item, sk_team team) {
    item = sk_last_first(args, item);
    if (sk_is_clone(args, item))
        return;
    const sk_load load = sk_make_fit(args, item, args->local_search == 0, team);
    const int64_t value = sk_fill(args, sk_item_genes(args, item), load, team);
    sk_set_objective(args, item, 0,
                     -sk_unfixed(value, (uint32_t)args->parameters[SK_KNAPSACK_VALUE_PLACES]),
                     team);
}

/* The search keeps to so many items on either side of the first that does not fit. */
enum { SK_CORE = 64 };

/* A step draws an item of the core, and makes its best exchange with another there, if one gains.
 */
SK_INLINE void sk_knapsack_search_item(const sk_objective_args *args, uint32_t item, sk_team team) {
    if (sk_is_clone(args, item))
        return;
    const sk_load *items = (const sk_load *)args->tables[SK_KNAPSACK_ITEMS];
    uint32_t *genes = sk_item_genes(args, item);
    int64_t room =
        args->parameters[SK_KNAPSACK_CAPACITY] - sk_make_fit(args, item, true, team).weight;
    sk_random random = sk_random_for_team(sk_batch_random(&args->batch, item, SK_DRAW_RIVAL), team);
    const uint32_t middle = (uint32_t)args->parameters[SK_KNAPSACK_BREAK],
                   first = middle - SK_MIN(middle, (uint32_t)SK_CORE),
                   count = SK_MIN(middle + SK_CORE, args->field.length) - first;
    for (uint32_t step = 0; step < args->local_search; step++) {
        const uint32_t own = first + sk_random_below(&random, count), is_in = sk_bit_of(genes, own);
        const int64_t sign = is_in ? 1 : -1;
        sk_bid best = {0, 0};
        SK_TEAM_FOR (turn, team, count) {
            const sk_load other = items[first + turn];
            if (sk_bit_of(genes, first + turn) != is_in &&
                sign * (other.weight - items[own].weight) <= room)
                best = sk_better_bid(best, sign * (items[own].value - other.value), first + turn);
        }
        best = sk_team_best(team, best);
        if (best.cost == 0)
            continue;
        room -= sign * (items[best.number].weight - items[own].weight);
        if (team.lane == 0) {
            genes[own / 32] ^= 1u << own % 32;
            genes[best.number / 32] ^= 1u << best.number % 32;
        }
        sk_team_sync(team);
    }
}

#endif
