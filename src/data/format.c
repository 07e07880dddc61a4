#include "data/format.h"

#include "data/number.h"

#include <float.h>
#include <math.h>

static const char *const headers[] = {"auto", "true", "false", "comment", "units", NULL};
static const char *const decimals[] = {"auto", "point", "comma", NULL};
static const char *const delimiters[] = {"auto", "semicolon", "tab", "comma", "bar", "space", NULL};

static const sk_key keys[] = {{SK_KEY(sk_format, header) SK_KEY_CHOICE, .choices = headers},
                              {SK_KEY(sk_format, delimiter) SK_KEY_CHOICE, .choices = delimiters},
                              {SK_KEY(sk_format, decimal) SK_KEY_CHOICE, .choices = decimals},
                              {SK_KEY(sk_format, skip) SK_KEY_COUNT, NULL, 0, 1 << 30},
                              {SK_KEY(sk_format, dataset) SK_KEY_ANY}};

/* The mark itself will do for its name. */
static void name_mark(sk_node *node, const char *marks, const char *const *names) {
    const char *mark = node && strlen(node->text) == 1 ? strchr(marks, *node->text) : NULL;
    if (mark)
        node->text = names[1 + (mark - marks)];
}

static sk_status read_marks(sk_job *job, sk_node *map, sk_marks *marks, sk_error *err) {
    sk_node *given = NULL;
    SK_TRY(
        sk_job_read_key(job, map, &(sk_key){"missing_marks", 0, .kind = SK_KEY_ANY}, &given, err));
    if (!given)
        return SK_OK;
    const bool listed = given->kind == SK_NODE_LIST;
    const uint32_t count = listed ? given->count : 1;
    *marks = (sk_marks){listed ? given->first : given, SK_NEW(job->arena, double, count), count};
    if (!marks->numbers)
        return SK_NO_MEMORY(err);
    const sk_node *mark = marks->first;
    for (uint32_t i = 0; i < count; i++, mark = mark->next) {
        if (mark->kind != SK_NODE_SCALAR)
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
    }
    return false;
}

sk_status sk_format_configure(sk_job *job, sk_node *map, sk_format *format, sk_error *err) {
    name_mark(sk_node_find(map, "delimiter"), SK_DELIMITERS, delimiters);
    name_mark(sk_node_find(map, "decimal"), ".,", decimals);
    for (size_t i = 0; i < SK_LENGTH(keys); i++)
        SK_TRY(sk_job_read_key(job, map, &keys[i], format, err));
    return read_marks(job, map, &format->missing_marks, err);
}
