/* What mpirun, srun or another launcher has told this process. No call here needs MPI. */
#ifndef SK_COMM_LAUNCHER_H
#define SK_COMM_LAUNCHER_H

#include "base/portable.h"

typedef struct {
    uint32_t rank, size; /* the size is 0 if the launcher does not give it */
    uint32_t local_rank; /* on this host */
    bool offers_mpi;     /* MPI_Init would join this process to other ranks */
    bool is_direct;      /* the launcher started this process itself, and not through a script */
} sk_launcher;

/* A launcher's variables are inherited by processes that are not its ranks: the commands typed in
 * `srun --pty bash`, and the batch jobs submitted from there. Those get rank 0 of 1, as does a
 * process that has no launcher. */
sk_launcher sk_launcher_find(void);

#endif
