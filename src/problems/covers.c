#include "problems/covers.h"

sk_status sk_set_cover(sk_problem *problem, sk_cover cover, sk_arena *arena, sk_error *err) {
    SK_TRY(sk_cover_link(&cover, arena, err));
    problem->objective.cover = cover;
    problem->signature.fields[0].length = cover.species;
    problem->objective.score.shape.cost = 4 * (uint64_t)cover.links;
    if (cover.required)
        problem->note_without_target =
            "stop has no target, so the run goes on once it is solved; stop.target: 0 ends it";
    return SK_OK;
}

void sk_report_cover(const sk_problem *problem, const uint32_t *genes, sk_values *results) {
    const double violations = sk_vector_traits_of(problem->type)->verify(problem, genes);
    sk_values_put_number(results, "details/solved", violations == 0);
    sk_values_put_number(results, "details/species", problem->objective.cover.species);
}

double sk_count_violations(const uint32_t *counts, size_t required, size_t all) {
    double violations = 0;
    for (size_t i = 0; i < all; i++)
        violations += counts[i] > 1 || (counts[i] == 0 && i < required);
    return violations;
}
