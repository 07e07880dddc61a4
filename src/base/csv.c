#include "base/csv.h"

#include "base/text.h"

#include <string.h>

/* A spreadsheet would take such a cell for a formula. A number, such as the class -1, is none. */
static bool needs_apostrophe(const char *text) {
    double number;
    const char *first = text + strspn(text, "' ");
    return *first && strchr("=+-@\t\r", *first) && !sk_parse_number(text, &number);
}

/* Between quotes if a reader of CSV might otherwise split it, trim it or pass over it. */
void sk_csv_put_text(FILE *file, const char *before, const char *text, const char *after) {
    const bool quoted =
        !*text || strpbrk(text, ",;\"\r\n\t|#") || *text == ' ' || text[strlen(text) - 1] == ' ';
    fprintf(file, "%s%s", quoted ? "\"" : "", !*before && needs_apostrophe(text) ? "'" : before);
    for (; *text; text++)
        fprintf(file, *text == '"' ? "\"%c" : "%c", *text);
    fprintf(file, "%s%s", after, quoted ? "\"" : "");
}
