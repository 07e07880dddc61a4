#include "data/format.h"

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

sk_status sk_format_configure(sk_job *job, sk_node *map, sk_format *format, sk_error *err) {
    name_mark(sk_node_find(map, "delimiter"), SK_DELIMITERS, delimiters);
    name_mark(sk_node_find(map, "decimal"), ".,", decimals);
    for (size_t i = 0; i < SK_LENGTH(keys); i++)
        SK_TRY(sk_job_read_key(job, map, &keys[i], format, err));
    return SK_OK;
}
