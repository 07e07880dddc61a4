/* A few named figures, such as a solution's errors on one set of rows. */
#ifndef SK_BASE_MEASURES_H
#define SK_BASE_MEASURES_H

#include <stdint.h>

enum { SK_MAX_MEASURES = 8 };

typedef struct {
    char name[24];
    double value;
} sk_measure;

typedef struct {
    uint32_t count;
    sk_measure items[SK_MAX_MEASURES];
} sk_measures;

#endif
