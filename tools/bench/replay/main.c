/*     skerry-replay TOPOLOGY SCRIPT History buffer
 *
 * Prints a line for each rank: its seconds in all, computing, and recording. */
#include "tools/bench/replay/replay.h"

#include "run/history.h"

#include <stdio.h>
#include <time.h>

/* The first rank to start makes this, and all share it. */
static struct {
    bool made;
    sk_status status;
    sk_error error;
    sk_script script;
    double *costs;
    sk_problem problem;
    sk_problem_type type;
    sk_plan plan;
    sk_method method;
    sk_history history;
    double writing;    /* the seconds that writing the record has taken */
    double written_at; /* when it will end */
} world;

static sk_status read_script(FILE *file, sk_error *err) {
    const sk_script *script = &world.script;
    if (!file || fread(&world.script, sizeof *script, 1, file) != 1)
        return SK_FAIL(err, SK_BAD_INPUT, "cannot read the script");
    const size_t count = (size_t)(script->demes * script->generations);
    world.costs = SK_TRY_NEW(&world.plan.arena, double, count, err);
    if (fread(world.costs, sizeof *world.costs, count, file) != count)
        return SK_FAIL(err, SK_BAD_INPUT, "the script is cut short");
    return SK_OK;
}

static sk_status make_world(char **words, uint32_t ranks, sk_error *err) {
    const sk_script *script = &world.script;
    sk_plan *plan = &world.plan;
    FILE *file = fopen(words[2], "rb");
    const sk_status status = read_script(file, err);
    if (file)
        fclose(file);
    SK_TRY(status);
    sk_pattern pattern = {SK_NO_EDGES, (uint32_t)script->demes, (uint32_t)script->columns,
                          (uint64_t)script->seed};
    if (!sk_shape_named(words[1], &pattern.shape))
        return SK_FAIL(err, SK_BAD_INPUT, "the topology must have a name, and %s is none",
                       words[1]);
    plan->problem = &world.problem;
    plan->method = &world.method;
    world.problem.type = &world.type;
    plan->islands.demes = pattern.demes;
    plan->scoring.subproblems = 1;
    plan->stop =
        (sk_stop){(uint32_t)script->generations, -HUGE_VAL, HUGE_VAL, .evaluations = HUGE_VAL};
    plan->schedule = sk_schedule_make((uint32_t)script->interval, plan->stop.generations,
                                      script->deme_work * script->demes);
    SK_TRY(sk_topology_make(&plan->topology, &plan->arena, pattern, err));
    plan->donation_bytes = plan->topology.edge_count ? (size_t)script->donation_bytes : 0;
    SK_TRY(sk_place(&plan->placement, &plan->arena, &plan->topology,
                    (sk_sharing){ranks, NULL, script->scattered > 0}, err));
    FILE *history_buffer = fopen(words[3], "w+b");
    if (!history_buffer)
        return SK_FAIL(err, SK_FAILED, "cannot write %s", words[3]);
    return sk_history_open(&world.history, plan, history_buffer, NULL, &plan->arena, err);
}

/* Of the real processor, which other programs' turns do not add to. The brackets keep SMPI's macro
 * out. */
static double seconds_on(clockid_t clock) {
    struct timespec time;
    (clock_gettime)(clock, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* The thread that writes the record has a simulated core of its own. Rank 0 waits for it whenever
 * it is behind by more than its ring holds. */
static void wait_for_writer(const sk_rowfile *file, double seconds) {
    world.writing += seconds;
    world.written_at = SK_MAX(world.written_at, MPI_Wtime()) + seconds;
    const double ring = world.writing / (double)SK_MAX(file->written, 1) * file->room;
    sk_spend(SK_MAX(world.written_at - ring - MPI_Wtime(), 0));
}

/* Rank 0 really records, and is charged the time that this machine takes over it. */
static sk_status take(void *context, uint32_t last, const sk_vote_report *report, sk_error *err) {
    sk_history *history = context;
    sk_rowfile *file = &history->history_buffer.file;
    clockid_t writer;
    if (pthread_getcpuclockid(file->thread, &writer))
        return SK_FAIL(err, SK_FAILED, "cannot time the writing of the record");
    const double start = seconds_on(CLOCK_THREAD_CPUTIME_ID), writer_start = seconds_on(writer);
    SK_TRY(sk_history_take(history, last, report, err));
    sk_spend(seconds_on(CLOCK_THREAD_CPUTIME_ID) - start);
    if (sk_rowfile_settle(file))
        return SK_FAIL(err, SK_FAILED, "cannot write the record");
    wait_for_writer(file, seconds_on(writer) - writer_start);
    const uint32_t demes = world.plan.islands.demes;
    if (history->progress.gp_ops != (double)demes * last)
        return SK_FAIL(err, SK_FAILED, "the totals are wrong at generation %u", last);
    for (uint32_t deme = 0; sk_history_keeps(demes, last) && deme < demes; deme++)
        if (history->row[deme].best != deme || history->row[deme].mean != last)
            return SK_FAIL(err, SK_FAILED, "deme %u has the wrong report at generation %u", deme,
                           last);
    return SK_OK;
}

static void idle(double seconds) {
    (void)seconds;
    sk_spend(world.script.poll);
}

static sk_status play(const sk_comm *comm, sk_arena *arena, sk_error *err) {
    sk_players players = {&world.script, world.costs, .plan = &world.plan};
    sk_scheduler scheduler = {.comm = comm,
                              .placement = &world.plan.placement,
                              .routes = &players.routes,
                              .schedule = world.plan.schedule,
                              .naive = world.script.naive > 0,
                              .sink = {&world.history, take},
                              .clock = MPI_Wtime,
                              .pause = idle,
                              .timeline = SK_NEW(arena, sk_timeline, 1),
                              .channels = &players.channels};
    const sk_status status = sk_players_open(&players, comm->rank, arena, &scheduler.demes, err);
    SK_TRY(sk_comm_agree(comm, scheduler.timeline ? status : SK_NO_MEMORY(err), err));
    const double start = MPI_Wtime();
    uint32_t generations, stop;
    SK_TRY(sk_scheduler_run(&scheduler, &generations, &stop, err));
    printf("%.9f %.9f %.9f\n", MPI_Wtime() - start, players.busy,
           scheduler.timeline ? scheduler.timeline->seconds[SK_SPAN_COLLECT] : 0);
    return SK_OK;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    sk_comm comm = sk_comm_of(MPI_COMM_WORLD);
    if (!world.made)
        world.status = argc == 4 ? make_world(argv, comm.size, &world.error)
                                 : SK_FAIL(&world.error, SK_BAD_INPUT, "use skerry-simulate");
    world.made = true;
    sk_arena arena = {0};
    sk_error err = world.error;
    const sk_status status = world.status == SK_OK ? play(&comm, &arena, &err) : world.status;
    if (status != SK_OK && comm.rank == 0)
        fprintf(stderr, "skerry-replay: %s\n", err.message);
    if (comm.rank == 0)
        sk_history_buffer_close(&world.history.history_buffer);
    sk_arena_free(&arena);
    sk_comm_stop(&comm);
    return (int)status;
}
