#include "problems/function/function.h"
#include "problems/knapsack/knapsack.h"
#include "problems/onemax/onemax.h"
#include "problems/qap/qap.h"
#include "problems/scheduling/scheduling.h"
#include "problems/timetable/timetable.h"

SK_BRISK_WARP_KERNEL(sk_onemax_score, sk_judging);
SK_LEAN_BRISK_WARP_KERNEL(sk_knapsack_score, sk_judging);
SK_BRISK_WARP_KERNEL(sk_named_score, sk_judging);
SK_KERNEL(sk_formula_score, sk_judging);
SK_WARP_KERNEL(sk_qap_score, sk_judging);
SK_WARP_KERNEL(sk_qap_search, sk_judging);
SK_WARP_KERNEL(sk_schedule_score, sk_judging);
SK_WARP_KERNEL(sk_schedule_search, sk_judging);
SK_WARP_KERNEL(sk_timetable_score, sk_judging);
SK_WARP_KERNEL(sk_timetable_search, sk_judging);
