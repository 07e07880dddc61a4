#include "cpu/width.h"

#include "genomes/tree/fit.h"

void SK_WIDE(sk_tree_fit)(const void *args, uint64_t begin, uint64_t end, const sk_worker *worker) {
    for (uint64_t item = begin; item < end; item++)
        sk_tree_fit_item(args, (uint32_t)item, sk_alone(worker->scratch));
}
