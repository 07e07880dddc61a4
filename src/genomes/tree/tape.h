/* A tree as a tape: steps that give its value on a strip of rows, and its derivatives by its
 * constants, in forward mode. A warp shares the rows of a strip.
 *
 * Values live in slots. Slot k has the derivative by fitted constant k, of the largest subtree so
 * far that holds that constant. A subtree's constants are neighbours, so the chain rule multiplies
 * a range of slots at each step. The values that wait for a later step take the last slots. */
#ifndef SK_GENOMES_TREE_TAPE_H
#define SK_GENOMES_TREE_TAPE_H

#include "base/kernel.h"
#include "genomes/tree/nodes.h"

/* A strip is several runs of neighbouring rows, from all over the table. So even one strip is a
 * fair sample of a table that is sorted. */
enum { SK_RUN_ROWS = 16, SK_STRIP_RUNS = 8, SK_STRIP_ROWS = SK_STRIP_RUNS * SK_RUN_ROWS };

/* On a GPU, this puts odd and even slots in different banks. */
enum { SK_GPU_SLOT_FLOATS = SK_STRIP_ROWS + SK_RUN_ROWS };

/* A patch is the rows that a thread works on at once. A GPU's thread has one in a strip. */
#ifdef __CUDACC__
enum { SK_PATCH_ROWS = SK_STRIP_ROWS / SK_WARP, SK_THREAD_PATCHES = 1 };
enum { SK_SLOT_PATCHES = SK_GPU_SLOT_FLOATS / SK_PATCH_ROWS };
#define SK_EACH_PATCH(p, strip) for (uint32_t p = 0; (p) < 1; (p)++)
#else
enum { SK_PATCH_ROWS = SK_RUN_ROWS, SK_THREAD_PATCHES = SK_STRIP_RUNS };
enum { SK_SLOT_PATCHES = SK_STRIP_RUNS };
#define SK_EACH_PATCH(p, strip)                                                                    \
    _Pragma("GCC unroll 2") for (uint32_t p = 0; (p) < (strip).runs; (p)++)
#endif

typedef struct __attribute__((aligned(16), may_alias)) {
    sk_real at[SK_PATCH_ROWS / SK_LANES];
} sk_patch;

#define SK_EACH_REAL(i) SK_UNROLLED for (uint32_t i = 0; (i) < SK_PATCH_ROWS / SK_LANES; (i)++)

/* One thread's part of a strip. */
typedef struct {
    sk_patch *slots;      /* its first patch of slot 0 */
    const float *columns; /* its first patch of column 0 */
    uint32_t row;         /* of that patch */
    uint32_t gap;         /* the rows from one run to the next */
    uint32_t runs;        /* that are not all padding */
} sk_strip;

/* An operand is a slot's number; or one of these bits, with the first block of a column or the
 * number of a constant. */
#define SK_OPERAND_COLUMN 0x80000000u
#define SK_OPERAND_CONSTANT 0x40000000u

/* A GPU unpacks whole words faster than it does bytes. */
typedef struct __attribute__((aligned(16))) {
    uint32_t operands[2];
    /* Its low half is twice the function, plus 1 if some slot takes a slope. Its high half is the
     * slot for the value. */
    uint32_t action;
    /* For each operand, a byte for the first slot that takes the slope by it, and one for the end.
     */
    uint32_t ranges;
} sk_tape_step;

SK_INLINE uint32_t sk_step_out(const sk_tape_step *step) { return step->action >> 16; }

SK_INLINE uint32_t sk_step_from(const sk_tape_step *step, uint32_t side) {
    return step->ranges >> 16 * side & 255;
}

SK_INLINE uint32_t sk_step_to(const sk_tape_step *step, uint32_t side) {
    return step->ranges >> (16 * side + 8) & 255;
}

