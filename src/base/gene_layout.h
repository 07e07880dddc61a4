/* How a vector's genes lie in its words. Genomes vary a layout and problems score one, so that
 * neither knows the other.
 *
 * The genes are padded with zeros to whole quads. Several objectives follow them as float64, padded
 * likewise, so that they go wherever the genes are copied. The first is also the fitness. */
#ifndef SK_BASE_GENE_LAYOUT_H
#define SK_BASE_GENE_LAYOUT_H

#include "base/portable.h"

typedef enum {
    SK_PROGRAM,     /* no vector */
    SK_BITS,        /* gene i is bit i % 32 of word i / 32 */
    SK_REALS,       /* a float32 each */
    SK_PERMUTATION, /* a word each, and no two are equal */
    SK_CHOICES,     /* a word each */
    SK_SPECIES      /* as bits, in SK_SET_WORDS(); see cover.h */
} sk_gene_kind;

enum { SK_MOST_GENES = 1 << 24, SK_MOST_OBJECTIVES = 8 };

typedef struct {
    float low, high;
} sk_range;

typedef struct {
    uint32_t genes, objectives;
    uint32_t quads;         /* that the genes and their padding take */
    uint32_t choices;       /* each gene is below this */
    const sk_range *bounds; /* of reals: one for each word of the quads */
} sk_gene_layout;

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

static inline uint32_t sk_gene_layout_words(const sk_gene_layout *layout) {
    return 4 * (layout->quads + (layout->objectives > 1 ? SK_DIVIDE_UP(layout->objectives, 2) : 0));
}

/* In one load. A layout's bounds begin at a multiple of 8 bytes, as other ranges need not. */
SK_INLINE sk_range sk_bounds_of(const sk_gene_layout *layout, uint32_t gene) {
    typedef struct __attribute__((aligned(8), may_alias)) {
        sk_range range;
    } whole;
    const whole loaded = ((const whole *)layout->bounds)[gene];
    return loaded.range;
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

SK_INLINE double sk_objective_value(const sk_gene_layout *layout, const uint32_t *genes,
                                    uint32_t which) {
    double value;
    memcpy(&value, genes + (4 * layout->quads + 2 * which), sizeof value);
    return value;
}

#endif
