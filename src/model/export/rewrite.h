/* Rewrites that keep a formula's values to the last bit, for languages that cannot take it as it
 * is. */
#ifndef SK_MODEL_EXPORT_REWRITE_H
#define SK_MODEL_EXPORT_REWRITE_H

#include "model/model.h"

/* A copy that calls SK_TO_FLOAT32 wherever `precision` rounds. One float64 operation on float32
 * values, so rounded, has float32's bits. The elementary functions and the job's own must round for
 * themselves. */
sk_status sk_spell_roundings(sk_expression *spelt, sk_arena *arena, const sk_expression *expression,
                             sk_precision precision, sk_error *err);

/* Constant folding, in place. It also leaves no division by a constant zero, and no pdiv by any
 * constant. Call sk_spell_roundings() first. */
void sk_fold_constants(sk_expression *expression, sk_precision precision);

/* A formula in pieces, of which the last is the whole. */
typedef struct {
    sk_expression *items;
    uint32_t count;
} sk_pieces;

/* Cuts a folded copy into pieces with at most `height` levels of functions. Later pieces read piece
 * i as name `first + i`. */
sk_status sk_cut_formula(sk_pieces *pieces, sk_arena *arena, const sk_expression *expression,
                         sk_precision precision, uint32_t height, uint32_t first, sk_error *err);

/* Writes a listing as one formula of its inputs, in `formula`, which has room for `most` terms.
 * Says whether that was enough. The roundings of a register listing are lost. */
bool sk_expand_listing(sk_expression *formula, uint32_t most, const sk_listing *listing,
                       uint32_t inputs);

#endif
