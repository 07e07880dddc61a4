/* One numbered stream of nonblocking votes, which every rank casts and reads in the same order.
 *
 * A vote goes up a tree to rank 0, with the ranks' reports, and its outcome comes down again. So no
 * rank has more than a few dozen messages a vote; MPI's own gather would give rank 0 one from each.
 */
#ifndef SK_COMM_VOTES_H
#define SK_COMM_VOTES_H

#include "comm/comm.h"

/* The most votes that may be cast and not yet read. */
enum { SK_OPEN_VOTES = 4 };

/* What goes with a vote. The totals are merged on their way, so rank 0 gets one set. The details
 * are joined in rank order: a rank's are a header, and then `item_bytes` for each of its items. */
typedef struct {
    const void *totals, *details;
    size_t item_bytes; /* the same on all ranks; it may differ between votes */
} sk_vote_report;

typedef struct {
    size_t total_bytes, header_bytes, most_item_bytes;
    /* May be NULL if there are no totals. */
    void (*merge)(void *into, const void *from, size_t total_bytes);
} sk_report_format;

/* Rank 0 shows it all ranks' report before the outcome goes down, and adds the flags that it gives.
 * It is called from sk_votes_poll(). */
typedef struct {
    void *context;
    uint32_t (*review)(void *context, const sk_vote_report *report); /* or NULL */
} sk_vote_reviewer;

typedef struct {
    const sk_comm *comm;
    uint32_t cast, raised, settled, read; /* how many votes have passed each stage */
    uint32_t parent, children;
    sk_report_format format;
    sk_vote_reviewer reviewer; /* the caller may set this */
    struct sk_branch *branches;
    struct sk_ballot *open;
} sk_votes;

/* Local. Rank r has items[r] items, and all details are under 2 GB. The first vote has the number
 * `first`. */
sk_status sk_votes_open(sk_votes *votes, const sk_comm *comm, const uint32_t *items,
                        sk_report_format format, uint32_t first, sk_arena *arena, sk_error *err);

/* Casts the next vote, with a copy of the report. */
void sk_votes_cast(sk_votes *votes, uint32_t flags, sk_vote_report report);

/* Passes votes on. Other ranks' votes wait while this rank calls neither this nor sk_votes_read().
 */
void sk_votes_poll(sk_votes *votes);

/* If all ranks have cast the oldest open vote: gives the union of their flags and, on rank 0, the
 * report of them all, which lasts until the next cast. */
bool sk_votes_read(sk_votes *votes, uint32_t *flags, sk_vote_report *report);

#endif
