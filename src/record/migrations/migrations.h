/* Results of older formats. All that is known of their layouts is in this folder, so that the rest
 * of the code sees only today's. A change of layout raises SK_FORMAT_VERSION, and adds a step here.
 *
 *   format 1  has no front and no /search
 *   format 2  has no checksum, no list of the summary's groups, and fewer columns in its demes
 */
#ifndef SK_RECORD_MIGRATIONS_MIGRATIONS_H
#define SK_RECORD_MIGRATIONS_MIGRATIONS_H

#include "job/job.h"
#include "model/model.h"
#include "record/summary.h"

enum { SK_LAST_FORMAT_WITHOUT_CHECKSUM = 2 };

/* damage.c: looking for damage without a checksum. */

/* On a damaged file HDF5 can crash, loop for ever or corrupt memory. So a child process reads the
 * file, with a limit on its processor time, and checks its genes against its digest and its
 * solution. The store is a fresh copy, in memory, of all that a summary is read from. */
sk_status sk_open_without_checksum(sk_store *store, const char *path, sk_error *err);

/* Whether the values, as they were stored, agree wherever they say something twice. */
bool sk_values_are_consistent(const sk_values *values);

/* summary.c: the values, and the texts of models. */

/* The summary's groups in a result that does not list them. */
extern const char sk_former_groups[];

/* Makes the values of any format those that today's would have, but for `format_version`. */
sk_status sk_migrate_values(sk_values *values, uint32_t format, sk_error *err);

/* As sk_model_parse(), for a text of the summary. */
sk_status sk_parse_stored_model(const sk_summary *summary, sk_model *model, sk_arena *arena,
                                const sk_schema *schema, const char *text, sk_error *err);

/* demes.c: the demes' state. */

/* Reads `count` of the `demes` that are stored into today's arrays, in host memory. Each array of
 * `state` has room for so many of itself. A failure is the store's. */
void sk_read_demes(sk_store *store, const sk_summary *summary, uint32_t first, uint32_t count,
                   uint32_t demes, const sk_arrays *state);

/* Whether the demes, which have this digest as they were read, are those that were saved. */
bool sk_demes_are_whole(const sk_summary *summary, uint64_t digest);

/* functions.c: names that have become built in. */

/* Adds _ to the name of each of the job's functions that a built-in one now has, in the job and in
 * the stored models, and then sets `changed`. It is for every format, so that a new built-in
 * function needs no step of its own. */
sk_status sk_migrate_function_names(sk_values *values, sk_job *job, bool *changed, sk_error *err);

/* job.c: keys that are newer than a stored job. */

/* A key may be newer than the format that it came with. */
bool sk_lacks_migrated_key(const sk_job *job, uint32_t format);

/* Adds the keys that the job's format lacked, set to what was then the only behaviour. */
sk_status sk_migrate_job(sk_job *job, uint32_t format, sk_error *err);

/* For a job that resumes a result: where it leaves out such a key, it gets the stored job's. */
sk_status sk_inherit_migrated_keys(sk_job *job, const sk_job *stored, sk_error *err);

/* The hash of a job that the keys of a log of format 2 were made from. `stored` may be NULL. */
uint64_t sk_former_log_identity(const sk_job *job, const sk_job *stored, uint64_t seed);

#endif
