#include "eval/compile/groups.h"

#include <stdlib.h>

/* A sketch is a hash for comparing programs. Each step flips one of its bits, so the sketches of
 * similar programs differ in few. */
enum { SKETCH_BITS = 10, SKETCH_WORDS = (1 << SKETCH_BITS) / 64 };

typedef struct {
    sk_straight program;
    uint32_t item, distance;
    uint64_t sketch[SKETCH_WORDS];
} candidate;

typedef struct {
    const sk_grouping *how;
    candidate **waiting;
    uint32_t count;
    sk_merged drafts[2];
} sorter;

static void sketch(candidate *self) {
    for (uint32_t i = 0; i < self->program.count; i++) {
        const sk_step step = self->program.steps[i];
        uint64_t hash = step.head;
        for (uint32_t j = 0; j < SK_STEP_OPERANDS; j++)
            hash = (hash + step.operands[j] + (hash >> 29)) * 0x9E3779B97F4A7C15u;
        hash >>= 64 - SKETCH_BITS;
        self->sketch[hash / 64] ^= (uint64_t)1 << hash % 64;
    }
}

static int by_distance(const void *first, const void *second) {
    const candidate *a = *(candidate *const *)first, *b = *(candidate *const *)second;
    if (a->distance != b->distance)
        return a->distance < b->distance ? -1 : 1;
    return (a->item > b->item) - (a->item < b->item);
}

/* Sorts the programs that have no group yet by their similarity to the first of them. */
static void sort_by_similarity(sorter *self) {
    for (uint32_t i = 1; i < self->count; i++) {
        candidate *other = self->waiting[i];
        other->distance = 0;
        for (uint32_t word = 0; word < SKETCH_WORDS; word++)
            other->distance += (uint32_t)__builtin_popcountll(other->sketch[word] ^
                                                              self->waiting[0]->sketch[word]);
    }
    qsort(self->waiting + 1, self->count - 1, sizeof(candidate *), by_distance);
}

/* Whether to add a member. It saves compiling the steps that it shares, but all members must skip
 * the steps that it does not. */
static bool is_worth_it(const sk_grouping *how, const sk_merged *before, const sk_merged *after,
                        uint32_t own_steps) {
    const double added = after->count - before->count;
    return own_steps - added + SK_KERNEL_STEPS >=
           how->run_cost * (added * before->members + (after->count - own_steps));
}

/* Makes a group from the first of the sorted programs, taking as many as pay, up to an even share.
 * Gives their merged steps. */
static sk_merged *gather(sorter *self, sk_group *group) {
    sk_merged *merged = &self->drafts[0], *trial = &self->drafts[1];
    const uint32_t groups = SK_DIVIDE_UP(self->count, self->how->most);
    merged->count = merged->members = 0;
    while (merged->members < SK_DIVIDE_UP(self->count, groups)) {
        const candidate *next = self->waiting[merged->members];
        sk_align(merged, next->program, trial);
        if (!is_worth_it(self->how, merged, trial, next->program.count))
            break;
        group->items[merged->members] = next->item;
        group->own_steps += next->program.count;
        sk_merged *const spare = merged;
        merged = trial;
        trial = spare;
    }
    self->waiting += merged->members;
    self->count -= merged->members;
    return merged;
}

static bool keep(sk_merged *to, sk_merged *draft, bool iterated, sk_arena *arena) {
    uint32_t *wanted = malloc(2 * sizeof *wanted * sk_merged_registers(draft));
    if (!wanted)
        return false;
    sk_merged_tidy(draft, iterated, wanted);
    free(wanted);
    *to = (sk_merged){SK_NEW(arena, sk_step, draft->count), SK_NEW(arena, uint32_t, draft->count),
                      draft->count, draft->members};
    if (!to->steps || !to->users)
        return false;
    memcpy(to->steps, draft->steps, draft->count * sizeof *to->steps);
    memcpy(to->users, draft->users, draft->count * sizeof *to->users);
    return true;
}

static bool open_sorter(sorter *self, uint32_t first, uint32_t count, sk_arena *arena) {
    const sk_programs *programs = &self->how->programs;
    candidate *candidates = SK_NEW(arena, candidate, count);
    sk_step *room = SK_NEW(arena, sk_step, sk_most_steps(programs));
    self->waiting = SK_NEW(arena, candidate *, count);
    if (!candidates || !room || !self->waiting)
        return false;
    size_t longest = 0;
    for (uint32_t item = first; item < first + count; item++) {
        const sk_instruction *code = sk_program_code(programs, item);
        if (code->head == 0)
            continue;
        const uint32_t length = self->how->form->straighten(programs, code, room);
        sk_step *steps = SK_NEW(arena, sk_step, length);
        if (!steps)
            return false;
        *candidates =
            (candidate){{memcpy(steps, room, length * sizeof *room), length}, .item = item};
        sketch(candidates);
        self->waiting[self->count++] = candidates++;
        longest = SK_MAX(longest, length);
    }
    for (sk_merged *draft = self->drafts; draft < self->drafts + 2; draft++) {
        draft->steps = SK_NEW(arena, sk_step, longest * self->how->most);
        draft->users = SK_NEW(arena, uint32_t, longest * self->how->most);
        if (!draft->steps || !draft->users)
            return false;
    }
    return true;
}

bool sk_group_programs(const sk_grouping *how, uint32_t first, uint32_t count, sk_arena *arena,
                       sk_group **list) {
    sk_arena scratch = {0};
    sorter self = {.how = how};
    bool well = open_sorter(&self, first, count, &scratch);
    while (well && self.count > 0) {
        sk_group *group = SK_NEW(arena, sk_group, 1);
        if (how->most > 1)
            sort_by_similarity(&self);
        well = group &&
               keep(&group->merged, gather(&self, group), how->programs.iterations > 1, arena);
        if (well) {
            group->next = *list;
            *list = group;
        }
    }
    sk_arena_free(&scratch);
    return well;
}

sk_group *sk_group_part(const sk_group *whole, uint32_t first, uint32_t count, bool iterated,
                        sk_arena *arena) {
    SK_SCOPED(sk_arena) scratch = {0};
    const sk_merged *all = &whole->merged;
    sk_merged draft = {SK_NEW(&scratch, sk_step, all->count),
                       SK_NEW(&scratch, uint32_t, all->count), all->count, count};
    sk_group *part = SK_NEW(arena, sk_group, 1);
    if (!part || !draft.steps || !draft.users)
        return NULL;
    for (uint32_t at = 0; at < all->count; at++) {
        draft.steps[at] = all->steps[at];
        draft.users[at] = all->users[at] >> first & sk_merged_everyone(&draft);
    }
    memcpy(part->items, whole->items + first, count * sizeof *part->items);
    return keep(&part->merged, &draft, iterated, arena) ? part : NULL;
}
