#include "comm/votes.h"

#include <assert.h>

sk_status sk_votes_open(sk_votes *votes, const sk_comm *comm, const uint32_t *shares, size_t unit,
                        sk_arena *arena, sk_error *err) {
    *votes = (sk_votes){.comm = comm,
                        .bytes = SK_NEW(arena, int, comm->size),
                        .offsets = SK_NEW(arena, int, comm->size)};
    if (!votes->bytes || !votes->offsets)
        return SK_NO_MEMORY(err);
    size_t total = 0;
    for (uint32_t rank = 0; rank < comm->size; rank++) {
        votes->offsets[rank] = (int)total;
        votes->bytes[rank] = (int)(shares[rank] * unit);
        total += shares[rank] * unit;
    }
    for (uint32_t i = 0; comm->rank == 0 && i < SK_OPEN_VOTES; i++)
        if (!(votes->open[i].reports = SK_NEW(arena, char, total)))
            return SK_NO_MEMORY(err);
    return SK_OK;
}

void sk_votes_cast(sk_votes *votes, uint32_t flags, const void *report) {
    assert(votes->cast - votes->read < SK_OPEN_VOTES);
    const sk_comm *comm = votes->comm;
    const uint32_t i = votes->cast++ % SK_OPEN_VOTES;
    votes->open[i].flags = flags;
    if (comm->size == 1) {
        memcpy(votes->open[i].reports, report, (size_t)votes->bytes[0]);
        return;
    }
    MPI_Iallreduce(MPI_IN_PLACE, &votes->open[i].flags, 1, MPI_UINT32_T, MPI_BOR, comm->handle,
                   &votes->open[i].requests[0]);
    MPI_Igatherv(report, votes->bytes[comm->rank], MPI_BYTE, votes->open[i].reports, votes->bytes,
                 votes->offsets, MPI_BYTE, 0, comm->handle, &votes->open[i].requests[1]);
}

bool sk_votes_read(sk_votes *votes, uint32_t *flags, const void **reports) {
    const uint32_t i = votes->read % SK_OPEN_VOTES;
    int done = votes->read < votes->cast;
    if (done && votes->comm->size > 1)
        MPI_Testall(2, votes->open[i].requests, &done, MPI_STATUSES_IGNORE);
    if (!done)
        return false;
    *flags = votes->open[i].flags;
    *reports = votes->open[i].reports;
    votes->read++;
    return true;
}
