/* Whether the numbers of a line name the columns below them, as years or wavelengths do. */
#ifndef SK_DATA_NUMBERED_H
#define SK_DATA_NUMBERED_H

#include "data/preview.h"

typedef enum { SK_LIKE_A_ROW, SK_MAY_BE_NAMES, SK_SURELY_NAMES } sk_naming;

/* Compares a line with the rows below it in the preview. */
sk_status sk_classify_numbers(sk_preview *preview, const sk_preview_line *line, sk_naming *naming,
                              sk_error *err);

#endif
