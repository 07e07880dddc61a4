/* Merging programs, on seeded families of them. */
#include "tests/unit/support.h"

#include "eval/compile/align.h"
#include "eval/compile/forecast.h"
#include "tests/unit/steps.h"

enum { MOST_STEPS = 120, REGISTERS = 5, ROOM = MOST_STEPS * SK_MOST_MERGED };

typedef struct {
    sk_step steps[MOST_STEPS];
    uint32_t count;
} program;

typedef struct {
    program members[SK_MOST_MERGED];
    sk_step steps[2][ROOM];
    uint32_t users[2][ROOM];
    sk_merged merged;
} family;

/* There are `kinds` of them, so a small number makes many repeats. */
static sk_step draw_step(sk_random *random, uint32_t kinds) {
    sk_random self = sk_random_at(7, 0, 0, sk_random_below(random, kinds), SK_DRAW_CREATE);
    const sk_socket target = {SK_IN_REGISTER, sk_random_below(&self, REGISTERS)};
    const sk_socket other = {SK_IN_REGISTER, sk_random_below(&self, REGISTERS)};
    const sk_socket operands[] = {
        other, other, {SK_IN_COLUMN, 0}, {SK_IN_STEP, sk_float_bits(sk_random_unit(&self) - 0.5f)}};
    const uint32_t functions[] = {SK_ADD, SK_SUB, SK_MUL, SK_STEP_COPY};
    const uint32_t function = functions[sk_random_below(&self, 4)];
    const sk_socket b = operands[sk_random_below(&self, 4)];
    return sk_step_make(function, target.value, target, b,
                        sk_random_below(&self, 3) ? SK_NO_OPERAND : other);
}

/* Removes a step, inserts one, does both, or swaps two, which makes their matches cross. */
static void change(program *self, sk_random *random, uint32_t kinds) {
    const uint32_t how = sk_random_below(random, 4);
    if (how == 3 && self->count > 0) {
        sk_step *first = self->steps + sk_random_below(random, self->count);
        sk_step *second = self->steps + sk_random_below(random, self->count);
        const sk_step kept = *first;
        *first = *second;
        *second = kept;
    }
    if ((how == 0 || how == 2) && self->count > 0) {
        const uint32_t at = sk_random_below(random, self->count--);
        memmove(self->steps + at, self->steps + at + 1, (self->count - at) * sizeof(sk_step));
    }
    if ((how == 1 || how == 2) && self->count < MOST_STEPS) {
        const uint32_t at = sk_random_below(random, ++self->count);
        memmove(self->steps + at + 1, self->steps + at, (self->count - 1 - at) * sizeof(sk_step));
        self->steps[at] = draw_step(random, kinds);
    }
}

static void merge(family *self, uint32_t members) {
    self->merged = (sk_merged){0};
    for (uint32_t i = 0; i < members; i++) {
        sk_merged next = {self->steps[i % 2], .users = self->users[i % 2]};
        sk_align(&self->merged, (sk_straight){self->members[i].steps, self->members[i].count},
                 &next);
        self->merged = next;
    }
}

/* Each member is an earlier one with up to `changes` changes. */
static void make_family(family *self, sk_random *random, uint32_t members, uint32_t length,
                        uint32_t kinds, uint32_t changes) {
    for (self->members[0].count = 0; self->members[0].count < length;)
        self->members[0].steps[self->members[0].count++] = draw_step(random, kinds);
    for (uint32_t i = 1; i < members; i++) {
        self->members[i] = self->members[sk_random_below(random, i)];
        for (uint32_t left = sk_random_below(random, changes + 1); left > 0; left--)
            change(&self->members[i], random, kinds);
    }
    merge(self, members);
}

static void make_any_family(family *self, uint32_t seed) {
    static const uint32_t kinds[] = {1, 2, 3, 8, 100000}, changes[] = {1, 3, 10, 200};
    sk_random random = sk_random_at(seed, 0, 0, 0, SK_DRAW_BREED);
    const uint32_t members = 1 + sk_random_below(&random, SK_MOST_MERGED);
    const uint32_t length = sk_random_below(&random, MOST_STEPS / 2);
    make_family(self, &random, members, length, kinds[seed % 5], changes[seed % 4]);
}

static void each_program_is_recovered_from_the_merged_form(void **state) {
    (void)state;
    static family self;
    for (uint32_t seed = 0; seed < 600; seed++) {
        make_any_family(&self, seed);
        for (uint32_t at = 0; at < self.merged.count; at++)
            ASSERT_WITHIN((uint64_t)self.merged.users[at], 1, sk_merged_everyone(&self.merged));
        for (uint32_t member = 0; member < self.merged.members; member++) {
            program found = {0};
            for (uint32_t at = 0; at < self.merged.count; at++)
                if (self.merged.users[at] >> member & 1) {
                    assert_true(found.count < MOST_STEPS);
                    found.steps[found.count++] = self.merged.steps[at];
                }
            assert_int_equal(found.count, self.members[member].count);
            assert_memory_equal(found.steps, self.members[member].steps,
                                found.count * sizeof(sk_step));
        }
    }
}

