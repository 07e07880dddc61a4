/* Where cases are sampled and can all be checked, a fitness of 0 means that a program is right on
 * every one. An item of both kernels is a member. */
#ifndef SK_EVALUATORS_INTERPRETER_PROOF_H
#define SK_EVALUATORS_INTERPRETER_PROOF_H

#include "base/batch.h"
#include "base/kernel.h"
#include "eval/sampler.h"

typedef struct {
    uint32_t items;
    sk_batch batch;
    double *fitness;  /* a pool's */
    uint64_t *work;   /* 0 for the copy of a program that was proved right before */
    uint32_t sampled; /* cases */
    uint64_t cases;
    double unproved;  /* the fitness of one that has only passed its sample */
    uint32_t *claims; /* see sk_claims */
} sk_proof_args;

/* Claims one of the programs that passed, unless the deme has one that is proved. It is the last,
 * and so a new child: the first would be the same elite time and again. */
SK_INLINE void sk_claim_item(const sk_proof_args *args, uint32_t item, sk_team team) {
    const uint32_t size = args->batch.size, first = item * size;
    double *fitness = args->fitness + sk_batch_index(&args->batch, first);
    uint32_t claim = SK_NO_PROGRAM, proved = 0;
    SK_TEAM_ROUNDS (slot, team, size) {
        const bool right = slot < size && fitness[slot] == 0,
                   passed = right && args->work[first + slot] != 0;
        const uint32_t passing = sk_team_vote(team, passed);
        proved |= sk_team_vote(team, right && !passed);
        if (passing)
            claim = first + slot - team.lane + sk_team_last(team, passing);
        if (passed)
            fitness[slot] = args->unproved;
    }
    if (team.lane == 0)
        args->claims[item] = proved ? SK_NO_PROGRAM : claim;
}

/* After the check. Only one that is passed counts as work: how far another got depends on timing.
 */
SK_INLINE void sk_uphold_item(const sk_proof_args *args, uint32_t item, sk_team team) {
    (void)team;
    const uint32_t claim = args->claims[item];
    if (claim == SK_NO_PROGRAM)
        return;
    args->fitness[sk_batch_index(&args->batch, claim)] = 0;
    args->work[claim] += args->work[claim] / args->sampled * args->cases;
}

#endif
