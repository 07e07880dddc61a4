/* skerry check. What it adds to a resolved job is comments, so that its output is a job. */
#include "cli/cli.h"
#include "comm/launcher.h"
#include "islands/distances.h"
#include "problems/regression/fit.h"
#include "run/local_demes.h"
#include "run/save/sizes.h"

static void print_transfers(const sk_plan *plan) {
    const sk_topology *topology = &plan->topology;
    uint32_t donors = 0;
    for (uint32_t deme = 0; deme < topology->demes; deme++)
        donors = SK_MAX(donors, sk_neighbour_count(&topology->in, deme));
    if (plan->donation_bytes == 0) {
        printf("# transfers: none\n");
        return;
    }
    const uint32_t cap = plan->method->most_arrivals;
    const uint32_t offered = SK_ARRIVALS(plan->islands.traffic, donors, UINT32_MAX);
    printf("# transfers: %u one-way edges, %u between ranks; a donation is %s\n",
           topology->edge_count, plan->placement.crossing,
           sk_label_bytes(plan->donation_bytes).text);
    if (cap < UINT32_MAX)
        printf("# arrivals: a deme is offered up to %u an epoch, and the cap is %u\n", offered,
               cap);
}

static sk_status print_mixing(const sk_plan *plan, sk_error *err) {
    sk_distances from_first;
    SK_TRY(sk_distances_from(&plan->topology, 0, &from_first, err));
    const uint64_t generations = (uint64_t)from_first.diameter * plan->islands.interval;
    if (plan->donation_bytes && generations)
        printf("# mixing: what deme 0 finds can reach %u other deme%s in %llu generation%s\n",
               (uint32_t)from_first.paths, sk_plural(from_first.paths),
               (unsigned long long)generations, sk_plural(generations));
    return SK_OK;
}

static sk_status print_rank(const sk_plan *plan, uint32_t rank, sk_error *err) {
    sk_memory_estimate estimate;
    SK_TRY(sk_local_demes_measure(plan, rank, &estimate, err));
    const uint32_t leaders = plan->placement.ranks,
                   count = rank < leaders ? plan->placement.counts[rank] : 0;
    printf(
        "# rank %u: memory %s; ", rank,
        sk_label_bytes(estimate.engine_bytes + estimate.shared_bytes + estimate.pinned_bytes).text);
    if (count)
        printf("deme%s", sk_plural(count));
    else
        printf("helps rank %u", rank % SK_MAX(leaders, 1));
    for (uint32_t local = 0; local < count; local++)
        printf(" %u", sk_neighbours_of(&plan->placement.held, rank)[local]);
    printf("\n");
    return SK_OK;
}

static sk_status print_checkpoints(const sk_plan *plan, sk_error *err) {
    sk_save_sizes sizes;
    SK_TRY(sk_save_sizes_measure(plan, &sizes, err));
    uint64_t most = 0;
    for (uint32_t rank = 0; rank < plan->placement.ranks; rank++)
        most = SK_MAX(most, sk_save_memory(plan, sizes, rank));
    const uint64_t bytes = sizes.deme_bytes * plan->islands.demes;
    printf("# checkpoints: %s", bytes ? sk_label_bytes(bytes).text : "no");
    if (sizes.files)
        printf(" of populations in %u file%s beside the result", sizes.files,
               sk_plural(sizes.files));
    else
        printf(" %spopulations in the result", bytes ? "of " : "");
    printf("; up to %s more host memory on a rank\n", sk_label_bytes(most).text);
    return SK_OK;
}

