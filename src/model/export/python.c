/* A model as a Python module that needs only NumPy. */
#include "data/words.h"
#include "model/export/code.h"

static sk_binding number(sk_text *out, double value) {
    return sk_code_number(out, value, "np.inf", "np.nan");
}

#define CALL(pattern) SK_ENCLOSING(pattern, SK_BINDS_ATOM)

static const sk_spellings spellings = {
    [SK_TO_FLOAT32] = CALL("f32(@a)"),         [SK_AND] = CALL("np.logical_and(@a, @b)"),
    [SK_OR] = CALL("np.logical_or(@a, @b)"),   [SK_NAND] = CALL("~np.logical_and(@a, @b)"),
    [SK_NOR] = CALL("~np.logical_or(@a, @b)"), [SK_XOR] = CALL("np.logical_xor(@a, @b)"),
    [SK_NOT] = CALL("np.logical_not(@a)"),     [SK_IF] = CALL("(np.where(@a, @b, @c) != 0)")};

static const char basics[] =
    "NAN, HUGE_VAL = np.nan, np.inf\n"
    "pick, fabs, rint, fmod, copysign = np.where, np.fabs, np.rint, np.fmod, np.copysign\n\n\n"
    "def fma32(a, b, c):\n"
    "    # The product is exact. The sum is rounded to odd, which a second rounding cannot spoil.\n"
    "    product, c = f32(a) * f32(b), f32(c)\n"
    "    total = np.asarray(product + c)\n"
    "    part = total - product\n"
    "    lost = (product - (total - part)) + (c - part)\n"
    "    moves = (fabs(lost) > 0) & (total.view(np.int64) % 2 == 0)\n"
    "    return f32(pick(moves, np.nextafter(total, copysign(np.inf, lost)), total))\n\n\n";

static const char scaled[] =
    "def scaled(x, n):\n    return np.ldexp(x, np.nan_to_num(n).astype(np.int32))\n\n\n";

static const char exponent[] = "def exponent_of(x):\n    return 1.0 * np.frexp(x)[1]\n\n\n";

static const char far_angle[] =
    "def far_angle(x, cosine):\n"
    "    turns = 0x28BE60DB9391054A7F09D5F47D4D377036D8A5664F10E410  # the bits of 1 / (2 pi)\n"
    "    angles = np.full(np.shape(x), np.nan)\n"
    "    for at in np.flatnonzero((x > 131072) & (x < np.inf)):\n"
    "        fraction, n = np.frexp(np.asarray(x).flat[at])\n"
    "        window = turns << int(n) >> 120\n"
    "        phase = (int(fraction * 2**24) * window >> 32) + int(cosine) * 2**62\n"
    "        r = f32(((2 * phase + 2**63) % 2**64 - 2**63) * (np.pi / 2**64))\n"
    "        angles.flat[at] = -r if (phase + 2**62) >> 63 & 1 else r\n"
    "    return angles\n\n\n";

static const sk_skeleton skeleton = {
    .functions = {"def %s(a):\n    a = np.asarray(a)\n",
                  "def %s(a, b):\n    a, b = np.asarray(a), np.asarray(b)\n"},
    .listing = "def formula_%u(x):\n",
    .targets = "def formulas_%u(x, y):\n",
    .steps = "    n = [np.float64(0.0)] * %u\n",
    .loop = "    for _ in range(%u):\n",
    .end_loop = "",
    .next = "        next = list(n)\n",
    .take_next = "        n = next\n"};

/* Constants are np.float64, since Python's own floats raise an exception on division by zero. */
static const sk_language language = {SK_TO_NUMPY,
                                     {spellings, number, NULL, "(", ")", true, {0}},
                                     {{basics, scaled, exponent, far_angle, "sqrt = np.sqrt\n\n\n"},
                                      "def ",
                                      "",
                                      ":\n",
                                      "\n\n",
                                      "",
                                      ""},
                                     &skeleton,
                                     "np.float64"};

