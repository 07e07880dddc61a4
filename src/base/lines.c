#include "base/lines.h"

#include <errno.h>

enum { PIECE_BYTES = 1 << 14 };

sk_status sk_lines_open(sk_lines *lines, const char *path, const char *what, sk_error *err) {
    *lines = (sk_lines){.path = path};
    return sk_file_open(&lines->file, path, what, err);
}

static sk_status not_text(const sk_lines *lines, sk_error *err) {
    return SK_FAIL(err, SK_BAD_INPUT, "%s:%zu: this is not plain text; save it as UTF-8 text",
                   lines->path, lines->number + 1);
}

/* By the byte-order mark or, without one, by where the first two characters have zeros. */
static sk_status find_encoding(sk_lines *lines, const char *bytes, size_t count, sk_error *err) {
    const char *encoding = NULL;
    lines->unit = 1;
    if (count < 4)
        return SK_OK;
    const bool wide = !memcmp(bytes, "\xFF\xFE\0\0", 4) || !memcmp(bytes, "\0\0\xFE\xFF", 4);
    if (wide)
        encoding = bytes[0] ? "UTF-32LE" : "UTF-32BE";
    else if (!memcmp(bytes, "\xFF\xFE", 2) || (bytes[0] && !bytes[1] && bytes[2] && !bytes[3]))
        encoding = "UTF-16LE";
    else if (!memcmp(bytes, "\xFE\xFF", 2) || (!bytes[0] && bytes[1] && !bytes[2] && bytes[3]))
        encoding = "UTF-16BE";
    if (!encoding)
        return SK_OK;
    lines->decoder = iconv_open("UTF-8", encoding);
    if ((intptr_t)lines->decoder == -1)
        return SK_FAIL(err, SK_BAD_INPUT, "this system cannot read %s; save %s as UTF-8", encoding,
                       lines->path);
    lines->unit = wide ? 4 : 2;
    return SK_OK;
}

static void drop_front(sk_text *text, size_t count) {
    if (count == 0)
        return;
    text->length -= count;
    memmove(text->data, text->data + count, text->length + 1);
}

/* A character that the piece cuts in two waits in `raw`. A fault becomes a zero byte, which is
 * refused when its line is reached. */
static void decode(sk_lines *lines, const char *bytes, size_t count) {
    sk_text_append(&lines->raw, bytes, count);
    if (lines->raw.failed)
        return;
    char decoded[2 * PIECE_BYTES], *from = lines->raw.data, *to = decoded;
    size_t left = lines->raw.length, room = sizeof decoded;
    const bool stopped = iconv(lines->decoder, &from, &left, &to, &room) == (size_t)-1;
    const bool faulty = stopped && (errno != EINVAL || lines->ended);
    sk_text_append(&lines->text, decoded, sizeof decoded - room);
    sk_text_append(&lines->text, "", faulty);
    drop_front(&lines->raw, lines->raw.length - left);
}

static sk_status read_piece(sk_lines *lines, sk_error *err) {
    char piece[PIECE_BYTES];
    size_t count;
    SK_TRY(sk_file_read(&lines->file, piece, sizeof piece, &count, err));
    if (!lines->unit)
        SK_TRY(find_encoding(lines, piece, count, err));
    lines->ended = count < sizeof piece;
    drop_front(&lines->text, lines->start);
    lines->start = 0;
    if (lines->unit > 1)
        decode(lines, piece, count);
    else
        sk_text_append(&lines->text, piece, count);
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
    /* Files that were joined have a byte-order mark at each joint, and DOS ends one with ^Z. */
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

sk_status sk_lines_rewind(sk_lines *lines, sk_error *err) {
    lines->number = lines->start = lines->raw.length = lines->text.length = 0;
    lines->ended = lines->after_return = false;
    return sk_file_seek(&lines->file, 0, err);
}

uint64_t sk_lines_offset(const sk_lines *lines) {
    const uint64_t ahead = (lines->text.length - lines->start) * lines->unit;
    return lines->file.offset - SK_MIN(ahead, lines->file.offset);
}

void sk_lines_close(sk_lines *lines) {
    sk_file_close(&lines->file);
    if (lines->unit > 1)
        iconv_close(lines->decoder);
    lines->unit = 0;
    sk_text_free(&lines->raw);
    sk_text_free(&lines->text);
}
