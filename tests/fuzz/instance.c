/* An input is an instance, after a byte that chooses its problem. One that is refused must be
 * refused with its line. */
#include "fuzz.h"
#include "run/plan.h"

/* A heading may claim gigabytes, which cost the program nothing until numbers fill them. The fuzzer
 * itself takes 20 MiB at once. */
const char *__asan_default_options(void);
const char *__asan_default_options(void) {
    return "allocator_may_return_null=1:max_allocation_size_mb=32";
}

/* A few words can describe a puzzle or a nesting whose species take minutes to list here. */
static bool is_vast(const sk_arrays *inputs) {
    const sk_array *clues = sk_arrays_find(inputs, "clues"),
                   *sheet = sk_arrays_find(inputs, "sheet");
    bool is_far = false;
    for (size_t i = 0; sheet && i < 4 * sheet->rows; i++)
        is_far |= fabs(((const double *)sheet->data)[i]) > 5;
    return is_far || (clues && clues->rows > 16);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static const char *const types[] = {"knapsack", "qap",         "scheduling",        "timetable",
                                        "sudoku",   "exact-cover", "nesting, step: 0.7"};
    if (size < 1)
        return 0;
    char path[64], text[128];
    const int file = file_of(bytes + 1, size - 1, path, sizeof path);
    snprintf(text, sizeof text, "problem: {type: %s, data: %s}", types[*bytes % SK_LENGTH(types)],
             path);
    sk_plan plan = {0};
    sk_error err = {""};
    REQUIRE(sk_plan_read(&plan, "job.yaml", text, &err) == SK_OK);
    sk_job_find(&plan.job, "problem.data")->text = path;
    const sk_problem_type *type = plan.problem->type;
    if (type->load(plan.problem, &plan.arena, &plan.inputs, NULL, &err) != SK_OK)
        REQUIRE(strstr(err.message, path) || strstr(err.message, "out of host memory"));
    else if (!is_vast(&plan.inputs))
        REQUIRE(type->bind(plan.problem, &plan.arena, &plan.inputs, &err) == SK_OK || *err.message);
    sk_plan_free(&plan);
    close(file);
    return 0;
}
