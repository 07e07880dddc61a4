#include "system/environment.h"

#include "base/portable.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The variables that mark a process as a task of mpirun, of another launcher, or of a Slurm
 * step. */
static const char *const of_a_task[] = {
    "OMPI_@(COMM_WORLD_*|UNIVERSE_SIZE|*APP_CTX*|FIRST_RANKS|COMMAND|ARGV|FILE_LOCATION)",
    "OMPI_MCA_@(ess*|pmix|initial_wdir|mpi_oversubscribe|shmem_RUNTIME_QUERY_hint)",
    "OMPI_MCA_@(num_procs|cpu_type|hwloc_base_*|rmaps_!(base_oversubscribe)|orte_!(tmpdir_base))",
    "@(HYDI_CONTROL_FD|MPI_LOCAL@(NRANKS|RANKID)|MPIR_CVAR_CH3_INTERFACE_HOSTNAME)",
    "@(PMI_*|PMIX_!(MCA_*)|ORTE_*|PRTE_LAUNCHED)",
    "SLURM_@(STEP*|PROCID|LOCALID|GTIDS|TASK_PID|PMI*|SRUN_COMM_*|CPU_BIND*|PTY_*)"};

/* The variables that Skerry's libraries set as they start. The user may have set them too. */
static const char ours[] = "@(CUDA_MODULE_LOADING|UCX_*|FI_*|PSM*|ZES_*|RDMAV_*)";

static bool matches(const char *pattern, const char *name) {
    return fnmatch(pattern, name, FNM_EXTMATCH) == 0;
}

static bool was_inherited(const char *variable) {
    FILE *file = fopen("/proc/self/environ", "re");
    char *entry = NULL;
    bool is_found = !file;
    for (size_t room = 0; !is_found && getdelim(&entry, &room, '\0', file) > 0;)
        is_found = strcmp(entry, variable) == 0;
    free(entry);
    if (file)
        fclose(file);
    return is_found;
}

static bool is_the_users(const char *variable, const char *const *added) {
    char name[128];
    const int length = (int)strcspn(variable, "=");
    snprintf(name, sizeof name, "%.*s", length, variable);
    for (; *added; added++)
        if (strncmp(*added, variable, (size_t)length + 1) == 0)
            return false;
    const bool is_launched =
        getenv("PMIX_RANK") || getenv("PMI_RANK") || getenv("OMPI_COMM_WORLD_RANK");
    for (size_t i = 0; (is_launched || getenv("SLURM_STEP_ID")) && i < SK_LENGTH(of_a_task); i++)
        if (matches(of_a_task[i], name))
            return false;
    /* With these aliases of SLURM_JOB_ID and SLURM_JOB_NODELIST, a worker's own mpirun would spread
     * over the whole job, and wait for the cores that the ranks hold. */
    if (is_launched && matches("@(SLURM_JOBID|SLURM_NODELIST|@(HFI|IPATH)_NO_BACKTRACE)", name))
        return false;
    return !matches(ours, name) || was_inherited(variable);
}

char **sk_users_environment(const char *const *added) {
    size_t count = 1;
    for (char **variable = environ; *variable; variable++)
        count++;
    for (const char *const *variable = added; *variable; variable++)
        count++;
    char **kept = calloc(count, sizeof *kept), **end = kept;
    for (char **variable = environ; kept && *variable; variable++)
        if (is_the_users(*variable, added))
            *end++ = *variable;
    while (kept && *added)
        *end++ = (char *)*added++;
    return kept;
}
