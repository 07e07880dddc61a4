#include "run/plan.h"

#include "comm/mailbox.h"
#include "record/migrations/migrations.h"
#include "run/rank_context.h"
#include "run/time_limit.h"

/* Kernels number a rank's individuals in 32 bits. */
enum { MOST_ON_A_RANK = 1 << 30 };

typedef struct {
    uint64_t seed;
    sk_node *problem, *genome, *selection, *islands, *stop, *checkpoint;
    uint32_t backend, math;
    sk_evaluator_settings scoring;
} sections;

static const char *const backends[] = {"auto", "cpu", "cuda", NULL};
static const char *const maths[] = {"exact", "fast", NULL};

static const sk_key job_keys[] = {
    {SK_KEY(sections, seed) SK_KEY_SEED, "1"},
    {SK_KEY(sections, problem) SK_KEY_SECTION},
    {SK_KEY(sections, genome) SK_KEY_SECTION, "{}"},
    {SK_KEY(sections, selection) SK_KEY_SECTION, "{}"},
    {SK_KEY(sections, islands) SK_KEY_SECTION, "{}"},
    {SK_KEY(sections, stop) SK_KEY_SECTION, "{generations: 100}"},
    {SK_KEY(sections, checkpoint) SK_KEY_SECTION},
    {SK_KEY(sections, backend) SK_KEY_CHOICE, "auto", .choices = backends},
    {SK_KEY(sections, math) SK_KEY_CHOICE, "exact", .choices = maths},
    SK_EVALUATOR_KEYS(sections),
    {0}};

static const sk_key stop_keys[] = {
    {SK_KEY(sk_stop, generations) SK_KEY_COUNT, NULL, 1, SK_MAX_GENERATIONS},
    {SK_KEY(sk_stop, evaluations) SK_KEY_NUMBER, NULL, 1, 1e18},
    {SK_KEY(sk_stop, target) SK_KEY_NUMBER, NULL, -HUGE_VAL, HUGE_VAL},
    {SK_KEY(sk_stop, time) SK_KEY_DURATION},
    {SK_KEY(sk_stop, stalled) SK_KEY_DURATION},
    {SK_KEY(sk_stop, stagnation) SK_KEY_COUNT, NULL, 1, SK_MAX_GENERATIONS},
    {0}};

static const sk_key checkpoint_keys[] = {
    {SK_KEY(sk_checkpoint_settings, every) SK_KEY_DURATION},
    {SK_KEY(sk_checkpoint_settings, populations) SK_KEY_FLAG},
    {SK_KEY(sk_checkpoint_settings, files) SK_KEY_COUNT, NULL, 0, 4096},
    {0}};

static sk_status read_checkpoint(sk_job *job, sk_node *section, sk_checkpoint_settings *settings,
                                 sk_error *err) {
    *settings = (sk_checkpoint_settings){.populations = true, .files = SK_FILES_BY_SIZE};
    if (section)
        SK_TRY(sk_job_read(job, section, checkpoint_keys, settings, err));
    if (!settings->populations && settings->files > 0 && settings->files != SK_FILES_BY_SIZE)
        return SK_NODE_FAIL(section, err,
                            "has `files` for the populations, but `populations: false` saves none; "
                            "remove one of the two");
    return SK_OK;
}

/* stop.stalled is no limit on a run that goes well, so a job with no other gets the usual ones. */
static sk_node *take_lone_stalled(sk_job *job) {
    sk_node *stop = sk_job_find(job, "stop"), *stalled = sk_job_find(job, "stop.stalled");
    if (!stalled || stop->count > 1)
        return NULL;
    sk_node_detach(stalled);
    sk_node_detach(stop);
    return stalled;
}

