/* Host memory that is freed all at once. A zeroed sk_arena is empty and ready. */
#ifndef SK_BASE_ARENA_H
#define SK_BASE_ARENA_H

#include "base/status.h"

typedef struct {
    struct sk_arena_block *blocks;
} sk_arena;

/* Zeroed room for `count` elements, aligned to 64 bytes; NULL only when memory runs out. */
void *sk_arena_alloc(sk_arena *arena, size_t count, size_t size);

/* A terminated copy of `length` bytes of text; NULL only when memory runs out. */
char *sk_arena_text(sk_arena *arena, const char *text, size_t length);

/* The same for a whole string, and for what printf() would print. */
char *sk_arena_copy(sk_arena *arena, const char *text);
char *sk_arena_format(sk_arena *arena, const char *format, ...) SK_PRINTF(2, 3);

/* Makes `arena` the owner of all that `from` holds, and leaves `from` empty. */
void sk_arena_take(sk_arena *arena, sk_arena *from);

void sk_arena_free(sk_arena *arena);

#define SK_NEW(arena, type, count) ((type *)sk_arena_alloc(arena, count, sizeof(type)))

/* The same, but returns from the calling function when memory runs out. */
#define SK_TRY_NEW(arena, type, count, err) SK_TRY_ALLOC(SK_NEW(arena, type, count), err)

#endif
