/* Units of measurement, as scientists type them: m/s, m s^-2, kg*m**2, J/(mol K), µm, °C, Hz^0.5.
 *
 * UDUNITS-2 is not used, since it has no fractional powers, and its answers depend on a database
 * that differs between machines. */
#ifndef SK_DATA_UNIT_H
#define SK_DATA_UNIT_H

#include "base/text.h"

/* The bases are kg, m, s, A, K, mol and cd, and then the user's own. */
enum { SK_SI_BASES = 7, SK_MOST_OWN_BASES = 8, SK_UNIT_BASES = SK_SI_BASES + SK_MOST_OWN_BASES };

enum { SK_MOST_SYMBOLS = 24 };

/* A value v in this unit is scale * (v + offset) in the base units. */
typedef struct {
    double exponents[SK_UNIT_BASES];
    double scale;
    double offset; /* 0 but for a lone °C or °F; within a product, those are differences */
    /* How it was written. The count is over SK_MOST_SYMBOLS if there was no room. */
    uint32_t symbol_count;
    struct {
        const char *text; /* within the text that was parsed */
        uint32_t length;
        double power;
    } symbols[SK_MOST_SYMBOLS];
} sk_unit;

#define SK_PURE_NUMBER ((sk_unit){.scale = 1})

/* The names of a user's own base units, such as cell or USD. They hide built-in ones. */
typedef struct {
    uint32_t count;
    const char *names[SK_MOST_OWN_BASES];
} sk_own_bases;

/* The unit points into `text`. A message says what is wrong within the text, and not where that
 * came from. */
sk_status sk_unit_parse(const char *text, const sk_own_bases *own, sk_unit *unit, sk_error *err);

/* Whether a text could be a symbol: letters, _, and currency signs and the like. */
bool sk_is_unit_word(const char *text);

void sk_unit_multiply(sk_unit *unit, const sk_unit *by, double power);

/* Whether it has no dimension and a scale of 1, as N m/J has and km/m has not. */
bool sk_unit_is_one(const sk_unit *unit);

/* Adds it in the symbols that it was made from, or in base units where that is shorter. The parser
 * reads the result back. */
void sk_unit_write(sk_text *out, const sk_unit *unit, const sk_own_bases *own);

#endif
