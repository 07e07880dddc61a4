#include "eval/compile/operations.h"

#include "eval/step.h"

#include <inttypes.h>
#include <stdio.h>

#ifdef SK_WITH_CUDA
extern const char sk_ptx_library[]; /* see library.cu */
#else
static const char sk_ptx_library[] = "";
#endif

/* In these patterns $a and $b are the operands, $r is the target, $? its guard, $g the
 * guard's predicate, and $f the function's name. The rounding mode .rn also forbids contraction. */
#define CHOICE(comparison) ("setp." comparison ".f32 %p, $a, $b;\n$?selp.f32 $r, $a, $b, %p;\n")
#define UNLESS_ZERO "setp.eq.f32 %p, $b, 0f00000000;\n$?selp.f32 $r, 0f00000000, %t, %p;\n"

static const char *const exact[SK_STEP_COPY + 1] = {[SK_ADD] = "$?add.rn.f32 $r, $a, $b;\n",
                                                    [SK_SUB] = "$?sub.rn.f32 $r, $a, $b;\n",
                                                    [SK_MUL] = "$?mul.rn.f32 $r, $a, $b;\n",
                                                    [SK_DIV] = "$?div.rn.f32 $r, $a, $b;\n",
                                                    [SK_PDIV] =
                                                        ("div.rn.f32 %t, $a, $b;\n" UNLESS_ZERO),
                                                    [SK_SQRT] = "$?sqrt.rn.f32 $r, $a;\n",
                                                    [SK_SQUARE] = "$?mul.rn.f32 $r, $a, $a;\n",
                                                    [SK_ABS] = "$?abs.f32 $r, $a;\n",
                                                    [SK_MINIMUM] = CHOICE("lt"),
                                                    [SK_MAXIMUM] = CHOICE("gt"),
                                                    [SK_STEP_COPY] = "$?mov.b32 $r, $a;\n"};

/* Any other function is a call into the library. */
static const char call[] = "{\n.param .b32 a;\n.param .b32 b;\n.param .b32 r;\n"
                           "st.param.f32 [a], $a;\nst.param.f32 [b], $b;\n"
                           "call.uni (r), skerry_$f, (a, b);\nld.param.f32 %t, [r];\n}\n"
                           "$?mov.b32 $r, %t;\n";

/* Division in float64, with no branch: see divide.cuh. The rough reciprocal leaves an error e below
 * 2^-18.5, and the product with it is exact; so the product times 1 + e + e^2 is rounded once, from
 * within 2^-55 of the quotient. */
#define WIDE_QUOTIENT                                                                              \
    "cvt.f64.f32 %w0, $a;\ncvt.f64.f32 %w1, $b;\nrcp.approx.ftz.f64 %w2, %w1;\n"                   \
    "neg.f64 %w1, %w1;\nfma.rn.f64 %w1, %w1, %w2, 1.0;\nmul.rn.f64 %w0, %w0, %w2;\n"               \
    "fma.rn.f64 %w1, %w1, %w1, %w1;\nfma.rn.f64 %w1, %w0, %w1, %w0;\n"                             \
    "setp.ne.f64 %p, %w1, 0.0;\nselp.f64 %w0, %w1, %w0, %p;\n"

static const char *const wide[SK_STEP_COPY + 1] = {
    [SK_DIV] = WIDE_QUOTIENT "$?cvt.rn.f32.f64 $r, %w0;\n",
    [SK_PDIV] = WIDE_QUOTIENT "cvt.rn.f32.f64 %t, %w0;\n" UNLESS_ZERO};

/* Under fast math, comparisons and selections would be the bottleneck, since their pipeline has
 * half the rate. So a guarded copy goes through the multiplier, as target * 0 + value, with a 0
 * that the assembler cannot see. */
static const char guarded_copy[] = "mov.b32 %t, $a;\n$?mad.lo.u32 $r, $r, %zero, %t;\n";

/* As sk_fast_apply(). */
static const char *const approximate[SK_STEP_COPY + 1] = {
    [SK_DIV] = "rcp.approx.ftz.f32 %t, $b;\n$?mul.rn.f32 $r, $a, %t;\n",
    [SK_PDIV] = ("abs.f32 %t, $b;\nsetp.lt.and.f32 %p, %t, 0f00800000, $g;\n"
                 "rcp.approx.ftz.f32 %t, $b;\n$?mul.rn.f32 $r, $a, %t;\n"
                 "@%p mul.lo.u32 $r, $r, %zero;\n"),
    [SK_SQRT] = "$?sqrt.approx.ftz.f32 $r, $a;\n",
    [SK_EXP] = "mul.rn.f32 %t, $a, 0f3FB8AA3B;\n$?ex2.approx.ftz.f32 $r, %t;\n",
    [SK_LOG] = "lg2.approx.ftz.f32 %t, $a;\n$?mul.rn.f32 $r, %t, 0f3F317218;\n",
    [SK_SIN] = "$?sin.approx.ftz.f32 $r, $a;\n",
    [SK_COS] = "$?cos.approx.ftz.f32 $r, $a;\n"};

