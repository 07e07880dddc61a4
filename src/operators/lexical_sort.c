#include "operators/lexical_sort.h"

#include "cpu/sort.h"

#define NO_ENTRANT UINT32_MAX

/* One deme, as the only member of a batch, and a thread's scratch for each of its entrants. */
typedef struct {
    sk_nondominated_sort args;
    sk_member member;
    sk_sort_key *spare;
    double *crowding;
    uint32_t *latest; /* of each front, the last to join; args.lists links each to the one before */
} deme;

enum { SCRATCH_OF_AN_ENTRANT = sizeof(sk_sort_key) + sizeof(double) + sizeof(uint32_t) };

static void open_deme(deme *self, const sk_nondominated_sort *all, uint32_t member, void *scratch) {
    const size_t first = (size_t)member * all->count;
    const sk_member own = all->batch.members[member];
    *self = (deme){*all, {own.deme, 0}, .spare = scratch};
    self->crowding = (double *)(self->spare + all->count);
    self->latest = (uint32_t *)(self->crowding + all->count);
    sk_nondominated_sort *args = &self->args;
    args->batch.members = &self->member;
    args->holders = sk_pool_from(&all->holders, own.local * all->places);
    args->challengers = sk_pool_from(&all->challengers, own.local * (all->count - all->places));
    args->points = sk_points_of(all, member);
    args->entrants += first;
    args->lists += first;
    args->keys += first;
}

/* Winners take the first vacant places, so those far beyond the last holder would stay empty. */
static void skip_empty_places(sk_nondominated_sort *args) {
    uint32_t used = args->places;
    while (used > 0 && args->holders.sizes[used - 1] == 0)
        used--;
    const uint32_t challengers = args->count - args->places;
    args->skipped = args->places - SK_MIN(used + challengers, args->places);
    args->places -= args->skipped;
    args->count -= args->skipped;
}

static double value_of(const deme *self, uint32_t objective, uint32_t entrant) {
    return self->args.points[(size_t)objective * self->args.count + entrant];
}

/* Sorts keys whose minors are entrants: by this objective, then by the later ones, and then by
 * number. */
static void sort_from(const deme *self, uint32_t objective, sk_sort_key *keys, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        keys[i].major = sk_fitness_order(value_of(self, objective, (uint32_t)keys[i].minor));
    sk_sort_keys(keys, self->spare, count);
    for (uint32_t first = 0, end = 1; objective + 1 < self->args.dimensions && first < count;
         first = end++) {
        while (end < count && keys[end].major == keys[first].major)
            end++;
        if (end - first > 1)
            sort_from(self, objective + 1, keys + first, end - first);
    }
}

static uint32_t compare(const deme *self, uint32_t a, uint32_t b) {
    return sk_compare(self->args.points, self->args.count, self->args.dimensions, a, b);
}

/* With two objectives, the front's latest is its best in the second, and so decides. */
static bool front_dominates(const deme *self, uint32_t front, uint32_t entrant) {
    uint32_t other = self->latest[front];
    if (sk_objective_count(&self->args.holders) == 2)
        return compare(self, other, entrant) == SK_DOMINATES;
    while (other != NO_ENTRANT && compare(self, other, entrant) != SK_DOMINATES)
        other = self->args.lists[other];
    return other != NO_ENTRANT;
}

