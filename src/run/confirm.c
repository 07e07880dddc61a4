#include "run/confirm.h"

#include <string.h>

/* Answers of a few distinct values can agree by chance, and so be corrected without end. */
enum { MOST_UNMATCHED_CORRECTIONS = 8 };
/* Equal answers may be a plateau, so few pairs are repeated: these, and one in so many answers. */
enum { FIRST_TIES = 3, ANSWERS_FOR_A_TIE = 200, MOST_RECENT = 256 };

static bool give_genes(const sk_confirmation *own, sk_candidate *candidates, size_t count,
                       sk_arena *arena) {
    char *genes = candidates ? sk_arena_alloc(arena, count, own->gene_bytes) : NULL;
    for (size_t i = 0; genes && i < count; i++)
        candidates[i].genes = (uint32_t *)(genes + i * own->gene_bytes);
    return genes;
}

bool sk_confirmation_open(sk_confirmation *own, uint32_t period, sk_arena *arena) {
    const size_t count = (size_t)period * own->goals.objectives;
    own->period = period;
    own->candidates = SK_NEW(arena, sk_candidate, count);
    own->recent_size = SK_MIN(4 * own->at_once, MOST_RECENT);
    own->recent = SK_NEW(arena, sk_candidate, own->recent_size);
    own->tied_value = (double)NAN;
    for (uint32_t i = 0; i < own->goals.objectives; i++)
        own->records[i] = SK_WORST_SCORE;
    return give_genes(own, own->candidates, count, arena) &&
           give_genes(own, &own->asked, 1, arena) &&
           give_genes(own, own->recent, own->recent_size, arena) &&
           give_genes(own, own->suspects, SK_MOST_SUSPECTS, arena);
}

void sk_confirmation_restart(sk_confirmation *own, uint32_t generations) {
    own->start = generations;
    own->generations = SK_MAX(own->generations, generations);
    own->repeat = SK_NO_REPEAT;
    own->suspect_count = 0;
    for (size_t i = 0; i < (size_t)own->period * own->goals.objectives; i++)
        own->candidates[i].score = SK_WORST_SCORE;
}

static sk_candidate *candidates_of(const sk_confirmation *own, uint32_t generation) {
    return own->candidates + (size_t)(generation - own->start - 1) * own->goals.objectives;
}

static void copy(const sk_confirmation *own, sk_candidate *to, const sk_candidate *from) {
    uint32_t *genes = memcpy(to->genes, from->genes, own->gene_bytes);
    *to = *from;
    to->genes = genes;
}

void sk_confirmation_offer(sk_confirmation *own, uint32_t generation, const sk_candidate *answer) {
    double objectives[SK_MOST_OBJECTIVES];
    const double violation = sk_weigh_values(own->goals, answer->values, objectives);
    sk_candidate *best = candidates_of(own, generation);
    for (uint32_t i = 0; i < own->goals.objectives; i++, best++) {
        const sk_score score = {objectives[i], violation};
        if (answer->is_repeated ? !sk_is_better(best->score, score)
                                : sk_is_better(score, best->score)) {
            copy(own, best, answer);
            best->score = score;
        }
    }
}

/* A worker that reads another's file gives that one's answer, so two points get the same. */
static const sk_candidate *tied_with(const sk_confirmation *own, const sk_candidate *answer) {
    const size_t bytes = (own->goals.objectives + own->goals.constraints) * sizeof(double);
    for (uint64_t i = 0; i < SK_MIN(own->answers, own->recent_size); i++)
        if (memcmp(own->recent[i].values, answer->values, bytes) == 0 &&
            memcmp(own->recent[i].genes, answer->genes, own->gene_bytes) != 0)
            return &own->recent[i];
    return NULL;
}

/* The first answer is repeated in any case: all the other workers began while it was under way. */
void sk_confirmation_screen(sk_confirmation *own, const sk_candidate *answer) {
    if (own->is_off || own->at_once == 1)
        return;
    const bool may_suspect = own->suspect_count + 2 <= SK_MOST_SUSPECTS &&
                             own->ties < FIRST_TIES + own->answers / ANSWERS_FOR_A_TIE &&
                             *answer->values != own->tied_value;
    const sk_candidate *other = may_suspect ? tied_with(own, answer) : NULL;
    if (other) {
        own->ties++;
        own->tied_value = *answer->values;
        copy(own, &own->suspects[own->suspect_count++], other);
    }
    if (other || own->answers == 0)
        copy(own, &own->suspects[own->suspect_count++], answer);
    copy(own, &own->recent[own->answers++ % own->recent_size], answer);
}

