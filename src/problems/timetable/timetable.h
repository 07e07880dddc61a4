/* A railway's timetable: the passengers' mean wait against the number of train cycles.
 *
 * Minutes count from the first departure, and at each stop from when the first train is there. The
 * day is cut into slots of the least headway, so no two trains leave in one, and a slot's gene is
 * the headway after its train, less the least. Passengers are counted in sixtieths, which makes a
 * minute of an hourly demand a whole number. */
#ifndef SK_PROBLEMS_TIMETABLE_TIMETABLE_H
#define SK_PROBLEMS_TIMETABLE_TIMETABLE_H

#include "genomes/objective.h"

/* For each stop, an int64_t for each minute: who has come by then. For each stop, an int64_t: the
 * hundredths of a train's passengers who get off. And the first table, summed over the stops. */
enum { SK_TIMETABLE_COME, SK_TIMETABLE_ALIGHTING, SK_TIMETABLE_ALL_COME };
enum {
    SK_TIMETABLE_SPAN, /* the minute of the last departure */
    SK_TIMETABLE_LEAST,
    SK_TIMETABLE_STOPS,
    SK_TIMETABLE_CAPACITY,
    SK_TIMETABLE_PASSENGERS,
    SK_TIMETABLE_WAIT_TO_END /* twice the minutes that all would wait for the last train */
};

/* One who is still waiting after the last train is charged so many minutes more. */
enum { SK_STRANDED_MINUTES = 60 };

/* The departure after one that is not the last. A train that would be too near the last is left
 * out, or else leaves early. */
SK_INLINE uint32_t sk_next_departure(const uint32_t *genes, uint32_t choices, uint32_t least,
                                     uint32_t span, uint32_t now) {
    const uint32_t next = now + least + genes[now / least];
    if (next + least <= span)
        return next;
    return span - now < least + choices ? span : span - least;
}

/* A word for each departure, and then an int64_t for each train and each stop. */
static inline size_t sk_timetable_scratch(uint32_t genes, uint32_t stops) {
    return ((size_t)genes + 1 + stops) * sizeof(int64_t) +
           ((size_t)genes / 2 + 1) * 2 * sizeof(uint32_t);
}

/* Each train meets each stop once the train before has, and once it has been to the stop before. So
 * a team takes a diagonal at a time. Gives twice the minutes that all wait. */
SK_INLINE int64_t sk_run_trains(const sk_objective_args *args, const uint32_t *departures,
                                uint32_t trains, int64_t *aboard, int64_t *boarded, sk_team team) {
    const int64_t *come = (const int64_t *)args->tables[SK_TIMETABLE_COME],
                  *alighting = (const int64_t *)args->tables[SK_TIMETABLE_ALIGHTING];
    const uint32_t stops = (uint32_t)args->parameters[SK_TIMETABLE_STOPS],
                   span = (uint32_t)args->parameters[SK_TIMETABLE_SPAN];
    int64_t spared = 0;
    for (uint32_t diagonal = 0; diagonal + 1 < trains + stops; diagonal++) {
        SK_TEAM_FOR (stop, team, stops) {
            const uint32_t train = diagonal - stop;
            if (train >= trains)
                continue;
            const int64_t on = stop ? aboard[train] : 0, before = train ? boarded[stop] : 0;
            const int64_t staying = on - on * alighting[stop] / 100,
                          waiting = come[(size_t)stop * (span + 1) + departures[train]] - before;
            const int64_t boarding =
                SK_MIN(waiting, args->parameters[SK_TIMETABLE_CAPACITY] - staying);
            aboard[train] = staying + boarding;
            boarded[stop] = before + boarding;
            spared += boarding * (span + SK_STRANDED_MINUTES - departures[train]);
        }
        sk_team_sync(team);
    }
    return args->parameters[SK_TIMETABLE_WAIT_TO_END] +
           2 * (SK_STRANDED_MINUTES * args->parameters[SK_TIMETABLE_PASSENGERS] -
                sk_team_total(team, spared));
}

/* Random headways all give about the same number of trains. So a new timetable is regular, with the
 * headway of its first gene, and crossover does the mixing. */
