#include "data/unit.h"

#include "base/precise.h"
#include "data/unit_names.h"

#include <ctype.h>

enum { LONGEST_UNIT = 200, GREATEST_POWER = 64 };

/* Powers that differ by less than this are the same. */
static const double power_tolerance = 1e-5;

static void add_symbol(sk_unit *unit, const char *text, uint32_t length, double power) {
    uint32_t at = 0;
    while (
        at < SK_MIN(unit->symbol_count, SK_MOST_SYMBOLS) &&
        (unit->symbols[at].length != length || memcmp(unit->symbols[at].text, text, length) != 0))
        at++;
    unit->symbol_count += at == unit->symbol_count;
    if (at == SK_MOST_SYMBOLS)
        return;
    unit->symbols[at].text = text;
    unit->symbols[at].length = length;
    unit->symbols[at].power += power;
}

void sk_unit_multiply(sk_unit *unit, const sk_unit *by, double power) {
    unit->offset = unit->symbol_count == 0 && power == 1 ? by->offset : 0;
    unit->scale *= power == 1 ? by->scale : sk_precise_apply(SK_POW, by->scale, power);
    for (int base = 0; base < SK_UNIT_BASES; base++)
        unit->exponents[base] += power * by->exponents[base];
    for (uint32_t i = 0; i < SK_MIN(by->symbol_count, SK_MOST_SYMBOLS); i++)
        add_symbol(unit, by->symbols[i].text, by->symbols[i].length, power * by->symbols[i].power);
    unit->symbol_count = SK_MAX(unit->symbol_count, by->symbol_count);
}

static bool has_scale(const sk_unit *unit) { return !(fabs(unit->scale - 1) < 1e-4); }

bool sk_unit_is_one(const sk_unit *unit) {
    for (int base = 0; base < SK_UNIT_BASES; base++)
        if (fabs(unit->exponents[base]) > power_tolerance)
            return false;
    return !has_scale(unit);
}

typedef struct {
    const char *text, *at;
    const sk_own_bases *own;
    sk_error *err;
} parser;

