#include "comm/votes.h"

#include <assert.h>

/* The votes' tree. Written in base FAN, a rank's parent is the same number with its last nonzero
 * digit cleared. So each subtree is a run of ranks, and its reports are in rank order when they are
 * concatenated. */
enum { FAN = 8, MOST_CHILDREN = (FAN - 1) * 11 };

typedef struct sk_ballot {
    uint32_t flags, outcome, heard[MOST_CHILDREN];
    char *reports; /* of this rank's subtree */
    /* What must be complete before the vote's next stage. */
    MPI_Request pending[2 * MOST_CHILDREN + 3];
    int count;
} ballot;

static void find_family(sk_votes *votes, const uint32_t *shares, size_t unit) {
    const uint32_t own = votes->comm->rank, size = votes->comm->size;
    uint64_t span = 1;
    while (span < size && own % (span * FAN) == 0)
        span *= FAN;
    votes->parent = own - (uint32_t)(own % (span * FAN));
    size_t bytes = shares[own] * unit;
    for (uint64_t step = 1, ahead = 1; ahead < span && own + ahead < size; ahead++) {
        if (ahead == step * FAN)
            step *= FAN;
        if (ahead % step == 0) {
            votes->child[votes->children] = own + (uint32_t)ahead;
            votes->offsets[votes->children++] = bytes;
        }
        bytes += shares[own + ahead] * unit;
    }
    votes->offsets[votes->children] = bytes;
}

sk_status sk_votes_open(sk_votes *votes, const sk_comm *comm, const uint32_t *shares, size_t unit,
                        uint32_t first, sk_arena *arena, sk_error *err) {
    *votes = (sk_votes){comm,
                        first,
                        first,
                        first,
                        first,
                        .child = SK_TRY_NEW(arena, uint32_t, MOST_CHILDREN, err),
                        .offsets = SK_TRY_NEW(arena, size_t, MOST_CHILDREN + 1, err),
                        .open = SK_TRY_NEW(arena, ballot, SK_OPEN_VOTES, err)};
    find_family(votes, shares, unit);
    for (uint32_t i = 0; i < SK_OPEN_VOTES; i++)
        votes->open[i].reports = SK_TRY_NEW(arena, char, votes->offsets[votes->children], err);
    return SK_OK;
}

/* Messages between two ranks keep their order, and so need not name their vote. */
static void expect(const sk_votes *votes, ballot *self, uint32_t rank, void *data, size_t bytes) {
    MPI_Irecv(data, (int)bytes, MPI_BYTE, (int)rank, SK_VOTE_TAG, votes->comm->handle,
              &self->pending[self->count++]);
}

static void send(const sk_votes *votes, ballot *self, uint32_t rank, const void *data,
                 size_t bytes) {
    MPI_Isend(data, (int)bytes, MPI_BYTE, (int)rank, SK_VOTE_TAG, votes->comm->handle,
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

void sk_votes_cast(sk_votes *votes, uint32_t flags, const void *report) {
    assert(votes->cast - votes->read < SK_OPEN_VOTES);
    ballot *self = &votes->open[votes->cast++ % SK_OPEN_VOTES];
    const size_t *offsets = votes->offsets;
    self->flags = flags;
    memcpy(self->reports, report, offsets[0]);
    for (uint32_t i = 0; i < votes->children; i++) {
        expect(votes, self, votes->child[i], &self->heard[i], sizeof self->heard[i]);
        expect(votes, self, votes->child[i], self->reports + offsets[i],
               offsets[i + 1] - offsets[i]);
    }
}

void sk_votes_poll(sk_votes *votes) {
    for (ballot *self; (self = if_ready(votes, votes->raised, votes->cast)); votes->raised++) {
        for (uint32_t i = 0; i < votes->children; i++)
            self->flags |= self->heard[i];
        self->outcome = self->flags;
        if (votes->comm->rank == 0)
            continue;
        send(votes, self, votes->parent, &self->flags, sizeof self->flags);
        send(votes, self, votes->parent, self->reports, votes->offsets[votes->children]);
        expect(votes, self, votes->parent, &self->outcome, sizeof self->outcome);
    }
    for (ballot *self; (self = if_ready(votes, votes->settled, votes->raised)); votes->settled++)
        for (uint32_t i = votes->children; i-- > 0;)
            send(votes, self, votes->child[i], &self->outcome, sizeof self->outcome);
}

bool sk_votes_read(sk_votes *votes, uint32_t *flags, const void **reports) {
    sk_votes_poll(votes);
    const ballot *self = if_ready(votes, votes->read, votes->settled);
    if (!self)
        return false;
    *flags = self->outcome;
    *reports = self->reports;
    votes->read++;
    return true;
}
