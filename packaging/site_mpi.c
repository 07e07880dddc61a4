/* Linked into the portable wheel's program, in place of MPI.
 *
 * A copy of MPI would not know a site's launcher or network, so the wheel has none, and its
 * references to MPI are weak. A lone rank never follows them. Under a launcher, the program starts
 * itself again with the site's Open MPI preloaded: MPI_COMM_WORLD and the other handles are
 * addresses in that library, which only the start of a program can fill in. */
#include "comm/launcher.h"

#include <dlfcn.h>
#include <errno.h>
#include <mpi.h>
#include <skerry/status.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef OPEN_MPI
#error "the portable wheel is built with Open MPI's headers"
#endif

/* Open MPI has kept this name, and its binary interface, from release 3 to release 5. */
#define LIBRARY "libmpi.so.40"

extern int __real_MPI_Init_thread(int *, char ***, int, int *) __attribute__((weak));

static char **own_arguments;

__attribute__((constructor)) static void keep_arguments(int count, char **arguments) {
    (void)count;
    own_arguments = arguments;
}

/* Every rank says it, since the ranks cannot agree on one, and a launcher kills the slower. */
static _Noreturn void refuse(const char *reason) {
    fprintf(stderr,
            "skerry: error: on several ranks, Skerry's wheel needs the site's Open MPI 4 or 5, "
            "but %s. Load Open MPI, or put its lib folder in LD_LIBRARY_PATH, and use its mpirun "
            "or srun --mpi=pmix. For another MPI, run pip install on Skerry's source, or make\n",
            reason);
    exit(SK_BAD_INPUT);
}

/* After the user's own libraries, so that a profiler still comes first. */
static _Noreturn void restart_with_mpi(void) {
    void *library = dlopen(LIBRARY, RTLD_LAZY);
    if (!library || !dlsym(library, "MPI_Init_thread"))
        refuse(dlerror());
    const char *given = getenv("LD_PRELOAD");
    char *preload, *program = realpath("/proc/self/exe", NULL);
    if (program && asprintf(&preload, "%s:" LIBRARY, given ? given : "") >= 0 &&
        setenv("LD_PRELOAD", preload, 1) == 0)
        execv(program, own_arguments);
    refuse(strerror(errno));
}

/* Workers must not inherit it: they may have an MPI of their own. */
static void forget_preload(void) {
    char *preload = getenv("LD_PRELOAD"), *last = preload ? strrchr(preload, ':') : NULL;
    if (!last || strcmp(last + 1, LIBRARY) != 0)
        return;
    if (last == preload)
        unsetenv("LD_PRELOAD");
    else
        *last = '\0';
}

int __wrap_MPI_Init_thread(int *count, char ***arguments, int wanted, int *provided) {
    if (!__real_MPI_Init_thread)
        restart_with_mpi();
    forget_preload();
    const int status = __real_MPI_Init_thread(count, arguments, wanted, provided);
    int size;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (size == 1 && sk_launcher_find().size > 1)
        refuse("this launcher is another MPI's");
    return status;
}
