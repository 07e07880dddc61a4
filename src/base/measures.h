/* A few named figures, such as a solution's errors on one set of rows. */
#ifndef SK_BASE_MEASURES_H
#define SK_BASE_MEASURES_H

#include <math.h>
#include <stdint.h>
#include <string.h>

enum { SK_MAX_MEASURES = 8 };

typedef struct {
    char name[24];
    double value;
} sk_measure;

typedef struct {
    uint32_t count;
    sk_measure items[SK_MAX_MEASURES];
} sk_measures;

/* NaN if there is none of that name. */
static inline double sk_measure_of(const sk_measures *measures, const char *name) {
    for (uint32_t i = 0; i < measures->count; i++)
        if (strcmp(measures->items[i].name, name) == 0)
            return measures->items[i].value;
    return (double)NAN;
}

#endif
