#include "eval/compile/jit.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef SK_WITH_CUDA
#define SK_CUDA_ROOT ""
#define SK_CUDA_MAJOR 0
#endif

enum { INPUT_PTX = 2 };

static void *open_in(const char *root, const char *folder) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s%slibnvJitLink.so.%d", root, folder, SK_CUDA_MAJOR);
    return dlopen(path, RTLD_LAZY);
}

static void *search(void) {
    const char *const roots[] = {getenv("CUDA_HOME"), SK_CUDA_ROOT, "/usr/local/cuda"};
    void *library = open_in("", "");
    for (size_t i = 0; !library && i < 2 * SK_LENGTH(roots); i++)
        if (roots[i / 2])
            library = open_in(roots[i / 2], i % 2 ? "/lib/" : "/lib64/");
    return library;
}

/* Early releases export only names that end in a version. */
static bool find(void *library, const char *name, void *function) {
    char versioned[64];
    snprintf(versioned, sizeof versioned, "__%s_%d_0", name, SK_CUDA_MAJOR);
    void *symbol = dlsym(library, versioned);
    symbol = symbol ? symbol : dlsym(library, name);
    memcpy(function, &symbol, sizeof symbol);
    return symbol;
}

/* This turns nvJitLink's disk cache off: no program is compiled twice, and the cache would make
 * threads wait for each other. */
static int create(const sk_jit *jit, uint32_t architecture, void **link) {
    char gpu[32];
    snprintf(gpu, sizeof gpu, "-arch=sm_%u", architecture);
    const char *options[] = {gpu, "-no-cache"};
    return jit->create(link, jit->can_skip_cache ? 2 : 1, options);
}

/* Finds out whether the cache can be turned off. Releases before 12.5 refuse that option. */
static sk_status learn_options(sk_jit *jit) {
    void *link = NULL;
    jit->can_skip_cache = true;
    jit->can_skip_cache = create(jit, 75, &link) == 0;
    if (link)
        jit->destroy(&link);
    return SK_OK;
}

sk_status sk_jit_open(sk_jit *jit, sk_error *err) {
    if (SK_CUDA_MAJOR == 0)
        return SK_FAIL(err, SK_BAD_INPUT, "this build has no CUDA");
    const char *named = getenv("SKERRY_NVJITLINK");
    named = named && *named ? named : NULL;
    void *library = named ? dlopen(named, RTLD_LAZY) : search();
    if (!library && named)
        return SK_FAIL(err, SK_BAD_INPUT, "nvJitLink cannot be loaded from SKERRY_NVJITLINK: %s",
                       dlerror());
    if (!library)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "nvJitLink (libnvJitLink.so.%d) was not found; put its folder in "
                       "LD_LIBRARY_PATH, or name the file in SKERRY_NVJITLINK",
                       SK_CUDA_MAJOR);
    if (find(library, "nvJitLinkCreate", &jit->create) &&
        find(library, "nvJitLinkAddData", &jit->add_data) &&
        find(library, "nvJitLinkComplete", &jit->complete) &&
        find(library, "nvJitLinkGetLinkedCubinSize", &jit->image_size) &&
        find(library, "nvJitLinkGetLinkedCubin", &jit->image) &&
        find(library, "nvJitLinkGetErrorLogSize", &jit->log_size) &&
        find(library, "nvJitLinkGetErrorLog", &jit->log) &&
        find(library, "nvJitLinkDestroy", &jit->destroy))
        return learn_options(jit);
    dlclose(library);
    return SK_FAIL(err, SK_BAD_INPUT, "%s is not nvJitLink", named ? named : "libnvJitLink");
}

static sk_status explain(const sk_jit *jit, void *link, int code, sk_error *err) {
    size_t size = 0;
    char *log = link && jit->log_size(link, &size) == 0 ? calloc(size + 1, 1) : NULL;
    if (log && size && jit->log(link, log) == 0)
        log[strcspn(log, "\n")] = '\0';
    sk_error_set(err, "nvJitLink failed with error %d (%s)", code,
                 log && *log ? log : "it gave no reason");
    free(log);
    return SK_FAILED;
}

sk_status sk_jit_assemble(const sk_jit *jit, const char *ptx, uint32_t architecture, void **image,
                          sk_error *err) {
    void *link = NULL;
    size_t size = 0;
    int code = create(jit, architecture, &link);
    code = code ? code : jit->add_data(link, INPUT_PTX, ptx, strlen(ptx) + 1, "programs");
    code = code ? code : jit->complete(link);
    code = code ? code : jit->image_size(link, &size);
    *image = code ? NULL : malloc(size);
    code = *image ? jit->image(link, *image) : code;
    const sk_status status = code     ? explain(jit, link, code, err)
                             : *image ? SK_OK
                                      : SK_NO_MEMORY(err);
    if (link)
        jit->destroy(&link);
    return status;
}
