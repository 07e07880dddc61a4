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

#ifndef SK_STRIP_ROWS
#define SK_STRIP_ROWS 64
#endif
enum { SK_MOST_FITTED = 32, SK_MOST_SLOTS = 40960 / 4 / SK_STRIP_ROWS };

/* A patch is the rows that one thread works on at once, and a GPU's thread has one in a strip. */
#ifdef __CUDACC__
enum { SK_PATCH_REALS = SK_STRIP_ROWS / SK_WARP };
#define SK_EACH_PATCH(p, team) for (uint32_t p = (team).lane, more = 1; more; more = 0)
#else
enum { SK_PATCH_REALS = 1 };
#define SK_EACH_PATCH(p, team)                                                                     \
    _Pragma("GCC unroll 2") for (uint32_t p = (team).lane; (p) < SK_PATCHES; (p)++)
#endif
enum { SK_PATCH_ROWS = SK_PATCH_REALS * SK_LANES, SK_PATCHES = SK_STRIP_ROWS / SK_PATCH_ROWS };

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

/* An operand is a column, a slot or a constant's cell, by number. */
enum { SK_TAPE_COLUMN = 1 << 30, SK_TAPE_CELL = 1 << 29, SK_TAPE_NUMBER = SK_TAPE_CELL - 1 };
enum { SK_NO_SLOT = 0xFF };

typedef struct __attribute__((aligned(16))) {
    uint32_t operands[2];
    uint32_t function;
    uint8_t out, slopes[2]; /* slots; an operand that no fitted constant affects has SK_NO_SLOT */
} sk_tape_step;