typedef struct {
    sk_tape_step *steps; /* with room for one after the last */
    float *constants;    /* the fitted ones first */
    uint32_t count;
    uint32_t blocks; /* of a column */
    const sk_user_function *user_functions;
} sk_tape;

/* Which constants are fitted: `count` in a row from `first`, and the tree's last `tail`. */
typedef struct {
    uint32_t constants, first, count, tail;
} sk_tape_choice;

/* A subtree that waits while a tape is recorded, and its first fitted constant. */
typedef struct {
    uint32_t operand, from;
} sk_tape_entry;

SK_INLINE bool sk_is_slot(uint32_t operand) { return operand < SK_OPERAND_CONSTANT; }

SK_INLINE uint32_t sk_column_operand_of(const sk_tape *tape, uint32_t column) {
    return SK_OPERAND_COLUMN + column * tape->blocks;
}

/* For one thread: writes the steps and constants of a tree whose root is a function, and the place
 * in it of each fitted constant. Gives the most values that wait at once. */
SK_INLINE uint32_t sk_tape_record(const sk_tape *tape, const uint32_t *nodes, uint32_t size,
                                  const sk_tape_choice *choice, uint32_t slots, uint16_t *places,
                                  sk_tape_entry *stack) {
    sk_tape_step *step = tape->steps;
    uint32_t seen = 0, fitted = 0, fixed = choice->count + choice->tail, waiting = 0, most = 0;
    sk_tape_entry top = {0, 0};
    SK_ROLLED for (uint32_t at = 0; at < size; at++) {
        const uint32_t node = nodes[at];
        if (!sk_tree_is_function(node)) {
            *stack++ = top;
            top.operand = sk_column_operand_of(tape, sk_tree_number(node));
            top.from = fitted;
            if (sk_tree_is_input(node))
                continue;
            const bool is_fitted =
                seen - choice->first < choice->count || seen + choice->tail >= choice->constants;
            if (is_fitted)
                places[fitted] = (uint16_t)at;
            const uint32_t number = is_fitted ? fitted++ : fixed++;
            tape->constants[number] = sk_bits_float(node);
            top.operand = SK_OPERAND_CONSTANT | number;
            seen++;
            continue;
        }
        const uint32_t function = sk_tree_number(node);
        const bool is_pair = sk_function_arity(function) == 2;
        const sk_tape_entry first = is_pair ? *--stack : top;
        const uint32_t middle = is_pair ? top.from : fitted;
        /* A slope of 1 changes no derivative that is already there. */
        const uint32_t to[] = {function <= SK_SUB && sk_is_slot(first.operand) ? first.from
                                                                               : middle,
                               function == SK_ADD && sk_is_slot(top.operand) ? middle : fitted};
        waiting += 1 - sk_is_slot(first.operand) - (is_pair && sk_is_slot(top.operand));
        most = SK_MAX(most, waiting);
        const uint32_t out = (slots - waiting) % 256,
                       is_sloped = first.from < to[0] || middle < to[1];
        const sk_tape_step own = {{first.operand, top.operand},
                                  out << 16 | 2 * function | is_sloped,
                                  first.from | to[0] << 8 | middle << 16 | to[1] << 24};
        *step++ = own;
        top.operand = out;
        top.from = first.from;
    }
    step->operands[0] = step->operands[1] = 0;
    return most;
}

SK_INLINE sk_patch *sk_slot(sk_strip strip, uint32_t slot) {
    return strip.slots + (size_t)(slot * SK_SLOT_PATCHES);
}

/* Patch p of some values is at first[p * stride]. */
typedef struct {
    const sk_patch *first;
    size_t stride;
} sk_patches;

SK_INLINE sk_patches sk_column_patches(sk_strip strip, uint32_t operand) {
    const sk_patches patches = {
        (const sk_patch *)(strip.columns + (size_t)(operand - SK_OPERAND_COLUMN) * SK_BLOCK_ROWS),
        strip.gap / SK_PATCH_ROWS};
    return patches;
}

