#include "data/fields.h"

#include <endian.h>
#include <stdlib.h>

static bool has_outside_quotes(const char *line, char wanted) {
    bool quoted = false;
    for (; *line; line++) {
        quoted ^= *line == '"';
        if (!quoted && *line == wanted)
            return true;
    }
    return false;
}

/* Whether the line begins with numbers that spaces alone part. */
static bool has_spaced_numbers(const char *line) {
    char *first_end, *second_end;
    (void)strtod(line, &first_end);
    const char *second = first_end + strspn(first_end, " ");
    (void)strtod(second, &second_end);
    return first_end != line && second != first_end && *second != '\t' && second_end != second &&
           strchr(" \t", *second_end) && !has_outside_quotes(line, ',');
}

char sk_guess_delimiter(const char *line) {
    /* Commas come late because they also stand inside names and numbers. A tab beside another
     * delimiter is padding. */
    if (has_outside_quotes(line, ';'))
        return ';';
    if (has_spaced_numbers(line) && !has_outside_quotes(line, '|'))
        return ' ';
    if (has_outside_quotes(line, '\t') && !strstr(line, ",\t") && !strstr(line, "\t,"))
        return '\t';
    if (has_outside_quotes(line, ','))
        return ',';
    return has_outside_quotes(line, '|') ? '|' : ' ';
}

static bool reserve(sk_fields *fields, size_t more) {
    if (fields->count + more <= fields->capacity)
        return true;
    const size_t capacity = 2 * fields->capacity + more;
    char **items = realloc(fields->items, capacity * sizeof *items);
    if (!items)
        return false;
    fields->items = items;
    fields->capacity = capacity;
    return true;
}

enum { RUN = 64 };

/* A bit for each byte of a run that is the wanted one, found eight at a time with no branch. */
static uint64_t places_of(const char *run, char wanted) {
    const uint64_t ones = 0x0101010101010101, low_bits = 0x7F * ones;
    uint64_t places = 0, word;
    for (size_t at = 0; at < RUN; at += sizeof word) {
        memcpy(&word, run + at, sizeof word);
        word = le64toh(word) ^ (uint8_t)wanted * ones;
        const uint64_t are_zero = ~(((word & low_bits) + low_bits) | word | low_bits);
        places |= ((are_zero >> 7) * 0x0102040810204080 >> 56) << at;
    }
    return places;
}

/* For a line with no quote and no blank. A search for each delimiter takes three times as long. */
static bool split_plain(sk_fields *fields, char *line, size_t length, char delimiter) {
    if (!reserve(fields, 1))
        return false;
    fields->items[fields->count++] = line;
    for (char *run = line; run < line + length; run += RUN) {
        char last[RUN] = "";
        const size_t left = (size_t)(line + length - run);
        if (!reserve(fields, RUN))
            return false;
        char **item = fields->items + fields->count;
        for (uint64_t places = places_of(left < RUN ? memcpy(last, run, left) : run, delimiter);
             places; places &= places - 1) {
            char *end = run + __builtin_ctzll(places);
            *end = '\0';
            *item++ = end + 1;
        }
        fields->count = (size_t)(item - fields->items);
    }
    return true;
}

/* Moves a quoted field's text to where its quote was. Gives what follows the closing quote. */
static char *unquote(char *field, char **end) {
    char *from = field + 1;
    for (*end = field; *from != '"' || from[1] == '"'; from++) {
        if (!*from)
            return NULL;
        from += *from == '"';
        *(*end)++ = *from;
    }
    return from + 1;
}

static bool is_blank(char c, char delimiter) {
    return c == ' ' || (c == '\t' && delimiter != '\t');
}

static bool ends_field(char c, char delimiter) {
    return c == delimiter || !c || (c == '\t' && delimiter == ' ');
}

