/* Where the trajectories of a job come from, and the arrays that hold them on every rank. */
#ifndef SK_PROBLEMS_DYNAMICS_SOURCE_H
#define SK_PROBLEMS_DYNAMICS_SOURCE_H

#include "data/schema.h"
#include "problems/dynamics/table.h"

/* What a job says about its table. A node is NULL where it lacks that key. */
typedef struct {
    const sk_node *section;
    sk_node *data, *time, *target, *inputs, *groups, *ignore;
    sk_format format;
    bool keep_extremes;
} sk_dynamics_source;

/* Gives each column of the table its role, in words, and finds those that are used. It surveys the
 * table, whose arena gets the words. */
sk_status sk_choose_dynamics_roles(const sk_dynamics_source *source, sk_table *table,
                                   sk_trajectory_columns *columns, const char ***roles,
                                   sk_error *err);

/* Reads and checks the trajectories, and adds them and their schema to the arrays. Unless
 * `description` is NULL, it gets how the table was read, for a person. */
sk_status sk_dynamics_load(const sk_dynamics_source *source, sk_arena *arena, sk_arrays *arrays,
                           sk_text *description, const sk_listener *listener, sk_error *err);

/* From the arrays that were added, which the result points into. */
sk_trajectories sk_dynamics_unpack(const sk_arrays *arrays, const sk_schema *schema);

/* The name of the groups' column and then their labels, each ended by a zero byte. It is there only
 * if there are groups. */
#define SK_TRAJECTORY_GROUPS "trajectory_groups"

/* One number: how many wild values were left out. */
#define SK_TRAJECTORY_OUTLIERS "trajectory_outliers"

#endif
