#include "job/keys.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

static sk_status expected(const sk_node *node, const char *wanted, sk_error *err) {
    if (node->kind == SK_NODE_SCALAR)
        return SK_NODE_FAIL(node, err, "must be %s, not '%.80s'", wanted, node->text);
    return SK_NODE_FAIL(node, err, "must be %s, not %s", wanted,
                        node->kind == SK_NODE_LIST  ? "a list"
                        : node->kind == SK_NODE_MAP ? "a map"
                                                    : "empty");
}

sk_status sk_node_number(const sk_node *node, double low, double high, double *value,
                         sk_error *err) {
    if (sk_parse_number(node->text, value) && *value >= low && *value <= high)
        return SK_OK;
    char wanted[96] = "a number";
    if (isfinite(low))
        snprintf(wanted, sizeof wanted, "a number from %g to %g", low, high);
    return expected(node, wanted, err);
}

sk_status sk_node_count(const sk_node *node, double low, double high, uint32_t *value,
                        sk_error *err) {
    double number;
    if (sk_parse_number(node->text, &number) && number >= low && number <= high &&
        number == (uint32_t)number) {
        *value = (uint32_t)number;
        return SK_OK;
    }
    char wanted[96];
    snprintf(wanted, sizeof wanted, "a whole number from %.0f to %.0f", low, high);
    return expected(node, wanted, err);
}

/* Whether two words differ at most in case, or as maximise and maximize do, or neighbour and
 * neighbor. */
static bool same_word(const char *british, const char *given) {
    const char *const start = british;
    for (char last = 0; *british; last = *british++, given++) {
        british += last == 'o' && *british == 'u' && british[1] == 'r' && *given == 'r';
        const bool is_twin =
            british - start > 3 && last == 'i' && strchr("sz", *british) && british[1] == 'e';
        if (tolower((unsigned char)*british) != tolower((unsigned char)*given) &&
            !(is_twin && *given && strchr("sz", *given)))
            return false;
    }
    return !*given;
}

static bool same_flag(const char *choice, const char *given) {
    bool flag;
    return sk_parse_flag(given, &flag) && strcmp(choice, flag ? "true" : "false") == 0;
}

sk_status sk_node_choice(const sk_node *node, const char *const *choices, uint32_t *index,
                         sk_error *err) {
    char wanted[512] = "";
    for (uint32_t i = 0; choices[i]; i++) {
        if (same_word(choices[i], node->text) || same_flag(choices[i], node->text)) {
            *index = i;
            return SK_OK;
        }
        const size_t used = strlen(wanted);
        const char *joint = choices[i + 1] ? ", " : " or ";
        snprintf(wanted + used, sizeof wanted - used, "%s%s", i ? joint : "", choices[i]);
    }
    return expected(node, wanted, err);
}

sk_status sk_node_range(const sk_node *node, double range[2], sk_error *err) {
    if (node->kind != SK_NODE_LIST || node->count != 2)
        return SK_NODE_FAIL(node, err, "must be a range of two numbers, such as [-4, 4]");
    const double most = (double)FLT_MAX / 2;
    SK_TRY(sk_node_number(node->first, -most, most, &range[0], err));
    SK_TRY(sk_node_number(node->last, -most, most, &range[1], err));
    if (range[0] >= range[1])
        return SK_NODE_FAIL(node, err, "the range's first number must be below its second");
    return SK_OK;
}

sk_status sk_node_count_range(const sk_node *node, double low, double high, const char *example,
                              uint32_t range[2], sk_error *err) {
    if (node->kind != SK_NODE_LIST || node->count != 2)
        return SK_NODE_FAIL(node, err, "must be the least and the greatest %s", example);
    SK_TRY(sk_node_count(node->first, low, high, &range[0], err));
    return sk_node_count(node->last, range[0], high, &range[1], err);
}

/* Reads "10%" as 10. */
static bool parse_percent(const char *text, double *percent) {
    char *end;
    *percent = strtod(text, &end);
    return end != text && strcmp(end + strspn(end, " "), "%") == 0 && isfinite(*percent);
}

