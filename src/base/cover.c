#include "base/cover.h"

sk_status sk_cover_link(sk_cover *cover, sk_arena *arena, sk_error *err) {
    cover->links = cover->needs.first[cover->species];
    uint32_t *first = SK_TRY_NEW(arena, uint32_t, cover->resources + 2, err);
    uint32_t *users = SK_TRY_NEW(arena, uint32_t, cover->links, err);
    for (uint32_t link = 0; link < cover->links; link++)
        first[cover->needs.items[link] + 2]++;
    for (uint32_t resource = 0; resource < cover->resources; resource++)
        first[resource + 2] += first[resource + 1];
    for (uint32_t species = 0; species < cover->species; species++)
        SK_EACH_LISTED (need, cover->needs, species)
            users[first[*need + 1]++] = species;
    cover->users = (sk_lists){first, users};
    return SK_OK;
}
