/* A cover is a set of species, and the resources that each needs. A solution is a subset of the
 * species, as a bit for each, that uses every required resource exactly once and any other at most
 * once. If none is required, the cover is a packing, and the more species a solution has, the
 * better. */
#ifndef SK_BASE_COVER_H
#define SK_BASE_COVER_H

#include "base/portable.h"

/* List i is items[first[i]] to items[first[i + 1] - 1], in rising order. */
typedef struct {
    const uint32_t *first, *items;
} sk_lists;

typedef struct {
    uint32_t species, resources;
    uint32_t required; /* resources 0 to required - 1 must be used */
    uint32_t links;    /* the number of (species, resource) pairs */
    sk_lists needs;    /* each species' resources, never empty */
    sk_lists users;    /* each resource's species */
} sk_cover;

enum { SK_MOST_SPECIES = 1 << 26, SK_MOST_LINKS = 1 << 28 };

#define SK_EACH_LISTED(at, lists, i)                                                               \
    for (const uint32_t *(at) = (lists).items + (lists).first[i],                                  \
                        *at##_end = (lists).items + (lists).first[(i) + 1];                        \
         (at) < at##_end; (at)++)

SK_INLINE uint32_t sk_list_length(sk_lists lists, uint32_t i) {
    return lists.first[i + 1] - lists.first[i];
}

/* The words of a bit set of `count` members. There is at least one, so that no array is empty. */
#define SK_SET_WORDS(count) ((count) / 32 + 1)

#ifndef __CUDACC__
#include "base/arena.h"
#include "base/status.h"

/* Works out `links` and `users`, in the arena, from the other fields. */
sk_status sk_cover_link(sk_cover *cover, sk_arena *arena, sk_error *err);
#endif

#endif