/* Defines the functions that the formulas call and NumPy lacks. */
static void write_helpers(sk_text *out, const sk_code *code) {
    for (uint32_t f = 0; f < SK_FUNCTION_COUNT; f++)
        if (sk_exports_of[f].numpy_body && sk_code_calls(code, f))
            sk_text_add(out, "def %s(a%s):\n    %s\n\n\n", code->spellings[false][f].pattern,
                        sk_function_arity(f) == 2 ? ", b" : "", sk_exports_of[f].numpy_body);
    if (sk_code_calls(code, SK_IF_NEGATIVE))
        sk_text_add(out, "def ifneg(t, a, b):\n    return np.where(t < 0, a, b)\n\n\n");
    if (sk_code_calls(code, SK_TO_FLOAT32))
        sk_text_add(out,
                    "def f32(a):\n    return np.asarray(a, np.float32).astype(np.float64)\n\n\n");
    sk_write_elementary(out, &language.dialect, code->called_narrow);
}

static const char reading[] =
    "def columns_of(X):\n"
    "    if hasattr(X, \"columns\"):\n"
    "        found = {str(name).strip(): name for name in X.columns}\n"
    "        lacking = [name for name in COLUMNS if name not in found]\n"
    "        if not lacking:\n"
    "            X = X[[found[name] for name in COLUMNS]]\n"
    "        elif NAMED and any(isinstance(name, str) for name in X.columns):\n"
    "            raise ValueError(f\"X lacks the columns {lacking}\")\n"
    "        X = X.to_numpy()\n"
    "    X = X if isinstance(X, np.ndarray) else np.array(X, dtype=object)\n"
    "    X = X[:, None] if X.ndim == 1 and len(COLUMNS) == 1 else np.atleast_2d(X)\n"
    "    if X.ndim != 2 or X.shape[1] != len(COLUMNS):\n"
    "        raise ValueError(f\"X has the shape {X.shape}, but needs the columns {COLUMNS}\")\n"
    "    return np.asarray(X).T\n\n\n"
    "def value_of(cell):\n"
    "    text = \"\" if cell is None else str(cell).strip()\n"
    "    try:\n"
    "        return np.nan if text in MISSING else float(text)\n"
    "    except ValueError:\n"
    "        return text\n\n\n"
    "def levels_of(cells, name, known):\n"
    "    # pandas reads TRUE and true as Booleans, and None as missing.\n"
    "    spelt = {level.lower(): level for level in known}\n";

static const char any_case[] = "    cells = [\n"
                               "        spelt.get(cell.strip().lower(), cell)\n"
                               "        if isinstance(cell, str) and cell not in MISSING\n"
                               "        else cell\n"
                               "        for cell in cells\n"
                               "    ]\n";

static const char null_levels[] =
    "    if {\"na\", \"n/a\", \"null\"} & set(spelt) and any(cell != cell for cell in cells):\n"
    "        warnings.warn(f\"{name} has gaps; if pandas made them of NA, use "
    "keep_default_na=False\")\n";

static const char evaluating[] =
    "    values = [\n"
    "        value_of(spelt.get(str(cell).lower(), int(cell)))\n"
    "        if isinstance(cell, (bool, np.bool_))\n"
    "        else value_of(cell)\n"
    "        for cell in cells\n"
    "    ]\n"
    "    new = {value for value in values if value == value} - set(map(value_of, known))\n"
    "    if new:\n"
    "        warnings.warn(f\"{name} has levels that the model lacks, such as {min(map(str, "
    "new))}\")\n"
    "    if \"None\" in known and any(value != value for value in values):\n"
    "        warnings.warn(f\"{name} has gaps; if pandas made them of None, use "
    "keep_default_na=False\")\n"
    "    return values\n"
    "\n"
    "\n"
    "def input_of(cells, level, lag, fill):\n"
    "    if level is not None:\n"
    "        wanted = value_of(level)\n"
    "        cells = [value == wanted if value == value else np.nan for value in cells]\n"
    "    elif cells.dtype.kind not in \"biuf\":\n"
    "        cells = [cell if isinstance(cell, (int, np.bool_)) else value_of(cell) for cell in "
    "cells]\n"
    "    values = np.array(cells, np.float64)\n"
    "    values[np.isnan(values)] = fill\n"
    "    return np.concatenate([np.full(lag, np.nan), values])[: len(values)]\n\n\n"
    "def evaluate(X):\n"
    "    \"\"\"A column for each formula, and whether each row has all its inputs.\"\"\"\n"
    "    columns = list(columns_of(X))\n"
    "    for column, known in LEVELS.items():\n"
    "        columns[column] = levels_of(columns[column], COLUMNS[column], known)\n"
    "    x = [input_of(columns[column], *rest) for _, column, *rest in INPUTS]\n"
    "    whole = ~np.isnan(x).any(axis=0)\n"
    "    with np.errstate(all=\"ignore\"):\n";

