#include "data/unit_names.h"

#include <ctype.h>
#include <stdio.h>

#define PI 3.14159265358979323846
#define YEAR (365.25 * 86400)

/* Powers of kg, m, s, A, K, mol and cd. */
#define LENGTH 0, 1
#define MASS 1
#define TIME 0, 0, 1
#define RATE 0, 0, -1
#define SPEED 0, 1, -1
#define FORCE 1, 1, -2
#define PRESSURE 1, -1, -2
#define ENERGY 1, 2, -2
#define POWER 1, 2, -3
#define TEMPERATURE 0, 0, 0, 0, 1

typedef struct {
    const char *spellings; /* with a space after each */
    bool takes_prefixes;
    double scale;
    int8_t exponents[SK_SI_BASES];
    double offset;
} named_unit;

/* clang-format off */
static const named_unit units[] = {
    {"m metre meter ", true, 1, {LENGTH}, 0},
    {"g gram ", true, 1e-3, {MASS}, 0},
    {"s sec second ", true, 1, {TIME}, 0},
    {"A amp ampere ", true, 1, {0, 0, 0, 1}, 0},
    {"K \u212A °K kelvin ", true, 1, {TEMPERATURE}, 0},
    {"mol mole ", true, 1, {0, 0, 0, 0, 0, 1}, 0},
    {"cd candela lm lumen ", true, 1, {0, 0, 0, 0, 0, 0, 1}, 0},
    {"Hz hertz Bq becquerel ", true, 1, {RATE}, 0},
    {"N newton ", true, 1, {FORCE}, 0},
    {"Pa pascal ", true, 1, {PRESSURE}, 0},
    {"J joule Nm ", true, 1, {ENERGY}, 0},
    {"W watt ", true, 1, {POWER}, 0},
    {"C coulomb ", true, 1, {0, 0, 1, 1}, 0},
    {"V volt ", true, 1, {1, 2, -3, -1}, 0},
    {"F farad ", true, 1, {-1, -2, 4, 2}, 0},
    {"\u03A9 \u2126 ohm Ohm ", true, 1, {1, 2, -3, -2}, 0},
    {"S siemens ", true, 1, {-1, -2, 3, 2}, 0},
    {"Wb weber ", true, 1, {1, 2, -2, -1}, 0},
    {"T tesla ", true, 1, {1, 0, -2, -1}, 0},
    {"H henry ", true, 1, {1, 2, -2, -2}, 0},
    {"lx lux ", true, 1, {0, -2, 0, 0, 0, 0, 1}, 0},
    {"Gy gray Sv sievert ", true, 1, {0, 2, -2}, 0},
    {"kat katal ", true, 1, {0, 0, -1, 0, 0, 1}, 0},
    {"°C ºC ℃ degC deg_C celsius Celsius ", false, 1, {TEMPERATURE}, 273.15},
    {"°F ºF ℉ degF deg_F fahrenheit Fahrenheit ", false, 5. / 9, {TEMPERATURE}, 459.67},

    {"rad radian sr steradian ", true, 1, {0}, 0},
    {"deg ° º degree ", false, PI / 180, {0}, 0},
    {"arcmin ", false, PI / 10800, {0}, 0},
    {"arcsec ", true, PI / 648000, {0}, 0},
    {"mas ", false, PI / 648000000, {0}, 0},
    {"dimensionless unitless none count dB mag ", false, 1, {0}, 0},
    {"% percent ", false, 1e-2, {0}, 0},
    {"‰ permille ", false, 1e-3, {0}, 0},
    {"ppm ", false, 1e-6, {0}, 0},
    {"ppb ", false, 1e-9, {0}, 0},

    {"min minute ", false, 60, {TIME}, 0},
    {"h hr hour ", false, 3600, {TIME}, 0},
    {"d day ", false, 86400, {TIME}, 0},
    {"wk week ", false, 604800, {TIME}, 0},
    {"month ", false, YEAR / 12, {TIME}, 0},
    {"yr year ", true, YEAR, {TIME}, 0},
    {"rpm bpm ", false, 1. / 60, {RATE}, 0},
    {"Ci curie ", true, 3.7e10, {RATE}, 0},

    {"\u00C5 \u212B angstrom Angstrom ", false, 1e-10, {LENGTH}, 0},
    {"micron ", false, 1e-6, {LENGTH}, 0},
    {"in inch inches ", false, 0.0254, {LENGTH}, 0},
    {"ft foot feet ", false, 0.3048, {LENGTH}, 0},
    {"yd yard ", false, 0.9144, {LENGTH}, 0},
    {"mi mile ", false, 1609.344, {LENGTH}, 0},
    {"nmi ", false, 1852, {LENGTH}, 0},
    {"Rsun R_sun R☉ ", false, 6.957e8, {LENGTH}, 0},
    {"AU au ", false, 149597870700, {LENGTH}, 0},
    {"ly lightyear ", false, 299792458 * YEAR, {LENGTH}, 0},
    {"pc parsec ", true, 149597870700 * (648000 / PI), {LENGTH}, 0},
    {"barn ", true, 1e-28, {0, 2}, 0},
    {"ha hectare ", false, 1e4, {0, 2}, 0},
    {"acre ", false, 4046.8564224, {0, 2}, 0},
    {"L l litre liter ", true, 1e-3, {0, 3}, 0},
    {"cc ", false, 1e-6, {0, 3}, 0},
    {"gal gallon ", false, 3.785411784e-3, {0, 3}, 0},
    {"mph ", false, 0.44704, {SPEED}, 0},
    {"kph ", false, 1 / 3.6, {SPEED}, 0},
    {"kn knot ", false, 1852. / 3600, {SPEED}, 0},

    {"u amu ", false, 1.6605390666e-27, {MASS}, 0},
    {"Da dalton ", true, 1.6605390666e-27, {MASS}, 0},
    {"oz ounce ", false, 0.028349523125, {MASS}, 0},
    {"lb pound ", false, 0.45359237, {MASS}, 0},
    {"t tonne ", true, 1e3, {MASS}, 0},
    {"Mearth M_earth ", false, 5.9722e24, {MASS}, 0},
    {"Mjup M_jup ", false, 1.89813e27, {MASS}, 0},
    {"Msun M_sun M☉ ", false, 1.98841e30, {MASS}, 0},
    {"M molar ", true, 1e3, {0, -3, 0, 0, 0, 1}, 0},

    {"dyn dyne ", false, 1e-5, {FORCE}, 0},
    {"lbf ", false, 4.4482216152605, {FORCE}, 0},
    {"kgf ", false, 9.80665, {FORCE}, 0},
    {"bar ", true, 1e5, {PRESSURE}, 0},
    {"atm atmosphere ", false, 101325, {PRESSURE}, 0},
    {"Torr torr ", true, 101325. / 760, {PRESSURE}, 0},
    {"mmHg ", false, 133.322387415, {PRESSURE}, 0},
    {"psi ", false, 6894.757293168361, {PRESSURE}, 0},
    {"P poise ", true, 0.1, {1, -1, -1}, 0},
    {"St stokes ", true, 1e-4, {0, 2, -1}, 0},
    {"eV electronvolt ", true, 1.602176634e-19, {ENERGY}, 0},
    {"erg ", false, 1e-7, {ENERGY}, 0},
    {"cal calorie ", true, 4.184, {ENERGY}, 0},
    {"Btu BTU ", false, 1055.05585262, {ENERGY}, 0},
    {"Wh ", true, 3600, {ENERGY}, 0},
    {"hp horsepower ", false, 745.6998715822702, {POWER}, 0},
    {"Lsun L_sun L☉ ", false, 3.828e26, {POWER}, 0},
    {"Jy jansky ", true, 1e-26, {1, 0, -2}, 0},
    {"Ah ", true, 3600, {0, 0, 1, 1}, 0},
    {"G gauss ", true, 1e-4, {1, 0, -2, -1}, 0}};

