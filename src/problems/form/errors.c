/* The covariance of constants that vary by group, in time that grows only with the groups.
 *
 * With its own constants first, a group's Jacobian has the triangle [A B; 0 T]. The triangles T of
 * all groups together are the Jacobian of the shared constants, whose covariance has a root S. The
 * root for a group's own is that of A'A alone, and beside it -inverse(A) B S. */
#include "problems/form/candidate.h"

typedef struct {
    sk_fitter *fitter;
    sk_unknowns all;
    double scale; /* undoes the scaling of the weights */
    sk_residuals *groups, shared;
    sk_covariance *out;
    sk_arena *scratch;
    sk_error *err;
} estimator;

static sk_status triangulate(const estimator *self, uint32_t group) {
    sk_fitter *fitter = self->fitter;
    const uint32_t count = self->all.count, end = fitter->rows.starts[group + 1];
    double slopes[SK_FITTER_STRIP * SK_MOST_CONSTANTS], residuals[SK_FITTER_STRIP];
    SK_TRY(sk_residuals_open(&self->groups[group], count, self->scratch, self->err));
    for (uint32_t row = fitter->rows.starts[group]; row < end; row += SK_FITTER_STRIP) {
        const uint32_t rows = SK_MIN(end - row, (uint32_t)SK_FITTER_STRIP);
        sk_run_forwards(fitter, sk_group_values(fitter, group), row, rows);
        sk_run_backwards(fitter, &self->all, row, rows);
        for (uint32_t i = 0; i < rows; i++) {
            residuals[i] = -self->scale * sk_strip(fitter->jacobian, count)[i];
            for (uint32_t j = 0; j < count; j++)
                slopes[i * count + j] = self->scale * sk_strip(fitter->jacobian, j)[i];
        }
        sk_residuals_add(&self->groups[group], residuals, slopes, rows);
    }
    return SK_OK;
}

/* Adds the rows of a group's triangle from `first` on, as many and as long as `to` has constants.
 */
static void add_block(sk_residuals *to, const sk_residuals *from, uint32_t first) {
    for (uint32_t row = first; row < first + to->count; row++)
        sk_residuals_add(to, &(double){0}, sk_triangle_row(from, row) + first, 1);
}

/* Copies the covariance of some unknowns into the form's. */
static void put_block(const estimator *self, const sk_covariance *block, uint32_t first,
                      uint32_t group) {
    self->out->rank += block->rank;
    for (uint32_t i = 0; i < block->count; i++) {
        const size_t row = sk_place_in_form(&self->all, first + i, group);
        self->out->undetermined[row] = block->undetermined[i];
        for (uint32_t j = 0; j < block->count; j++)
            self->out
                ->root[row * self->out->count + sk_place_in_form(&self->all, first + j, group)] =
                block->root[i * block->count + j];
    }
}

/* How far a group's own constant follows a shared one, where inverse(A) is F F' A'. */
static double following(const sk_residuals *triangle, const sk_covariance *own, uint32_t constant,
                        uint32_t shared) {
    double sum = 0;
    for (uint32_t k = 0; k < own->count; k++) {
        double covariance = 0, product = 0;
        for (uint32_t i = 0; i < own->count; i++) {
            covariance += own->root[constant * own->count + i] * own->root[k * own->count + i];
            product +=
                sk_triangle_row(triangle, i)[k] * sk_triangle_row(triangle, i)[own->count + shared];
        }
        sum -= covariance * product;
    }
    return sum;
}

static sk_status put_group(const estimator *self, uint32_t group, const sk_covariance *shared) {
    const uint32_t own = self->all.own;
    sk_residuals alone;
    sk_covariance block;
    SK_TRY(sk_residuals_open(&alone, own, self->scratch, self->err));
    add_block(&alone, &self->groups[group], 0);
    SK_TRY(sk_covariance_of(&alone, self->scratch, &block, self->err));
    put_block(self, &block, 0, group);
    for (uint32_t i = 0; i < own; i++)
        for (uint32_t s = 0; s < shared->count; s++) {
            const size_t row = sk_place_in_form(&self->all, i, group);
            const double slope = following(&self->groups[group], &block, i, s);
            self->out->undetermined[row] |=
                shared->undetermined[s] &&
                fabs(slope) * sk_column_length(&alone, i) >
                    1e-6 * sk_column_length(&self->groups[group], own + s);
            for (uint32_t j = 0; j < shared->count; j++)
                self->out
                    ->root[row * self->out->count + sk_place_in_form(&self->all, own + j, group)] +=
                    slope * shared->root[s * shared->count + j];
        }
    return SK_OK;
}

/* A shared constant that the groups' own make up for leaves only rounding in T. */
static void drop_rounding(const estimator *self) {
    for (uint32_t s = 0; s < self->shared.count; s++) {
        double whole = 0;
        for (uint32_t group = 0; group < self->fitter->rows.groups; group++)
            whole = SK_MAX(whole, sk_column_length(&self->groups[group], self->all.own + s));
        const bool is_rounding = sk_column_length(&self->shared, s) < 1e-11 * whole;
        for (uint32_t row = 0; is_rounding && row <= s; row++)
            sk_triangle_row(&self->shared, row)[s] = 0;
    }
}

sk_status sk_estimate_by_groups(sk_candidate *candidate, sk_fitted_form *form, sk_arena *arena,
                                sk_error *err) {
    SK_SCOPED(sk_arena) scratch = {0};
    sk_fitter *fitter = &candidate->fitter;
    const uint32_t groups = fitter->rows.groups;
    estimator self = {fitter,
                      sk_unknowns_of(fitter, sk_all_constants(fitter->constants)),
                      sqrt(candidate->rows->weight),
                      SK_TRY_NEW(&scratch, sk_residuals, groups, err),
                      .out = &form->covariance,
                      .scratch = &scratch,
                      .err = err};
    form->covariance = (sk_covariance){
        form->count, 0, SK_TRY_NEW(arena, double, (size_t)form->count * form->count, err),
        SK_TRY_NEW(arena, bool, form->count, err)};
    form->usual_sigma = candidate->rows->usual_sigma;
    SK_TRY(sk_residuals_open(&self.shared, self.all.count - self.all.own, &scratch, err));
    double squares = 0;
    for (uint32_t group = 0; group < groups; group++) {
        SK_TRY(triangulate(&self, group));
        add_block(&self.shared, &self.groups[group], self.all.own);
        squares += self.groups[group].squares;
    }
    sk_covariance shared;
    drop_rounding(&self);
    SK_TRY(sk_covariance_of(&self.shared, &scratch, &shared, err));
    put_block(&self, &shared, self.all.own, 0);
    for (uint32_t group = 0; group < groups; group++)
        SK_TRY(put_group(&self, group, &shared));
    return sk_fitted_form_conclude(form, squares, fitter->rows.count, arena, err);
}
