#include "comm/votes.h"

#include "comm/mpi_handle.h"

#include <assert.h>
#include <stddef.h>

/* The votes' tree. Written in base FAN, a rank's parent is the same number with its last nonzero
 * digit cleared. So each subtree is a run of ranks, and its reports are in rank order when they are
 * concatenated. */
enum { FAN = 8, MOST_CHILDREN = (FAN - 1) * 11 };

/* The part of this rank's subtree that comes before a child's; or, after the last, all of it. */
typedef struct sk_branch {
    uint32_t ranks;
    size_t items;
} branch;

/* What each rank sends up first. Its details follow in a second message. */
typedef struct {
    uint32_t flags;
    _Alignas(max_align_t) char totals[];
} summary;

typedef struct sk_ballot {
    char *summaries; /* this rank's, and then each child's */
    char *details;   /* of this rank's subtree */
    size_t item_bytes;
    uint32_t outcome;
    /* What must be complete before the vote's next stage. */
    MPI_Request pending[2 * MOST_CHILDREN + 3];
    int count;
} ballot;

static void find_family(sk_votes *votes, const uint32_t *items) {
    const uint32_t own = votes->comm->rank, size = votes->comm->size;
    uint64_t span = 1;
    while (span < size && own % (span * FAN) == 0)
        span *= FAN;
    votes->parent = own - (uint32_t)(own % (span * FAN));
    branch before = {1, items[own]};
    for (uint64_t step = 1; before.ranks < span && own + before.ranks < size; before.ranks++) {
        if (before.ranks == step * FAN)
            step *= FAN;
        if (before.ranks % step == 0)
            votes->branches[votes->children++] = before;
        before.items += items[own + before.ranks];
    }
    votes->branches[votes->children] = before;
}

static uint32_t rank_of(const sk_votes *votes, uint32_t child) {
    return votes->comm->rank + votes->branches[child].ranks;
}

/* Where a child's details begin; or, after the last, where all end. */
static size_t offset_of(const sk_votes *votes, uint32_t child, size_t item_bytes) {
    return votes->branches[child].ranks * votes->format.header_bytes +
           votes->branches[child].items * item_bytes;
}

static size_t summary_bytes(const sk_votes *votes) {
    return (1 + SK_DIVIDE_UP(votes->format.total_bytes, sizeof(summary))) * sizeof(summary);
}

static summary *summary_in(const sk_votes *votes, const ballot *self, uint32_t number) {
    return (summary *)(self->summaries + number * summary_bytes(votes));
}

static sk_vote_report report_of(const sk_votes *votes, const ballot *self) {
    return (sk_vote_report){summary_in(votes, self, 0)->totals, self->details, self->item_bytes};
}

sk_status sk_votes_open(sk_votes *votes, const sk_comm *comm, const uint32_t *items,
                        sk_report_format format, uint32_t first, sk_arena *arena, sk_error *err) {
    *votes = (sk_votes){comm,
                        first,
                        first,
                        first,
                        first,
                        .format = format,
                        .branches = SK_TRY_NEW(arena, branch, MOST_CHILDREN + 1, err),
                        .open = SK_TRY_NEW(arena, ballot, SK_OPEN_VOTES, err)};
    find_family(votes, items);
    const size_t details = offset_of(votes, votes->children, format.most_item_bytes);
    for (ballot *self = votes->open; self < votes->open + SK_OPEN_VOTES; self++) {
        self->summaries =
            SK_TRY_NEW(arena, char, (1 + votes->children) * summary_bytes(votes), err);
        self->details = SK_TRY_NEW(arena, char, details, err);
    }
    return SK_OK;
}

/* Messages between two ranks keep their order, and so need not name their vote. */
static void expect(const sk_votes *votes, ballot *self, uint32_t rank, void *data, size_t bytes) {
    MPI_Irecv(data, (int)bytes, MPI_BYTE, (int)rank, SK_VOTE_TAG, sk_mpi(votes->comm),
              &self->pending[self->count++]);
}

static void send(const sk_votes *votes, ballot *self, uint32_t rank, const void *data,
                 size_t bytes) {
    MPI_Isend(data, (int)bytes, MPI_BYTE, (int)rank, SK_VOTE_TAG, sk_mpi(votes->comm),
              &self->pending[self->count++]);
}

/* The vote of this number, if it is below `limit` and has nothing pending. */
static ballot *if_ready(const sk_votes *votes, uint32_t number, uint32_t limit) {
    ballot *self = &votes->open[number % SK_OPEN_VOTES];
    for (int done = 1; number < limit && self->count > 0; self->count--) {
        MPI_Test(&self->pending[self->count - 1], &done, MPI_STATUS_IGNORE);
        if (!done)
            return NULL;
    }
    return number < limit ? self : NULL;
}

void sk_votes_cast(sk_votes *votes, uint32_t flags, sk_vote_report report) {
    assert(votes->cast - votes->read < SK_OPEN_VOTES);
    ballot *self = &votes->open[votes->cast++ % SK_OPEN_VOTES];
    self->item_bytes = report.item_bytes;
    summary_in(votes, self, 0)->flags = flags;
    memcpy(summary_in(votes, self, 0)->totals, report.totals, votes->format.total_bytes);
    memcpy(self->details, report.details, offset_of(votes, 0, report.item_bytes));
    for (uint32_t i = 0; i < votes->children; i++) {
        const size_t offset = offset_of(votes, i, report.item_bytes);
        expect(votes, self, rank_of(votes, i), summary_in(votes, self, 1 + i),
               summary_bytes(votes));
        expect(votes, self, rank_of(votes, i), self->details + offset,
               offset_of(votes, i + 1, report.item_bytes) - offset);
    }
}

/* Merges the children's summaries into this rank's, and passes that up. */
static void raise_vote(const sk_votes *votes, ballot *self) {
    summary *own = summary_in(votes, self, 0);
    for (uint32_t i = 1; i <= votes->children; i++) {
        own->flags |= summary_in(votes, self, i)->flags;
        if (votes->format.merge)
            votes->format.merge(own->totals, summary_in(votes, self, i)->totals,
                                votes->format.total_bytes);
    }
    self->outcome = own->flags;
    if (votes->comm->rank > 0) {
        send(votes, self, votes->parent, own, summary_bytes(votes));
        send(votes, self, votes->parent, self->details,
             offset_of(votes, votes->children, self->item_bytes));
        expect(votes, self, votes->parent, &self->outcome, sizeof self->outcome);
    } else if (votes->reviewer.review) {
        const sk_vote_report report = report_of(votes, self);
        self->outcome |= votes->reviewer.review(votes->reviewer.context, &report);
    }
}

void sk_votes_poll(sk_votes *votes) {
    for (ballot *self; (self = if_ready(votes, votes->raised, votes->cast)); votes->raised++)
        raise_vote(votes, self);
    for (ballot *self; (self = if_ready(votes, votes->settled, votes->raised)); votes->settled++)
        for (uint32_t i = votes->children; i-- > 0;)
            send(votes, self, rank_of(votes, i), &self->outcome, sizeof self->outcome);
}

bool sk_votes_read(sk_votes *votes, uint32_t *flags, sk_vote_report *report) {
    sk_votes_poll(votes);
    const ballot *self = if_ready(votes, votes->read, votes->settled);
    if (!self)
        return false;
    *flags = self->outcome;
    *report = report_of(votes, self);
    votes->read++;
    return true;
}
