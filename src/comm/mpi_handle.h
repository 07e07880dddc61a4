/* Between an sk_comm and MPI's own type. Only the files that include this depend on which MPI it
 * is, and the Makefile finds them by that. */
#ifndef SK_COMM_MPI_HANDLE_H
#define SK_COMM_MPI_HANDLE_H

#include "comm/comm.h"

#define OMPI_SKIP_MPICXX
#include <mpi.h>

/* A handle is a pointer in Open MPI and an int in MPICH, and in neither is it 0. */
static inline MPI_Comm sk_mpi(const sk_comm *comm) {
    return comm->handle ? (MPI_Comm)comm->handle /* NOLINT(performance-no-int-to-ptr) */
                        : MPI_COMM_NULL;
}

/* MPI_COMM_NULL gives SK_LONE_RANK. */
sk_comm sk_comm_of(MPI_Comm handle);

/* Collective: duplicates a caller's communicator, so that our messages stay apart from theirs. Free
 * it afterwards. */
sk_comm sk_comm_copy(MPI_Comm handle);

#endif
