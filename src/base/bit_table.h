/* A truth table as columns of bits, with 64 cases in each word. */
#ifndef SK_BASE_BIT_TABLE_H
#define SK_BASE_BIT_TABLE_H

#include "base/portable.h"

/* The columns are the inputs, false and true; each output's wanted values; and for each output, the
 * cases that count. Padding counts for none. */
typedef struct {
    const uint64_t *columns;
    uint32_t inputs, outputs, words;
} sk_bit_table;

/* A circuit's signals are numbered as the sources of CGP are: the inputs, false and true, and then
 * the gates. */
SK_INLINE uint32_t sk_first_gate(const sk_bit_table *table) { return table->inputs + 2; }

SK_INLINE uint32_t sk_wanted_column(const sk_bit_table *table, uint32_t output) {
    return sk_first_gate(table) + output;
}

SK_INLINE uint32_t sk_counted_column(const sk_bit_table *table, uint32_t output) {
    return sk_wanted_column(table, table->outputs + output);
}

SK_INLINE const uint64_t *sk_bit_column(const sk_bit_table *table, uint32_t column) {
    return table->columns + (size_t)column * table->words;
}

SK_INLINE uint32_t sk_bit_column_count(const sk_bit_table *table) {
    return sk_counted_column(table, table->outputs);
}

#endif
