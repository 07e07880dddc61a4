/* This follows Lewis's rough alignment: from one matching step, take the nearest next match. He
 * aligns neighbouring pairs of programs, and then adds links that do not cross. Here each program
 * is aligned with the merge of all those before it, which finds those links too and cannot make
 * them cross. */
#include "eval/compile/align.h"

typedef struct {
    uint32_t old, added; /* how many steps to skip in the merged program, and in the new one */
} skip;

/* Finds the next matching pair of steps: the one whose longer skip is least, and of those the one
 * whose skips are most even. With no match, it skips all. */
static skip next_match(const sk_step *old, uint32_t old_count, const sk_step *added,
                       uint32_t added_count) {
    for (uint32_t far = 0; far < SK_MAX(old_count, added_count); far++)
        for (uint32_t near = SK_MIN(far + 1, SK_MIN(old_count, added_count)); near-- > 0;) {
            if (far < old_count && near < added_count && sk_steps_equal(old[far], added[near]))
                return (skip){far, near};
            if (near < old_count && far < added_count && sk_steps_equal(old[near], added[far]))
                return (skip){near, far};
        }
    return (skip){old_count, added_count};
}

static void append(sk_merged *out, sk_step step, uint32_t users) {
    out->steps[out->count] = step;
    out->users[out->count++] = users;
}

void sk_align(const sk_merged *merged, sk_straight program, sk_merged *out) {
    const uint32_t own = 1u << merged->members;
    out->count = 0;
    out->members = merged->members + 1;
    for (uint32_t old = 0, added = 0; old < merged->count || added < program.count;) {
        skip over = {merged->count - old, program.count - added};
        if (over.old && over.added)
            over = next_match(merged->steps + old, over.old, program.steps + added, over.added);
        for (; over.old > 0; over.old--, old++)
            append(out, merged->steps[old], merged->users[old]);
        for (; over.added > 0; over.added--)
            append(out, program.steps[added++], own);
        if (old < merged->count)
            append(out, program.steps[added++], merged->users[old++] | own);
    }
}

uint32_t sk_merged_registers(const sk_merged *merged) {
    uint32_t last = 0;
    for (const sk_step *step = merged->steps; step < merged->steps + merged->count; step++) {
        last = SK_MAX(last, sk_step_target(*step));
        for (uint32_t i = 0; i < SK_STEP_OPERANDS; i++)
            if (sk_step_kind(*step, i) == SK_IN_REGISTER)
                last = SK_MAX(last, step->operands[i]);
    }
    return last + 1;
}

/* One step of liveness analysis, going backwards. `wanted` has, for each register, the members that
 * will read its value: on entry after the step, and on return before it. Gives the members that
 * need the step. */
static uint32_t step_back(sk_step step, uint32_t users, uint32_t everyone, uint32_t *wanted) {
    uint32_t *const target = &wanted[sk_step_target(step)];
    const uint32_t needing = *target & users, harmed = *target &= ~users;
    for (uint32_t i = 0; i < SK_STEP_OPERANDS; i++)
        if (sk_step_kind(step, i) == SK_IN_REGISTER)
            wanted[step.operands[i]] |= needing;
    return needing && !harmed ? everyone : needing;
}

void sk_merged_tidy(sk_merged *merged, bool iterated, uint32_t *wanted) {
    const uint32_t registers = sk_merged_registers(merged), everyone = sk_merged_everyone(merged);
    uint32_t *const at_end = wanted + registers;
    memset(at_end, 0, registers * sizeof *at_end);
    at_end[0] = everyone;
    for (uint32_t grew = iterated; grew;) {
        memcpy(wanted, at_end, registers * sizeof *wanted);
        for (uint32_t at = merged->count; at-- > 0;)
            step_back(merged->steps[at], merged->users[at], everyone, wanted);
        grew = 0;
        for (uint32_t i = 0; i < registers; i++) {
            grew |= wanted[i] & ~at_end[i];
            at_end[i] |= wanted[i];
        }
    }
    for (uint32_t at = merged->count; at-- > 0;)
        merged->users[at] = step_back(merged->steps[at], merged->users[at], everyone, at_end);
    const uint32_t count = merged->count;
    merged->count = 0;
    for (uint32_t at = 0; at < count; at++)
        if (merged->users[at])
            append(merged, merged->steps[at], merged->users[at]);
}
