/* Writes a normal form back as a formula, in few nodes. */
#include "model/simplify.h"

#include "model/algebra.h"

typedef struct {
    sk_algebra algebra;
    sk_expression out;
    uint32_t room;
} writer;

static void put(writer *own, sk_term term) {
    own->algebra.failed |= own->out.count == own->room;
    if (!own->algebra.failed)
        own->out.terms[own->out.count++] = term;
}

static void put_number(writer *own, double number) {
    put(own, (sk_term){SK_TERM_NUMBER, 0, number});
}

static void put_function(writer *own, uint32_t function) {
    put(own, (sk_term){SK_TERM_FUNCTION, function, 0});
}

static void put_sum(writer *own, const sk_normal *sum);

static void put_factor(writer *own, const sk_normal *factor) {
    if (factor->kind == SK_NORMAL_NAME) {
        put(own, (sk_term){SK_TERM_NAME, factor->index, 0});
    } else if (factor->kind == SK_NORMAL_SUM) {
        put_sum(own, factor);
    } else {
        for (uint32_t i = 0; i < factor->count; i++)
            put_sum(own, factor->parts[i].node);
        put_function(own, factor->index);
    }
}

/* What is left of a factor's power inside `squares` nested squares. */
static int power_within(sk_part part, int sign, uint32_t squares) {
    return (int)part.weight / (1 << squares) * sign;
}

static bool has_powers(const sk_normal *product, int sign, uint32_t squares) {
    for (uint32_t i = 0; i < product->count; i++)
        if (power_within(product->parts[i], sign, squares) > 0)
            return true;
    return false;
}

/* Multiplies what has `begun` by the product, or by its inverse if `sign` is -1. Even powers share
 * one square. If nothing has begun, some power must be positive. */
static void put_powers(writer *own, const sk_normal *product, int sign, uint32_t squares,
                       bool begun) {
    const bool may_square = own->algebra.allowed >> SK_SQUARE & 1;
    const int square_side = has_powers(product, sign, squares + 1) ? sign : -sign;
    for (int side = sign, round = 0; round < 2; side = -side, round++) {
        uint32_t written = round == 0 && begun;
        for (uint32_t i = 0; i < product->count; i++) {
            const int power = power_within(product->parts[i], side, squares);
            for (int left = may_square ? power % 2 : power; left > 0 && !own->algebra.failed;
                 left--) {
                put_factor(own, product->parts[i].node);
                if (written++)
                    put_function(own, SK_MUL);
            }
        }
        if (may_square && side == square_side && has_powers(product, side, squares + 1)) {
            put_powers(own, product, side, squares + 1, false);
            put_function(own, SK_SQUARE);
            if (written++)
                put_function(own, SK_MUL);
        }
        if (round == 1 && written)
            put_function(own, SK_DIV);
    }
}

static void put_multiple(writer *own, const sk_normal *product, double weight) {
    const bool shown = weight != 1 || !has_powers(product, 1, 0);
    if (shown)
        put_number(own, weight);
    put_powers(own, product, 1, 0, shown);
}

/* Hides a negative multiple's sign in one of its inner sums, if it can. */
static sk_part turned(writer *own, sk_part term) {
    const sk_normal *product = term.node;
    for (uint32_t i = 0; term.weight < 0 && i < product->count; i++) {
        const sk_part factor = product->parts[i];
        if (factor.node->kind != SK_NORMAL_SUM || fabs(factor.weight) != 1)
            continue;
        bool mixed = factor.node->number < 0;
        for (uint32_t j = 0; j < factor.node->count; j++)
            mixed |= factor.node->parts[j].weight < 0;
        sk_normal *copy = mixed ? SK_NEW(own->algebra.arena, sk_normal, 1) : NULL;
        sk_part *parts = copy ? SK_NEW(own->algebra.arena, sk_part, product->count) : NULL;
        if (!parts)
            continue;
        *copy = *product;
        copy->parts = memcpy(parts, product->parts, product->count * sizeof *parts);
        parts[i].node = sk_normal_times(&own->algebra, factor.node, -1);
        return (sk_part){copy, -term.weight};
    }
    return term;
}

