/* A user's scoring code in this process: a plug-in's, or the callback of a program that embeds
 * Skerry. The floating-point mode is put back after loading it and after each call. */
#ifndef SK_EVALUATORS_PLUGIN_USER_CODE_H
#define SK_EVALUATORS_PLUGIN_USER_CODE_H

#include "base/status.h"

#include <skerry/plugin.h>

typedef struct {
    const char *name; /* for messages */
    void *library, *state;
    sk_score_function *on_host, *on_gpu; /* either may be NULL */
    int (*open)(const sk_setup *setup, void **state, char *message);
    void (*close)(void *state);
    bool is_open;
    sk_setup setup;
} sk_user_code;

/* Checks the library's version and symbols. Release it even if this fails. */
sk_status sk_user_code_load(sk_user_code *user_code, const char *path, sk_error *err);

/* Once its `setup` is filled in. */
sk_status sk_user_code_open(sk_user_code *user_code, sk_error *err);

/* On the GPU if the batch has a stream. It fills in the batch's setup and message. */
sk_status sk_user_code_score(const sk_user_code *user_code, sk_scoring batch, sk_error *err);

/* Also for a zeroed one. */
void sk_user_code_release(sk_user_code *user_code);

#endif
