/* From the demes' best individuals to the front that is reported, and the model chosen on it. It
 * works on copies, and reads only the training rows until the choice is made. */
#ifndef SK_RUN_REPORT_H
#define SK_RUN_REPORT_H

#include "record/summary.h"
#include "run/plan.h"
#include "run/trade_offs.h"

typedef struct {
    uint32_t *genes;
    uint32_t size, deme; /* a size of 0 means that there is none */
    double fitness;
    double standing; /* its fitness, with any handicap that counts */
} sk_finalist;

typedef struct {
    const sk_plan *plan;
    double searched; /* the best fitness of all */
    uint32_t places, depth;
    sk_finalist *finalists;   /* `depth` for each place on a front, and then the fittest of all */
    sk_trade_offs trade_offs; /* with several objectives */
    sk_measures account;      /* the method's */
} sk_report;

sk_status sk_report_open(sk_report *report, const sk_plan *plan, sk_arena *arena, sk_error *err);

/* Takes each deme's state, in deme order. */
void sk_report_take(sk_report *report, uint32_t deme, const sk_arrays *state);

/* Fills in the summary's best, front, errors and predictions, in the arena, and gives the
 * best's genes. */
sk_status sk_report_write(const sk_report *report, uint32_t threads, sk_arena *arena,
                          sk_summary *summary, const uint32_t **genes, sk_error *err);

/* Estimates the seconds that sk_report_write() would take for programs, by timing a part of its
 * work. The arena is for scratch. */
sk_status sk_report_time(const sk_report *report, uint32_t threads, sk_arena *arena,
                         double *seconds, sk_error *err);

/* What sk_report_write() does for vectors, which have details in place of train and test. */
sk_status sk_report_vectors(const sk_report *report, sk_arena *arena, sk_summary *summary,
                            const uint32_t **genes, sk_error *err);

#endif
