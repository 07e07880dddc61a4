/* A plug-in for the benchmark of tours. Its options are the towns' coordinates, as a list of
 * numbers, and distances are rounded as in TSPLIB's EUC_2D. */
#include <math.h>
#include <skerry/plugin.h>
#include <stdlib.h>

SK_PLUGIN;

int skerry_open(const sk_setup *setup, void **state, char *message) {
    (void)message;
    double *places = *state = calloc(2 * (size_t)setup->genes, sizeof *places);
    char *at = (char *)setup->options;
    for (uint32_t i = 0; places && i < 2 * setup->genes; i++)
        places[i] = strtod(at + 1, &at);
    return places ? 0 : 1;
}

int skerry_score(void *state, const sk_scoring *batch) {
    const double(*places)[2] = state;
    const uint32_t towns = batch->setup->genes;
    for (uint32_t i = 0; i < batch->count; i++) {
        const uint32_t *tour = (const uint32_t *)((const char *)batch->genes + i * batch->stride);
        batch->values[i] = 0;
        for (uint32_t stop = 0; stop < towns; stop++) {
            const double *from = places[tour[stop]], *to = places[tour[(stop + 1) % towns]],
                         x = to[0] - from[0], y = to[1] - from[1];
            batch->values[i] += (int)(sqrt(x * x + y * y) + 0.5);
        }
    }
    return 0;
}

void skerry_close(void *state) { free(state); }
