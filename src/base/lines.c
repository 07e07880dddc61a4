#include "base/lines.h"

#include <strings.h>
#include <unistd.h>

enum { PIECE_BYTES = 1 << 14 };

sk_status sk_lines_open(sk_lines *lines, const char *path, const char *what, sk_error *err) {
    *lines = (sk_lines){.path = path};
    return sk_file_open(&lines->file, path, what, err);
}

static sk_status not_text(const sk_lines *lines, sk_error *err) {
    const char *encoding = lines->decoder.encoding;
    if (!encoding)
        return SK_FAIL(err, SK_BAD_INPUT, "%s:%zu: this is not plain text; save it as UTF-8 text",
                       lines->path, lines->number + 1);
    return SK_FAIL(err, SK_BAD_INPUT,
                   "%s:%zu: this is not %s text; set problem.encoding to the file's encoding, such "
                   "as %s, or UTF-16 for Excel's Unicode text. If the file is not text, save the "
                   "table as CSV",
                   lines->path, lines->number + 1, encoding,
                   strcasecmp(encoding, "UTF-8") ? "UTF-8" : "windows-1252, windows-1251");
}

static void drop_front(sk_text *text, size_t count) {
    if (count == 0)
        return;
    text->length -= count;
    memmove(text->data, text->data + count, text->length + 1);
}

/* Decodes one piece of the file. A character that is cut in two at its end waits in `raw`. Invalid
 * bytes become a zero byte, which is refused when its line is reached. */
static void decode(sk_lines *lines, const char *bytes, size_t count) {
    sk_text_append(&lines->raw, bytes, count);
    if (lines->raw.failed)
        return;
    size_t left = lines->raw.length;
    const bool good = sk_decode(&lines->decoder, lines->raw.data, &left, &lines->text);
    if (lines->ended)
        sk_decode(&lines->decoder, NULL, NULL, &lines->text);
    sk_text_append(&lines->text, "", !good || (lines->ended && left > 0));
    drop_front(&lines->raw, lines->raw.length - left);
}

static sk_status read_piece(sk_lines *lines, sk_error *err) {
    char piece[PIECE_BYTES];
    size_t count;
    SK_TRY(sk_file_read(&lines->file, piece, sizeof piece, &count, err));
    lines->ended = count < sizeof piece;
    drop_front(&lines->text, lines->start);
    lines->start = 0;
    const size_t before = lines->text.length;
    if (lines->decoder.encoding)
        decode(lines, piece, count);
    else
        sk_text_append(&lines->text, piece, count);
    lines->decoded += lines->text.length - before;
    return lines->text.failed || lines->raw.failed ? SK_NO_MEMORY(err) : SK_OK;
}

/* Reads on until the text holds the end of the line that begins at `start`. */
static sk_status find_end(sk_lines *lines, sk_error *err) {
    for (lines->length = 0;;) {
        const size_t held = lines->text.length - lines->start;
        if (held > 0) {
            const char *line = lines->text.data + lines->start;
            const bool feed = lines->after_return && *line == '\n';
            lines->after_return = false;
            lines->start += feed;
            if (feed)
                continue;
            lines->length += strcspn(line + lines->length, "\r\n");
        }
        if (lines->length > SK_MAX_LINE_BYTES)
            return SK_FAIL(err, SK_BAD_INPUT, "%s:%zu: this line is over the limit of %s",
                           lines->path, lines->number + 1, sk_label_bytes(SK_MAX_LINE_BYTES).text);
        if (lines->length < held || lines->ended)
            return SK_OK;
        SK_TRY(read_piece(lines, err));
    }
}

sk_status sk_lines_any(sk_lines *lines, char **line, sk_error *err) {
    *line = NULL;
    SK_TRY(find_end(lines, err));
    const size_t held = lines->text.length - lines->start;
    if (held == 0)
        return SK_OK;
    char *text = lines->text.data + lines->start;
    const bool closed = lines->length < held;
    if (closed && !text[lines->length])
        return not_text(lines, err);
    lines->after_return = text[lines->length] == '\r';
    text[lines->length] = '\0';
    lines->start += lines->length + closed;
    lines->number++;
    /* Concatenated files have a byte-order mark where each began, and DOS ends a file with ^Z. */
    size_t mark = *text == '\xEF' && strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    mark += text[mark] == '\x1A' && !text[mark + 1];
    lines->length -= mark;
    *line = text + mark;
    return SK_OK;
}

sk_status sk_lines_next(sk_lines *lines, char **line, sk_error *err) {
    for (;;) {
        SK_TRY(sk_lines_any(lines, line, err));
        if (!*line || !strchr("#", (*line)[strspn(*line, " \t")]))
            return SK_OK;
    }
}

static sk_status start_at(sk_lines *lines, uint64_t offset, sk_error *err) {
    if (lines->decoder.encoding)
        sk_decode(&lines->decoder, NULL, NULL, &lines->text);
    lines->number = lines->start = lines->raw.length = lines->text.length = 0;
    lines->ended = lines->after_return = false;
    lines->decoded = offset;
    return sk_file_seek(&lines->file, offset, err);
}

sk_status sk_lines_rewind(sk_lines *lines, sk_error *err) { return start_at(lines, 0, err); }

uint64_t sk_lines_tell(const sk_lines *lines) {
    return lines->decoded - (lines->text.length - lines->start);
}

sk_status sk_lines_seek(sk_lines *lines, uint64_t offset, size_t number, sk_error *err) {
    char last = 0;
    size_t count;
    SK_TRY(start_at(lines, offset - 1, err));
    SK_TRY(sk_file_read(&lines->file, &last, 1, &count, err));
    lines->decoded = offset;
    lines->after_return = last == '\r';
    lines->number = number;
    return SK_OK;
}

uint64_t sk_lines_find_end(const sk_lines *lines, uint64_t offset) {
    char piece[1 << 12];
    bool in_line = false;
    for (ssize_t count;
         (count = pread(fileno(lines->file.handle), piece, sizeof piece, (off_t)offset)) > 0;)
        for (const char *at = piece; at < piece + count; at++) {
            const bool ends = *at == '\n' || *at == '\r';
            offset++;
            if (ends && in_line)
                return offset;
            in_line = !ends;
        }
    return UINT64_MAX;
}

uint64_t sk_lines_offset(const sk_lines *lines) {
    const double ahead = (double)(lines->text.length - lines->start);
    return (uint64_t)((double)lines->file.offset * (1 - ahead / (double)SK_MAX(lines->decoded, 1)));
}

void sk_lines_close(sk_lines *lines) {
    sk_file_close(&lines->file);
    sk_decoder_close(&lines->decoder);
    sk_text_free(&lines->raw);
    sk_text_free(&lines->text);
}
