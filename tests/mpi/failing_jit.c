/* Stands in for an old and broken nvJitLink: it takes one option only, and assembles once only. */
#include <stddef.h>
#include <stdint.h>
#include <string.h>

static const char reason[] = "out of order";

int nvJitLinkCreate(void **link, uint32_t count, const char **options) {
    *link = (void *)options;
    return count != 1;
}

int nvJitLinkAddData(void *link, int kind, const void *data, size_t size, const char *name) {
    return !(link && kind && data && size && name);
}

int nvJitLinkComplete(void *link) {
    static int calls;
    return !link || __atomic_fetch_add(&calls, 1, __ATOMIC_RELAXED) > 0;
}

int nvJitLinkGetErrorLogSize(void *link, size_t *size) {
    *size = sizeof reason;
    return !link;
}

int nvJitLinkGetErrorLog(void *link, char *to) {
    memcpy(to, reason, sizeof reason);
    return !link;
}

int nvJitLinkGetLinkedCubinSize(void *link, size_t *size) {
    return nvJitLinkGetErrorLogSize(link, size);
}

int nvJitLinkGetLinkedCubin(void *link, void *to) { return nvJitLinkGetErrorLog(link, to); }

int nvJitLinkDestroy(void **link) {
    *link = NULL;
    return 0;
}
