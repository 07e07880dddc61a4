#include "cpu/width.h"

#include "evaluators/integrator/segments.h"

void SK_WIDE(sk_integrate)(const void *args, uint64_t begin, uint64_t end,
                           const sk_worker *worker) {
    for (uint64_t item = begin; item < end; item++)
        sk_integrate_item(args, (uint32_t)item, sk_alone(worker->scratch));
}
