/* Functions of real numbers: the usual benchmarks, and the job's own formulas. Genes are float32,
 * and what is worked out from them is float64. */
#ifndef SK_PROBLEMS_FUNCTION_FUNCTION_H
#define SK_PROBLEMS_FUNCTION_FUNCTION_H

#include "base/precise.h"
#include "genomes/objective.h"

typedef enum {
    SK_ELLIPSOID,
    SK_ROSENBROCK,
    SK_RASTRIGIN,
    SK_WEIERSTRASS,
    SK_ZDT1,
    SK_ZDT2,
    SK_ZDT3
} sk_named_function;

/* A term of a formula in reverse Polish. */
typedef struct {
    uint32_t operands; /* 0 for a gene or a number */
    uint32_t index;    /* of the function or the gene; SK_MOST_GENES for a number */
    double number;
} sk_move;

/* The moves of all formulas, one after another; and for each formula, where its moves end. */
enum { SK_FUNCTION_MOVES, SK_FUNCTION_ENDS };
enum { SK_FUNCTION_NAME };

/* A sum has one order: quads are dealt out in turn to so many parts, and then those are added. */
enum { SK_SUM_PARTS = 32, SK_FORMULA_DEPTH = 32 };

#define SK_PI 3.14159265358979323846

/* What is left when the nearest whole number is taken away. No float32 above 2^23 has any. */
SK_INLINE double sk_rest_of(double x) {
    return fabs(x) < 0x1p51 ? x - ((x + 0x1.8p52) - 0x1.8p52) : 0;
}

/* 1 - cos(2 pi x), which keeps its digits near the optimum. */
SK_INLINE double sk_ripple(double x) {
    const double sine = sk_precise_apply(SK_SIN, SK_PI * sk_rest_of(x), 0);
    return 2 * sine * sine;
}

/* With a = 0.5, b = 3 and k up to 20. */
SK_APART double sk_weierstrass(double x) {
    double sum = 0, height = 1;
    for (int k = 0; k <= 20; k++) {
        sum += height * sk_ripple(x);
        x = 3 * sk_rest_of(x);
        height *= 0.5;
    }
    return sum;
}

SK_INLINE double sk_widened(uint32_t word) { return (double)sk_bits_float(word); }

/* A gene's share of the sum. `before` is the gene before it. */
SK_INLINE double sk_share_of(uint32_t name, uint32_t gene, double x, double before) {
    switch (name) {
    case SK_ELLIPSOID:
        return (gene + 1) * (x * x);
    case SK_ROSENBROCK:
        x -= before * before;
        return gene ? 100 * (x * x) + (1 - before) * (1 - before) : 0;
    case SK_RASTRIGIN:
        return x * x + 10 * sk_ripple(x);
    case SK_WEIERSTRASS:
        return sk_weierstrass(x);
    default:
        return gene ? x : 0;
    }
}

SK_INLINE double sk_sum_part(uint32_t name, const sk_field *field, const uint32_t *genes,
                             uint32_t part) {
    double sum = 0;
    SK_UNROLLED_BY(2) for (uint32_t quad = part; quad < field->quads; quad += SK_SUM_PARTS) {
        const sk_quad own = sk_quad_of(genes, quad);
        double before = name == SK_ROSENBROCK && quad ? sk_widened(genes[4 * quad - 1]) : 0;
        SK_EACH_OF_QUAD (i) {
            const double x = sk_widened(own.words[i]),
                         share = sk_share_of(name, 4 * quad + i, x, before);
            sum += 4 * quad + i < field->length ? share : 0;
            before = x;
        }
    }
    return sum;
}

/* Zitzler, Deb and Thiele's second objective, from the first and the mean of the other genes. */
SK_INLINE double sk_zdt(uint32_t name, double first, double mean) {
    const double g = 1 + 9 * mean, ratio = first / g;
    if (name == SK_ZDT2)
        return g * (1 - ratio * ratio);
    const double wave = name == SK_ZDT3 ? sk_precise_apply(SK_SIN, 10 * SK_PI * first, 0) : 0;
    return g * (1 - sqrt(ratio) - ratio * wave);
}

/* With a double of scratch for each part. */
SK_INLINE void sk_named_score_item(const sk_objective_args *args, uint32_t item, sk_team team) {
    item = sk_last_first(args, item);
    if (sk_is_clone(args, item))
        return;
    const sk_field *field = &args->field;
    const uint32_t *genes = sk_item_genes(args, item),
                   name = (uint32_t)args->parameters[SK_FUNCTION_NAME];
    sk_team_prefetch(team, genes, args->pool.row.words[SK_GENES]);
    const uint32_t count = SK_MIN(field->quads, (uint32_t)SK_SUM_PARTS);
    double *parts = (double *)team.scratch, sum = 0;
    /* Memory sets the pace of this one, if it has a loop to itself. */
    SK_TEAM_FOR (part, team, count)
        parts[part] = name == SK_ROSENBROCK ? sk_sum_part(SK_ROSENBROCK, field, genes, part)
                                            : sk_sum_part(name, field, genes, part);
    sk_team_sync(team);
    for (uint32_t part = 0; part < count; part++)
        sum += parts[part];
    const double first = sk_widened(genes[0]);
    sk_set_objective(args, item, 0, name < SK_ZDT1 ? sum : first, team);
    if (name >= SK_ZDT1)
        sk_set_objective(args, item, 1, sk_zdt(name, first, sum / (field->length - 1)), team);
}

/* All individuals have the same formulas, so a warp that takes 32 of them never diverges. An
 * individual with any objective that is not finite is the worst in all. */
SK_INLINE void sk_formula_score_item(const sk_objective_args *args, uint32_t item, sk_team team) {
    if (sk_is_clone(args, item))
        return;
    const sk_move *moves = (const sk_move *)args->tables[SK_FUNCTION_MOVES];
    const uint32_t *genes = sk_item_genes(args, item),
                   *ends = (const uint32_t *)args->tables[SK_FUNCTION_ENDS];
    double stack[SK_FORMULA_DEPTH], top = 0;
    bool is_finite = true;
    for (uint32_t objective = 0, at = 0; objective < sk_objective_count(&args->pool); objective++) {
        for (uint32_t depth = 0; at < ends[objective]; at++) {
            const sk_move move = moves[at];
            if (move.operands) {
                const bool binary = move.operands == 2 && depth > 0;
                top = sk_precise_apply(move.index, binary ? stack[--depth] : top, top);
            } else {
                stack[depth++] = top;
                top = move.index < SK_MOST_GENES ? sk_widened(genes[move.index]) : move.number;
            }
        }
        is_finite &= fabs(top) < HUGE_VAL;
        sk_set_objective(args, item, objective, top, team);
    }
    for (uint32_t objective = 0; !is_finite && objective < sk_objective_count(&args->pool);
         objective++)
        sk_set_objective(args, item, objective, HUGE_VAL, team);
}

#endif
