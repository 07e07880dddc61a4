/* A worker that uses MPI. Its first rank reads each request, and all add to the answer. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (;;) {
        char line[256] = "";
        if (rank == 0 && !fgets(line, sizeof line, stdin))
            *line = '\0';
        MPI_Bcast(line, sizeof line, MPI_CHAR, 0, MPI_COMM_WORLD);
        if (!*line)
            return MPI_Finalize();
        const double x = strtod(strchr(line, ':') + 1, NULL), part = 1 + x * x;
        double sum;
        MPI_Reduce(&part, &sum, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
        if (rank == 0) {
            printf("%.17g\n", sum);
            fflush(stdout);
        }
    }
}
