#include "eval/compile/ptx.h"

#include "eval/compile/operations.h"

#include <inttypes.h>
#include <stdio.h>

/* So many columns are read once, before the first step. Others are read where they are used. */
enum { HELD_COLUMNS = 32 };

/* The fewest instructions that are worth a jump. */
enum { LEAST_JUMP = 8 };

typedef struct {
    sk_ptx_writer to;
    const sk_ptx_target *target;
    uint32_t held[HELD_COLUMNS], held_count;
    sk_function_set functions;
} kernel;

static uint32_t place_of(const kernel *own, uint32_t column) {
    uint32_t place = 0;
    while (place < own->held_count && own->held[place] != column)
        place++;
    return place;
}

static void survey(kernel *own, const sk_merged *merged) {
    for (const sk_step *step = merged->steps; step < merged->steps + merged->count; step++) {
        own->functions |= (sk_function_set)1 << sk_step_function(*step);
        for (uint32_t i = 0; i < SK_STEP_OPERANDS; i++)
            if (sk_step_kind(*step, i) == SK_IN_COLUMN && own->held_count < HELD_COLUMNS &&
                place_of(own, step->operands[i]) == own->held_count)
                own->held[own->held_count++] = step->operands[i];
    }
}

static sk_ptx_name read_column(const kernel *own, sk_ptx_name into, uint32_t column) {
    sk_text_add(own->to.out, "add.u64 %%at, %%row, %" PRIu64 ";\nld.global.nc.f32 %s, [%%at];\n",
                (uint64_t)column * own->target->blocks * SK_BLOCK_ROWS * sizeof(float), into.text);
    return into;
}

/* The assembler would work out an approximate function of a constant itself, and get other bits
 * than the GPU does. Which constants it can follow depends on the group; so under fast math it sees
 * none but those that it must combine with a value that it does not know. */
static bool hides_constants(const kernel *own, sk_step step) {
    const bool both = sk_step_kind(step, SK_STEP_A) == sk_step_kind(step, SK_STEP_B);
    return own->to.fast && (sk_step_function(step) > SK_MUL || both);
}

static sk_ptx_name operand_of(const kernel *own, sk_step step, uint32_t operand) {
    const uint32_t kind = sk_step_kind(step, operand), value = step.operands[operand];
    const sk_ptx_name spare = sk_ptx_register("o", operand);
    if (kind == SK_IN_COLUMN)
        return place_of(own, value) < own->held_count ? sk_ptx_register("x", place_of(own, value))
                                                      : read_column(own, spare, value);
    if (kind != SK_IN_STEP)
        return sk_ptx_register("r", value);
    if (!hides_constants(own, step))
        return sk_ptx_number(value);
    sk_text_add(own->to.out, "xor.b32 %s, %%zero, %" PRIu32 ";\n", spare.text, value);
    return spare;
}

/* With `guarded`, %g says whether the step is this member's. */
static void write_step(const kernel *own, sk_step step, bool guarded) {
    const sk_ptx_name a = operand_of(own, step, SK_STEP_A), b = operand_of(own, step, SK_STEP_B);
    const char *when = guarded ? "@%g " : "";
    if (sk_step_kind(step, SK_STEP_TEST)) {
        const sk_ptx_name test = operand_of(own, step, SK_STEP_TEST);
        sk_text_add(own->to.out, "setp.geu%s.f32 %%c, %s, 0f00000000%s;\n", guarded ? ".and" : "",
                    test.text, guarded ? ", %g" : "");
        when = "@%c ";
    }
    const uint32_t function = sk_step_function(step);
    sk_ptx_apply(&own->to, function, when, sk_ptx_register("r", sk_step_target(step)),
                 sk_function_arity(function) == 2 ? a : b, b);
}

