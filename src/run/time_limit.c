#include "run/time_limit.h"

#include "cuda/engine.h"
#include "run/rank_context.h"

enum { SIZE, DEMES, LOCAL_SEARCH, KEYS };
static const char *const paths[KEYS] = {"islands.size", "islands.demes", "genome.local_search"};

/* A GPU works on an individual with each of so many warps. */
enum { GPU_WARPS = 2048, SMALL_DEME = 16, SMALLEST_DEME = 8 };

/* Steps in a second. A plan's cost is the most that an individual can need, so most generations are
 * a few times shorter than these make them. */
static const double core_pace = 2e9, warp_pace = 1e9;

/* Breeding a word takes so many steps. A GPop takes less than one, since rows come in vectors. */
static const double steps_of_a_word = 40, steps_of_a_gpop = 0.1;

/* A generation may take the first share of the limit. One that must be cut is cut to the second. */
static const double allowed_share = 1.0 / 3, wanted_share = 1.0 / 10;

typedef struct {
    uint32_t values[KEYS];
} settings;

typedef struct {
    const sk_plan *plan;
    settings given;
    double workers, pace; /* the cores or warps of all ranks, and the pace of each */
} estimate;

/* Of an individual in the first generation. */
static double steps_for(const estimate *self, settings tried) {
    const sk_plan *plan = self->plan;
    const sk_objective *objective = &plan->problem->objective;
    const double unsearched = self->given.values[LOCAL_SEARCH] - tried.values[LOCAL_SEARCH],
                 scoring =
                     plan->problem->signature.outputs
                         ? steps_of_a_gpop * plan->scoring.cost
                         : plan->scoring.cost - unsearched * (double)objective->search.shape.cost;
    return scoring + plan->method->cost + steps_of_a_word * plan->genome->words +
           objective->start_cost / tried.values[SIZE];
}

static double seconds_for(const estimate *self, settings tried) {
    const double individuals =
        (double)tried.values[SIZE] * tried.values[DEMES] * self->plan->scoring.subproblems;
    return SK_MAX(individuals / self->workers, 1) * steps_for(self, tried) / self->pace;
}

/* Known points need their slots, and a shape or a file of edges fixes the demes. */
static bool is_free(const sk_plan *plan, uint32_t key) {
    const sk_node *node = sk_job_find(&plan->job, paths[key]);
    if (!node || node->origin.source != SK_FROM_DEFAULT)
        return false;
    if (key == LOCAL_SEARCH)
        return plan->problem->objective.search.kernel;
    return !plan->problem->start &&
           (key == SIZE || !(plan->islands.file || sk_job_find(&plan->job, "islands.shape")));
}

/* Halves a value, but not below `least`, while a generation takes more than `seconds`. Fewer
 * individuals than workers would save nothing. */
static void lower(const estimate *self, uint32_t key, uint32_t least, double seconds,
                  settings *tried) {
    while (is_free(self->plan, key) && seconds_for(self, *tried) > seconds) {
        settings next = *tried;
        next.values[key] = SK_MAX(next.values[key] / 2, least);
        if (seconds_for(self, next) >= seconds_for(self, *tried))
            return;
        *tried = next;
    }
}

static void lower_population(const estimate *self, uint32_t least_size, double seconds,
                             settings *tried) {
    lower(self, SIZE, SK_MAX(least_size, SMALL_DEME), seconds, tried);
    lower(self, DEMES, SK_DIVIDE_UP(self->plan->ranks, self->plan->scoring.subproblems), seconds,
          tried);
    lower(self, SIZE, least_size, seconds, tried);
}

/* Local search gains more than a large population does, so it gives way last, and only where it is
 * most of the work. */
static settings choose(const estimate *self, uint32_t least_size) {
    const double limit = self->plan->stop.time;
    settings smallest = self->given, chosen = self->given;
    lower_population(self, least_size, 0, &smallest);
    settings unsearched = smallest;
    unsearched.values[LOCAL_SEARCH] = 0;
    if (2 * seconds_for(self, unsearched) < seconds_for(self, smallest))
        lower(self, LOCAL_SEARCH, 0, allowed_share * limit, &smallest);
    chosen.values[LOCAL_SEARCH] = smallest.values[LOCAL_SEARCH];
    lower_population(self, least_size, wanted_share * limit, &chosen);
    return chosen;
}

/* Leaves the text NULL if the job's other keys, such as an elite, do not suit the settings. */
static sk_status write_job(sk_plan *plan, settings given, settings chosen, sk_text *changes,
                           const char **text, sk_error *err) {
    sk_job job;
    SK_TRY(sk_job_from_text(&job, &plan->arena, plan->job.name, plan->text, err));
    for (uint32_t key = 0; key < KEYS; key++) {
        if (chosen.values[key] == given.values[key])
            continue;
        const char *setting = SK_TRY_ALLOC(
            sk_arena_format(&plan->arena, "%s=%u", paths[key], chosen.values[key]), err);
        SK_TRY(sk_job_set(&job, setting, err));
        sk_text_add(changes, " %s", setting);
    }
    SK_TRY(sk_job_text(&job, text, err));
    sk_plan trial = {0};
    if (sk_plan_read(&trial, job.name, *text, &(sk_error){""}) != SK_OK)
        *text = NULL;
    sk_plan_free(&trial);
    return SK_OK;
}

static bool is_too_long(const estimate *self) {
    return seconds_for(self, self->given) > allowed_share * self->plan->stop.time;
}

static bool gets_gpu(const sk_plan *plan) {
    int devices;
    return plan->scoring.backend == SK_BACKEND_AUTO
               ? sk_cuda_devices(&devices, &(sk_error){""}) == SK_OK
               : plan->scoring.backend == SK_BACKEND_CUDA;
}

sk_status sk_lower_defaults_for_time(sk_plan *plan, uint32_t threads, const sk_listener *listener,
                                     const char **text, sk_error *err) {
    const settings given = {{plan->islands.size, plan->islands.demes / plan->scoring.subproblems,
                             plan->genome->local_search}};
    estimate self = {plan, given, (double)plan->ranks * (threads ? threads : sk_lone_threads()),
                     core_pace};
    *text = NULL;
    if (is_too_long(&self) && gets_gpu(plan))
        self = (estimate){plan, given, (double)plan->ranks * GPU_WARPS, warp_pace};
    for (uint32_t least = SMALLEST_DEME; is_too_long(&self) && !*text; least *= 2) {
        const settings chosen = choose(&self, least);
        if (memcmp(&chosen, &given, sizeof given) == 0)
            return SK_OK;
        SK_SCOPED(sk_text) changes = {0};
        SK_TRY(write_job(plan, given, chosen, &changes, text, err));
        if (*text)
            sk_note(listener,
                    "the default generation could be too long for stop.time, so the job "
                    "has%s",
                    sk_text_get(&changes));
        if (least >= given.values[SIZE])
            break;
    }
    return SK_OK;
}

sk_status sk_inherit_lowered_defaults(sk_job *job, const sk_job *stored, sk_error *err) {
    if (sk_job_says(stored, "islands.topology", "de-bruijn")) /* the default of the demes before */
        SK_TRY(sk_job_inherit_key(job, stored, "islands.topology", err));
    for (uint32_t key = 0; key < KEYS; key++)
        SK_TRY(sk_job_inherit_key(job, stored, paths[key], err));
    return SK_OK;
}
