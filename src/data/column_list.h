/* The columns that a key of a job names. */
#ifndef SK_DATA_COLUMN_LIST_H
#define SK_DATA_COLUMN_LIST_H

#include "data/schema.h"
#include "data/table.h"

typedef struct {
    uint32_t count, places[SK_MAX_TARGETS];
} sk_column_list;

/* Adds to an empty list one name or number, a list of them, or several with commas between them. */
sk_status sk_table_find_all(sk_table *table, const sk_node *node, sk_column_list *list,
                            sk_error *err);

#endif
