#include "operators/pressure.h"

#include "base/precise.h"
#include "job/keys.h"

static double logarithm(double x) { return sk_precise_apply(SK_LOG, x, 0); }

/* Of x > 0, by Stirling's series, but for a constant that cancels in every use. */
static double log_gamma(double x) {
    double product = 1;
    while (x < 16) {
        product *= x;
        x += 1;
    }
    const double r = 1 / (x * x);
    const double series = (1.0 / 12 - r * (1.0 / 360 - r * (1.0 / 1260 - r / 1680))) / x;
    return (x - 0.5) * logarithm(x) - x + series - logarithm(product);
}

/* Whether more than 1 - few of the winners come from the best `few` of the deme. */
static bool exceeds(double size, double tournament, bool replacement, double few) {
    if (replacement)
        return tournament * logarithm(1 - few) < logarithm(few);
    const double all = size + 1, rest = all - few * size;
    return rest <= tournament || (log_gamma(all - tournament) - log_gamma(all)) -
                                         (log_gamma(rest - tournament) - log_gamma(rest)) <
                                     logarithm(few);
}

enum { HALVINGS = 80 };

double sk_pressure_of(uint32_t size, double tournament, bool replacement) {
    double low = 0, high = 0.5;
    for (int round = 0; round < HALVINGS; round++) {
        const double few = (low + high) / 2;
        *(exceeds(size, tournament, replacement, few) ? &high : &low) = few;
    }
    return 1 - high;
}

sk_status sk_tournament_for(uint32_t size, const char *text, bool replacement, double *tournament,
                            sk_error *err) {
    double pressure, low = 1, high = replacement ? SK_MAX_TOURNAMENT : size;
    if (!sk_parse_share(text, &pressure))
        pressure = 0;
    else if (pressure >= 50 && !strchr(text, '%'))
        pressure /= 100;
    if (pressure < 0.5 || pressure >= 1)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "must be from 50%% (random selection) to below 100%%, not '%.80s'", text);
    const double most = sk_pressure_of(size, high, replacement);
    if (pressure > most + 1e-12)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "must be at most %.5f%%, which a tournament of %s%.0f gives, not '%.80s'",
                       floor(most * 1e7) / 1e5, replacement ? "" : "the whole deme of ", high,
                       text);
    for (int round = 0; pressure > 0.5 && round < HALVINGS; round++) {
        const double middle = (low + high) / 2;
        *(exceeds(size, middle, replacement, 1 - pressure) ? &high : &low) = middle;
    }
    *tournament = low;
    return SK_OK;
}