/* The first of the fronts so far that does not dominate the entrant, or else their number. */
static uint32_t front_for(const deme *self, uint32_t fronts, uint32_t entrant) {
    uint32_t low = 0, high = fronts;
    while (low < high) {
        const uint32_t middle = (low + high) / 2;
        if (front_dominates(self, middle, entrant))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* An entrant beyond the first `most` fronts has none. */
static void find_fronts(deme *self, uint32_t most) {
    const sk_nondominated_sort *args = &self->args;
    for (uint32_t entrant = 0; entrant < args->count; entrant++) {
        sk_gather_points_item(args, entrant, SK_ALONE);
        args->keys[entrant].minor = entrant;
    }
    sort_from(self, 0, args->keys, args->count);
    for (uint32_t i = 0, fronts = 0, before = 0; i < args->count; i++) {
        const uint32_t entrant = (uint32_t)args->keys[i].minor;
        if (i > 0 && compare(self, before, entrant) == SK_EQUALS) {
            args->entrants[entrant] = (sk_entrant){.front = args->entrants[before].front, true};
            continue;
        }
        before = entrant;
        const uint32_t front = front_for(self, fronts, entrant);
        args->entrants[entrant].front = front < most ? front : SK_NO_FRONT;
        if (front == most)
            continue;
        args->lists[entrant] = front < fronts ? self->latest[front] : NO_ENTRANT;
        self->latest[front] = entrant;
        fronts += front == fronts;
    }
}

/* Keeps the fewest fronts that fill the places. */
static void find_wanted_fronts(deme *self) {
    find_fronts(self, SK_NO_FRONT);
    const sk_nondominated_sort *args = &self->args;
    uint32_t *sizes = memset(args->lists, 0, args->count * sizeof *sizes), wanted = 0;
    for (uint32_t entrant = 0; entrant < args->count; entrant++)
        sizes[args->entrants[entrant].front] += !args->entrants[entrant].is_out;
    for (uint32_t filled = 0; filled < args->places && wanted < args->count;)
        filled += sizes[wanted++];
    for (sk_entrant *entrant = args->entrants; entrant < args->entrants + args->count; entrant++)
        entrant->front = entrant->front < wanted ? entrant->front : SK_NO_FRONT;
}

/* `line` is a front, in the order of the objective. */
static void crowd_front(const deme *self, uint32_t objective, const sk_sort_key *line,
                        uint32_t length) {
#define VALUE(i) value_of(self, objective, (uint16_t)line[i].minor)
    const double extent = VALUE(length - 1) - VALUE(0);
    for (uint32_t i = 0; i < length; i++)
        self->crowding[(uint16_t)line[i].minor] += sk_share_of_extent(
            i == 0 || i == length - 1 ? HUGE_VAL : VALUE(i + 1) - VALUE(i - 1), extent);
#undef VALUE
}

/* A key here has 16 bits of front, 64 of value, and then the entrant. */
static void crowd(const deme *self, uint32_t objective) {
    const sk_nondominated_sort *args = &self->args;
    sk_sort_key *keys = args->keys;
    uint32_t count = 0;
    for (uint32_t entrant = 0; entrant < args->count; entrant++) {
        const uint64_t front = args->entrants[entrant].front,
                       order = sk_fitness_order(value_of(self, objective, entrant));
        keys[count] = (sk_sort_key){front << 48 | order >> 16, order << 48 | entrant};
        count += sk_has_front(args->entrants[entrant]);
    }
    sk_sort_keys(keys, self->spare, count);
    for (uint32_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && keys[end].major >> 48 == keys[first].major >> 48)
            end++;
        crowd_front(self, objective, keys + first, end - first);
    }
}

static void sort_deme(deme *self) {
    sk_nondominated_sort *args = &self->args;
    if (args->ordering == SK_BY_FRONTS) {
        find_wanted_fronts(self);
    } else if (args->ordering == SK_BY_ARCHIVE) {
        skip_empty_places(args);
        find_fronts(self, 1);
    }
    memset(self->crowding, 0, args->count * sizeof *self->crowding);
    for (uint32_t objective = 0; objective < sk_objective_count(&args->holders); objective++)
        crowd(self, objective);
    for (uint32_t entrant = 0; entrant < args->count; entrant++)
        args->keys[entrant] = sk_key_of_entrant(args, entrant, self->crowding[entrant]);
    sk_sort_keys(args->keys, self->spare, args->count);
    if (args->count == args->places)
        return;
    sk_assign_places_item(args, 0, SK_ALONE);
    for (uint32_t place = 0; place < args->places; place++)
        sk_fill_place_item(args, place, SK_ALONE);
}

typedef struct {
    const sk_nondominated_sort *all;
    void (*work)(deme *);
} task;

static void work_on_demes(const void *args, uint64_t begin, uint64_t end, const sk_worker *worker) {
    const task *given = args;
    for (uint64_t member = begin; member < end; member++) {
        deme self;
        open_deme(&self, given->all, (uint32_t)member, worker->scratch);
        given->work(&self);
    }
}

static void launch(sk_engine *engine, task given) {
    static const sk_kernel kernel = {.cpu = work_on_demes};
    const size_t count = given.all->count;
    sk_engine_launch(
        engine, &kernel,
        (sk_launch){given.all->batch.count, 500 * count, .scratch = count * SCRATCH_OF_AN_ENTRANT},
        &given);
}

void sk_find_fronts(sk_engine *engine, const sk_nondominated_sort *args) {
    launch(engine, (task){args, find_wanted_fronts});
}

void sk_sort_lexically(sk_engine *engine, const sk_nondominated_sort *args) {
    launch(engine, (task){args, sort_deme});
}
