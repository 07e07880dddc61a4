#include "run/save/deme_block.h"

sk_status sk_deme_block_new(sk_deme_block *block, const sk_arrays *like, uint32_t count,
                            sk_arena *arena, sk_error *err) {
    *block = (sk_deme_block){0, *like};
    for (sk_array *array = block->state.items; array < block->state.items + like->count; array++)
        array->data = SK_TRY_ALLOC(sk_arena_alloc(arena, count, sk_array_bytes(array)), err);
    block->count = count;
    return SK_OK;
}

sk_status sk_deme_block_piece(sk_deme_block *block, const sk_deme *spare, uint32_t most,
                              sk_arena *arena, sk_error *err) {
    enum { PIECE_BYTES = 1 << 20 };
    const uint64_t fitting = PIECE_BYTES / SK_MAX(sk_state_bytes(&spare->state), 1);
    const uint32_t count = (uint32_t)SK_MIN(fitting, most);
    *block = (sk_deme_block){1, spare->state};
    return count > 1 ? sk_deme_block_new(block, &spare->state, count, arena, err) : SK_OK;
}

sk_deme_block sk_deme_block_part(const sk_deme_block *block, uint32_t first, uint32_t count) {
    sk_deme_block part = {SK_MIN(count, block->count - first), block->state};
    for (sk_array *array = part.state.items; array < part.state.items + part.state.count; array++)
        array->data = (char *)array->data + first * sk_array_bytes(array);
    return part;
}

/* Arrays are in the same order in both, so each search goes on from the last. */
void sk_deme_block_copy(const sk_deme_block *to, const sk_deme_block *from) {
    const sk_array *wanted = to->state.items, *end = wanted + to->state.count;
    for (uint32_t i = 0; i < from->state.count && wanted < end; i++)
        if (strcmp(from->state.items[i].name, wanted->name) == 0) {
            memcpy(wanted->data, from->state.items[i].data, from->count * sk_array_bytes(wanted));
            wanted++;
        }
}

/* A copy from the engine that has yet to be queued. */
typedef struct {
    char *to;
    const char *from;
    size_t bytes;
} pending_copy;

static void queue_copy(sk_engine *engine, pending_copy *copy) {
    if (copy->bytes)
        engine->calls->copy(engine, SK_COMPUTE, copy->to, copy->from, copy->bytes);
    copy->to += copy->bytes;
    copy->bytes = 0;
}

/* Each copy from a GPU takes some microseconds, so arrays that adjoin there are copied together. */
void sk_deme_block_export(const sk_deme_block *block, const sk_local_demes *from, uint32_t first,
                          uint32_t generation) {
    pending_copy copies[SK_MAX_ARRAYS] = {0};
    for (uint32_t i = 0; i < block->state.count; i++)
        copies[i].to = block->state.items[i].data;
    for (uint32_t local = first; local < first + block->count; local++) {
        sk_arrays live;
        from->plan->method->type->state(from->population, local, generation, &live);
        for (uint32_t i = 0; i < live.count; i++) {
            if (!copies[i].bytes || copies[i].from + copies[i].bytes != live.items[i].data) {
                queue_copy(from->engine, &copies[i]);
                copies[i].from = live.items[i].data;
            }
            copies[i].bytes += sk_array_bytes(&live.items[i]);
        }
    }
    for (uint32_t i = 0; i < block->state.count; i++)
        queue_copy(from->engine, &copies[i]);
    from->engine->calls->finish(from->engine);
}

void sk_deme_block_send(const sk_deme_block *block, const sk_comm *comm, uint32_t from,
                        uint32_t to) {
    for (uint32_t i = 0; i < block->state.count; i++)
        sk_comm_move(comm, from, to, block->state.items[i].data,
                     block->count * sk_array_bytes(&block->state.items[i]));
}
