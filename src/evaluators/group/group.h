/* Master-worker scoring. With more ranks than demes, each deme's rank leads a group, whose other
 * ranks help to improve and score that deme's offspring, each with the evaluator that this one
 * wraps. They change no bit of the answer.
 *
 * By individuals, each member takes an even range of the slots. By rows, each holds a range of the
 * table's slices, and scores all programs on those. Improving goes by individuals either way. */
#ifndef SK_EVALUATORS_GROUP_GROUP_H
#define SK_EVALUATORS_GROUP_GROUP_H

#include "evaluators/evaluator.h"

/* Gives `inner` itself if every rank has demes. */
sk_evaluator *sk_group_new(sk_evaluator *inner);

#endif
