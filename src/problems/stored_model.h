/* Using the model of a stored result: what `predict` and `export` rest on. */
#ifndef SK_PROBLEMS_STORED_MODEL_H
#define SK_PROBLEMS_STORED_MODEL_H

#include "data/format.h"
#include "model/fitted_form.h"
#include "model/model.h"
#include "problems/problem.h"
#include "record/summary.h"

#include <stdio.h>

typedef struct {
    const char *path;
    sk_summary summary;
    sk_schema schema;
    sk_model model;                   /* points to `schema`, so the struct must not move */
    uint32_t numbers[SK_MAX_TARGETS]; /* on each front, from 1; or 0 for the chosen model */
} sk_stored_model;

/* `number` is what --model says, or NULL for the chosen model. It refuses a result with none. */
sk_status sk_load_model(sk_stored_model *stored, const char *path, const char *number,
                        sk_arena *arena, sk_error *err);

/* Gives the model's fitted forms, in the arena: one for each front, or else one. Where the result
 * has none, a form has no text and no constants. */
sk_status sk_load_forms(const sk_stored_model *stored, sk_arena *arena, sk_fitted_form **forms,
                        uint32_t *count, sk_error *err);

typedef struct {
    const sk_stored_model *stored;
    sk_job *job;                 /* the result's */
    const char *data;            /* the path of the new input */
    const char *const *settings; /* "key.path=value", for reading that */
    uint32_t setting_count;
    bool probabilities;
    FILE *out;
    const sk_listener *listener;
    double interval;   /* the share of new observations between `low` and `high`; 0 for neither */
    const char *sigma; /* NULL, or the column of their errors */
    bool reads_bits;   /* see sk_format */
} sk_prediction;

/* Applies the model to new input, as its type of problem does. */
sk_status sk_apply_model(const sk_problem_type *type, const sk_prediction *request, sk_arena *arena,
                         sk_error *err);

/* Fills in a zeroed format with how the new table is written. */
sk_status sk_prediction_format(const sk_prediction *request, sk_arena *arena, sk_format *format,
                               sk_error *err);

/* The usual way: from a table, to CSV. */
sk_status sk_predict_table(const sk_prediction *request, sk_arena *arena, sk_error *err);

#endif
