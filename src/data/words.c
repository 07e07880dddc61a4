#include "data/words.h"

#include "data/amount.h"
#include "data/number.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#define DIGITS "0123456789"

/* In bytes: no word for a missing cell is longer, and an amount has a digit within so many. */
enum { LONGEST_GAP = 12 };

/* Whether the text is one of the words of a list, each of which ends with a bar. */
static bool is_among(const char *text, const char *list,
                     int (*compare)(const char *, const char *, size_t)) {
    const size_t length = strlen(text);
    for (const char *end = list; *end; end++) {
        if (*end != '|')
            continue;
        if ((size_t)(end - list) == length && compare(text, list, length) == 0)
            return true;
        list = end + 1;
    }
    return false;
}

sk_cell_kind sk_cell_kind_of(const char *text) {
    if (sk_read_number(text, NULL) != SK_NO_NUMBER)
        return SK_CELL_NUMBER;
    sk_amount amount;
    size_t length = 0;
    bool has_digit = false;
    for (; text[length] && length <= LONGEST_GAP; length++)
        has_digit |= text[length] >= '0' && text[length] <= '9';
    if (has_digit && sk_read_amount(text, &amount))
        return SK_CELL_NUMBER;
    if (length > LONGEST_GAP || !strchr("?#<\\-.nNmM\xE2", *text))
        return SK_CELL_WORD;
    if (is_among(text, SK_GAP_WORDS, strncmp))
        return SK_CELL_GAP;
    const char *const vague = "-|--|.|\u2013|\u2014|na|n/a|n.a.|#n/a|nan|null|none|missing|";
    return is_among(text, vague, strncasecmp) ? SK_CELL_VAGUE : SK_CELL_WORD;
}

uint32_t sk_null_word(const char *text) {
    static const char *const words[] = {"NA", "N/A", "n/a", "NULL", "null"};
    for (size_t i = 0; (*text == 'N' || *text == 'n') && i < SK_LENGTH(words); i++)
        if (strcmp(text, words[i]) == 0)
            return 1u << i;
    return 0;
}

bool sk_is_truth_word(const char *text) {
    return is_among(text, "true|false|yes|no|", strncasecmp);
}

/* Moves past a character, and gives it in lower case if it is of the Latin, Greek or Cyrillic
 * alphabets. The C library would need a locale for that, and then depend on the system. A
 * non-breaking space is given as a space. */
static uint32_t next_folded(const char **text) {
    const unsigned char *at = (const unsigned char *)(*text)++;
    if (*at < 0xC2 || *at > 0xD1 || (at[1] & 0xC0) != 0x80)
        return *at >= 'A' && *at <= 'Z' ? *at + 32u : *at < 0x80 ? *at : *at + 0x10000u;
    ++*text;
    const uint32_t code = (*at & 0x1Fu) << 6 | (at[1] & 0x3Fu);
    if (code == 0xA0)
        return ' ';
    if ((code >= 0xC0 && code <= 0xDE && code != 0xD7) || (code >= 0x391 && code <= 0x3AB) ||
        (code >= 0x410 && code <= 0x42F))
        return code + 32;
    if ((code >= 0x139 && code <= 0x148) || (code >= 0x179 && code <= 0x17E))
        return code + code % 2;
    if (code >= 0x100 && code <= 0x177)
        return code | 1;
    return code >= 0x400 && code <= 0x40F ? code + 80 : code;
}

bool sk_same_letters(const char *a, const char *b) {
    while (*a && *b)
        if (next_folded(&a) != next_folded(&b))
            return false;
    return *a == *b;
}

/* The first number with digits on both sides of a decimal mark, or NULL. */
static const char *find_fraction(const char *text) {
    for (; (text = strpbrk(text, DIGITS)); text += strspn(text, DIGITS)) {
        const char *mark = text + strspn(text, DIGITS);
        if ((*mark == '.' || *mark == ',') && isdigit((unsigned char)mark[1]))
            return text;
    }
    return NULL;
}

