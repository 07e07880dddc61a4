/* A summary, for people and as JSON. */
#include "cli/cli.h"
#include "job/json.h"
#include "model/abridge.h"

#include <inttypes.h>

static void print_measures(const char *label, const sk_measures *measures) {
    if (measures->count == 0)
        return;
    printf("%-10s", label);
    for (const sk_measure *own = measures->items; own < measures->items + measures->count; own++) {
        const bool whole = own->value == floor(own->value) && fabs(own->value) < 1e15;
        printf(whole ? "  %s %.0f" : "  %s %.6g", own->name, own->value);
    }
    printf("\n");
}

/* As much of a model's formulas as fits in a row of a table. */
static void print_cut(const char *solution) {
    enum { WIDTH = 64 };
    sk_text line = {0};
    sk_model_abridge(&line, solution, WIDTH);
    printf("%s\n", sk_text_get(&line));
    sk_text_free(&line);
}

static void print_front(const sk_summary *summary) {
    if (summary->front_count == 0)
        return;
    printf("  model  size  %-12s  formula\n", summary->best.fitness_name);
    for (uint32_t i = 0; i < summary->front_count; i++) {
        const sk_front_entry *entry = &summary->front[i];
        printf("%c %5u %5u  %-12.6g  ", i == summary->chosen ? '*' : ' ', i, entry->size,
               entry->fitness);
        print_cut(entry->solution);
    }
    printf("\n");
}

/* Up to `width` characters of it, and then how long it is. */
static void print_list(const char *list, uint32_t size, int width) {
    if (strlen(list) <= (size_t)width) {
        printf("%s\n", list);
        return;
    }
    while (width > 1 && list[width] != ' ')
        width--;
    printf("%.*s ...%s (%u values)\n", width, list, *list == '[' ? "]" : "}", size);
}

/* Evenly spaced entries, with both ends. */
static void print_trade_offs(const sk_summary *summary) {
    enum { MOST_ROWS = 21 };
    const uint32_t count = summary->front_count, rows = SK_MIN(count, MOST_ROWS);
    printf("  point");
    for (uint32_t i = 0; i < summary->objective_count; i++)
        printf("  %-12s", summary->objective_names[i]);
    printf("  solution\n");
    for (uint32_t row = 0; row < rows; row++) {
        const size_t point = (size_t)row * (count - 1) / SK_MAX(rows - 1, 1);
        printf("%7zu", point);
        for (uint32_t i = 0; i < summary->objective_count; i++)
            printf("  %-12.6g", summary->objectives[point * summary->objective_count + i]);
        printf("  ");
        print_list(summary->front[point].solution, summary->front[point].size, 44);
    }
    printf("\nfront       %u point%s%s\n", count, sk_plural(count),
           rows < count ? ", of which show --json has all" : "");
}

/* A list of lists has a line for each, and its numbers are aligned. */
static void print_rows(const char *list, uint32_t size) {
    enum { MOST_ROWS = 40, WIDTH = 160 };
    const bool has_names = list[2] == '"';
    int widest = 0;
    for (const char *at = list; !has_names && *at; at++)
        widest = SK_MAX(widest, (int)strcspn(at, "[], "));
    const char *at = list + 1;
    bool is_cut = size > MOST_ROWS;
    for (uint32_t row = 0; row < MOST_ROWS && *at == '['; row++, at += strspn(at, "], ")) {
        int width = 0;
        for (at++; *at && *at != ']'; at += strspn(at, ", ")) {
            at += has_names;
            const int length = (int)strcspn(at, has_names ? "\"" : ",]");
            if (width < WIDTH)
                width += printf("%s%*.*s", width ? " " : "", widest, length, at);
            at += length + (has_names && at[length]);
        }
        is_cut |= width >= WIDTH;
        printf("%s\n", width >= WIDTH ? " ..." : "");
    }
    if (is_cut)
        printf("... (%u rows, which show --json has in full)\n", size);
}

static void print_vectors(const sk_summary *summary) {
    if (summary->front_count) {
        print_trade_offs(summary);
    } else {
        if (strncmp(summary->best.solution, "[[", 2) == 0)
            print_rows(summary->best.solution, summary->best.size);
        else
            print_list(summary->best.solution, summary->best.size, 1000);
        printf("\n");
    }
    printf("best        %s %.16g\n", summary->best.fitness_name, summary->best.fitness);
    print_measures("details", &summary->details);
    print_measures("workers", &summary->workers);
}

static void print_models(const sk_summary *summary) {
    printf("%s\n\n", summary->best.solution);
    print_front(summary);
    printf("best        %s %.6g  size %u\n", summary->best.fitness_name, summary->best.fitness,
           summary->best.size);
    print_measures("train", &summary->train);
    print_measures("test", &summary->test);
    print_measures("estimate", &summary->estimate);
    if (summary->estimate.count)
        printf("            (for new rows, allowing for the fit and the search; no row was held "
               "out)\n");
    if (summary->remark && *summary->remark)
        printf("            (%s)\n", summary->remark);
}

