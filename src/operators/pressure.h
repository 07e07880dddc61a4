/* Lewis's many-from-few measure of selection pressure: the share p such that p of all parents are
 * expected to come from the best 1 - p of a deme. It is a half where selection is random.
 *
 * Tournaments may be fractional, by the gamma function. The bits are the same on every machine. */
#ifndef SK_OPERATORS_PRESSURE_H
#define SK_OPERATORS_PRESSURE_H

#include "base/status.h"

enum { SK_MAX_TOURNAMENT = 1 << 24 };

/* The tournament is at least 1, and without replacement at most `size`. With replacement, the size
 * does not matter. */
double sk_pressure_of(uint32_t size, double tournament, bool replacement);

/* The tournament that has the pressure in `text`, such as 90% or 0.9. A failure's message says what
 * the text must be, and does not name it. */
sk_status sk_tournament_for(uint32_t size, const char *text, bool replacement, double *tournament,
                            sk_error *err);

#endif
