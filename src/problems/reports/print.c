/* The top of a printed summary: the best solution and the front. */
#include "base/json.h"
#include "model/abridge.h"
#include "model/fitted_form.h"
#include "problems/reports/reports.h"

#include <stdio.h>

/* A model whose constants differ by group lists them all, so its form says more. */
static const char *shown_formula(const sk_values *values, const char *group, const char *model) {
    char groups[128], form[128];
    snprintf(groups, sizeof groups, "%s/constants/group", group);
    snprintf(form, sizeof form, "%s/form", group);
    return sk_values_find(values, groups) ? sk_values_text(values, form) : model;
}

static void print_model_front(const sk_values *values, sk_text *out) {
    enum { WIDTH = 64 };
    const sk_value *sizes = sk_values_find(values, "front/size"),
                   *fitness = sk_values_find(values, "front/fitness"),
                   *solutions = sk_values_find(values, "front/solution");
    if (!sizes)
        return;
    sk_text_add(out, "  model  size  %-12s  formula\n",
                sk_values_text(values, "best/fitness_name"));
    for (uint32_t i = 0; i < sizes->rows; i++) {
        sk_text formula = {0};
        sk_model_abridge(
            &formula,
            shown_formula(values, sk_row_group("front", i).path, sk_value_text_at(solutions, i)),
            WIDTH);
        sk_text_add(out, "%c %5u %5.0f  %-12.6g  %s\n",
                    i == sk_values_number(values, "front/chosen") ? '*' : ' ', i,
                    sk_value_number_at(sizes, i), sk_value_number_at(fitness, i),
                    sk_text_get(&formula));
        sk_text_free(&formula);
    }
    sk_text_add(out, "\n");
}

void sk_print_models(const sk_values *values, sk_text *out) {
    sk_text_add(out, "%s\n",
                shown_formula(values, "best", sk_values_text(values, "best/solution")));
    for (uint64_t i = 0; i < sk_values_rows(values, "best/parts/call"); i++)
        sk_text_add(out, "%s %s = %s\n", i ? "  and" : "where",
                    sk_value_text_at(sk_values_find(values, "best/parts/call"), i),
                    sk_value_text_at(sk_values_find(values, "best/parts/solution"), i));
    sk_text_add(out, "\n");
    if (!sk_values_find(values, "targets/0/best/form")) /* or each target's part has its own */
        sk_fitted_form_print(values, "best", out);
    print_model_front(values, out);
    sk_text_add(out, "best        %s %.6g  size %.0f\n",
                sk_values_text(values, "best/fitness_name"),
                sk_values_number(values, "best/fitness"), sk_values_number(values, "best/size"));
}

/* Up to `width` characters of a list or a map, and then how long it is. */
static void print_abridged(const char *json, double size, int width, sk_text *out) {
    if (strlen(json) <= (size_t)width) {
        sk_text_add(out, "%s\n", json);
        return;
    }
    while (width > 1 && json[width] != ' ')
        width--;
    sk_text_add(out, "%.*s ...%s (%.0f values)\n", width, json, *json == '[' ? "]" : "}", size);
}

/* Evenly spaced points, with both ends. */
static void print_trade_offs(const sk_values *values, uint64_t count, sk_text *out) {
    enum { MOST_ROWS = 21 };
    const sk_value *names = sk_values_find(values, "front/objective_names"),
                   *objectives = sk_values_find(values, "front/objectives");
    const uint64_t rows = SK_MIN(count, MOST_ROWS), columns = names ? names->rows : 0;
    sk_text_add(out, "  point");
    for (uint64_t i = 0; i < columns; i++)
        sk_text_add(out, "  %-12s", sk_value_text_at(names, i));
    sk_text_add(out, "  solution\n");
    for (uint64_t row = 0; row < rows; row++) {
        const size_t point = row * (count - 1) / SK_MAX(rows - 1, 1);
        sk_text_add(out, "%7zu", point);
        for (uint64_t i = 0; i < columns; i++)
            sk_text_add(out, "  %-12.6g", sk_value_number_at(objectives, point * columns + i));
        sk_text_add(out, "  ");
        print_abridged(sk_value_text_at(sk_values_find(values, "front/solution"), point),
                       sk_value_number_at(sk_values_find(values, "front/size"), point), 44, out);
    }
    sk_text_add(out, "\nfront       %zu point%s%s\n", (size_t)count, sk_plural(count),
                rows < count ? ", of which show --json has all" : "");
}

/* Adds a name as it is, or a number aligned to the right of so many columns. */
static void print_cell(const json_t *cell, int width, sk_text *out) {
    sk_text number = {0};
    sk_json_write(&number, sk_json_number(json_number_value(cell)), 0);
    sk_text_add(out, "%*s", width,
                json_is_string(cell) ? json_string_value(cell) : sk_text_get(&number));
    sk_text_free(&number);
}

static int widest_number(const json_t *rows) {
    size_t widest = 0;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        for (size_t k = 0; json_is_number(json_array_get(row, k)); k++) {
            sk_text cell = {0};
            print_cell(json_array_get(row, k), 0, &cell);
            widest = SK_MAX(widest, cell.length);
            sk_text_free(&cell);
        }
    }
    return (int)widest;
}

/* A list of lists has a line for each. */
static void print_rows(const char *json, sk_text *out) {
    enum { MOST_ROWS = 40, WIDTH = 160 };
    json_t *rows = json_loads(json, JSON_DECODE_INT_AS_REAL, NULL);
    const int widest = widest_number(rows);
    bool is_cut = json_array_size(rows) > MOST_ROWS;
    for (size_t i = 0; i < SK_MIN(json_array_size(rows), MOST_ROWS); i++) {
        const json_t *row = json_array_get(rows, i);
        const size_t end = out->length + WIDTH;
        for (size_t k = 0; k < json_array_size(row) && out->length < end; k++) {
            sk_text_add(out, "%s", k ? " " : "");
            print_cell(json_array_get(row, k), widest, out);
        }
        is_cut |= out->length >= end;
        sk_text_add(out, "%s\n", out->length >= end ? " ..." : "");
    }
    if (is_cut)
        sk_text_add(out, "... (%zu rows, which show --json has in full)\n", json_array_size(rows));
    out->failed |= !rows;
    json_decref(rows);
}

void sk_print_vectors(const sk_values *values, sk_text *out) {
    const uint64_t points = sk_values_rows(values, "front/solution");
    const char *solution = sk_values_text(values, "best/solution");
    if (points)
        print_trade_offs(values, points, out);
    else if (strncmp(solution, "[[", 2) == 0)
        print_rows(solution, out);
    else
        print_abridged(solution, sk_values_number(values, "best/size"), 1000, out);
    sk_text_add(out, "%sbest        %s %.16g\n", points ? "" : "\n",
                sk_values_text(values, "best/fitness_name"),
                sk_values_number(values, "best/fitness"));
    if (sk_values_find(values, "best/error"))
        sk_text_add(
            out,
            "            (the mean of %.0f fresh evaluations, with a standard error of %.2g)\n",
            sk_values_number(values, "best/samples"), sk_values_number(values, "best/error"));
}
