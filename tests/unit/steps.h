/* A plain interpreter of merged straight-line code, as step.h and align.h describe it. */
#ifndef SK_TESTS_STEPS_H
#define SK_TESTS_STEPS_H

#include "base/user_function.h"
#include "eval/compile/align.h"
#include "eval/form.h"

#include <stdlib.h>

static float run_member(const sk_merged *merged, uint32_t member, const sk_programs *programs,
                        const float *row) {
    float registers[256] = {0};
    for (uint32_t pass = 0; pass < SK_MAX(programs->iterations, 1); pass++)
        for (uint32_t at = 0; at < merged->count; at++) {
            const sk_step step = merged->steps[at];
            float values[SK_STEP_OPERANDS];
            for (uint32_t i = 0; i < SK_STEP_OPERANDS; i++)
                values[i] = sk_step_kind(step, i) == SK_IN_REGISTER ? registers[step.operands[i]]
                            : sk_step_kind(step, i) == SK_IN_COLUMN
                                ? row[step.operands[i]]
                                : sk_bits_float(step.operands[i]);
            const uint32_t function = sk_step_function(step);
            if (function >= SK_FIRST_USER_FUNCTION && !programs->user_functions)
                abort();
            const float b = values[SK_STEP_B],
                        a = sk_function_arity(function) == 2 ? values[SK_STEP_A] : b;
            if (merged->users[at] >> member & 1 && !(values[SK_STEP_TEST] < 0))
                registers[sk_step_target(step)] =
                    function == SK_STEP_COPY ? b
                                             : sk_call(programs->user_functions, function, a, b);
        }
    return registers[0];
}

#endif
