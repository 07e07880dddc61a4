#include "data/fields.h"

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

static bool add_field(sk_fields *fields, char *field) {
    if (fields->count == fields->capacity) {
        const size_t capacity = 2 * fields->capacity + 16;
        char **items = realloc(fields->items, capacity * sizeof *items);
        if (!items)
            return false;
        fields->items = items;
        fields->capacity = capacity;
    }
    fields->items[fields->count++] = field;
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

sk_status sk_fields_split(sk_fields *fields, char *line, char delimiter, sk_error *err) {
    const char *blanks = delimiter == '\t' ? " " : " \t";
    const char stops[] = {delimiter, delimiter == ' ' ? '\t' : '\0', '\0'};
    fields->count = 0;
    for (char *at = line;; at++) {
        char *field = at + strspn(at, blanks), *end;
        if (delimiter == ' ' && !*field)
            return SK_OK;
        if (*field == '"') {
            at = unquote(field, &end);
            if (at && delimiter != ' ')
                at += strspn(at, blanks);
            if (!at || !strchr(stops, *at))
                return SK_FAIL(err, SK_BAD_INPUT,
                               "column %zu: a quoted field must end with its quote, on its line",
                               fields->count + 1);
        } else {
            end = at = field + strcspn(field, stops);
            while (end > field && strchr(blanks, end[-1]))
                end--;
        }
        const bool last = !*at;
        *end = '\0';
        if (!add_field(fields, field))
            return SK_NO_MEMORY(err);
        if (last)
            return SK_OK;
    }
}

void sk_fields_free(sk_fields *fields) {
    free(fields->items);
    *fields = (sk_fields){0};
}
