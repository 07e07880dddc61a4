/* The model that `predict` and `export` take from a result. */
#ifndef SK_CLI_MODEL_H
#define SK_CLI_MODEL_H

#include "cli/cli.h"
#include "model/model.h"

#include <stdio.h>

typedef struct {
    sk_summary summary;
    sk_schema schema;
    sk_model model;         /* points to `schema`, so the struct must not move */
    const uint32_t *radius; /* NULL unless it is an image filter */
} sk_stored_model;

/* The one that --model names, or else the best. */
sk_status sk_load_model(sk_stored_model *stored, const sk_arguments *arguments, sk_arena *arena,
                        sk_error *err);

/* What `predict` does with an image filter. */
sk_status sk_predict_image(const sk_stored_model *stored, const sk_arguments *arguments, FILE *file,
                           sk_arena *arena, sk_error *err);

#endif
