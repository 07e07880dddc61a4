/* The answer of a problem with several subproblems: a front and a choice for each, and one model of
 * all the choices. Each loss or score of the whole is the worst of theirs, so that a test of it,
 * such as stop.target, holds for every target. */
#include "problems/programs.h"
#include "problems/reports/reports.h"

typedef struct {
    sk_search_info search;
    uint32_t count;
    struct {
        void *report;
        bool has_demes; /* timing takes only some */
    } parts[SK_MAX_TARGETS];
} targets_report;

static sk_status open_report(sk_search_info search, sk_arena *arena, void **state, sk_error *err) {
    targets_report *self = *state = SK_TRY_NEW(arena, targets_report, 1, err);
    self->search = search;
    self->count = sk_subproblem_count(search.problem);
    for (uint32_t k = 0; k < self->count; k++) {
        search.problem = sk_subproblem_at(self->search.problem, k);
        SK_TRY(sk_model_reporter.open(search, arena, &self->parts[k].report, err));
    }
    return SK_OK;
}

static void take_deme(void *state, uint32_t deme, sk_individual best, const sk_pool *front) {
    targets_report *self = state;
    const uint32_t k = deme / self->search.demes;
    self->parts[k].has_demes = true;
    sk_model_reporter.take(self->parts[k].report, deme, best, front);
}

/* Of two figures, the one that stands for both. NaN is one that a target lacks. */
static double combine(const char *name, double a, double b) {
    if (strcmp(name, "chi2") == 0 || strcmp(name, "dof") == 0)
        return isnan(b) ? a : a + b;
    return strcmp(name, "r2") == 0 || strcmp(name, "rows") == 0 ? fmin(a, b) : fmax(a, b);
}

static void keep_worst(sk_values *whole, const sk_values *part, const char *group) {
    sk_measures worst = sk_values_measures(part, group);
    const sk_measures before = sk_values_measures(whole, group);
    for (sk_measure *figure = worst.items; figure < worst.items + worst.count; figure++)
        figure->value = combine(figure->name, figure->value, sk_measure_of(&before, figure->name));
    sk_values_put_measures(whole, group, &worst);
}

static void put_worst(sk_values *whole, const sk_summary *parts, uint32_t count) {
    const sk_values *worst = &parts->values;
    double size = 0;
    for (uint32_t k = 0; k < count; k++) {
        const sk_values *part = &parts[k].values;
        size += sk_values_number(part, "best/size");
        if (sk_values_number(part, "best/fitness") > sk_values_number(worst, "best/fitness"))
            worst = part;
    }
    sk_values_put_count(whole, "best/deme", (uint32_t)sk_values_number(worst, "best/deme"));
    sk_values_put_count(whole, "best/size", (uint32_t)size);
    sk_values_put_number(whole, "best/fitness", sk_values_number(worst, "best/fitness"));
}

static void add_message(sk_text *all, const char *target, const char *message) {
    if (message && *message)
        sk_text_add(all, "%sfor %.40s, %s", all->length ? "; " : "", target, message);
}

void sk_join_target_figures(sk_summary *whole, const sk_summary *parts, const sk_schema *schema) {
    static const char *const groups[] = {"search", "train", "test", "estimate"};
    sk_text remarks = {0}, warnings = {0};
    for (uint32_t k = 0; k < schema->target_count; k++) {
        for (size_t i = 0; i < SK_LENGTH(groups); i++)
            keep_worst(&whole->values, &parts[k].values, groups[i]);
        add_message(&remarks, sk_target_name(schema, k), parts[k].remark);
        add_message(&warnings, sk_target_name(schema, k), parts[k].warning);
    }
    whole->remark = sk_text_keep(&remarks, whole->values.arena);
    if (warnings.length)
        whole->warning = sk_text_keep(&warnings, whole->values.arena);
}