static void ask(sk_confirmation *own, const sk_candidate *candidate, bool is_suspect) {
    copy(own, &own->asked, candidate);
    own->asks_suspect = is_suspect;
    own->repeat = SK_REPEAT_DUE;
    own->has_second = false;
    own->lone_repeats = 0;
}

void sk_confirmation_advance(sk_confirmation *own, uint32_t complete, bool is_idle) {
    if (own->is_off)
        own->generations = SK_MAX(own->generations, complete);
    else if (own->repeat == SK_NO_REPEAT && own->suspect_count > 0)
        ask(own, &own->suspects[--own->suspect_count], true);
    while (!own->is_off && own->repeat == SK_NO_REPEAT &&
           own->generations < SK_MIN(complete + is_idle, own->start + own->period)) {
        const sk_candidate *best = candidates_of(own, own->generations + 1);
        for (uint32_t i = 0; i < own->goals.objectives; i++)
            if (sk_is_better(best[i].score, own->records[i]) && !best[i].is_repeated) {
                ask(own, &best[i], false);
                return;
            }
        if (own->generations == complete)
            return;
        for (uint32_t i = 0; i < own->goals.objectives; i++)
            if (sk_is_better(best[i].score, own->records[i]))
                own->records[i] = best[i].score;
        own->generations++;
    }
}

/* Sums in another order, as by a simulator's threads, change the last digits. */
static bool agrees(sk_goals goals, const sk_verdict *verdict, const double *values) {
    bool is_close = verdict->outcome == SK_ANSWERED;
    for (uint32_t i = 0; is_close && i < goals.objectives + goals.constraints; i++)
        is_close = fabs(verdict->values[i] - values[i]) <= 1e-6 * fabs(values[i]);
    return is_close;
}

static sk_finding confirm(sk_confirmation *own) {
    for (size_t i = 0; i < (size_t)own->period * own->goals.objectives; i++)
        own->candidates[i].is_repeated |= own->candidates[i].number == own->asked.number;
    own->agreements++;
    return SK_CONFIRMED;
}

static sk_finding ask_again(sk_confirmation *own) {
    own->repeat = SK_REPEAT_DUE;
    return SK_UNDECIDED;
}

/* For two repeats that differ from the first answer. A worker whose repeats have all failed may
 * refuse any seed that it has seen. Only the best is reason to give up on that account. */
static sk_finding correct(sk_confirmation *own, const sk_verdict *earlier,
                          const sk_verdict *latest) {
    const bool both_fail = earlier->outcome != SK_ANSWERED && latest->outcome != SK_ANSWERED;
    if (both_fail && own->agreements == 0 && own->asks_suspect)
        return SK_UNDECIDED;
    const bool is_alike = earlier->outcome == SK_ANSWERED
                              ? agrees(own->goals, latest, earlier->values)
                              : both_fail && own->agreements > 0;
    own->is_off =
        !is_alike || ++own->corrections > MOST_UNMATCHED_CORRECTIONS + 4 * own->agreements;
    return own->is_off ? SK_UNREPEATABLE : SK_CORRECTED;
}

/* Noise with few distinct values can agree twice by chance, hence more repeats than two. A failure
 * may have any cause, so only a differing answer shows a disturbance. */
static sk_finding take_lone(sk_confirmation *own, const sk_verdict *verdict) {
    if (own->second.outcome != SK_ANSWERED && agrees(own->goals, verdict, own->asked.values))
        return confirm(own);
    if (own->lone_repeats++ == 0) {
        own->lone = *verdict;
        return ask_again(own);
    }
    if (own->lone.outcome != SK_ANSWERED && verdict->outcome == SK_ANSWERED)
        own->lone = *verdict;
    else if (own->lone.outcome != SK_ANSWERED ||
             (verdict->outcome == SK_ANSWERED && !agrees(own->goals, verdict, own->lone.values)))
        return correct(own, &own->lone, verdict);
    return own->lone_repeats < SK_LONE_REPEATS ? ask_again(own) : SK_DISTURBED;
}

sk_finding sk_confirmation_take(sk_confirmation *own, const sk_verdict *verdict) {
    const bool is_lone = sk_confirmation_is_lone(own);
    own->repeat = SK_NO_REPEAT;
    if (is_lone)
        return take_lone(own, verdict);
    if (agrees(own->goals, verdict, own->asked.values))
        return confirm(own);
    if (own->has_second)
        return correct(own, &own->second, verdict);
    own->has_second = true;
    own->second = *verdict;
    return ask_again(own);
}