sk_status sk_fields_split(sk_fields *fields, char *line, char delimiter, sk_error *err) {
    const size_t plain = strcspn(line, delimiter == '\t' ? "\" " : "\" \t");
    fields->count = 0;
    if (!line[plain] && plain < SK_MAX_COLUMNS && delimiter != ' ')
        return split_plain(fields, line, plain, delimiter) ? SK_OK : SK_NO_MEMORY(err);
    for (char *at = line;; at++) {
        while (is_blank(*at, delimiter))
            at++;
        char *field = at, *end;
        if (delimiter == ' ' && !*field)
            return SK_OK;
        if (*field == '"') {
            at = unquote(field, &end);
            while (at && delimiter != ' ' && is_blank(*at, delimiter))
                at++;
            if (!at || !ends_field(*at, delimiter))
                return SK_FAIL(err, SK_BAD_INPUT,
                               "column %zu: a quoted field must end with its quote",
                               fields->count + 1);
        } else {
            at = delimiter == ' ' ? at + strcspn(at, " \t") : strchrnul(at, delimiter);
            for (end = at; end > field && is_blank(end[-1], delimiter);)
                end--;
        }
        const bool last = !*at;
        *end = '\0';
        if (fields->count == SK_MAX_COLUMNS)
            return SK_FAIL(err, SK_BAD_INPUT, "this line is over the limit of %d columns",
                           SK_MAX_COLUMNS);
        if (!reserve(fields, 1))
            return SK_NO_MEMORY(err);
        fields->items[fields->count++] = field;
        if (last)
            return SK_OK;
    }
}

/* Whether a quoted field is open at the end of a line, given whether one was at its start. */
static bool ends_in_quotes(const char *line, char delimiter, bool quoted) {
    for (bool fresh = !quoted; *line; line++) {
        if (*line == '"' && quoted && line[1] == '"')
            line++;
        else if (*line == '"')
            quoted = fresh;
        fresh = !quoted && (ends_field(*line, delimiter) || (fresh && is_blank(*line, delimiter)));
    }
    return quoted;
}

sk_status sk_fields_join(sk_fields *fields, sk_lines *lines, char delimiter, char **line,
                         sk_error *err) {
    enum { MOST_LINES = 100 };
    if (!memchr(*line, '"', lines->length) || !ends_in_quotes(*line, delimiter, false))
        return SK_OK;
    sk_text *joined = &fields->joined;
    joined->length = 0;
    sk_text_append(joined, *line, lines->length);
    for (int count = 1; count < MOST_LINES && joined->length < SK_MAX_LINE_BYTES; count++) {
        SK_TRY(sk_lines_any(lines, line, err));
        if (!*line)
            break;
        sk_text_append(joined, " ", 1);
        sk_text_append(joined, *line, lines->length);
        if (!ends_in_quotes(*line, delimiter, true))
            break;
    }
    *line = joined->data;
    return joined->failed ? SK_NO_MEMORY(err) : SK_OK;
}

sk_hash sk_hash_of(const char *line) {
    static const char *const values[] = {"#N/A",   "#DIV/0!", "#VALUE!", "#NUM!",
                                         "#REF!",  "#NAME?",  "#NULL!",  "#NV",
                                         "#WERT!", "#ZAHL!",  "#SPILL!"};
    while (*line == ' ' || *line == '\t')
        line++;
    if (*line != '#')
        return SK_NO_HASH;
    for (size_t i = 0; i < SK_LENGTH(values); i++)
        if (strncmp(line, values[i], strlen(values[i])) == 0)
            return SK_NO_HASH;
    const size_t digits = strspn(line + 1, "0123456789");
    const size_t hex = strspn(line + 1, "0123456789abcdefABCDEF");
    const size_t length = hex == 3 || hex == 6 || hex == 8 ? hex : digits;
    const char next = line[1 + length];
    /* # alone names a column of row numbers, but also starts a comment, with a blank after it. */
    const bool ends = length ? strchr(",;|\t ", next) != NULL : next && strchr(",;|", next);
    return ends ? SK_HASH_LABEL : SK_HASH_TEXT;
}

void sk_fields_free(sk_fields *fields) {
    free(fields->items);
    sk_text_free(&fields->joined);
    *fields = (sk_fields){0};
}
