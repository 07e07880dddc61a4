#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { ALIGNMENT = 64 };

struct sk_arena_block {
    struct sk_arena_block *next;
};

void *sk_arena_alloc(sk_arena *arena, size_t count, size_t size) {
    const size_t extra = sizeof(struct sk_arena_block) + ALIGNMENT;
    if (size && count > (SIZE_MAX - extra) / size)
        return NULL;
    struct sk_arena_block *block = calloc(1, count * size + extra);
    if (!block)
        return NULL;
    block->next = arena->blocks;
    arena->blocks = block;
    char *start = (char *)(block + 1);
    return start + (ALIGNMENT - (uintptr_t)start % ALIGNMENT) % ALIGNMENT;
}

char *sk_arena_text(sk_arena *arena, const char *text, size_t length) {
    char *copy = sk_arena_alloc(arena, length + 1, 1);
    if (copy && length)
        memcpy(copy, text, length);
    return copy;
}

char *sk_arena_copy(sk_arena *arena, const char *text) {
    return sk_arena_text(arena, text, strlen(text));
}

char *sk_arena_format(sk_arena *arena, const char *format, ...) {
    va_list args;
    char *text;
    va_start(args, format);
    const int length = vasprintf(&text, format, args);
    va_end(args);
    if (length < 0)
        return NULL;
    char *copy = sk_arena_text(arena, text, (size_t)length);
    free(text);
    return copy;
}

void sk_arena_take(sk_arena *arena, sk_arena *from) {
    while (from->blocks) {
        struct sk_arena_block *block = from->blocks;
        from->blocks = block->next;
        block->next = arena->blocks;
        arena->blocks = block;
    }
}

void sk_arena_free(sk_arena *arena) {
    while (arena->blocks) {
        struct sk_arena_block *block = arena->blocks;
        arena->blocks = block->next;
        free(block);
    }
}
