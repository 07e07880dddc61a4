/* The job's keys `evaluator`, `compiler` and `split`. */
#ifndef SK_EVALUATORS_SETTINGS_H
#define SK_EVALUATORS_SETTINGS_H

#include "genomes/genome.h"

enum { SK_CHOOSE, SK_INTERPRET, SK_COMPILE };
enum { SK_SPLIT_AUTO, SK_BY_INDIVIDUALS, SK_BY_ROWS };

typedef struct {
    uint32_t evaluator, split;
    sk_node *compiler;
    bool align, overlap;
} sk_evaluator_settings;

/* Rows for the table of a job's own keys, whose struct has these settings as its member `scoring`.
 */
#define SK_EVALUATOR_KEYS(type)                                                                    \
    {"evaluator", offsetof(type, scoring.evaluator), SK_KEY_CHOICE, "auto",                        \
     .choices = sk_evaluator_names},                                                               \
        {"compiler", offsetof(type, scoring.compiler), .kind = SK_KEY_SECTION}, {                  \
        "split", offsetof(type, scoring.split), SK_KEY_CHOICE, "auto", .choices = sk_split_names   \
    }

extern const char *const sk_evaluator_names[], *const sk_split_names[];

/* Before a job that resumes a stored one is read. Under fast math the evaluator is part of the
 * answer, so `auto` becomes what the stored job has. */
sk_status sk_evaluator_settings_inherit(sk_job *job, const sk_job *stored, sk_error *err);

/* Once those keys have been read: reads the `compiler` section. */
sk_status sk_evaluator_settings_read(sk_evaluator_settings *settings, sk_job *job, sk_error *err);

/* Once the genome is bound: refuses what cannot be done with it, or with these cases. */
sk_status sk_evaluator_settings_check(const sk_evaluator_settings *settings, const sk_job *job,
                                      const sk_genome *genome, const sk_cases *cases,
                                      sk_error *err);

/* Whether every generation is scored on all rows of one table of numbers. */
static inline bool sk_is_one_table(const sk_cases *cases) {
    return cases->columns && !cases->has_bit_columns;
}

#endif
