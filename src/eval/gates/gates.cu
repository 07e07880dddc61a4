#include "eval/gates/run.h"

SK_LEAN_WARP_KERNEL(sk_gate_score, sk_gate_args);
SK_KERNEL(sk_truth_draw, sk_truth_draw_args);
SK_WARP_KERNEL(sk_truth_label, sk_truth_draw_args);
SK_LEAN_WARP_KERNEL(sk_truth_check, sk_truth_check_args);