sk_status sk_node_part(const sk_node *node, uint32_t size, uint32_t *count, sk_error *err) {
    double percent;
    if (parse_percent(node->text, &percent) && percent >= 0 && percent <= 100)
        *count = SK_MAX((uint32_t)(percent * size / 100 + 0.5), (uint32_t)(percent > 0));
    else if (sk_node_count(node, 0, size, count, err) != SK_OK)
        return SK_NODE_FAIL(node, err,
                            "must be a count from 0 to the deme's %u, or a percentage such as "
                            "10%%, not '%.80s'",
                            size, node->text);
    return SK_OK;
}

bool sk_parse_share(const char *text, double *share) {
    if (!parse_percent(text, share))
        return sk_parse_number(text, share);
    *share /= 100;
    return true;
}

static sk_status read_chance(const sk_node *node, float *chance, sk_error *err) {
    double value;
    if (!sk_parse_share(node->text, &value) || value < 0 || value > 1)
        return expected(node, "a probability from 0 to 1, or a percentage", err);
    *chance = (float)value;
    return SK_OK;
}

/* As Slurm writes a time: H:MM:SS, or D-H with optional :MM and :SS. Gives 0 for anything else. */
static double read_clock(const char *text) {
    const size_t lead = strspn(text, "0123456789");
    const bool has_days = lead > 0 && text[lead] == '-';
    double seconds = has_days ? 86400 * strtod(text, NULL) : 0;
    const char *at = has_days ? text + lead + 1 : text;
    for (int unit = 3600; unit > 0; unit /= 60, at++) {
        const size_t digits = strspn(at, "0123456789");
        const double count = strtod(at, NULL);
        if (digits == 0 || (unit < 3600 && count >= 60))
            return 0;
        seconds += count * unit;
        if (*(at += digits) != ':')
            return !*at && (has_days || unit == 1) ? seconds : 0;
    }
    return 0;
}

static sk_status read_duration(const sk_node *node, double *seconds, sk_error *err) {
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"ms", 1e-3}, {"min", 60}, {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}};
    if (!sk_parse_number(node->text, seconds) && (*seconds = read_clock(node->text)) == 0) {
        for (const char *at = node->text; *at;) {
            char *end;
            const double number = strtod(at, &end);
            const bool counted = end != at && number >= 0;
            at = end + strspn(end, " ");
            size_t unit = 0;
            while (unit < SK_LENGTH(units) &&
                   strncmp(at, units[unit].name, strlen(units[unit].name)) != 0)
                unit++;
            if (!counted || unit == SK_LENGTH(units)) {
                *seconds = 0;
                break;
            }
            *seconds += number * units[unit].seconds;
            at += strlen(units[unit].name);
        }
    }
    if (*seconds > 0 && isfinite(*seconds))
        return SK_OK;
    return expected(node, "a time such as 30s, 10m, 1h30m, 2d or, with all three parts, 01:30:00",
                    err);
}

bool sk_parse_flag(const char *text, bool *flag) {
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};
    for (size_t i = 0; i < SK_LENGTH(words); i++)
        if (strcasecmp(text, words[i]) == 0) {
            *flag = i % 2;
            return true;
        }
    return false;
}

static sk_status read_value(sk_job *job, sk_node *node, const sk_key *key, void *field,
                            sk_error *err) {
    switch (key->kind) {
    case SK_KEY_COUNT:
        return sk_node_count(node, key->low, key->high, field, err);
    case SK_KEY_SEED:
        return sk_parse_whole(node->text, field)
                   ? SK_OK
                   : expected(node, "a whole number from 0 to 2^64 - 1", err);
    case SK_KEY_NUMBER:
        return sk_node_number(node, key->low, key->high, field, err);
    case SK_KEY_CHANCE:
        return read_chance(node, field, err);
    case SK_KEY_DURATION:
        return read_duration(node, field, err);
    case SK_KEY_FLAG:
        return sk_parse_flag(node->text, field) ? SK_OK : expected(node, "true or false", err);
    case SK_KEY_CHOICE:
        SK_TRY(sk_node_choice(node, key->choices, field, err));
        node->text = key->choices[*(uint32_t *)field]; /* the resolved job has one spelling */
        return SK_OK;
    case SK_KEY_SCALAR:
    case SK_KEY_PATH:
        if (!*node->text)
            return expected(node, key->kind == SK_KEY_PATH ? "a file name" : "a single value", err);
        if (key->kind == SK_KEY_PATH)
            SK_TRY(sk_job_resolve_path(job, node, err));
        break;
    case SK_KEY_SECTION:
        if (node->kind != SK_NODE_MAP)
            return expected(node, "a map of keys and values", err);
        break;
    case SK_KEY_ANY:
        break;
    }
    *(sk_node **)field = node;
    return SK_OK;
}

