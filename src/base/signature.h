/* A problem's signature says what it takes and what it gives. Genomes vary its fields and problems
 * score them, so that neither knows the other. */
#ifndef SK_BASE_SIGNATURE_H
#define SK_BASE_SIGNATURE_H

#include "base/arrays.h"

typedef enum {
    SK_PROGRAM,     /* the genome decides how it is stored */
    SK_BITS,        /* gene i is bit i % 32 of word i / 32 */
    SK_REALS,       /* a float32 or a float64 each */
    SK_PERMUTATION, /* a word each, and no two are equal */
    SK_CHOICES,     /* a word each */
    SK_SPECIES      /* as bits, in SK_SET_WORDS(); see cover.h */
} sk_gene_kind;

enum {
    SK_MOST_GENES = 1 << 24,
    SK_MOST_FIELDS = 4,
    SK_MOST_OBJECTIVES = 8,
    SK_MOST_CONSTRAINTS = 64
};

typedef struct {
    float low, high;
} sk_range;

/* What a real gene stands for. Any number within its bounds is valid, whatever the kind. */
typedef enum {
    SK_CONTINUOUS,
    SK_ORDINAL,     /* its whole part picks one of some ordered values, such as integers */
    SK_CATEGORICAL, /* its whole part picks one of some values that have no order */
    SK_RANKED       /* a random key: its rank among its neighbours is an item of a permutation */
} sk_domain_kind;

typedef struct {
    double low, high;
    uint32_t kind; /* an sk_domain_kind */
    uint32_t span; /* of the first gene of a permutation, the number of its genes; otherwise 0 */
} sk_domain;

/* Genes of one kind. Those of a vector are padded with zeros to whole quads. */
typedef struct {
    sk_gene_kind kind;
    sk_type type;             /* of a gene, or of the words that hold the genes */
    uint32_t length;          /* in genes */
    uint32_t quads;           /* that the genes and their padding take */
    uint32_t choices;         /* each gene is below this */
    const sk_range *bounds;   /* of float32 reals: one for each word of the quads */
    const sk_domain *domains; /* of float64 reals: one for each gene */
} sk_field;

/* An evaluation gives the objectives, and then the constraints. */
typedef struct {
    uint32_t objectives, constraints;
    uint32_t maximised; /* a bit for each objective */
} sk_goals;

typedef struct {
    sk_field fields[SK_MOST_FIELDS];
    uint32_t field_count;
    uint32_t outputs; /* the values that programs give for each case; 0 for vectors */
    sk_goals goals;
} sk_signature;

/* Of a problem that asks for one formula. */
#define SK_FORMULA_SIGNATURE                                                                       \
    ((sk_signature){{{SK_PROGRAM, .type = SK_U32}}, 1, 1, {.objectives = 1}})

/* What a GPU's thread moves at once. */
typedef struct __attribute__((aligned(16), may_alias)) {
    uint32_t words[4];
} sk_quad;

#define SK_EACH_OF_QUAD(i) SK_UNROLLED for (uint32_t i = 0; (i) < 4; (i)++)

SK_INLINE sk_quad sk_quad_of(const uint32_t *genes, uint32_t quad) {
    return ((const sk_quad *)genes)[quad];
}

SK_INLINE void sk_quad_put(uint32_t *genes, uint32_t quad, sk_quad value) {
    ((sk_quad *)genes)[quad] = value;
}

/* In one load. A field's bounds begin at a multiple of 8 bytes, as other ranges need not. */
SK_INLINE sk_range sk_bounds_of(const sk_field *field, uint32_t gene) {
    typedef struct __attribute__((aligned(8), may_alias)) {
        sk_range range;
    } whole;
    const whole loaded = ((const whole *)field->bounds)[gene];
    return loaded.range;
}

/* The next three are for reals of either type. */
SK_INLINE sk_domain sk_domain_of(const sk_field *field, uint32_t gene) {
    if (field->type == SK_F64)
        return field->domains[gene];
    const sk_range bounds = sk_bounds_of(field, gene);
    const sk_domain domain = {(double)bounds.low, (double)bounds.high, SK_CONTINUOUS, 0};
    return domain;
}

typedef double __attribute__((may_alias)) sk_float64_gene;

SK_INLINE double sk_real_gene(const sk_field *field, const uint32_t *genes, uint32_t gene) {
    return field->type == SK_F64 ? ((const sk_float64_gene *)genes)[gene]
                                 : (double)sk_bits_float(genes[gene]);
}

/* A value beyond the gene's bounds stops at them. Adding 0 leaves one zero. */
SK_INLINE void sk_set_real_gene(const sk_field *field, uint32_t *genes, uint32_t gene,
                                double value) {
    const sk_domain domain = sk_domain_of(field, gene);
    value = SK_MIN(SK_MAX(value, domain.low), domain.high);
    if (field->type == SK_F64)
        ((sk_float64_gene *)genes)[gene] = value + 0.0;
    else
        genes[gene] = sk_float_bits((float)value + 0.0f);
}

SK_INLINE uint32_t sk_bit_of(const uint32_t *genes, uint32_t gene) {
    return genes[gene / 32] >> gene % 32 & 1;
}

SK_INLINE void sk_swap_genes(uint32_t *genes, uint32_t a, uint32_t b) {
    const uint32_t held = genes[a];
    genes[a] = genes[b];
    genes[b] = held;
}

/* The genes from `from` to before `to`. */
typedef struct {
    uint32_t from, to;
} sk_index_range;

/* The bits of a word that hold a segment's genes, where a word has 32 genes or one. */
SK_INLINE uint32_t sk_index_range_mask(sk_index_range segment, uint32_t word, bool packed) {
    if (!packed)
        return word >= segment.from && word < segment.to ? ~0u : 0;
    const uint32_t first = 32 * word, from = SK_MAX(segment.from, first) - first,
                   to = SK_MAX(segment.to, first) - first;
    return (from < 32 ? ~0u << from : 0) & ~(to < 32 ? ~0u << to : 0);
}

#endif
