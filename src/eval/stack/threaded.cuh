/* The commonest steps of stack code on a GPU, as threaded code: each ends in a jump of its own,
 * straight to the next, whose target is looked up during the arithmetic. That takes PTX. From a
 * switch, nvcc makes a second jump and a range check, and looks the target up only after both. */
#ifndef SK_EVAL_STACK_THREADED_CUH
#define SK_EVAL_STACK_THREADED_CUH

#include "eval/stack/steps.cuh"

namespace sk_stack_steps {

struct threaded_run {
    /* Each lane has one step's operand, and the step after it. None is beyond APPLY. */
    uint32_t operands, later_steps;
    uint32_t lane, next; /* the lane of the step last begun, and the step after that */
};

// clang-format off
#define EACH_ROW(X, ...)                                                                           \
    X(0, __VA_ARGS__) X(1, __VA_ARGS__) X(2, __VA_ARGS__) X(3, __VA_ARGS__)                        \
    X(4, __VA_ARGS__) X(5, __VA_ARGS__) X(6, __VA_ARGS__) X(7, __VA_ARGS__)                        \
    X(8, __VA_ARGS__) X(9, __VA_ARGS__) X(10, __VA_ARGS__) X(11, __VA_ARGS__)                      \
    X(12, __VA_ARGS__) X(13, __VA_ARGS__) X(14, __VA_ARGS__) X(15, __VA_ARGS__)
#define EACH_QUAD(X, ...)                                                                          \
    X(0, 1, 2, 3, "0", __VA_ARGS__) X(4, 5, 6, 7, "512", __VA_ARGS__)                              \
    X(8, 9, 10, 11, "1024", __VA_ARGS__) X(12, 13, 14, 15, "1536", __VA_ARGS__)

/* The registers of row i. */
#define TOP(i) "top" #i
#define OTHER(i) "other" #i
#define LAST_PUSHED(i) "held" #i
#define NUMBER(i) "operand"

#define COPY_ROW(i, to, from) "mov.b32 " to(i) ", " from(i) ";"
#define APPLY_ROW(i, name, a, b) name ".rn.f32 " TOP(i) ", " a(i) ", " b(i) ";"
#define QUAD(a, b, c, d, of) "{" of(a) ", " of(b) ", " of(c) ", " of(d) "}"
#define READ_QUAD(a, b, c, d, offset, to, space, at)                                               \
    "ld." space ".v4.b32 " QUAD(a, b, c, d, to) ", [" at " + " offset "];"
#define WRITE_QUAD(a, b, c, d, offset, from)                                                       \
    "st.shared.v4.b32 [stack + " offset "], " QUAD(a, b, c, d, from) ";"

/* A product with 1 is a copy that the assembler leaves in place, before the load. */
#define HOLD_ROW(i, to) "mul.rn.f32 " to(i) ", " TOP(i) ", 0f3F800000;"
#define COPY(to, from) EACH_ROW(COPY_ROW, to, from)
#define HOLD EACH_ROW(HOLD_ROW, LAST_PUSHED)
#define READ_COLUMN(to)                                                                            \
    "mad.wide.u32 column, operand, 2048, columns;" EACH_QUAD(READ_QUAD, to, "global", "column")
#define POP "sub.u32 stack, stack, 2048;" EACH_QUAD(READ_QUAD, OTHER, "shared", "stack")
#define SPILL EACH_QUAD(WRITE_QUAD, LAST_PUSHED) "add.u32 stack, stack, 2048;"

#define JUMP                                                                                       \
    "mov.b32 step, next;"                                                                          \
    "add.u32 lane, lane, 1;"                                                                       \
    "shfl.sync.idx.b32 next, later_steps, lane, 31, -1;"                                           \
    "shfl.sync.idx.b32 operand, operands, lane, 31, -1;"                                           \
    "brx.idx.uni step, steps;\n"

#define FORWARDS(name, b) EACH_ROW(APPLY_ROW, name, TOP, b) JUMP
#define BACKWARDS(name, a) EACH_ROW(APPLY_ROW, name, a, TOP) JUMP
#define FETCHED(name, from) COPY(OTHER, from) "bra.uni leave;\n"
#define STEPS_OF(label, then, name)                                                                \
    label "_column:" READ_COLUMN(OTHER) then(name, OTHER)                                          \
    label "_constant:" then(name, NUMBER)                                                          \
    label "_held:" then(name, LAST_PUSHED)                                                         \
    label "_stacked:" POP then(name, OTHER)
#define LABELS(label) label "_column, " label "_constant, " label "_held, " label "_stacked, "

/* The table has the order of the steps' numbers. */
#define STEPS                                                                                      \
    "steps: .branchtargets " LABELS("add") LABELS("subtract") LABELS("subtract_from")              \
        LABELS("multiply") LABELS("combine")                                                       \
        "load_column, load_constant, spill_column, spill_constant, leave;\n"                       \
    JUMP                                                                                           \
    STEPS_OF("add", FORWARDS, "add")                                                               \
    STEPS_OF("subtract", FORWARDS, "sub")                                                          \
    STEPS_OF("subtract_from", BACKWARDS, "sub")                                                    \
    STEPS_OF("multiply", FORWARDS, "mul")                                                          \
    "spill_column:" SPILL                                                                          \
    "load_column:" HOLD READ_COLUMN(TOP) JUMP                                                      \
    "spill_constant:" SPILL                                                                        \
    "load_constant:" HOLD COPY(TOP, NUMBER) JUMP                                                   \
    STEPS_OF("combine", FETCHED, "")                                                               \
    "leave:\n"

/* Copies between registers and the statement's operands. */
#define ROWS_AT(X, rows, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)                           \
    X(rows(0), a) X(rows(1), b) X(rows(2), c) X(rows(3), d) X(rows(4), e) X(rows(5), f)            \
    X(rows(6), g) X(rows(7), h) X(rows(8), i) X(rows(9), j) X(rows(10), k) X(rows(11), l)          \
    X(rows(12), m) X(rows(13), n) X(rows(14), o) X(rows(15), p)
#define STATE(X)                                                                                   \
    ROWS_AT(X, TOP, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)                          \
    ROWS_AT(X, LAST_PUSHED, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31)        \
    X("stack", 48) X("lane", 49) X("next", 50)
#define IN(name, number) "mov.b32 " name ", %" #number ";"
#define OUT(name, number) "mov.b32 %" #number ", " name ";"
#define OPERAND(i, constraint, rows) constraint(rows[i]),

// clang-format on

/* Runs steps until it has begun one that it leaves to the caller: an APPLY, or a COMBINE, whose
 * operand it puts in `other`. */
SK_INLINE void run_threaded(machine &self, threaded_run &run, lane_rows &other) {
    static_assert(SK_LANE_ROWS == 16 && SK_BLOCK_ROWS * sizeof(float) == 2048 && APPLY == 24);
    // clang-format off
    asm volatile(
        "{ .reg .b32 top<16>, held<16>, other<16>, stack, lane, step, next, operand, operands,"
        "    later_steps; .reg .b64 columns, column;"
        STATE(IN) IN("operands", 51) IN("later_steps", 52) "mov.b64 columns, %53;\n"
        STEPS
        STATE(OUT)
        ROWS_AT(OUT, OTHER, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47) "}"
        : EACH_ROW(OPERAND, "+f", self.top) EACH_ROW(OPERAND, "+f", self.held)
          EACH_ROW(OPERAND, "=f", other) "+r"(self.stack), "+r"(run.lane), "+r"(run.next)
        : "r"(run.operands), "r"(run.later_steps), "l"(self.columns)
        : "memory");
    // clang-format on
}

} // namespace sk_stack_steps

#endif
