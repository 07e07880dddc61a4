/* An input is a byte that chooses a job's goals, and then a line of a worker's. Values that are
 * read must be finite, and read the same when they are printed as a row. */
#include "problems/own/answer.h"

#include "fuzz.h"
#include "problems/vectors.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (size == 0)
        return 0;
    sk_problem problem = {.goals = {1 + (*bytes & 1), .constraints = *bytes >> 1 & 1},
                          .objective_names = {"cost", "lift"}};
    if (*bytes & 4)
        memcpy(problem.objective_names, sk_plain_objective_names, sizeof problem.objective_names);
    sk_arena arena = {0};
    sk_answer answer, again;
    sk_read_answer(&problem, sk_arena_text(&arena, (const char *)bytes + 1, size - 1), 7,
                   *bytes & 8, &answer);
    sk_arena_free(&arena);
    if (answer.kind != SK_VALUES) {
        REQUIRE(*answer.flaw.message);
        return 0;
    }
    const uint32_t count = problem.goals.objectives + problem.goals.constraints;
    sk_text row = {0};
    for (uint32_t i = 0; i < count; i++)
        sk_text_add(&row, " %.17g", answer.values[i]);
    sk_read_answer(&problem, sk_text_get(&row), 7, false, &again);
    REQUIRE(again.kind == SK_VALUES);
    for (uint32_t i = 0; i < count; i++)
        REQUIRE(isfinite(answer.values[i]) && again.values[i] == answer.values[i]);
    sk_text_free(&row);
    return 0;
}
