/* The reporters of the two families of problems. */
#ifndef SK_PROBLEMS_REPORTS_REPORTS_H
#define SK_PROBLEMS_REPORTS_REPORTS_H

#include "problems/reporter.h"

/* For programs, which become models; and for vectors. */
extern const sk_reporter sk_model_reporter, sk_vector_reporter;

/* Their halves in print.c. */
void sk_print_models(const sk_values *values, sk_text *out);
void sk_print_vectors(const sk_values *values, sk_text *out);

#endif
