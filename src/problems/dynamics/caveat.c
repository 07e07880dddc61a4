/* What a system's errors say against it, in words. */
#include "problems/dynamics/answer.h"

static bool is_inexact(const sk_dynamics_answer *self, uint32_t state) {
    return self->system.variances[state] > 1e5 * self->shooting.floors[state];
}

/* Whether a state's errors are smoother than noise could be by chance. */
static bool has_pattern(const sk_dynamics_answer *self, uint32_t state) {
    return self->system.roughness[state] < 0.8 - 3 / sqrt(self->shooting.counts[state]);
}

/* A steady state with noise has nothing to explain. Few rows cannot show a pattern for certain, so
 * a strong hint of one will do, as will a system that explains next to nothing. */
static bool seems_to_change(const sk_dynamics_answer *self, uint32_t state) {
    return has_pattern(self, state) || self->system.roughness[state] < 0.4 || self->fitness > 0.75;
}

/* Whether a state's errors are over half of what they would be if it stood still in each segment.
 * Short segments give even such equations a high R2. */
static bool is_unexplained(const sk_dynamics_answer *self, uint32_t state) {
    const sk_shooting *shooting = &self->shooting;
    double errors = 0, changes = 0;
    for (uint32_t segment = 0; segment < shooting->segments; segment++) {
        double count = 0, mean = 0;
        for (size_t row = shooting->firsts[segment]; row < shooting->firsts[segment + 1]; row++) {
            const double value = sk_observed(shooting->data, row)[state], distance = value - mean,
                         error = self->system.fitted[row * shooting->data->states + state] - value;
            if (isnan(value))
                continue;
            mean += distance / ++count;
            changes += distance * (value - mean);
            errors += error * error;
        }
    }
    return errors > changes / 2;
}

static const char *failure_on(const char *name, sk_arena *arena) {
    return sk_arena_format(
        arena,
        "the equations do not explain how %.40s changes. The table may lack a state, such as the "
        "velocity of something that swings; or if the system is driven, list the time or the "
        "driving columns in problem.inputs",
        name);
}

static const char *doubts_of(const sk_shooting *shooting, bool is_approximate, sk_arena *arena) {
    sk_text text = {0};
    if (shooting->segments > shooting->data->count)
        sk_text_add(&text,
                    "the errors are those of %u segments, each from a fitted start, since longer "
                    "ones fit worse: the system may be chaotic or disturbed",
                    shooting->segments);
    if (is_approximate)
        sk_text_add(&text,
                    "%sthe errors follow a pattern, so the equations are only approximate, and the "
                    "constants less certain than is said; search for longer, add any state that "
                    "the table lacks, or if the system is driven, list the time or the driving "
                    "columns in problem.inputs",
                    text.length ? "; and " : "");
    return sk_text_keep(&text, arena);
}

void sk_put_caveat(const sk_dynamics_answer *answer, const sk_schema *schema, sk_summary *summary) {
    const char *failure = NULL;
    bool is_approximate = false;
    for (uint32_t state = 0; state < answer->shooting.data->states && !failure; state++) {
        if (!is_inexact(answer, state))
            continue;
        is_approximate |= has_pattern(answer, state);
        if (seems_to_change(answer, state) && is_unexplained(answer, state))
            failure = failure_on(schema->names[state], summary->values.arena);
    }
    const char *caveat =
        failure ? failure : doubts_of(&answer->shooting, is_approximate, summary->values.arena);
    if (caveat && *caveat)
        sk_values_put_text(&summary->values, SK_CAVEAT, caveat);
    summary->warning = failure ? failure : summary->warning;
}
