#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static bool reserve(sk_text *text, size_t more) {
    if (text->failed)
        return false;
    if (text->data && text->length + more < text->capacity)
        return true;
    const size_t capacity = 2 * (text->length + more) + 64;
    char *data = realloc(text->data, capacity);
    text->failed = !data;
    if (!data)
        return false;
    text->data = data;
    text->capacity = capacity;
    return true;
}

void sk_text_append(sk_text *text, const char *bytes, size_t length) {
    if (!reserve(text, length))
        return;
    memcpy(text->data + text->length, bytes, length);
    text->length += length;
    text->data[text->length] = '\0';
}

void sk_text_add(sk_text *text, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const int length = vsnprintf(NULL, 0, format, args);
    va_end(args);
    if (length < 0 || !reserve(text, (size_t)length))
        return;
    va_start(args, format);
    vsnprintf(text->data + text->length, (size_t)length + 1, format, args);
    va_end(args);
    text->length += (size_t)length;
}

const char *sk_text_get(const sk_text *text) { return text->length ? text->data : ""; }

void sk_text_free(sk_text *text) {
    free(text->data);
    *text = (sk_text){0};
}

char *sk_text_keep(sk_text *text, sk_arena *arena) {
    char *copy = text->failed ? NULL : sk_arena_text(arena, text->data, text->length);
    sk_text_free(text);
    return copy;
}

void sk_text_add_number(sk_text *text, double value, bool single) {
    char digits[40];
    /* Starting at six digits keeps 1200 from becoming 1.2e+03; %g drops the zeros again. */
    for (int precision = 6; precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, value);
        if (single ? strtof(digits, NULL) == (float)value : strtod(digits, NULL) == value)
            break;
    }
    sk_text_add(text, "%s", digits);
}

double sk_with_digits(double value, int digits) {
    char text[32];
    snprintf(text, sizeof text, "%.*g", digits, value);
    return strtod(text, NULL);
}

bool sk_parse_number(const char *string, double *value) {
    /* strtod alone would also take hexadecimal, "nan" and "infinity". */
    if (!*string || string[strspn(string, "0123456789+-.eE")])
        return false;
    char *end;
    *value = strtod(string, &end);
    return !*end && isfinite(*value);
}

bool sk_parse_whole(const char *string, uint64_t *value) {
    if (!isdigit((unsigned char)*string))
        return false;
    char *end;
    errno = 0;
    *value = strtoull(string, &end, 10);
    return !*end && !errno;
}

char *sk_put_utf8(char *to, uint32_t code) {
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *to++ = (char)(more ? (0xFF80u >> more & 0xFF) | code >> 6 * more : code);
    while (more-- > 0)
        *to++ = (char)(0x80 | (code >> 6 * more & 0x3F));
    return to;
}

size_t sk_utf8_length(const char *string) {
    const unsigned char *at = (const unsigned char *)string;
    if (*at < 0x80)
        return 1;
    /* The second byte rules out long forms, surrogates, and what lies beyond U+10FFFF. */
    const unsigned low = *at == 0xE0 ? 0xA0 : *at == 0xF0 ? 0x90 : 0x80;
    const unsigned high = *at == 0xED ? 0x9F : *at == 0xF4 ? 0x8F : 0xBF;
    if (*at < 0xC2 || *at > 0xF4 || at[1] < low || at[1] > high)
        return 0;
    const size_t length = *at < 0xE0 ? 2 : *at < 0xF0 ? 3 : 4;
    for (size_t i = 2; i < length; i++)
        if ((at[i] & 0xC0) != 0x80)
            return 0;
    return length;
}

bool sk_is_utf8(const char *string) {
    for (size_t length; *string; string += length)
        if (!(length = sk_utf8_length(string)))
            return false;
    return true;
}

/* Levenshtein's distance between the starts of two names, ignoring case. */
static size_t edit_distance(const char *a, const char *b) {
    enum { MOST = 64 };
    const size_t columns = strnlen(b, MOST);
    size_t row[MOST + 1];
    for (size_t j = 0; j <= MOST; j++)
        row[j] = j;
    for (size_t i = 0; i < MOST && a[i]; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= columns; j++) {
            const bool differ = tolower((unsigned char)a[i]) != tolower((unsigned char)b[j - 1]);
            const size_t gap = SK_MIN(row[j], row[j - 1]) + 1, swap = diagonal + differ;
            diagonal = row[j];
            row[j] = SK_MIN(gap, swap);
        }
    }
    return row[columns];
}

void sk_speller_offer(sk_speller *speller, const char *name) {
    const size_t distance = edit_distance(speller->wanted, name);
    if (!speller->nearest || distance < speller->distance) {
        speller->nearest = name;
        speller->distance = distance;
    }
}

sk_size_label sk_label_bytes(uint64_t bytes) {
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB", "PiB"};
    double size = (double)bytes / 1024;
    size_t unit = 0;
    for (; size >= 1024 && unit + 1 < SK_LENGTH(units); unit++)
        size /= 1024;
    sk_size_label label;
    snprintf(label.text, sizeof label.text, "%.1f %s", size, units[unit]);
    return label;
}
