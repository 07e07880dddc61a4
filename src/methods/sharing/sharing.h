/* Resource-defined fitness sharing. A deme is one vector of proportions over the species of a
 * cover, and a search that they guide. */
#ifndef SK_METHODS_SHARING_H
#define SK_METHODS_SHARING_H

#include "methods/method.h"

/* The second is the algorithm as published, with no search. */
extern const sk_method_type sk_sharing_search_method, sk_plain_sharing_method;

#endif
