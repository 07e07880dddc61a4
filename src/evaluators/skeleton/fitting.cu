#include "evaluators/skeleton/score.h"

SK_KERNEL(sk_skeleton_score, sk_skeleton_scoring);
