/* The method and its demes on one engine, as its host code has them. */
#ifndef SK_METHODS_GENERATIONAL_POPULATION_H
#define SK_METHODS_GENERATIONAL_POPULATION_H

#include "methods/generational/in_place.h"
#include "methods/generational/mating.h"
#include "methods/generational/selection.h"
#include "methods/method.h"
#include "operators/migration.h"
#include "operators/restarts.h"
#include "operators/statistics.h"

typedef struct {
    sk_method method;
    sk_selection selection;
    const sk_passes *passes; /* the genome's */
    bool cpu_only;           /* the job rules out a GPU */
} sk_generational;

/* The operators' settings that depend on a subproblem's cases and units. */
typedef struct {
    sk_ranking rules;
    sk_size_archive archive;
    sk_statistics statistics;
} sk_operator_settings;

/* Batches follow each other on one stream, and so share the operators' scratch memory. */
struct sk_population {
    const sk_generational *settings;
    const sk_workspace *workspace;
    sk_pool pools[2];          /* generation g is in pools[g % 2] */
    sk_in_place_pool in_place; /* unless its size is 0, both pools are this one's */
    sk_mating_args mating;
    sk_ranker ranker;
    sk_size_archive archive; /* with no places if demes keep no front */
    sk_restarts restarts;    /* with no patience if there are none */
    sk_statistics statistics;
    sk_migration migration;
};

/* For sk_method_type.open. */
sk_status sk_population_open(const sk_method *method, const sk_workspace *workspace, uint32_t count,
                             sk_arena *arena, sk_population **population, sk_error *err);

/* The population's own, as they are for a batch's subproblem. */
sk_operator_settings sk_settings_for(const sk_population *self, const sk_batch *batch);

/* Collective, with a local status: at the end of a pass, gives the workspace the next one's
 * features. */
sk_status sk_select_features(const sk_workspace *workspace, const sk_all_demes *demes,
                             sk_error *err);

#endif
