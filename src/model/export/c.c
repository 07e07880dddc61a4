/* A model as one file of C99, which is also C++. */
#include "model/export/code.h"

#include <stdio.h>

static sk_binding number(sk_text *out, double value) {
    return sk_code_number(out, value, "HUGE_VAL", "(double)NAN");
}

static const sk_spellings spellings = {[SK_TO_FLOAT32] = SK_ENCLOSING("f32(@a)", SK_BINDS_ATOM),
                                       [SK_AND] = SK_ENCLOSING("(@a && @b)", SK_BINDS_ATOM),
                                       [SK_OR] = SK_ENCLOSING("(@a || @b)", SK_BINDS_ATOM),
                                       [SK_NAND] = SK_ENCLOSING("!(@a && @b)", SK_BINDS_ATOM),
                                       [SK_NOR] = SK_ENCLOSING("!(@a || @b)", SK_BINDS_ATOM),
                                       [SK_XOR] = SK_ENCLOSING("differ(@a, @b)", SK_BINDS_ATOM),
                                       [SK_NOT] = SK_ENCLOSING("!@a", SK_BINDS_ATOM),
                                       [SK_IF] = SK_ENCLOSING("(@a ? !!@b : !!@c)", SK_BINDS_ATOM)};

static const char basics[] =
    "static double fma32(double a, double b, double c) {\n"
    "    return f32((double)fmaf((float)a, (float)b, (float)c));\n}\n\n"
    "static double pick(int test, double yes, double no) { return test ? yes : no; }\n\n";

static const char scaled[] =
    "static double scaled(double x, double n) { return isnan(n) ? n : ldexp(x, (int)n); }\n\n";

static const char exponent[] = "static double exponent_of(double x) {\n    int n = 0;\n"
                               "    return isfinite(frexp(x, &n)) ? n : 0;\n}\n\n";

static const char far_angle[] =
    "static double far_angle(double x, double cosine) {\n"
    "    /* The bits of 1 / (2 pi). */\n"
    "    static const unsigned long long turns[] = {0, 0x28BE60DB9391054A, 0x7F09D5F47D4D3770,\n"
    "                                               0x36D8A5664F10E410, 0};\n"
    "    if (!(x > 131072 && x < HUGE_VAL))\n        return (double)NAN;\n"
    "    int n;\n"
    "    const unsigned long long whole = (unsigned long long)(frexp(x, &n) * 16777216);\n"
    "    const unsigned long long *at = turns + (n + 40) / 64, quarter = 1ull << 62;\n"
    "    const int shift = (n + 40) % 64;\n"
    "    const unsigned long long high = at[0] << shift | at[1] >> 1 >> (63 - shift);\n"
    "    const unsigned long long low = (at[1] << shift | at[2] >> 1 >> (63 - shift)) >> 32;\n"
    "    const unsigned long long phase =\n"
    "        whole * high + (whole * low >> 32) + (cosine > 0 ? quarter : 0);\n"
    "    const double r = f32((double)(long long)(phase << 1) * ldexp(3.141592653589793, -64));\n"
    "    return (phase + quarter) >> 63 ? -r : r;\n}\n\n";

static const sk_skeleton skeleton = {
    .functions = {"static double %s(double a) {\n    (void)a;\n",
                  "static double %s(double a, double b) {\n    (void)a, (void)b;\n"},
    .listing = "static double formula_%u(const double *x) {\n    (void)x;\n",
    .targets = "static void formulas_%u(const double *x, double *y) {\n    (void)x;\n",
    .steps = "    double n[%u] = {0};\n    (void)n;\n",
    .loop = "    for (long i = 0; i < %u; i++) {\n",
    .end_loop = "    }\n",
    .next = "        double next[%u];\n",
    .take_next = "        memcpy(n, next, sizeof n);\n"};

static const sk_language language = {SK_TO_C,
                                     {spellings, number, NULL, "(", ")", true, {0}},
                                     {{basics, scaled, exponent, far_angle},
                                      "static double ",
                                      "double ",
                                      " {\n",
                                      "}\n\n",
                                      "const double ",
                                      ";"},
                                     &skeleton,
                                     NULL};

static const char rounding[] =
    "static double f32(double a) {\n"
    "    volatile float rounded = (float)a; /* or a compiler may fuse a product with a sum */\n"
    "    return (double)rounded;\n}\n\n";