static const char stacking[] =
    "        return np.stack([np.where(whole, f(x), np.nan) for f in FORMULAS], axis=1), "
    "whole\n\n\n";

static const char regressing[] = "def predict(X):\n"
                                 "    \"\"\"A value for each row of X, which has COLUMNS.\"\"\"\n"
                                 "    return evaluate(X)[0][:, 0]\n";

static const char regressing_several[] =
    "        return np.stack([np.where(whole, y, np.nan) for y in values_of(x)], axis=1), whole\n"
    "\n\n"
    "def predict(X):\n"
    "    \"\"\"A column for each of TARGETS, and a row for each of X, which has COLUMNS.\"\"\"\n"
    "    return evaluate(X)[0]\n";

static const char classifying[] =
    "def log_odds(X):\n"
    "    odds, whole = evaluate(X)\n"
    "    if len(CLASSES) == 2:\n"
    "        odds = np.nan_to_num(odds, nan=-np.inf, posinf=np.inf, neginf=-np.inf)\n"
    "        odds = np.hstack([-odds, odds])\n"
    "    return odds, whole\n\n\n"
    "def predict(X):\n"
    "    \"\"\"A label for each row of X, which has COLUMNS; \"nan\" if an input has no "
    "value.\"\"\"\n"
    "    odds, whole = log_odds(X)\n"
    "    best = (odds == np.fmax.reduce(odds, axis=1, keepdims=True)).argmax(axis=1)\n"
    "    return np.where(whole, np.array(CLASSES)[best], \"nan\")\n\n\n"
    "def predict_proba(X):\n"
    "    \"\"\"A column for each of CLASSES.\"\"\"\n"
    "    odds, whole = log_odds(X)\n"
    "    logs = -np.logaddexp(0, -np.fmax(odds, np.finfo(np.float64).min))\n"
    "    shares = np.exp(logs - logs.max(axis=1, keepdims=True))\n"
    "    return np.where(whole[:, None], shares / shares.sum(axis=1, keepdims=True), np.nan)\n";

static void write_item(sk_text *out, const char *before, const char *text, const char *after) {
    sk_text_add(out, "%s", before);
    if (text)
        sk_code_python_string(out, text, '"');
    else
        sk_text_add(out, "None");
    sk_text_add(out, "%s", after);
}

static void write_levels(sk_text *out, const sk_schema *schema) {
    sk_text_add(out, "LEVELS = {  # that each column of text had in training\n");
    for (uint32_t column = 0; column < schema->column_count; column++) {
        if (!schema->columns[column].is_text)
            continue;
        sk_text_add(out, "    %u: [", column);
        for (const sk_feature *input = schema->inputs; input < schema->inputs + schema->input_count;
             input++)
            if (input->column == column)
                write_item(out, "", input->level, ", ");
        if (schema->columns[column].other_level)
            write_item(out, "", schema->columns[column].other_level, "");
        sk_text_add(out, "],\n");
    }
    sk_text_add(out, "}\n");
}

/* Whether NA, null or the like is a level, and so not missing. */
static bool has_null_levels(const sk_schema *schema) {
    for (uint32_t i = 0; i < schema->input_count; i++) {
        const sk_feature *input = &schema->inputs[i];
        const char *other = schema->columns[input->column].other_level;
        if ((input->level && sk_null_word(input->level)) || (other && sk_null_word(other)))
            return true;
    }
    return false;
}

