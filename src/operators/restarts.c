#include "operators/restarts.h"

#include "operators/restarts.cu"

void sk_restarts_review(sk_restarts restarts, sk_engine *engine, const sk_ranking *ranking,
                        bool is_afresh, bool was_afresh) {
    restarts.ranking = *ranking;
    restarts.is_afresh = is_afresh;
    restarts.was_afresh = was_afresh;
    sk_launch_items(engine, &sk_review, (sk_launch){ranking->batch.count, .cost = 50}, &restarts);
}
