/* An input is a job. One that is read must be read again from its resolved text, as other ranks and
 * resumed runs do. No file is opened. */
#include "fuzz.h"
#include "run/plan.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    sk_plan plan = {0}, again = {0};
    sk_error err = {""};
    const char *text = sk_arena_text(&plan.arena, (const char *)bytes, size);
    if (sk_plan_read(&plan, "job.yaml", text, &err) == SK_OK) {
        REQUIRE(sk_job_text(&plan.job, &text, &err) == SK_OK);
        REQUIRE(sk_plan_read(&again, "resolved.yaml", text, &err) == SK_OK);
    } else {
        REQUIRE(*err.message);
    }
    sk_plan_free(&again);
    sk_plan_free(&plan);
    return 0;
}
