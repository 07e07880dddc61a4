#include "data/words.h"

#include "data/number.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#define DIGITS "0123456789"

/* Whether the text is one of the words of a list, each of which ends with a bar. */
static bool is_among(const char *text, const char *list,
                     int (*compare)(const char *, const char *, size_t)) {
    const size_t length = strlen(text);
    for (const char *end; (end = strchr(list, '|')); list = end + 1)
        if ((size_t)(end - list) == length && compare(text, list, length) == 0)
            return true;
    return false;
}

sk_cell_kind sk_cell_kind_of(const char *text) {
    if (sk_read_number(text, NULL) != SK_NO_NUMBER)
        return SK_CELL_NUMBER;
    if (!strchr("?#<\\-.nNmM\xE2", *text))
        return SK_CELL_WORD;
    if (is_among(text, SK_GAP_WORDS, strncmp))
        return SK_CELL_GAP;
    const char *const vague = "-|--|.|\u2013|\u2014|na|n/a|n.a.|#n/a|nan|null|none|missing|";
    return is_among(text, vague, strncasecmp) ? SK_CELL_VAGUE : SK_CELL_WORD;
}

static bool has_month(const char *text) {
    static const char *const months[] = {"january",   "february", "march",    "april",
                                         "may",       "june",     "july",     "august",
                                         "september", "october",  "november", "december"};
    while (*text) {
        size_t length = 0;
        while (isalpha((unsigned char)text[length]))
            length++;
        for (size_t i = 0; length >= 3 && i < SK_LENGTH(months); i++)
            if (strncasecmp(text, months[i], length) == 0)
                return true;
        text += SK_MAX(length, 1);
    }
    return false;
}

bool sk_is_date(const char *text) {
    const size_t first = strspn(text, DIGITS);
    const char mark = text[first];
    if (first == 0 || !mark)
        return strpbrk(text, DIGITS) && has_month(text);
    const char *rest = text + first + 1;
    const size_t second = strspn(rest, DIGITS);
    if (mark == ':' || (first == 8 && mark == 'T'))
        return second >= 2;
    if (!strchr("-/.", mark) || second < 1 || second > 4)
        return has_month(text) || (first == 4 && strpbrk(text, "QW") && strlen(text) <= 8);
    if (rest[second] == mark) {
        const size_t third = strspn(rest + second + 1, DIGITS);
        return second <= 2 && third >= 1 && third <= 4 && first <= 4 && first + third >= 3 &&
               rest[second + 1 + third] != '.';
    }
    /* A year and a month. */
    return !rest[second] && first + second == 6 && first != 3;
}

/* The first run of four digits, or NULL. */
static const char *find_year(const char *date) {
    for (; (date = strpbrk(date, DIGITS)); date += strspn(date, DIGITS))
        if (strspn(date, DIGITS) == 4)
            break;
    return date;
}

bool sk_is_earlier(const char *date, const char *other) {
    const char *a = find_year(date), *b = find_year(other);
    const bool ordered = a == date && b == other && !has_month(date);
    while (a && b) {
        const unsigned long long x = strtoull(a, NULL, 10), y = strtoull(b, NULL, 10);
        if (x != y || !ordered)
            return x < y;
        a = strpbrk(a + strspn(a, DIGITS), DIGITS);
        b = strpbrk(b + strspn(b, DIGITS), DIGITS);
    }
    return false;
}

sk_amount sk_amount_of(const char *text) {
    /* The last bytes are those of the euro, pound, yen and minus signs. */
    const size_t before = strspn(text, " +-<>=~($\xE2\x82\xAC\xC2\xA3\xA5\x88\x92\x80");
    const char *number = text + before, *after = number + strspn(number, DIGITS ".,' ");
    const char *digit = strpbrk(number, DIGITS);
    if (!digit || digit > number + 1 || digit >= after || strpbrk(after, DIGITS) ||
        strlen(after) > 12)
        return SK_NO_AMOUNT;
    const char *mark = strpbrk(number, ".,");
    const bool sure = (mark && isdigit((unsigned char)mark[1])) || strpbrk(text, "%$") ||
                      strstr(text, "\u20AC") || strstr(text, "\u00A3");
    return sure ? SK_AMOUNT : SK_MAYBE_AMOUNT;
}

bool sk_names_an_index(const char *name) {
    const size_t length = strlen(name);
    if (strncmp(name, "Unnamed: ", 9) == 0 || strcmp(name, "...1") == 0)
        return true;
    if (length > 2 && strcasecmp(name + length - 2, "id") == 0) {
        const unsigned char before = (unsigned char)name[length - 3];
        if (strchr(" _.-", before) || (islower(before) && name[length - 2] == 'I'))
            return true;
    }
    char letters[16];
    size_t count = 0;
    for (; *name && count + 1 < sizeof letters; name++)
        if (!strchr(" _.-", *name))
            letters[count++] = *name;
    letters[count] = '\0';
    return is_among(letters,
                    "#|id|idx|index|row|rowid|rowindex|rowno|rownum|rownumber|rownames|no|nr|obs|"
                    "serial|serialno|serialnumber|",
                    strncasecmp);
}

bool sk_names_a_total(const char *label) {
    return isalpha((unsigned char)*label) &&
           is_among(label, "total|totals|total:|grand total|sum|mean|average|", strncasecmp);
}

bool sk_names_a_statistic(const char *label) {
    return sk_names_a_total(label) ||
           is_among(
               label,
               "sd|s.d.|std|stdev|stddev|std dev|standard deviation|se|sem|cv|rsd|var|variance|"
               "median|min|minimum|max|maximum|range|n|count|",
               strncasecmp);
}
