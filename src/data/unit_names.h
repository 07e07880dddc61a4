/* The units that have names. */
#ifndef SK_DATA_UNIT_NAMES_H
#define SK_DATA_UNIT_NAMES_H

#include "data/unit.h"

/* Sets the exponents, scale and offset of the unit that so many bytes name, with any prefix or
 * plural. Says whether they name one. */
bool sk_unit_look_up(const char *word, size_t length, const sk_own_bases *own, sk_unit *unit);

/* Adds to a message the known unit that is spelt most like a word, if any is close. */
void sk_unit_suggest(const char *word, size_t length, const sk_own_bases *own, sk_error *err);

#endif