/* A run of steps that not all members have is jumped over, unless it is too short to pay. */
static void write_steps(const kernel *own, const sk_merged *merged) {
    sk_text *out = own->to.out;
    for (uint32_t first = 0, end; first < merged->count; first = end) {
        const uint32_t users = merged->users[first];
        uint32_t cost = 0;
        for (end = first; end < merged->count && merged->users[end] == users; end++)
            cost += sk_ptx_cost(&own->to, sk_step_function(merged->steps[end]));
        const bool some = users != sk_merged_everyone(merged), jumps = some && cost >= LEAST_JUMP;
        if (some)
            sk_text_add(out, "and.b32 %%n, %%member, %" PRIu32 ";\nsetp.ne.u32 %%g, %%n, 0;\n",
                        users);
        if (jumps)
            sk_text_add(out, "@!%%g bra.uni after%u;\n", first);
        for (uint32_t at = first; at < end; at++)
            write_step(own, merged->steps[at], some && !jumps);
        if (jumps)
            sk_text_add(out, "after%u:\n", first);
    }
}

/* Thread t of the launch has output t, which is a row of item t / SK_BLOCK_ROWS. */
static void write_entry(const kernel *own, const sk_merged *merged) {
    const uint32_t registers = sk_merged_registers(merged);
    sk_text *out = own->to.out;
    sk_text_add(out,
                ".visible .entry " SK_MODULE_KERNEL "(.param .align 8 .b8 args[%zu])\n"
                ".maxntid %d\n{\n"
                ".reg .b32 %%r<%u>, %%x<%d>, %%o<%d>, %%zero, %%member, %%thread, %%item, %%n, "
                "%%left;\n.reg .b64 %%row, %%at, %%base;\n.reg .pred %%g, %%c;\n",
                sizeof(sk_ptx_args), SK_PTX_THREADS, registers, HELD_COLUMNS, SK_STEP_OPERANDS);
    sk_ptx_declare(&own->to);
    sk_text_add(out,
                "mov.u32 %%item, %%ctaid.x;\nmov.u32 %%thread, %%tid.x;\n"
                "mad.lo.u32 %%thread, %%item, %d, %%thread;\ndiv.u32 %%item, %%item, %d;\n"
                "rem.u32 %%n, %%item, %u;\nshl.b32 %%member, 1, %%n;\n"
                "div.u32 %%item, %%item, %u;\nrem.u32 %%n, %%thread, %d;\n"
                "mad.lo.u32 %%n, %%item, %d, %%n;\nld.param.u64 %%base, [args + %zu];\n"
                "mad.wide.u32 %%row, %%n, 4, %%base;\n",
                SK_PTX_THREADS, SK_BLOCK_ROWS / SK_PTX_THREADS, merged->members, merged->members,
                SK_BLOCK_ROWS, SK_BLOCK_ROWS, offsetof(sk_ptx_args, columns));
    if (own->to.fast)
        sk_text_add(out, "ld.param.u32 %%zero, [args + %zu];\n", offsetof(sk_ptx_args, zero));
    for (uint32_t i = 0; i < own->held_count; i++)
        read_column(own, sk_ptx_register("x", i), own->held[i]);
    for (uint32_t i = 0; i < registers; i++)
        sk_text_add(out, "mov.b32 %%r%u, %s;\n", i, own->to.fast ? "%zero" : "0");
}

void sk_ptx_write(sk_text *out, const sk_merged *merged, const sk_ptx_target *target) {
    const sk_programs *programs = &target->programs;
    kernel own = {{out, programs->recipes, programs->fast, target->architecture}, .target = target};
    survey(&own, merged);
    sk_text_add(out, ".version 7.8\n.target sm_75\n.address_size 64\n");
    sk_ptx_define(&own.to, own.functions);
    write_entry(&own, merged);
    if (programs->iterations > 1)
        sk_text_add(out, "mov.u32 %%left, %u;\nagain:\n.pragma \"nounroll\";\n",
                    programs->iterations);
    write_steps(&own, merged);
    if (programs->iterations > 1)
        sk_text_add(out, "sub.u32 %%left, %%left, 1;\nsetp.ne.u32 %%c, %%left, 0;\n"
                         "@%%c bra.uni again;\n");
    sk_text_add(out,
                "ld.param.u64 %%base, [args + %zu];\nmad.wide.u32 %%at, %%thread, 4, %%base;\n"
                "st.global.f32 [%%at], %%r0;\nret;\n}\n",
                offsetof(sk_ptx_args, outputs));
}
