/* An input is a date. One that is accepted is within the years 0 to 9999, give or take its zone. */
#include "data/dates.h"

#include "base/arena.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    SK_SCOPED(sk_arena) arena = {0};
    double seconds;
    if (sk_date_seconds(sk_arena_text(&arena, (const char *)bytes, size), &seconds))
        REQUIRE(seconds > -6.22e10 && seconds < 2.535e11);
    return 0;
}
