#include "problems/search_defaults.h"

#include "methods/method.h"

#include <stdio.h>

enum {
    MOST_CMAES_GENES = 1000,
    MOST_SURROGATE_GENES = 100,
    MOST_BAYESIAN_GENES = 100,
    MOST_BAYESIAN_BUDGET = 2000,
    MOST_SIZE = 64,
    SLOW_SIZE = 12,
    MOST_SLOW_DEMES = 8,
    MOST_QUICK_DEMES = 1024,
    BUDGET_OF_A_GENETIC_DEME = 1000,
    QUICK_SIZE_FOR_SEVERAL = 256,
    QUICK_NSGA3_SIZE = 64,
    LEAST_NSGA3_ARCHIVE = 32,
    MOST_NSGA3_ARCHIVE = 256,
    BUDGET_OF_A_DIRECTION = 40,
    MANY_WORKERS = 16,
    OVERLAPPING_DEMES = 3,
    LEAST_GENERATIONS = 25, /* that each of those must get */
    /* Generations between migrations, where each would leave workers idle: */
    LONG_INTERVAL = 50,
    LONGEST_INTERVAL = 1000,
    /* Evaluations for each gene: */
    BUDGET_OF_A_SLOT = 50,
    BUDGET_OF_A_DEME = 10000,
    MOST_QUICK_SURROGATE_BUDGET = 2000 /* beyond which fitting would be most of the run's time */
};

/* The demes that suit a method and a budget. A 0 leaves the usual default. */
typedef struct {
    double demes, size;
    bool needs_migrants;
} layout;

/* A positive number of the job's, or 0. Whoever reads the key refuses a bad one. */
static double given_number(const sk_job *job, const char *path) {
    const sk_node *node = sk_job_find(job, path);
    double value;
    sk_error ignored;
    return node && sk_node_number(node, 1, 1e18, &value, &ignored) == SK_OK ? value : 0;
}

static sk_status suggest_count(sk_job *job, const char *path, double count, sk_error *err) {
    char text[16];
    snprintf(text, sizeof text, "%u", (uint32_t)count);
    return sk_job_suggest(job, path, text, err);
}

static bool sets_genetic_keys(const sk_job *job) {
    static const char *const paths[] = {
        "genome.crossover",      "genome.crossover_index", "genome.mutations",
        "genome.mutation_index", "selection.tournament",   "selection.pressure",
        "selection.replacement", "selection.elite",        "selection.duplicates",
        "selection.restart",     "islands.migrants",       "islands.migrants_per",
        "islands.donors",        "islands.replace"};
    for (size_t i = 0; i < SK_LENGTH(paths); i++)
        if (sk_job_find(job, paths[i]))
            return true;
    return false;
}

static bool sets_tournaments(const sk_job *job) {
    return sk_job_find(job, "selection.tournament") || sk_job_find(job, "selection.pressure") ||
           sk_job_find(job, "selection.replacement") ||
           sk_job_says(job, "islands.donors", "tournament");
}

static double clamp(double value, double least, double most) {
    return floor(SK_MIN(SK_MAX(value, least), most));
}

/* A job that gives a topology or a shape has the demes that those imply. */
static bool sets_demes(const sk_job *job) {
    return sk_job_find(job, "islands.demes") || sk_job_find(job, "islands.topology") ||
           sk_job_find(job, "islands.shape");
}

/* NULL leaves the choice to the registry. */
static const char *method_for(sk_search_space space, uint32_t objectives, double budget,
                              const sk_job *job) {
    const sk_node *given = sk_job_find(job, "selection.method");
    if (given)
        return given->text;
    if (objectives > 1 || !space.reals)
        return objectives > SK_FEW_OBJECTIVES && !sets_tournaments(job) ? "nsga3" : NULL;
    const bool is_free = !space.has_permutations && !sets_genetic_keys(job);
    if (is_free && space.has_choices && space.reals <= MOST_BAYESIAN_GENES && budget &&
        budget <= MOST_BAYESIAN_BUDGET && !sk_job_says(job, "genome.type", "real"))
        return "bayesian";
    if (is_free && !space.has_choices && space.reals <= MOST_CMAES_GENES &&
        (space.is_slow || budget))
        return "cmaes";
    return space.is_slow ? "differential" : NULL;
}

/* The fewer points are evaluated at once, the more each is worth, so a small budget gets one small
 * deme. With no budget, the usual number of demes keeps a node's workers busy. */
static sk_status plan_cmaes(sk_search_space space, double budget, sk_job *job, layout *demes,
                            sk_error *err) {
    const double each = budget / space.reals;
    *demes = (layout){.size = space.is_slow ? SLOW_SIZE : 0};
    if (budget) {
        demes->demes =
            clamp(each / BUDGET_OF_A_DEME, 1, space.is_slow ? MOST_SLOW_DEMES : MOST_QUICK_DEMES);
        const double sharing = sets_demes(job) ? given_number(job, "islands.demes") : demes->demes,
                     slots = each / SK_MAX(sharing, 1) / BUDGET_OF_A_SLOT;
        demes->size = clamp(2 + SK_MIN(slots, 2.0 * space.reals), 2, MOST_SIZE);
    }
    const bool models = space.reals <= MOST_SURROGATE_GENES &&
                        (space.is_slow || (budget && each <= MOST_QUICK_SURROGATE_BUDGET));
    return sk_job_suggest(job, "selection.surrogate", models ? "true" : "false", err);
}

