/* A tree as a tape: steps that give its value on a strip of rows and, run backwards, its
 * derivatives by its constants. A team shares the rows of a strip.
 *
 * Values live in slots. Slot k belongs to fitted constant k, and the one after those to the errors.
 * Once a step has used an operand that depends on a fitted constant, the operand's slot takes the
 * step's derivative by it. The way back multiplies those together. */
#ifndef SK_GENOMES_TREE_TAPE_H
#define SK_GENOMES_TREE_TAPE_H

#include "base/kernel.h"
#include "genomes/tree/nodes.h"

enum { SK_STRIP_ROWS = 128, SK_MOST_FITTED = 32 };

/* A patch is the rows that one thread works on at once, and a GPU's thread has one in a strip. */
#ifdef __CUDACC__
enum { SK_PATCH_REALS = SK_STRIP_ROWS / SK_WARP, SK_THREAD_PATCHES = 1 };
#define SK_EACH_PATCH(p, team) for (uint32_t p = (team).lane, more = 1; more; more = 0)
#else
enum { SK_PATCH_REALS = 1, SK_THREAD_PATCHES = SK_STRIP_ROWS / SK_LANES };
#define SK_EACH_PATCH(p, team)                                                                     \
    _Pragma("GCC unroll 2") for (uint32_t p = 0 * (team).lane; (p) < SK_THREAD_PATCHES; (p)++)
#endif
enum { SK_PATCH_ROWS = SK_PATCH_REALS * SK_LANES };

typedef struct __attribute__((aligned(4 * SK_PATCH_ROWS), may_alias)) {
    sk_real at[SK_PATCH_REALS];
} sk_patch;

#define SK_EACH_REAL(i) for (uint32_t i = 0; (i) < SK_PATCH_REALS; (i)++)

/* Slots are this many floats apart, which on a GPU puts their rows in different banks. */
#ifdef __CUDACC__
enum { SK_SLOT_FLOATS = SK_STRIP_ROWS + 4 };
#else
enum { SK_SLOT_FLOATS = SK_STRIP_ROWS };
#endif

enum { SK_SLOT_BYTES = 4 * SK_SLOT_FLOATS, SK_NO_SLOT = 0xFFFF };

/* The bytes of an operand's row r are at base + (4 r & mask), be it a column, a slot or a cell. */
#define SK_COLUMN_MASK UINT32_MAX
#define SK_SLOT_MASK (4u * SK_STRIP_ROWS - 1)

/* Slots are given in bytes from the first. An operand that no fitted constant affects has
 * SK_NO_SLOT for its slopes. */
typedef struct __attribute__((aligned(16))) {
    const char *bases[2];
    uint32_t masks[2];
    uint16_t function, out, slopes[2];
} sk_tape_step;

typedef struct {
    char *slots;
    sk_patch *cells; /* each constant, in the tree's order, on all the rows of a patch */
    sk_tape_step *steps;
    uint32_t count;
    const sk_user_function *user_functions;
} sk_tape;

/* Which constants are fitted: `count` in a row from `first`, and the tree's last `tail`. */
typedef struct {
    uint32_t constants, first, count, tail;
} sk_tape_choice;

/* Which of the tree's constants is fitted constant k. */
SK_INLINE uint32_t sk_tape_cell_of(const sk_tape_choice *choice, uint32_t k) {
    return k < choice->count ? choice->first + k
                             : choice->constants - choice->tail + (k - choice->count);
}

SK_INLINE uint32_t sk_tape_slot_of(const sk_tape_choice *choice, uint32_t cell) {
    if (cell + choice->tail >= choice->constants)
        return choice->count + (cell + choice->tail - choice->constants);
    return cell - choice->first < choice->count ? cell - choice->first : (uint32_t)SK_NO_SLOT;
}

SK_INLINE void sk_tape_set(const sk_tape *tape, uint32_t cell, float value) {
    SK_EACH_REAL (i)
        tape->cells[cell].at[i] = sk_splat(value);
}

SK_INLINE float sk_tape_get(const sk_tape *tape, uint32_t cell) {
    return SK_LANE(tape->cells[cell].at[0], 0);
}

typedef struct {
    const char *base;
    uint32_t mask, slopes;
} sk_tape_entry;

/* For one thread: writes the steps and the cells of a tree whose root is a function. Gives the
 * number of steps, or 0 if `slots` are too few. It works in the slots' memory. */
