#include "data/fixed.h"
#include "problems/vectors.h"

#include <stdio.h>

#include "problems/qap/qap.cu"

enum { MOST_PLACES = 4096, MOST_ENTRY = 1000000000 };

static sk_status configure(const sk_problem_type *type, sk_job *job, sk_node *section,
                           uint64_t seed, sk_problem **problem, sk_error *err) {
    (void)seed;
    static const sk_key keys[] = {{SK_DATA_KEY}, {0}};
    SK_TRY(sk_vector_problem_read(type, job, section, keys, sizeof **problem, problem, err));
    (*problem)->fitness_name = "cost";
    return sk_need_data(*problem, section, "a file in QAPLIB's format", err);
}

/* Some copies of QAPLIB have the best known cost, or a bound and that, after the size. */
static sk_status read_heading(sk_instance *file, uint32_t *n, sk_error *err) {
    static const sk_quantity cost = {"a known cost", -SK_MOST_COST, SK_MOST_COST, false, true};
    SK_TRY(sk_instance_count(file, "the size", 1, MOST_PLACES, n, err));
    double ignored;
    for (int extra = 0; extra < 2 && sk_line_goes_on(file); extra++)
        SK_TRY(sk_instance_number(file, &cost, &ignored, err));
    if (sk_line_goes_on(file))
        return SK_INSTANCE_FAIL(file, err, "the size needs a line of its own, before the matrices");
    return SK_OK;
}

static sk_status read_matrices(sk_instance *file, void *context, sk_error *err) {
    static const sk_quantity entry = {"an entry of a matrix", -MOST_ENTRY, MOST_ENTRY, true, false};
    const sk_loading *to = context;
    uint32_t n;
    SK_TRY(read_heading(file, &n, err));
    const size_t each = (size_t)n * n;
    double *entries = SK_TRY_NEW(to->arena, double, 2 * each, err);
    double sums[2] = {0, 0}, most[2] = {0, 0};
    char whole[48];
    snprintf(whole, sizeof whole, "two matrices of %u by %u", n, n);
    SK_TRY(sk_instance_rest(file, &entry, whole, entries, 2 * each, err));
    sk_instance_check_rows(file, n, to->listener);
    for (size_t which = 0; which < 2; which++, entries += each) {
        sk_both_ways *matrix = SK_TRY_LOAD(to, which ? "b" : "a", SK_I32, n, 2 * (size_t)n, err);
        for (size_t i = 0; i < each; i++) {
            matrix[i] = (sk_both_ways){(int32_t)entries[i], (int32_t)entries[i % n * n + i / n]};
            sums[which] += fabs(entries[i]);
            most[which] = SK_MAX(most[which], fabs(entries[i]));
        }
    }
    if (SK_MIN(sums[0] * most[1], sums[1] * most[0]) > SK_MOST_COST)
        return SK_INSTANCE_FAIL(file, err, "a cost could be over 2^52; use larger units");
    return SK_OK;
}

static sk_status bind(sk_problem *problem, sk_arena *arena, const sk_arrays *arrays,
                      sk_error *err) {
    (void)arena, (void)err;
    sk_set_table(problem, SK_QAP_A, arrays, "a");
    const uint64_t n = sk_set_table(problem, SK_QAP_B, arrays, "b")->rows;
    sk_lay_out(problem, (uint32_t)n, (uint32_t)n);
    problem->objective.score =
        (sk_objective_kernel){&sk_qap_score, {.cost = 3 * n * n, .team = SK_WARP}};
    problem->objective.search = (sk_objective_kernel){
        &sk_qap_search, {.cost = 2 * n * n * n, .team = SK_WARP, .scratch = n * sizeof(uint32_t)}};
    snprintf(problem->outline, sizeof problem->outline, "a quadratic assignment of size %u",
             (uint32_t)n);
    return SK_OK;
}

static const sk_default defaults[] = {{"genome.local_search", "20"},
                                      {"selection.duplicates", "false"},
                                      {"selection.restart", "25"},
                                      {"islands.size", "256"},
                                      {0}};

const sk_problem_type sk_qap_problem = {
    "qap",
    "permutation",
    SK_VECTOR_PROBLEM(.genes = SK_PERMUTATION, .read = read_matrices, .has_local_search = true),
    .defaults = defaults,
    .configure = configure,
    .load = sk_load_instance,
    .bind = bind};
