/* A model's text, cut to fit a table. */
#ifndef SK_MODEL_ABRIDGE_H
#define SK_MODEL_ABRIDGE_H

#include "base/text.h"

/* Adds its formulas on one line of at most `width` characters, with numbers cut to four digits. */
void sk_model_abridge(sk_text *out, const char *text, size_t width);

#endif