/* Defines the functions that the formulas call and C lacks. */
static void write_helpers(sk_text *out, const sk_code *code) {
    for (uint32_t f = 0; f < SK_FUNCTION_COUNT; f++)
        if (sk_exports_of[f].c_body && sk_code_calls(code, f))
            sk_text_add(out, "static double %s(double a%s) { return %s; }\n\n",
                        code->spellings[false][f].pattern,
                        sk_function_arity(f) == 2 ? ", double b" : "", sk_exports_of[f].c_body);
    if (sk_code_calls(code, SK_IF_NEGATIVE))
        sk_text_add(
            out, "static double ifneg(double t, double a, double b) { return t < 0 ? a : b; }\n\n");
    if (sk_code_calls(code, SK_TO_FLOAT32))
        sk_text_add(out, "%s", rounding);
    if (sk_code_calls(code, SK_XOR))
        sk_text_add(out, "static double differ(double a, double b) { return !a != !b; }\n\n");
    sk_write_elementary(out, &language.dialect, code->called_narrow);
}

static void write_texts(sk_text *out, const char *name, const char *const *texts, uint32_t count) {
    sk_text_add(out, "extern const char *const skerry_%s[];\nconst char *const skerry_%s[] = {\n",
                name, name);
    for (uint32_t i = 0; i < count; i++) {
        sk_text_add(out, "    /* %u */ ", i);
        sk_code_c_string(out, texts[i]);
        sk_text_add(out, ",\n");
    }
    sk_text_add(out, "};\n\n");
}

static void write_head(sk_text *out, const sk_schema *schema) {
    sk_text_add(out,
                "/* A model from Skerry. Link with -lm, and compile without -ffast-math. */\n"
                "#include <math.h>\n#include <string.h>\n\n"
                "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n"
                "enum { SKERRY_INPUTS = %u, SKERRY_COLUMNS = %u, SKERRY_CLASSES = %u };\n\n",
                schema->input_count, schema->column_count, schema->class_count);
    write_texts(out, "inputs", schema->names, schema->input_count);
    if (schema->class_count)
        write_texts(out, "classes", schema->classes, schema->class_count);
    if (!schema->target_count)
        return;
    sk_text_add(out, "enum { SKERRY_TARGETS = %u };\n\n", schema->target_count);
    write_texts(out, "targets", schema->names + schema->input_count, schema->target_count);
}

/* Only the helpers that are called go above them, since a compiler warns of others. */
static sk_status write_formulas(const sk_export *to) {
    SK_SCOPED(sk_text) formulas = {0};
    sk_export aside = *to;
    aside.out = &formulas;
    sk_code code;
    SK_TRY(sk_code_write(&code, &aside, &language));
    write_helpers(to->out, &code);
    sk_text_append(to->out, sk_text_get(&formulas), formulas.length);
    to->out->failed |= formulas.failed;
    return SK_OK;
}

static void write_fill(sk_text *out, const sk_schema *schema) {
    sk_text_add(out, "/* Replaces missing inputs, and says whether all then have a value. */\n"
                     "static int fill(const double *given, double *x) {\n"
                     "    static const double fills[] = {\n");
    for (uint32_t i = 0; i < schema->input_count; i++) {
        sk_text_add(out, "        /* %u */ ", i);
        number(out, schema->inputs[i].fill);
        sk_text_add(out, ",\n");
    }
    sk_text_add(out, "    };\n"
                     "    for (int i = 0; i < SKERRY_INPUTS; i++) {\n"
                     "        x[i] = isnan(given[i]) ? fills[i] : given[i];\n"
                     "        if (isnan(x[i]))\n            return 0;\n"
                     "    }\n    return 1;\n}\n\n");
}

static void write_classifier(sk_text *out, const sk_schema *schema) {
    const uint32_t count = sk_model_listings(schema);
    sk_text_add(out,
                "/* Gives the log-odds of %s. Returns 0 if an input has no value. */\n"
                "int skerry_log_odds(const double *inputs, double odds[%u]) {\n"
                "    double x[SKERRY_INPUTS];\n"
                "    if (!fill(inputs, x))\n        return 0;\n",
                count > 1 ? "each class against the rest" : "class 1", count);
    for (uint32_t k = 0; k < count; k++)
        sk_text_add(out, "    odds[%u] = formula_%u(x);\n", k, k);
    sk_text_add(
        out,
        "    return 1;\n}\n\n"
        "/* The index in skerry_classes for one value of each of skerry_inputs, or NaN. */\n"
        "double skerry_model(const double *inputs) {\n"
        "    double odds[%u];\n"
        "    if (!skerry_log_odds(inputs, odds))\n        return (double)NAN;\n%s}\n\n",
        count,
        count == 1 ? "    return odds[0] > 0;\n"
                   : "    int best = 0;\n"
                     "    for (int k = 1; k < SKERRY_CLASSES; k++)\n"
                     "        if (odds[k] > odds[best] || (isnan(odds[best]) && "
                     "!isnan(odds[k])))\n"
                     "            best = k;\n"
                     "    return best;\n");
}

