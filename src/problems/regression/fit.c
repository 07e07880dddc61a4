#include "problems/regression/fit.h"

#include "cuda/engine.h"
#include "islands/topology.h"
#include "job/keys.h"
#include "problems/circuit/source.h"
#include "problems/regression/table_problem.h"

#include <stdio.h>

/* Individuals times rows a second, roughly, when all their constants are fitted. */
static const double gpu_pace = 6e9, core_pace = 7e7;
/* Scoring a row costs this share of fitting on it, and only so many rows are fitted on. Breeding
 * and solving cost as much as some more. */
static const double scoring_share = 0.12, fitted_rows = 2048, overhead_rows = 800;
/* More generations than this gain less than more individuals do. */
static const double wanted_generations = 2500;
/* Rows are sampled to make time for so many generations, but a sample has at least so many cases.
 */
static const double fewest_generations = 300, fewest_cases = 16384;

/* The search for differential equations takes the population that a table of this size would. */
static const sk_table_size dynamics_size = {100, 2};

static bool is_dynamics(const sk_job *job) { return sk_job_says(job, "problem.type", "dynamics"); }

static bool lists(const sk_job *job, const char *function) {
    const sk_node *functions = sk_job_find(job, "genome.functions");
    for (const sk_node *node = functions ? functions->first : NULL; node; node = node->next)
        if (node->kind == SK_NODE_SCALAR && strcmp(node->text, function) == 0)
            return true;
    return false;
}

static sk_status suggest_count(sk_job *job, const char *path, uint32_t count, sk_error *err) {
    char text[16];
    snprintf(text, sizeof text, "%u", count);
    return sk_job_suggest(job, path, text, err);
}

/* A shape, or a file of edges, says how many there are. */
static sk_status suggest_demes(sk_job *job, uint32_t demes, sk_error *err) {
    const sk_node *topology = sk_job_find(job, "islands.topology");
    if (sk_job_find(job, "islands.shape") || (topology && strpbrk(topology->text, "./")))
        return SK_OK;
    return suggest_count(job, "islands.demes", demes, err);
}

/* The default topology has a diameter of 4 up to 256 demes, and never one over 8. So a migrant
 * crosses it within 80 generations. Whoever reads the demes refuses a bad number. */
static sk_status suggest_interval(sk_job *job, sk_error *err) {
    const sk_node *node = sk_job_find(job, "islands.demes");
    uint32_t demes;
    sk_error ignored;
    const bool many = node && sk_node_count(node, 257, SK_MAX_DEMES, &demes, &ignored) == SK_OK;
    return suggest_count(job, "islands.interval", many ? 10 : 20, err);
}

static sk_status size_demes(sk_job *job, sk_table_size table, uint32_t ranks, uint32_t threads,
                            double *most_cases, sk_error *err) {
    double seconds = 30;
    sk_node *stop = sk_job_find(job, "stop");
    if (stop && stop->kind == SK_NODE_MAP)
        SK_TRY(sk_job_read_key(job, stop, &(sk_key){"time", 0, .kind = SK_KEY_DURATION}, &seconds,
                               err));
    uint32_t sample = UINT32_MAX;
    SK_TRY(sk_job_read_key(job, sk_job_find(job, "problem"),
                           &(sk_key){"sample", 0, SK_KEY_COUNT, NULL, 2, .high = 1 << 30}, &sample,
                           err));
    const double rows = (double)SK_MIN(table.rows, sample);
    int devices;
    sk_error no_gpu;
    /* A plan for GPUs may be checked where there are none. */
    const bool gpu =
        sk_job_says(job, "backend", "cuda") ||
        (!sk_job_says(job, "backend", "cpu") && sk_cuda_devices(&devices, &no_gpu) == SK_OK);
    const double each = SK_MIN(rows, fitted_rows) + scoring_share * rows + overhead_rows;
    /* Each target's demes are spread over so many ranks, and have a share of each one's time. */
    const uint32_t spread = SK_DIVIDE_UP(ranks, table.targets);
    const double share = (double)ranks / (spread * table.targets),
                 work = (gpu ? gpu_pace : core_pace * threads) * seconds * share,
                 wanted = work / each / wanted_generations;
    /* A rank has eight demes or more, for every strength of parsimony. */
    uint32_t demes = 8, size = gpu ? 64 : 32;
    while (1.5 * demes * size < wanted && size < 1024)
        *(size < (demes < 32 ? 64 : 128) || demes == 128 ? &size : &demes) *= 2;
    if (sk_job_find(job, "stop.time"))
        *most_cases =
            SK_MAX(work / fewest_generations / (demes * size) / scoring_share, fewest_cases);
    /* Where the demes would be too many, a rank's individuals make fewer and larger ones. */
    const uint32_t most = SK_MAX_DEMES / (is_dynamics(job) ? SK_MOST_STATES : table.targets);
    for (; demes > 1 && demes * spread > most; demes /= 2)
        size *= 2;
    SK_TRY(suggest_demes(job, SK_MIN(demes * spread, most), err));
    return suggest_count(job, "islands.size", size, err);
}

