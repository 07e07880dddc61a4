/* Scores vectors by a user's code in this process: a plug-in, or the callback of a program that
 * embeds Skerry. */
#ifndef SK_EVALUATORS_PLUGIN_PLUGIN_H
#define SK_EVALUATORS_PLUGIN_PLUGIN_H

#include "evaluators/evaluator.h"

typedef struct {
    const sk_node *section;       /* of the job, for messages */
    const char *library;          /* NULL for the callback */
    const char *options, *folder; /* see sk_setup */
    bool takes_points; /* one at a time on the host, and not offspring on either engine */
} sk_plugin_settings;

sk_evaluator *sk_plugin_new(sk_scoring_plan *plan, sk_plugin_settings settings);

#endif
