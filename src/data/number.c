#include "data/number.h"

#include "data/decimal.h"

enum { MOST_BYTES = 127 };

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

/* Reads a number whose exponent starts at `letter` with Fortran's D. */
static bool read_fortran(const char *text, const char *letter, char mark, double *value) {
    char copy[MOST_BYTES + 1];
    const size_t length = strlen(text);
    if (length > MOST_BYTES)
        return false;
    memcpy(copy, text, length + 1);
    copy[letter - text] = 'e';
    return !*sk_parse_decimal(copy, mark, value);
}

/* Moves past digits, and appends them to a whole number, which may overflow. */
static const char *take_digits(const char *at, uint64_t *whole) {
    for (; is_digit(*at); at++)
        *whole = 10 * *whole + (uint64_t)(*at - '0');
    return at;
}

/* A sign, digits with at most one decimal mark, and an exponent. */
static sk_numeral read_plain(const char *text, double *value) {
    static const double tens[] = {1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6, 1e7,
                                  1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
    uint64_t all_digits = 0;
    const char *digits = text + (*text == '-' || *text == '+'),
               *at = take_digits(digits, &all_digits);
    const bool comma = *at == ',', marked = comma || *at == '.', has_whole = at > digits;
    const bool has_fraction = marked && is_digit(at[1]);
    if (comma ? !has_whole || !has_fraction : !has_whole && !has_fraction)
        return SK_NO_NUMBER;
    const char mark = comma ? ',' : '.', *end = take_digits(at + marked, &all_digits);
    double size = 0;
    /* Float64 holds 15 digits exactly, so one division rounds them correctly. */
    if (!*end && end - digits <= (ptrdiff_t)SK_LENGTH(tens))
        size = (double)(int64_t)all_digits / tens[end - at - marked];
    else if (*end || value)
        end = sk_parse_decimal(digits, mark, &size);
    if (*end && !(marked && (*end == 'd' || *end == 'D') && read_fortran(digits, end, mark, &size)))
        return SK_NO_NUMBER;
    if (value)
        *value = *text == '-' ? -size : size;
    const bool may_group = end == at + 4 && !*end && has_whole && at - digits <= 3 &&
                           *digits != '0' && has_fraction && is_digit(at[2]);
    if (comma)
        return may_group ? SK_COMMA_OR_GROUP : SK_COMMA;
    return may_group ? SK_POINT_OR_GROUP : marked ? SK_POINT : SK_UNMARKED;
}

/* The length of the thousands separator at `at` (a comma, point, apostrophe or space), or 0. */
static size_t separator_length(const char *at) {
    static const char *const separators[] = {
        ",", ".", "'", " ", "\xA0", "\xC2\xA0", "\xE2\x80\xAF", "\xE2\x80\x89", "\xE2\x80\x99"};
    for (size_t i = 0; i < SK_LENGTH(separators); i++)
        if (*at == *separators[i] && strncmp(at, separators[i], strlen(separators[i])) == 0)
            return strlen(separators[i]);
    return 0;
}

/* Reads a number that has a Unicode minus sign, or thousands separators. */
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
