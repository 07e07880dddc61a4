/* The method and its demes on one engine, as its host code has them. */
#ifndef SK_METHODS_GENERATIONAL_POPULATION_H
#define SK_METHODS_GENERATIONAL_POPULATION_H

#include "methods/generational/deme.h"
#include "methods/generational/in_place.h"
#include "methods/generational/selection.h"
#include "methods/method.h"
#include "methods/pareto/pareto.h"

typedef struct {
    sk_method method;
    sk_selection selection;
    const sk_passes *passes; /* the genome's */
    bool cpu_only;           /* the job rules out a GPU */
} sk_generational;

/* Generation g is in pools[g % 2]. Batches follow each other on one stream, and so share the rest.
 * If demes breed in place, both pools are the in-place breeder's. */
struct sk_population {
    const sk_scorer *scorer;
    uint32_t size, born; /* as the method has them */
    uint32_t scheme;
    sk_pool pools[2];
    bool in_place;
    sk_in_place_pool in_place_pool;
    sk_sort_key *spare_keys, *sorting_room;
    sk_sort_key *ranked; /* the keys, as the last ranking left them */
    sk_front_args front; /* with no places if demes keep none */
    sk_pareto pareto;    /* with none archived if there is one objective */
    sk_deme_args shared;
};

static inline uint32_t sk_donated(const sk_method *method) {
    return SK_MIN(method->traffic.migrants, method->most_arrivals);
}

/* For sk_method_type.open. */
sk_status sk_population_open(const sk_method *method, const sk_scorer *scorer, uint32_t count,
                             sk_arena *arena, sk_population **population, sk_error *err);

#endif
