/* The methods that select parents from a deme and breed its next generation from them. They differ
 * in how they choose the parents and the survivors. */
#ifndef SK_METHODS_GENERATIONAL_GENERATIONAL_H
#define SK_METHODS_GENERATIONAL_GENERATIONAL_H

#include "methods/method.h"

extern const sk_method_type sk_generational_method, sk_steady_state_method, sk_cellular_method,
    sk_differential_method, sk_nsga2_method, sk_pddr_method;

#endif
