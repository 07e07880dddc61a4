/* Host memory that is freed all at once. A zeroed sk_arena is empty and ready. */
#ifndef SK_BASE_ARENA_H
#define SK_BASE_ARENA_H

#include "base/portable.h"

typedef struct {
    struct sk_arena_block *blocks;
} sk_arena;

/* Zeroed room for `count` elements, aligned to 64 bytes; NULL only when memory runs out. */
void *sk_arena_alloc(sk_arena *arena, size_t count, size_t size);

/* A terminated copy of `length` bytes of text; NULL only when memory runs out. */
char *sk_arena_text(sk_arena *arena, const char *text, size_t length);

/* Makes `arena` the owner of all that `from` holds, and leaves `from` empty. */
void sk_arena_take(sk_arena *arena, sk_arena *from);

void sk_arena_free(sk_arena *arena);

#define SK_NEW(arena, type, count) ((type *)sk_arena_alloc(arena, count, sizeof(type)))

#endif