/* Adds to what has `begun` all the terms whose multiples are as large as that of term `first`. */
static void put_group(writer *own, const sk_part *terms, uint32_t count, uint32_t first,
                      bool begun) {
    const double weight = terms[first].weight, shown = begun ? fabs(weight) : weight;
    uint32_t members = 0;
    for (uint32_t i = first; i < count; i++)
        members += fabs(terms[i].weight) == fabs(weight);
    const bool shared = members > 1 && fabs(weight) != 1;
    if (shared)
        put_number(own, shown);
    put_multiple(own, terms[first].node, shared ? 1 : shown);
    if (begun && !shared)
        put_function(own, weight < 0 ? SK_SUB : SK_ADD);
    for (uint32_t i = first + 1; i < count; i++)
        if (fabs(terms[i].weight) == fabs(weight)) {
            put_multiple(own, terms[i].node, 1);
            put_function(own, terms[i].weight * (shared ? weight : 1) < 0 ? SK_SUB : SK_ADD);
        }
    if (shared)
        put_function(own, SK_MUL);
    if (begun && shared)
        put_function(own, weight < 0 ? SK_SUB : SK_ADD);
}

/* Positive terms come first, and -1 times a product last. The number ends the sum, unless nothing
 * else can start it. */
static void put_sum(writer *own, const sk_normal *sum) {
    sk_part *terms = own->algebra.failed ? NULL : SK_NEW(own->algebra.arena, sk_part, sum->count);
    own->algebra.failed |= !terms;
    if (!terms)
        return;
    uint32_t count = 0;
    for (int round = 0; round < 3; round++)
        for (const sk_part *part = sum->parts; sum->count && part < sum->parts + sum->count; part++)
            if (round == (part->weight > 0 ? 0 : part->weight == -1 ? 2 : 1))
                terms[count++] = *part;
    if (count > 0)
        terms[0] = turned(own, terms[0]);
    const bool number_first = count == 0 || (terms[0].weight < 0 && sum->number != 0 &&
                                             (sum->number > 0 || terms[0].weight == -1));
    if (number_first)
        put_number(own, sum->number);
    for (uint32_t i = 0; i < count; i++) {
        bool written = false;
        for (uint32_t j = 0; j < i; j++)
            written |= fabs(terms[j].weight) == fabs(terms[i].weight);
        if (!written)
            put_group(own, terms, count, i, number_first || i > 0);
    }
    if (!number_first && sum->number != 0) {
        put_number(own, fabs(sum->number));
        put_function(own, sum->number < 0 ? SK_SUB : SK_ADD);
    }
}

void sk_simplify(sk_expression *expression, sk_function_set allowed) {
    sk_arena arena = {0};
    allowed |= sk_expression_functions(expression);
    writer own = {{&arena, allowed, false},
                  {SK_NEW(&arena, sk_term, expression->count), 0},
                  expression->count};
    own.algebra.failed = !own.out.terms;
    put_sum(&own, sk_normal_of(&own.algebra, *expression));
    if (own.out.terms && !own.algebra.failed) {
        memcpy(expression->terms, own.out.terms, own.out.count * sizeof *own.out.terms);
        expression->count = own.out.count;
    }
    sk_arena_free(&arena);
}

void sk_tidy_signs(const sk_expression *expression) {
    for (sk_term *term = expression->terms + 1; term < expression->terms + expression->count;
         term++)
        if (term->kind == SK_TERM_FUNCTION && term->index <= SK_SUB &&
            term[-1].kind == SK_TERM_NUMBER && term[-1].number < 0) {
            term[-1].number = -term[-1].number;
            term->index = SK_ADD + SK_SUB - term->index;
        }
}
