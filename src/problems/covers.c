#include "problems/covers.h"

sk_status sk_set_cover(sk_problem *problem, sk_cover cover, sk_arena *arena, sk_error *err) {
    SK_TRY(sk_cover_link(&cover, arena, err));
    problem->objective.cover = cover;
    problem->objective.layout.genes = cover.species;
    problem->objective.score.shape.cost = 4 * (uint64_t)cover.links;
    return SK_OK;
}

void sk_list_add_row(sk_list *list, sk_list *row) {
    sk_text_add(&list->text, "%s[%s]", list->count++ ? ", " : "", sk_text_get(&row->text));
    list->text.failed |= row->text.failed;
    sk_text_free(&row->text);
    *row = (sk_list){0};
}

void sk_detail_cover(const sk_problem *problem, const uint32_t *genes, sk_measures *details) {
    *details = (sk_measures){2,
                             {{"solved", problem->type->verify(problem, genes) == 0},
                              {"species", problem->objective.cover.species}}};
}

double sk_count_violations(const uint32_t *counts, size_t required, size_t all) {
    double violations = 0;
    for (size_t i = 0; i < all; i++)
        violations += counts[i] > 1 || (counts[i] == 0 && i < required);
    return violations;
}
