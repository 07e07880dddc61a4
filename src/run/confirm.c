#include "run/confirm.h"

#include <string.h>

/* Answers of a few distinct values can agree by chance, and so be corrected without end. */
enum { MOST_UNMATCHED_CORRECTIONS = 8 };

bool sk_confirmation_open(sk_confirmation *own, uint32_t period, sk_arena *arena) {
    const size_t count = (size_t)period * own->goals.objectives;
    own->period = period;
    own->candidates = SK_NEW(arena, sk_candidate, count);
    char *genes = sk_arena_alloc(arena, count + 1, own->gene_bytes);
    if (!own->candidates || !genes)
        return false;
    for (size_t i = 0; i <= count; i++)
        (i < count ? &own->candidates[i] : &own->asked)->genes =
            (uint32_t *)(genes + i * own->gene_bytes);
    for (uint32_t i = 0; i < own->goals.objectives; i++)
        own->records[i] = HUGE_VAL;
    return true;
}

void sk_confirmation_restart(sk_confirmation *own, uint32_t generations) {
    own->start = generations;
    own->generations = SK_MAX(own->generations, generations);
    own->repeat = SK_NO_REPEAT;
    for (size_t i = 0; i < (size_t)own->period * own->goals.objectives; i++)
        own->candidates[i].objective = HUGE_VAL;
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
    sk_weigh_values(own->goals, answer->values, objectives);
    sk_candidate *best = candidates_of(own, generation);
    for (uint32_t i = 0; i < own->goals.objectives; i++, best++)
        if (objectives[i] < best->objective ||
            (objectives[i] == best->objective && answer->is_repeated)) {
            copy(own, best, answer);
            best->objective = objectives[i];
        }
}

void sk_confirmation_advance(sk_confirmation *own, uint32_t complete, bool is_idle) {
    if (own->is_off)
        own->generations = SK_MAX(own->generations, complete);
    while (!own->is_off && own->repeat == SK_NO_REPEAT &&
           own->generations < SK_MIN(complete + is_idle, own->start + own->period)) {
        const sk_candidate *best = candidates_of(own, own->generations + 1);
        for (uint32_t i = 0; i < own->goals.objectives; i++)
            if (best[i].objective < own->records[i] && !best[i].is_repeated) {
                copy(own, &own->asked, &best[i]);
                own->repeat = SK_REPEAT_DUE;
                own->has_second = false;
                return;
            }
        if (own->generations == complete)
            return;
        for (uint32_t i = 0; i < own->goals.objectives; i++)
            own->records[i] = SK_MIN(own->records[i], best[i].objective);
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

/* A worker whose repeats have all failed may refuse any seed that it has seen. */
static bool agrees_with_second(const sk_confirmation *own, const sk_verdict *verdict) {
    return own->second.outcome == SK_ANSWERED
               ? agrees(own->goals, verdict, own->second.values)
               : verdict->outcome != SK_ANSWERED && own->agreements > 0;
}

sk_finding sk_confirmation_take(sk_confirmation *own, const sk_verdict *verdict) {
    own->repeat = SK_NO_REPEAT;
    if (agrees(own->goals, verdict, own->asked.values)) {
        for (size_t i = 0; i < (size_t)own->period * own->goals.objectives; i++)
            own->candidates[i].is_repeated |= own->candidates[i].number == own->asked.number;
        own->agreements++;
        return SK_CONFIRMED;
    }
    if (!own->has_second) {
        own->has_second = true;
        own->second = *verdict;
        own->repeat = SK_REPEAT_DUE;
        return SK_UNDECIDED;
    }
    own->is_off = !agrees_with_second(own, verdict) ||
                  ++own->corrections > MOST_UNMATCHED_CORRECTIONS + 4 * own->agreements;
    return own->is_off ? SK_UNREPEATABLE : SK_CORRECTED;
}
