/* The offset of each rank's clock from rank 0's. */
#include "comm/mpi_handle.h"
#include "comm/pulse.h"

#include <math.h>

enum { ROUND_TRIPS = 8 };

static void answer(const sk_comm *comm, uint32_t rank, double (*clock)(void)) {
    for (int trip = 0; trip < ROUND_TRIPS; trip++) {
        SK_WAITING(
            MPI_Recv(NULL, 0, MPI_BYTE, (int)rank, SK_CLOCK_TAG, sk_mpi(comm), MPI_STATUS_IGNORE));
        const double now = clock();
        SK_WAITING(MPI_Send(&now, 1, MPI_DOUBLE, (int)rank, SK_CLOCK_TAG, sk_mpi(comm)));
    }
}

static sk_reading ask(const sk_comm *comm, double (*clock)(void)) {
    sk_reading best = {.error = HUGE_VAL};
    for (int trip = 0; trip < ROUND_TRIPS; trip++) {
        double root;
        const double start = clock();
        SK_WAITING(MPI_Sendrecv(NULL, 0, MPI_BYTE, 0, SK_CLOCK_TAG, &root, 1, MPI_DOUBLE, 0,
                                SK_CLOCK_TAG, sk_mpi(comm), MPI_STATUS_IGNORE));
        const double half = (clock() - start) / 2;
        if (half < best.error)
            best = (sk_reading){start + half, root, half};
    }
    return best;
}

sk_reading sk_comm_read_clock(const sk_comm *comm, double (*clock)(void), bool same_host) {
    if (comm->rank > 0) {
        const sk_reading reading = ask(comm, clock);
        if (!same_host || fabs(reading.own - reading.root) > reading.error)
            return reading;
    }
    for (uint32_t rank = 1; comm->rank == 0 && rank < comm->size; rank++)
        answer(comm, rank, clock);
    const double now = clock();
    return (sk_reading){now, now, 0};
}
