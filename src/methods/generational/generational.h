/* The generational method: tournaments choose the parents of a whole new deme, but for an elite. */
#ifndef SK_METHODS_GENERATIONAL_GENERATIONAL_H
#define SK_METHODS_GENERATIONAL_GENERATIONAL_H

#include "methods/method.h"

extern const sk_method_type sk_generational_method;

#endif
