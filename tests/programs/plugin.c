/* A plug-in for the tests, with a fault if one is named when it is built. Its first objective is
 * the sum of each gene times its number, its second minus that, and a constraint is the first gene
 * less 1. */
#include <fenv.h>
#include <skerry/plugin.h>
#include <stdio.h>
#include <string.h>

#ifndef VERSION
#define VERSION SK_PLUGIN_VERSION
#endif

#ifndef WITHOUT_VERSION
const uint32_t skerry_plugin_version = VERSION;
#endif

int skerry_open(const sk_setup *setup, void **state, char *message) {
    (void)state;
    snprintf(message, SK_MESSAGE_BYTES, "its options are %s", setup->options);
    return strstr(setup->options, "refuse") != NULL;
}

static double gene_of(const sk_setup *setup, const void *genes, uint32_t gene) {
    const uint32_t *words = genes;
    if (setup->kind == SK_GENES_REAL)
        return (double)((const float *)genes)[gene];
    if (setup->kind == SK_GENES_FLOAT64)
        return ((const double *)genes)[gene];
    return setup->kind == SK_GENES_BITS ? words[gene / 32] >> gene % 32 & 1 : words[gene];
}

#ifdef ONLY_CUDA
#define skerry_score skerry_score_cuda
#endif

int skerry_score(void *state, const sk_scoring *batch) {
    (void)state;
    const sk_setup *setup = batch->setup;
    for (size_t i = 0; i < batch->count; i++) {
        const void *genes = (const char *)batch->genes + i * batch->stride;
        double *values = batch->values + i * (setup->objectives + setup->constraints);
        values[0] = strstr(setup->options, "noise") ? batch->seeds[i] * 1e-12 : 0;
        for (uint32_t gene = 0; gene < setup->genes; gene++)
            values[0] += gene * gene_of(setup, genes, gene);
        if (setup->objectives > 1)
            values[1] = -values[0];
        if (setup->constraints)
            values[setup->objectives] = gene_of(setup, genes, 0) - 1;
    }
    if (strstr(setup->options, "round"))
        fesetround(FE_UPWARD);
    snprintf(batch->message, SK_MESSAGE_BYTES, "out of licences");
    return strstr(setup->options, "fail") ? 7 : 0;
}
