/* Populations that lie beside a result: the files of a set (checkpoints.h), and their index, which
 * is the result's /populations. A deme's arrays follow each other in a file, as they are in memory.
 * HDF5 has no part in that, so any number of processes may write to one file. */
#ifndef SK_RECORD_POPULATION_FILES_H
#define SK_RECORD_POPULATION_FILES_H

#include "record/checkpoints.h"

/* An index has each deme's `file`, `offset` and `hash`. This makes room for so many demes. */
sk_status sk_population_index_new(sk_arrays *index, uint32_t demes, sk_arena *arena, sk_error *err);

/* `like` has the shapes of a deme's arrays. */
void sk_population_index_write(const sk_arrays *index, const sk_arrays *like, sk_store *store);

/* Into an index with room for the demes. Any other number of them fails the store. */
void sk_population_index_read(const sk_arrays *index, sk_store *store);

/* The first failure sticks, as with a store. A zeroed one is closed. */
typedef struct {
    sk_path path;
    FILE *stream;
    char *buffer;
    uint64_t offset;
    bool is_writing;
    int cause; /* errno at the first failure */
} sk_population_file;

/* The file must exist. */
void sk_population_file_open(sk_population_file *self, const sk_path *set, uint32_t file,
                             bool is_writing);

/* Writes or reads a deme's arrays at an offset. */
void sk_population_file_move(sk_population_file *self, uint64_t offset, const sk_arrays *deme);

/* What was written is on the disk when this succeeds. */
sk_status sk_population_file_close(sk_population_file *self, sk_error *err);

#endif