SK_INLINE uint32_t sk_tape_record(const sk_tape *tape, const sk_cases *cases, const uint32_t *nodes,
                                  uint32_t size, const sk_tape_choice *choice, uint32_t slots) {
    uint32_t *spare = (uint32_t *)tape->slots;
    sk_tape_entry *stack = (sk_tape_entry *)(tape->slots + (size_t)SK_SLOT_BYTES * 2);
    uint32_t count = 0, cells = 0, spares = 0, next = choice->count + choice->tail + 1;
    SK_ROLLED for (uint32_t at = 0; at < size; at++) {
        const uint32_t node = nodes[at], arity = sk_tree_arity(node);
        sk_tape_entry own = {NULL, SK_COLUMN_MASK, SK_NO_SLOT};
        if (sk_tree_is_input(node)) {
            own.base = (const char *)sk_cases_column(cases, sk_tree_number(node), 0);
        } else if (arity == 0) {
            const uint32_t slot = sk_tape_slot_of(choice, cells);
            sk_tape_set(tape, cells, sk_bits_float(node));
            own.base = (const char *)&tape->cells[cells++];
            own.mask = 0;
            own.slopes = slot == SK_NO_SLOT ? slot : slot * SK_SLOT_BYTES;
        } else {
            sk_tape_step *step = &tape->steps[count++];
            bool affected = false;
            stack -= arity;
            for (uint32_t i = 0; i < 2; i++) {
                const sk_tape_entry operand = stack[i % arity];
                step->bases[i] = operand.base;
                step->masks[i] = operand.mask;
                step->slopes[i] = (uint16_t)(i < arity ? operand.slopes : (uint32_t)SK_NO_SLOT);
                affected |= operand.slopes != SK_NO_SLOT;
                /* The way back reads only slots that hold slopes, so the others serve again. */
                if (i < arity && operand.slopes == SK_NO_SLOT && operand.mask == SK_SLOT_MASK)
                    spare[spares++] = (uint32_t)(operand.base - tape->slots);
            }
            const uint32_t out = spares ? spare[--spares] : next++ * SK_SLOT_BYTES;
            if (next > slots)
                return 0;
            step->function = (uint16_t)sk_tree_number(node);
            step->out = (uint16_t)out;
            own.base = tape->slots + out;
            own.mask = SK_SLOT_MASK;
            own.slopes = affected ? out : own.slopes;
        }
        *stack++ = own;
    }
    return count;
}

SK_INLINE sk_patch *sk_tape_slot(const sk_tape *tape, uint32_t bytes) {
    return (sk_patch *)(tape->slots + bytes);
}

/* Patch p of a step's operand, in the strip that starts at `row`. */
SK_INLINE sk_patch sk_tape_operand(const sk_tape_step *step, uint32_t side, uint32_t row,
                                   uint32_t p) {
    return *(const sk_patch *)(step->bases[side] +
                               (4 * (row + p * SK_PATCH_ROWS) & step->masks[side]));
}

#ifdef __CUDACC__
#define SK_PATCH_CASE(id, ...)                                                                     \
    case id:                                                                                       \
        SK_EACH_REAL (i)                                                                           \
            a.at[i] = sk_function_apply(id, a.at[i], b.at[i]);                                     \
        break;

/* There is one copy of this, since the kernel must fit the instruction cache. */
SK_APART sk_patch sk_patch_function(uint32_t function, sk_patch a, sk_patch b) {
    switch (function) { SK_FUNCTIONS(SK_PATCH_CASE) }
    return a;
}

/* Chooses once for all of a patch. */
#define SK_PATCH_SLOPES_CASE(id, ...)                                                              \
    case id:                                                                                       \
        sk_patch_slopes(id, a, b, value, &by_a, &by_b);                                            \
        break;
#else
SK_INLINE sk_patch sk_patch_function(uint32_t function, sk_patch a, sk_patch b) {
    return (sk_patch){{sk_function_apply(function, a.at[0], b.at[0])}};
}
#endif

SK_INLINE void sk_patch_slopes(uint32_t function, sk_patch a, sk_patch b, sk_patch value,
                               sk_patch *by_a, sk_patch *by_b) {
    sk_patch help = a, other = b;
    uint32_t helper = SK_FUNCTION_COUNT;
    SK_EACH_REAL (i) {
        const sk_helper call = sk_slope_helper(function, a.at[i], b.at[i], value.at[i]);
        helper = call.function;
        help.at[i] = call.a;
        other.at[i] = call.b;
    }
    if (helper < SK_FUNCTION_COUNT)
        help = sk_patch_function(helper, help, other);
    SK_EACH_REAL (i) {
        const sk_sloped all =
            sk_function_slopes(function, a.at[i], b.at[i], value.at[i], help.at[i]);
        by_a->at[i] = all.by_a;
        by_b->at[i] = all.by_b;
    }
}

