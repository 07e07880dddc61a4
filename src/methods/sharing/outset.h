/* What can be deduced of a cover before any search. It is done once, on the host. */
#ifndef SK_METHODS_SHARING_OUTSET_H
#define SK_METHODS_SHARING_OUTSET_H

#include "methods/sharing/habitat.h"

/* As the rules allow, it fixes forced species and excludes those that no matching has, until
 * neither is left. It always looks for a required resource with no user. The marks go in the arena.
 */
sk_status sk_find_outset(sk_outset *outset, const sk_cover *cover, const sk_rules *rules,
                         sk_arena *arena, sk_error *err);

#endif