sk_status sk_plan_configure(sk_plan *plan, sk_error *err) {
    sk_job *job = &plan->job;
    sections given = {0};
    sk_node *stalled = take_lone_stalled(job);
    const sk_node *stop = sk_job_find(job, "stop");
    const bool limited = stop && stop->kind != SK_NODE_NULL;
    SK_TRY(sk_job_read(job, job->root, job_keys, &given, err));
    if (!given.problem)
        return SK_NODE_FAIL(job->root, err, "the job has no problem; add one, such as `%s`",
                            sk_example_problem);
    plan->seed = given.seed;
    plan->scoring = (sk_scoring_plan){job, .settings = given.scoring, .seed = given.seed,
                                      .backend = given.backend};
    SK_TRY(sk_evaluator_settings_read(&plan->scoring.settings, job, err));
    SK_TRY(sk_configure_problem(job, given.problem, plan->seed, &plan->problem, err));
    const sk_method_type *method = NULL;
    SK_TRY(sk_choose_method(job, given.selection, plan->problem, &method, err));
    if (method->suggest)
        SK_TRY(method->suggest(method, job, err));
    if (plan->problem->type->stop && !limited) {
        SK_TRY(sk_job_fill(job, job->root, "stop", plan->problem->type->stop, err));
        given.stop = sk_job_find(job, "stop");
    }
    SK_TRY(sk_configure_genome(job, given.genome, plan->problem->type, &plan->genome, err));
    plan->genome->signature = &plan->problem->signature;
    SK_TRY(sk_islands_configure(&plan->islands, job, given.islands, err));
    if (stalled)
        sk_node_put(given.stop, "stalled", stalled);
    plan->stop = (sk_stop){SK_MAX_GENERATIONS, -HUGE_VAL, HUGE_VAL, .evaluations = HUGE_VAL};
    SK_TRY(sk_job_read(job, given.stop, stop_keys, &plan->stop, err));
    SK_TRY(plan->problem->type->family->configure(plan->problem, plan->genome, job,
                                                  plan->stop.target > -HUGE_VAL, err));
    if (plan->stop.target > -HUGE_VAL)
        plan->stop.target = sk_user_fitness(plan->problem, plan->stop.target);
    if (!given.stop->first)
        return SK_NODE_FAIL(given.stop, err, "needs generations, evaluations, target or time");
    SK_TRY(method->configure(method, job, given.selection, plan->genome, plan->islands.size,
                             plan->islands.traffic, &plan->method, err));
    return read_checkpoint(job, given.checkpoint, &plan->checkpoint, err);
}

sk_status sk_plan_read(sk_plan *plan, const char *name, const char *text, sk_error *err) {
    plan->text = text;
    SK_TRY(sk_job_from_text(&plan->job, &plan->arena, name, text, err));
    return sk_plan_configure(plan, err);
}

bool sk_plan_can_hold(const sk_plan *plan, uint32_t rank) {
    return (uint64_t)plan->placement.counts[rank] * plan->islands.size <= MOST_ON_A_RANK;
}

sk_status sk_plan_place(sk_plan *plan, uint32_t ranks, const double *weights, sk_error *err) {
    SK_TRY(sk_place(&plan->placement, &plan->arena, &plan->topology,
                    (sk_sharing){ranks, weights, plan->islands.scattered}, err));
    for (uint32_t rank = 0; rank < ranks; rank++)
        if (!sk_plan_can_hold(plan, rank))
            return SK_FAIL(err, SK_BAD_INPUT,
                           "a rank can hold %d individuals; use more ranks, or lower islands.size",
                           MOST_ON_A_RANK);
    return SK_OK;
}

/* Any other job is about to be refused, and should not be given keys that it does not know. */
static bool has_same_types(const sk_job *job, const sk_stored_job *stored) {
    const sk_node *problem = sk_job_find(job, "problem.type"),
                  *genome = sk_job_find(job, "genome.type");
    return sk_job_find(job, "problem") &&
           (!problem || strcmp(problem->text, stored->problem->name) == 0) &&
           sk_job_says(&stored->job, "genome.type",
                       genome && *genome->text ? genome->text : stored->problem->default_genome);
}

/* Where the job leaves out a key whose default depends on the release, the hardware or `stop`, it
 * gets the stored job's. */
static sk_status inherit(sk_job *job, const sk_stored_job *stored, sk_error *err) {
    const sk_resume_rules *rules = stored->problem->resume_rules;
    const sk_job *old = &stored->job;
    if (rules && rules->inherits_genome && sk_job_says(job, "problem.type", stored->problem->name))
        SK_TRY(sk_job_inherit_key(job, old, "genome.type", err));
    if (!has_same_types(job, stored))
        return SK_OK;
    if (rules && rules->inherit)
        SK_TRY(rules->inherit(job, old, err));
    SK_TRY(sk_inherit_lowered_defaults(job, old, err));
    SK_TRY(sk_evaluator_settings_inherit(job, old, err));
    return sk_inherit_migrated_keys(job, old, err);
}