/* Each direction needs its share of the budget, and more demes would each cover all of them. A
 * child that is no cross is seldom worth its evaluation. */
static sk_status plan_nsga3(sk_search_space space, double budget, sk_job *job, layout *demes,
                            sk_error *err) {
    *demes = (layout){1, space.is_slow ? SLOW_SIZE : QUICK_NSGA3_SIZE, true};
    if (space.reals) {
        SK_TRY(sk_job_suggest(job, "genome.crossover", "1", err));
        SK_TRY(sk_job_suggest(job, "genome.crossover_index", "30", err));
    }
    const double archive =
        clamp(budget / BUDGET_OF_A_DIRECTION, LEAST_NSGA3_ARCHIVE, MOST_NSGA3_ARCHIVE);
    return budget ? suggest_count(job, "selection.archive", archive, err) : SK_OK;
}

static sk_status plan_genetic(sk_search_space space, bool has_several, double budget, sk_job *job,
                              layout *demes, sk_error *err) {
    *demes = (layout){.size = has_several ? QUICK_SIZE_FOR_SEVERAL : 0, .needs_migrants = true};
    if (!space.is_slow)
        return SK_OK;
    demes->size = SLOW_SIZE;
    if (budget &&
        (space.has_choices || space.has_permutations || budget < MOST_SLOW_DEMES * SLOW_SIZE))
        demes->demes = clamp(budget / BUDGET_OF_A_GENETIC_DEME, 1, MOST_SLOW_DEMES);
    return sk_job_suggest(job, "islands.replace", "worst", err);
}

/* Every worker gets a point. Many workers would still wait long for a generation's slowest, so if
 * the budget allows, there are other demes whose points fill that time. */
static void fill_workers(double workers, double budget, const sk_job *job, layout *demes) {
    const double ample = 2.5 * workers;
    const bool overlaps =
        workers >= MANY_WORKERS && (!budget || budget >= LEAST_GENERATIONS * ample);
    double count = sets_demes(job) ? given_number(job, "islands.demes")
                   : demes->demes  ? demes->demes
                                   : MOST_SLOW_DEMES;
    if (count == 0 || sk_job_find(job, "islands.size"))
        return;
    if (overlaps && count < OVERLAPPING_DEMES && !sets_demes(job))
        count = demes->demes = OVERLAPPING_DEMES;
    const double wanted = overlaps && count > 1 ? ample : workers;
    demes->size = SK_MAX(demes->size, ceil((budget ? SK_MIN(wanted, budget / 2) : wanted) / count));
}

/* The workers run dry at each migration, and wait there for any evaluation that hangs. A lone
 * deme's answer does not depend on the interval. */
static sk_status suggest_layout(layout demes, sk_search_space space, sk_job *job, sk_error *err) {
    if (demes.demes && !sets_demes(job))
        SK_TRY(suggest_count(job, "islands.demes", demes.demes, err));
    if (demes.size)
        SK_TRY(suggest_count(job, "islands.size", demes.size, err));
    if (sk_job_says(job, "selection.consensus", "true")) /* which has an interval of its own */
        return SK_OK;
    const bool is_lone = given_number(job, "islands.demes") == 1;
    if (space.workers < MANY_WORKERS && !(is_lone && sk_job_find(job, "problem.timeout")))
        return SK_OK;
    return suggest_count(job, "islands.interval",
                         demes.needs_migrants && !is_lone ? LONG_INTERVAL : LONGEST_INTERVAL, err);
}

sk_status sk_suggest_search(const sk_problem *problem, sk_search_space space, sk_job *job,
                            sk_error *err) {
    const uint32_t objectives = problem->signature.goals.objectives;
    const double budget = given_number(job, "stop.evaluations");
    const char *method = method_for(space, objectives, budget, job);
    if (method)
        SK_TRY(sk_job_suggest(job, "selection.method", method, err));
    layout demes = {1, clamp(budget / 100, 2, 8), true}; /* as suits Bayesian optimisation */
    if (space.reals && sk_job_says(job, "selection.method", "cmaes"))
        SK_TRY(plan_cmaes(space, budget, job, &demes, err));
    else if (sk_job_says(job, "selection.method", "nsga3"))
        SK_TRY(plan_nsga3(space, budget, job, &demes, err));
    else if (!sk_job_says(job, "selection.method", "bayesian"))
        SK_TRY(plan_genetic(space, objectives > 1, budget, job, &demes, err));
    if (demes.demes && demes.size && problem->start) /* the first generation must hold them */
        demes.size = SK_MAX(demes.size, ceil(problem->start->count / demes.demes));
    if (space.workers)
        fill_workers(space.workers, budget, job, &demes);
    return suggest_layout(demes, space, job, err);
}

sk_status sk_inherit_search(sk_job *job, const sk_job *stored, sk_error *err) {
    static const char *const paths[] = {
        "selection.method", "selection.surrogate", "selection.archive",  "islands.demes",
        "islands.size",     "islands.interval",    "selection.consensus"};
    for (size_t i = 0; i < SK_LENGTH(paths); i++)
        SK_TRY(sk_job_inherit_key(job, stored, paths[i], err));
    return SK_OK;
}
