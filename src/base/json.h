/* What Skerry adds to Jansson for writing JSON. Jansson writes every real with 17 digits, as in
 * 0.10000000000000001, and has no unsigned integers of 64 bits, so such numbers pass through it as
 * text. They can be written, but json_number_value() does not know them.
 *
 * As in Jansson, NULL means that memory ran out. A call that is given a value takes over the
 * reference, and passes a NULL on, so that a writer checks once, at its end. */
#ifndef SK_BASE_JSON_H
#define SK_BASE_JSON_H

#include "base/text.h"

#include <jansson.h>

/* Bytes that are not UTF-8 become question marks. */
json_t *sk_json_string(const char *text);

/* An integer if it is whole, null if it is not finite, and otherwise as sk_json_real(). */
json_t *sk_json_number(double value);

/* The shortest decimal that reads back as a finite value, with a point or an exponent. */
json_t *sk_json_real(double value);

/* Valid JSON on one line, which is to be written as it is. It frees the text. */
json_t *sk_json_verbatim(sk_text *text);

/* If either fails, it frees the list or the object, and sets it to NULL. */
void sk_json_append(json_t **list, json_t *value);
void sk_json_set(json_t **object, const char *key, json_t *value);

/* Adds a value to the text. The flags are those of json_dumps(); with none, it takes one line. */
void sk_json_write(sk_text *out, json_t *value, size_t flags);

/* The same on one line, in the arena. */
const char *sk_json_text(json_t *value, sk_arena *arena);

#endif
