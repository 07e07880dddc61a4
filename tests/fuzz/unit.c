/* An input is a unit. One that is accepted is written in a way that reads back as the same. */
#include "data/unit.h"

#include "fuzz.h"

#include <math.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    SK_SCOPED(sk_arena) arena = {0};
    SK_SCOPED(sk_text) written = {0};
    const sk_own_bases own = {2, {"cell", "$"}};
    sk_unit unit, again;
    sk_error err = {""};
    if (sk_unit_parse(sk_arena_text(&arena, (const char *)bytes, size), &own, &unit, &err) !=
        SK_OK) {
        REQUIRE(*err.message);
        return 0;
    }
    sk_unit_write(&written, &unit, &own);
    /* What is written may be past the limits on length and on powers. */
    if (sk_unit_parse(sk_text_get(&written), &own, &again, &err) == SK_OK)
        for (int base = 0; base < SK_UNIT_BASES; base++)
            REQUIRE(fabs(unit.exponents[base] - again.exponents[base]) < 1e-2);
    return 0;
}
