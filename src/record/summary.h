/* What a result says of its run and of its answer: all but the populations, the history, the
 * timelines and the hardware. docs/results.md has the paths. */
#ifndef SK_RECORD_SUMMARY_H
#define SK_RECORD_SUMMARY_H

#include "base/status.h"
#include "record/store.h"

enum { SK_FORMAT_VERSION = 3 };

typedef struct {
    sk_values values;
    /* These are copies of the values that code most often needs. */
    uint32_t format_version, generations;
    const char *status, *job, *digest;
    struct {
        double fitness;
        const char *solution;
    } best;
    /* These are known only to the run that made the summary, and are not stored. */
    bool is_unsaved;     /* its result could not be written */
    const char *remark;  /* NULL, or what to print below the answer's figures */
    const char *warning; /* NULL, or why the answer is not what the user wanted */
} sk_summary;

/* Whether each text that is named `solution` is itself JSON. */
bool sk_solutions_are_json(const sk_values *values);

/* A result of several targets has a tree for each, like that of a result of one, with the target's
 * `name`. Any other has none. */
uint32_t sk_result_targets(const sk_values *values);
/* If so, they have no fronts or demes of their own, and their solutions lack the shared steps. */
bool sk_targets_share_a_program(const sk_values *values);
sk_values sk_target_values(const sk_values *values, uint32_t target);
void sk_put_target_values(sk_values *values, uint32_t target, const sk_values *tree);

/* Once the values are complete: stores them, and sets the copies. It fails only if the values have
 * run out of memory; the store keeps its own failure. */
sk_status sk_summary_write(sk_summary *summary, sk_store *store, sk_error *err);

/* Checks the whole file for damage first. The values go in the arena, and those of an older format
 * are migrated to today's. */
sk_status sk_summary_read(sk_summary *summary, sk_arena *arena, const char *path, sk_error *err);

#endif
