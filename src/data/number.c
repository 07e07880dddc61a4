#include "data/number.h"

#include <stdlib.h>

enum { MOST_DIGITS = 19, MOST_POWER = 27, MOST_BYTES = 127 };

__extension__ typedef unsigned __int128 wide;

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static double power_of_two(int exponent) {
    const uint64_t bits = (uint64_t)(1023 + exponent) << 52;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* digits * 10^power with one rounding, several times sooner than strtod. 10^n is 5^n * 2^n, and
 * 5^MOST_POWER fits 63 bits. */
static double scale_exactly(uint64_t digits, int power) {
    uint64_t five = 1;
    for (int i = abs(power); i > 0; i--)
        five *= 5;
    if (power >= 0)
        return (double)((wide)digits * five) * power_of_two(power);
    if (digits < 1ull << 53 && five < 1ull << 53)
        return (double)digits / (double)five * power_of_two(power);
    /* The quotient has 62 or 63 bits, the last of which notes any remainder. */
    const int shift = 62 + __builtin_clzll(digits) - __builtin_clzll(five);
    const wide dividend = (wide)digits << shift;
    const uint64_t quotient = (uint64_t)(dividend / five);
    const uint64_t inexact = (wide)quotient * five != dividend;
    return (double)(int64_t)(quotient | inexact) * power_of_two(power - shift);
}

/* For many digits or a far exponent. strtod knows neither the comma nor Fortran's D. */
static bool convert_slowly(const char *text, double *value) {
    char copy[MOST_BYTES + 1];
    if (strpbrk(text, ",dD")) {
        const size_t length = strlen(text);
        if (length > MOST_BYTES)
            return false;
        memcpy(copy, text, length + 1);
        for (char *at = copy; (at = strpbrk(at, ",dD"));)
            *at = *at == ',' ? '.' : 'e';
        text = copy;
    }
    *value = strtod(text, NULL);
    return true;
}

typedef struct {
    uint64_t value; /* right only up to MOST_DIGITS */
    size_t count;   /* from the first that is not zero */
} digit_run;

static inline size_t take_digits(const char **text, digit_run *run) {
    const char *start = *text, *at = start;
    while (run->count == 0 && *at == '0')
        at++;
    const char *first = at;
    uint64_t value = run->value;
    for (; is_digit(*at); at++)
        value = 10 * value + (uint64_t)(*at - '0');
    *run = (digit_run){value, run->count + (size_t)(at - first)};
    *text = at;
    return (size_t)(at - start);
}

/* A sign, digits with at most one mark, and an exponent. */
static sk_numeral read_plain(const char *text, double *value) {
    const char *at = text + (*text == '-' || *text == '+');
    if (!is_digit(*at) && *at != '.')
        return SK_NO_NUMBER;
    digit_run digits = {0}, exponent = {0};
    const size_t before = take_digits(&at, &digits);
    const bool leads = before >= 1 && before <= 3 && digits.count == before;
    const bool comma = *at == ',', marked = comma || *at == '.';
    at += marked;
    const size_t after = take_digits(&at, &digits);
    if (before + after == 0 || (comma && (before == 0 || after == 0)))
        return SK_NO_NUMBER;
    const bool may_group = leads && after == 3 && !*at;
    bool down = false;
    if (*at == 'e' || *at == 'E' || (marked && (*at == 'd' || *at == 'D'))) {
        down = *++at == '-';
        at += down || *at == '+';
        if (take_digits(&at, &exponent) == 0)
            return SK_NO_NUMBER;
    }
    if (*at)
        return SK_NO_NUMBER;
    if (value) {
        const bool few = digits.count <= MOST_DIGITS && exponent.count <= 3;
        const int64_t power =
            few ? (down ? -1 : 1) * (int64_t)exponent.value - (int64_t)after : INT64_MAX;
        if (digits.count > 0 && power >= -MOST_POWER && power <= MOST_POWER)
            *value = (*text == '-' ? -1 : 1) * scale_exactly(digits.value, (int)power);
        else if (digits.count == 0)
            *value = *text == '-' ? -0.0 : 0.0;
        else if (!convert_slowly(text, value))
            return SK_NO_NUMBER;
    }
    if (comma)
        return may_group ? SK_COMMA_OR_GROUP : SK_COMMA;
    return may_group ? SK_POINT_OR_GROUP : marked ? SK_POINT : SK_UNMARKED;
}

/* The length of what may part thousands at `at`: a comma, point, apostrophe, or some space. */
static size_t separator_length(const char *at) {
    static const char *const separators[] = {
        ",", ".", "'", " ", "\xA0", "\xC2\xA0", "\xE2\x80\xAF", "\xE2\x80\x89", "\xE2\x80\x99"};
    for (size_t i = 0; i < SK_LENGTH(separators); i++)
        if (*at == *separators[i] && strncmp(at, separators[i], strlen(separators[i])) == 0)
            return strlen(separators[i]);
    return 0;
}

/* With a typographer's minus, or with its thousands parted. */
static sk_numeral read_typeset(const char *text, double *value) {
    char plain[MOST_BYTES + 1], *to = plain;
    if (strnlen(text, MOST_BYTES + 1) > MOST_BYTES)
        return SK_NO_NUMBER;
    if (strncmp(text, "\xE2\x88\x92", 3) == 0) {
        *to++ = '-';
        text += 3;
        memcpy(to, text, strlen(text) + 1);
        const sk_numeral spelling = read_plain(plain, value);
        if (spelling != SK_NO_NUMBER)
            return spelling;
    } else if (*text == '-' || *text == '+') {
        *to++ = *text++;
    }
    const size_t lead = strspn(text, "0123456789");
    const char *separator = text + lead, *at = separator;
    const size_t gap = separator_length(separator);
    if (lead < 1 || lead > 3 || *text == '0' || gap == 0)
        return SK_NO_NUMBER;
    to = mempcpy(to, text, lead);
    for (; strncmp(at, separator, gap) == 0 && strspn(at + gap, "0123456789") == 3; at += gap + 3)
        to = mempcpy(to, at + gap, 3);
    if (*at == *separator || !strchr(".,", *at))
        return SK_NO_NUMBER;
    memcpy(to, at, strlen(at) + 1);
    const sk_numeral spelling = read_plain(plain, value);
    if (spelling == SK_NO_NUMBER || !strchr(".,", *separator))
        return spelling;
    return *separator == ',' ? SK_POINT_GROUPED : SK_COMMA_GROUPED;
}

sk_numeral sk_read_number(const char *text, double *value) {
    const sk_numeral spelling = read_plain(text, value);
    if (spelling != SK_NO_NUMBER || !(is_digit(*text) || (*text && strchr("+-\xE2", *text))))
        return spelling;
    return read_typeset(text, value);
}

double sk_read_thousands(const char *text) {
    double value = 0;
    for (const char *at = text; *at; at++)
        if (is_digit(*at))
            value = 10 * value + (*at - '0');
    return is_digit(*text) || *text == '+' ? value : -value;
}
