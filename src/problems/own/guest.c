#include "problems/own/guest.h"

#include <dlfcn.h>
#include <fenv.h>

/* ISO C has no cast from an object's address to a function's. */
static void find(const sk_guest *guest, const char *name, void *function) {
    void *address = dlsym(guest->library, name);
    memcpy(function, &address, sizeof address);
}

/* It is never unloaded: its threads, or CUDA's handlers, may outlast the run. */
sk_status sk_guest_load(sk_guest *guest, const char *path, sk_error *err) {
    fenv_t mode;
    fegetenv(&mode);
    *guest = (sk_guest){path, .library = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE)};
    fesetenv(&mode);
    if (!guest->library)
        return SK_FAIL(err, SK_BAD_INPUT, "cannot load the plug-in: %s", dlerror());
    const uint32_t *version = dlsym(guest->library, "skerry_plugin_version");
    if (!version)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "%s lacks the symbol skerry_plugin_version; include <skerry/plugin.h>, and "
                       "say `SK_PLUGIN;` once",
                       path);
    if (*version != SK_PLUGIN_VERSION)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "%s has version %u of the plug-in interface, and this Skerry has version "
                       "%d; build it with this Skerry's headers",
                       path, *version, SK_PLUGIN_VERSION);
    find(guest, "skerry_score", &guest->on_host);
    find(guest, "skerry_score_cuda", &guest->on_gpu);
    find(guest, "skerry_open", &guest->open);
    find(guest, "skerry_close", &guest->close);
    if (!guest->on_host && !guest->on_gpu)
        return SK_FAIL(
            err, SK_BAD_INPUT,
            "%s lacks the symbol skerry_score, and skerry_score_cuda too; it needs one of them",
            path);
    return SK_OK;
}

static sk_status complain(const sk_guest *guest, sk_status status, const char *doing, int code,
                          const char *message, sk_error *err) {
    return code == 0 ? SK_OK
                     : SK_FAIL(err, status, "%s failed to %s, with code %d%s%.*s", guest->name,
                               doing, code, *message ? ": " : "", SK_MESSAGE_BYTES - 1, message);
}

sk_status sk_guest_open(sk_guest *guest, sk_error *err) {
    char message[SK_MESSAGE_BYTES] = "";
    fenv_t mode;
    fegetenv(&mode);
    const int code = guest->open ? guest->open(&guest->setup, &guest->state, message) : 0;
    fesetenv(&mode);
    guest->is_open = code == 0;
    return complain(guest, SK_BAD_INPUT, "open", code, message, err);
}

sk_status sk_guest_score(const sk_guest *guest, sk_scoring batch, sk_error *err) {
    char message[SK_MESSAGE_BYTES] = "";
    batch.setup = &guest->setup;
    batch.message = message;
    fenv_t mode;
    fegetenv(&mode);
    const int code = (batch.stream ? guest->on_gpu : guest->on_host)(guest->state, &batch);
    fesetenv(&mode);
    return complain(guest, SK_FAILED, "score", code, message, err);
}

void sk_guest_release(sk_guest *guest) {
    fenv_t mode;
    fegetenv(&mode);
    if (guest->is_open && guest->close)
        guest->close(guest->state);
    if (guest->library)
        dlclose(guest->library);
    fesetenv(&mode);
    *guest = (sk_guest){0};
}
