#include "methods/sharing/matching.h"

static uint32_t need_at(const sk_cover *cover, uint32_t species, uint32_t place) {
    return cover->needs.items[cover->needs.first[species] + place];
}

static void find_kinds(sk_matcher *own) {
    const sk_cover *cover = own->solver->cover;
    memset(own->place, UINT8_MAX, cover->resources);
    for (uint32_t place = 0; place < SK_MOST_KINDS; place++) {
        bool is_kind = true;
        for (uint32_t species = 0; is_kind && species < cover->species; species++)
            is_kind = place < sk_list_length(cover->needs, species) &&
                      need_at(cover, species, place) < cover->required;
        uint64_t users = 0; /* more than the species, if a resource has other places too */
        for (uint32_t species = 0; is_kind && species < cover->species; species++) {
            const uint32_t resource = need_at(cover, species, place);
            users += own->place[resource] == place ? 0 : sk_list_length(cover->users, resource);
            own->place[resource] = (uint8_t)place;
        }
        if (is_kind && users == cover->species)
            own->places[own->kinds++] = place;
    }
}

sk_status sk_matcher_open(sk_matcher *matcher, const sk_solver *solver, sk_arena *arena,
                          sk_error *err) {
    const uint32_t count = solver->cover->resources;
    *matcher = (sk_matcher){solver, .place = SK_NEW(arena, uint8_t, count)};
    uint32_t **arrays[] = {&matcher->match,  &matcher->order, &matcher->reach,
                           &matcher->cursor, &matcher->path,  &matcher->waiting};
    for (size_t i = 0; i < SK_LENGTH(arrays); i++)
        if (!matcher->place || !(*arrays[i] = SK_NEW(arena, uint32_t, count)))
            return SK_NO_MEMORY(err);
    find_kinds(matcher);
    return SK_OK;
}

static bool is_open(const sk_matcher *own, uint32_t resource, uint32_t place) {
    return own->place[resource] == place && own->solver->own.counts[resource] < SK_COVERED;
}

static bool is_live(const sk_matcher *own, uint32_t species) {
    return own->solver->own.marks[species] == SK_LIVE;
}

/* The left resource that would lose its match if the species were matched, or SK_NOBODY. */
static uint32_t displaced_by(const sk_matcher *own, uint32_t species) {
    const sk_cover *cover = own->solver->cover;
    const uint32_t holder = own->match[need_at(cover, species, own->right)];
    return holder == SK_NOBODY ? holder : need_at(cover, holder, own->left);
}

/* Matches one more left resource, by a breadth-first search. `reach` has the species by which each
 * was reached, and `order` the search that did so. */
static bool augment(sk_matcher *own, uint32_t root) {
    const sk_cover *cover = own->solver->cover;
    uint32_t count = 1, found = SK_NOBODY;
    own->waiting[0] = root;
    own->reach[root] = SK_NOBODY;
    for (uint32_t next = 0; next < count && found == SK_NOBODY; next++)
        SK_EACH_LISTED (user, cover->users, own->waiting[next]) {
            if (!is_live(own, *user))
                continue;
            const uint32_t loser = displaced_by(own, *user);
            if (loser == SK_NOBODY) {
                found = *user;
                break;
            }
            if (own->order[loser] != root) {
                own->order[loser] = root;
                own->reach[loser] = *user;
                own->waiting[count++] = loser;
            }
        }
    for (uint32_t at = found; at != SK_NOBODY; at = own->reach[need_at(cover, at, own->left)])
        own->match[need_at(cover, at, own->right)] = at;
    return found != SK_NOBODY;
}

static bool match_all(sk_matcher *own) {
    const uint32_t required = own->solver->cover->required;
    memset(own->match, 0xFF, required * sizeof *own->match);
    memset(own->order, 0xFF, required * sizeof *own->order);
    int64_t surplus = 0;
    for (uint32_t resource = 0; resource < required; resource++) {
        if (is_open(own, resource, own->left) && !augment(own, resource))
            return false;
        surplus += is_open(own, resource, own->right) - is_open(own, resource, own->left);
    }
    return surplus == 0;
}

/* Tarjan's search, with no recursion. Once a resource's strong component is known, its `reach`
 * names that, and its `order` is SK_NOBODY. */
static void find_components(sk_matcher *own, uint32_t root, uint32_t *clock) {
    const sk_lists users = own->solver->cover->users;
    uint32_t depth = 1, waiting = 0;
    own->path[0] = root;
    while (depth > 0) {
        const uint32_t at = own->path[depth - 1];
        if (own->order[at] == 0) {
            own->order[at] = own->reach[at] = ++*clock;
            own->cursor[at] = users.first[at];
            own->waiting[waiting++] = at;
        }
        if (own->cursor[at] == users.first[at + 1]) {
            depth--;
            for (bool is_first = own->reach[at] == own->order[at]; is_first;) {
                const uint32_t member = own->waiting[--waiting];
                own->order[member] = SK_NOBODY;
                own->reach[member] = own->reach[at];
                is_first = member != at;
            }
            continue;
        }
        const uint32_t user = users.items[own->cursor[at]];
        const uint32_t next = is_live(own, user) ? displaced_by(own, user) : at;
        if (own->order[next] == 0) {
            own->path[depth++] = next;
            continue;
        }
        if (own->order[next] != SK_NOBODY)
            own->reach[at] = SK_MIN(own->reach[at], own->reach[next]);
        own->cursor[at]++;
    }
}

/* A species is in some perfect matching just if it lies on a cycle of displacements. */
bool sk_exclude_unmatched(sk_matcher *matcher, uint32_t left, uint32_t right, bool *changed) {
    const sk_cover *cover = matcher->solver->cover;
    matcher->left = matcher->places[left];
    matcher->right = matcher->places[right];
    if (!match_all(matcher))
        return false;
    memset(matcher->order, 0, cover->required * sizeof *matcher->order);
    for (uint32_t resource = 0, clock = 0; resource < cover->required; resource++)
        if (is_open(matcher, resource, matcher->left) && matcher->order[resource] == 0)
            find_components(matcher, resource, &clock);
    for (uint32_t species = 0; species < cover->species; species++)
        if (is_live(matcher, species) && matcher->reach[need_at(cover, species, matcher->left)] !=
                                             matcher->reach[displaced_by(matcher, species)]) {
            sk_exclude(matcher->solver, species);
            *changed = true;
        }
    return true;
}