/* A GPU waits long for a column, so it starts to read one a step before it is needed. */
SK_INLINE void sk_tape_fetch(sk_strip strip, uint32_t operand, sk_patch *held) {
    if (SK_THREAD_PATCHES == 1 && operand & SK_OPERAND_COLUMN)
        *held = *sk_column_patches(strip, operand).first;
}

/* `held` is what sk_tape_fetch() left, and may be where the values are put. */
SK_INLINE sk_patches sk_tape_operand(const sk_tape *tape, sk_strip strip, uint32_t operand,
                                     sk_patch *held) {
    if (SK_THREAD_PATCHES > 1 && !(operand & SK_OPERAND_CONSTANT)) {
        const sk_patches in_slot = {sk_slot(strip, operand % 256), 1};
        return sk_is_slot(operand) ? in_slot : sk_column_patches(strip, operand);
    }
    if (sk_is_slot(operand))
        *held = *sk_slot(strip, operand);
    if (operand & SK_OPERAND_CONSTANT)
        SK_EACH_REAL (i)
            held->at[i] = sk_splat(tape->constants[operand - SK_OPERAND_CONSTANT]);
    const sk_patches in_hand = {held, 0};
    return in_hand;
}

SK_APART sk_real sk_negative_power(sk_real a, sk_real b) { return sk_pow(a, b); }

/* A power is taken from the logarithm that its slope needs anyway, which loses a few bits and over
 * half the cost. One branch serves the whole patch, so that a GPU can interleave its rows. */
SK_INLINE sk_patch sk_patch_power(const sk_patch *a, const sk_patch *b, sk_patch *logs) {
    sk_patch powers;
    bool has_negative = false;
    SK_EACH_REAL (i) {
        logs->at[i] = sk_log(a->at[i]);
        powers.at[i] = sk_exp(b->at[i] * logs->at[i]);
        has_negative |= sk_any(a->at[i] < 0.0f);
    }
    if (has_negative)
        SK_EACH_REAL (i)
            powers.at[i] =
                sk_select(a->at[i] < 0.0f, sk_negative_power(a->at[i], b->at[i]), powers.at[i]);
    return powers;
}

/* A function's values, and its helper's: see base/slopes.h. The compiler drops what is not read. */
SK_INLINE sk_patch sk_patch_function(uint32_t function, const sk_patch *a, const sk_patch *b,
                                     sk_patch *help) {
    if (function == SK_POW)
        return sk_patch_power(a, b, help);
    sk_patch values;
    SK_EACH_REAL (i) {
        values.at[i] = sk_function_apply(function, a->at[i], b->at[i]);
        const sk_helper call = sk_slope_helper(function, a->at[i], b->at[i], values.at[i]);
        help->at[i] = sk_function_apply(call.function, call.a, call.b);
    }
    return values;
}

/* A step's slopes by its two operands. */
typedef struct {
    sk_patch by[2][SK_THREAD_PATCHES];
} sk_step_slopes;

/* Takes a step with a built-in function, and gives its slopes if it `is_sloped`. That of a power by
 * its base takes a division, and is seldom wanted. */
SK_INLINE void sk_tape_apply(sk_strip strip, const sk_tape_step *step, uint32_t function,
                             const sk_patches *operands, bool is_sloped, sk_step_slopes *slopes) {
    const bool wants_first = function != SK_POW || sk_step_from(step, 0) < sk_step_to(step, 0);
    SK_EACH_PATCH (p, strip) {
        const sk_patch a = operands[0].first[p * operands[0].stride],
                       b = operands[1].first[p * operands[1].stride];
        sk_patch help;
        const sk_patch values = sk_patch_function(function, &a, &b, &help);
        sk_slot(strip, sk_step_out(step))[p] = values;
        if (is_sloped && wants_first)
            SK_EACH_REAL (i)
                slopes->by[0][p].at[i] =
                    sk_function_slopes(function, a.at[i], b.at[i], values.at[i], help.at[i]).by_a;
        if (is_sloped && sk_function_arity(function) == 2)
            SK_EACH_REAL (i)
                slopes->by[1][p].at[i] =
                    sk_function_slopes(function, a.at[i], b.at[i], values.at[i], help.at[i]).by_b;
    }
}

