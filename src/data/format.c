#include "data/format.h"

#include "base/decoder.h"
#include "data/number.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

static const char *const headers[] = {"auto", "true", "false", "comment", "units", NULL};
static const char *const decimals[] = {"auto", "point", "comma", NULL};
static const char *const delimiters[] = {"auto", "semicolon", "tab", "comma", "bar", "space", NULL};

static const char *const answers[] = {"auto", "true", "false", NULL};
static const char *const totals[] = {"auto", "drop", "keep", NULL};

static const sk_key keys[] = {{SK_KEY(sk_format, header) SK_KEY_CHOICE, .choices = headers},
                              {SK_KEY(sk_format, delimiter) SK_KEY_CHOICE, .choices = delimiters},
                              {SK_KEY(sk_format, decimal) SK_KEY_CHOICE, .choices = decimals},
                              {SK_KEY(sk_format, skip) SK_KEY_COUNT, NULL, 0, 1 << 30},
                              {SK_KEY(sk_format, skip_lines) SK_KEY_ANY},
                              {SK_KEY(sk_format, encoding) SK_KEY_SCALAR},
                              {SK_KEY(sk_format, dataset) SK_KEY_ANY},
                              {SK_KEY(sk_format, sheet) SK_KEY_SCALAR},
                              {SK_KEY(sk_format, comments) SK_KEY_CHOICE, .choices = answers},
                              {SK_KEY(sk_format, totals) SK_KEY_CHOICE, .choices = totals},
                              {SK_KEY(sk_format, missing_words) SK_KEY_CHOICE, .choices = answers},
                              {SK_KEY(sk_format, match_case) SK_KEY_CHOICE, .choices = answers},
                              {SK_KEY(sk_format, unpack) SK_KEY_CHOICE, .choices = answers}};

/* The mark itself will do for its name. */
static void name_mark(sk_node *node, const char *marks, const char *const *names) {
    const char *mark = node && strlen(node->text) == 1 ? strchr(marks, *node->text) : NULL;
    if (mark)
        node->text = names[1 + (mark - marks)];
}

static sk_status read_marks(sk_job *job, sk_node *map, sk_format *format, sk_error *err) {
    sk_marks *marks = &format->missing_marks;
    sk_node *given = NULL;
    SK_TRY(
        sk_job_read_key(job, map, &(sk_key){"missing_marks", 0, .kind = SK_KEY_ANY}, &given, err));
    if (!given)
        return SK_OK;
    const bool listed = given->kind == SK_NODE_LIST;
    const uint32_t count = listed ? given->count : 1;
    if (count == 0 && format->missing_words == SK_AUTO)
        format->missing_words = SK_NO;
    *marks = (sk_marks){listed ? given->first : given, SK_TRY_NEW(job->arena, double, count, err),
                        count};
    const sk_node *mark = marks->first;
    for (uint32_t i = 0; i < count; i++, mark = mark->next) {
        if (mark->kind != SK_NODE_SCALAR && mark->kind != SK_NODE_NULL)
            return SK_NODE_FAIL(given, err,
                                "must be a number or a word, or a list such as [-999, n.d.]");
        if (sk_read_number(mark->text, &marks->numbers[i]) == SK_NO_NUMBER)
            marks->numbers[i] = (double)NAN;
    }
    return SK_OK;
}

bool sk_marks_have(const sk_marks *marks, const char *text, double number) {
    if (text && sk_read_number(text, &number) == SK_NO_NUMBER)
        number = (double)NAN;
    const sk_node *mark = marks->first;
    for (uint32_t i = 0; i < marks->count; i++, mark = mark->next) {
        /* A file may have stored the mark as a float32. */
        const double value = marks->numbers[i],
                     narrowed = fabs(value) <= (double)FLT_MAX ? (double)(float)value : value;
        if (number == value || (text ? strcmp(text, mark->text) == 0 : number == narrowed))
            return true;
        /* YAML takes a bare `null` in the list for no value. */
        if (text && mark->kind == SK_NODE_NULL && strcasecmp(text, "null") == 0)
            return true;
    }
    return false;
}

sk_format sk_format_meanings(const sk_format *format) {
    return (sk_format){.missing_words = format->missing_words,
                       .match_case = format->match_case,
                       .unpack = format->unpack,
                       .missing_marks = format->missing_marks};
}

bool sk_parse_line_range(const char *text, sk_line_range *range) {
    char *end;
    if (text[strspn(text, "0123456789-")] || *text == '-')
        return false;
    range->first = range->last = strtoull(text, &end, 10);
    if (*end == '-' && end[1] != '-')
        range->last = end[1] ? strtoull(end + 1, &end, 10) : (end++, SIZE_MAX);
    return !*end && range->first >= 1 && range->last >= range->first;
}

static sk_status check_lines(const sk_node *given, sk_error *err) {
    const bool listed = given && given->kind == SK_NODE_LIST;
    sk_line_range range;
    for (const sk_node *item = listed ? given->first : given; item;
         item = listed ? item->next : NULL)
        if (!sk_parse_line_range(item->text, &range))
            return SK_NODE_FAIL(given, err,
                                "must be lines of the file, from 1, such as [7, 20-22, 90-]");
    return SK_OK;
}

/* iconv's suffixes, such as //IGNORE, would drop bytes in silence. */
static sk_status check_encoding(const sk_node *given, sk_error *err) {
    if (!given)
        return SK_OK;
    SK_RELEASED_BY(sk_decoder_close) sk_decoder decoder = {0};
    if (sk_decoder_open(&decoder, given->text, err) == SK_OK && !strchr(given->text, '/'))
        return SK_OK;
    return SK_NODE_FAIL(given, err,
                        "must be a name that `iconv -l` lists, such as UTF-8, UTF-16, latin1 or "
                        "windows-1251, not '%.80s'",
                        given->text);
}

sk_status sk_format_configure(sk_job *job, sk_node *map, sk_format *format, sk_error *err) {
    name_mark(sk_node_find(map, "delimiter"), SK_DELIMITERS, delimiters);
    name_mark(sk_node_find(map, "decimal"), ".,", decimals);
    for (size_t i = 0; i < SK_LENGTH(keys); i++)
        SK_TRY(sk_job_read_key(job, map, &keys[i], format, err));
    format->pipes = job->pipes;
    SK_TRY(check_lines(format->skip_lines, err));
    SK_TRY(check_encoding(format->encoding, err));
    return read_marks(job, map, format, err);
}

bool sk_format_expects(const sk_format *format, const char *field) {
    const size_t length = strlen(field);
    const bool is_name = field[strspn(field, "0123456789")]; /* and no column's number */
    return strncmp(format->expected, field, length) == 0 &&
           (!format->expected[length] || (is_name && format->expected[length] == ','));
}
