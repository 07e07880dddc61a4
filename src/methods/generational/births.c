/* Why a room is always vacant when one is needed. The vacant rooms number the spares, plus the
 * unborn children, less the parents that those need. A birth that is some parent's last leaves no
 * fewer. Any other takes one, and is chosen only while two are vacant. That is always so if each
 * parent is needed twice or more, for then the parents are no more than the children. */
#include "methods/generational/births.h"

#include <assert.h>

/* A parent's unborn children. */
typedef struct {
    uint32_t all, as_mother;
    uint32_t last; /* the xor of their numbers, and so the number of the last */
} family;

typedef struct {
    uint32_t *items, count;
} stack;

typedef struct {
    const sk_couple *couples;
    uint32_t size;
    family *families;
    uint32_t *born;
    stack vacant;
    stack ending;  /* parents that have come down to one child */
    stack fathers; /* those of them that are only its father */
    stack waiting; /* those of them whose child is also its mother's last */
    uint32_t next_tangled, next_surplus, next_unborn; /* no child before these is of the kind */
    sk_birth *births;
} planner;

static void push(stack *own, uint32_t item) { own->items[own->count++] = item; }

static uint32_t pop(stack *own) {
    assert(own->count > 0);
    return own->items[--own->count];
}

static void enter(family *own, uint32_t child) {
    own->all++;
    own->last ^= child;
}

static void leave(planner *own, uint32_t parent, uint32_t child, uint32_t room) {
    family *left = &own->families[parent];
    left->last ^= child;
    if (--left->all == 1)
        push(&own->ending, parent);
    else if (left->all == 0 && parent != room)
        push(&own->vacant, parent);
}

static void bear(planner *own, uint32_t child) {
    const sk_couple couple = own->couples[child];
    family *mother = &own->families[couple.mother];
    const uint32_t room = mother->all == 1 ? couple.mother : pop(&own->vacant);
    *own->births++ = (sk_birth){child, room};
    own->born[child] = true;
    mother->as_mother--;
    leave(own, couple.mother, child, room);
    if (couple.father != couple.mother)
        leave(own, couple.father, child, room);
}

/* To copy for such a child wastes nothing, since a sibling can still have the mother's room. */
static bool is_surplus(const planner *own, uint32_t child) {
    return !own->born[child] && own->families[own->couples[child].mother].as_mother > 1;
}

/* A surplus child that keeps another mother from giving her room to her own. */
static bool is_tangled(const planner *own, uint32_t child) {
    const sk_couple couple = own->couples[child];
    return is_surplus(own, child) && couple.father != couple.mother &&
           own->families[couple.father].as_mother > 0;
}

static bool is_unborn(const planner *own, uint32_t child) { return !own->born[child]; }

/* Moves `next` on to a child of a kind that children can leave, but not join. */
static bool find(const planner *own, bool (*kind)(const planner *, uint32_t), uint32_t *next) {
    while (*next < own->size && !kind(own, *next))
        ++*next;
    return *next < own->size;
}

/* First come the births that need no copy, then those that waste none, and then the rest. */
static uint32_t choose(planner *own) {
    while (own->ending.count > 0) {
        const uint32_t parent = pop(&own->ending);
        if (own->families[parent].as_mother)
            return own->families[parent].last;
        push(&own->fathers, parent);
    }
    if (own->vacant.count > 1 && find(own, is_tangled, &own->next_tangled))
        return own->next_tangled;
    while (own->fathers.count > 0) {
        const uint32_t parent = pop(&own->fathers);
        const family *left = &own->families[parent];
        if (left->all > 0 && is_surplus(own, left->last))
            return left->last;
        push(&own->waiting, parent);
    }
    if (own->vacant.count > 1 && find(own, is_surplus, &own->next_surplus))
        return own->next_surplus;
    while (own->waiting.count > 0) {
        const family *left = &own->families[pop(&own->waiting)];
        if (left->all > 0)
            return left->last;
    }
    find(own, is_unborn, &own->next_unborn);
    return own->next_unborn;
}

enum { FAMILY_WORDS = sizeof(family) / sizeof(uint32_t) };

size_t sk_births_scratch(uint32_t size) {
    return (FAMILY_WORDS + 5) * (size_t)size + SK_SPARE_ROOMS;
}

void sk_plan_births(const sk_couple *couples, uint32_t size, uint32_t *scratch, sk_birth *births,
                    uint32_t vacant[SK_SPARE_ROOMS]) {
    planner own = {couples, size, (family *)scratch, scratch + FAMILY_WORDS * (size_t)size,
                   .births = births};
    own.ending.items = own.born + size;
    own.fathers.items = own.ending.items + size;
    own.waiting.items = own.fathers.items + size;
    own.vacant.items = own.waiting.items + size;
    memset(own.families, 0, size * sizeof *own.families);
    memset(own.born, 0, size * sizeof *own.born);
    for (uint32_t child = 0; child < size; child++) {
        const sk_couple couple = couples[child];
        own.families[couple.mother].as_mother++;
        enter(&own.families[couple.mother], child);
        if (couple.father != couple.mother)
            enter(&own.families[couple.father], child);
    }
    for (uint32_t room = 0; room < size + SK_SPARE_ROOMS; room++) {
        const uint32_t children = room < size ? own.families[room].all : 0;
        if (children < 2)
            push(children ? &own.ending : &own.vacant, room);
    }
    for (uint32_t i = 0; i < size; i++)
        bear(&own, choose(&own));
    memcpy(vacant, own.vacant.items, SK_SPARE_ROOMS * sizeof *vacant);
}
