#include "problems/vectors.h"

#include <stdio.h>

#include "problems/onemax/onemax.cu"

static sk_status configure(const sk_problem_type *type, sk_job *job, sk_node *section,
                           uint64_t seed, sk_problem **problem, sk_error *err) {
    (void)seed;
    static const sk_key keys[] = {{"bits", offsetof(sk_problem, signature.fields[0].length),
                                   SK_KEY_COUNT, "100", 1, .high = SK_MOST_GENES},
                                  {0}};
    SK_TRY(sk_vector_problem_read(type, job, section, keys, sizeof **problem, problem, err));
    (*problem)->fitness_name = "ones";
    (*problem)->maximises = true;
    return SK_OK;
}

static sk_status bind(sk_problem *problem, sk_arena *arena, const sk_arrays *arrays,
                      sk_error *err) {
    (void)arena, (void)arrays, (void)err;
    const uint32_t bits = problem->signature.fields[0].length;
    sk_lay_out(problem, bits, 2);
    problem->objective.score =
        (sk_objective_kernel){&sk_onemax_score, {.cost = 20 + bits / 8, .team = SK_WARP}};
    snprintf(problem->outline, sizeof problem->outline, "OneMax, of %u bit%s", bits,
             sk_plural(bits));
    return SK_OK;
}

const sk_problem_type sk_onemax_problem = {"onemax", "bits", SK_VECTOR_PROBLEM(.genes = SK_BITS),
                                           .configure = configure, .bind = bind};