static sk_status join_forms(sk_values *whole, const sk_summary *parts, const sk_schema *schema,
                            sk_error *err) {
    sk_fitted_form *forms = SK_TRY_NEW(whole->arena, sk_fitted_form, schema->target_count, err);
    for (uint32_t k = 0; k < schema->target_count; k++)
        SK_TRY(
            sk_fitted_form_get(&forms[k], &parts[k].values, "best", NULL, NULL, whole->arena, err));
    return sk_fitted_forms_join(forms, schema, whole, "best", err);
}

static sk_status write_results(void *state, sk_summary *summary, sk_error *err) {
    const targets_report *self = state;
    if (self->count == 1)
        return sk_model_reporter.write(self->parts->report, summary, err);
    sk_values *values = &summary->values;
    sk_summary *parts = SK_TRY_NEW(values->arena, sk_summary, self->count, err);
    const char *texts[SK_MAX_TARGETS], *joined;
    sk_schema schema;
    SK_TRY(sk_schema_unpack(self->search.inputs, values->arena, &schema, err));
    for (uint32_t k = 0; k < self->count; k++) {
        sk_values *part = &parts[k].values;
        part->arena = values->arena;
        sk_values_put_text(part, "name", sk_target_name(&schema, k));
        SK_TRY(sk_model_reporter.write(self->parts[k].report, &parts[k], err));
        sk_values_put_text(part, "best/fitness_name",
                           sk_subproblem_at(self->search.problem, k)->fitness_name);
        sk_put_target_values(values, k, part);
        texts[k] = sk_values_text(part, "best/solution");
    }
    SK_TRY(sk_model_join(&schema, texts, values->arena, &joined, err));
    sk_values_put_text(values, "solutions", "models");
    put_worst(values, parts, self->count);
    sk_join_target_figures(summary, parts, &schema);
    sk_values_put_text(values, "best/solution", joined);
    return join_forms(values, parts, &schema, err);
}

/* The subproblems that have no demes here are taken to be like the others. */
static sk_status time_report(void *state, const sk_time_used *used, sk_arena *arena,
                             double *seconds, sk_error *err) {
    const targets_report *self = state;
    if (self->count == 1)
        return sk_model_reporter.time(self->parts->report, used, arena, seconds, err);
    const double began = sk_now();
    double sum = 0, timed = 0;
    for (uint32_t k = 0; k < self->count; k++) {
        if (!self->parts[k].has_demes)
            continue;
        SK_TRY(sk_model_reporter.time(self->parts[k].report, NULL, arena, seconds, err));
        sum += *seconds;
        timed++;
    }
    *seconds = sum / timed * self->count;
    return used ? sk_check_report_time(sk_subproblem_at(self->search.problem, 0), used,
                                       sk_now() - began + *seconds, err)
                : SK_OK;
}

static sk_status preview(void *state, sk_text *out, sk_error *err) {
    const targets_report *self = state;
    if (self->count == 1)
        return sk_model_reporter.preview(self->parts->report, out, err);
    SK_SCOPED(sk_arena) arena = {0};
    sk_schema schema;
    SK_TRY(sk_schema_unpack(self->search.inputs, &arena, &schema, err));
    for (uint32_t k = 0; k < self->count; k++) {
        SK_SCOPED(sk_text) line = {0};
        SK_TRY(sk_model_reporter.preview(self->parts[k].report, &line, err));
        if (line.length)
            sk_text_add(out, "%s = %s", sk_target_name(&schema, k), sk_text_get(&line));
    }
    return SK_OK;
}

static const char *footnote(const sk_values *values) {
    if (!sk_result_targets(values))
        return sk_model_reporter.footnote(values);
    if (sk_targets_share_a_program(values))
        return "unexplained is the mean over the targets; any other loss or score is their worst";
    return sk_values_find(values, "train/chi2")
               ? "size, chi2 and dof are sums over the targets; any other figure is their worst"
               : "size is the sum over the targets; any other figure is their worst";
}

const sk_reporter sk_targets_reporter = {open_report,     take_deme, write_results, time_report,
                                         sk_print_models, footnote,  preview};
