/* Feature selection: which inputs a pass leaves to the next. Each deme votes for those that its
 * front reads. A small program's vote counts for more, since chance helps a large one more. */
#ifndef SK_METHODS_GENERATIONAL_FEATURE_SELECTION_H
#define SK_METHODS_GENERATIONAL_FEATURE_SELECTION_H

#include "methods/method.h"

/* Collective, with a local status: at the end of a pass, gives the workspace the next one's
 * features. */
sk_status sk_select_features(const sk_workspace *workspace, const sk_all_demes *demes,
                             sk_error *err);

#endif
