/* The stragglers that a segment has taken for failures, and the evaluations that rest on them.
 * Those are wasted if a straggler answers, so their number is limited. */
#ifndef SK_EVALUATORS_QUEUE_GUESSES_H
#define SK_EVALUATORS_QUEUE_GUESSES_H

#include "evaluators/context.h"

typedef struct {
    uint32_t latest;   /* the generation that the deme has submitted */
    uint32_t doubted;  /* its first that has a guess, or UINT32_MAX */
    uint32_t borrowed; /* likewise, of those whose guess may be another deme's */
} sk_deme_guesses;

typedef struct {
    uint32_t deme_count, size;
    sk_deme_guesses *demes;
    uint64_t *numbers; /* of the stragglers that have not failed */
    uint32_t count;
    uint64_t allowed, wasted; /* evaluations, in this start */
} sk_guesses;

/* Says whether there was memory. */
bool sk_guesses_open(sk_guesses *self, const sk_scoring_plan *plan, uint32_t workers,
                     sk_arena *arena);

/* Sets the limit, for a run of up to so many generations. */
void sk_guesses_allow(sk_guesses *self, uint32_t generations);

/* For a new segment. What rests on a guess that the last one left counts as wasted. */
void sk_guesses_restart(sk_guesses *self);

void sk_guesses_add(sk_guesses *self, uint64_t number);

/* The straggler has failed, as was guessed. */
void sk_guesses_settle(sk_guesses *self, uint64_t number);

/* A deme has been given a known point's failure, which may be only a straggler's. */
void sk_guesses_lend(sk_guesses *self, uint32_t deme);

/* The first generation in which any deme has a guess, or UINT32_MAX. */
uint32_t sk_guesses_first(const sk_guesses *self);

/* Whether the waste would be within the limit if every guess were wrong. */
bool sk_guesses_are_affordable(const sk_guesses *self);

#endif
