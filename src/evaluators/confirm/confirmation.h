/* Which answers to ask for again, and what follows. Where a generation has one that is the best so
 * far in some objective, a worker is asked for that point again, with its seed. If the two differ,
 * a third decides. Workers that run at the same time may also disturb each other, so a few of their
 * other answers are repeated too, and a point whose answers differ is then evaluated alone. This
 * does no input or output. */
#ifndef SK_EVALUATORS_CONFIRM_CONFIRMATION_H
#define SK_EVALUATORS_CONFIRM_CONFIRMATION_H

#include "base/arena.h"
#include "evaluators/request.h"

typedef struct {
    uint64_t number;
    sk_score score; /* in one objective; the worst if there is no candidate */
    bool is_repeated;
    uint32_t *genes;
    double values[SK_MOST_VALUES];
} sk_candidate;

enum { SK_MOST_SUSPECTS = 3, SK_LONE_REPEATS = 6 };

typedef struct {
    sk_goals goals;
    size_t gene_bytes;
    uint32_t at_once; /* the most evaluations under way; the caller may lower it */
    bool is_off;      /* the workers are noisy, so all is taken to be confirmed */
    sk_score records[SK_MOST_OBJECTIVES]; /* the best confirmed, up to `generations` */
    uint32_t start, generations;          /* before this segment; and confirmed */
    uint32_t period;
    sk_candidate *candidates; /* for each generation of the segment, and each objective */
    sk_candidate asked;
    enum { SK_NO_REPEAT, SK_REPEAT_DUE, SK_REPEAT_UNDER_WAY } repeat;
    bool has_second;
    sk_reply second;       /* the first repeat, if it differed */
    uint32_t lone_repeats; /* of `asked`, so far */
    sk_reply lone;         /* the first of them */
    uint64_t agreements, corrections;
    /* The workers' latest answers, in a ring, and those that are yet to be repeated. */
    sk_candidate *recent, suspects[SK_MOST_SUSPECTS];
    uint32_t recent_size, suspect_count;
    uint64_t answers, ties; /* all that have been screened; and the pairs that were suspected */
    double tied_value;      /* the last pair's first */
    bool asks_suspect;
} sk_confirmation;

typedef enum {
    SK_UNDECIDED, /* another repeat may be due */
    SK_CONFIRMED,
    SK_CORRECTED,    /* the latest reply replaces the first; the segment must be run again */
    SK_UNREPEATABLE, /* the first stands, and nothing more will be confirmed */
    SK_DISTURBED,    /* the workers change each other's answers, so none of those can be trusted */
} sk_finding;

/* The caller sets the first three fields, and zeroes the rest. A segment has at most `period`
 * generations. Gives false if memory runs out. */
bool sk_confirmation_open(sk_confirmation *self, uint32_t period, sk_arena *arena);

/* For a run that goes back to its first generation. */
void sk_confirmation_forget(sk_confirmation *self);

/* For a segment after so many generations. It may be one that has been begun before. */
void sk_confirmation_restart(sk_confirmation *self, uint32_t generations);

/* Takes each evaluation of the segment, whether from a worker or from the log. */
void sk_confirmation_offer(sk_confirmation *self, uint32_t generation, const sk_candidate *answer);

/* Takes each answer as it comes from a worker, and picks those to repeat besides the best. */
void sk_confirmation_screen(sk_confirmation *self, const sk_candidate *answer);

/* Moves `generations` on as far as it can, given that all evaluations up to `complete` have been
 * offered. It may make a repeat of `asked` due; if `is_idle`, even for an incomplete generation. */
void sk_confirmation_advance(sk_confirmation *self, uint32_t complete, bool is_idle);

/* Whether no other evaluation may be under way during the repeat. */
static inline bool sk_confirmation_is_lone(const sk_confirmation *self) {
    return self->repeat != SK_NO_REPEAT && self->has_second && self->at_once > 1;
}

/* Takes the reply on the repeat. */
sk_finding sk_confirmation_take(sk_confirmation *self, const sk_reply *reply);

#endif
