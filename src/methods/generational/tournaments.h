/* sk_choose_item() for a CPU, with the same parents. */
#ifndef SK_METHODS_GENERATIONAL_TOURNAMENTS_H
#define SK_METHODS_GENERATIONAL_TOURNAMENTS_H

#include "methods/generational/mating.h"

/* Chooses both parents of every child of the ranking's batch. */
void sk_hold_tournaments(sk_engine *engine, const sk_mating_args *args);

#endif
