/* What a result says of its run as a whole. docs/results.md has the paths. */
#ifndef SK_RECORD_SUMMARY_H
#define SK_RECORD_SUMMARY_H

#include "base/gene_layout.h"
#include "base/status.h"
#include "record/store.h"

enum { SK_FORMAT_VERSION = 3 };

/* The best model of one size, or a solution that no other dominates. */
typedef struct {
    uint32_t size;
    double fitness;
    const char *solution;
} sk_front_entry;

typedef struct {
    bool is_unsaved; /* the summary is whole, but its result could not be written */
    uint32_t format_version;
    const char *skerry_version, *status, *stopped_by;
    const char *job, *fingerprint, *digest, *backend, *math, *evaluator;
    uint32_t generations, ranks;
    uint64_t evaluations;
    double gp_ops, mean_size;
    double size_sum; /* of the generations' means, for a resumed run to add to */
    struct {
        double fitness;
        uint32_t size, deme;
        const char *solution, *fitness_name;
    } best;
    uint32_t front_count;
    sk_front_entry *front; /* by size, or by the objectives */
    uint32_t chosen;       /* the place of `best` on the front, if there is one */
    sk_measures train, test, target_met, seconds;
    sk_measures estimate;  /* of the errors on new rows, if there are no test rows */
    const char *remark;    /* NULL, or about the errors; printed at the end, and not stored */
    sk_measures compiled;  /* none if all was interpreted */
    sk_measures search;    /* its best fitness, before any polishing; none in format 1 */
    sk_arrays predictions; /* of `best`, for some rows; written for reports, and never read back */
    /* For vectors: */
    bool has_vectors,
        has_names; /* each solution is JSON: a list of numbers, or with names an object */
    bool maximises;
    sk_measures details, workers; /* the second of a slow problem */
    uint32_t objective_count;     /* 0 if there is one */
    const char *objective_names[SK_MOST_OBJECTIVES];
    double *objectives; /* those of each entry of the front in turn */
} sk_summary;

static inline const char *sk_summary_goal(const sk_summary *summary) {
    return summary->maximises ? "maximise" : "minimise";
}

void sk_summary_write(const sk_summary *summary, sk_store *store);

/* Checks the whole file for damage first. The texts go in the arena. */
sk_status sk_summary_read(sk_summary *summary, sk_arena *arena, const char *path, sk_error *err);

/* Those that the result has of the arrays under /problem with these names, which end with NULL.
 * sk_summary_read() must have accepted the file. */
sk_status sk_summary_read_problem(sk_arrays *arrays, sk_arena *arena, const char *path,
                                  const char *const *names, sk_error *err);

#endif
