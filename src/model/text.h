/* Reads the models of results whose texts named no constants. model.h has the usual calls. */
#ifndef SK_MODEL_TEXT_H
#define SK_MODEL_TEXT_H

#include "model/model.h"

/* As sk_model_parse(), but a formula such as sqrt(2) stays a call, and is not made one number. */
sk_status sk_model_parse_literally(sk_model *model, sk_arena *arena, const sk_schema *schema,
                                   const char *text, sk_error *err);

#endif
