/* Which of the models that a search has found is reported. */
#ifndef SK_PROBLEMS_REPORTS_CHOICE_H
#define SK_PROBLEMS_REPORTS_CHOICE_H

#include "problems/programs.h"

/* The rate of exchange for a model whose errors are an artefact of the data, such as those of
 * finite differences. Such errors are not noise: more rows say nothing new about them, and more
 * nodes can always reduce them. So they count as a few rows do, and the smallest hardly count at
 * all. */
sk_price sk_artefact_price(sk_price price);

/* Gives the place of the model with the shortest description, errors included, among `count` that
 * are in order of size. Only those that meet the target compete, if any does. `is_artefact` says
 * that the choice was made at sk_artefact_price(). */
uint32_t sk_choose_balanced(const sk_solution *const *models, uint32_t count, sk_price price,
                            double target, bool *is_artefact);

/* The same for the fittest. It gives way only to a smaller one that differs by a nat at `price`. */
uint32_t sk_choose_fittest(const sk_solution *const *models, uint32_t count, sk_price price,
                           double target);

#endif
