/* The order in which a deme's children can take their parents' place, with few copies (after
 * Lewis).
 *
 * A row holds the genes of one individual. Parent i is in row i, and the spare rows follow. A
 * child is its mother, altered: where she lies if no other child still needs her, and otherwise
 * as a copy in a vacant row. So there is at least one copy for each parent that is no mother. */
#ifndef SK_METHODS_GENERATIONAL_BIRTHS_H
#define SK_METHODS_GENERATIONAL_BIRTHS_H

#include "base/portable.h"

/* Two are enough for any couples, but with so few, copies are wasted to clear rows. */
enum { SK_SPARE_ROWS = 8 };

/* A child that takes nothing from a second parent has its mother as its father. */
typedef struct {
    uint32_t mother, father;
} sk_couple;

/* Unless the row is the mother's, she is first copied to it. */
typedef struct {
    uint32_t child, row;
} sk_birth;

/* The words of scratch that planning needs. */
size_t sk_births_scratch(uint32_t size);

/* Lists a birth for each of the `size` couples, in an order in which each finds its parents intact,
 * and gives the rows that are vacant after the last. It takes linear time. */
void sk_plan_births(const sk_couple *couples, uint32_t size, uint32_t *scratch, sk_birth *births,
                    uint32_t vacant[SK_SPARE_ROWS]);

#endif
