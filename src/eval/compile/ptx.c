#include "eval/compile/ptx.h"

#include "eval/compile/operations.h"

#include <inttypes.h>

/* Up to this many columns are read once, before the first step. Others are read where they are
 * used. */
enum { HELD_COLUMNS = 32 };

/* The fewest instructions that are worth a jump. */
enum { LEAST_JUMP = 8 };

typedef struct {
    sk_ptx_writer to;
    const sk_ptx_target *target;
    uint32_t held[HELD_COLUMNS], held_count;
    sk_function_set functions;
    /* Those of the first 64 registers whose values the assembler cannot know at this point. */
    uint64_t unknown;
} kernel;

static uint32_t place_of(const kernel *self, uint32_t column) {
    uint32_t place = 0;
    while (place < self->held_count && self->held[place] != column)
        place++;
    return place;
}

static void survey(kernel *self, const sk_merged *merged) {
    for (const sk_step *step = merged->steps; step < merged->steps + merged->count; step++) {
        self->functions |= (sk_function_set)1 << sk_step_function(*step);
        for (uint32_t i = 0; i < SK_STEP_OPERANDS; i++)
            if (sk_step_kind(*step, i) == SK_IN_COLUMN && self->held_count < HELD_COLUMNS &&
                place_of(self, step->operands[i]) == self->held_count)
                self->held[self->held_count++] = step->operands[i];
    }
}

static sk_ptx_name read_column(const kernel *self, sk_ptx_name into, uint32_t column) {
    sk_text_add(self->to.out, "add.u64 %%at, %%row, %" PRIu64 ";\nld.global.nc.f32 %s, [%%at];\n",
                (uint64_t)column * self->target->blocks * SK_BLOCK_ROWS * sizeof(float), into.text);
    return into;
}

static uint64_t bit_of(uint32_t number) { return number < 64 ? (uint64_t)1 << number : 0; }

static bool is_unknown(const kernel *self, sk_step step, uint32_t operand) {
    const uint32_t kind = sk_step_kind(step, operand);
    return kind == SK_IN_COLUMN ||
           (kind == SK_IN_REGISTER && self->unknown & bit_of(step.operands[operand]));
}

/* The assembler knows too much of an exponential: it would turn the reciprocal of 2^x into 2^-x. */
static void follow(kernel *self, sk_step step, bool is_certain) {
    const uint32_t function = sk_step_function(step);
    const uint64_t target = bit_of(sk_step_target(step));
    const bool unknown =
        (sk_ptx_approximates(&self->to, function) && function != SK_EXP) ||
        ((function <= SK_MUL || function == SK_STEP_COPY) && is_unknown(self, step, SK_STEP_B)) ||
        (function <= SK_MUL && is_unknown(self, step, SK_STEP_A));
    if (!unknown)
        self->unknown &= ~target;
    else if (is_certain && !sk_step_kind(step, SK_STEP_TEST))
        self->unknown |= target;
}

static sk_ptx_name operand_of(const kernel *self, sk_step step, uint32_t operand) {
    const uint32_t kind = sk_step_kind(step, operand), value = step.operands[operand];
    const sk_ptx_name spare = sk_ptx_register("o", operand);
    if (kind == SK_IN_COLUMN)
        return place_of(self, value) < self->held_count
                   ? sk_ptx_register("x", place_of(self, value))
                   : read_column(self, spare, value);
    return kind == SK_IN_STEP ? sk_ptx_number(value) : sk_ptx_register("r", value);
}

/* The assembler would fold an approximate function of a constant or an exponential, and get other
 * bits than the GPU does. Which it can follow depends on the group, so this hides all from it. */
static sk_ptx_name last_operand_of(const kernel *self, sk_step step) {
    const sk_ptx_name plain = operand_of(self, step, SK_STEP_B),
                      hidden = sk_ptx_register("o", SK_STEP_B);
    if (!sk_ptx_approximates(&self->to, sk_step_function(step)) ||
        is_unknown(self, step, SK_STEP_B))
        return plain;
    sk_text_add(self->to.out, "mov.b32 %%n, %s;\nadd.u32 %s, %%n, %%zero;\n", plain.text,
                hidden.text);
    return hidden;
}

/* `guard` is NULL, or the predicate that says whether the step is this member's. */
static void write_step(const kernel *self, sk_step step, const char *guard) {
    const sk_ptx_name a = operand_of(self, step, SK_STEP_A), b = last_operand_of(self, step);
    const char *when = guard;
    if (sk_step_kind(step, SK_STEP_TEST)) {
        const sk_ptx_name test = operand_of(self, step, SK_STEP_TEST);
        sk_text_add(self->to.out, "setp.geu%s.f32 %%c, %s, 0f00000000%s%s;\n", guard ? ".and" : "",
                    test.text, guard ? ", " : "", guard ? guard : "");
        when = "%c";
    }
    const uint32_t function = sk_step_function(step);
    sk_ptx_apply(&self->to, function, when, sk_ptx_register("r", sk_step_target(step)),
                 sk_function_arity(function) == 2 ? a : b, b);
}

