#include "problems/dynamics/moves.h"

#include "model/model.h"
#include "problems/dynamics/subsets.h"

enum { GUESSED_ROWS = 25, MOST_REPLACEMENTS = 10, MOST_ADDITIONS = 3 };

/* What a coefficient's digits usually cost, in nats. */
static const double usual_precision = 2.5;

void sk_propose_sum(sk_moves *self, const sk_equations *from, uint32_t state, const sk_sum *sum) {
    if (self->count == SK_MOST_MOVES)
        return;
    self->items[self->count] = *from;
    self->items[self->count++].sums[state] = *sum;
}

static double price_of(const sk_moves *self, const sk_library *library, uint32_t index) {
    const sk_expression factor = sk_library_summand(library, index, 1).factor;
    double nats = self->strictness * sk_summand_nats(factor, self->shooting->data->variables);
    for (uint32_t at = 0; at < factor.count; at++)
        nats += sk_is_free_number(factor, at) ? usual_precision : 0;
    return nats + usual_precision;
}

/* From `count` columns and then the target, each of `rows` numbers. The prices are all infinite. */
static sk_status open_model(const double *columns, uint32_t count, size_t rows, sk_arena *arena,
                            sk_linear_model *model, sk_error *err) {
    const size_t width = count + 1;
    *model = (sk_linear_model){count, SK_TRY_NEW(arena, double, width *width, err),
                               .prices = SK_TRY_NEW(arena, double, width, err)};
    for (size_t i = 0; i < width; i++) {
        model->prices[i] = HUGE_VAL;
        for (size_t k = 0; k <= i; k++) {
            double sum = 0;
            for (size_t row = 0; row < rows; row++)
                sum += columns[i * rows + row] * columns[k * rows + row];
            model->products[i * width + k] = model->products[k * width + i] = sum;
        }
    }
    return SK_OK;
}

/* Adds a subset's terms to a sum. The library's first term is column `first`. */
static void add_subset(const sk_library *library, const sk_subset *subset, uint32_t first,
                       sk_sum *sum) {
    for (uint32_t k = 0; k < subset->count; k++)
        sk_sum_add(
            sum, sk_library_summand(library, subset->columns[k] - first, subset->coefficients[k]));
}

sk_status sk_guess_sum(const sk_moves *self, const sk_curves *curves, const sk_library *library,
                       uint32_t state, sk_sum *sum) {
    SK_SCOPED(sk_arena) scratch = {0};
    const size_t rows = curves->data->rows, count = library->count;
    double *columns = SK_TRY_NEW(&scratch, double, (count + 1) * rows, self->err);
    for (size_t i = 0; i < count; i++)
        SK_TRY(sk_listing_evaluate(&(sk_listing){.value = library->factors[i]},
                                   self->shooting->functions,
                                   (const double *const *)curves->columns, curves->data->variables,
                                   rows, columns + i * rows, self->err));
    memcpy(columns + count * rows, curves->slopes[state], rows * sizeof *columns);
    for (size_t at = 0; at < (count + 1) * rows; at++)
        columns[at] *= sqrt(curves->slope_weights[state][at % rows]);
    sk_linear_model model;
    SK_TRY(open_model(columns, library->count, rows, &scratch, &model, self->err));
    for (uint32_t i = 0; i < count; i++)
        model.prices[i] = price_of(self, library, i);
    model.rows = SK_MIN(2 * curves->freedom[state], GUESSED_ROWS);
    model.floor = 1e-6 * model.products[count * (count + 2)];
    sk_subset *best;
    uint32_t found;
    SK_TRY(sk_best_subsets(&model, 5, 1, &scratch, &best, &found, self->err));
    *sum = (sk_sum){0};
    if (found)
        add_subset(library, best, 0, sum);
    return SK_OK;
}

/* The residuals of a system, by its constants, by each term of a library in one state's equation,
 * and last by that whole equation. */
typedef struct {
    sk_residuals residuals;
    uint32_t state, constants;
    bool usable[SK_MOST_LIBRARY_TERMS + 1];
    sk_named_equations named;
} probing;

