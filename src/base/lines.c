#include "base/lines.h"

#include <errno.h>
#include <sys/stat.h>

sk_status sk_open_input(const char *path, const char *what, FILE **file, sk_error *err) {
    struct stat info;
    *file = NULL;
    if (stat(path, &info) == 0 && S_ISDIR(info.st_mode))
        errno = EISDIR;
    else
        *file = fopen(path, "rb");
    if (!*file)
        return SK_FAIL(err, SK_BAD_INPUT, "cannot read the %s %s: %s", what, path, strerror(errno));
    return SK_OK;
}

sk_status sk_lines_open(sk_lines *lines, const char *path, const char *what, sk_error *err) {
    *lines = (sk_lines){.path = path};
    return sk_open_input(path, what, &lines->file, err);
}

/* Reads up to the end of a line, and gives the byte that ended it, or EOF. */
static int read_line(sk_lines *lines) {
    char chunk[256];
    size_t held = 0;
    int byte;
    lines->line.length = 0;
    while ((byte = getc_unlocked(lines->file)) > 0 && byte != '\n' && byte != '\r') {
        chunk[held++] = (char)byte;
        if (held == sizeof chunk) {
            sk_text_append(&lines->line, chunk, held);
            held = 0;
        }
    }
    sk_text_append(&lines->line, chunk, held);
    if (byte == '\r') {
        const int next = getc_unlocked(lines->file);
        if (next != '\n')
            ungetc(next, lines->file);
    }
    return byte;
}

sk_status sk_lines_next(sk_lines *lines, char **line, sk_error *err) {
    *line = NULL;
    while (!feof(lines->file)) {
        const int end = read_line(lines);
        lines->number++;
        if (lines->line.failed)
            return SK_NO_MEMORY(err);
        if (ferror(lines->file))
            return SK_FAIL(err, SK_BAD_INPUT, "cannot read %s: %s", lines->path, strerror(errno));
        if (end == 0)
            return SK_FAIL(err, SK_BAD_INPUT,
                           "%s:%zu: this is not plain text (it may be UTF-16, compressed or a "
                           "spreadsheet); save it as UTF-8 text",
                           lines->path, lines->number);
        char *text = lines->line.data;
        if (lines->number == 1 && strncmp(text, "\xEF\xBB\xBF", 3) == 0)
            text += 3;
        const char first = text[strspn(text, " \t")];
        if (first && first != '#') {
            *line = text;
            break;
        }
    }
    return SK_OK;
}

void sk_lines_close(sk_lines *lines) {
    if (lines->file)
        fclose(lines->file);
    sk_text_free(&lines->line);
    lines->file = NULL;
}
