#include "evaluators/plugin/user_code.h"

#include <dlfcn.h>
#include <fenv.h>

/* ISO C has no cast from an object's address to a function's. */
static void find(const sk_user_code *user_code, const char *name, void *function) {
    void *address = dlsym(user_code->library, name);
    memcpy(function, &address, sizeof address);
}

/* It is never unloaded: its threads, or CUDA's handlers, may outlast the run. */
sk_status sk_user_code_load(sk_user_code *user_code, const char *path, sk_error *err) {
    fenv_t mode;
    fegetenv(&mode);
    *user_code =
        (sk_user_code){path, .library = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE)};
    fesetenv(&mode);
    if (!user_code->library)
        return SK_FAIL(err, SK_BAD_INPUT, "cannot load the plug-in: %s", dlerror());
    const uint32_t *version = dlsym(user_code->library, "skerry_plugin_version");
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
    find(user_code, "skerry_score", &user_code->on_host);
    find(user_code, "skerry_score_cuda", &user_code->on_gpu);
    find(user_code, "skerry_open", &user_code->open);
    find(user_code, "skerry_close", &user_code->close);
    if (!user_code->on_host && !user_code->on_gpu)
        return SK_FAIL(
            err, SK_BAD_INPUT,
            "%s lacks the symbol skerry_score, and skerry_score_cuda too; it needs one of them",
            path);
    return SK_OK;
}

static sk_status complain(const sk_user_code *user_code, sk_status status, const char *doing,
                          int code, const char *message, sk_error *err) {
    return code == 0 ? SK_OK
                     : SK_FAIL(err, status, "%s failed to %s, with code %d%s%.*s", user_code->name,
                               doing, code, *message ? ": " : "", SK_MESSAGE_BYTES - 1, message);
}

sk_status sk_user_code_open(sk_user_code *user_code, sk_error *err) {
    char message[SK_MESSAGE_BYTES] = "";
    fenv_t mode;
    fegetenv(&mode);
    const int code =
        user_code->open ? user_code->open(&user_code->setup, &user_code->state, message) : 0;
    fesetenv(&mode);
    user_code->is_open = code == 0;
    return complain(user_code, SK_BAD_INPUT, "open", code, message, err);
}

sk_status sk_user_code_score(const sk_user_code *user_code, sk_scoring batch, sk_error *err) {
    char message[SK_MESSAGE_BYTES] = "";
    batch.setup = &user_code->setup;
    batch.message = message;
    fenv_t mode;
    fegetenv(&mode);
    const int code =
        (batch.stream ? user_code->on_gpu : user_code->on_host)(user_code->state, &batch);
    fesetenv(&mode);
    return complain(user_code, SK_FAILED, "score", code, message, err);
}

void sk_user_code_release(sk_user_code *user_code) {
    fenv_t mode;
    fegetenv(&mode);
    if (user_code->is_open && user_code->close)
        user_code->close(user_code->state);
    if (user_code->library)
        dlclose(user_code->library);
    fesetenv(&mode);
    *user_code = (sk_user_code){0};
}