static const struct {
    const char *spellings;
    double scale;
} prefixes[] = {
    {"k kilo ", 1e3},   {"m milli ", 1e-3},  {"c centi ", 1e-2}, {"\u00B5 \u03BC u micro ", 1e-6},
    {"n nano ", 1e-9},  {"p pico ", 1e-12},  {"f femto ", 1e-15}, {"a atto ", 1e-18},
    {"M mega ", 1e6},   {"G giga ", 1e9},    {"T tera ", 1e12},  {"P peta ", 1e15},
    {"E exa ", 1e18},   {"d deci ", 1e-1},   {"h hecto ", 1e2},  {"da deca ", 1e1}};
/* clang-format on */

#define EACH_SPELLING(word, spellings)                                                             \
    for (const char *(word) = (spellings); *(word); (word) += strcspn(word, " ") + 1)

/* A name of two letters or more may have a plural, as in hrs and metres. */
static bool spells(const char *word, size_t length, const char *name, size_t name_length,
                   bool plural) {
    return length == name_length + plural && memcmp(word, name, name_length) == 0 &&
           (!plural ||
            (name_length >= 2 && islower((unsigned char)*name) && word[name_length] == 's'));
}

static bool find(const char *word, size_t length, const sk_own_bases *own, bool prefixed,
                 bool plural, sk_unit *unit) {
    *unit = SK_PURE_NUMBER;
    for (uint32_t i = 0; i < own->count; i++)
        if (spells(word, length, own->names[i], strlen(own->names[i]), plural)) {
            unit->exponents[SK_SI_BASES + i] = 1;
            return true;
        }
    for (const named_unit *named = units; named < units + SK_LENGTH(units); named++)
        EACH_SPELLING(name, named->spellings) {
            if ((prefixed && !named->takes_prefixes) ||
                !spells(word, length, name, strcspn(name, " "), plural))
                continue;
            for (int base = 0; base < SK_SI_BASES; base++)
                unit->exponents[base] = named->exponents[base];
            unit->scale = named->scale;
            unit->offset = named->offset;
            return true;
        }
    return false;
}

