/* Why a row is always vacant when one is needed. The vacant rows number the spares, plus the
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

static void push(stack *self, uint32_t item) { self->items[self->count++] = item; }

static uint32_t pop(stack *self) {
    assert(self->count > 0);
    return self->items[--self->count];
}

static void enter(family *self, uint32_t child) {
    self->all++;
    self->last ^= child;
}

static void leave(planner *self, uint32_t parent, uint32_t child, uint32_t row) {
    family *left = &self->families[parent];
    left->last ^= child;
    if (--left->all == 1)
        push(&self->ending, parent);
    else if (left->all == 0 && parent != row)
        push(&self->vacant, parent);
}

static void bear(planner *self, uint32_t child) {
    const sk_couple couple = self->couples[child];
    family *mother = &self->families[couple.mother];
    const uint32_t row = mother->all == 1 ? couple.mother : pop(&self->vacant);
    *self->births++ = (sk_birth){child, row};
    self->born[child] = true;
    mother->as_mother--;
    leave(self, couple.mother, child, row);
    if (couple.father != couple.mother)
        leave(self, couple.father, child, row);
}

/* To copy for such a child wastes nothing, since a sibling can still have the mother's row. */
static bool is_surplus(const planner *self, uint32_t child) {
    return !self->born[child] && self->families[self->couples[child].mother].as_mother > 1;
}

/* A surplus child that keeps another mother from giving her row to her own. */
static bool is_tangled(const planner *self, uint32_t child) {
    const sk_couple couple = self->couples[child];
    return is_surplus(self, child) && couple.father != couple.mother &&
           self->families[couple.father].as_mother > 0;
}

static bool is_unborn(const planner *self, uint32_t child) { return !self->born[child]; }

/* Moves `next` on to a child of a kind that children can leave, but not join. */
static bool find(const planner *self, bool (*kind)(const planner *, uint32_t), uint32_t *next) {
    while (*next < self->size && !kind(self, *next))
        ++*next;
    return *next < self->size;
}

/* First come the births that need no copy, then those that waste none, and then the rest. */
static uint32_t choose(planner *self) {
    while (self->ending.count > 0) {
        const uint32_t parent = pop(&self->ending);
        if (self->families[parent].as_mother)
            return self->families[parent].last;
        push(&self->fathers, parent);
    }
    if (self->vacant.count > 1 && find(self, is_tangled, &self->next_tangled))
        return self->next_tangled;
    while (self->fathers.count > 0) {
        const uint32_t parent = pop(&self->fathers);
        const family *left = &self->families[parent];
        if (left->all > 0 && is_surplus(self, left->last))
            return left->last;
        push(&self->waiting, parent);
    }
    if (self->vacant.count > 1 && find(self, is_surplus, &self->next_surplus))
        return self->next_surplus;
    while (self->waiting.count > 0) {
        const family *left = &self->families[pop(&self->waiting)];
        if (left->all > 0)
            return left->last;
    }
    find(self, is_unborn, &self->next_unborn);
    return self->next_unborn;
}

enum { FAMILY_WORDS = sizeof(family) / sizeof(uint32_t) };

size_t sk_births_scratch(uint32_t size) {
    return (FAMILY_WORDS + 5) * (size_t)size + SK_SPARE_ROWS;
}

void sk_plan_births(const sk_couple *couples, uint32_t size, uint32_t *scratch, sk_birth *births,
                    uint32_t vacant[SK_SPARE_ROWS]) {
    planner self = {couples, size, (family *)scratch, scratch + FAMILY_WORDS * (size_t)size,
                    .births = births};
    self.ending.items = self.born + size;
    self.fathers.items = self.ending.items + size;
    self.waiting.items = self.fathers.items + size;
    self.vacant.items = self.waiting.items + size;
    memset(self.families, 0, size * sizeof *self.families);
    memset(self.born, 0, size * sizeof *self.born);
    for (uint32_t child = 0; child < size; child++) {
        const sk_couple couple = couples[child];
        self.families[couple.mother].as_mother++;
        enter(&self.families[couple.mother], child);
        if (couple.father != couple.mother)
            enter(&self.families[couple.father], child);
    }
    for (uint32_t row = 0; row < size + SK_SPARE_ROWS; row++) {
        const uint32_t children = row < size ? self.families[row].all : 0;
        if (children < 2)
            push(children ? &self.ending : &self.vacant, row);
    }
    for (uint32_t i = 0; i < size; i++)
        bear(&self, choose(&self));
    memcpy(vacant, self.vacant.items, SK_SPARE_ROWS * sizeof *vacant);
}
