#include "methods/sharing/matching.h"

static uint32_t need_at(const sk_cover *cover, uint32_t species, uint32_t place) {
    return cover->needs.items[cover->needs.first[species] + place];
}

static void find_kinds(sk_matcher *self) {
    const sk_cover *cover = self->solver->cover;
    memset(self->place, UINT8_MAX, cover->resources);
    for (uint32_t place = 0; place < SK_MOST_KINDS; place++) {
        bool is_kind = true;
        for (uint32_t species = 0; is_kind && species < cover->species; species++)
            is_kind = place < sk_list_length(cover->needs, species) &&
                      need_at(cover, species, place) < cover->required;
        uint64_t users = 0; /* more than the species, if a resource has other places too */
        for (uint32_t species = 0; is_kind && species < cover->species; species++) {
            const uint32_t resource = need_at(cover, species, place);
            users += self->place[resource] == place ? 0 : sk_list_length(cover->users, resource);
            self->place[resource] = (uint8_t)place;
        }
        if (is_kind && users == cover->species)
            self->places[self->kinds++] = place;
    }
}

sk_status sk_matcher_open(sk_matcher *matcher, const sk_solver *solver, sk_arena *arena,
                          sk_error *err) {
    const uint32_t count = solver->cover->resources;
    *matcher = (sk_matcher){solver, .place = SK_TRY_NEW(arena, uint8_t, count, err)};
    uint32_t **arrays[] = {&matcher->match,  &matcher->order, &matcher->reach,
                           &matcher->cursor, &matcher->path,  &matcher->waiting};
    for (size_t i = 0; i < SK_LENGTH(arrays); i++)
        *arrays[i] = SK_TRY_NEW(arena, uint32_t, count, err);
    find_kinds(matcher);
    return SK_OK;
}

static bool is_open(const sk_matcher *self, uint32_t resource, uint32_t place) {
    return self->place[resource] == place && self->solver->state.counts[resource] < SK_COVERED;
}

static bool is_live(const sk_matcher *self, uint32_t species) {
    return self->solver->state.marks[species] == SK_LIVE;
}

/* The left resource that would lose its match if the species were matched, or SK_NOBODY. */
static uint32_t displaced_by(const sk_matcher *self, uint32_t species) {
    const sk_cover *cover = self->solver->cover;
    const uint32_t holder = self->match[need_at(cover, species, self->right)];
    return holder == SK_NOBODY ? holder : need_at(cover, holder, self->left);
}

/* Matches one more left resource, by a breadth-first search. `reach` has the species by which each
 * was reached, and `order` the search that did so. */
static bool augment(sk_matcher *self, uint32_t root) {
    const sk_cover *cover = self->solver->cover;
    uint32_t count = 1, found = SK_NOBODY;
    self->waiting[0] = root;
    self->reach[root] = SK_NOBODY;
    for (uint32_t next = 0; next < count && found == SK_NOBODY; next++)
        SK_EACH_LISTED (user, cover->users, self->waiting[next]) {
            if (!is_live(self, *user))
                continue;
            const uint32_t loser = displaced_by(self, *user);
            if (loser == SK_NOBODY) {
                found = *user;
                break;
            }
            if (self->order[loser] != root) {
                self->order[loser] = root;
                self->reach[loser] = *user;
                self->waiting[count++] = loser;
            }
        }
    for (uint32_t at = found; at != SK_NOBODY; at = self->reach[need_at(cover, at, self->left)])
        self->match[need_at(cover, at, self->right)] = at;
    return found != SK_NOBODY;
}

static bool match_all(sk_matcher *self) {
    const uint32_t required = self->solver->cover->required;
    memset(self->match, 0xFF, required * sizeof *self->match);
    memset(self->order, 0xFF, required * sizeof *self->order);
    int64_t surplus = 0;
    for (uint32_t resource = 0; resource < required; resource++) {
        if (is_open(self, resource, self->left) && !augment(self, resource))
            return false;
        surplus += is_open(self, resource, self->right) - is_open(self, resource, self->left);
    }
    return surplus == 0;
}

/* Tarjan's search, with no recursion. Once a resource's strong component is known, its `reach`
 * names that, and its `order` is SK_NOBODY. */
static void find_components(sk_matcher *self, uint32_t root, uint32_t *clock) {
    const sk_lists users = self->solver->cover->users;
    uint32_t depth = 1, waiting = 0;
    self->path[0] = root;
    while (depth > 0) {
        const uint32_t at = self->path[depth - 1];
        if (self->order[at] == 0) {
            self->order[at] = self->reach[at] = ++*clock;
            self->cursor[at] = users.first[at];
            self->waiting[waiting++] = at;
        }
        if (self->cursor[at] == users.first[at + 1]) {
            depth--;
            for (bool is_first = self->reach[at] == self->order[at]; is_first;) {
                const uint32_t member = self->waiting[--waiting];
                self->order[member] = SK_NOBODY;
                self->reach[member] = self->reach[at];
                is_first = member != at;
            }
            continue;
        }
        const uint32_t user = users.items[self->cursor[at]];
        const uint32_t next = is_live(self, user) ? displaced_by(self, user) : at;
        if (self->order[next] == 0) {
            self->path[depth++] = next;
            continue;
        }
        if (self->order[next] != SK_NOBODY)
            self->reach[at] = SK_MIN(self->reach[at], self->reach[next]);
        self->cursor[at]++;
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
