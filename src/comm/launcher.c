#include "comm/launcher.h"

#include "base/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Each launcher's variables. The first that has set its size or its rank counts, so mpirun comes
 * before the srun that it may be running under. */
static const struct variables {
    const char *rank, *size, *local_rank;
    bool offers_mpi;
} launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK", true},
    {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", true},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_LOCAL_RANK", false},
    {"PMIX_RANK", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID", true},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID", false}};

static uint32_t number_in(const char *name) {
    const char *text = getenv(name);
    uint64_t number;
    return text && sk_parse_whole(text, &number) && number <= INT32_MAX ? (uint32_t)number : 0;
}

/* Slurm puts "JOB.STEP" in the names that it gives to PMIx and PMI-2. A name with no dot says
 * nothing of the step. */
static bool names_another_step(const char *name, const char *prefix) {
    const char *text = getenv(name), *job = getenv("SLURM_JOB_ID"), *step = getenv("SLURM_STEP_ID");
    /* The parts of a heterogeneous job have their own job numbers. */
    if (!text || !job || !step || strncmp(text, prefix, strlen(prefix)) != 0 ||
        !strchr(text, '.') || getenv("SLURM_HET_SIZE"))
        return false;
    char own[64];
    snprintf(own, sizeof own, "%s.%s", job, step);
    return strcmp(text + strlen(prefix), own) != 0;
}

/* Whether this process was typed at the prompt of `srun --pty bash`. There the task leads a
 * session, and the shell gives each command its own process group. A step that is started from that
 * shell inherits SLURM_PTY_PORT, but its tasks lead no session. */
static bool is_typed_in_srun(void) {
    const pid_t task = (pid_t)number_in("SLURM_TASK_PID"), session = task ? getsid(task) : -1;
    return session < 0 || (session == task && getpgrp() != task);
}

static bool is_stale(const struct variables *entry) {
    if (strcmp(entry->rank, "PMIX_RANK") == 0)
        return !getenv(entry->rank) || names_another_step("PMIX_NAMESPACE", "slurm.pmix.");
    return strcmp(entry->rank, "PMI_RANK") == 0 && names_another_step("PMI_JOBID", "");
}

static bool parent_has(const char *name) {
    char path[64], wanted[96], *entry = NULL;
    snprintf(path, sizeof path, "/proc/%d/environ", (int)getppid());
    snprintf(wanted, sizeof wanted, "%s=%u", name, number_in(name));
    FILE *file = fopen(path, "re");
    bool found = false;
    for (size_t room = 0; file && !found && getdelim(&entry, &room, '\0', file) > 0;)
        found = strcmp(entry, wanted) == 0;
    free(entry);
    if (file)
        fclose(file);
    return found;
}

/* Whether a shell started this process. `bash -c` execs its last command, and so is not the parent,
 * but it leaves the command in $_. */
static bool is_from_shell(void) {
    const char *command = getenv("_");
    return command && strcmp(basename(command), program_invocation_short_name) == 0;
}

sk_launcher sk_launcher_find(void) {
    const sk_launcher none = {.size = 1};
    for (const struct variables *entry = launchers; entry < launchers + SK_LENGTH(launchers);
         entry++) {
        if ((!getenv(entry->rank) && !getenv(entry->size)) || is_stale(entry))
            continue;
        const uint32_t rank = number_in(entry->rank), size = number_in(entry->size);
        /* Without MPI's names, a task 0 cannot be told from a batch job that inherited all this. */
        if (entry != launchers && rank == 0 && getenv("SLURM_PTY_PORT") &&
            (!entry->offers_mpi || is_typed_in_srun()))
            return none;
        return (sk_launcher){rank, size, number_in(entry->local_rank),
                             entry->offers_mpi && getenv(entry->rank) && (size != 1 || rank > 0),
                             getenv(entry->rank) && !parent_has(entry->rank) && !is_from_shell()};
    }
    return none;
}