static sk_status print_plan(const sk_plan *plan, sk_error *err) {
    printf("%s\n# ", plan->text);
    for (const char *at = plan->problem->outline; *at; at++)
        putchar((unsigned char)*at < ' ' ? ' ' : *at);
    printf("\n");
    if (plan->scoring.subproblems > 1)
        printf("# demes: %u for each of %u targets, in their order\n", plan->topology.copy_demes,
               plan->scoring.subproblems);
    print_transfers(plan);
    SK_TRY(print_mixing(plan, err));
    SK_TRY(print_checkpoints(plan, err));
    if (plan->islands.measures_weights)
        printf("# weights: measured when the run starts; this placement is for equal ranks\n");
    for (uint32_t rank = 0; rank < plan->ranks; rank++)
        SK_TRY(print_rank(plan, rank, err));
    return SK_OK;
}

/* Gives the path to read from, and whether it is a job or a table. What cannot be read is left to
 * fail as whichever its name suggests. */
static sk_status find_input(const char *name, sk_pipes *pipes, const char **path, bool *is_job,
                            sk_error *err) {
    char start[1 << 14] = "";
    SK_TRY(sk_pipes_resolve(pipes, strcmp(name, "-") == 0 ? "/dev/stdin" : name, path, err));
    FILE *file = fopen(*path, "rbe");
    const size_t count = file ? fread(start, 1, sizeof start - 1, file) : 0;
    if (file)
        fclose(file);
    *is_job = sk_looks_like_job(name, memchr(start, 0, count) ? "" : start);
    return SK_OK;
}

static sk_status check_plan(const sk_arguments *arguments, const sk_job_request *request,
                            sk_error *err) {
    const sk_comm alone = SK_LONE_RANK;
    const uint32_t ranks = arguments->ranks ? arguments->ranks : SK_MAX(sk_launcher_find().size, 1);
    SK_SCOPED(sk_plan) plan = {0};
    SK_TRY(sk_plan_make(&plan, &alone, request, ranks, &sk_terminal, err));
    return print_plan(&plan, err);
}

/* The job that `fit` would run, on the table at `path`. */
static sk_status check_fit(sk_arguments arguments, const char *path, sk_arena *arena,
                           sk_error *err) {
    sk_job_request request = {.complete = sk_fit_choose, .threads = arguments.tuning.threads};
    arguments.file = path;
    SK_TRY(sk_fit_settings(&arguments, arena, &request, err));
    return check_plan(&arguments, &request, err);
}

static sk_status check_job(const sk_arguments *arguments, const char *path, sk_error *err) {
    if (arguments->form || arguments->groups)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "--form and --groups are for a table; for a job, set problem.form and "
                       "problem.groups");
    if (arguments->sigma)
        return SK_FAIL(err, SK_BAD_INPUT, "--sigma is for a table; for a job, set problem.sigma");
    if (arguments->target)
        return SK_FAIL(err, SK_BAD_INPUT, "--target is for a table; for a job, set problem.target");
    if (arguments->given & SK_FLAG_TIME)
        return SK_FAIL(err, SK_BAD_INPUT, "--time is for a table; for a job, set stop.time");
    const sk_job_request request = {path, arguments->settings, arguments->setting_count,
                                    .threads = arguments->tuning.threads};
    return check_plan(arguments, &request, err);
}

static sk_status check(const sk_arguments *arguments, sk_arena *arena, sk_error *err) {
    SK_RELEASED_BY(sk_pipes_close) sk_pipes pipes = {0};
    const char *path;
    bool is_job;
    SK_TRY(find_input(arguments->file, &pipes, &path, &is_job, err));
    if (is_job)
        return check_job(arguments, path, err);
    if (arguments->given & (SK_FLAG_RANKS | SK_FLAG_TIME | SK_FLAG_THREADS))
        return check_fit(*arguments, path, arena, err);
    return sk_check_table(arguments, &pipes, err);
}

const sk_command sk_check_command = {
    "check", "JOB.yaml|TABLE",
    "print a job's defaults, placement and memory, or how a table is read",
    SK_FLAG_SET | SK_FLAG_RANKS | SK_FLAG_TARGET | SK_FLAG_SIGMA | SK_FLAG_FORM | SK_FLAG_GROUPS |
        SK_FLAG_TIME | SK_FLAG_THREADS,
    .run = check};
