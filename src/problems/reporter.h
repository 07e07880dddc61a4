/* A reporter turns the demes' best individuals into a problem's results: a tree of named values,
 * which is stored and shown by code that does not know what they mean. It works on copies, so
 * nothing that it does changes the search. All calls are rank 0's. */
#ifndef SK_PROBLEMS_REPORTER_H
#define SK_PROBLEMS_REPORTER_H

#include "model/abridge.h"
#include "problems/problem.h"
#include "record/summary.h"

/* What a reporter is told of the search. */
typedef struct {
    const sk_problem *problem;
    const sk_genome *genome;
    uint32_t front_places; /* of each deme's front or archive; 0 if there is none */
    double target;         /* as it is minimised; minus infinity if there is none */
    uint32_t threads;
    uint32_t demes;          /* of each subproblem: deme d is of number d / demes */
    const sk_arrays *inputs; /* the problem's */
    double time_limit;       /* stop.time, in seconds; 0 if there is none */
    uint32_t subproblems;    /* that the run reports on */
} sk_search_info;

/* What a run has used of stop.time by the end of its first generation, in seconds. */
typedef struct {
    double limit, loading, generation;
} sk_time_used;

struct sk_reporter {
    /* Gives the state that the next three take, in the arena. */
    sk_status (*open)(sk_search_info search, sk_arena *arena, void **report, sk_error *err);
    /* Takes each deme in turn, in host memory that is then reused. */
    void (*take)(void *report, uint32_t deme, sk_individual best, const sk_pool *front);
    /* Puts the results into the summary's values, in the user's units, and sets any remark and
     * warning. They include `solutions`, `search/fitness`, and under `best`, its `fitness`, `size`,
     * `deme`, `solution` and `genes`. */
    sk_status (*write)(void *report, sk_summary *summary, sk_error *err);
    /* NULL if writing takes no time. In place of write: estimates its seconds. Given `used`, it
     * refuses a limit that leaves too few. */
    sk_status (*time)(void *report, const sk_time_used *used, sk_arena *arena, double *seconds,
                      sk_error *err);
    /* Adds `best` and `front` to a printed summary, from the values alone. */
    void (*print)(const sk_values *values, sk_text *out);
    /* NULL, or gives what is to be said below the other groups' figures, if anything. */
    const char *(*footnote)(const sk_values *values);
    /* NULL, or in place of write: quickly adds a model that is like the one to be chosen, as a line
     * for each subproblem that has been given demes. */
    sk_status (*preview)(void *report, sk_text *out, sk_error *err);
};

/* Adds a model's text to a preview. */
static inline void sk_add_preview(sk_text *out, const char *model) {
    sk_model_abridge(out, model, 1000);
    sk_text_add(out, "\n");
}

#endif
