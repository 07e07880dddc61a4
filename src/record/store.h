/* An HDF5 file, by paths. Groups are made as needed. The first failure sticks: later calls do
 * nothing, and closing reports it. */
#ifndef SK_RECORD_STORE_H
#define SK_RECORD_STORE_H

#include "base/values.h"

typedef struct {
    int64_t file;
    bool failed;
    int cause; /* errno at the first failure */
} sk_store;

/* Leaves room for sk_checksum_write(). */
void sk_store_create(sk_store *store, const char *path);

/* HDF5 can hang or crash on a damaged file, so sk_summary_read() must have accepted it. */
void sk_store_open(sk_store *store, const char *path);

/* Opens a copy of the bytes of a file, or with NULL creates a file, in memory. */
void sk_store_in_memory(sk_store *store, void *image, size_t size);

/* HDF5 may not be safe for two threads at once. Another thread may take a store over, if it calls
 * this first. */
void sk_store_enter_thread(void);
bool sk_store_is_thread_safe(void);

/* Says whether all went well. */
bool sk_store_close(sk_store *store);

/* Writes a tree from the root: its scalars as attributes, and its arrays as datasets. */
void sk_store_put_values(sk_store *store, const sk_values *values);

/* Adds all the numbers and texts of a group to a tree, in the order of their names. Of the root,
 * which is "", it takes only the attributes. */
void sk_store_get_values(sk_store *store, const char *group, sk_values *values);

/* Datasets of a group, under the array's name. */
void sk_store_put_array(sk_store *store, const char *group, const sk_array *array);

/* The array as the rows from `first` of a dataset of `total` rows. */
void sk_store_put_rows(sk_store *store, const char *group, const sk_array *array, uint64_t first,
                       uint64_t total);

/* The array and those that follow it in memory, `count` in all, as the layers from `first` of
 * `total`, in a dataset with one more dimension. */
void sk_store_put_layers(sk_store *store, const char *group, const sk_array *array, uint64_t first,
                         uint64_t count, uint64_t total);

/* Each reads what the matching put wrote into the array's memory. Any other shape is a failure. */
void sk_store_get_rows(sk_store *store, const char *group, const sk_array *array, uint64_t first,
                       uint64_t total);
void sk_store_get_layers(sk_store *store, const char *group, const sk_array *array, uint64_t first,
                         uint64_t count, uint64_t total);

void sk_store_put_texts(sk_store *store, const char *group, const char *name,
                        const char *const *texts, uint64_t count);

/* Whether a group exists, and has that member unless `name` is NULL. */
bool sk_store_has(sk_store *store, const char *group, const char *name);

/* Adds room for one layer of a dataset to `arrays`, and gives the number of layers. */
uint64_t sk_store_make_layer(sk_store *store, const char *group, const char *name, sk_arena *arena,
                             sk_arrays *arrays);

#endif
