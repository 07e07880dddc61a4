/* From a user's table to trajectories, for fitting and for predicting alike. */
#ifndef SK_PROBLEMS_DYNAMICS_TABLE_H
#define SK_PROBLEMS_DYNAMICS_TABLE_H

#include "data/table.h"
#include "problems/dynamics/trajectories.h"

enum { SK_MOST_OBSERVED_ROWS = 200000 };

/* Where things are in a table. `groups` may be SK_NOWHERE, and the time may also be an input. */
typedef struct {
    uint32_t time, groups;
    uint32_t states, variables, places[SK_MOST_VARIABLES];
} sk_trajectory_columns;

typedef struct {
    /* In the order of their labels. The states may be missing anywhere; an input's gaps are filled.
     */
    sk_trajectories trajectories;
    const char **labels; /* of each; one "" if there are no groups */
    uint32_t *origins;   /* each row's place among the table's, from 0 */
    uint32_t table_rows; /* with those that have no time or no group, and so are left out */
    bool has_dates;      /* the times are the days since the earliest of those */
} sk_trajectory_table;

/* Reads at most `most_rows` rows, into the arena. Rows at one time stay in the table's order. */
sk_status sk_trajectory_table_read(sk_table *table, const sk_trajectory_columns *columns,
                                   uint32_t most_rows, sk_arena *arena, sk_trajectory_table *out,
                                   sk_error *err);

/* For a message: " in group 'a'", or nothing if there are no groups. */
typedef struct {
    char text[64];
} sk_group_label;

sk_group_label sk_label_group(const sk_trajectory_table *self, uint32_t trajectory);

#endif
