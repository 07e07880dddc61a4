/* Growing strings, and the conversions between text and values that every reader shares. */
#ifndef SK_BASE_TEXT_H
#define SK_BASE_TEXT_H

#include "base/arena.h"
#include "base/status.h"

/* A zeroed sk_text is empty. When memory runs out it sets `failed` and ignores further text, so
 * that a writer checks once, at its end. */
typedef struct {
    char *data;
    size_t length, capacity;
    bool failed;
} sk_text;

void sk_text_append(sk_text *text, const char *bytes, size_t length);
void sk_text_add(sk_text *text, const char *format, ...) SK_PRINTF(2, 3);
const char *sk_text_get(const sk_text *text);
void sk_text_free(sk_text *text);

/* Frees the text, and gives a copy in the arena; NULL if memory ran out, now or earlier. */
char *sk_text_keep(sk_text *text, sk_arena *arena);

/* Adds the shortest decimal that reads back as `value`: as a float32 if `single`. */
void sk_text_add_number(sk_text *text, double value, bool single);

/* The nearest number with so many significant decimal digits. */
double sk_with_digits(double value, int digits);

/* Reads a whole string as a finite decimal number. */
bool sk_parse_number(const char *string, double *value);

/* Reads a whole string as digits alone. */
bool sk_parse_whole(const char *string, uint64_t *value);

bool sk_is_utf8(const char *string);

/* The bytes of the string's first character; 0 if that is not valid UTF-8. */
size_t sk_utf8_length(const char *string);

/* Writes a code point of up to 21 bits as one to four bytes, and gives their end. */
char *sk_put_utf8(char *to, uint32_t code);

/* Finds the name nearest to a misspelt one. Set `wanted`, then offer each valid name. */
typedef struct {
    const char *wanted, *nearest;
    size_t distance;
} sk_speller;

void sk_speller_offer(sk_speller *speller, const char *name);

/* A size such as "1.5 GiB". */
typedef struct {
    char text[24];
} sk_size_label;

sk_size_label sk_label_bytes(uint64_t bytes);

static inline const char *sk_plural(uint64_t count) { return count == 1 ? "" : "s"; }

#endif
