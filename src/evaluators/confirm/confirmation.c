#include "evaluators/confirm/confirmation.h"

#include <string.h>

/* Answers of a few distinct values can agree by chance, and so be corrected without end. */
enum { MOST_UNMATCHED_CORRECTIONS = 8 };
/* Equal answers may be a plateau, so few pairs are repeated: these, and one in so many answers. */
enum { FIRST_TIES = 3, ANSWERS_FOR_A_TIE = 200, MOST_RECENT = 256 };

static bool give_genes(const sk_confirmation *self, sk_candidate *candidates, size_t count,
                       sk_arena *arena) {
    char *genes = candidates ? sk_arena_alloc(arena, count, self->gene_bytes) : NULL;
    for (size_t i = 0; genes && i < count; i++)
        candidates[i].genes = (uint32_t *)(genes + i * self->gene_bytes);
    return genes;
}

bool sk_confirmation_open(sk_confirmation *self, uint32_t period, sk_arena *arena) {
    const size_t count = (size_t)period * self->goals.objectives;
    self->period = period;
    self->candidates = SK_NEW(arena, sk_candidate, count);
    self->recent_size = SK_MIN(4 * self->at_once, MOST_RECENT);
    self->recent = SK_NEW(arena, sk_candidate, self->recent_size);
    self->tied_value = (double)NAN;
    sk_confirmation_forget(self);
    return give_genes(self, self->candidates, count, arena) &&
           give_genes(self, &self->asked, 1, arena) &&
           give_genes(self, self->recent, self->recent_size, arena) &&
           give_genes(self, self->suspects, SK_MOST_SUSPECTS, arena);
}

void sk_confirmation_forget(sk_confirmation *self) {
    self->generations = 0;
    for (uint32_t i = 0; i < self->goals.objectives; i++)
        self->records[i] = SK_WORST_SCORE;
}

void sk_confirmation_restart(sk_confirmation *self, uint32_t generations) {
    self->start = generations;
    self->generations = SK_MAX(self->generations, generations);
    self->repeat = SK_NO_REPEAT;
    self->suspect_count = 0;
    for (size_t i = 0; i < (size_t)self->period * self->goals.objectives; i++)
        self->candidates[i].score = SK_WORST_SCORE;
}

static sk_candidate *candidates_of(const sk_confirmation *self, uint32_t generation) {
    return self->candidates + (size_t)(generation - self->start - 1) * self->goals.objectives;
}

static void copy(const sk_confirmation *self, sk_candidate *to, const sk_candidate *from) {
    uint32_t *genes = memcpy(to->genes, from->genes, self->gene_bytes);
    *to = *from;
    to->genes = genes;
}

void sk_confirmation_offer(sk_confirmation *self, uint32_t generation, const sk_candidate *answer) {
    double objectives[SK_MOST_OBJECTIVES];
    const double violation = sk_weigh_values(self->goals, answer->values, objectives);
    sk_candidate *best = candidates_of(self, generation);
    for (uint32_t i = 0; i < self->goals.objectives; i++, best++) {
        const sk_score score = {objectives[i], violation};
        if (answer->is_repeated ? !sk_is_better(best->score, score)
                                : sk_is_better(score, best->score)) {
            copy(self, best, answer);
            best->score = score;
        }
    }
}

/* A worker that reads another's file gives that one's answer, so two points get the same. */
static const sk_candidate *tied_with(const sk_confirmation *self, const sk_candidate *answer) {
    const size_t bytes = (self->goals.objectives + self->goals.constraints) * sizeof(double);
    for (uint64_t i = 0; i < SK_MIN(self->answers, self->recent_size); i++)
        if (memcmp(self->recent[i].values, answer->values, bytes) == 0 &&
            memcmp(self->recent[i].genes, answer->genes, self->gene_bytes) != 0)
            return &self->recent[i];
    return NULL;
}

/* The first answer is repeated in any case: all the other workers began while it was under way. */
void sk_confirmation_screen(sk_confirmation *self, const sk_candidate *answer) {
    if (self->is_off || self->at_once == 1)
        return;
    const bool may_suspect = self->suspect_count + 2 <= SK_MOST_SUSPECTS &&
                             self->ties < FIRST_TIES + self->answers / ANSWERS_FOR_A_TIE &&
                             *answer->values != self->tied_value;
    const sk_candidate *other = may_suspect ? tied_with(self, answer) : NULL;
    if (other) {
        self->ties++;
        self->tied_value = *answer->values;
        copy(self, &self->suspects[self->suspect_count++], other);
    }
    if (other || self->answers == 0)
        copy(self, &self->suspects[self->suspect_count++], answer);
    copy(self, &self->recent[self->answers++ % self->recent_size], answer);
}