/* It travels to the other ranks with the inputs, but is no part of their fingerprint. */
static void add_resolved_job(sk_plan *plan, const char *text) {
    sk_arrays_add(&plan->inputs, "job", SK_U8, strlen(text) + 1, 0, (char *)text);
    sk_arrays_unhash_last(&plan->inputs);
}

/* Rank 0's part. The resolved job joins the inputs, to travel with them. */
static sk_status load(sk_plan *plan, const sk_job_request *request, uint32_t ranks,
                      const sk_listener *listener, sk_error *err) {
    SK_TRY(request->complete ? sk_job_from_text(&plan->job, &plan->arena, "fit", "{}", err)
                             : sk_job_from_file(&plan->job, &plan->arena, request->path, err));
    plan->job.pipes = &plan->pipes;
    plan->job.unsaved = request->unsaved;
    for (uint32_t i = 0; i < request->setting_count; i++)
        SK_TRY(sk_job_set(&plan->job, request->settings[i], err));
    if (request->stored)
        SK_TRY(inherit(&plan->job, request->stored, err));
    double most_cases = HUGE_VAL;
    if (request->complete)
        SK_TRY(request->complete(&plan->job, request->stored ? &request->stored->job : NULL, ranks,
                                 request->threads ? request->threads : sk_lone_threads(),
                                 &most_cases, err));
    SK_TRY(sk_plan_configure(plan, err));
    SK_TRY(sk_islands_load(&plan->islands, &plan->job, &plan->inputs, listener, err));
    if (plan->problem->type->load)
        SK_TRY(
            plan->problem->type->load(plan->problem, &plan->arena, &plan->inputs, listener, err));
    if (plan->problem->type->settle)
        SK_TRY(plan->problem->type->settle(plan->problem, &plan->job, &plan->inputs,
                                           request->stored ? 0 : most_cases, listener, err));
    SK_TRY(sk_job_text(&plan->job, &plan->text, err));
    add_resolved_job(plan, plan->text);
    return SK_OK;
}

static sk_status make_evaluator(sk_plan *plan, uint32_t ranks, sk_error *err) {
    const sk_problem *problem = plan->problem;
    sk_scoring_plan *scoring = &plan->scoring;
    scoring->inputs = &plan->inputs;
    scoring->genome = plan->genome;
    scoring->subproblems = sk_subproblem_count(problem);
    sk_cases *cases = SK_TRY_NEW(&plan->arena, sk_cases, scoring->subproblems, err);
    for (uint32_t i = 0; i < scoring->subproblems; i++)
        cases[i] = sk_subproblem_at(problem, i)->cases;
    scoring->cases = cases;
    scoring->ranks = plan->ranks = ranks;
    scoring->demes = plan->islands.demes;
    scoring->size = plan->islands.size;
    scoring->interval = plan->islands.interval;
    scoring->born = plan->method->born;
    scoring->target = plan->stop.target;
    scoring->leaders = SK_MIN(ranks, scoring->demes);
    scoring->most_parts = 1;
    scoring->prefers_cpu = SK_DIVIDE_UP(scoring->demes, ranks) <= plan->method->serial_demes;
    SK_TRY(sk_evaluator_settings_check(&scoring->settings, &plan->job, plan->genome,
                                       sk_largest_cases(scoring), err));
    plan->evaluator =
        (problem->type->make_evaluator ? problem->type->make_evaluator
                                       : problem->type->family->make_evaluator)(problem, scoring);
    if (scoring->prefers_cpu && scoring->backend == SK_BACKEND_AUTO)
        scoring->backend = SK_BACKEND_CPU;
    return plan->evaluator ? SK_OK : SK_NO_MEMORY(err);
}

static sk_status share_out(sk_plan *plan, sk_error *err) {
    const uint32_t ranks = plan->ranks, leaders = plan->scoring.leaders;
    double *weights = NULL;
    if (leaders == ranks)
        SK_TRY(sk_islands_weigh(&plan->islands, ranks, &plan->arena, &weights, err));
    return sk_plan_place(plan, leaders, weights, err);
}

/* A run ends with the last whole generation that the limit allows. */
static sk_status limit_evaluations(sk_plan *plan, sk_error *err) {
    sk_stop *stop = &plan->stop;
    const double first = (double)sk_plan_evaluations(plan, 1);
    if (stop->evaluations < first)
        return SK_NODE_FAIL(sk_job_find(&plan->job, "stop.evaluations"), err,
                            "the first generation alone takes %.0f; raise this, or lower "
                            "islands.size or islands.demes",
                            first);
    const double allowed =
        1 + floor((stop->evaluations - first) / ((double)plan->islands.demes * plan->method->born));
    if (allowed < stop->generations)
        stop->generations = (uint32_t)allowed;
    else
        stop->evaluations = HUGE_VAL;
    return SK_OK;
}

