/* The job's `selection` section, for fitness sharing. */
#ifndef SK_METHODS_SHARING_RULES_H
#define SK_METHODS_SHARING_RULES_H

#include "methods/sharing/state.h"

/* The defaults of other sections that follow from this one. */
sk_status sk_rules_suggest(sk_job *job, bool plain, sk_error *err);

sk_status sk_rules_read(sk_rules *rules, bool plain, sk_job *job, sk_node *section,
                        const sk_genome *genome, sk_error *err);

#endif
