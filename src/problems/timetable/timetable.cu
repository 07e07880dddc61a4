#include "problems/timetable/timetable.h"

SK_WARP_KERNEL(sk_timetable_score, sk_objective_args);
SK_WARP_KERNEL(sk_timetable_search, sk_objective_args);
