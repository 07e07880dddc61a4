/* Puts individuals before a guest: in batches, on either engine, or one at a time if it is slow. */
#ifndef SK_PROBLEMS_OWN_HOST_H
#define SK_PROBLEMS_OWN_HOST_H

#include "problems/own/guest.h"
#include "problems/problem.h"

/* What a problem with a guest begins with. */
typedef struct {
    sk_problem problem;
    sk_guest guest;
    uint32_t demes, size; /* of the run */
} sk_hosting;

/* Once it has its layout: gives the problem a judge that calls the guest. */
void sk_host_batches(sk_hosting *hosting);

/* In the arena. The guest must score on the host. */
sk_status sk_host_singly(sk_hosting *hosting, sk_arena *arena, sk_hands **hands, sk_error *err);

#endif