SK_INLINE void sk_make_regular(uint32_t *genes, uint32_t slots, sk_team team) {
    SK_TEAM_FOR (slot, team, slots - 1)
        genes[slot + 1] = genes[0];
    sk_team_sync(team);
}

/* Lists an item's departures in the team's scratch, and counts them. */
SK_INLINE uint32_t sk_list_departures(const sk_objective_args *args, uint32_t item, sk_team team) {
    const uint32_t span = (uint32_t)args->parameters[SK_TIMETABLE_SPAN],
                   least = (uint32_t)args->parameters[SK_TIMETABLE_LEAST];
    uint32_t *genes = sk_item_genes(args, item), *departures = (uint32_t *)team.scratch, trains = 1;
    if (team.lane == 0) {
        departures[0] = 0;
        for (uint32_t now = 0; now < span; departures[trains++] = now)
            now = sk_next_departure(genes, args->field.choices, least, span, now);
    }
    sk_team_sync(team);
    return sk_team_take_word(team, trains, 0);
}

/* Slots with no train are given the headway that they lie in. Then a change early in the day, which
 * moves all later trains into other slots, leaves their headways much as they were. */
SK_INLINE void sk_write_departures(const sk_objective_args *args, uint32_t item, uint32_t trains,
                                   sk_team team) {
    const uint32_t *departures = (const uint32_t *)team.scratch,
                   least = (uint32_t)args->parameters[SK_TIMETABLE_LEAST];
    uint32_t *genes = sk_item_genes(args, item);
    SK_TEAM_FOR (train, team, trains - 1) {
        const uint32_t now = departures[train], next = departures[train + 1];
        for (uint32_t slot = now / least; slot < next / least; slot++)
            genes[slot] = next - now - least;
    }
}

SK_INLINE void sk_timetable_score_item(const sk_objective_args *args, uint32_t item, sk_team team) {
    if (sk_is_clone(args, item))
        return;
    if (sk_was_created(args, item))
        sk_make_regular(sk_item_genes(args, item), args->field.length, team);
    const uint32_t trains = sk_list_departures(args, item, team);
    sk_write_departures(args, item, trains, team);
    int64_t *aboard = (int64_t *)team.scratch + args->field.length / 2 + 1,
            *boarded = aboard + trains;
    const int64_t waited =
        sk_run_trains(args, (const uint32_t *)team.scratch, trains, aboard, boarded, team);
    sk_set_objective(args, item, 0,
                     (double)waited / (double)(2 * args->parameters[SK_TIMETABLE_PASSENGERS]),
                     team);
    sk_set_objective(args, item, 1, trains, team);
}

/* A step moves one train to the minute between its neighbours that spares the most waiting, were
 * there room for all. Since there may not be, a child takes a random share of the steps, along the
 * day from a random train, and selection is the judge. */
SK_INLINE void sk_timetable_search_item(const sk_objective_args *args, uint32_t item,
                                        sk_team team) {
    if (sk_is_clone(args, item) || sk_was_created(args, item))
        return;
    const int64_t *come = (const int64_t *)args->tables[SK_TIMETABLE_ALL_COME];
    const uint32_t trains = sk_list_departures(args, item, team),
                   least = (uint32_t)args->parameters[SK_TIMETABLE_LEAST],
                   most = least + args->field.choices - 1;
    uint32_t *departures = (uint32_t *)team.scratch;
    sk_random random = sk_batch_random(&args->batch, item, SK_DRAW_SEARCH);
    const uint32_t first = sk_random_below(&random, trains), share = sk_random_below(&random, 8);
    for (uint32_t step = 0; trains > 2 && step < args->local_search >> share; step++) {
        const uint32_t train = 1 + (first + step) % (trains - 2);
        const uint32_t before = departures[train - 1], gap = departures[train + 1] - before;
        const uint32_t shortest = gap > most + least ? gap - most : least;
        sk_bid best = {1, 0};
        SK_TEAM_FOR (extra, team, gap - 2 * shortest + 1) {
            const uint32_t headway = shortest + extra;
            best = sk_better_bid(best, (come[before] - come[before + headway]) * (gap - headway),
                                 before + headway);
        }
        best = sk_team_best(team, best);
        if (team.lane == 0)
            departures[train] = best.number;
        sk_team_sync(team);
    }
    sk_write_departures(args, item, trains, team);
}

#endif