/* `function` is the step's. A thread with one patch has read its operands `early`. */
SK_INLINE void sk_tape_apply(const sk_tape *tape, sk_tape_step step, uint32_t function, bool sloped,
                             uint32_t row, const sk_patch *early, sk_team team) {
    SK_EACH_PATCH (p, team) {
        const sk_patch a = SK_THREAD_PATCHES == 1 ? early[0] : sk_tape_operand(&step, 0, row, p);
        const sk_patch b = SK_THREAD_PATCHES == 1 ? early[1] : sk_tape_operand(&step, 1, row, p);
        sk_patch value, by_a = a, by_b = b;
        if (function <= SK_MUL) {
            SK_EACH_REAL (i)
                value.at[i] = function == SK_MUL
                                  ? a.at[i] * b.at[i]
                                  : a.at[i] + (function == SK_ADD ? b.at[i] : -b.at[i]);
        } else {
            value = sk_patch_function(function, a, b);
        }
        sk_tape_slot(tape, step.out)[p] = value;
        if (!sloped || (step.slopes[0] & step.slopes[1]) == SK_NO_SLOT)
            continue;
#ifdef __CUDACC__
        switch (function) { SK_FUNCTIONS(SK_PATCH_SLOPES_CASE) }
#else
        sk_patch_slopes(function, a, b, value, &by_a, &by_b);
#endif
        if (step.slopes[0] != SK_NO_SLOT)
            sk_tape_slot(tape, step.slopes[0])[p] = by_a;
        if (step.slopes[1] != SK_NO_SLOT)
            sk_tape_slot(tape, step.slopes[1])[p] = by_b;
    }
}

/* The same for one of the job's own functions. */
SK_INLINE void sk_tape_call(const sk_tape *tape, sk_tape_step step, bool sloped, uint32_t row,
                            sk_team team) {
    const sk_user_function *user_function =
        tape->user_functions + (step.function - SK_FIRST_USER_FUNCTION);
    SK_EACH_PATCH (p, team) {
        const sk_patch a = sk_tape_operand(&step, 0, row, p), b = sk_tape_operand(&step, 1, row, p);
        SK_EACH_REAL (i) {
            sk_sloped all = {a.at[i], a.at[i], a.at[i]};
            if (sloped)
                all = sk_user_function_slopes(user_function, a.at[i], b.at[i]);
            else
                all.value = sk_user_function_value(user_function, a.at[i], b.at[i]);
            sk_tape_slot(tape, step.out)[p].at[i] = all.value;
            for (uint32_t side = 0; side < 2; side++)
                if (sloped && step.slopes[side] != SK_NO_SLOT)
                    sk_tape_slot(tape, step.slopes[side])[p].at[i] = side ? all.by_b : all.by_a;
        }
    }
}

#define SK_TAPE_CASE(id, ...)                                                                      \
    case id:                                                                                       \
        sk_tape_apply(&tape, step, id, sloped, row, early, team);                                  \
        continue;

/* Runs the first `count` steps on the strip that starts at `row`, and gives the last one's slot. A
 * thread touches only its own rows. */
SK_APART uint32_t sk_tape_forward(const sk_tape tape, uint32_t count, uint32_t row, bool sloped,
                                  sk_team team) {
#ifdef __CUDACC__
    __builtin_assume(__isShared(tape.slots));
    __builtin_assume(__isShared(tape.steps));
#endif
    sk_tape_step next = tape.steps[0];
    SK_ROLLED for (uint32_t at = 1; at <= count; at++) {
        const sk_tape_step step = next;
        const sk_patch early[] = {sk_tape_operand(&step, 0, row, team.lane),
                                  sk_tape_operand(&step, 1, row, team.lane)};
        next = tape.steps[at]; /* there is room for one after the last */
#ifndef __CUDACC__
        switch (step.function) { SK_FUNCTIONS(SK_TAPE_CASE) }
#else
        if (step.function == SK_MUL)
            sk_tape_apply(&tape, step, SK_MUL, sloped, row, early, team);
        else if (step.function == SK_ADD)
            sk_tape_apply(&tape, step, SK_ADD, sloped, row, early, team);
        else if (step.function < SK_FIRST_USER_FUNCTION)
            sk_tape_apply(&tape, step, step.function, sloped, row, early, team);
        else
#endif
        sk_tape_call(&tape, step, sloped, row, team);
    }
    return tape.steps[count - 1].out;
}

/* After a sloped run: leaves in each fitted constant's slot the root's derivative by it, times what
 * the root's slot now holds. */
SK_INLINE void sk_tape_backward(const sk_tape *tape, sk_team team) {
    SK_ROLLED for (const sk_tape_step *step = tape->steps + tape->count; step-- > tape->steps;) {
        const uint32_t out = step->out, first = step->slopes[0], second = step->slopes[1];
        if (first == SK_NO_SLOT && second == SK_NO_SLOT)
            continue;
        /* With one operand to serve, it is served twice: both products are read before either is
         * written. */
        sk_patch *a = sk_tape_slot(tape, first == SK_NO_SLOT ? second : first);
        sk_patch *b = sk_tape_slot(tape, second == SK_NO_SLOT ? first : second);
        SK_EACH_PATCH (p, team) {
            const sk_patch factor = sk_tape_slot(tape, out)[p];
            sk_patch by_a = a[p], by_b = b[p];
            SK_EACH_REAL (i) {
                by_a.at[i] *= factor.at[i];
                by_b.at[i] *= factor.at[i];
            }
            a[p] = by_a;
            b[p] = by_b;
        }
    }
}

#endif
