/* The warnings at start-up, for simulated hosts and GPUs. */
#include "run/rank_info.h"
#include "tests/unit/support.h"

#include <stdio.h>

/* On a host of 32 cores. `gpu` is a letter, or 0 for none. */
static sk_rank_info rank_info(char host, uint32_t host_gpus, char gpu, int first_core,
                              int last_core) {
    sk_rank_info own = {
        {host}, .host_cores = 32, .host_gpus = host_gpus, .identity = {gpu}, .is_gpu = gpu};
    for (int core = first_core; core <= last_core; core++)
        CPU_SET(core, &own.cores);
    return own;
}

static void keep_remarks(void *text, const char *line) {
    if (strncmp(line, "rank ", 5) != 0)
        sk_text_add(text, "%.*s|", (int)strcspn(line, ";"), line);
}

static void check(sk_rank_info first, sk_rank_info second, const sk_rank_info *third,
                  const char *wanted) {
    const sk_rank_info rank_infos[] = {first, second, third ? *third : second};
    sk_text text = {0};
    sk_describe_rank_infos(rank_infos, third ? 3 : 2, &(sk_listener){keep_remarks, &text});
    assert_string_equal(sk_text_get(&text), wanted);
    sk_text_free(&text);
}

static void shared_and_idle_gpus_are_noticed(void **state) {
    (void)state;
    check(rank_info('a', 2, 'p', 0, 0), rank_info('a', 2, 'q', 1, 1), NULL, "");
    check(rank_info('a', 1, 'p', 0, 7), rank_info('a', 1, 'p', 0, 7), NULL, "2 ranks share 1 GPU|");
    check(rank_info('a', 4, 'p', 0, 7), rank_info('a', 4, 'p', 0, 7), NULL,
          "warning: 2 ranks share 1 GPU, and 3 more are idle|");
    const sk_rank_info roomy = rank_info('b', 2, 'q', 0, 7);
    check(rank_info('a', 1, 'p', 0, 7), rank_info('a', 1, 'p', 0, 7), &roomy,
          "warning: 3 ranks share 2 GPUs, and 1 more is idle|");
    check(rank_info('a', 1, 'p', 0, 7), roomy, NULL, "warning: 1 GPU is idle|");
    check(rank_info('a', 1, 'p', 0, 7), rank_info('b', 0, 0, 0, 7), NULL,
          "warning: 1 of 2 ranks have no GPU, and will hold the others back|");
}

static void ranks_on_one_mig_slice_are_told_how_to_spread(void **state) {
    (void)state;
    sk_rank_info first = rank_info('a', 1, 'p', 0, 7);
    snprintf(first.engine, sizeof first.engine, "GPU 0 (Card A MIG 1g.10gb)");
    sk_rank_info second = first;
    check(first, second, NULL, "warning: 2 ranks share 1 MIG slice|");
    second.identity[0] = 'q';
    check(first, second, NULL, "");
}

static void ranks_that_one_core_holds_back_are_noticed(void **state) {
    (void)state;
    check(rank_info('a', 0, 0, 0, 15), rank_info('a', 0, 0, 16, 31), NULL, "");
    check(rank_info('a', 0, 0, 0, 0), rank_info('a', 0, 0, 1, 1), NULL,
          "warning: 2 ranks are bound to one core|");
    check(rank_info('a', 2, 'p', 3, 3), rank_info('a', 2, 'q', 3, 3), NULL,
          "warning: 2 ranks are bound to one core|");
}

static void cores_are_listed_as_ranges(void **state) {
    (void)state;
    sk_rank_info own = rank_info('a', 0, 0, 0, 3);
    CPU_SET(8, &own.cores);
    CPU_SET(CPU_SETSIZE - 1, &own.cores);
    assert_string_equal(sk_list_cores(&own.cores).text, "0-3,8,1023");
}

static void fast_math_wants_one_kind_of_engine(void **state) {
    (void)state;
    const sk_rank_info rank_infos[] = {{.engine = "GPU 0 (Card A)"},
                                       {.engine = "GPU 1 (Card A)"},
                                       {.engine = "GPU 0 (Card B)"},
                                       {.engine = "CPU, 2 threads, avx2"},
                                       {.engine = "CPU, 1 thread, portable"}};
    sk_error err;
    assert_int_equal(sk_check_one_kind(rank_infos, 2, "GPU 7 (Card A)", &err), SK_OK);
    assert_int_equal(sk_check_one_kind(rank_infos + 3, 2, NULL, &err), SK_OK);
    assert_int_equal(sk_check_one_kind(rank_infos, 2, rank_infos[2].engine, &err), SK_BAD_INPUT);
    assert_int_equal(sk_check_one_kind(rank_infos + 2, 2, NULL, &err), SK_BAD_INPUT);
    assert_int_equal(sk_check_one_kind(rank_infos, 3, NULL, &err), SK_BAD_INPUT);
    assert_non_null(strstr(err.message, "rank 2 another (Card B)"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shared_and_idle_gpus_are_noticed),
        cmocka_unit_test(ranks_that_one_core_holds_back_are_noticed),
        cmocka_unit_test(ranks_on_one_mig_slice_are_told_how_to_spread),
        cmocka_unit_test(fast_math_wants_one_kind_of_engine),
        cmocka_unit_test(cores_are_listed_as_ranges)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