sk_status sk_fit_choose_type(sk_job *job, sk_table_size *size, sk_error *err) {
    if (sk_job_find(job, "problem.time"))
        SK_TRY(sk_job_suggest(job, "problem.type", "dynamics", err));
    if (is_dynamics(job)) {
        *size = dynamics_size;
        return SK_OK;
    }
    if (sk_is_circuit_job(job))
        return sk_job_suggest(job, "problem.type", sk_circuit_problem.name, err);
    sk_task task = SK_REGRESSION;
    SK_TRY(sk_source_guess(job, sk_job_find(job, "problem"), &task, size, err));
    task = sk_asks_for_form(sk_job_find(job, "problem")) ? SK_REGRESSION : task;
    return sk_job_suggest(job, "problem.type", sk_task_names[task], err);
}

sk_status sk_fit_describe_table(const sk_problem *problem, const sk_job *job, sk_text *text,
                                const sk_listener *listener, sk_error *err) {
    if (problem->type->describe)
        return problem->type->describe(problem, text, listener, err);
    if (problem->type->kept != sk_source_kept)
        return SK_NODE_FAIL(sk_job_find(job, "problem.type"), err,
                            "reads no table; write a job for it, and check that");
    return sk_source_describe(((const sk_table_problem *)problem)->source, text, listener, err);
}

sk_status sk_fit_choose(sk_job *job, const sk_job *stored, uint32_t ranks, uint32_t threads,
                        double *most_cases, sk_error *err) {
    static const char *const settled[] = {"islands.size", "islands.interval", "problem.loss",
                                          "genome.functions"};
    sk_table_size size = {0};
    SK_TRY(sk_fit_choose_type(job, &size, err));
    if (!sk_job_find(job, "stop.generations"))
        SK_TRY(sk_job_suggest(job, "stop.time", "30s", err));
    if (stored)
        SK_TRY(sk_job_inherit_key(job, stored, "islands.demes", err));
    const uint32_t eight_each = SK_MIN(8 * ranks, SK_MAX_DEMES);
    if (sk_job_says(job, "problem.type", sk_circuit_problem.name))
        return suggest_demes(job, eight_each, err);
    for (size_t i = 0; stored && i < SK_LENGTH(settled); i++)
        SK_TRY(sk_job_inherit_key(job, stored, settled[i], err));
    if (!is_dynamics(job) &&
        !sk_job_says(job, "genome.type",
                     "tmbl")) /* few long programs are defined everywhere with these */
        SK_TRY(sk_job_suggest(
            job, "genome.functions",
            "[add, sub, mul, div, sqrt, square, pow, exp, log, sin, cos, asin, tanh, min, max]",
            err));
    const bool trees = !sk_job_find(job, "genome.type") || sk_job_says(job, "genome.type", "tree");
    if (trees && sk_job_says(job, "problem.type",
                             sk_task_names[SK_CLASSIFICATION])) /* all classes share a tree */
        SK_TRY(sk_job_suggest(job, "genome.max_nodes", "160", err));
    /* A target is a value of the loss, so one who gives it must know which loss that is. */
    if (trees && sk_job_says(job, "problem.type", sk_task_names[SK_REGRESSION]) &&
        !sk_job_find(job, "stop.target") && lists(job, "log") && lists(job, "exp"))
        SK_TRY(sk_job_suggest(job, "problem.loss", "auto", err));
    if (sk_asks_for_form(sk_job_find(job, "problem"))) /* which has sizes of its own */
        SK_TRY(suggest_demes(job, eight_each, err));
    else
        SK_TRY(size_demes(job, size, ranks, threads, most_cases, err));
    return suggest_interval(job, err);
}
