#include "comm/comm.h"

#include "comm/launcher.h"
#include "comm/mpi_handle.h"
#include "comm/pulse.h"

#include <stdlib.h>
#include <time.h>

/* MPI counts in ints. */
enum { PIECE_BYTES = 1 << 30 };

_Thread_local sk_pulse sk_own_pulse;

uint32_t sk_comm_strays(const sk_comm *comm) {
    const uint32_t started = comm->size == 1 ? sk_launcher_find().size : 0;
    return started > 1 ? started : 0;
}

sk_comm sk_comm_of(MPI_Comm handle) {
    if (handle == MPI_COMM_NULL)
        return SK_LONE_RANK;
    int rank, size;
    MPI_Comm_rank(handle, &rank);
    MPI_Comm_size(handle, &size);
    return (sk_comm){(intptr_t)handle, (uint32_t)rank, (uint32_t)size};
}

sk_comm sk_comm_start(void) {
    /* A lone rank does not start MPI. That takes a good part of a second, fails where there is no
     * network, and can be done only once in a Slurm step. */
    if (!sk_launcher_find().offers_mpi)
        return SK_LONE_RANK;
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided); /* for the watchdog */
    /* Under srun, one node's ranks can leave MPI_Init while another's are not yet able to take a
     * message, and Open MPI then crashes in them (open-mpi/ompi#12495). */
    if (getenv("SLURM_PMIX_MAPPING_SERV"))
        nanosleep(&(struct timespec){.tv_nsec = 300000000}, NULL);
    return sk_comm_of(MPI_COMM_WORLD);
}

void sk_comm_stop(const sk_comm *comm) {
    sk_comm_barrier(comm);
    if (sk_mpi(comm) != MPI_COMM_NULL)
        MPI_Finalize();
}

sk_comm sk_comm_copy(MPI_Comm handle) {
    if (handle != MPI_COMM_NULL) {
        MPI_Comm_dup(handle, &handle);
        MPI_Comm_set_errhandler(handle, MPI_ERRORS_ARE_FATAL);
    }
    return sk_comm_of(handle);
}

sk_comm sk_comm_first(const sk_comm *comm, uint32_t count) {
    MPI_Comm handle = MPI_COMM_NULL;
    if (comm->size > 1)
        SK_WAITING(MPI_Comm_split(sk_mpi(comm), comm->rank < count ? 0 : MPI_UNDEFINED,
                                  (int)comm->rank, &handle));
    return sk_comm_of(handle);
}

void sk_comm_free(sk_comm *comm) {
    MPI_Comm handle = sk_mpi(comm);
    if (handle != MPI_COMM_NULL)
        MPI_Comm_free(&handle);
    *comm = SK_LONE_RANK;
}

void sk_comm_barrier(const sk_comm *comm) {
    if (comm->size > 1)
        SK_WAITING(MPI_Barrier(sk_mpi(comm)));
}

sk_status sk_comm_agree(const sk_comm *comm, sk_status status, sk_error *err) {
    if (comm->size == 1)
        return status;
    uint32_t first = status == SK_OK ? comm->size : comm->rank;
    SK_WAITING(MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_UINT32_T, MPI_MIN, sk_mpi(comm)));
    if (first == comm->size)
        return SK_OK;
    struct {
        sk_status status;
        sk_error error;
    } verdict = {status, {""}};
    if (status != SK_OK)
        verdict.error = *err;
    SK_WAITING(MPI_Bcast(&verdict, sizeof verdict, MPI_BYTE, (int)first, sk_mpi(comm)));
    int alike = status != SK_OK && strcmp(err->message, verdict.error.message) == 0;
    SK_WAITING(MPI_Allreduce(MPI_IN_PLACE, &alike, 1, MPI_INT, MPI_LAND, sk_mpi(comm)));
    *err = verdict.error;
    if (!alike && (first > 0 || verdict.status != SK_BAD_INPUT))
        sk_error_set(err, "rank %u: %s", first, err->message);
    return verdict.status;
}

bool sk_comm_any(const sk_comm *comm, bool holds) {
    return sk_comm_agree(comm, holds ? SK_FAILED : SK_OK, &(sk_error){""}) != SK_OK;
}

void sk_comm_broadcast(const sk_comm *comm, void *data, size_t bytes) {
    for (size_t done = 0; comm->size > 1 && done < bytes; done += PIECE_BYTES)
        SK_WAITING(MPI_Bcast((char *)data + done, (int)SK_MIN(bytes - done, PIECE_BYTES), MPI_BYTE,
                             0, sk_mpi(comm)));
}

void sk_comm_gather_all(const sk_comm *comm, const void *own, void *all, size_t bytes) {
    if (comm->size == 1)
        memcpy(all, own, bytes);
    else
        SK_WAITING(
            MPI_Allgather(own, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE, sk_mpi(comm)));
}

void sk_comm_move(const sk_comm *comm, uint32_t from, uint32_t to, void *data, size_t bytes) {
    sk_own_pulse.sent += comm->rank == from && from != to;
    for (size_t done = 0; from != to && done < bytes; done += PIECE_BYTES) {
        const int piece = (int)SK_MIN(bytes - done, PIECE_BYTES);
        /* A synchronous send, so that the ranks cannot flood rank 0. */
        if (comm->rank == from)
            SK_WAITING(MPI_Ssend((char *)data + done, piece, MPI_BYTE, (int)to, SK_MOVE_TAG,
                                 sk_mpi(comm)));
        else if (comm->rank == to)
            SK_WAITING(MPI_Recv((char *)data + done, piece, MPI_BYTE, (int)from, SK_MOVE_TAG,
                                sk_mpi(comm), MPI_STATUS_IGNORE));
    }
}

bool sk_comm_is_sending(const sk_comm *comm, uint32_t rank) {
    int waiting;
    sk_pulse_poll();
    MPI_Iprobe((int)rank, SK_MOVE_TAG, sk_mpi(comm), &waiting, MPI_STATUS_IGNORE);
    return waiting;
}
