/* A plug-in for tour.yaml: the length of a closed tour of towns that stand evenly round a circle.
 *
 *     cc -shared -fPIC -O2 $(pkg-config --cflags skerry) tour.c -o tour.so -lm
 */
#include <math.h>
#include <skerry/plugin.h>
#include <stdio.h>
#include <stdlib.h>

SK_PLUGIN;

/* The state is the distance to a town so many places on. `options` is the radius. */
int skerry_open(const sk_setup *setup, void **state, char *message) {
    const double radius = strtod(setup->options, NULL);
    if (setup->kind != SK_GENES_PERMUTATION || !(radius > 0)) {
        snprintf(message, SK_MESSAGE_BYTES, "it needs a permutation, and a radius as its options");
        return 1;
    }
    double *distances = *state = malloc(setup->genes * sizeof *distances);
    for (uint32_t apart = 0; distances && apart < setup->genes; apart++)
        distances[apart] = 2 * radius * sin(acos(-1) * apart / setup->genes);
    return distances ? 0 : 1;
}

int skerry_score(void *state, const sk_scoring *batch) {
    const double *distances = state;
    const uint32_t towns = batch->setup->genes;
    for (uint32_t i = 0; i < batch->count; i++) {
        const uint32_t *tour = (const uint32_t *)((const char *)batch->genes + i * batch->stride);
        batch->values[i] = 0;
        for (uint32_t stop = 0; stop < towns; stop++)
            batch->values[i] += distances[(tour[(stop + 1) % towns] + towns - tour[stop]) % towns];
    }
    return 0;
}

void skerry_close(void *state) { free(state); }
