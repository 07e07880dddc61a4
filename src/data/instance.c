#include "data/instance.h"

#include "data/number.h"

#include <math.h>

sk_status sk_instance_read(const char *path, sk_instance_reader *read, void *context,
                           sk_error *err) {
    sk_instance file = {.line = 1};
    sk_status status = sk_lines_open(&file.lines, path, "instance", err);
    if (status == SK_OK)
        status = read(&file, context, err);
    sk_lines_close(&file.lines);
    return status;
}

/* A space that does not break, as spreadsheets and web pages have, takes two bytes. */
static size_t separator_at(const char *at) {
    if (at[0] == '\xC2' && at[1] == '\xA0')
        return 2;
    return *at == ' ' || *at == '\t' || *at == ',' || *at == ';' || *at == '"' || *at == '\f';
}

static char *next_word(char *at) {
    for (size_t length; (length = separator_at(at));)
        at += length;
    return *at && *at != '#' ? at : NULL;
}

static void end_line(sk_instance *file) {
    if (file->taken != file->usual && file->run >= 2 && !file->odd.line) {
        file->odd.line = file->line;
        file->odd.taken = file->taken;
        file->odd.usual = file->usual;
    }
    file->run = file->taken == file->usual ? file->run + 1 : 1;
    file->usual = file->taken;
    file->taken = 0;
}

sk_status sk_instance_word(sk_instance *file, const char **word, sk_error *err) {
    *word = NULL;
    while (!file->rest) {
        char *line;
        SK_TRY(sk_lines_any(&file->lines, &line, err));
        if (!line)
            return SK_OK;
        file->rest = next_word(line);
    }
    file->line = file->lines.number;
    file->taken++;
    char *end = file->rest;
    while (*end && (*end != '#' || file->has_names) && !separator_at(end))
        end++;
    *word = file->rest;
    file->rest = next_word(end);
    *end = '\0';
    if (!file->rest)
        end_line(file);
    return SK_OK;
}

sk_status sk_instance_convert(const sk_instance *file, const char *word, const sk_quantity *what,
                              double *value, sk_error *err) {
    if (sk_read_number(word, value) != SK_NO_NUMBER && *value >= what->low &&
        *value <= what->high && (!what->whole || *value == floor(*value)))
        return SK_OK;
    return SK_INSTANCE_FAIL(
        file, err, "expected %s, a %snumber from %.16g to %.16g, and not '%.40s'", what->name,
        what->whole ? "whole " : "", what->low, what->high, sk_is_utf8(word) ? word : "?");
}

sk_status sk_instance_number(sk_instance *file, const sk_quantity *what, double *value,
                             sk_error *err) {
    if (what->same_line && !sk_line_goes_on(file))
        return SK_INSTANCE_FAIL(file, err, "the line ends before %s", what->name);
    const char *word;
    SK_TRY(sk_instance_word(file, &word, err));
    if (!word)
        return SK_INSTANCE_FAIL(file, err, "the file ends before %s", what->name);
    return sk_instance_convert(file, word, what, value, err);
}

sk_status sk_instance_count(sk_instance *file, const char *name, uint32_t low, uint32_t high,
                            uint32_t *count, sk_error *err) {
    double value = 0;
    SK_TRY(sk_instance_number(file, &(sk_quantity){name, low, high, true, false}, &value, err));
    *count = (uint32_t)value;
    return SK_OK;
}

/* A number too few or too many shows only at the end, far from its cause. */
static sk_status blame_odd_line(const sk_instance *file, sk_error *err) {
    if (file->odd.line)
        sk_error_add(err, "; line %zu has %zu, where those before it have %zu", file->odd.line,
                     file->odd.taken, file->odd.usual);
    return SK_INSTANCE_FAIL(file, err, "%s", err->message);
}

sk_status sk_instance_rest(sk_instance *file, const sk_quantity *what, const char *whole,
                           double *values, size_t count, sk_error *err) {
    const char *word;
    for (size_t i = 0; i < count; i++) {
        SK_TRY(sk_instance_word(file, &word, err));
        if (!word) {
            sk_error_set(err, "the file ends after %zu of the %zu numbers of %s", i, count, whole);
            return blame_odd_line(file, err);
        }
        SK_TRY(sk_instance_convert(file, word, what, &values[i], err));
    }
    SK_TRY(sk_instance_word(file, &word, err));
    if (!word)
        return SK_OK;
    sk_error_set(err, "the file goes on after the %zu numbers of %s", count, whole);
    return blame_odd_line(file, err);
}

void sk_instance_check_rows(const sk_instance *file, size_t length, const sk_listener *listener) {
    if (file->odd.line && file->odd.usual == length)
        sk_note(listener,
                "warning: %s:%zu: the line has %zu numbers, where those before it have a row of "
                "%zu each",
                file->lines.path, file->odd.line, file->odd.taken, length);
}