static const char *const superscripts[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹", NULL};
static const char *const blanks[] = {" ", "\t", "\u00A0", "\u2009", "\u202F", NULL};
static const char *const minuses[] = {"-", "−", "–", "⁻", NULL};
static const char *const dots[] = {"·", "⋅", "∙", ".", NULL};
static const char *const stars[] = {"*", "×", NULL};
static const char *const slashes[] = {"/", "per ", NULL};
static const char *const carets[] = {"^", "**", NULL};
static const char *const roots[] = {"√", "sqrt", NULL};
static const char *const openings[] = {"(", "[", "{", NULL};
static const char *const closings[] = {")", "]", "}", NULL};

/* Moves past one of some strings, and gives its number from 1; or 0 if none is there. */
static int take(const char **at, const char *const *strings) {
    for (int i = 0; strings[i]; i++)
        if (strncmp(*at, strings[i], strlen(strings[i])) == 0) {
            *at += strlen(strings[i]);
            return i + 1;
        }
    return 0;
}

static bool is_next(const char *at, const char *const *strings) { return take(&at, strings); }

static void skip_blanks(const char **at) {
    while (take(at, blanks))
        continue;
}

static const char *word_end(const char *at) {
    while (isalpha((unsigned char)*at) || (*at && strchr("_%$", *at)) ||
           (*at & 0x80 && !is_next(at, superscripts) && !is_next(at, blanks) &&
            !is_next(at, minuses) && !is_next(at, dots) && !is_next(at, stars)))
        at += SK_MAX(sk_utf8_length(at), 1);
    return at;
}

bool sk_is_unit_word(const char *text) { return *text && !*word_end(text); }

static sk_status expected(const parser *self, const char *what) {
    if (!*self->at)
        return SK_FAIL(self->err, SK_BAD_INPUT, "expected %s at the end of \"%s\"", what,
                       self->text);
    return SK_FAIL(self->err, SK_BAD_INPUT, "expected %s at \"%s\", in \"%s\"", what, self->at,
                   self->text);
}

/* Reads the longest number that starts with a digit or a point, and says whether there is one. */
static bool take_number(const char **at, double *value) {
    char copy[32];
    for (size_t length = SK_MIN(strspn(*at, "0123456789.eE+-"), sizeof copy - 1); length > 0;
         length--) {
        memcpy(copy, *at, length);
        copy[length] = '\0';
        if (!strchr("+-", *copy) && isdigit((unsigned char)copy[length - 1]) &&
            sk_parse_number(copy, value)) {
            *at += length;
            return true;
        }
    }
    return false;
}

/* After ^ or **: 2, -1, 0.5, 1/2 or (1/2). In m^2/100 km, the slash is not the power's. */
static sk_status read_marked_power(parser *self, double *power) {
    skip_blanks(&self->at);
    const int bracket = take(&self->at, openings);
    const bool negative = take(&self->at, minuses);
    self->at += *self->at == '+';
    if (!take_number(&self->at, power))
        return expected(self, "a power, such as 2, -1 or (1/2),");
    const char *rest = self->at;
    double parts;
    skip_blanks(&rest);
    if (take(&rest, slashes) && (skip_blanks(&rest), take_number(&rest, &parts)) &&
        (bracket || parts < 10)) {
        *power /= parts;
        self->at = rest;
    }
    *power *= negative ? -1 : 1;
    return !bracket || take(&self->at, closings) ? SK_OK : expected(self, "a closing bracket");
}

/* A power may also be in superscript, or follow a word directly, as in m2 s-1. */
static sk_status read_power(parser *self, bool after_word, double *power) {
    const char *rest = self->at;
    *power = 1;
    skip_blanks(&rest);
    if (take(&rest, carets)) {
        self->at = rest;
        return read_marked_power(self, power);
    }
    rest = self->at;
    const double sign = take(&rest, minuses) ? -1 : 1;
    if (is_next(rest, superscripts)) {
        *power = 0;
        for (int digit; (digit = take(&rest, superscripts));)
            *power = 10 * *power + digit - 1;
    } else if (!after_word || !isdigit((unsigned char)*rest) || !take_number(&rest, power)) {
        return SK_OK;
    }
    *power *= sign;
    self->at = rest;
    return SK_OK;
}

static sk_status read_word(parser *self, sk_unit *unit) {
    static const char *const degrees[] = {"deg ", "degree ", "degrees ", "° ", NULL};
    static const char *const scales[] = {"Celsius",    "celsius", "C", "Fahrenheit",
                                         "fahrenheit", "F",       NULL};
    const char *word = self->at, *rest = word;
    size_t length = (size_t)(word_end(word) - word);
    self->at += length;
    /* These are not an angle times a charge or a capacitance. */
    const int scale = take(&rest, degrees) ? take(&rest, scales) : 0;
    if (scale && word_end(rest) == rest) {
        self->at = rest;
        word = scale <= 3 ? "°C" : "°F";
        length = strlen(word);
    }
    if (length == 0)
        return expected(self, "a unit, such as m/s, or 1 for a pure number,");
    if (!sk_unit_look_up(word, length, self->own, unit)) {
        sk_error_set(self->err, "%.*s is not a known unit", (int)length, word);
        sk_unit_suggest(word, length, self->own, self->err);
        sk_error_add(self->err, "; if it is one of your own, list it in problem.base_units");
        return SK_BAD_INPUT;
    }
    add_symbol(unit, word, (uint32_t)length, 1);
    return SK_OK;
}

static sk_status read_quotient(parser *self, sk_unit *unit);

/* Multiplies the unit by a word, a number or a bracket, with its power. */
static sk_status read_factor(parser *self, sk_unit *unit) {
    sk_unit factor = SK_PURE_NUMBER;
    const double root = take(&self->at, roots) ? 0.5 : 1;
    const char *start = self->at;
    const bool is_number = take_number(&self->at, &factor.scale);
    if (is_number && factor.scale != 1) {
        add_symbol(&factor, start, (uint32_t)(self->at - start), 1);
    } else if (!is_number && take(&self->at, openings)) {
        SK_TRY(read_quotient(self, &factor));
        if (!take(&self->at, closings))
            return expected(self, "a closing bracket");
    } else if (!is_number) {
        SK_TRY(read_word(self, &factor));
    }
    double power;
    SK_TRY(read_power(self, !is_number, &power));
    if (!(fabs(power) <= GREATEST_POWER))
        return SK_FAIL(self->err, SK_BAD_INPUT, "a power may be at most %d, in \"%s\"",
                       GREATEST_POWER, self->text);
    sk_unit_multiply(unit, &factor, root * power);
    skip_blanks(&self->at);
    return SK_OK;
}

/* Factors with blanks or dots between them. They hold together, so J/mol K is J/(mol K). */
static sk_status read_product(parser *self, sk_unit *unit) {
    *unit = SK_PURE_NUMBER;
    do {
        skip_blanks(&self->at);
        SK_TRY(read_factor(self, unit));
    } while (take(&self->at, dots) ||
             (*self->at && !is_next(self->at, stars) && !is_next(self->at, slashes) &&
              !is_next(self->at, closings)));
    return SK_OK;
}

/* Products with * or / between them, from left to right. It may start with a slash. */
static sk_status read_quotient(parser *self, sk_unit *unit) {
    *unit = SK_PURE_NUMBER;
    skip_blanks(&self->at);
    for (bool divides = take(&self->at, slashes);;) {
        sk_unit product;
        SK_TRY(read_product(self, &product));
        sk_unit_multiply(unit, &product, divides ? -1 : 1);
        divides = take(&self->at, slashes);
        if (!divides && !take(&self->at, stars))
            return SK_OK;
    }
}

sk_status sk_unit_parse(const char *text, const sk_own_bases *own, sk_unit *unit, sk_error *err) {
    parser self = {text, text, own, err};
    if (strlen(text) > LONGEST_UNIT)
        return SK_FAIL(err, SK_BAD_INPUT, "a unit may have at most %d bytes", LONGEST_UNIT);
    if (strcmp(text, "-") == 0 || strcmp(text, "[-]") == 0)
        self.at = "1";
    SK_TRY(read_quotient(&self, unit));
    if (*self.at)
        return expected(&self, "the end of the unit");
    bool is_sane = unit->scale > 1e-150 && unit->scale < 1e150;
    for (int base = 0; base < SK_UNIT_BASES; base++)
        is_sane &= fabs(unit->exponents[base]) <= GREATEST_POWER;
    return is_sane ? SK_OK
                   : SK_FAIL(err, SK_BAD_INPUT, "\"%s\" is too large or too small a unit", text);
}

static uint32_t count_symbols(const sk_unit *unit, double sign) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < SK_MIN(unit->symbol_count, SK_MOST_SYMBOLS); i++)
        count += sign * unit->symbols[i].power > power_tolerance;
    return count;
}