static sk_status bind(sk_plan *plan, bool configured, uint32_t ranks, sk_error *err) {
    if (!configured)
        SK_TRY(
            sk_plan_read(plan, "the resolved job", sk_arrays_get(&plan->inputs, "job")->data, err));
    sk_islands *islands = &plan->islands;
    SK_TRY(plan->problem->type->bind(plan->problem, &plan->arena, &plan->inputs, err));
    SK_TRY(plan->problem->type->family->bind_genome(plan->problem, plan->genome, islands->demes,
                                                    islands->size, &plan->arena, err));
    if (plan->method->type->bind)
        SK_TRY(plan->method->type->bind(plan->method, plan->genome, &plan->arena, err));
    SK_TRY(sk_islands_connect(islands, &plan->inputs, plan->seed,
                              sk_subproblem_count(plan->problem), &plan->arena, &plan->topology,
                              err));
    SK_TRY(make_evaluator(plan, ranks, err));
    SK_TRY(share_out(plan, err));
    SK_TRY(limit_evaluations(plan, err));
    if (plan->topology.edge_count)
        plan->donation_bytes = plan->method->type->donation_bytes(plan->method, plan->genome);
    if (plan->donation_bytes > SK_MAX_DONATION_BYTES)
        return SK_FAIL(err, SK_BAD_INPUT, "a donation would be %s; lower islands.migrants",
                       sk_label_bytes(plan->donation_bytes).text);
    plan->deme_work = (plan->scoring.cost + plan->method->cost) * islands->size;
    plan->schedule = sk_schedule_make(islands->interval, plan->stop.generations,
                                      plan->deme_work * islands->demes);
    if (plan->scoring.period)
        plan->schedule.period = plan->scoring.period;
    return SK_OK;
}

/* Collective: if rank 0 lowers defaults, all bind the plan again, to the same inputs. A job that is
 * completed has been sized for its time, and so has one that is stored. */
static sk_status suit_time(sk_plan *plan, const sk_comm *comm, const sk_job_request *request,
                           const sk_listener *listener, sk_error *err) {
    const char *text = NULL;
    sk_status status = SK_OK;
    if (comm->rank == 0 && !request->complete && !request->stored)
        status = sk_lower_defaults_for_time(plan, request->threads, listener, &text, err);
    SK_TRY(sk_comm_agree(comm, status, err));
    size_t bytes = text ? strlen(text) + 1 : 0;
    sk_comm_broadcast(comm, &bytes, sizeof bytes);
    if (bytes == 0)
        return SK_OK;
    char *own = text ? (char *)text : SK_NEW(&plan->arena, char, bytes);
    SK_TRY(sk_comm_agree(comm, own ? SK_OK : SK_NO_MEMORY(err), err));
    sk_comm_broadcast(comm, own, bytes);
    plan->inputs.count--; /* the resolved job is the last */
    add_resolved_job(plan, own);
    const sk_job given = plan->job;
    status = bind(plan, false, plan->ranks, err);
    memcpy(plan->job.files, given.files, sizeof given.files);
    plan->job.file_count = given.file_count;
    plan->job.unsaved = given.unsaved;
    return sk_comm_agree(comm, status, err);
}

sk_status sk_plan_make(sk_plan *plan, const sk_comm *comm, const sk_job_request *request,
                       uint32_t ranks, const sk_listener *listener, sk_error *err) {
    *plan = (sk_plan){0};
    const bool root = comm->rank == 0;
    const sk_status loaded = root ? load(plan, request, ranks, listener, err) : SK_OK;
    sk_pipes_close(&plan->pipes);
    SK_TRY(sk_comm_agree(comm, loaded, err));
    SK_TRY(sk_comm_share(comm, &plan->arena, &plan->inputs, &plan->host_copy, err));
    SK_TRY(sk_comm_agree(comm, bind(plan, root, ranks, err), err));
    return plan->stop.time < HUGE_VAL ? suit_time(plan, comm, request, listener, err) : SK_OK;
}

void sk_plan_free(sk_plan *plan) {
    sk_host_copy_free(&plan->host_copy);
    sk_arena_free(&plan->arena);
}
