#include "eval/compile/groups.h"

#include <stdlib.h>

/* Each step of a program flips one bit of its sketch, so like programs differ in few. */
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
    uint32_t planned; /* groups that those are to be shared among, where that is more than needed */
    sk_merged drafts[2];
} sorter;

static void sketch(candidate *own) {
    for (uint32_t i = 0; i < own->program.count; i++) {
        const sk_step step = own->program.steps[i];
        uint64_t hash = step.head;
        for (uint32_t j = 0; j < SK_STEP_OPERANDS; j++)
            hash = (hash + step.operands[j] + (hash >> 29)) * 0x9E3779B97F4A7C15u;
        hash >>= 64 - SKETCH_BITS;
        own->sketch[hash / 64] ^= (uint64_t)1 << hash % 64;
    }
}

static int by_distance(const void *first, const void *second) {
    const candidate *a = *(candidate *const *)first, *b = *(candidate *const *)second;
    if (a->distance != b->distance)
        return a->distance < b->distance ? -1 : 1;
    return (a->item > b->item) - (a->item < b->item);
}

/* Puts those that wait in order of their likeness to the first. */
static void line_up(sorter *own) {
    for (uint32_t i = 1; i < own->count; i++) {
        candidate *other = own->waiting[i];
        other->distance = 0;
        for (uint32_t word = 0; word < SKETCH_WORDS; word++)
            other->distance +=
                (uint32_t)__builtin_popcountll(other->sketch[word] ^ own->waiting[0]->sketch[word]);
    }
    qsort(own->waiting + 1, own->count - 1, sizeof(candidate *), by_distance);
}

/* A member saves compiling what it shares, and everyone pays to pass over what it does not. */
static bool is_worth_it(const sk_grouping *how, const sk_merged *before, const sk_merged *after,
                        uint32_t own_steps) {
    const double added = after->count - before->count;
    return own_steps - added + SK_KERNEL_STEPS >=
           how->run_cost * (added * before->members + (after->count - own_steps));
}

/* Takes as many from the head of the line as pay, up to an even share, and gives their draft. */
static sk_merged *gather(sorter *own, sk_group *group) {
    sk_merged *merged = &own->drafts[0], *trial = &own->drafts[1];
    const uint32_t groups = SK_MAX(SK_DIVIDE_UP(own->count, own->how->most), own->planned);
    own->planned = groups - 1;
    merged->count = merged->members = 0;
    while (merged->members < SK_DIVIDE_UP(own->count, groups)) {
        const candidate *next = own->waiting[merged->members];
        sk_align(merged, next->program, trial);
        if (!is_worth_it(own->how, merged, trial, next->program.count))
            break;
        group->items[merged->members] = next->item;
        group->own_steps += next->program.count;
        sk_merged *const spare = merged;
        merged = trial;
        trial = spare;
    }
    own->waiting += merged->members;
    own->count -= merged->members;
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

static bool open_sorter(sorter *own, uint32_t first, uint32_t count, sk_arena *arena) {
    const sk_programs *programs = &own->how->programs;
    candidate *candidates = SK_NEW(arena, candidate, count);
    sk_step *room = SK_NEW(arena, sk_step, sk_most_steps(programs));
    own->waiting = SK_NEW(arena, candidate *, count);
    if (!candidates || !room || !own->waiting)
        return false;
    size_t longest = 0;
    for (uint32_t item = first; item < first + count; item++) {
        const sk_instruction *code = sk_program_code(programs, item);
        if (code->head == 0)
            continue;
        const uint32_t length = own->how->form->straighten(programs, code, room);
        sk_step *steps = SK_NEW(arena, sk_step, length);
        if (!steps)
            return false;
        *candidates =
            (candidate){{memcpy(steps, room, length * sizeof *room), length}, .item = item};
        sketch(candidates);
        own->waiting[own->count++] = candidates++;
        longest = SK_MAX(longest, length);
    }
    for (sk_merged *draft = own->drafts; draft < own->drafts + 2; draft++) {
        draft->steps = SK_NEW(arena, sk_step, longest * own->how->most);
        draft->users = SK_NEW(arena, uint32_t, longest * own->how->most);
        if (!draft->steps || !draft->users)
            return false;
    }
    return true;
}

bool sk_group_programs(const sk_grouping *how, uint32_t first, uint32_t count, uint32_t extra,
                       sk_arena *arena, sk_group **list) {
    sk_arena scratch = {0};
    sorter own = {.how = how};
    bool well = open_sorter(&own, first, count, &scratch);
    own.planned = SK_DIVIDE_UP(own.count, how->most) + extra;
    while (well && own.count > 0) {
        sk_group *group = SK_NEW(arena, sk_group, 1);
        if (how->most > 1)
            line_up(&own);
        well =
            group && keep(&group->merged, gather(&own, group), how->programs.iterations > 1, arena);
        if (well) {
            group->next = *list;
            *list = group;
        }
    }
    sk_arena_free(&scratch);
    return well;
}