/* 2024Q1, 2024-W07. */
static bool is_period(const char *text) {
    const char *at = text + 4 + (strspn(text, DIGITS) == 4 && strchr(" -/", text[4]));
    return (*at == 'Q' || *at == 'W') && at[1] && !at[1 + strspn(at + 1, DIGITS "-")];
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
    /* 1:23.5 is a duration, and 1:250 a ratio. */
    if (mark == ':')
        return first <= 2 && second == 2 && *rest <= '5' && rest[2] != '.' && rest[2] != ',';
    if (first == 8 && mark == 'T')
        return second >= 2;
    if (!strchr("-/.", mark) || second < 1 || second > 4)
        return (has_month(text) && find_fraction(text) != text) || (first == 4 && is_period(text));
    if (rest[second] == mark) {
        const size_t third = strspn(rest + second + 1, DIGITS);
        return second <= 2 && third >= 1 && third <= 4 && first <= 4 && first + third >= 3 &&
               rest[second + 1 + third] != '.';
    }
    /* A year and a month. */
    const unsigned long month = strtoul(first == 4 ? rest : text, NULL, 10);
    return !rest[second] && first + second == 6 && first != 3 && month >= 1 && month <= 12;
}

bool sk_is_time_alone(const char *date) { return date[strspn(date, DIGITS)] == ':'; }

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

sk_marked sk_marked_number(const char *text) {
    const char *digit = strpbrk(text, DIGITS);
    if (!digit)
        return SK_NOT_MARKED;
    const char *fraction = find_fraction(text);
    /* The last bytes are those of the euro, pound, yen, minus and comparison signs. */
    const size_t before =
        strspn(text, " +-<>=~([{$'\".\xE2\x82\xAC\xC2\xA3\xA5\x88\x92\x89\xA4\xB1");
    const char *after = digit + strspn(digit, DIGITS ".,' ");
    if (text + before == digit) {
        if ((*after == 'e' || *after == 'E') && (after[1] == '-' || after[1] == '+'))
            after += 2 + strspn(after + 2, DIGITS);
        const bool is_short = !strpbrk(after, DIGITS) && strlen(after) <= 12;
        /* Ranges, such as 0.5-1.0 and (0.5, 1.0], are often levels. */
        const bool is_range =
            strstr(text, ", ") || (!is_short && (*after == '-' || strncmp(after, "to", 2) == 0 ||
                                                 strstr(text, "\u2013")));
        if ((fraction && fraction < after && !is_range && strlen(text) <= 64) ||
            (is_short &&
             (strpbrk(text, "%$") || strstr(text, "\u20AC") || strstr(text, "\u00A3"))) ||
            strstr(text, "\u00B1") || strstr(text, "+/-") || (fraction && *after == ':'))
            return SK_MARKED;
        /* 15(3), 3/4, 9 m/s2 and 2 x 10^5, but not a hash or a serial number. */
        const bool has_more = *after && (strchr("(/:^*\xC2\xC3", *after) || after[-1] == ' ' ||
                                         (is_range && fraction));
        const bool ends_in_year = find_year(after) && !find_year(after)[4];
        return is_short || (has_more && strlen(after) <= 16 && !ends_in_year) ? SK_MAY_BE_MARKED
                                                                              : SK_NOT_MARKED;
    }
    /* Decimal('1.5'), np.int64(3), ca. 1.5, x=1.5; but not v1.5 or run_1.5. */
    const char *bracket = strchr(text, '(');
    const bool is_call = bracket && bracket > text && bracket[-1] != ' ' &&
                         strchr(text, '\0')[-1] == ')' &&
                         isdigit((unsigned char)bracket[1 + strspn(bracket + 1, "['\"-")]);
    const bool stands_apart =
        fraction == digit && digit - text <= 8 && strlen(digit) <= 32 &&
        (strchr(" =:<>~$'\"", digit[-1 - (digit[-1] == '-' && digit > text + 1)]) ||
         (unsigned char)digit[-1] >= 0x80);
    return is_call || stands_apart ? SK_MAY_BE_MARKED : SK_NOT_MARKED;
}

bool sk_may_hold_quantity(const char *text) {
    static const char name_bytes[] =
        DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_#./\\@";
    return strpbrk(text, DIGITS) &&
           (text[strspn(text, name_bytes)] || (strchr(DIGITS "-", *text) && strlen(text) < 16));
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

bool sk_may_name_a_measure(const char *name) { return is_among(name, "NO|obs|Obs|OBS|", strncmp); }

bool sk_stands_for_a_result(const char *word) {
    return is_among(word, "n.d.|n.d|nd|n/d|bdl|<lod|<loq|<dl|fail|failed|error|err|timeout|",
                    strncasecmp);
}

bool sk_same_but_for_digits(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, DIGITS);
        b += strspn(b, DIGITS);
        if (*a != *b || !*a)
            return *a == *b;
    }
}

bool sk_names_remarks(const char *name) {
    return strncmp(name, "Unnamed: ", 9) == 0 ||
           is_among(name, "|comment|comments|remark|remarks|note|notes|description|", strncasecmp);
}

