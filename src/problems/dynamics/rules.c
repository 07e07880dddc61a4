#include "problems/dynamics/rules.h"

/* The numbers of all formulas, in order, but for the 1 that takes a unit out of a logarithm. */
typedef struct {
    uint32_t count;
    struct numbered {
        double *value;
        const char *unit;
        bool is_free;
    } * items;
} number_list;

static sk_status list_numbers(const sk_equation_rules *rules, const sk_expression *formulas,
                              sk_arena *arena, number_list *list, sk_error *err) {
    const uint32_t most = sk_equations_size(rules, formulas);
    const char **units = SK_TRY_NEW(arena, const char *, most, err);
    *list = (number_list){0, SK_TRY_NEW(arena, struct numbered, most, err)};
    for (uint32_t state = 0; state < rules->states; state++) {
        const sk_expression formula = formulas[state];
        SK_TRY(sk_name_units(&rules->units[state], formula, units, arena, err));
        for (uint32_t at = 0; at < formula.count; at++)
            if (formula.terms[at].kind == SK_TERM_NUMBER && !sk_is_reference_factor(formula, at))
                list->items[list->count++] = (struct numbered){&formula.terms[at].number, units[at],
                                                               sk_is_free_number(formula, at)};
    }
    return SK_OK;
}

/* A number is set free, or apart from its equals, by a change that is too small to matter. */
static void free_numbers(const number_list *list) {
    for (uint32_t i = 0; i < list->count; i++) {
        const struct numbered *own = &list->items[i];
        bool is_bound = !own->is_free && strcmp(own->unit, "1") != 0;
        for (const struct numbered *other = list->items; own->is_free && other < own; other++)
            is_bound |= other->is_free && fabs(*other->value) == fabs(*own->value) &&
                        strcmp(other->unit, own->unit) != 0;
        *own->value *= is_bound ? 1 + 1e-10 * (i + 1) : 1;
    }
}

sk_status sk_write_equations(const sk_equation_rules *rules, const sk_sum *sums, sk_arena *arena,
                             sk_expression *formulas, sk_error *err) {
    SK_SCOPED(sk_arena) scratch = {0};
    for (uint32_t state = 0; state < rules->states; state++) {
        SK_TRY(sk_sum_formula(&sums[state], arena, &formulas[state], err));
        if (rules->units)
            SK_TRY(sk_insert_unit_factors(&rules->units[state], &formulas[state], 1, arena, err));
    }
    number_list list = {0};
    if (rules->units)
        SK_TRY(list_numbers(rules, formulas, &scratch, &list, err));
    free_numbers(&list);
    return SK_OK;
}

bool sk_keeps_nesting(const sk_equation_rules *rules, const sk_expression *formulas) {
    for (uint32_t state = 0; state < rules->states; state++)
        if (sk_broken_nesting(rules->limits, formulas[state]))
            return false;
    return true;
}

uint32_t sk_equations_size(const sk_equation_rules *rules, const sk_expression *formulas) {
    uint32_t size = 0;
    for (uint32_t state = 0; state < rules->states; state++)
        size += sk_formula_size(rules->limits, formulas[state]);
    return size;
}

sk_status sk_constant_unit(const sk_equation_rules *rules, const sk_expression *formulas,
                           double magnitude, sk_arena *arena, const char **unit, sk_error *err) {
    number_list list = {0};
    if (rules->units)
        SK_TRY(list_numbers(rules, formulas, arena, &list, err));
    *unit = NULL;
    for (uint32_t i = 0; i < list.count && !*unit; i++)
        *unit = fabs(*list.items[i].value) == magnitude ? list.items[i].unit : NULL;
    return SK_OK;
}
