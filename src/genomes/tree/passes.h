/* The passes over a sample of rows that fitting a tree makes. Each fills slots, a strip at a time,
 * and sums the products of pairs of them. On a GPU, several warps may each take a strip at once,
 * but the strips are always added in order. */
#ifndef SK_GENOMES_TREE_PASSES_H
#define SK_GENOMES_TREE_PASSES_H

#include "genomes/tree/products.h"

typedef struct {
    sk_tape tape;
    const sk_cases *cases;
    sk_patch *slots; /* `slot_count` for each warp */
    uint32_t slot_count;
    uint32_t strips, phase; /* the sample is `strips` evenly spread strips, from a random one */
    uint32_t fitted;
} sk_fitting;

/* The team may be a block of several warps. */
SK_INLINE void sk_fit_sync(sk_team team) {
    SK_IN_WARP(team, team.lanes > SK_WARP ? __syncthreads() : __syncwarp(), (void)0);
}

SK_INLINE uint32_t sk_strip_count(uint32_t rows) {
    return SK_DIVIDE_UP(rows, (uint32_t)SK_STRIP_ROWS);
}

/* A thread's part of one of the table's strips. Of n strips, each has every nth run. */
SK_INLINE sk_strip sk_strip_at(const sk_fitting *self, uint32_t number, sk_team team) {
    const uint32_t rows = self->cases->rows, gap = sk_strip_count(rows) * SK_RUN_ROWS,
                   first = number * SK_RUN_ROWS, place = team.lane % SK_WARP * SK_PATCH_ROWS,
                   row = first + place / SK_RUN_ROWS * gap + place % SK_RUN_ROWS,
                   own = team.lane / SK_WARP * self->slot_count * SK_SLOT_PATCHES +
                         team.lane % SK_WARP;
    sk_strip strip = {self->slots + own, self->cases->columns + row, row, gap,
                      SK_IN_WARP(team, 1, SK_DIVIDE_UP(rows - first, gap))};
#ifdef __CUDACC__
    asm("" : "+l"(strip.columns)); /* or the compiler adds the row again at every step */
    __builtin_assume(__isGlobal(strip.columns));
#endif
    return strip;
}

/* Adds the strips that the first `warps` have filled. They have so many pairs of slots, and then a
 * pair with the losses and the weights. */
SK_INLINE void sk_add_products(const sk_fitting *self, uint32_t pairs, uint32_t warps,
                               uint32_t runs, float *sums, sk_team team) {
    const uint32_t tiles = 1 + SK_TRIANGLE(pairs), at_once = team.lanes / SK_TILE_THREADS,
                   in_warp = team.lane % SK_WARP / SK_TILE_THREADS;
    uint32_t row = 0, place = team.lane / SK_TILE_THREADS; /* from the row's start, plus 1 */
    SK_ROLLED for (uint32_t tile = place; tile - in_warp < tiles; tile += at_once) {
        for (; place > row + 1; row++)
            place -= row + 1;
        const bool is_pair = tile > 0 && tile < tiles;
        SK_ROLLED for (uint32_t warp = 0; warp < warps; warp++)
            sk_add_tile(self->slots + (size_t)warp * self->slot_count * SK_SLOT_PATCHES,
                        is_pair ? row : pairs, is_pair ? place - 1 : pairs, runs,
                        sums + (size_t)SK_TILE_SUMS * tile, tile < tiles, team);
        place += at_once;
    }
}

/* The weights of patch p: 0 for padding. */
SK_INLINE sk_patch sk_patch_weights(const sk_fitting *self, sk_strip strip, uint32_t p) {
    const sk_cases *cases = self->cases;
    if (cases->weighted) {
        const sk_patches column =
            sk_column_patches(strip, sk_column_operand_of(&self->tape, cases->inputs + 1));
        return column.first[p * column.stride];
    }
    const uint32_t first = strip.row + p * strip.gap;
    sk_patch weights;
    SK_EACH_REAL (i)
        weights.at[i] = sk_splat(1.0f);
    if (first + SK_PATCH_ROWS > cases->rows)
        SK_UNROLLED for (uint32_t row = 0; row < SK_PATCH_ROWS; row++)
            SK_LANE(weights.at[row / SK_LANES], row % SK_LANES) =
                first + row < cases->rows ? 1.0f : 0.0f;
    return weights;
}

SK_APART sk_parabola sk_any_parabola(sk_loss loss, sk_real output, sk_real wanted, float least) {
    return sk_row_parabola(&loss, output, wanted, least);
}

/* What a pass sums, besides the weighted losses. */
typedef enum {
    SK_PASS_LOSS,
    /* The products of the derivatives and then the errors, each times the root of half the row's
     * curvature. Those are the normal equations of the rows' parabolas. */
    SK_PASS_NORMAL,
    /* The weighted products of a scaled tree's body, of 1 and of the wanted value. The body is
     * taken from its first value, so that little cancels. That value is left in the offset. */
    SK_PASS_LINE
} sk_pass_kind;

/* What a patch of rows adds to a pass. */
typedef struct {
    sk_patch losses, errors;
    sk_patch factors; /* the roots of half their weighted curvatures */
} sk_patch_terms;

SK_INLINE sk_patch_terms sk_any_terms(sk_loss loss, sk_patch outputs, sk_patch wanted,
                                      sk_patch weights, float least_error, bool is_curved) {
    sk_patch_terms terms = {outputs, outputs, weights};
    SK_EACH_REAL (i) {
        terms.losses.at[i] = sk_any_loss(loss, outputs.at[i], wanted.at[i]);
        if (!is_curved)
            continue;
        const sk_parabola near = sk_any_parabola(loss, outputs.at[i], wanted.at[i], least_error);
        terms.errors.at[i] = near.distance;
        terms.factors.at[i] = sk_sqrt(sk_times_or_zero(weights.at[i], 0.5f * near.curvature));
    }
    return terms;
}

