/* Species, and the resources that each needs. A solution is a set of species, as a bit for each,
 * that has every required resource once and no other twice. If none is required, the cover is a
 * packing, and the more species a solution has, the better. */
#ifndef SK_BASE_COVER_H
#define SK_BASE_COVER_H

#include "base/portable.h"

/* List i is items[first[i]] to items[first[i + 1] - 1], in rising order. */
typedef struct {
    const uint32_t *first, *items;
} sk_lists;

typedef struct {
    uint32_t species, resources;
    uint32_t required; /* the first so many resources are */
    uint32_t links;    /* the length of all the needs, and of all the users */
    sk_lists needs;    /* of each species, never empty */
    sk_lists users;    /* of each resource */
} sk_cover;

enum { SK_MOST_SPECIES = 1 << 26, SK_MOST_LINKS = 1 << 28 };

#define SK_EACH_LISTED(at, lists, i)                                                               \
    for (const uint32_t *(at) = (lists).items + (lists).first[i],                                  \
                        *at##_end = (lists).items + (lists).first[(i) + 1];                        \
         (at) < at##_end; (at)++)

SK_INLINE uint32_t sk_list_length(sk_lists lists, uint32_t i) {
    return lists.first[i + 1] - lists.first[i];
}

/* Of a set of so many. There is always one, so that no array is empty. */
#define SK_SET_WORDS(count) ((count) / 32 + 1)

#ifndef __CUDACC__
#include "base/arena.h"
#include "base/status.h"

/* Fills in the links and the users, in the arena, from all the rest. */
sk_status sk_cover_link(sk_cover *cover, sk_arena *arena, sk_error *err);
#endif

#endif
