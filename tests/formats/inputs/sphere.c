/* The plug-in of plugin.yaml. */
#include <skerry/plugin.h>

SK_PLUGIN;

int skerry_score(void *state, const sk_scoring *batch) {
    (void)state;
    for (uint32_t i = 0; i < batch->count; i++) {
        const float *x = (const float *)((const char *)batch->genes + i * batch->stride);
        batch->values[i] = (double)(x[0] * x[0] + x[1] * x[1]);
    }
    return 0;
}
