/* Simplifying a candidate's parts, whose numbers may have a value for each group. */
#include "base/constants.h"
#include "model/description.h"
#include "model/simplify.h"
#include "problems/form/candidate.h"

/* Writes pow(c, u) as exp(log(c) u), and a / exp(c u) as a exp(-c u), as a law would be written. */
static void write_exponentials(sk_terms *out, const sk_term *last) {
    const bool is_call = last->kind == SK_TERM_FUNCTION;
    const sk_term *first = is_call ? sk_operand_of(last, 0) : last;
    if (is_call && last->index == SK_POW && first->kind == SK_TERM_NUMBER && first->number > 0 &&
        first->number != 2 && first->number != 10) {
        sk_terms_add_number(out, sk_precise_apply(SK_LOG, first->number, 0));
        write_exponentials(out, last - 1);
        sk_terms_add_call(out, SK_MUL);
        sk_terms_add_call(out, SK_EXP);
    } else if (is_call && last->index == SK_DIV && last[-1].kind == SK_TERM_FUNCTION &&
               last[-1].index == SK_EXP && last[-2].kind == SK_TERM_FUNCTION) {
        write_exponentials(out, first);
        sk_terms_add_number(out, -1);
        write_exponentials(out, last - 2);
        sk_terms_add_call(out, SK_MUL);
        sk_terms_add_call(out, SK_EXP);
        sk_terms_add_call(out, SK_MUL);
    } else {
        for (uint32_t i = 0; i < sk_term_arity(last); i++)
            write_exponentials(out, sk_operand_of(last, i));
        sk_terms_append(out, (sk_expression){(sk_term *)last, 1});
    }
}

typedef struct {
    sk_function_set allowed;
    sk_arena *arena;
    sk_error *err;
} tidier;

/* A part with one group's numbers, simplified. A number is added and never taken away, so that the
 * shape does not depend on its sign. */
static sk_status simplified(const tidier *with, const sk_candidate *candidate, uint32_t part,
                            uint32_t group, sk_expression *out) {
    *out = candidate->parts[part];
    SK_TRY(sk_put_values(candidate, group, out, with->arena, with->err));
    sk_simplify(out, with->allowed);
    if (with->allowed >> SK_EXP & 1) {
        sk_terms terms = {0};
        write_exponentials(&terms, out->terms + out->count - 1);
        SK_TRY(sk_terms_keep(&terms, with->arena, out, with->err));
        sk_simplify(out, with->allowed);
    }
    for (sk_term *term = out->terms + 1; term < out->terms + out->count; term++)
        if (candidate->fitter.varies && term->kind == SK_TERM_FUNCTION && term->index == SK_SUB &&
            term[-1].kind == SK_TERM_NUMBER) {
            term->index = SK_ADD;
            term[-1].number = -term[-1].number;
        }
    return SK_OK;
}

static bool have_one_shape(sk_expression a, sk_expression b) {
    bool same = a.count == b.count;
    for (uint32_t at = 0; same && at < a.count; at++)
        same = a.terms[at].kind == b.terms[at].kind && a.terms[at].index == b.terms[at].index;
    return same;
}

/* A candidate that is being made, before it has a fitter. */
typedef struct {
    double *values; /* SK_MOST_CONSTANTS for each group */
    uint32_t constants;
    sk_constant_set varies;
    bool is_guessed; /* some group had another shape, and starts from the first's numbers */
} numbering;

/* The first group gives the part its shape. A number that is exact in all groups stays a number. */
static sk_status number_part(const tidier *with, const sk_candidate *old, uint32_t part,
                             numbering *numbers, sk_expression *body) {
    const uint32_t groups = old->fitter.rows.groups;
    sk_expression *all = SK_TRY_NEW(with->arena, sk_expression, groups, with->err);
    bool is_guessed = false;
    for (uint32_t group = 0; group < groups; group++) {
        SK_TRY(simplified(with, old, part, group, &all[group]));
        is_guessed |= !have_one_shape(all[group], all[0]);
        all[group] = have_one_shape(all[group], all[0]) ? all[group] : all[0];
    }
    numbers->is_guessed |= is_guessed;
    *body = all[0];
    for (uint32_t at = 0; at < body->count && numbers->constants < SK_MOST_CONSTANTS; at++) {
        const uint32_t c = numbers->constants;
        bool differs = false;
        for (uint32_t group = 0; group < groups; group++) {
            numbers->values[group * SK_MOST_CONSTANTS + c] = all[group].terms[at].number;
            differs |= all[group].terms[at].number != body->terms[at].number;
        }
        if (body->terms[at].kind != SK_TERM_NUMBER ||
            (!differs && sk_is_exact_number(body->terms[at].number)))
            continue;
        numbers->varies |= differs || is_guessed ? SK_CONSTANT(c) : 0;
        body->terms[at] = (sk_term){SK_TERM_NAME, SK_FIRST_CONSTANT + numbers->constants++, 0};
    }
    return SK_OK;
}

