/* From the search's finalists to the models that are reported. All of this is the host's work, on
 * copies, and has the same bits on every machine. */
#ifndef SK_PROBLEMS_FORM_CANDIDATE_H
#define SK_PROBLEMS_FORM_CANDIDATE_H

#include "problems/form/form.h"

/* A form with a formula for each part, fitted to some rows. */
typedef struct {
    const sk_form_problem *problem;
    const sk_form_rows *rows;
    /* Their names are their arguments, and constants that follow the named ones. */
    sk_expression parts[SK_MOST_PARTS];
    sk_fitter fitter;
    double loss;
} sk_candidate;

/* Makes a candidate that has its problem, rows and parts ready to fit, with values of 0. */
sk_status sk_candidate_open(sk_candidate *self, uint32_t constants, sk_constant_set varies,
                            sk_arena *arena, sk_error *err);

/* The right side, with the parts written out. */
sk_status sk_candidate_formula(const sk_candidate *self, sk_arena *arena, sk_expression *formula,
                               sk_error *err);

/* Makes a formula a copy, with one group's values in place of the constants. */
sk_status sk_put_values(const sk_candidate *self, uint32_t group, sk_expression *formula,
                        sk_arena *arena, sk_error *err);

/* An individual, fitted to the searched rows to the end. */
sk_status sk_candidate_of(sk_candidate *self, const sk_form_problem *problem, const uint32_t *genes,
                          sk_arena *arena, sk_error *err);

/* Fits all the constants from where they are. */
void sk_candidate_fit(sk_candidate *self);

/* Fits it to other rows, which have all of its groups and perhaps more. */
sk_status sk_candidate_extend(sk_candidate *self, const sk_form_rows *rows, sk_arena *arena,
                              sk_error *err);

/* Searches again, up to so many times, in each group whose mean loss is well above `usual`. */
void sk_retry_poor_groups(sk_candidate *self, double usual, uint32_t tries);

/* Makes each constant that the user has left open shared or not, as description length prefers. */
sk_status sk_choose_sharing(sk_candidate *self, sk_error *err);

/* Sets a solution's fitness and description length, and gives their sum in nats. */
double sk_candidate_appraise(sk_candidate *self, sk_solution *solution);

/* Of the values that fit equally well, by signs, the order of like terms, phases and aliases, moves
 * to those nearest the starts, or else to the natural ones. */
void sk_prefer_natural_values(sk_candidate *self);

/* Whether a part has a wave that turns by over half a turn from one row to the next. */
bool sk_has_aliased_part(sk_fitter *fitter);

/* Simplifies the parts, and makes their numbers simple where description length prefers that. */
sk_status sk_tidy_parts(sk_candidate *self, sk_function_set allowed, sk_arena *arena,
                        sk_error *err);

/* A fitted form lists the shared constants, and then each group's own. */
static inline uint32_t sk_place_in_form(const sk_unknowns *all, uint32_t unknown, uint32_t group) {
    return unknown < all->own ? all->count - all->own + group * all->own + unknown
                              : unknown - all->own;
}

/* Works out the covariance of a candidate's form, one group at a time. */
sk_status sk_estimate_by_groups(sk_candidate *candidate, sk_fitted_form *form, sk_arena *arena,
                                sk_error *err);

/* A model as it is reported. */
typedef struct {
    sk_solution solution;
    const char *heads[SK_MOST_PARTS], *bodies[SK_MOST_PARTS]; /* as in f(x) = 2.5 * x */
} sk_presented_form;

/* Gives an appraised solution its text and its form, in the arena, with the constants' errors. */
sk_status sk_candidate_present(sk_candidate *candidate, sk_arena *arena, sk_presented_form *out,
                               sk_error *err);

#endif
