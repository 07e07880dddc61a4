/* In a large deme, each step of a bisection of the odds misses the cache. So a winner's rank is
 * estimated by formula, and many draws wait for memory together. */
#include "methods/generational/tournaments.h"

enum { CHILDREN = 64, DRAWS = 2 * CHILDREN };

/* The odds correct this, so libm's last bits do not matter. */
static uint32_t estimate_rank(const sk_mating_args *args, uint32_t word) {
    const float missed = ((float)word + 1) * 0x1p-32f;
    const uint32_t rank = (uint32_t)(args->span * (1 - powf(missed, args->root)));
    return SK_MIN(rank, args->ranking.batch.size - 1);
}

/* The last of the odds is 0. */
static uint32_t correct_rank(const uint32_t *odds, uint32_t rank, uint32_t word) {
    while (word < odds[rank])
        rank++;
    while (rank > 0 && word >= odds[rank - 1])
        rank--;
    return rank;
}

/* For the children of one member, in the slots from `first` on. */
static void choose_for(const sk_mating_args *args, uint32_t member, uint32_t first) {
    const sk_batch *batch = &args->ranking.batch;
    const uint32_t item = member * batch->size + first,
                   draws = SK_MIN(2 * (batch->size - first), DRAWS),
                   elite = sk_is_renewed(args, member) ? 0 : args->elite;
    uint32_t words[DRAWS], ranks[DRAWS], *parents = args->parents + 2 * (size_t)item;
    for (uint32_t i = 0; i < draws; i += 2) {
        sk_random random = sk_batch_random(batch, item + i / 2, SK_DRAW_SELECT);
        words[i] = sk_random_word(&random);
        words[i + 1] = sk_random_word(&random);
    }
    const uint32_t *order =
        args->ranking.order + (size_t)batch->members[member].local * batch->size;
    for (uint32_t i = 0; i < draws; i++) {
        ranks[i] = estimate_rank(args, words[i]);
        __builtin_prefetch(args->odds + ranks[i]);
        __builtin_prefetch(order + ranks[i]);
    }
    for (uint32_t i = 0; i < draws; i++)
        parents[i] =
            sk_ranked(&args->ranking, member, correct_rank(args->odds, ranks[i], words[i]));
    for (uint32_t i = 0; i < draws && first + i / 2 < elite; i += 2) {
        parents[i] = sk_ranked(&args->ranking, member, first + i / 2);
        parents[i + 1] = SK_CLONE;
    }
}

static void choose(const void *given, uint64_t begin, uint64_t end, const sk_worker *worker) {
    const sk_mating_args *args = given;
    const uint32_t blocks = SK_DIVIDE_UP(args->ranking.batch.size, CHILDREN);
    (void)worker;
    for (uint32_t item = (uint32_t)begin; item < end; item++)
        choose_for(args, item / blocks, item % blocks * CHILDREN);
}

void sk_hold_tournaments(sk_engine *engine, const sk_mating_args *args) {
    static const sk_kernel kernel = {.cpu = choose};
    const sk_batch *batch = &args->ranking.batch;
    const uint64_t blocks = (uint64_t)batch->count * SK_DIVIDE_UP(batch->size, CHILDREN);
    sk_engine_launch(engine, &kernel, (sk_launch){blocks, .cost = (uint64_t)40 * DRAWS}, args);
}
