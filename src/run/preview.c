/* The best formulas so far, for one who watches a run. They come from copies of rank 0's fronts, so
 * no other rank waits, and the search is as it would be unwatched. */
#include "run/report.h"
#include "run/save/sizes.h"

enum { MOST_DEMES = 64 };

/* Demes may be at any generation, since the arrays that a reporter reads never move. */
static sk_status take_deme(sk_run_state *run, uint32_t local, sk_report *report, sk_error *err) {
    SK_SCOPED(sk_arena) scratch = {0};
    sk_engine *engine = run->rank_context.engine;
    sk_arrays live;
    run->plan.method->type->state(run->local_demes.population, local, run->generations, &live);
    sk_arrays excerpt = sk_excerpt_of(&run->plan, &live);
    for (sk_array *array = excerpt.items; array < excerpt.items + excerpt.count; array++) {
        const void *on_engine = array->data;
        array->data = SK_TRY_NEW(&scratch, char, sk_array_bytes(array), err);
        if (on_engine)
            engine->calls->copy(engine, SK_COMPUTE, array->data, on_engine, sk_array_bytes(array));
    }
    engine->calls->finish(engine);
    SK_TRY(sk_engine_status(engine, err));
    sk_report_take(report, run->local_demes.routes.demes[local], &excerpt);
    return SK_OK;
}

static sk_status write_preview(sk_run_state *run, sk_text *out, sk_error *err) {
    SK_SCOPED(sk_arena) arena = {0};
    sk_report report;
    SK_TRY(sk_report_open(&report, run, &arena, err));
    const uint64_t locals = run->local_demes.routes.locals, count = SK_MIN(locals, MOST_DEMES);
    for (uint64_t i = 0; i < count; i++)
        SK_TRY(take_deme(run, (uint32_t)(i * locals / count), &report, err));
    return report.reporter->preview(report.state, out, err);
}

/* A failure that matters will be met by the search, or by the answer. */
static void preview(void *run, sk_text *out) { (void)write_preview(run, out, &(sk_error){""}); }

void sk_run_inform_watcher(sk_run_state *run, const sk_segment *segment) {
    sk_progress *progress = &run->history.progress;
    progress->deadline = segment->deadline;
    progress->preview = sk_reporter_of(run->plan.problem->type)->preview ? preview : NULL;
    progress->run = run;
}
