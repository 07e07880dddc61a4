/* Numbers with a percent sign or a currency, as spreadsheets show them: 12%, $5, -1.234,50 €. */
#ifndef SK_DATA_AMOUNT_H
#define SK_DATA_AMOUNT_H

#include "base/portable.h"

/* The currencies follow these. */
enum { SK_NO_UNIT = 1, SK_PERCENT };

typedef struct {
    uint8_t unit;
    char number[96]; /* without the unit, as sk_read_number() takes it */
} sk_amount;

/* Says whether the text is a number with one such unit before or after it, or a negative one as
 * accounts have them: (1.50) or 1.50-. */
bool sk_read_amount(const char *text, sk_amount *amount);

/* "%", "$" or "EUR"; empty for SK_NO_UNIT. */
const char *sk_unit_name(uint8_t unit);

/* A hundredth of `value`, which the amount's number was read as. It has the bits that the same
 * digits would have as a plain number, so that 0.7% is 0.007. */
double sk_amount_share(sk_amount *amount, double value);

#endif
