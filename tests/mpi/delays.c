/* A library to preload, which delays MPI's nonblocking calls at random, from SKERRY_DELAY_SEED. */
#include "base/random.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static unsigned delays;

static uint32_t draw(uint32_t bound) {
    static uint32_t calls;
    const char *seed = getenv("SKERRY_DELAY_SEED");
    int rank;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    sk_random random = sk_random_at(seed ? strtoul(seed, NULL, 10) : 0, (uint32_t)rank, 0, calls++,
                                    SK_DRAW_SAMPLE);
    return sk_random_below(&random, bound);
}

/* Mostly short, but now and then as long as many generations. */
static void dawdle(void) {
    delays++;
    usleep(draw(draw(12) ? 500 : 20000));
}

int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request) {
    dawdle();
    return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}

/* It mostly says "not yet", which makes letters overtake each other and the votes. */
int MPI_Test(MPI_Request *request, int *flag, MPI_Status *status) {
    *flag = 0;
    return draw(30) ? MPI_SUCCESS : PMPI_Test(request, flag, status);
}

int MPI_Finalize(void) {
    fprintf(stderr, "delayed %u calls\n", delays);
    return PMPI_Finalize();
}