static sk_status simplify(const tidier *with, const sk_candidate *old, sk_candidate *out) {
    const sk_fitter *fitter = &old->fitter;
    const size_t groups = fitter->rows.groups;
    numbering numbers = {SK_TRY_NEW(with->arena, double, groups *SK_MOST_CONSTANTS, with->err),
                         fitter->named, .varies = fitter->varies & sk_all_constants(fitter->named)};
    *out = *old;
    for (uint32_t part = 0; part < old->problem->skeleton.shape.parts; part++)
        SK_TRY(number_part(with, old, part, &numbers, &out->parts[part]));
    SK_TRY(sk_candidate_open(out, numbers.constants, numbers.varies, with->arena, with->err));
    for (uint32_t group = 0; group < groups; group++)
        for (uint32_t c = 0; c < numbers.constants; c++)
            sk_group_values(&out->fitter, group)[c] =
                c < fitter->named ? sk_group_values(fitter, group)[c]
                                  : numbers.values[group * SK_MOST_CONSTANTS + c];
    if (!numbers.is_guessed) {
        out->loss = sk_loss_of(&out->fitter, sk_all_groups(&out->fitter));
        return SK_OK;
    }
    sk_retry_poor_groups(out, old->loss, 8);
    return sk_choose_sharing(out, with->err);
}

/* Holds a constant at a simple value, fits the others, and keeps the result if it is shorter than
 * `nats`. A change that costs far more than any node's price is not looked into. */
static sk_status try_value(const tidier *with, sk_candidate *self, uint32_t c, double value,
                           double *nats, bool *is_kept) {
    sk_fitter *fitter = &self->fitter;
    const sk_group_range all = sk_all_groups(fitter);
    const sk_price price = self->rows->price;
    const double most = self->loss + sk_worth_of(price, self->loss, 40 + sk_variation_nats(fitter));
    sk_candidate held = *self, simpler = *self;
    sk_solution unused;
    sk_copy_values(fitter, fitter->kept, fitter->values, all);
    sk_set_constant(fitter, all, c, value);
    held.loss = sk_fit_groups(fitter, sk_all_constants(fitter->constants) & ~SK_CONSTANT(c),
                              (sk_effort){20, 1e-6, 10 * most});
    if (held.loss < most)
        SK_TRY(simplify(with, &held, &simpler));
    sk_copy_values(fitter, fitter->values, fitter->kept, all);
    const double found = held.loss < most ? sk_candidate_appraise(&simpler, &unused) : HUGE_VAL;
    if ((*is_kept = found < *nats - 1e-3)) {
        *nats = found;
        *self = simpler;
    }
    return SK_OK;
}

/* Tries 0 and 1 first, since those can take nodes away. */
static sk_status snap_one(const tidier *with, sk_candidate *self, double *nats, bool *is_kept) {
    *is_kept = false;
    for (int way = 0; way < 4; way++)
        for (uint32_t c = self->fitter.named; c < self->fitter.constants && !*is_kept; c++) {
            const double value = self->fitter.values[c], half = floor(2 * value + 0.5) / 2;
            sk_simple_constant near = {.value = way < 2 ? way : half};
            if (way < 2 || (way == 2 ? fabs(half) <= 4 && half != 0 && half != 1
                                     : sk_simple_constant_near(value, 1e-5 * fabs(value), &near) &&
                                           sk_is_exact_number(near.value)))
                SK_TRY(try_value(with, self, c, near.value, nats, is_kept));
        }
    return SK_OK;
}

sk_status sk_tidy_parts(sk_candidate *self, sk_function_set allowed, sk_arena *arena,
                        sk_error *err) {
    const tidier with = {allowed & sk_unlimited_functions(self->problem->skeleton.limits), arena,
                         err};
    sk_candidate simpler;
    sk_solution unused;
    SK_TRY(simplify(&with, self, &simpler));
    if (simpler.loss <= self->loss + sk_worth_of(self->rows->price, self->loss, 2))
        *self = simpler;
    SK_TRY(sk_choose_sharing(self, err));
    double nats = sk_candidate_appraise(self, &unused);
    for (bool is_kept = true; is_kept;)
        SK_TRY(snap_one(&with, self, &nats, &is_kept));
    sk_candidate_fit(self);
    return SK_OK;
}
