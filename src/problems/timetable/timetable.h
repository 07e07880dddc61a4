/* A railway's timetable: the passengers' mean wait against the number of train cycles.
 *
 * Minutes count from the first departure, and at each stop from when the first train is there. The
 * day is cut into slots of the least headway, so no two trains leave in one, and a slot's gene is
 * the headway after its train, less the least. Passengers are counted in sixtieths, which makes a
 * minute of an hourly demand a whole number. */
#ifndef SK_PROBLEMS_TIMETABLE_TIMETABLE_H
#define SK_PROBLEMS_TIMETABLE_TIMETABLE_H

#include "genomes/judge.h"

/* For each stop, an int64_t for each minute: who has come by then. For each stop, an int64_t: the
 * hundredths of a train's passengers who get off. */
enum { SK_TIMETABLE_COME, SK_TIMETABLE_ALIGHTING };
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

static inline size_t sk_timetable_scratch(uint32_t genes, uint32_t stops) {
    return ((size_t)genes + 1 + stops) * sizeof(int64_t) +
           ((size_t)genes / 2 + 1) * 2 * sizeof(uint32_t);
}

/* Each train meets each stop once the train before has, and once it has been to the stop before. So
 * a team takes a diagonal at a time. Gives twice the minutes that all wait. */
SK_INLINE int64_t sk_run_trains(const sk_judging *args, const uint32_t *departures, uint32_t trains,
                                int64_t *aboard, int64_t *boarded, sk_team team) {
    const int64_t *come = (const int64_t *)args->tables[SK_TIMETABLE_COME],
                  *alighting = (const int64_t *)args->tables[SK_TIMETABLE_ALIGHTING];
    const uint32_t stops = (uint32_t)args->facts[SK_TIMETABLE_STOPS],
                   span = (uint32_t)args->facts[SK_TIMETABLE_SPAN];
    int64_t spared = 0;
    for (uint32_t diagonal = 0; diagonal + 1 < trains + stops; diagonal++) {
        SK_TEAM_FOR (stop, team, stops) {
            const uint32_t train = diagonal - stop;
            if (train >= trains)
                continue;
            const int64_t on = stop ? aboard[train] : 0, before = train ? boarded[stop] : 0;
            const int64_t staying = on - on * alighting[stop] / 100,
                          waiting = come[(size_t)stop * (span + 1) + departures[train]] - before;
            const int64_t boarding = SK_MIN(waiting, args->facts[SK_TIMETABLE_CAPACITY] - staying);
            aboard[train] = staying + boarding;
            boarded[stop] = before + boarding;
            spared += boarding * (span + SK_STRANDED_MINUTES - departures[train]);
        }
        sk_team_sync(team);
    }
    return args->facts[SK_TIMETABLE_WAIT_TO_END] +
           2 * (SK_STRANDED_MINUTES * args->facts[SK_TIMETABLE_PASSENGERS] -
                sk_team_total(team, spared));
}

/* Slots with no train are given the headway that they lie in. Then a change early in the day, which
 * moves all later trains into other slots, leaves their headways much as they were. */
SK_INLINE void sk_timetable_score_item(const sk_judging *args, uint32_t item, sk_team team) {
    if (sk_is_clone(args, item))
        return;
    const uint32_t slots = args->layout.genes, span = (uint32_t)args->facts[SK_TIMETABLE_SPAN],
                   least = (uint32_t)args->facts[SK_TIMETABLE_LEAST];
    int64_t *aboard = (int64_t *)team.scratch, *boarded = aboard + slots + 1;
    uint32_t *departures = (uint32_t *)(boarded + args->facts[SK_TIMETABLE_STOPS]);
    uint32_t *genes = sk_judged_genes(args, item), trains = 1;
    if (team.lane == 0) {
        departures[0] = 0;
        for (uint32_t now = 0; now < span; departures[trains++] = now)
            now = sk_next_departure(genes, args->layout.choices, least, span, now);
    }
    trains = sk_team_take_word(team, trains, 0);
    sk_team_sync(team);
    SK_TEAM_FOR (train, team, trains - 1) {
        const uint32_t first = departures[train] / least, end = departures[train + 1] / least;
        for (uint32_t slot = first + 1; slot < end; slot++)
            genes[slot] = genes[first];
    }
    const int64_t waited = sk_run_trains(args, departures, trains, aboard, boarded, team);
    sk_award(args, item, 0, (double)waited / (double)(2 * args->facts[SK_TIMETABLE_PASSENGERS]),
             team);
    sk_award(args, item, 1, trains, team);
}

#endif