static void write_head(sk_text *out, const sk_schema *schema) {
    sk_text_add(
        out,
        "\"\"\"A model from Skerry. Call %s.\"\"\"\n\nimport warnings\n\nimport numpy as np\n\n",
        schema->time ? "derivatives(t, state)" : "predict(X)");
    if (!schema->target_count)
        write_item(out, "TARGET = ", sk_target_name(schema, 0), "\n");
    for (uint32_t k = 0; k < schema->target_count; k++)
        write_item(out, k ? ", " : "TARGETS = [", sk_target_name(schema, k),
                   k + 1 < schema->target_count ? "" : "]\n");
    if (schema->class_count) {
        for (uint32_t k = 0; k < schema->class_count; k++)
            write_item(out, k ? ", " : "CLASSES = [", schema->classes[k], "");
        sk_text_add(out, "]\n");
    }
    write_item(out, "MISSING = ", SK_GAP_WORDS, ".split(\"|\")\n");
    sk_text_add(out, "NAMED = %s  # whether the table had a header\nCOLUMNS = [\n",
                schema->had_header ? "True" : "False");
    for (uint32_t i = 0; i < schema->column_count; i++)
        write_item(out, "    ", schema->columns[i].name, ",\n");
    sk_text_add(out,
                "]\n# Name; column; the text that makes it 1, and not 0; lag in rows; value if "
                "missing.\nINPUTS = [\n");
    for (uint32_t i = 0; i < schema->input_count; i++) {
        const sk_feature *input = &schema->inputs[i];
        write_item(out, "    (", schema->names[i], ", ");
        sk_text_add(out, "%u", input->column);
        write_item(out, ", ", input->level, ", ");
        sk_text_add(out, "%u, ", input->lag);
        number(out, input->fill);
        sk_text_add(out, "),  # x[%u]\n", i);
    }
    sk_text_add(out, "]\n");
    write_levels(out, schema);
    if (has_null_levels(schema))
        sk_text_add(out, "MISSING = set(MISSING).difference(*LEVELS.values())\n");
    sk_text_add(out, "\n\n");
}

/* Lists the formulas; or for several targets, defines values_of(x). */
static void write_values(sk_text *out, const sk_model *model) {
    const uint32_t count = sk_model_listings(model->schema);
    if (!model->schema->target_count) {
        for (uint32_t k = 0; k < count; k++)
            sk_text_add(out, "%sformula_%u", k ? ", " : "FORMULAS = [", k);
        sk_text_add(out, "]\n\n\n");
        return;
    }
    sk_text_add(out, "def values_of(x):\n    y = [np.nan] * %u\n", count);
    for (uint32_t k = 0; k < count; k++)
        if (!sk_shares_steps(model, k))
            sk_text_add(out, "    formulas_%u(x, y)\n", k);
    sk_text_add(out, "    return y\n\n\n");
}

/* An input that is the time comes from `t`, and each other one is an argument. */
static void write_derivatives(sk_text *out, const sk_schema *schema) {
    const uint32_t states = sk_target_count(schema);
    sk_text_add(out, "\n\nSTATES = COLUMNS[:%u]\n", states);
    write_item(out, "TIME = ", schema->time, "\n");
    sk_text_add(
        out,
        "DRIVERS = [name for name in COLUMNS[%u:] if name != TIME]\n\n\n"
        "def derivatives(t, state, *drivers):\n"
        "    \"\"\"The rate of each of STATES, for scipy.integrate.solve_ivp. Its `args` must have "
        "a\n"
        "    number or a function of t for each of DRIVERS.\"\"\"\n"
        "    if len(state) != len(STATES) or len(drivers) != len(DRIVERS):\n"
        "        raise ValueError(f\"give the states {STATES}, and then the inputs {DRIVERS}\")\n"
        "    given = {TIME: t, **{n: d(t) if callable(d) else d for n, d in zip(DRIVERS, "
        "drivers)}}\n"
        "    x = [np.float64(v) for v in [*state, *(given[name] for name in COLUMNS[%u:])]]\n"
        "    with np.errstate(all=\"ignore\"):\n"
        "        return np.array(np.broadcast_arrays(x[0], %s)[1:], np.float64)\n",
        states, states, schema->target_count ? "*values_of(x)" : "formula_0(x)");
}

sk_status sk_export_python(const sk_export *to) {
    const sk_schema *schema = to->model->schema;
    sk_code code;
    write_head(to->out, schema);
    sk_code_comment_constants(to, "#", "#", "\n\n");
    SK_TRY(sk_code_write(&code, to, &language));
    write_helpers(to->out, &code);
    write_values(to->out, to->model);
    sk_text_add(to->out, "%s%s%s%s", reading, schema->ignores_case ? any_case : "",
                has_null_levels(schema) ? null_levels : "", evaluating);
    if (schema->target_count)
        sk_text_add(to->out, "%s", regressing_several);
    else
        sk_text_add(to->out, "%s%s", stacking, schema->class_count ? classifying : regressing);
    if (schema->time)
        write_derivatives(to->out, schema);
    return SK_OK;
}
