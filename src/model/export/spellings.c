#include "model/export/spellings.h"

#include "data/formula.h"

enum {
    MOST_TERMS = 1 << 20
}; /* a formula that reads an operand twice can double them at each level */

#define EXPORTS(id, name, operands, price, traits, float32, float64, range, helper, slopes, ...)   \
    [id] = {__VA_ARGS__},

const sk_function_exports sk_exports_of[SK_FUNCTION_COUNT] = {SK_FUNCTIONS(EXPORTS)};

#define DEFAULTS(id, name, ...) [id] = {#name, "np." #name, #name, "\\operatorname{" #name "}"},

static const char *const defaults[SK_FUNCTION_COUNT][SK_TARGETS] = {SK_FUNCTIONS(DEFAULTS)};

/* NULL if the row leaves it to the default. */
static const char *row_spelling(uint32_t function, sk_target target) {
    const sk_function_exports *row = &sk_exports_of[function];
    const char *name = sk_function_names[function];
    const char *const spellings[SK_TARGETS] = {row->c        ? row->c
                                               : row->c_body ? name
                                                             : NULL,
                                               row->numpy        ? row->numpy
                                               : row->numpy_body ? name
                                                                 : NULL,
                                               row->sympy, row->latex};
    return spellings[target];
}

void sk_spell_functions(sk_spellings all, const sk_spellings given, sk_target target) {
    memcpy(all, given, sizeof(sk_spellings));
    for (uint32_t function = SK_DIV + 1; function < SK_FUNCTION_COUNT; function++) {
        const char *pattern = row_spelling(function, target);
        pattern = pattern ? pattern : defaults[function][target];
        /* In LaTeX, the base of a power gets brackets unless it has delimiters of its own. */
        const bool is_atom = target != SK_TO_LATEX || strncmp(pattern, "\\left", 5) == 0;
        if (!all[function].pattern)
            all[function] =
                (sk_spelling)SK_ENCLOSING(pattern, is_atom ? SK_BINDS_ATOM : SK_BINDS_POWER);
    }
}

sk_status sk_write_out_formulas(sk_expression *expression, sk_arena *arena, sk_target target,
                                bool float32, sk_error *err) {
    /* From the last row up, since a formula may call earlier rows that have formulas too. */
    for (uint32_t function = SK_FUNCTION_COUNT; function-- > 0;) {
        const char *formula = sk_exports_of[function].formula;
        if (!formula || (!float32 && row_spelling(function, target)) ||
            !(sk_expression_functions(expression) >> function & 1))
            continue;
        const sk_vocabulary operands = {sk_operand_names,
                                        .name_count = sk_function_arity(function)};
        sk_expression body;
        SK_TRY(sk_expression_parse(&body, arena, formula, &operands, err));
        SK_TRY(sk_expression_inline(expression, arena, expression, (sk_bodies){&body, function, 1},
                                    MOST_TERMS, err));
    }
    return SK_OK;
}
