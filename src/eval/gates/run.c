#include "cpu/width.h"

#include "eval/gates/run.h"

SK_CPU_HALF(sk_gate_score, sk_gate_args)
SK_CPU_HALF(sk_truth_label, sk_truth_draw_args)
SK_CPU_HALF(sk_truth_check, sk_truth_check_args)

const sk_gate_kernels SK_WIDE(sk_gates) = {sk_gate_score_cpu, sk_truth_label_cpu,
                                           sk_truth_check_cpu};
