/* A run in passes starts afresh every so many generations, on a shorter list of inputs each time.
 */
#ifndef SK_GENOMES_PASSES_H
#define SK_GENOMES_PASSES_H

#include "job/keys.h"

enum { SK_MOST_PASSES = 8 };

/* A zeroed one has no passes. */
typedef struct {
    uint32_t every, count;
    uint32_t keep[SK_MOST_PASSES]; /* the inputs that each pass leaves to the next; they fall */
} sk_passes;

/* `section` may be NULL. */
sk_status sk_passes_read(sk_passes *passes, sk_job *job, sk_node *section, sk_error *err);

/* How many have ended when so many generations are done. The last pass never ends. */
static inline uint32_t sk_passes_ended(const sk_passes *passes, uint32_t done) {
    return passes->count ? SK_MIN(done / passes->every, passes->count) : 0;
}

/* Whether the generation after so many is created afresh. */
static inline bool sk_pass_begins(const sk_passes *passes, uint32_t done) {
    return done == 0 || sk_passes_ended(passes, done) > sk_passes_ended(passes, done - 1);
}

/* How many features a generation has selected; 0 in the first pass. */
static inline uint32_t sk_passes_kept(const sk_passes *passes, uint32_t generation) {
    const uint32_t ended = generation ? sk_passes_ended(passes, generation - 1) : 0;
    return ended ? passes->keep[ended - 1] : 0;
}

/* The last generation of the pass that follows so many. */
static inline uint32_t sk_pass_end(const sk_passes *passes, uint32_t done) {
    const uint32_t ended = sk_passes_ended(passes, done);
    return ended < passes->count ? (ended + 1) * passes->every : UINT32_MAX;
}

#endif