/* Remembers a key that the map lacks, so that it can be suggested for a misspelt one. */
static sk_status remember_absent(sk_job *job, sk_node *map, const char *key, sk_error *err) {
    sk_node **end = &map->absent;
    while (*end)
        end = &(*end)->next;
    *end = SK_TRY_ALLOC(sk_node_new(job->arena, SK_NODE_NULL, map->origin), err);
    (*end)->key = key;
    return SK_OK;
}

sk_status sk_job_read_key(sk_job *job, sk_node *map, const sk_key *key, void *out, sk_error *err) {
    sk_node *node = sk_node_find(map, key->name);
    for (sk_node *other = map->first; other && !node; other = other->next)
        if (other->key && same_word(key->name, other->key))
            (node = other)->key = key->name;
    if (node && node->kind == SK_NODE_NULL) {
        sk_node_detach(node);
        node = NULL;
    }
    if (!node && !key->fallback)
        return remember_absent(job, map, key->name, err);
    if (node)
        sk_node_put(map, key->name, node); /* so that the resolved job has the tables' order */
    else
        SK_TRY(sk_job_fill(job, map, key->name, key->fallback, err));
    map->last->claimed = true;
    return read_value(job, map->last, key, (char *)out + key->offset, err);
}

const char *sk_section_of_key(const char *key) {
    static const struct {
        const char *section, *keys;
    } homes[] = {{"problem",
                  " data target ignore categories weights missing missing_marks missing_words "
                  "lags test split_seed header delimiter decimal encoding skip skip_lines "
                  "comments totals dataset match_case keep_ids keep_copies keep_extremes "
                  "standardize rescale type loss sample formula inputs units base_units shape "},
                 {"genome", " functions max_nodes costs nesting "},
                 {"selection", " tournament elite parsimony "},
                 {"islands", " demes size topology interval migrants "},
                 {"stop", " generations evaluations time stagnation stalled "}};
    char word[32];
    const bool fits = snprintf(word, sizeof word, " %s ", key) < (int)sizeof word;
    for (size_t i = 0; fits && !strchr(key, ' ') && i < SK_LENGTH(homes); i++)
        if (strstr(homes[i].keys, word))
            return homes[i].section;
    return NULL;
}

static sk_status refuse_unknown(const sk_node *node, const sk_key *keys, sk_error *err) {
    const char *section = node->parent->parent ? NULL : sk_section_of_key(node->key);
    if (section)
        return SK_NODE_FAIL(node, err, "unknown key here; it belongs in %s, as %s.%s", section,
                            section, node->key);
    sk_speller speller = {.wanted = node->key};
    SK_SCOPED(sk_text) valid = {0};
    SK_EACH_CHILD (other, node->parent) {
        if (other->claimed) {
            sk_speller_offer(&speller, other->key);
            sk_text_add(&valid, "%s, ", other->key);
        }
    }
    for (const sk_node *other = node->parent->absent; other; other = other->next) {
        sk_speller_offer(&speller, other->key);
        sk_text_add(&valid, "%s, ", other->key);
    }
    for (const sk_key *key = keys; key->name; key++) {
        sk_speller_offer(&speller, key->name);
        sk_text_add(&valid, "%s%s", key->name, key[1].name ? ", " : "");
    }
    return SK_NODE_FAIL(node, err, "unknown key; the nearest is '%s' (the keys here are %s)",
                        speller.nearest, sk_text_get(&valid));
}

sk_status sk_job_read(sk_job *job, sk_node *map, const sk_key *keys, void *out, sk_error *err) {
    SK_EACH_CHILD (child, map) {
        const sk_key *key = keys;
        while (key->name && strcmp(key->name, child->key) != 0 &&
               (sk_node_find(map, key->name) || !same_word(key->name, child->key)))
            key++;
        if (!key->name && !child->claimed)
            return refuse_unknown(child, keys, err);
    }
    for (const sk_key *key = keys; key->name; key++)
        SK_TRY(sk_job_read_key(job, map, key, out, err));
    return SK_OK;
}