/* A run of steps that not all members have is jumped over, unless it is too short to pay. */
static void write_steps(kernel *self, const sk_merged *merged) {
    sk_text *out = self->to.out;
    for (uint32_t first = 0, end, known = 0; first < merged->count; first = end) {
        const uint32_t users = merged->users[first];
        uint32_t cost = 0;
        for (end = first; end < merged->count && merged->users[end] == users; end++)
            cost += sk_ptx_cost(&self->to, sk_step_function(merged->steps[end]));
        const bool some = users != sk_merged_everyone(merged), jumps = some && cost >= LEAST_JUMP;
        /* Where one member differs from the rest, its steps and theirs follow each other, and one
         * test serves both. */
        const uint32_t asked = users & 1 ? users ^ sk_merged_everyone(merged) : users;
        if (some && asked != known)
            sk_text_add(out, "and.b32 %%n, %%member, %" PRIu32 ";\nsetp.ne.u32 %%g, %%n, 0;\n",
                        known = asked);
        const char *const guards[] = {"%g", "!%g"};
        if (jumps)
            sk_text_add(out, "@%s bra.uni after%u;\n", guards[asked == users], first);
        for (uint32_t at = first; at < end; at++) {
            write_step(self, merged->steps[at], some && !jumps ? guards[asked != users] : NULL);
            follow(self, merged->steps[at], !some);
        }
        if (jumps)
            sk_text_add(out, "after%u:\n", first);
    }
}

/* Thread t of the launch has output t, which is a row of item t / SK_BLOCK_ROWS. */
static void write_entry(const kernel *self, const sk_merged *merged) {
    const uint32_t registers = sk_merged_registers(merged);
    sk_text *out = self->to.out;
    sk_text_add(out,
                ".visible .entry " SK_MODULE_KERNEL "(.param .align 8 .b8 args[%zu])\n"
                ".maxntid %d\n{\n"
                ".reg .b32 %%r<%u>, %%x<%d>, %%o<%d>, %%zero, %%member, %%thread, %%item, %%n, "
                "%%left;\n.reg .b64 %%row, %%at, %%base;\n.reg .pred %%g, %%c;\n",
                sizeof(sk_ptx_args), SK_PTX_THREADS, registers, HELD_COLUMNS, SK_STEP_OPERANDS);
    sk_ptx_declare(&self->to);
    sk_text_add(out,
                "mov.u32 %%item, %%ctaid.x;\nmov.u32 %%thread, %%tid.x;\n"
                "mad.lo.u32 %%thread, %%item, %d, %%thread;\ndiv.u32 %%item, %%item, %d;\n"
                "rem.u32 %%n, %%item, %u;\nshl.b32 %%member, 1, %%n;\n"
                "div.u32 %%item, %%item, %u;\nrem.u32 %%n, %%thread, %d;\n"
                "mad.lo.u32 %%n, %%item, %d, %%n;\nld.param.u64 %%base, [args + %zu];\n"
                "mad.wide.u32 %%row, %%n, 4, %%base;\n",
                SK_PTX_THREADS, SK_BLOCK_ROWS / SK_PTX_THREADS, merged->members, merged->members,
                SK_BLOCK_ROWS, SK_BLOCK_ROWS, offsetof(sk_ptx_args, columns));
    if (self->to.fast)
        sk_text_add(out, "ld.param.u32 %%zero, [args + %zu];\n", offsetof(sk_ptx_args, zero));
    for (uint32_t i = 0; i < self->held_count; i++)
        read_column(self, sk_ptx_register("x", i), self->held[i]);
    for (uint32_t i = 0; i < registers; i++)
        sk_text_add(out, "mov.b32 %%r%u, 0;\n", i);
}

void sk_ptx_write(sk_text *out, const sk_merged *merged, const sk_ptx_target *target) {
    const sk_programs *programs = &target->programs;
    kernel self = {{out, programs->user_functions, programs->fast, target->architecture},
                   .target = target};
    survey(&self, merged);
    sk_text_add(out, ".version 7.8\n.target sm_75\n.address_size 64\n");
    sk_ptx_define(&self.to, self.functions);
    write_entry(&self, merged);
    if (programs->iterations > 1)
        sk_text_add(out, "mov.u32 %%left, %u;\nagain:\n.pragma \"nounroll\";\n",
                    programs->iterations);
    write_steps(&self, merged);
    if (programs->iterations > 1)
        sk_text_add(out, "sub.u32 %%left, %%left, 1;\nsetp.ne.u32 %%c, %%left, 0;\n"
                         "@%%c bra.uni again;\n");
    sk_text_add(out,
                "ld.param.u64 %%base, [args + %zu];\nmad.wide.u32 %%at, %%thread, 4, %%base;\n"
                "st.global.f32 [%%at], %%r0;\nret;\n}\n",
                offsetof(sk_ptx_args, outputs));
}
