#include "cpu/host.h"

#include "base/portable.h"

#include <limits.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* The file's first number, over its second if it has one. UINT64_MAX for "max" and for no file. */
static uint64_t read_limit(const char *path) {
    char text[64] = "", *rest;
    FILE *file = fopen(path, "r");
    if (file) {
        if (!fgets(text, sizeof text, file))
            text[0] = '\0';
        fclose(file);
    }
    const uint64_t limit = strtoull(text, &rest, 10), unit = strtoull(rest, NULL, 10);
    return limit == 0 ? UINT64_MAX : unit ? SK_DIVIDE_UP(limit, unit) : limit;
}

/* The tightest limit on this process's control group, or on one above it. `controller` marks the
 * group's line in /proc/self/cgroup. */
static uint64_t group_limit(const char *controller, const char *root, const char *name) {
    char line[PATH_MAX], path[2 * PATH_MAX], *group = NULL;
    FILE *file = fopen("/proc/self/cgroup", "r");
    while (file && !group && fgets(line, sizeof line, file))
        if (strstr(line, controller))
            group = strchr(line, '/');
    if (file)
        fclose(file);
    uint64_t least = UINT64_MAX;
    for (char *end = group ? group + strcspn(group, "\n") : NULL; end; end = strrchr(group, '/')) {
        *end = '\0';
        snprintf(path, sizeof path, "%s%s/%s", root, group, name);
        const uint64_t limit = read_limit(path);
        least = SK_MIN(least, limit);
    }
    return least;
}

uint64_t sk_host_memory(void) {
    const uint64_t fitted = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    const uint64_t second = group_limit("0::", "/sys/fs/cgroup", "memory.max");
    const uint64_t first =
        group_limit(":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes");
    return SK_MIN(fitted, SK_MIN(first, second));
}

void sk_host_use_large_pages(void *start, size_t bytes) {
    const size_t page = 2 << 20, before = -(uintptr_t)start % page;
    if (bytes >= before + page)
        madvise((char *)start + before, (bytes - before) / page * page, MADV_HUGEPAGE);
}

uint32_t sk_host_quota(void) {
    const uint64_t cores = group_limit("0::", "/sys/fs/cgroup", "cpu.max");
    return (uint32_t)SK_MIN(cores, UINT32_MAX);
}

/* Under OMP_PROC_BIND or OMP_PLACES, OpenMP has bound this thread to the first of its places. */
void sk_host_cores(cpu_set_t *cores) {
    sched_getaffinity(0, sizeof *cores, cores);
    for (int place = 0; omp_get_proc_bind() != omp_proc_bind_false && place < omp_get_num_places();
         place++) {
        int ids[CPU_SETSIZE];
        const int count = omp_get_place_num_procs(place);
        if (count > CPU_SETSIZE)
            continue;
        omp_get_place_proc_ids(place, ids);
        for (int i = 0; i < count; i++)
            CPU_SET(ids[i], cores);
    }
}