static void print_compiled(const sk_summary *summary) {
    const sk_measures *own = &summary->compiled;
    if (own->count > 0)
        printf("compiled    %.0f%% of evaluations: %.0f programs as %.0f kernels, in %.3g s\n",
               100 * sk_measure_of(own, "evaluations") / (double)summary->evaluations,
               sk_measure_of(own, "programs"), sk_measure_of(own, "kernels"),
               sk_measure_of(own, "seconds"));
}

void sk_print_summary(const sk_summary *summary) {
    const double evolve = sk_measure_of(&summary->seconds, "evolve");
    (summary->has_vectors ? print_vectors : print_models)(summary);
    print_measures("target met", &summary->target_met);
    printf("run         %s after %u generation%s%s%s; backend %s, %u rank%s\n", summary->status,
           summary->generations, sk_plural(summary->generations),
           *summary->stopped_by ? ", stopped by " : "", summary->stopped_by, summary->backend,
           summary->ranks, sk_plural(summary->ranks));
    if (summary->has_vectors)
        printf("speed       %.3f s evolving, %.3g evaluations/s\n", evolve,
               (double)summary->evaluations / evolve);
    else
        printf("speed       %.3f s evolving, %.1fe9 GPop/s at a mean size of %.1f\n", evolve,
               summary->gp_ops / evolve / 1e9, summary->mean_size);
    print_compiled(summary);
    printf("digest      %s%s\n", summary->digest,
           strcmp(summary->math, "fast") == 0 ? ", with fast math" : "");
}

static void put_string(const char *text) {
    sk_text json = {0};
    sk_json_string(&json, text);
    printf("%s", json.failed ? "null" : json.data);
    sk_text_free(&json);
}

/* JSON has no infinity and no NaN. */
static void put_number(double value) {
    sk_text text = {0};
    if (value == floor(value) && fabs(value) < 0x1p53)
        sk_text_add(&text, "%.0f", value);
    else if (isfinite(value))
        sk_text_add_number(&text, value, false);
    printf("%s", text.length ? text.data : "null");
    sk_text_free(&text);
}

static void put_text_field(const char *name, const char *text) {
    printf(",\n  \"%s\": ", name);
    if (*text)
        put_string(text);
    else
        printf("null");
}

static void put_number_field(const char *name, double value) {
    printf(",\n  \"%s\": ", name);
    put_number(value);
}

static void put_measures(const char *name, const sk_measures *measures) {
    printf(",\n  \"%s\": ", name);
    for (uint32_t i = 0; i < measures->count; i++) {
        printf(i ? ", " : "{");
        put_string(measures->items[i].name);
        printf(": ");
        put_number(measures->items[i].value);
    }
    printf(measures->count ? "}" : "null");
}

static void put_model(const sk_summary *summary, sk_front_entry model, size_t place) {
    printf("\"size\": %u, \"fitness\": ", model.size);
    put_number(model.fitness);
    for (uint32_t i = 0; i < summary->objective_count; i++) {
        printf(i ? ", " : ", \"objectives\": [");
        put_number(summary->objectives[place * summary->objective_count + i]);
    }
    printf("%s, \"solution\": ", summary->objective_count ? "]" : "");
    if (summary->has_vectors)
        printf("%s", model.solution);
    else
        put_string(model.solution);
}

static void put_models(const sk_summary *summary) {
    printf(",\n  \"best\": {\"deme\": %u, \"model\": ", summary->best.deme);
    put_number(summary->front_count ? summary->chosen : (double)NAN);
    printf(", ");
    put_model(summary,
              (sk_front_entry){summary->best.size, summary->best.fitness, summary->best.solution},
              summary->chosen);
    printf("},\n  \"front\": [");
    for (uint32_t i = 0; i < summary->front_count; i++) {
        printf("%s\n    {", i ? "," : "");
        put_model(summary, summary->front[i], i);
        printf("}");
    }
    printf("]");
    for (uint32_t i = 0; i < summary->objective_count; i++) {
        printf(i ? ", " : ",\n  \"objective_names\": [");
        put_string(summary->objective_names[i]);
    }
    printf("%s", summary->objective_count ? "]" : "");
}

void sk_print_json(const sk_summary *summary) {
    printf("{\n  \"format_version\": %u", summary->format_version);
    put_text_field("skerry_version", summary->skerry_version);
    put_text_field("status", summary->status);
    put_text_field("stopped_by", summary->stopped_by);
    put_number_field("generations", summary->generations);
    put_text_field("digest", summary->digest);
    put_text_field("fingerprint", summary->fingerprint);
    put_text_field("backend", summary->backend);
    put_text_field("math", summary->math);
    put_text_field("evaluator", summary->evaluator);
    put_number_field("ranks", summary->ranks);
    put_text_field("goal", sk_summary_goal(summary));
    put_models(summary);
    put_measures("details", &summary->details);
    put_measures("workers", &summary->workers);
    put_measures("train", &summary->train);
    put_measures("test", &summary->test);
    put_measures("estimate", &summary->estimate);
    put_measures("target_met", &summary->target_met);
    printf(",\n  \"evaluations\": %" PRIu64, summary->evaluations);
    put_number_field("gp_ops", summary->gp_ops);
    put_number_field("mean_size", summary->mean_size);
    put_measures("compiled", &summary->compiled);
    put_measures("seconds", &summary->seconds);
    printf("\n}\n");
}
