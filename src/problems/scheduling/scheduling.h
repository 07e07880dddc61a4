/* Independent tasks on unlike machines: the least makespan. Both kernels need an int64_t of scratch
 * for each machine. */
#ifndef SK_PROBLEMS_SCHEDULING_SCHEDULING_H
#define SK_PROBLEMS_SCHEDULING_SCHEDULING_H

#include "data/fixed.h"
#include "genomes/objective.h"

/* An int64_t for each machine, for each task; and what sk_price_machines() gives. */
enum { SK_SCHEDULING_TIMES, SK_SCHEDULING_PRICES };
enum { SK_SCHEDULING_PLACES, SK_SCHEDULING_GREEDY /* so many of a new deme begin greedily */ };

/* The most machines and tasks that a step looks at. */
enum { SK_MOVE_WINDOW = 512, SK_SWAP_WINDOW = 256 };

SK_INLINE const int64_t *sk_times_of(const sk_objective_args *args, uint32_t task) {
    return (const int64_t *)args->tables[SK_SCHEDULING_TIMES] + (size_t)task * args->field.choices;
}

SK_INLINE int64_t *sk_idle_machines(const sk_objective_args *args, sk_team team) {
    int64_t *loads = (int64_t *)team.scratch;
    SK_TEAM_FOR (machine, team, args->field.choices)
        loads[machine] = 0;
    sk_team_sync(team);
    return loads;
}

SK_INLINE void sk_load_machines(const sk_objective_args *args, const uint32_t *genes,
                                int64_t *loads, sk_team team) {
    SK_TEAM_FOR (quad, team, args->field.quads) {
        const sk_quad machines = sk_quad_of(genes, quad);
        int64_t times[4];
        SK_EACH_OF_QUAD (i)
            times[i] = 4 * quad + i < args->field.length
                           ? sk_times_of(args, 4 * quad + i)[machines.words[i]]
                           : 0;
        SK_EACH_OF_QUAD (i)
            sk_team_add_wide(team, &loads[machines.words[i]], times[i]);
    }
    sk_team_sync(team);
}

/* Its cost is minus its load. */
SK_INLINE sk_bid sk_last_machine(const sk_objective_args *args, const int64_t *loads,
                                 sk_team team) {
    sk_bid last = {1, 0};
    SK_TEAM_FOR (machine, team, args->field.choices)
        last = sk_better_bid(last, -loads[machine], machine);
    return sk_team_best(team, last);
}

SK_INLINE void sk_scheduling_score_item(const sk_objective_args *args, uint32_t item,
                                        sk_team team) {
    if (sk_is_clone(args, item))
        return;
    int64_t *loads = sk_idle_machines(args, team);
    sk_load_machines(args, sk_item_genes(args, item), loads, team);
    const int64_t makespan = -sk_last_machine(args, loads, team).cost;
    sk_set_objective(args, item, 0,
                     sk_unfixed(makespan, (uint32_t)args->parameters[SK_SCHEDULING_PLACES]), team);
}

/* How the search weighs loads. Each machine costs its price times the square of its load above a
 * floor. That is a little below the lower bound: the further, the more waste counts against
 * balance. To finish, only the later of two machines' ends counts. */
typedef struct {
    const double *prices;
    double floor;
    bool finishes;
} sk_weighing;

SK_INLINE double sk_cost_of_adding(const sk_weighing *how, uint32_t machine, int64_t load,
                                   int64_t added) {
    return how->prices[machine] * (double)added * ((double)(2 * load + added) - 2 * how->floor);
}

/* A whole number that sorts as a cost does. */
SK_INLINE int64_t sk_cost_order(double cost) {
    int64_t bits;
    memcpy(&bits, &cost, sizeof bits);
    return bits < 0 ? -(bits & INT64_MAX) : bits;
}

SK_INLINE int64_t sk_pair_cost(const sk_weighing *how, const int64_t *loads, uint32_t a,
                               int64_t to_a, uint32_t b, int64_t to_b) {
    const int64_t of_a = loads[a], of_b = loads[b];
    if (how->finishes || a == b)
        return SK_MAX(of_a + to_a, of_b + to_b) - SK_MAX(of_a, of_b);
    return sk_cost_order(sk_cost_of_adding(how, a, of_a, to_a) +
                         sk_cost_of_adding(how, b, of_b, to_b));
}

/* From a random task on, each goes where it costs least. Loads are set against a floor that rises
 * as the tasks are placed. */