/* Multiplies patch p of the first `count` slots. A factor of 0 clears padding, whatever it holds.
 */
SK_INLINE void sk_weigh_slots(sk_strip strip, uint32_t p, uint32_t count, sk_patch factors) {
    SK_ROLLED for (uint32_t slot = 0; slot < count; slot++) {
        sk_patch patch = sk_slot(strip, slot)[p];
        SK_EACH_REAL (i)
            patch.at[i] = sk_times_or_zero(factors.at[i], patch.at[i]);
        sk_slot(strip, slot)[p] = patch;
    }
}

/* Fills a pass's `count` slots and its losses, from the tree's outputs. Only the derivatives are
 * there already. */
SK_INLINE void sk_fill_slots(const sk_fitting *self, sk_pass_kind kind, uint32_t count,
                             sk_strip strip, sk_patches outputs, sk_patches wanted,
                             float least_error, float origin) {
    const sk_cases *cases = self->cases;
    const bool is_plain = cases->loss.kind == SK_LOSS_SQUARED && !cases->weighted;
    SK_EACH_PATCH (p, strip) {
        const sk_patch output = outputs.first[p * outputs.stride],
                       target = wanted.first[p * wanted.stride],
                       weights = sk_patch_weights(self, strip, p);
        sk_patch_terms terms = {output, target, weights};
        if (kind == SK_PASS_LINE) {
            sk_patch body, ones;
            SK_EACH_REAL (i) {
                body.at[i] = output.at[i] - origin;
                ones.at[i] = sk_splat(1.0f);
                terms.factors.at[i] = cases->weighted ? sk_sqrt(weights.at[i]) : weights.at[i];
            }
            sk_slot(strip, 0)[p] = body;
            sk_slot(strip, 1)[p] = ones;
        } else if (is_plain) {
            SK_EACH_REAL (i) {
                terms.errors.at[i] = output.at[i] - target.at[i];
                terms.losses.at[i] = terms.errors.at[i] * terms.errors.at[i];
            }
        } else {
            terms = sk_any_terms(cases->loss, output, target, weights, least_error, count > 0);
        }
        SK_EACH_REAL (i)
            terms.losses.at[i] =
                sk_select(weights.at[i] == 0.0f, weights.at[i], terms.losses.at[i]);
        sk_slot(strip, count + count % 2)[p] = terms.losses;
        sk_slot(strip, count + count % 2 + 1)[p] = weights;
        if (count > 0)
            sk_slot(strip, count - 1)[p] = terms.errors;
        if (!is_plain || strip.row + p * strip.gap + SK_PATCH_ROWS > cases->rows)
            sk_weigh_slots(strip, p, count, terms.factors);
    }
}

/* Fills in SK_SUM_COUNT(fitted + 1) sums, or those of them that the kind has, for all the team to
 * see. `least_error` is for sk_row_parabola(). A GPU has one copy of this, as it holds the code of
 * every function. */
SK_APART void sk_pass(const sk_fitting shared, sk_pass_kind kind, float least_error, float *sums,
                      sk_team team) {
    const sk_cases cases = *shared.cases;
    sk_fitting self = shared;
    self.cases = &cases;
    const sk_tape *tape = &self.tape;
#ifdef __CUDACC__
    __builtin_assume(__isShared(self.slots) && __isShared(sums));
    __builtin_assume(__isShared(tape->steps) && __isShared(tape->constants));
#endif
    const bool is_line = kind == SK_PASS_LINE;
    const uint32_t count = kind == SK_PASS_NORMAL ? self.fitted + 1
                           : is_line              ? 3
                                                  : 0,
                   steps = tape->count - (is_line ? 2 : 0),
                   root = is_line ? tape->steps[steps].operands[0]
                                  : sk_step_out(&tape->steps[steps - 1]),
                   wanted_column = sk_column_operand_of(tape, cases.inputs);
    const uint32_t all = sk_strip_count(cases.rows), spacing = all / self.strips,
                   warps = SK_DIVIDE_UP(team.lanes, SK_WARP);
    float origin = 0;
    sk_fit_sync(team);
    SK_ROLLED SK_TEAM_FOR (entry, team, SK_SUM_COUNT(count)) sums[entry] = 0;
    SK_ROLLED for (uint32_t done = 0; done < self.strips; done += warps) {
        const uint32_t own = done + team.lane / SK_WARP,
                       number = self.phase + SK_MIN(own, self.strips - 1) * spacing;
        const sk_strip strip = sk_strip_at(&self, number < all ? number : number - all, team);
        sk_patch output, target;
        memset(&output, 0, sizeof output);
        sk_tape_fetch(strip, wanted_column, &target);
        sk_tape_run(tape, own < self.strips ? steps : 0, strip, kind == SK_PASS_NORMAL);
        sk_tape_fetch(strip, root, &output);
        const sk_patches outputs = sk_tape_operand(tape, strip, root, &output),
                         wanted = sk_tape_operand(tape, strip, wanted_column, &target);
        if (is_line && done == 0) {
            float *first = &tape->constants[self.fitted - 1]; /* the offset, which is to be found */
            if (team.lane == 0)
                *first = SK_LANE(outputs.first->at[0], 0);
            sk_fit_sync(team);
            origin = *first;
        }
        sk_fill_slots(&self, kind, count, strip, outputs, wanted, least_error, origin);
        sk_fit_sync(team);
        sk_add_products(&self, SK_DIVIDE_UP(count, 2), SK_MIN(warps, self.strips - done),
                        strip.runs, sums, team);
        sk_fit_sync(team);
    }
}

#endif
