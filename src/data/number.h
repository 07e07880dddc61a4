/* Numbers as tables spell them. */
#ifndef SK_DATA_NUMBER_H
#define SK_DATA_NUMBER_H

#include "base/portable.h"

/* What a spelling shows of the decimal mark that its writer uses. */
typedef enum {
    SK_NO_NUMBER,
    SK_UNMARKED,       /* 12, 1e5, 1 234 */
    SK_POINT,          /* 1.5 */
    SK_COMMA,          /* 1,5 */
    SK_POINT_OR_GROUP, /* 1.234 */
    SK_COMMA_OR_GROUP, /* 1,234 */
    SK_POINT_GROUPED,  /* 1,234.5 and 1,234,567 */
    SK_COMMA_GROUPED,  /* 1.234,5 and 1.234.567 */
    SK_SPELLINGS
} sk_numeral;

/* Reads a whole string, correctly rounded, which gives infinity beyond float64. A lone mark is read
 * as the decimal one. `value` may be NULL. */
sk_numeral sk_read_number(const char *text, double *value);

/* Reads 1,234 or 1.234 as a whole number, taking its mark for a thousands separator. */
double sk_read_thousands(const char *text);

#endif
