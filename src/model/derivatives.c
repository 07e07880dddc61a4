#include "model/derivatives.h"

#include "base/precise.h"
#include "base/slopes.h"
#include "data/formula.h"

enum { BLOCK = 64, MOST_TERMS = 1 << 18 };

typedef double block[BLOCK];

struct sk_differentiator {
    sk_expression formula;
    uint32_t inputs, constants;
    /* For each term: */
    uint32_t *left;         /* where a function's first operand is; its last is just before it */
    bool *varies;           /* it depends on some constant */
    block *values, *slopes; /* the second are the formula's derivatives by the first */
};

sk_status sk_differentiator_open(sk_differentiator **opened, sk_expression formula,
                                 const sk_definitions *functions, uint32_t inputs,
                                 uint32_t constants, sk_arena *arena, sk_error *err) {
    sk_differentiator *self = *opened = SK_TRY_NEW(arena, sk_differentiator, 1, err);
    *self = (sk_differentiator){formula, inputs, constants, .left = NULL};
    if (functions)
        SK_TRY(sk_expression_inline(&self->formula, arena, &formula, sk_user_bodies(functions),
                                    MOST_TERMS, err));
    const sk_term *terms = self->formula.terms;
    self->left = SK_TRY_NEW(arena, uint32_t, self->formula.count, err);
    self->varies = SK_TRY_NEW(arena, bool, self->formula.count, err);
    self->values = SK_TRY_NEW(arena, block, self->formula.count, err);
    self->slopes = SK_TRY_NEW(arena, block, self->formula.count, err);
    for (uint32_t at = 0; at < self->formula.count; at++) {
        self->varies[at] = terms[at].kind == SK_TERM_NAME && terms[at].index >= inputs;
        if (terms[at].kind != SK_TERM_FUNCTION)
            continue;
        self->left[at] = (uint32_t)(sk_operand_of(terms + at, 0) - terms);
        self->varies[at] = self->varies[self->left[at]] || self->varies[at - 1];
    }
    return SK_OK;
}

static void go_forward(const sk_differentiator *self, const double *const *inputs, size_t first,
                       size_t rows, const double *constants) {
    for (uint32_t at = 0; at < self->formula.count; at++) {
        const sk_term term = self->formula.terms[at];
        double *values = self->values[at];
        if (term.kind == SK_TERM_FUNCTION)
            sk_precise_map(term.index, self->values[self->left[at]], self->values[at - 1], rows,
                           values);
        else if (term.kind == SK_TERM_NAME && !self->varies[at])
            memcpy(values, inputs[term.index] + first, rows * sizeof *values);
        else
            for (size_t row = 0; row < rows; row++)
                values[row] = self->varies[at] ? constants[term.index - self->inputs] : term.number;
    }
}

/* The table's columns of helpers and slopes are read here as float64. Three of their factors, in
 * log2, cbrt and erf, keep only the eight digits of float32. */
#define sk_select(condition, yes, no) ((condition) ? (yes) : (no))
#define sk_times_or_zero(x, factor) ((x) == 0 ? 0 : (x) * (factor))
#define sk_fma fma
#define sk_abs fabs
#pragma GCC diagnostic ignored "-Wdouble-promotion"

typedef struct {
    double by_a, by_b;
} partials;

static partials partials_of(uint32_t function, double a, double b, double value) {
    const double zero = 0, one = 1;
    struct {
        uint32_t function;
        double a, b;
    } helper = {SK_FUNCTION_COUNT, a, b};
    /* NOLINTNEXTLINE(bugprone-branch-clone): neighbouring rows may be alike */
    switch (function) { SK_FUNCTIONS(SK_HELPER_CASE) }
    const double help = helper.function == SK_FUNCTION_COUNT
                            ? 0
                            : sk_precise_apply(helper.function, helper.a, helper.b);
    double by_a = one, by_b = zero;
    /* NOLINTNEXTLINE(bugprone-branch-clone): neighbouring rows may be alike */
    switch (function) { SK_FUNCTIONS(SK_SLOPES_CASE) }
    return (partials){by_a, by_b};
}

/* Hands the slopes of the function at `at` to its operands. If it has only one, that is `left`. */
static void hand_down(const sk_differentiator *self, uint32_t at, size_t rows) {
    const uint32_t function = self->formula.terms[at].index, left = self->left[at];
    for (size_t row = 0; row < rows; row++) {
        const partials own = partials_of(function, self->values[left][row],
                                         self->values[at - 1][row], self->values[at][row]);
        self->slopes[at - 1][row] = sk_times_or_zero(self->slopes[at][row], own.by_b);
        self->slopes[left][row] = sk_times_or_zero(self->slopes[at][row], own.by_a);
    }
}

static void go_back(const sk_differentiator *self, size_t rows, double *jacobian) {
    memset(jacobian, 0, rows * self->constants * sizeof *jacobian);
    for (size_t row = 0; row < rows; row++)
        self->slopes[self->formula.count - 1][row] = 1;
    for (uint32_t at = self->formula.count; at-- > 0;) {
        const sk_term term = self->formula.terms[at];
        if (self->varies[at] && term.kind == SK_TERM_FUNCTION)
            hand_down(self, at, rows);
        else if (self->varies[at])
            for (size_t row = 0; row < rows; row++)
                jacobian[row * self->constants + term.index - self->inputs] +=
                    isfinite(self->slopes[at][row]) ? self->slopes[at][row] : 0;
    }
}

void sk_differentiate(sk_differentiator *self, const double *const *inputs, size_t first,
                      size_t rows, const double *constants, double *values, double *jacobian) {
    for (size_t done = 0; done < rows; done += BLOCK) {
        const size_t taken = SK_MIN(rows - done, (size_t)BLOCK);
        go_forward(self, inputs, first + done, taken, constants);
        memcpy(values + done, self->values[self->formula.count - 1], taken * sizeof *values);
        if (jacobian)
            go_back(self, taken, jacobian + done * self->constants);
    }
}