bool sk_ptx_approximates(const sk_ptx_writer *to, uint32_t function) {
    return to->fast && function < SK_FUNCTION_COUNT && approximate[function];
}

static const char *pattern_of(const sk_ptx_writer *to, uint32_t function) {
    const uint32_t gpu = to->architecture;
    if (sk_ptx_approximates(to, function))
        return approximate[function];
    if (wide[function] && (gpu == 80 || gpu == 90 || gpu == 100))
        return wide[function];
    return exact[function] ? exact[function] : call;
}

sk_ptx_name sk_ptx_register(const char *family, uint32_t number) {
    sk_ptx_name name;
    snprintf(name.text, sizeof name.text, "%%%s%" PRIu32, family, number);
    return name;
}

sk_ptx_name sk_ptx_number(uint32_t bits) {
    sk_ptx_name name;
    snprintf(name.text, sizeof name.text, "0f%08" PRIX32, bits);
    return name;
}

void sk_ptx_define(const sk_ptx_writer *to, sk_function_set functions) {
    bool calls = functions >> SK_FIRST_USER_FUNCTION;
    for (uint32_t function = 0; function < SK_FUNCTION_COUNT; function++)
        calls |= functions >> function & 1 && pattern_of(to, function) == call;
    if (calls)
        sk_text_append(to->out, sk_ptx_library, strlen(sk_ptx_library));
}

void sk_ptx_declare(const sk_ptx_writer *to) {
    sk_text_add(to->out, ".reg .b32 %%s<%d>, %%t;\n.reg .f64 %%w<3>;\n.reg .pred %%p;\n",
                SK_USER_FUNCTION_DEPTH + 1);
}

static void fill_in(sk_text *out, const char *pattern, const char *const words[6]) {
    static const char keys[] = "abr?gf";
    for (const char *mark; (mark = strchr(pattern, '$')); pattern = mark + 2) {
        const char *word = words[strchr(keys, mark[1]) - keys];
        sk_text_append(out, pattern, (size_t)(mark - pattern));
        sk_text_append(out, word, strlen(word));
    }
    sk_text_append(out, pattern, strlen(pattern));
}

static void apply_built_in(const sk_ptx_writer *to, uint32_t function, const char *when,
                           sk_ptx_name target, sk_ptx_name a, sk_ptx_name b) {
    char guard[16] = "";
    if (when)
        snprintf(guard, sizeof guard, "@%s ", when);
    fill_in(to->out,
            to->fast && when && function == SK_STEP_COPY ? guarded_copy : pattern_of(to, function),
            (const char *[]){a.text, b.text, target.text, guard, when ? when : "1",
                             sk_function_names[function]});
}

/* A job's own function is written out, and is exact even under fast math. */
static void apply_user_function(const sk_ptx_writer *to, const sk_user_function *body,
                                const char *when, sk_ptx_name target, sk_ptx_name a,
                                sk_ptx_name b) {
    sk_ptx_writer exactly = *to;
    sk_ptx_name stack[SK_USER_FUNCTION_DEPTH + 1];
    uint32_t depth = 0;
    exactly.fast = false;
    for (uint32_t at = 0; at < body->count; at++, depth++) {
        const uint32_t step = body->steps[at];
        if (step >= SK_USER_STEP_A) {
            stack[depth] = step == SK_USER_STEP_A ? a
                           : step == SK_USER_STEP_B
                               ? b
                               : sk_ptx_number(sk_float_bits(body->numbers[at]));
            continue;
        }
        const uint32_t last = depth - 1;
        depth -= sk_function_arity(step);
        apply_built_in(&exactly, step, NULL, sk_ptx_register("s", depth), stack[depth],
                       stack[last]);
        stack[depth] = sk_ptx_register("s", depth);
    }
    apply_built_in(to, SK_STEP_COPY, when, target, stack[0], stack[0]);
}

void sk_ptx_apply(const sk_ptx_writer *to, uint32_t function, const char *when, sk_ptx_name target,
                  sk_ptx_name a, sk_ptx_name b) {
    if (function >= SK_FIRST_USER_FUNCTION)
        apply_user_function(to, &to->user_functions[function - SK_FIRST_USER_FUNCTION], when,
                            target, a, b);
    else
        apply_built_in(to, function, when, target, a, b);
}

uint32_t sk_ptx_cost(const sk_ptx_writer *to, uint32_t function) {
    if (function >= SK_FIRST_USER_FUNCTION)
        return 2 * to->user_functions[function - SK_FIRST_USER_FUNCTION].count;
    if (sk_ptx_approximates(to, function))
        return 4;
    return !exact[function] || wide[function] || function == SK_SQRT ? 16 : 1;
}
