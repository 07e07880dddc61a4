/* Rates, as a reader sees them. `rate` in the Python package's words.py gives the same text. */
#ifndef SK_BASE_RATE_H
#define SK_BASE_RATE_H

typedef struct {
    char text[64];
} sk_rate_label;

/* So many things in so many seconds, to three digits and in a unit that suits them:
 * "4.56 billion GPop/s", "12300 evaluations/s" or "2.4 evaluations/min". If no time has passed, a
 * dash stands for the number. */
sk_rate_label sk_label_rate(double count, double seconds, const char *things);

#endif
