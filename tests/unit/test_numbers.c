/* The tables' own reader of numbers, against the C library's. */
#include "base/random.h"
#include "data/number.h"
#include "tests/unit/support.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void expect_as_strtod(const char *text) {
    double value;
    const double wanted = strtod(text, NULL);
    if (sk_read_number(text, &value) == SK_NO_NUMBER || value != wanted ||
        !signbit(value) != !signbit(wanted))
        fail_msg("%s was read as %a", text, value);
}

static void decimals_are_rounded_as_strtod_rounds_them(void **state) {
    (void)state;
    static const char *const awkward[] = {"-0",
                                          "0e999999999999999999999",
                                          "1e23",
                                          "4.9e-324",
                                          "1e999",
                                          "9999999999999999999e27",
                                          "1e-27",
                                          "+.5",
                                          "18446744073709551616",
                                          "5."};
    for (size_t i = 0; i < SK_LENGTH(awkward); i++)
        expect_as_strtod(awkward[i]);
    sk_random random = sk_random_at(1, 0, 0, 0, SK_DRAW_SAMPLE);
    for (int i = 0; i < 100000; i++) {
        uint64_t digits = (uint64_t)sk_random_word(&random) << 32;
        digits |= sk_random_word(&random);
        const uint32_t shift = sk_random_below(&random, 64);
        char text[64];
        snprintf(text, sizeof text, "%" PRIu64 "e%d", digits >> shift,
                 (int)sk_random_below(&random, 64) - 32);
        expect_as_strtod(text);
        /* Halfway between two doubles, and just to either side. */
        snprintf(text, sizeof text, "%" PRIu64 ".%d", digits >> 12 | (uint64_t)1 << 52,
                 499 + i % 3);
        expect_as_strtod(text);
    }
}

static void a_spelling_shows_its_decimal_mark(void **state) {
    (void)state;
    static const struct {
        const char *text;
        sk_numeral spelling;
        double value;
    } cases[] = {{"1,5e3", SK_COMMA, 1500},
                 {"0,125", SK_COMMA, 0.125},
                 {"1234,125", SK_COMMA, 1234.125},
                 {"1,125", SK_COMMA_OR_GROUP, 1.125},
                 {"-12.125", SK_POINT_OR_GROUP, -12.125},
                 {"1,234.5", SK_POINT_GROUPED, 1234.5},
                 {"-1.234.567,5", SK_COMMA_GROUPED, -1234567.5},
                 {"1\u202F234", SK_UNMARKED, 1234},
                 {"\u22122.5D1", SK_POINT, -25}};
    for (size_t i = 0; i < SK_LENGTH(cases); i++) {
        double value;
        assert_int_equal(sk_read_number(cases[i].text, &value), cases[i].spelling);
        assert_true(value == cases[i].value);
    }
    static const char *const others[] = {"",      "-",    ".",      "1,",      "1e",  "0x10", "inf",
                                         "1.2.3", "1 23", "1,23.4", "1,234,5", "3D1", "--1",  "1 "};
    for (size_t i = 0; i < SK_LENGTH(others); i++)
        assert_int_equal(sk_read_number(others[i], NULL), SK_NO_NUMBER);
    assert_true(sk_read_thousands("-12.125") == -12125);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(decimals_are_rounded_as_strtod_rounds_them),
                                       cmocka_unit_test(a_spelling_shows_its_decimal_mark)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
