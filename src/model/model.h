/* A model is a solution in the user's own units, apart from any genome: what is printed, measured,
 * predicted with and exported. Its text is its stored form. Its arithmetic is float64, but for the
 * steps of register listings. */
#ifndef SK_MODEL_MODEL_H
#define SK_MODEL_MODEL_H

#include "base/notation.h"
#include "data/schema.h"

/* With no classes, a model is one listing, whose value is the prediction. With two, it is one
 * listing, whose value is the log-odds of the second class: above 0 means that class. With more, it
 * has a listing for each class, and the first of the greatest values wins; NaN never does.
 *
 * With several targets, it has a listing for each. A listing shares the steps of the one before if
 * it is a copy of that, but for its value. */
typedef struct {
    const sk_schema *schema;
    const sk_definitions *functions;
    sk_listing *listings;
} sk_model;

static inline uint32_t sk_model_listings(const sk_schema *schema) {
    return schema->class_count > 2 ? schema->class_count : sk_target_count(schema);
}

static inline bool sk_shares_steps(const sk_model *model, uint32_t listing) {
    const sk_listing *self = &model->listings[listing];
    return listing > 0 && self->step_count && self->steps == self[-1].steps;
}

/* Adds the model as text, with the definitions of those of the job's functions that it calls. */
void sk_model_write(sk_text *out, const sk_model *model);

/* The same, as a string in the arena. */
sk_status sk_model_text(const sk_model *model, sk_arena *arena, const char **text, sk_error *err);

/* Adds a formula as a listing's last line has it. Only there are constants such as pi written by
 * name, since other lines may be in float32. `functions` may be NULL. */
void sk_write_value(sk_text *out, sk_expression value, const char *const *names,
                    const sk_schema *schema, const sk_definitions *functions);

/* The text of a model of several targets, in the arena, from that of a model for each alone. */
sk_status sk_model_join(const sk_schema *schema, const char *const *texts, sk_arena *arena,
                        const char **text, sk_error *err);

/* Reads what sk_model_write() wrote, into the arena. The schema must outlive the model. */
sk_status sk_model_parse(sk_model *model, sk_arena *arena, const sk_schema *schema,
                         const char *text, sk_error *err);

/* The same, but a formula such as sqrt(2) stays a call, and is not made one number. */
sk_status sk_model_parse_literally(sk_model *model, sk_arena *arena, const sk_schema *schema,
                                   const char *text, sk_error *err);

/* A step's name is n, as many underscores as keep it apart from the inputs', and its label. NULL
 * when memory runs out. */
const char *sk_step_name(const sk_schema *schema, uint32_t label, sk_arena *arena);

/* The names that a listing's terms number: the inputs', then the steps'. NULL likewise. */
const char **sk_listing_names(const sk_listing *listing, const sk_schema *schema, sk_arena *arena);

/* Its terms, over all steps and the value. */
uint32_t sk_listing_terms(const sk_listing *listing);

/* Whether step `reader` sees step `read` as the iteration before left it. The value, which is
 * number `step_count` here, never does. */
static inline bool sk_reads_iteration_before(const sk_listing *listing, uint32_t reader,
                                             uint32_t read) {
    return reader < listing->step_count && (sk_steps_at_once(listing) || read >= reader);
}

/* The functions that the model calls, and those that the bodies of these call. */
sk_function_set sk_model_functions(const sk_model *model);

/* Sets the flag of each input that the model reads, and leaves the others. */
void sk_model_inputs(const sk_model *model, bool *read);

/* How a formula is worked out. */
typedef enum {
    SK_IN_FLOAT64,
    SK_THEN_ROUNDED, /* the same, but its value is rounded to float32 */
    SK_IN_FLOAT32    /* as the search does: its numbers, its functions and those of the job too */
} sk_precision;

/* A step of a register listing is in float32 unless it reads an input, which it may have to scale
 * before float32 can hold it. */
sk_precision sk_step_precision(const sk_listing *listing, uint32_t step, uint32_t input_count);

/* Gives a listing's value on `rows` rows, where input i of row r is inputs[i][r]. Only the inputs
 * that the listing names are read. The bits are the same on every machine, and threads may call it
 * at once. It fails only for want of memory. */
sk_status sk_listing_evaluate(const sk_listing *listing, const sk_definitions *functions,
                              const double *const *inputs, uint32_t input_count, size_t rows,
                              double *values, sk_error *err);

/* The class of a row, where listing k's value is values[k * stride]. */
uint32_t sk_model_class(const sk_schema *schema, const double *values, size_t stride);

/* The chance of each class, from the same values: their logistics, scaled to a sum of 1. A value
 * that is NaN counts as minus infinity. */
void sk_model_probabilities(const sk_schema *schema, const double *values, size_t stride,
                            double *probabilities);

#endif
