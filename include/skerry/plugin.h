/* The interface of a plug-in: a shared library that scores batches of vectors for a job whose
 * `problem.type` is `plugin`. It needs this header alone, and links with nothing of Skerry's.
 *
 * A plug-in says SK_PLUGIN once, and defines skerry_score, skerry_score_cuda or both. Each rank
 * loads it for itself, and calls it from one thread. A call gives 0, or else fails the run, and may
 * then leave a message. Later releases add fields only at the ends of these structs. */
#ifndef SKERRY_PLUGIN_H
#define SKERRY_PLUGIN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SK_PLUGIN_VERSION 1
#define SK_PLUGIN const uint32_t skerry_plugin_version = SK_PLUGIN_VERSION

enum { SK_MESSAGE_BYTES = 512 };

/* A real is a float, and a float64 a double. The genes of a permutation or an assignment are
 * uint32_t, from 0. Bit i is bit i % 32 of uint32_t i / 32. */
typedef enum {
    SK_GENES_BITS = 1,
    SK_GENES_REAL = 2,
    SK_GENES_PERMUTATION = 3,
    SK_GENES_ASSIGNMENT = 4,
    SK_GENES_FLOAT64 = 5
} sk_genes;

/* What the job says. It lasts until the plug-in is closed. */
typedef struct {
    uint32_t kind; /* an sk_genes */
    uint32_t genes, choices;
    uint32_t objectives, constraints;
    const char *options; /* `problem.options` as JSON; "null" if there are none */
    const char *folder;  /* that the job's paths are relative to */
    uint32_t threads;    /* that this rank may use */
    int device;          /* the GPU that skerry_score_cuda will be called on, or -1 */
} sk_setup;

/* In host memory, or for skerry_score_cuda in device memory, but for `setup` and `message`. */
typedef struct {
    const sk_setup *setup;
    uint32_t count;
    size_t stride; /* the bytes from one individual's genes to the next's: a multiple of 16 */
    const void *genes;
    const uint32_t *seeds; /* each evaluation's own, below 2^31 */
    /* For each individual in turn, its objectives and then its constraints, which are met at 0 or
     * below. They start as NaN, and an individual with any that is not finite is the worst. */
    double *values;
    void *stream; /* a cudaStream_t for the work, which need not have ended on return; or NULL */
    char *message;
} sk_scoring;

typedef int sk_score_function(void *state, const sk_scoring *batch);

#pragma GCC visibility push(default)
extern const uint32_t skerry_plugin_version;
sk_score_function skerry_score, skerry_score_cuda;

/* These two may be left out. What open puts in `state` is given to the others. */
int skerry_open(const sk_setup *setup, void **state, char *message);
void skerry_close(void *state);
#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
