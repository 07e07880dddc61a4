/* A user's scoring code in this process: a plug-in's, or the callback of a program that embeds
 * Skerry. The floating-point mode is put back after loading it and after each call. */
#ifndef SK_PROBLEMS_OWN_GUEST_H
#define SK_PROBLEMS_OWN_GUEST_H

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
} sk_guest;

/* Checks the library's version and symbols. Release it even if this fails. */
sk_status sk_guest_load(sk_guest *guest, const char *path, sk_error *err);

/* Once its `setup` is filled in. */
sk_status sk_guest_open(sk_guest *guest, sk_error *err);

/* On the GPU if the batch has a stream. It fills in the batch's setup and message. */
sk_status sk_guest_score(const sk_guest *guest, sk_scoring batch, sk_error *err);

/* Also for a zeroed one. */
void sk_guest_release(sk_guest *guest);

#endif
