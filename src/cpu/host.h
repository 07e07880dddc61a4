/* What this host, and any container or batch system, allows the processes of a job together. */
#ifndef SK_CPU_HOST_H
#define SK_CPU_HOST_H

#include <sched.h>
#include <stddef.h>
#include <stdint.h>

uint64_t sk_host_memory(void);

/* A hint for fresh memory that will all be written. Most of that time goes on page faults. */
void sk_host_use_large_pages(void *start, size_t bytes);

/* The cores that a cgroup's CPU quota allows, which the affinity mask does not show; UINT32_MAX
 * without a quota. */
uint32_t sk_host_quota(void);

/* The cores that this process was started on. */
void sk_host_cores(cpu_set_t *cores);

#endif