bool sk_unit_look_up(const char *word, size_t length, const sk_own_bases *own, sk_unit *unit) {
    for (int plural = 0; plural < 2; plural++) {
        if (find(word, length, own, false, plural, unit))
            return true;
        for (size_t i = 0; i < SK_LENGTH(prefixes); i++)
            EACH_SPELLING(prefix, prefixes[i].spellings) {
                const size_t skip = strcspn(prefix, " ");
                if (skip < length && memcmp(word, prefix, skip) == 0 &&
                    find(word + skip, length - skip, own, true, plural, unit)) {
                    unit->scale *= prefixes[i].scale;
                    return true;
                }
            }
    }
    return false;
}

enum { LONGEST_SUGGESTED = 16 };

/* Says whether a known unit differs from the word only in the case of one letter, or of all but
 * one, and puts that in its place. */
static bool recase(char *word, size_t length, const sk_own_bases *own) {
    char trial[LONGEST_SUGGESTED];
    sk_unit unit;
    for (size_t capital = length + 1; capital-- > 0;) {
        for (size_t at = 0; at < length; at++)
            trial[at] = (char)(at == capital ? toupper : tolower)((unsigned char)word[at]);
        if (sk_unit_look_up(trial, length, own, &unit)) {
            memcpy(word, trial, length);
            return true;
        }
    }
    return false;
}

void sk_unit_suggest(const char *word, size_t length, const sk_own_bases *own, sk_error *err) {
    char wanted[LONGEST_SUGGESTED], nearest[LONGEST_SUGGESTED] = "", name[LONGEST_SUGGESTED];
    sk_unit unit;
    if (length >= sizeof wanted)
        return;
    snprintf(wanted, sizeof wanted, "%.*s", (int)length, word);
    if (recase(wanted, length, own)) {
        sk_error_add(err, " (did you mean %s?)", wanted);
        return;
    }
    sk_speller speller = {.wanted = wanted};
    for (uint32_t i = 0; i < own->count; i++)
        sk_speller_offer(&speller, own->names[i]);
    for (size_t i = 0; i < SK_LENGTH(units); i++)
        EACH_SPELLING(spelling, units[i].spellings) {
            snprintf(name, sizeof name, "%.*s", (int)strcspn(spelling, " "), spelling);
            sk_speller_offer(&speller, name);
            if (speller.nearest == name)
                speller.nearest = memcpy(nearest, name, sizeof name);
        }
    if (speller.distance <= length / 3 && length > 3) {
        sk_error_add(err, " (did you mean %s?)", speller.nearest);
        return;
    }
    for (size_t cut = length - 1; cut > 0; cut--)
        if (sk_unit_look_up(word, cut, own, &unit) &&
            sk_unit_look_up(word + cut, length - cut, own, &unit)) {
            sk_error_add(err, " (did you mean %.*s, or the product %.*s %s?)", (int)cut, word,
                         (int)cut, word, wanted + cut);
            return;
        }
}