static void of_two_crossing_matches_only_one_is_shared(void **state) {
    (void)state;
    static family self;
    sk_random random = sk_random_at(1, 0, 0, 0, SK_DRAW_BREED);
    make_family(&self, &random, 2, 4, 100000, 0);
    assert_int_equal(self.merged.count, 4);
    self.members[1].steps[1] = self.members[0].steps[2];
    self.members[1].steps[2] = self.members[0].steps[1];
    merge(&self, 2);
    assert_int_equal(self.merged.count, 5);
}

/* A change brings at most two steps that the parent lacks, and there is one change on average. */
static void a_family_takes_little_more_than_one_program_and_its_changes(void **state) {
    (void)state;
    enum { FAMILIES = 50, LENGTH = 100 };
    static family self;
    uint32_t steps = 0;
    for (uint32_t seed = 0; seed < FAMILIES; seed++) {
        sk_random random = sk_random_at(seed, 0, 0, 0, SK_DRAW_BREED);
        make_family(&self, &random, SK_MOST_MERGED, LENGTH, 100000, 2);
        steps += self.merged.count;
    }
    ASSERT_WITHIN(steps / FAMILIES, LENGTH, LENGTH + 2 * SK_MOST_MERGED);
}

static void tidying_drops_steps_and_guards_and_changes_no_output(void **state) {
    (void)state;
    static family self;
    uint32_t dropped = 0, unguarded = 0;
    for (uint32_t seed = 0; seed < 600; seed++) {
        make_any_family(&self, seed);
        const sk_programs programs = {.iterations = 1 + seed % 3};
        const float input = seed % 7 < 3 ? -0.7f : 0.9f;
        const uint32_t members = self.merged.members, before = self.merged.count;
        float wanted[SK_MOST_MERGED];
        uint32_t room[2 * REGISTERS], shared = 0;
        for (uint32_t member = 0; member < members; member++)
            wanted[member] = run_member(&self.merged, member, &programs, &input);
        for (uint32_t at = 0; at < self.merged.count; at++)
            shared += self.merged.users[at] == sk_merged_everyone(&self.merged);
        sk_merged_tidy(&self.merged, programs.iterations > 1, room);
        for (uint32_t member = 0; member < members; member++)
            assert_true(
                same_float(run_member(&self.merged, member, &programs, &input), wanted[member]));
        for (uint32_t at = 0; at < self.merged.count; at++)
            shared -= self.merged.users[at] == sk_merged_everyone(&self.merged);
        dropped += self.merged.count < before;
        unguarded += (int32_t)shared < 0;
    }
    assert_true(dropped > 300 && unguarded > 30);
}

/* The interpreter would take 1 s, the compiler 0.6 s, and its code 0.5 s. */
static void compiling_pays_where_host_and_device_together_beat_the_interpreter(void **state) {
    (void)state;
    sk_costs costs = {1e-12, 2.5e-13, 3e-4};
    sk_demand demand = {1e7, 1e5, 2e5, 2000, 0, true};
    assert_true(sk_compiling_may_pay(&costs, demand.passes, 16));
    assert_true(sk_compiling_pays(&costs, &demand));
    demand.overlaps = false;
    assert_false(sk_compiling_pays(&costs, &demand));
    assert_false(sk_compiling_may_pay(&costs, 1000, 16));
}

static void one_slow_compilation_is_not_believed_for_ever(void **state) {
    (void)state;
    sk_costs costs = {1e-12, 2.5e-13, 1e-3};
    const sk_demand demand = {1e7, 1e5, 1e5, 2000, 0, true};
    uint32_t refusals = 0;
    while (refusals < 1000 && !sk_compiling_pays(&costs, &demand))
        refusals++;
    ASSERT_WITHIN(refusals, 30, 40);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_program_is_recovered_from_the_merged_form),
        cmocka_unit_test(of_two_crossing_matches_only_one_is_shared),
        cmocka_unit_test(a_family_takes_little_more_than_one_program_and_its_changes),
        cmocka_unit_test(tidying_drops_steps_and_guards_and_changes_no_output),
        cmocka_unit_test(compiling_pays_where_host_and_device_together_beat_the_interpreter),
        cmocka_unit_test(one_slow_compilation_is_not_believed_for_ever)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
