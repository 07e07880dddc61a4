/* Random draws, against words that Random123's philox4x32 gave for the same counters and keys. */
#include "tests/unit/support.h"

#include "base/random.h"

static void expect_words(sk_random random, const uint32_t *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        assert_int_equal(sk_random_word(&random), words[i]);
}

static void draws_are_philox_of_the_seed_and_the_place(void **state) {
    (void)state;
    const uint32_t from_zeros[] = {0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8};
    const uint32_t two_blocks[] = {0x164D2EB0, 0x682B9F36, 0xC234A6D5, 0x8662B518,
                                   0xE04D129B, 0x4C925EA9, 0xDED2695B, 0x0D10A16C};
    expect_words(sk_random_at(0, 0, 0, 0, SK_DRAW_CREATE), from_zeros, SK_LENGTH(from_zeros));
    expect_words(sk_random_at(0x0123456789ABCDEF, 3, 1000, 77, SK_DRAW_BREED), two_blocks,
                 SK_LENGTH(two_blocks));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(draws_are_philox_of_the_seed_and_the_place)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
