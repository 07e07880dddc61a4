#include "data/amount.h"

#include "data/number.h"

#include <ctype.h>
#include <math.h>

/* A unit comes before any that it begins or ends with. */
static const char *const units[] = {"",    "",    "%",   "US$", "CA$", "AU$", "NZ$", "HK$", "R$",
                                    "C$",  "A$",  "$",   "€",   "£",   "¥",   "￥",  "₹",   "₽",
                                    "₩",   "₺",   "₪",   "₴",   "฿",   "zł",  "Kč",  "kr.", "kr",
                                    "Rs.", "Rs",  "Rp",  "USD", "EUR", "GBP", "JPY", "CNY", "CHF",
                                    "CAD", "AUD", "NZD", "INR", "BRL", "MXN", "KRW", "RUB", "SEK",
                                    "NOK", "DKK", "PLN", "CZK", "HUF", "ZAR", "SGD", "HKD"};

static const char *const spaces[] = {" ", "\u00A0", "\u202F", "\u2009"};

typedef struct {
    const char *start, *end;
} span;

static bool take_first(span *text, const char *word) {
    if (*text->start != *word)
        return false;
    const size_t length = strlen(word);
    const bool found =
        (size_t)(text->end - text->start) > length && memcmp(text->start, word, length) == 0;
    text->start += found ? length : 0;
    return found;
}

static bool take_last(span *text, const char *word) {
    const size_t length = strlen(word);
    const bool found =
        (size_t)(text->end - text->start) > length && memcmp(text->end - length, word, length) == 0;
    text->end -= found ? length : 0;
    return found;
}

static void trim(span *text) {
    for (size_t i = 0; i < SK_LENGTH(spaces); i++) {
        while (take_first(text, spaces[i]) || take_last(text, spaces[i]))
            ;
    }
}

bool sk_read_amount(const char *text, sk_amount *amount) {
    const char *digit = strpbrk(text, "0123456789");
    const size_t length = digit && digit - text <= 12 ? strlen(text) : SIZE_MAX;
    if (length > sizeof amount->number - 8)
        return false;
    span rest = {text, text + length};
    /* Accountants put a loss in brackets, or its minus after it. */
    const bool bracketed = rest.end[-1] == ')' && take_first(&rest, "(") && take_last(&rest, ")");
    const bool minus = !bracketed && (take_first(&rest, "-") || take_first(&rest, "\u2212"));
    if (!minus)
        take_first(&rest, "+");
    const bool trailing = !bracketed && !minus && take_last(&rest, "-");
    const bool leads = rest.start < digit && *rest.start != '.';
    size_t unit = SK_PERCENT;
    while (unit < SK_LENGTH(units) &&
           !(leads ? take_first(&rest, units[unit]) : take_last(&rest, units[unit])))
        unit++;
    trim(&rest);
    /* Without a decimal mark, (1), 2- and USD15 may be names. */
    const bool has_unit = unit < SK_LENGTH(units);
    const bool is_glued = has_unit && leads && isalpha((unsigned char)rest.start[-1]);
    if ((!has_unit && !bracketed && !trailing) ||
        ((!has_unit || is_glued) && !strpbrk(digit, ".,")))
        return false;
    char *to = amount->number;
    if (bracketed || minus || trailing)
        *to++ = '-';
    *(char *)mempcpy(to, rest.start, (size_t)(rest.end - rest.start)) = '\0';
    amount->unit = has_unit ? (uint8_t)unit : SK_NO_UNIT;
    /* (1,2) is a pair. */
    const sk_numeral spelling = sk_read_number(amount->number, NULL);
    return spelling != SK_NO_NUMBER && (has_unit || trailing || spelling != SK_COMMA);
}

const char *sk_unit_name(uint8_t unit) { return units[unit]; }

double sk_amount_share(sk_amount *amount, double value) {
    double share;
    memcpy(strchr(amount->number, '\0'), "e-2", sizeof "e-2");
    return value == floor(value) || sk_read_number(amount->number, &share) == SK_NO_NUMBER
               ? value / 100
               : share;
}
