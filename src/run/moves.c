#include "run/moves.h"

#include "run/state.h"

#include <stdlib.h>

sk_status sk_moves_open(sk_moves *self, sk_plan *plan, double cost, sk_error *err) {
    const uint32_t ranks = plan->placement.ranks;
    if (!plan->islands.dynamic || ranks == 1 || ranks == plan->islands.demes)
        return SK_OK;
    SK_TRY(sk_balancer_open(&self->balancer, &plan->placement, &plan->arena, err));
    self->balancer.cost = cost;
    self->plan = plan;
    return SK_OK;
}

static uint32_t review(void *context, const sk_vote_report *report) {
    sk_moves *self = context;
    for (uint32_t rank = 0; rank < self->plan->placement.ranks; rank++) {
        const sk_rank_load load = sk_statistics_load(self->plan, report, rank);
        self->balancer.window[rank].seconds += load.seconds;
        self->balancer.window[rank].work += load.work;
    }
    sk_balancer_review(&self->balancer);
    return self->balancer.is_due ? SK_STOP_PAUSE : 0;
}

sk_vote_reviewer sk_moves_reviewer(sk_moves *self) {
    return (sk_vote_reviewer){self, self->plan ? review : NULL};
}

void sk_moves_put(const sk_moves *self, sk_values *values) {
    if (self->past_count)
        sk_values_put_array(values, "islands",
                            &(sk_array){"moves", SK_U32, self->past_count,
                                        sizeof(sk_past_move) / sizeof(uint32_t), self->past});
}

void sk_moves_close(sk_moves *self) {
    free(self->past);
    sk_arena_free(&self->demes);
    sk_arena_free(&self->routes);
}

/* One set of moves, as one rank makes them. */
typedef struct {
    sk_run_state *run;
    sk_move *moves;
    uint32_t count;
    int32_t *gains;           /* for each rank, the demes that it takes, less those that it gives */
    sk_deme *copies;          /* of its demes, and then room for those that it takes */
    uint32_t copied;          /* of those, the ones that are filled */
    uint64_t host_copy_bytes; /* of all its host's ranks */
    bool *has_room;           /* for each rank */
} mover;

static bool is_involved(const mover *self) { return self->gains[self->run->comm->rank] != 0; }

static sk_status prepare(mover *self, sk_arena *arena, sk_error *err) {
    const sk_run_state *run = self->run;
    const sk_rank_info *infos = run->rank_context.rank_infos;
    self->gains = SK_TRY_NEW(arena, int32_t, run->comm->size, err);
    self->has_room = SK_TRY_NEW(arena, bool, run->comm->size, err);
    for (uint32_t i = 0; i < self->count; i++) {
        self->gains[self->moves[i].from]--;
        self->gains[self->moves[i].to]++;
    }
    for (uint32_t rank = 0; rank < run->comm->size; rank++)
        if (self->gains[rank] && sk_same_host(&infos[rank], &infos[run->comm->rank]))
            self->host_copy_bytes +=
                sk_state_bytes(&run->deme.state) *
                (run->plan.placement.counts[rank] + (uint32_t)SK_MAX(self->gains[rank], 0));
    return SK_OK;
}

static bool host_has_room(const mover *self, sk_memory_need need) {
    return self->host_copy_bytes <= sk_room_for_copies(need);
}

static sk_status make_room_for_copies(mover *self, sk_arena *arena, sk_error *err) {
    const sk_run_state *run = self->run;
    if (!is_involved(self))
        return SK_OK;
    const uint32_t count =
        run->local_demes.routes.locals + (uint32_t)SK_MAX(self->gains[run->comm->rank], 0);
    if (!host_has_room(self, run->memory))
        return SK_NO_MEMORY(err);
    self->copies = SK_TRY_NEW(arena, sk_deme, count, err);
    for (uint32_t i = 0; i < count; i++)
        SK_TRY(sk_deme_new(&self->copies[i], &run->local_demes, arena, err));
    return SK_OK;
}

static sk_status leave_engine(mover *self, sk_error *err) {
    sk_run_state *run = self->run;
    const sk_routes *routes = &run->local_demes.routes;
    for (; self->copied < routes->locals; self->copied++)
        sk_deme_export(&self->copies[self->copied], &run->local_demes, routes->demes[self->copied],
                       run->generations);
    sk_evaluator_release(run->plan.evaluator);
    SK_TRY(sk_engine_status(run->rank_context.engine, err));
    return sk_run_renew_engine(run, err);
}

/* Collective: whether every rank has room for the plan's placement. One that has not is offered at
 * most half as many demes from now on. */