/* The same with one of the job's own functions, which always gives its slopes. */
SK_INLINE void sk_tape_call(sk_strip strip, const sk_tape_step *step, const sk_user_function *body,
                            const sk_patches *operands, sk_step_slopes *slopes) {
    SK_EACH_PATCH (p, strip) {
        const sk_patch a = operands[0].first[p * operands[0].stride],
                       b = operands[1].first[p * operands[1].stride];
        SK_EACH_REAL (i) {
            const sk_sloped all = sk_user_function_slopes(body, a.at[i], b.at[i]);
            sk_slot(strip, sk_step_out(step))[p].at[i] = all.value;
            slopes->by[0][p].at[i] = all.by_a;
            slopes->by[1][p].at[i] = all.by_b;
        }
    }
}

/* The chain rule, for one of a step's operands. */
SK_INLINE void sk_tape_chain(sk_strip strip, const sk_tape_step *step, uint32_t side,
                             const sk_patch *slopes) {
    const uint32_t from = sk_step_from(step, side), to = sk_step_to(step, side);
    if (from < to && !sk_is_slot(step->operands[side])) {
        SK_EACH_PATCH (p, strip)
            sk_slot(strip, from)[p] = slopes[p];
        return;
    }
    SK_ROLLED for (uint32_t slot = from; slot < to; slot++) SK_EACH_PATCH (p, strip) {
        sk_patch patch = sk_slot(strip, slot)[p];
        SK_EACH_REAL (i)
            patch.at[i] *= slopes[p].at[i];
        sk_slot(strip, slot)[p] = patch;
    }
}

#define SK_TAPE_CASE(id, ...)                                                                      \
    case 2 * (id):                                                                                 \
        sk_tape_apply(strip, &step, id, operands, false, &slopes);                                 \
        continue;                                                                                  \
    case 2 * (id) + 1:                                                                             \
        sk_tape_apply(strip, &step, id, operands, true, &slopes);                                  \
        break;

/* Runs the first `count` steps on a strip, with or without the derivatives. A thread touches only
 * its own rows. */
SK_INLINE void sk_tape_run(const sk_tape *tape, uint32_t count, sk_strip strip, bool derives) {
    sk_tape_step next = tape->steps[0];
    sk_patch coming[2];
    memset(coming, 0, sizeof coming);
    sk_tape_fetch(strip, next.operands[0], &coming[0]);
    sk_tape_fetch(strip, next.operands[1], &coming[1]);
    SK_ROLLED for (uint32_t at = 1; at <= count; at++) {
        const sk_tape_step step = next;
        sk_patch a = coming[0], b = coming[1];
        const sk_patches operands[] = {sk_tape_operand(tape, strip, step.operands[0], &a),
                                       sk_tape_operand(tape, strip, step.operands[1], &b)};
        next = tape->steps[at];
        sk_tape_fetch(strip, next.operands[0], &coming[0]);
        sk_tape_fetch(strip, next.operands[1], &coming[1]);
        const uint32_t action = step.action & (0xFFFE + derives);
        sk_step_slopes slopes;
        switch (action) {
            SK_FUNCTIONS(SK_TAPE_CASE)
        default:
            sk_tape_call(strip, &step, tape->user_functions + (action / 2 - SK_FIRST_USER_FUNCTION),
                         operands, &slopes);
            if (action % 2 == 0)
                continue;
        }
        sk_tape_chain(strip, &step, 0, slopes.by[0]);
        sk_tape_chain(strip, &step, 1, slopes.by[1]);
    }
}

#endif
