#include "eval/compile/forecast.h"

#include "eval/compile/align.h"

/* Until they are measured, the compiler's costs are guessed a little low, so that it gets a try
 * wherever it might win. */
static const double guessed_compiling = 2e-4, guessed_gain = 4;

/* Each refusal scales the cost of compiling by this. So if compiling is r times too slow, it is
 * tried again after 50 ln(r) refusals. */
static const double fading = 0.98;

static double compiling(const sk_costs *costs) {
    return costs->compiling > 0 ? costs->compiling : guessed_compiling;
}

bool sk_compiling_may_pay(const sk_costs *costs, double passes, uint32_t threads) {
    return costs->interpreting * passes * SK_MOST_MERGED * threads >
           SK_MIN(compiling(costs), guessed_compiling);
}

bool sk_compiling_pays(sk_costs *costs, const sk_demand *demand) {
    const double interpreted = costs->interpreting * demand->own_steps * demand->passes;
    const double host = demand->grouping + compiling(costs) * demand->critical_path;
    const double device = costs->running > 0
                              ? costs->running * demand->passed_steps * demand->passes
                              : interpreted / guessed_gain;
    /* The share of the time that overlapping cannot hide. It is never 0, since each transfer of
     * donations empties the pipeline. */
    const double unhidden = demand->overlaps ? 0.1 : 1;
    if (SK_MAX(host, device) + unhidden * SK_MIN(host, device) < interpreted)
        return true;
    costs->compiling *= fading;
    costs->running *= fading;
    return false;
}
