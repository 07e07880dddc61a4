/* Sorts programs into groups of similar ones, and merges each group. */
#ifndef SK_EVAL_COMPILE_GROUPS_H
#define SK_EVAL_COMPILE_GROUPS_H

#include "base/arena.h"
#include "eval/compile/align.h"
#include "eval/form.h"

/* What a kernel costs to compile besides its steps, counted as steps. */
enum { SK_KERNEL_STEPS = 40 };

typedef struct sk_group {
    struct sk_group *next;
    sk_merged merged;
    uint32_t items[SK_MOST_MERGED]; /* each member's place among the programs */
    uint32_t own_steps;             /* of all members, before they were merged */
} sk_group;

typedef struct {
    const sk_form *form;
    sk_programs programs; /* in host memory */
    uint32_t most;        /* members in a group */
    /* The time to run a step on all rows in all iterations, over the time to compile it. */
    double run_cost;
} sk_grouping;

/* Groups those of `count` programs from `first` that are to be run, and adds the groups, in the
 * arena, to `list`. The time grows as the square of
 * the count. It fails only if memory runs out. */
bool sk_group_programs(const sk_grouping *how, uint32_t first, uint32_t count, sk_arena *arena,
                       sk_group **list);

/* Gives a group of `count` of another's members from `first`, with only the steps that they need,
 * and with no `own_steps`. NULL if memory runs out. */
sk_group *sk_group_part(const sk_group *whole, uint32_t first, uint32_t count, bool iterated,
                        sk_arena *arena);

#endif
