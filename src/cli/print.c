/* A summary, for people and as JSON. */
#include "base/rate.h"
#include "cli/cli.h"
#include "problems/reporter.h"

#include <fnmatch.h>
#include <unistd.h>

/* The groups that have no line of figures, or one of their own making. */
static const char special_groups[] =
    "@(best|front|search|problem|predictions|targets|target_met|compiled|seconds)";

static void print_figures(const char *label, const sk_value *group) {
    if (!group)
        return;
    printf("%-10s", label);
    SK_EACH_MEMBER (figure, group) {
        const double value = sk_value_number_at(figure, 0);
        const bool is_whole = value == floor(value) && fabs(value) < 1e15;
        if (figure->kind == SK_VALUE_SCALAR && figure->is_text)
            printf("  %s %s", figure->name, sk_value_text_at(figure, 0));
        else if (figure->kind == SK_VALUE_SCALAR)
            printf(is_whole ? "  %s %.0f" : "  %s %.6g", figure->name, value);
    }
    printf("\n");
    SK_EACH_MEMBER (inner, group)
        if (inner->kind == SK_VALUE_GROUP)
            print_figures(inner->name, inner);
}

void sk_print_for_reader(const char *text, FILE *file) {
    SK_SCOPED(sk_text) printable = {0};
    sk_add_printable(&printable, text);
    fputs(isatty(fileno(file)) ? sk_text_get(&printable) : text, file);
}

static void print_remark(const char *remark) {
    if (!remark || !*remark)
        return;
    printf("            (");
    sk_print_for_reader(remark, stdout);
    printf(")\n");
}

static void print_run(const sk_summary *summary) {
    const sk_values *values = &summary->values;
    const char *cause = sk_values_text(values, "stopped_by");
    const double ranks = sk_values_number(values, "ranks"),
                 evolve = sk_values_number(values, "seconds/evolve"),
                 evaluations = sk_values_number(values, "evaluations"),
                 gp_ops = sk_values_number(values, "gp_ops");
    print_figures("target met", sk_values_find(values, "target_met"));
    printf("run         %s after %u generation%s%s%s; backend %s, %.0f rank%s\n", summary->status,
           summary->generations, sk_plural(summary->generations), *cause ? ", stopped by " : "",
           cause, sk_values_text(values, "backend"), ranks, sk_plural(ranks == 1));
    const double mutants = sk_values_number(values, "details/mutants"); /* not among the GPops */
    if (mutants > 0)
        printf("speed       %.3f s evolving, %s\n", evolve,
               sk_label_rate(mutants, evolve, "mutants").text);
    else if (gp_ops > 0)
        printf("speed       %.3f s evolving, %s at a mean size of %.1f\n", evolve,
               sk_label_rate(gp_ops, evolve, "GPop").text, sk_values_number(values, "mean_size"));
    else
        printf("speed       %.3f s evolving, %s\n", evolve,
               sk_label_rate(evaluations, evolve, "evaluations").text);
    if (sk_values_find(values, "compiled"))
        printf("compiled    %.0f%% of evaluations: %.0f programs as %.0f kernels, in %.3g s\n",
               100 * sk_values_number(values, "compiled/evaluations") / evaluations,
               sk_values_number(values, "compiled/programs"),
               sk_values_number(values, "compiled/kernels"),
               sk_values_number(values, "compiled/seconds"));
    printf("digest      %s%s\n", summary->digest,
           strcmp(sk_values_text(values, "math"), "fast") == 0 ? ", with fast math" : "");
}

sk_status sk_print_text(sk_text *text, FILE *file, sk_error *err) {
    const bool failed = text->failed;
    if (!failed)
        fputs(sk_text_get(text), file);
    sk_text_free(text);
    return failed ? SK_NO_MEMORY(err) : SK_OK;
}

static sk_status print_answer(const sk_reporter *reporter, const sk_values *values, sk_error *err) {
    SK_SCOPED(sk_text) answer = {0};
    reporter->print(values, &answer);
    if (answer.failed)
        return SK_NO_MEMORY(err);
    sk_print_for_reader(sk_text_get(&answer), stdout);
    SK_EACH_MEMBER (group, &values->root)
        if (group->kind == SK_VALUE_GROUP &&
            fnmatch(special_groups, group->name, FNM_EXTMATCH) != 0)
            print_figures(group->name, group);
    print_remark(reporter->footnote ? reporter->footnote(values) : NULL);
    return SK_OK;
}

sk_status sk_print_summary(const sk_summary *summary, const char *path, sk_arena *arena,
                           sk_error *err) {
    const sk_values *values = &summary->values;
    sk_stored_job stored;
    SK_TRY(sk_read_stored_job(summary, path, arena, &stored, err));
    const sk_reporter *reporter = sk_reporter_of(stored.problem);
    SK_TRY(print_answer(reporter, values, err));
    print_remark(summary->remark);
    for (uint32_t k = 0, count = sk_result_targets(values); k < count; k++) {
        const sk_values target = sk_target_values(values, k);
        printf("\ntarget      ");
        sk_print_for_reader(sk_values_text(&target, "name"), stdout);
        printf("\n\n");
        SK_TRY(print_answer(reporter, &target, err));
        printf("%s", k + 1 == count ? "\n" : "");
    }
    print_run(summary);
    return SK_OK;
}

sk_status sk_print_json(json_t *value, size_t flags, sk_error *err) {
    sk_text text = {0};
    sk_json_write(&text, value, flags);
    sk_text_add(&text, "\n");
    return sk_print_text(&text, stdout, err);
}
