/* A method is one way to search. It says what a deme is, and what demes donate to each other. In
 * each generation it is asked for offspring, an evaluator scores those, and it is told when that is
 * done. */
#ifndef SK_METHODS_METHOD_H
#define SK_METHODS_METHOD_H

#include "base/arrays.h"
#include "base/deme_stats.h"
#include "base/event_timers.h"
#include "base/measures.h"
#include "comm/comm.h"
#include "genomes/workspace.h"
#include "operators/exchange.h"

typedef struct sk_method sk_method;

/* A method's demes on one engine. */
typedef struct sk_population sk_population;

/* One generation of some demes. */
typedef struct {
    sk_batch batch;
    sk_deme_stats *stats; /* in engine memory, with an entry for each member */
    sk_timer timer;       /* a method marks the end of each of its stages, up to four in all */
} sk_generation;

/* All of a run's demes, between two segments. */
typedef struct {
    const sk_comm *comm; /* of the ranks that have demes */
    uint32_t count, generations;
    const sk_arrays *inputs;     /* the problem's */
    const sk_listener *listener; /* NULL but on rank 0 */
    /* Collective: gives rank 0 a copy of a deme's state, which lasts until the next call. */
    const sk_arrays *(*fetch)(void *context, uint32_t deme);
    void *context;
} sk_all_demes;

/* Beyond so many objectives, crowding no longer spreads a front, and reference directions do. */
enum { SK_FEW_OBJECTIVES = 3 };

/* The calls that take a batch or a generation queue their work on the engine's compute stream. */
typedef struct sk_method_type {
    const char *name;            /* for selection.method */
    uint32_t gene_kinds;         /* a bit for each sk_gene_kind that it can search */
    bool has_several_objectives; /* it is for such problems, and for no others */
    /* Reads the rest of the job's `selection` section, for demes of `size` of a genome, into a
     * method in the job's arena. */
    sk_status (*configure)(const struct sk_method_type *type, sk_job *job, sk_node *section,
                           const sk_genome *genome, uint32_t size, sk_traffic traffic,
                           sk_method **method, sk_error *err);
    /* Sets up `demes` demes on the workspace's engine. The workspace and the arena must outlive
     * them. */
    sk_status (*open)(const sk_method *method, const sk_workspace *workspace, uint32_t demes,
                      sk_arena *arena, sk_population **population, sk_error *err);
    /* Creates or breeds the individuals that are to be scored. A method that scores itself gives
     * offspring with no items. Other demes may be asked and told before these are told. */
    sk_offspring (*ask)(sk_population *population, const sk_generation *generation);
    /* Once the offspring's pool has their scores: updates the demes, and fills in the statistics.
     */
    void (*tell)(sk_population *population, const sk_generation *generation);
    size_t (*donation_bytes)(const sk_method *method, const sk_genome *genome);
    /* After the batch's generation. Donating changes no deme. */
    void (*donate)(sk_population *population, const sk_batch *batch, const sk_exchange *exchange);
    void (*receive)(sk_population *population, const sk_batch *batch, const sk_exchange *exchange);
    /* Lists, in engine memory, all that a deme's future depends on after a generation. A front or
     * an archive that is to be reported is a pool with the prefix front_. */
    void (*state)(const sk_population *population, uint32_t local, uint32_t generation,
                  sk_arrays *state);
    /* Works out again what follows from the state, once that has been copied in. */
    void (*restore)(sk_population *population, const sk_batch *batch);
    /* The best individual that a deme has had, from a copy of its state in host memory. */
    sk_individual (*best_ever)(const sk_arrays *state);

    /* The rest may be NULL. Before any other section but the problem's is read: sets its defaults.
     */
    sk_status (*suggest)(const struct sk_method_type *type, sk_job *job, sk_error *err);
    /* Once the genome is bound: works out, in the arena, what all demes start from. */
    sk_status (*bind)(sk_method *method, const sk_genome *genome, sk_arena *arena, sk_error *err);
    /* Adds a deme's figures, from a copy of its state, to the run's, which are empty at first. */
    void (*account)(const sk_arrays *state, sk_measures *totals);
    /* The names of the arrays that best_ever and account read, and then NULL. Those with the prefix
     * best_ or front_ need not be listed. */
    const char *const *reported;
    /* For work over all demes. The first gives the next generation, after so many, that such work
     * must follow; or UINT32_MAX. A segment ends there, and so does a run that has met its target.
     */
    uint32_t (*segment_end)(const sk_method *method, uint32_t generations);
    /* The second does the work. It is collective, with a local status. It must change nothing that
     * it reads, since a resumed run may do it again. */
    sk_status (*between_segments)(sk_population *population, const sk_all_demes *demes,
                                  sk_error *err);
} sk_method_type;

struct sk_method {
    const sk_method_type *type;
    uint32_t size;
    sk_traffic traffic;
    uint32_t most_arrivals; /* in one deme, in one epoch */
    double cost; /* of its own work for one individual, as in GPops; 0 if that is little */
    /* Where a deme's work is one long chain of steps, a CPU is faster than a GPU for up to so many
     * demes on a rank. Otherwise 0. */
    uint32_t serial_demes;

    uint32_t archive; /* with several objectives, the places of a deme's front; otherwise 0 */
    uint32_t born; /* of a deme's individuals, those that are new in a generation after the first */
};

/* For the configure of a method that does not use the genome's operators: takes their defaults out
 * of the job, and refuses any that it gives. A method from --set clears the file's own too, so that
 * a study can vary it. */
sk_status sk_drop_breeding_keys(sk_job *job, const sk_node *section, sk_error *err);

/* For state: adds an array of words, or of items that consist of doubles, unless it is empty. */
void sk_add_state(sk_arrays *arrays, const char *name, size_t item_bytes, size_t count, void *data);

/* The best_ever of a method whose state has a pool with the prefix best_. */
sk_individual sk_best_in_state(const sk_arrays *state);

static inline uint32_t sk_method_segment_end(const sk_method *method, uint32_t generations) {
    return method->type->segment_end ? method->type->segment_end(method, generations) : UINT32_MAX;
}

#endif