static bool all_have_room(mover *self) {
    sk_run_state *run = self->run;
    sk_memory_need need = run->memory;
    const bool fits = !is_involved(self) ||
                      (sk_run_check_memory(run, &run->plan, &need, &(sk_error){""}) == SK_OK &&
                       host_has_room(self, need));
    const bool has_room = self->gains[run->comm->rank] <= 0 ||
                          (fits && sk_plan_can_hold(&run->plan, run->comm->rank));
    sk_comm_gather_all(run->comm, &has_room, self->has_room, sizeof has_room);
    bool all = true;
    for (uint32_t rank = 0; rank < run->comm->size; rank++)
        if (!self->has_room[rank]) {
            run->moves.balancer.most[rank] =
                run->plan.placement.counts[rank] - SK_DIVIDE_UP((uint32_t)self->gains[rank], 2);
            all = false;
        }
    if (all)
        run->memory = need;
    return all;
}

static void send_demes(mover *self) {
    const sk_comm *comm = self->run->comm;
    for (const sk_move *move = self->moves; move < self->moves + self->count; move++) {
        sk_deme *deme = self->copies;
        if (move->from == comm->rank)
            while (deme->number != move->deme)
                deme++;
        else if (move->to == comm->rank)
            deme += self->copied++;
        else
            continue;
        sk_deme_send(deme, comm, move->from, move->to);
    }
}

static sk_status settle(const mover *self, sk_error *err) {
    sk_run_state *run = self->run;
    const sk_plan *plan = &run->plan;
    const uint32_t rank = run->comm->rank;
    sk_arena *arena = is_involved(self) ? &run->moves.demes : &run->moves.routes;
    sk_arena_free(arena);
    if (!is_involved(self))
        return sk_routes_make(&run->local_demes.routes, arena, &plan->topology, &plan->placement,
                              rank, err);
    SK_TRY(sk_local_demes_reopen(&run->local_demes, rank, run->rank_context.engine, arena, err));
    for (uint32_t i = 0; i < self->copied; i++)
        if (plan->placement.rank_of[self->copies[i].number] == rank)
            sk_deme_import(&self->copies[i], &run->local_demes);
    return sk_engine_status(run->rank_context.engine, err);
}

/* Collective, with an agreed status. For want of memory it makes no move, and sets the count to 0.
 */
static sk_status make_moves(mover *self, sk_error *err) {
    sk_run_state *run = self->run;
    sk_placement *placement = &run->plan.placement;
    SK_SCOPED(sk_arena) arena = {0};
    if (sk_comm_any(run->comm, prepare(self, &arena, err) != SK_OK ||
                                   make_room_for_copies(self, &arena, err) != SK_OK)) {
        self->count = 0;
        return SK_OK;
    }
    SK_TRY(sk_comm_agree(run->comm, is_involved(self) ? leave_engine(self, err) : SK_OK, err));
    sk_placement_move(placement, &run->plan.topology, self->moves, self->count);
    if (!all_have_room(self)) {
        sk_placement_undo(placement, &run->plan.topology, self->moves, self->count);
        self->count = 0;
    }
    send_demes(self);
    return sk_comm_agree(run->comm, settle(self, err), err);
}

static sk_status remember(sk_run_state *run, uint32_t count, double seconds, sk_error *err) {
    sk_moves *self = &run->moves;
    const sk_move *moves = self->balancer.moves;
    const char *host = run->rank_context.rank_infos[moves->from].host;
    if (count == 0) {
        sk_note(run->listener, "rank %u on %s is slow, but there is no memory to move its demes",
                moves->from, host);
        return SK_OK;
    }
    self->past = SK_TRY_ALLOC(
        realloc(self->past, ((size_t)self->past_count + count) * sizeof *self->past), err);
    for (uint32_t i = 0; i < count; i++)
        self->past[self->past_count++] = (sk_past_move){run->generations, moves[i]};
    sk_note(run->listener,
            "rank %u on %s was the slowest; moved %u deme%s at generation %u, in %.2g s",
            moves->from, host, count, sk_plural(count), run->generations, seconds);
    return SK_OK;
}

sk_status sk_run_balance(sk_run_state *run, sk_error *err) {
    if (!run->moves.plan)
        return SK_OK;
    sk_balancer *balancer = &run->moves.balancer;
    /* So near the time limit, they could not pay, and might overrun it. */
    if (balancer->is_due &&
        sk_now() + 10 * balancer->cost > run->clocks.origin + run->plan.stop.time)
        sk_balancer_restart(balancer);
    mover self = {run, balancer->moves, .count = balancer->is_due ? balancer->count : 0};
    sk_comm_broadcast(run->comm, &self.count, sizeof self.count);
    if (self.count == 0)
        return SK_OK;
    sk_comm_broadcast(run->comm, self.moves, self.count * sizeof *self.moves);
    const double start = sk_now();
    SK_TRY(make_moves(&self, err));
    sk_balancer_restart(balancer);
    balancer->cost = sk_now() - start;
    run->clocks.evolve += balancer->cost;
    sk_timeline_add(run->local_demes.timeline,
                    (sk_span){start, start + balancer->cost, SK_SEVERAL_DEMES, run->generations,
                              .kind = SK_SPAN_MOVE});
    return sk_comm_agree(
        run->comm, run->comm->rank == 0 ? remember(run, self.count, balancer->cost, err) : SK_OK,
        err);
}