typedef struct {
    float *slots;
    sk_patch *cells; /* each constant, in the tree's order, on all the rows of a patch */
    sk_tape_step *steps;
    uint32_t count;
    const sk_recipe *recipes;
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

/* For one thread: writes the steps and the cells of a tree whose root is a function. Gives the
 * number of steps, or 0 if `slots` are too few. It works in the slots' memory. */
SK_INLINE uint32_t sk_tape_record(const sk_tape *tape, const uint32_t *nodes, uint32_t size,
                                  const sk_tape_choice *choice, uint32_t slots) {
    uint32_t *spare = (uint32_t *)tape->slots, *stack = spare + slots;
    uint32_t count = 0, cells = 0, spares = 0, depth = 0, next = choice->count + choice->tail + 1;
    for (uint32_t at = 0; at < size; at++) {
        const uint32_t node = nodes[at], arity = sk_tree_arity(node);
        uint32_t operand = SK_TAPE_COLUMN + sk_tree_number(node), slope = SK_NO_SLOT;
        if (sk_tree_is_constant(node)) {
            sk_tape_set(tape, cells, sk_bits_float(node));
            slope = sk_tape_slot_of(choice, cells);
            operand = SK_TAPE_CELL + cells++;
        } else if (arity > 0) {
            sk_tape_step *step = &tape->steps[count++];
            bool affected = false;
            depth -= 2 * arity;
            step->operands[1] = stack[depth];
            step->slopes[1] = SK_NO_SLOT;
            for (uint32_t i = 0; i < arity; i++) {
                step->operands[i] = stack[depth + 2 * i];
                step->slopes[i] = (uint8_t)stack[depth + 2 * i + 1];
                affected |= step->slopes[i] != SK_NO_SLOT;
                if (step->slopes[i] == SK_NO_SLOT && step->operands[i] < SK_TAPE_CELL)
                    spare[spares++] = step->operands[i];
            }
            /* The way back reads only slots that hold slopes, so the others serve again. */
            operand = spares ? spare[--spares] : next++;
            if (next > slots)
                return 0;
            step->function = sk_tree_number(node);
            step->out = (uint8_t)operand;
            slope = affected ? operand : slope;
        }
        stack[depth++] = operand;
        stack[depth++] = slope;
    }
    return count;
}

SK_INLINE sk_patch *sk_tape_slot(const sk_tape *tape, uint32_t slot) {
    return (sk_patch *)(tape->slots + (size_t)slot * SK_SLOT_FLOATS);
}

/* A strip of the cases' rows. */
typedef struct {
    const float *columns; /* the strip's first row of column 0 */
    size_t stride;
} sk_strip;

SK_INLINE const sk_patch *sk_strip_column(sk_strip strip, uint32_t column) {
    return (const sk_patch *)(strip.columns + column * strip.stride);
}

/* Patch p of an operand is patches[p & mask]. */
typedef struct {
    const sk_patch *patches;
    uint32_t mask;
} sk_tape_operand;

SK_INLINE sk_tape_operand sk_tape_find(const sk_tape *tape, sk_strip strip, uint32_t operand) {
    const uint32_t number = operand & SK_TAPE_NUMBER;
    const sk_tape_operand found = {operand & SK_TAPE_COLUMN ? sk_strip_column(strip, number)
                                   : operand & SK_TAPE_CELL ? tape->cells + number
                                                            : sk_tape_slot(tape, number),
                                   operand & SK_TAPE_CELL ? 0 : UINT32_MAX};
    return found;
}

/* `function` is the step's, as a constant, or SK_FIRST_OWN for any of the job's. */
SK_INLINE void sk_tape_apply(const sk_tape *tape, sk_tape_step step, uint32_t function, bool sloped,
                             sk_tape_operand left, sk_tape_operand right, sk_team team) {
    const bool own = function == SK_FIRST_OWN;
    const sk_recipe *recipe = own ? tape->recipes + (step.function - SK_FIRST_OWN) : NULL;
    sk_patch *out = sk_tape_slot(tape, step.out);
    SK_EACH_PATCH (p, team) {
        const sk_patch a = left.patches[p & left.mask], b = right.patches[p & right.mask];
        sk_patch value, by_a, by_b;
        SK_EACH_REAL (i) {
            if (!sloped) {
                value.at[i] = own ? sk_recipe_value(recipe, a.at[i], b.at[i])
                                  : sk_function_apply(function, a.at[i], b.at[i]);
                continue;
            }
            const sk_sloped all = own ? sk_recipe_slopes(recipe, a.at[i], b.at[i])
                                      : sk_function_slopes(function, a.at[i], b.at[i]);
            value.at[i] = all.value;
            by_a.at[i] = all.by_a;
            by_b.at[i] = all.by_b;
        }
        out[p] = value;
        if (sloped && step.slopes[0] != SK_NO_SLOT)
            sk_tape_slot(tape, step.slopes[0])[p] = by_a;
        if (sloped && step.slopes[1] != SK_NO_SLOT)
            sk_tape_slot(tape, step.slopes[1])[p] = by_b;
    }
}

#define SK_TAPE_CASE(id, name, operands, value)                                                    \
    case id:                                                                                       \
        sk_tape_apply(tape, step, id, sloped, left, right, team);                                  \
        break;

/* Runs the first `count` steps. A thread touches only its own rows. */
SK_INLINE void sk_tape_forward(const sk_tape *tape, uint32_t count, sk_strip strip, bool sloped,
                               sk_team team) {
    for (uint32_t at = 0; at < count; at++) {
        const sk_tape_step step = tape->steps[at];
        const sk_tape_operand left = sk_tape_find(tape, strip, step.operands[0]);
        const sk_tape_operand right = sk_tape_find(tape, strip, step.operands[1]);
        switch (step.function) {
            SK_FUNCTIONS(SK_TAPE_CASE)
        default:
            sk_tape_apply(tape, step, SK_FIRST_OWN, sloped, left, right, team);
        }
    }
}

/* After a sloped run: leaves in each fitted constant's slot the root's derivative by it, times what
 * the root's slot now holds. */
SK_INLINE void sk_tape_backward(const sk_tape *tape, sk_team team) {
    for (uint32_t at = tape->count; at-- > 0;) {
        const sk_tape_step step = tape->steps[at];
        const sk_patch *above = sk_tape_slot(tape, step.out);
        for (uint32_t side = 0; side < 2; side++) {
            if (step.slopes[side] == SK_NO_SLOT)
                continue;
            sk_patch *slopes = sk_tape_slot(tape, step.slopes[side]);
            SK_EACH_PATCH (p, team) {
                const sk_patch factor = above[p];
                sk_patch product = slopes[p];
                SK_EACH_REAL (i)
                    product.at[i] *= factor.at[i];
                slopes[p] = product;
            }
        }
    }
}

#endif