bool sk_names_a_target(const char *name) {
    return is_among(name, "y|target|class|label|outcome|response|", strncasecmp);
}

bool sk_names_an_id(const char *name) {
    const size_t length = strlen(name);
    return sk_names_an_index(name) && length >= 2 && strcasecmp(name + length - 2, "id") == 0;
}

enum {
    FILLER = SK_LABELS_NOTHING,
    STATISTIC = SK_LABELS_STATISTIC,
    MEAN = SK_LABELS_MEAN,
    TOTAL = SK_LABELS_TOTAL
};

typedef struct {
    const char *word;
    int label;
} summary_word;

/* In the order of their bytes, for bsearch(), and with ASCII in lower case. */
static const summary_word summary_words[] = {{"all", MEAN},
                                             {"average", MEAN},
                                             {"averages", MEAN},
                                             {"avg", MEAN},
                                             {"count", STATISTIC},
                                             {"cv", STATISTIC},
                                             {"dev", STATISTIC},
                                             {"deviation", MEAN},
                                             {"durchschnitt", MEAN},
                                             {"gesamt", TOTAL},
                                             {"gesamtergebnis", TOTAL},
                                             {"grand", FILLER},
                                             {"max", STATISTIC},
                                             {"maximum", STATISTIC},
                                             {"mean", MEAN},
                                             {"means", MEAN},
                                             {"median", MEAN},
                                             {"min", STATISTIC},
                                             {"minimum", STATISTIC},
                                             {"mittelwert", MEAN},
                                             {"moyenne", MEAN},
                                             {"n", STATISTIC},
                                             {"overall", MEAN},
                                             {"promedio", MEAN},
                                             {"range", STATISTIC},
                                             {"razem", TOTAL},
                                             {"rsd", STATISTIC},
                                             {"s.d", MEAN},
                                             {"sd", STATISTIC},
                                             {"se", STATISTIC},
                                             {"sem", STATISTIC},
                                             {"somme", TOTAL},
                                             {"sous-total", TOTAL},
                                             {"st.dev", MEAN},
                                             {"standard", FILLER},
                                             {"std", MEAN},
                                             {"stddev", MEAN},
                                             {"stdev", MEAN},
                                             {"sub", FILLER},
                                             {"sub-total", TOTAL},
                                             {"subtotal", TOTAL},
                                             {"subtotals", TOTAL},
                                             {"sum", TOTAL},
                                             {"suma", TOTAL},
                                             {"summe", TOTAL},
                                             {"totaal", TOTAL},
                                             {"total", TOTAL},
                                             {"totale", TOTAL},
                                             {"totals", TOTAL},
                                             {"totalt", TOTAL},
                                             {"var", STATISTIC},
                                             {"variance", STATISTIC},
                                             {"zwischensumme", TOTAL},
                                             {"Σ", TOTAL},
                                             {"Всего", TOTAL},
                                             {"ИТОГО", TOTAL},
                                             {"Итого", TOTAL},
                                             {"Среднее", MEAN},
                                             {"всего", TOTAL},
                                             {"итого", TOTAL},
                                             {"среднее", MEAN},
                                             {"合計", TOTAL},
                                             {"合计", TOTAL},
                                             {"平均", MEAN},
                                             {"总计", TOTAL}};

static int by_word(const void *word, const void *entry) {
    const unsigned char *a = word, *b = (const unsigned char *)((const summary_word *)entry)->word;
    while (*a && *a == *b)
        a++, b++;
    return *a - *b;
}

static bool parts_words(char c) {
    return c == ' ' || c == ':' || c == '*' || c == '=' || c == '(' || c == ')' || c == '_';
}

sk_summary_label sk_summary_label_of(const char *label) {
    int best = SK_LABELS_NOTHING, others = 0;
    while (*label && others <= 4) {
        char word[24];
        size_t length = 0;
        for (; *label && !parts_words(*label); label++)
            if (length + 1 < sizeof word)
                word[length++] = (char)(*label >= 'A' && *label <= 'Z' ? *label + 32 : *label);
        label += *label != 0;
        while (length > 0 && word[length - 1] == '.')
            length--;
        word[length] = '\0';
        const summary_word *found =
            bsearch(word, summary_words, SK_LENGTH(summary_words), sizeof *summary_words, by_word);
        others += length > 0 && !found;
        best = found ? SK_MAX(best, found->label) : best;
    }
    if (others == 0)
        return (sk_summary_label)best;
    return best >= MEAN && others <= 4 ? SK_LABELS_PART : SK_LABELS_NOTHING;
}