static void write_targets(sk_text *out, const sk_model *model) {
    sk_text_add(out,
                "/* Predicts each of skerry_targets from one value of each of skerry_inputs. */\n"
                "void skerry_model(const double *inputs, double *targets) {\n"
                "    double x[SKERRY_INPUTS];\n"
                "    for (int k = 0; k < SKERRY_TARGETS; k++)\n"
                "        targets[k] = (double)NAN;\n"
                "    if (!fill(inputs, x))\n        return;\n");
    for (uint32_t k = 0; k < model->schema->target_count; k++)
        if (!sk_shares_steps(model, k))
            sk_text_add(out, "    formulas_%u(x, targets);\n", k);
    sk_text_add(out, "}\n\n");
}

static void write_input(sk_text *out, const sk_feature *input) {
    char cell[64];
    if (input->lag)
        snprintf(cell, sizeof cell, "(row - %u) * SKERRY_COLUMNS + %u", input->lag, input->column);
    else
        snprintf(cell, sizeof cell, "row * SKERRY_COLUMNS + %u", input->column);
    if (!input->level) {
        sk_text_add(out, "numbers[%s];\n", cell);
        return;
    }
    sk_text_add(out, "has_level(texts[%s], ", cell);
    sk_code_c_string(out, input->level);
    sk_text_add(out, ");\n");
}

static sk_status write_table_reader(const sk_export *to) {
    const sk_schema *schema = to->model->schema;
    uint32_t lag = 0;
    bool has_text = false;
    for (uint32_t i = 0; i < schema->input_count; i++) {
        lag = SK_MAX(lag, schema->inputs[i].lag);
        has_text |= schema->inputs[i].level != NULL;
    }
    if (!lag && !has_text)
        return SK_OK;
    const char **names = SK_TRY_NEW(to->arena, const char *, schema->column_count, to->err);
    for (uint32_t i = 0; i < schema->column_count; i++)
        names[i] = schema->columns[i].name;
    if (has_text)
        sk_text_add(to->out, "static double has_level(const char *cell, const char *level) {\n"
                             "    return cell ? strcmp(cell, level) == 0 : (double)NAN;\n}\n\n");
    write_texts(to->out, "columns", names, schema->column_count);
    sk_text_add(
        to->out,
        "/* skerry_model() on one row of a table that has skerry_columns, row after row.\n"
        " * A cell is read from `texts` if its column is text, and else from `numbers`. */\n"
        "%s skerry_table(const double *numbers, const char *const *texts, long row%s) {\n"
        "    double x[SKERRY_INPUTS];\n    (void)numbers, (void)texts;\n",
        schema->target_count ? "void" : "double", schema->target_count ? ", double *targets" : "");
    if (!schema->target_count) /* several have no lags */
        sk_text_add(to->out, "    if (row < %u)\n        return (double)NAN;\n", lag);
    for (uint32_t i = 0; i < schema->input_count; i++) {
        sk_text_add(to->out, "    x[%u] = ", i);
        write_input(to->out, &schema->inputs[i]);
    }
    sk_text_add(to->out, "    %s;\n}\n\n",
                schema->target_count ? "skerry_model(x, targets)" : "return skerry_model(x)");
    return SK_OK;
}

sk_status sk_export_c(const sk_export *to) {
    const sk_schema *schema = to->model->schema;
    write_head(to->out, schema);
    sk_code_comment_constants(to, "/*", " *", " */\n\n");
    SK_TRY(write_formulas(to));
    write_fill(to->out, schema);
    if (schema->class_count)
        write_classifier(to->out, schema);
    else if (schema->target_count)
        write_targets(to->out, to->model);
    else
        sk_text_add(to->out, "/* The prediction from one value of each of skerry_inputs. */\n"
                             "double skerry_model(const double *inputs) {\n"
                             "    double x[SKERRY_INPUTS];\n"
                             "    return fill(inputs, x) ? formula_0(x) : (double)NAN;\n}\n\n");
    SK_TRY(write_table_reader(to));
    sk_text_add(to->out, "#ifdef __cplusplus\n}\n#endif\n");
    return SK_OK;
}