static void ask(sk_confirmation *self, const sk_candidate *candidate, bool is_suspect) {
    copy(self, &self->asked, candidate);
    self->asks_suspect = is_suspect;
    self->repeat = SK_REPEAT_DUE;
    self->has_second = false;
    self->lone_repeats = 0;
}

void sk_confirmation_advance(sk_confirmation *self, uint32_t complete, bool is_idle) {
    if (self->is_off)
        self->generations = SK_MAX(self->generations, complete);
    else if (self->repeat == SK_NO_REPEAT && self->suspect_count > 0)
        ask(self, &self->suspects[--self->suspect_count], true);
    while (!self->is_off && self->repeat == SK_NO_REPEAT &&
           self->generations < SK_MIN(complete + is_idle, self->start + self->period)) {
        const sk_candidate *best = candidates_of(self, self->generations + 1);
        for (uint32_t i = 0; i < self->goals.objectives; i++)
            if (sk_is_better(best[i].score, self->records[i]) && !best[i].is_repeated) {
                ask(self, &best[i], false);
                return;
            }
        if (self->generations == complete)
            return;
        for (uint32_t i = 0; i < self->goals.objectives; i++)
            if (sk_is_better(best[i].score, self->records[i]))
                self->records[i] = best[i].score;
        self->generations++;
    }
}

/* Sums in another order, as by a simulator's threads, change the last digits. */
static bool agrees(sk_goals goals, const sk_reply *reply, const double *values) {
    bool is_close = reply->outcome == SK_ANSWERED;
    for (uint32_t i = 0; is_close && i < goals.objectives + goals.constraints; i++)
        is_close = fabs(reply->values[i] - values[i]) <= 1e-6 * fabs(values[i]);
    return is_close;
}

static sk_finding confirm(sk_confirmation *self) {
    for (size_t i = 0; i < (size_t)self->period * self->goals.objectives; i++)
        self->candidates[i].is_repeated |= self->candidates[i].number == self->asked.number;
    self->agreements++;
    return SK_CONFIRMED;
}

static sk_finding ask_again(sk_confirmation *self) {
    self->repeat = SK_REPEAT_DUE;
    return SK_UNDECIDED;
}

/* For two repeats that differ from the first answer. A worker whose repeats have all failed may
 * refuse any seed that it has seen. Only the best is reason to give up on that account. */
static sk_finding correct(sk_confirmation *self, const sk_reply *earlier, const sk_reply *latest) {
    const bool both_fail = earlier->outcome != SK_ANSWERED && latest->outcome != SK_ANSWERED;
    if (both_fail && self->agreements == 0 && self->asks_suspect)
        return SK_UNDECIDED;
    const bool is_alike = earlier->outcome == SK_ANSWERED
                              ? agrees(self->goals, latest, earlier->values)
                              : both_fail && self->agreements > 0;
    self->is_off =
        !is_alike || ++self->corrections > MOST_UNMATCHED_CORRECTIONS + 4 * self->agreements;
    return self->is_off ? SK_UNREPEATABLE : SK_CORRECTED;
}

/* Noise with few distinct values can agree twice by chance, hence more repeats than two. A failure
 * may have any cause, so only a differing answer shows a disturbance. */
static sk_finding take_lone(sk_confirmation *self, const sk_reply *reply) {
    if (self->second.outcome != SK_ANSWERED && agrees(self->goals, reply, self->asked.values))
        return confirm(self);
    if (self->lone_repeats++ == 0) {
        self->lone = *reply;
        return ask_again(self);
    }
    if (self->lone.outcome != SK_ANSWERED && reply->outcome == SK_ANSWERED)
        self->lone = *reply;
    else if (self->lone.outcome != SK_ANSWERED ||
             (reply->outcome == SK_ANSWERED && !agrees(self->goals, reply, self->lone.values)))
        return correct(self, &self->lone, reply);
    return self->lone_repeats < SK_LONE_REPEATS ? ask_again(self) : SK_DISTURBED;
}

sk_finding sk_confirmation_take(sk_confirmation *self, const sk_reply *reply) {
    const bool is_lone = sk_confirmation_is_lone(self);
    self->repeat = SK_NO_REPEAT;
    if (is_lone)
        return take_lone(self, reply);
    if (agrees(self->goals, reply, self->asked.values))
        return confirm(self);
    if (self->has_second)
        return correct(self, &self->second, reply);
    self->has_second = true;
    self->second = *reply;
    return ask_again(self);
}