static bool reads_constant(const sk_moves *self, sk_expression formula, uint32_t constant) {
    for (const sk_term *term = formula.terms; term < formula.terms + formula.count; term++)
        if (term->kind == SK_TERM_NAME && term->index == self->shooting->data->variables + constant)
            return true;
    return false;
}

/* The target is what the terms must make up for: the residuals, and the state's present equation if
 * they are to replace it. The constants that remain are free to follow. */
static sk_status model_of(const sk_moves *self, const probing *probed, const sk_library *library,
                          bool replaces, sk_arena *arena, sk_linear_model *model) {
    const uint32_t rows = probed->residuals.count, count = rows - 1;
    double *columns = SK_TRY_NEW(arena, double, (size_t)rows *rows, self->err), explained = 0;
    for (size_t row = 0; row < rows; row++) {
        const double *entries = sk_triangle_row(&probed->residuals, row);
        for (size_t i = 0; i < count; i++)
            columns[i * rows + row] = entries[i];
        columns[(size_t)count * rows + row] = (replaces ? entries[count] : 0) - entries[rows];
        explained += entries[rows] * entries[rows];
    }
    SK_TRY(open_model(columns, count, rows, arena, model, self->err));
    for (uint32_t k = 0; k < probed->constants; k++)
        if (!replaces || !reads_constant(self, probed->named.formulas[probed->state], k))
            sk_project_out(model, k);
    for (uint32_t i = 0; i < library->count; i++)
        if (probed->usable[i])
            model->prices[probed->constants + i] = price_of(self, library, i);
    model->rows = self->share * (double)probed->residuals.rows;
    model->floor = SK_MAX(probed->residuals.squares - explained, 0) +
                   SK_MAX((double)probed->residuals.rows - probed->residuals.squares, 0);
    return SK_OK;
}

static sk_status propose_subsets(sk_moves *self, const probing *probed, const sk_equations *from,
                                 const sk_library *library, bool replaces, sk_arena *arena) {
    const sk_sum *own = &from->sums[probed->state];
    const uint32_t largest = replaces ? SK_MIN(own->count + 2, SK_LARGEST_SUBSET) : 1;
    sk_linear_model model;
    sk_subset *best;
    uint32_t found;
    SK_TRY(model_of(self, probed, library, replaces, arena, &model));
    SK_TRY(sk_best_subsets(&model, largest, replaces ? 4 : MOST_ADDITIONS, arena, &best, &found,
                           self->err));
    self->work += (uint64_t)largest * model.count * (8000 + 100 * largest * largest);
    for (uint32_t i = 0; i < SK_MIN(found, MOST_REPLACEMENTS); i++) {
        sk_sum sum = replaces ? (sk_sum){0} : *own;
        /* The other constants must move with an added term, so it starts out too small to matter.
         */
        best[i].coefficients[0] *= replaces ? 1 : 1e-3;
        add_subset(library, &best[i], probed->constants, &sum);
        if (best[i].nats < best->nats + 12)
            sk_propose_sum(self, from, probed->state, &sum);
    }
    return SK_OK;
}

sk_status sk_propose_terms(sk_moves *self, const sk_system *system, const sk_equations *from,
                           const sk_library *library, uint32_t state) {
    SK_SCOPED(sk_arena) scratch = {0};
    const sk_trajectories *data = self->shooting->data;
    sk_expression factors[SK_MOST_LIBRARY_TERMS + 1];
    probing probed = {.state = state};
    memcpy(factors, library->factors, library->count * sizeof *factors);
    factors[library->count] = system->formulas[state];
    SK_TRY(sk_name_constants(system->formulas, data->states, data->variables, &scratch,
                             &probed.named, self->err));
    probed.constants = probed.named.count;
    SK_TRY(sk_probe(self->shooting, system, &(sk_probes){state, library->count + 1, factors},
                    &scratch, &probed.residuals, probed.usable, &self->work, self->err));
    SK_TRY(propose_subsets(self, &probed, from, library, true, &scratch));
    return propose_subsets(self, &probed, from, library, false, &scratch);
}
