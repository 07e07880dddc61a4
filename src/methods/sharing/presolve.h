/* What can be deduced of a cover before any search. It is done once, on the host. */
#ifndef SK_METHODS_SHARING_PRESOLVE_H
#define SK_METHODS_SHARING_PRESOLVE_H

#include "methods/sharing/state.h"

/* As the rules allow, it fixes forced species and excludes those that no matching has, until
 * neither is left. It always looks for a required resource with no user. The marks go in the arena.
 */
sk_status sk_run_presolve(sk_presolve *presolve, const sk_cover *cover, const sk_rules *rules,
                          sk_arena *arena, sk_error *err);

#endif
