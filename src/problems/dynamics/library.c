#include "problems/dynamics/library.h"

static sk_term one = {SK_TERM_NUMBER, 0, 1};

void sk_library_add(sk_library *self, const sk_sum *sum, uint32_t most, bool replaces) {
    for (const sk_summand *item = sum->items; item < sum->items + sum->count; item++) {
        const sk_expression factor = item->factor.count ? item->factor : (sk_expression){&one, 1};
        const uint64_t shape = sk_shape_hash(factor);
        uint32_t at = 0;
        while (at < self->count && self->shapes[at] != shape)
            at++;
        if (at < self->count ? !replaces : at >= most)
            continue;
        self->factors[at] = factor;
        self->shapes[at] = shape;
        self->count += at == self->count;
    }
}

sk_summand sk_library_summand(const sk_library *self, uint32_t index, double coefficient) {
    const sk_expression factor = self->factors[index];
    return (sk_summand){coefficient, factor.terms == &one ? (sk_expression){0} : factor};
}

typedef struct {
    sk_library *library;
    uint32_t variables;
    sk_function_set allowed;
    sk_arena *arena;
    sk_error *err;
} filler;

/* Terms are written as the search's are, so that equal ones meet. */
static sk_status add(const filler *self, sk_term *terms, uint32_t count) {
    const sk_expression formula = {terms, count};
    sk_sum sum;
    if (sk_expression_functions(&formula) & ~self->allowed)
        return SK_OK;
    SK_TRY(sk_multiply_out(formula, self->allowed, self->arena, &sum, self->err));
    sk_library_add(self->library, &sum, SK_MOST_LIBRARY_TERMS / 2, false);
    return SK_OK;
}

static sk_term variable(uint32_t index) { return (sk_term){SK_TERM_NAME, index, 0}; }

static sk_term function(uint32_t index) { return (sk_term){SK_TERM_FUNCTION, index, 0}; }

/* Adds a product, and those of it and up to `more` variables from `first` on. */
static sk_status add_products(const filler *self, sk_term *terms, uint32_t count, uint32_t first,
                              uint32_t more) {
    SK_TRY(add(self, terms, count));
    for (uint32_t i = first; more > 0 && i < self->variables; i++) {
        terms[count] = variable(i);
        terms[count + 1] = function(SK_MUL);
        SK_TRY(add_products(self, terms, count + 2, i, more - 1));
    }
    return SK_OK;
}

/* How two variables act on each other in rotations and coupled oscillators. */
static sk_status add_pair(const filler *self, sk_term a, sk_term b) {
    const sk_term waves[] = {function(SK_SIN), function(SK_COS)}, times = function(SK_MUL);
    for (size_t i = 0; i < 4; i++)
        SK_TRY(add(self, (sk_term[]){a, waves[i / 2], b, waves[i % 2], times}, 5));
    for (size_t i = 0; i < 2 && a.index != b.index; i++)
        SK_TRY(add(self, (sk_term[]){a, b, function(SK_SUB), waves[i]}, 4));
    return SK_OK;
}

sk_status sk_library_open(sk_library *library, uint32_t variables, sk_function_set allowed,
                          sk_arena *arena, sk_error *err) {
    static const uint32_t functions[] = {SK_SIN, SK_COS, SK_EXP, SK_LOG, SK_SQRT};
    const filler self = {library, variables, allowed, arena, err};
    const uint32_t degree = variables <= 5 ? 3 : variables <= 11 ? 2 : 1;
    library->count = 0;
    sk_library_add(library, &(sk_sum){1, {{.coefficient = 1}}}, 1, false);
    for (uint32_t i = 0; i < variables; i++)
        SK_TRY(add_products(&self, (sk_term[5]){variable(i)}, 1, i, degree - 1));
    for (uint32_t i = 0; variables <= 6 && i < variables; i++) {
        for (size_t k = 0; k < SK_LENGTH(functions); k++)
            SK_TRY(add(&self, (sk_term[]){variable(i), function(functions[k])}, 2));
        SK_TRY(add(&self, (sk_term[]){one, variable(i), function(SK_DIV)}, 3));
    }
    for (uint32_t i = 0; variables <= 2 && i < variables; i++)
        for (uint32_t k = i; k < variables; k++)
            SK_TRY(add_pair(&self, variable(i), variable(k)));
    return SK_OK;
}
