/* How runs spread over a host's GPUs, and what a caller has afterwards. */
#include "run/gpu_choice.h"
#include "tests/unit/support.h"

#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

/* Its names are this process's own, so that tests may run side by side. */
static void make_up_gpus(sk_gpu_list *list, const char *letters) {
    for (list->count = 0; letters[list->count]; list->count++)
        snprintf(list->names[list->count], sizeof *list->names, "test-%d-%c", (int)getpid(),
                 letters[list->count]);
}

static void check_claims(const sk_gpu_list *list, const char *local_ranks, const char *wanted) {
    sk_gpu_claim claims[16];
    char taken[17] = "";
    for (size_t i = 0; local_ranks[i]; i++) {
        claims[i] = sk_claim_gpu(list, (uint32_t)(local_ranks[i] - '0'));
        taken[i] = (char)('0' + claims[i].index);
    }
    for (size_t i = 0; local_ranks[i]; i++)
        sk_release_gpu(&claims[i]);
    assert_string_equal(taken, wanted);
}

static void the_ranks_of_one_run_go_by_their_places_in_any_order(void **state) {
    (void)state;
    sk_gpu_list list;
    make_up_gpus(&list, "pqrs");
    check_claims(&list, "012345", "012301");
    check_claims(&list, "530412", "130012");
}

static void separate_runs_use_every_gpu_before_they_share_one(void **state) {
    (void)state;
    sk_gpu_list list;
    make_up_gpus(&list, "pqrs");
    check_claims(&list, "000000", "012301");
    check_claims(&list, "0101", "0123");
}

static void a_gpu_is_known_by_its_name_and_is_free_once_released(void **state) {
    (void)state;
    sk_gpu_list alone, both;
    make_up_gpus(&alone, "q");
    make_up_gpus(&both, "qp");
    sk_gpu_claim first = sk_claim_gpu(&alone, 0);
    check_claims(&both, "0", "1");
    sk_release_gpu(&first);
    check_claims(&both, "0", "0");
}

static void mig_slices_are_listed_and_whole_cards_are_not(void **state) {
    (void)state;
    sk_gpu_list list;
    sk_list_mig_slices(NULL, &list);
    assert_int_equal(list.count, 0);
    sk_list_mig_slices("0,1,GPU-5e", &list);
    assert_int_equal(list.count, 0);
    sk_list_mig_slices("MIG-7a, MIG-GPU-5e/1/0,GPU-c4,", &list);
    assert_int_equal(list.count, 3);
    assert_string_equal(list.names[0], "MIG-7a");
    assert_string_equal(list.names[1], "MIG-GPU-5e/1/0");
    assert_string_equal(list.names[2], "GPU-c4");
}

static void *current_context(void *driver) {
    int (*get)(void **) = (int (*)(void **))dlsym(driver, "cuCtxGetCurrent");
    void *context = NULL;
    assert_int_equal(get(&context), 0);
    return context;
}

/* With one GPU, a context of the caller's own stands for another device. */
static void a_caller_gets_its_context_back(void **state) {
    bench self = open_bench(state);
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY), *callers = NULL;
    assert_non_null(current_context(driver));
    assert_int_not_equal(strspn(self.engine->identity, "0"), strlen(self.engine->identity));
    close_bench(&self);
    assert_null(current_context(driver));

    int (*create)(void **, unsigned, int) =
        (int (*)(void **, unsigned, int))dlsym(driver, "cuCtxCreate_v2");
    assert_int_equal(create(&callers, 0, 0), 0);
    self = open_bench(state);
    assert_ptr_not_equal(current_context(driver), callers);
    const uint32_t *zero = SK_ENGINE_NEW(self.engine, uint32_t, 1);
    assert_int_equal(*(uint32_t *)download(&self, zero, sizeof *zero), 0);
    close_bench(&self);
    assert_ptr_equal(current_context(driver), callers);
    dlclose(driver);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_ranks_of_one_run_go_by_their_places_in_any_order),
        cmocka_unit_test(separate_runs_use_every_gpu_before_they_share_one),
        cmocka_unit_test(a_gpu_is_known_by_its_name_and_is_free_once_released),
        cmocka_unit_test(mig_slices_are_listed_and_whole_cards_are_not),
        ON_ENGINE(a_caller_gets_its_context_back, "cuda")};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