static void write_power(sk_text *out, double power) {
    for (int parts = 1; parts <= 4; parts++) {
        const double whole = floor(power * parts + 0.5);
        if (fabs(power - whole / parts) > power_tolerance)
            continue;
        if (parts > 1)
            sk_text_add(out, "^(%g/%d)", whole, parts);
        else if (whole != 1)
            sk_text_add(out, "^%g", whole);
        return;
    }
    sk_text_add(out, "^%.8g", floor(power * 1e5 + 0.5) / 1e5);
}

/* A dot follows an angle in degrees, lest it be read with a C or an F as a temperature. */
static void write_symbols(sk_text *out, const sk_unit *unit, double sign) {
    const char *joint = "";
    for (uint32_t i = 0; i < unit->symbol_count; i++) {
        const char *text = unit->symbols[i].text;
        const uint32_t length = unit->symbols[i].length;
        if (sign * unit->symbols[i].power <= power_tolerance)
            continue;
        sk_text_add(out, "%s%.*s", joint, (int)length, text);
        write_power(out, sign * unit->symbols[i].power);
        const char *angle = length > 2 ? "degrees" : "°";
        joint = strncmp(text, angle, length) == 0 ? "·" : " ";
    }
}

void sk_unit_write(sk_text *out, const sk_unit *unit, const sk_own_bases *own) {
    static const char *const bases[] = {"kg", "m", "s", "A", "K", "mol", "cd"};
    sk_unit plain = SK_PURE_NUMBER;
    for (uint32_t base = 0; base < SK_SI_BASES + own->count; base++) {
        const char *name = base < SK_SI_BASES ? bases[base] : own->names[base - SK_SI_BASES];
        add_symbol(&plain, name, (uint32_t)strlen(name), unit->exponents[base]);
    }
    if (unit->symbol_count > SK_MOST_SYMBOLS) {
        sk_text_add(out, "%.9g ", unit->scale);
        unit = &plain;
    } else if (!has_scale(unit) && count_symbols(&plain, 1) + count_symbols(&plain, -1) <
                                       count_symbols(unit, 1) + count_symbols(unit, -1)) {
        unit = &plain;
    }
    const uint32_t below = count_symbols(unit, -1);
    bool has_brackets = below > 1;
    for (uint32_t i = 0; i < unit->symbol_count; i++) /* m^2/5 would read as a fractional power */
        has_brackets |= unit->symbols[i].power < -power_tolerance &&
                        strchr("0123456789.", *unit->symbols[i].text);
    sk_text_add(out, "%s", count_symbols(unit, 1) ? "" : "1");
    write_symbols(out, unit, 1);
    sk_text_add(out, "%s", has_brackets ? "/(" : below ? "/" : "");
    write_symbols(out, unit, -1);
    sk_text_add(out, "%s", has_brackets ? ")" : "");
}