SK_INLINE void sk_scheduling_greedily(const sk_objective_args *args, sk_weighing how,
                                      uint32_t *genes, int64_t *loads, sk_random *random,
                                      sk_team team) {
    const uint32_t tasks = args->field.length, first = sk_random_below(random, tasks);
    const double bound = how.prices[args->field.choices],
                 lag = bound * (double)(4u << sk_random_below(random, 8)) / 32;
    for (uint32_t turn = 0; turn < tasks; turn++) {
        const uint32_t task = (first + turn) % tasks;
        const int64_t *times = sk_times_of(args, task);
        sk_bid best = {INT64_MAX, 0};
        SK_UNROLLED_BY(8) SK_TEAM_FOR (machine, team, args->field.choices) {
            const double end = (double)(loads[machine] + times[machine]), over = end - bound;
            const double crowding = lag + (double)loads[machine] + 64 * SK_MAX(over, 0);
            best = sk_better_bid(
                best, sk_cost_order(how.prices[machine] * (double)times[machine] * crowding),
                machine);
        }
        best = sk_team_best(team, best);
        sk_team_sync(team);
        if (team.lane == 0) {
            genes[task] = best.number;
            loads[best.number] += times[best.number];
        }
        sk_team_sync(team);
    }
}

SK_INLINE uint32_t sk_round_the_end(uint32_t place, uint32_t count) {
    return place < count ? place : place - count;
}

/* The first task from `first` on, round the end, that the machine has; or that one if it has none.
 */
SK_INLINE uint32_t sk_task_on(const uint32_t *genes, uint32_t tasks, uint32_t machine,
                              uint32_t first, sk_team team) {
    SK_TEAM_ROUNDS (turn, team, tasks) {
        const uint32_t task = sk_round_the_end(first + sk_team_within(team, turn, tasks), tasks);
        const uint32_t found = sk_team_vote(team, genes[task] == machine);
        if (found)
            return sk_team_take_word(team, task, sk_team_first(team, found));
    }
    return first;
}

/* Makes a task's best move to another machine or swap with another task, if one gains. */
SK_INLINE void sk_reschedule(const sk_objective_args *args, const sk_weighing *how, uint32_t *genes,
                             int64_t *loads, uint32_t task, sk_random *random, sk_team team) {
    const uint32_t tasks = args->field.length, machines = args->field.choices, from = genes[task];
    const uint32_t first_machine = sk_random_below(random, machines),
                   first_task = sk_random_below(random, tasks);
    const int64_t *times = sk_times_of(args, task), time = times[from];
    sk_bid best = {0, 0};
    SK_TEAM_FOR (turn, team, SK_MIN(machines, (uint32_t)SK_MOVE_WINDOW)) {
        const uint32_t to = sk_round_the_end(first_machine + turn, machines);
        best = sk_better_bid(best, sk_pair_cost(how, loads, from, -time, to, times[to]), to);
    }
    SK_UNROLLED_BY(4) SK_TEAM_FOR (turn, team, SK_MIN(tasks, (uint32_t)SK_SWAP_WINDOW)) {
        const uint32_t other = sk_round_the_end(first_task + turn, tasks), to = genes[other];
        const int64_t *theirs = sk_times_of(args, other);
        best = sk_better_bid(
            best, sk_pair_cost(how, loads, from, theirs[from] - time, to, times[to] - theirs[to]),
            machines + other);
    }
    best = sk_team_best(team, best);
    sk_team_sync(team);
    if (best.cost < 0 && team.lane == 0) {
        const uint32_t other = best.number - machines,
                       to = best.number < machines ? best.number : genes[other];
        if (best.number >= machines) {
            genes[other] = from;
            loads[from] += sk_times_of(args, other)[from];
            loads[to] -= sk_times_of(args, other)[to];
        }
        genes[task] = to;
        loads[from] -= time;
        loads[to] += times[to];
    }
    sk_team_sync(team);
}

/* A step takes a random task, and every other step one of the machine that ends last. */
SK_INLINE void sk_scheduling_search_item(const sk_objective_args *args, uint32_t item,
                                         sk_team team) {
    if (sk_is_clone(args, item))
        return;
    uint32_t *genes = sk_item_genes(args, item);
    int64_t *loads = sk_idle_machines(args, team);
    sk_random random =
        sk_random_for_team(sk_batch_random(&args->batch, item, SK_DRAW_SEARCH), team);
    const double *prices = (const double *)args->tables[SK_SCHEDULING_PRICES];
    const double margin = 1.0 / (4u << sk_random_below(&random, 8));
    sk_weighing how = {prices, prices[args->field.choices] * (1 - margin), false};
    if (sk_was_created(args, item) &&
        sk_batch_slot(&args->batch, item) < args->parameters[SK_SCHEDULING_GREEDY])
        sk_scheduling_greedily(args, how, genes, loads, &random, team);
    else
        sk_load_machines(args, genes, loads, team);
    for (uint32_t step = 0; step < args->local_search; step++) {
        uint32_t task = sk_random_below(&random, args->field.length);
        how.finishes = step >= args->local_search - args->local_search / 4;
        if (step % 2 || how.finishes)
            task = sk_task_on(genes, args->field.length, sk_last_machine(args, loads, team).number,
                              task, team);
        sk_reschedule(args, &how, genes, loads, task, &random, team);
    }
}

#endif
