/* An input is a byte that chooses a job's goals, and then a line of a worker's. Values that are
 * read must be finite, and read the same when they are printed as a row. */
#include "evaluators/workers/answer.h"

#include "base/text.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (size == 0)
        return 0;
    static const char *const names[2][2] = {{"f1", "f2"}, {"cost", "lift"}};
    const bool has_names = !(*bytes & 4);
    const sk_black_box box = {{1 + (*bytes & 1), .constraints = *bytes >> 1 & 1},
                              names[has_names],
                              .has_names = has_names};
    sk_arena arena = {0};
    sk_answer answer, again;
    sk_read_answer(&box, sk_arena_text(&arena, (const char *)bytes + 1, size - 1), 7, *bytes & 8,
                   &answer);
    sk_arena_free(&arena);
    if (answer.kind != SK_VALUES) {
        REQUIRE(*answer.flaw.message);
        return 0;
    }
    const uint32_t count = box.goals.objectives + box.goals.constraints;
    sk_text row = {0};
    for (uint32_t i = 0; i < count; i++)
        sk_text_add(&row, " %.17g", answer.values[i]);
    sk_read_answer(&box, sk_text_get(&row), 7, false, &again);
    REQUIRE(again.kind == SK_VALUES);
    for (uint32_t i = 0; i < count; i++)
        REQUIRE(isfinite(answer.values[i]) && again.values[i] == answer.values[i]);
    sk_text_free(&row);
    return 0;
}
