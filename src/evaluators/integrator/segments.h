/* Scores the right-hand side of one state's differential equation by integrating it. The other
 * variables are given, so each equation of a system is scored by itself.
 *
 * A warp takes one program, and each of its lanes one segment of a trajectory. A CPU thread takes
 * as many segments at once as its vectors have lanes. */
#ifndef SK_EVALUATORS_INTEGRATOR_SEGMENTS_H
#define SK_EVALUATORS_INTEGRATOR_SEGMENTS_H

#include "base/batch.h"
#include "base/kernel.h"
#include "base/user_function.h"
#include "eval/stack/stack.h"

/* A segment has so many equal steps, and a point at the ends and the middle of each. */
enum { SK_SEGMENTS = 32, SK_SEGMENT_STEPS = 8, SK_SEGMENT_POINTS = 2 * SK_SEGMENT_STEPS + 1 };

/* More than the largest tree needs. */
enum { SK_SEGMENT_SLOTS = 12 };

/* Each array has SK_SEGMENTS numbers, as programs see them. */
typedef struct {
    const float *points;  /* an array for each variable, for each point */
    const float *steps;   /* the state's change in one step, where a program gives 1 */
    const float *weights; /* of the mean square error in the state, in units of that change */
    uint32_t variables, state;
} sk_segments;

static inline size_t sk_segment_point_count(uint32_t variables) {
    return (size_t)SK_SEGMENT_POINTS * variables * SK_SEGMENTS;
}

typedef struct {
    uint32_t items;
    sk_batch batch;
    sk_programs programs;
    sk_segments segments;
    double *fitness; /* a pool's, to which the errors are added */
} sk_integrate_args;

SK_INLINE sk_real sk_segment_load(const float *from) {
    sk_real value;
    memcpy(&value, from, sizeof value);
    return value;
}

/* Runs stack code on the variables at `point`, with `own` in place of the state there. */
SK_APART sk_real sk_segment_slope(const sk_instruction *code, const sk_user_function *functions,
                                  const float *point, uint32_t state, sk_real own) {
    sk_real stack[SK_SEGMENT_SLOTS], top = own;
    uint32_t depth = 0;
    for (uint32_t i = 1; i <= code[0].head; i++) {
        const uint32_t head = code[i].head, action = head & SK_STACK_ACTION, word = code[i].operand;
        sk_real operand = top;
        if (head & SK_STACK_COLUMN)
            operand = word == state ? own : sk_segment_load(point + (size_t)word * SK_SEGMENTS);
        else if (head & SK_STACK_CONSTANT)
            operand = sk_splat(sk_bits_float(word));
        else if (head & SK_STACK_POP && depth > 0)
            operand = stack[--depth];
        if (action == SK_STACK_LOAD) {
            stack[depth++] = top;
            top = operand;
        } else if (action == SK_ADD) {
            top = top + operand;
        } else if (action == SK_MUL) {
            top = top * operand;
        } else {
            const bool swapped = action >= SK_STACK_SWAPPED;
            top = sk_call(functions, head >> 16 ? head >> 16 : action % SK_STACK_SWAPPED,
                          swapped ? operand : top, swapped ? top : operand);
        }
    }
    return top;
}

/* The weighted errors of the segments from `first`, by the classical Runge-Kutta method. An error
 * is divided by the segment's length, and so is like one in the slope. It counts as 1 at most, so
 * that a stiff equation is not ruled out by one segment on which the method is unstable. */
SK_INLINE sk_real sk_segment_errors(const sk_integrate_args *args, const sk_instruction *code,
                                    uint32_t first) {
    const sk_user_function *functions = args->programs.user_functions;
    const uint32_t state = args->segments.state, apart = args->segments.variables * SK_SEGMENTS;
    const float *point = args->segments.points + first;
    const sk_real step = sk_segment_load(args->segments.steps + first), half = 0.5f * step;
    sk_real value = sk_segment_load(point + (size_t)state * SK_SEGMENTS), sum = sk_splat(0.0f);
    SK_ROLLED for (uint32_t i = 0; i < SK_SEGMENT_STEPS; i++) {
        const float *middle = point + apart, *end = middle + apart;
        const sk_real a = sk_segment_slope(code, functions, point, state, value);
        const sk_real b = sk_segment_slope(code, functions, middle, state, value + half * a);
        const sk_real c = sk_segment_slope(code, functions, middle, state, value + half * b);
        const sk_real d = sk_segment_slope(code, functions, end, state, value + step * c);
        value = value + step * ((a + d) + 2.0f * (b + c)) / 6.0f;
        const sk_real error = (value - sk_segment_load(end + (size_t)state * SK_SEGMENTS)) / step;
        sum = sum + error * error;
        point = end;
    }
    /* A slope that is wrong by 1 throughout gives this sum. */
    const float usual = SK_SEGMENT_STEPS * (SK_SEGMENT_STEPS + 1) * SK_SEGMENT_POINTS / 6.0f;
    return sk_min(sum / usual, sk_splat(1.0f)) * sk_segment_load(args->segments.weights + first);
}

/* With a float of scratch for each segment. Their errors are added in order. */
SK_INLINE void sk_integrate_item(const sk_integrate_args *args, uint32_t item, sk_team team) {
    const sk_instruction *code = sk_program_code(&args->programs, item);
    if (code[0].head == 0)
        return;
    float *errors = (float *)team.scratch;
    SK_TEAM_FOR (part, team, SK_SEGMENTS / SK_LANES) {
        const sk_real own = sk_segment_errors(args, code, part * SK_LANES);
        memcpy(errors + (size_t)part * SK_LANES, &own, sizeof own);
    }
    sk_team_sync(team);
    if (team.lane != 0)
        return;
    double *fitness = args->fitness + sk_batch_index(&args->batch, item), sum = *fitness;
    for (uint32_t i = 0; i < SK_SEGMENTS; i++)
        sum += (double)errors[i];
    *fitness = sk_canonical_fitness(sum);
}

#ifndef __CUDACC__
sk_cpu_kernel sk_integrate_portable, sk_integrate_avx2, sk_integrate_avx512;
#endif

#endif
