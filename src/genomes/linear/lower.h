/* Register programs to register code, without the instructions that the output cannot depend on. */
#ifndef SK_GENOMES_LINEAR_LOWER_H
#define SK_GENOMES_LINEAR_LOWER_H

#include "eval/register/register.h"
#include "genomes/linear/genes.h"

/* What liveness needs to know of an instruction. Sets have a bit for each register. */
typedef struct {
    uint64_t reads;
    uint8_t target;
    uint8_t parent_target; /* the target of the parent's instruction here, if `differs` */
    bool differs, live;
} sk_linear_use;

/* `parent` is NULL, or as long as the program. */
SK_INLINE void sk_linear_find_uses(const sk_linear_rules *rules, const uint32_t *words,
                                   const uint32_t *parent, sk_linear_use *uses, sk_team team) {
    SK_TEAM_FOR (at, team, words[0]) {
        const sk_step step = sk_linear_step(rules, sk_linear_genes(words)[at]);
        const sk_step old = parent ? sk_linear_step(rules, sk_linear_genes(parent)[at]) : step;
        sk_linear_use use = {0, (uint8_t)sk_step_target(step), (uint8_t)sk_step_target(old),
                             !sk_steps_equal(step, old), false};
        SK_UNROLLED for (uint32_t i = 0; i < SK_STEP_OPERANDS; i++) {
            if (sk_step_kind(step, i) == SK_IN_REGISTER)
                use.reads |= (uint64_t)1 << step.operands[i];
        }
        uses[at] = use;
    }
    sk_team_sync(team);
}

/* Marks the instructions that count in any iteration, from the last iteration back. Says whether
 * the parent differs only in instructions whose results go unread. */
SK_INLINE bool sk_linear_find_live(sk_linear_use *uses, uint32_t length, uint32_t iterations) {
    uint64_t at_end = 1, matters = 0;
    for (uint64_t known = 0; known != at_end && iterations-- > 0;) {
        uint64_t wanted = known = at_end;
        SK_UNROLLED_BY(4)
        for (uint32_t at = length; at-- > 0;) {
            const sk_linear_use use = uses[at];
            const bool live = wanted >> use.target & 1;
            matters |= use.differs & (live | wanted >> use.parent_target);
            wanted = live ? (wanted & ~((uint64_t)1 << use.target)) | use.reads : wanted;
            uses[at].live = live;
        }
        at_end |= wanted;
    }
    return !matters;
}

/* Writes the live instructions, if `steps` is not NULL, and counts them. A program with none gets a
 * step that gives zero. */
SK_INLINE uint32_t sk_linear_emit(const sk_linear_rules *rules, const uint32_t *words,
                                  const sk_linear_use *uses, sk_step *steps, sk_team team) {
    uint32_t count = 0;
    SK_TEAM_ROUNDS (at, team, words[0]) {
        const bool live = at < words[0] && uses[at].live;
        const uint32_t living = sk_team_vote(team, live);
        if (live && steps)
            steps[count + sk_team_count(team, sk_team_so_far(team, living)) - 1] =
                sk_linear_step(rules, sk_linear_genes(words)[at]);
        count += sk_team_count(team, living);
    }
    if (count == 0 && steps && team.lane == 0)
        steps[0] = sk_step_make(SK_STEP_COPY, 0, SK_NO_OPERAND, sk_socket_of(SK_IN_STEP, 0),
                                SK_NO_OPERAND);
    return SK_MAX(count, 1);
}

/* Needs an sk_linear_use of scratch for each instruction. */
SK_INLINE void sk_linear_lower_item(const sk_linear_args *args, uint32_t item, sk_team team) {
    const sk_linear_rules *rules = &args->rules;
    const sk_offspring *offspring = &args->offspring;
    const uint32_t index = sk_batch_index(&offspring->batch, item);
    const uint32_t *words = sk_pool_genes(&offspring->pool, index);
    const uint32_t mother = offspring->parents ? offspring->parents[2 * (size_t)item] : 0;
    const uint32_t *parent = offspring->parents ? sk_pool_genes(&offspring->before, mother) : NULL;
    parent = parent && parent[0] == words[0] ? parent : NULL;
    sk_linear_use *uses = (sk_linear_use *)team.scratch;
    sk_linear_find_uses(rules, words, parent, uses, team);
    const bool alike = team.lane == 0 && sk_linear_find_live(uses, words[0], rules->iterations);
    sk_team_sync(team);
    const bool inherits = sk_team_vote(team, alike && parent);
    sk_step *code = (sk_step *)sk_program_code(&offspring->programs, item);
    const sk_step header = {sk_linear_emit(rules, words, uses, inherits ? NULL : code + 1, team),
                            {0, 0, 0}};
    if (team.lane > 0)
        return;
    code[0] = header;
    offspring->pool.sizes[index] = header.head;
    offspring->programs.work[item] =
        (uint64_t)header.head * rules->iterations * offspring->cases.rows;
    if (inherits)
        sk_offspring_inherit(offspring, item, mother);
}

#endif
