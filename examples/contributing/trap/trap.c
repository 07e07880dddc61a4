#include "trap.h"

#include "problems/vectors.h"

#include <stdio.h>

#include "trap.cu"

typedef struct {
    sk_problem problem;
    uint32_t blocks, order;
} trap;

static sk_status configure(const sk_problem_type *type, sk_job *job, sk_node *section,
                           uint64_t seed, sk_problem **problem, sk_error *err) {
    (void)seed;
    static const sk_key keys[] = {{SK_KEY(trap, blocks) SK_KEY_COUNT, "10", 1, .high = 100000},
                                  {SK_KEY(trap, order) SK_KEY_COUNT, "4", 2, .high = 32},
                                  {0}};
    SK_TRY(sk_vector_problem_read(type, job, section, keys, sizeof(trap), problem, err));
    (*problem)->fitness_name = "score";
    (*problem)->maximises = true;
    return SK_OK;
}

static sk_status bind(sk_problem *problem, sk_arena *arena, const sk_arrays *arrays,
                      sk_error *err) {
    (void)arena, (void)arrays, (void)err;
    const trap *self = (const trap *)problem;
    const uint32_t bits = self->blocks * self->order;
    sk_lay_out(problem, bits, 2);
    problem->objective.parameters[SK_TRAP_ORDER] = self->order;
    problem->objective.score =
        (sk_objective_kernel){&sk_trap_score, {.cost = bits, .team = SK_WARP}};
    snprintf(problem->outline, sizeof problem->outline, "%u traps of %u bits", self->blocks,
             self->order);
    return SK_OK;
}

static void report(const sk_problem *problem, const uint32_t *genes, sk_values *results) {
    const trap *self = (const trap *)problem;
    uint32_t solved = 0;
    for (uint32_t block = 0; block < self->blocks; block++) {
        bool all_ones = true;
        for (uint32_t i = 0; i < self->order; i++)
            all_ones &= sk_bit_of(genes, block * self->order + i);
        solved += all_ones;
    }
    sk_values_put_number(results, "details/solved_blocks", solved);
}

const sk_problem_type sk_trap_problem = {"trap", "bits",
                                         SK_VECTOR_PROBLEM(.genes = SK_BITS, .report = report),
                                         .configure = configure, .bind = bind};
