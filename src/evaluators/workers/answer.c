#include "evaluators/workers/answer.h"

#include "base/json.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>

enum { LONGEST_NUMBER = 400 }; /* %f prints 1e308 in full */

static const char blanks[] = " \t\r";

/* Fortran writes D or Q for E, no letter at all before an exponent of three digits, and stars for a
 * number that does not fit. Gives false for text that is no number, finite or not. */
static bool read_number(const char *text, size_t length, double *value) {
    char own[LONGEST_NUMBER + 2] = "", *end = own;
    for (size_t i = 0; length <= LONGEST_NUMBER && i < length; i++) {
        const bool follows_digit =
            i > 0 && (isdigit((unsigned char)text[i - 1]) || text[i - 1] == '.');
        if (follows_digit && i + 4 == length && strchr("+-", text[i]) && memchr(text, '.', i))
            *end++ = 'e';
        *end++ = (char)(follows_digit && strchr("dDqQ", text[i]) ? 'e' : text[i]);
    }
    if (!*own || strpbrk(own, "xX"))
        return false;
    *value = strtod(own, &end);
    if (!*end)
        return true;
    *value = (double)NAN;
    return fnmatch("@(+(\\*)|null|None|NA)", own, FNM_EXTMATCH) == 0;
}

static sk_status needs(uint32_t count, const char *what, sk_error *err) {
    return SK_FAIL(err, SK_BAD_INPUT, "it needs %u number%s for %s", count, sk_plural(count), what);
}

static const char *all_values(sk_goals goals) {
    return goals.constraints ? "fitness and constraints" : "fitness";
}

static sk_status read_row(sk_goals goals, const char *at, double *values, sk_error *err) {
    const uint32_t wanted = goals.objectives + goals.constraints;
    uint32_t count = 0;
    for (size_t length; *at; count++) {
        double value;
        if (!read_number(at, length = strcspn(at, " \t\r,"), &value))
            return SK_FAIL(err, SK_BAD_INPUT, "it is neither numbers nor JSON");
        if (count < wanted)
            values[count] = value;
        at += length + strspn(at + length, blanks);
        at += *at == ',';
        at += strspn(at, blanks);
    }
    return count == wanted ? SK_OK : needs(wanted, all_values(goals), err);
}

/* Copies the string that begins here, in either kind of quotes, and gives its end. Escapes that
 * Jansson would refuse become question marks. */
static const char *copy_string(const char *at, sk_text *out) {
    const char quote = *at++;
    sk_text_add(out, "\"");
    for (size_t length; *at && *at != quote; at += length) {
        length = *at == '\\' && at[1] ? 2 : 1;
        const bool is_odd = length == 2
                                ? !strchr("\"\\/bfnrtu", at[1]) ||
                                      fnmatch("?u@([dD][89a-fA-F]|0000)*", at, FNM_EXTMATCH) == 0
                                : *at == '"' || (unsigned char)*at < ' ';
        sk_text_append(out, is_odd ? "?" : at, is_odd ? 1 : length);
    }
    sk_text_append(out, "\"", *at == quote);
    return at + (*at == quote);
}

/* Workers print more than JSON allows: NaN, Infinity, 1.0D0, Python's dictionaries. So every bare
 * word is put in quotes before Jansson sees it, and read_number() then reads all numbers. */
static json_t *parse_leniently(const char *at) {
    sk_text strict = {0};
    while (*(at += strspn(at, blanks))) {
        size_t length = strcspn(at, "[]{},:\"");
        if (*at == '"' || *at == '\'') {
            at = copy_string(at, &strict);
        } else if (length == 0) {
            const char next = at[1 + strspn(at + 1, blanks)];
            sk_text_append(&strict, at, *at != ',' || (next != ']' && next != '}'));
            at++;
        } else {
            while (strchr(blanks, at[length - 1]))
                length--;
            sk_text_add(&strict, "\"%.*s\"", (int)length, at);
            at += length;
        }
    }
    json_t *root = strict.failed ? NULL : json_loads(strict.data, JSON_DECODE_ANY, NULL);
    sk_text_free(&strict);
    return root;
}

static bool is_number(const json_t *word, double *value) {
    return json_is_string(word) &&
           read_number(json_string_value(word), json_string_length(word), value);
}

static sk_status read_numbers(const json_t *given, const char *what, uint32_t count, double *values,
                              sk_error *err) {
    const bool is_list = json_is_array(given);
    if (!given || (is_list ? json_array_size(given) : 1) != count)
        return needs(count, what, err);
    for (uint32_t i = 0; i < count; i++)
        if (!is_number(is_list ? json_array_get(given, i) : given, &values[i]))
            return SK_FAIL(err, SK_BAD_INPUT, "it has no number for %s", what);
    return SK_OK;
}

static bool is_empty(const json_t *given) {
    return json_is_string(given) ? fnmatch("?(null)", json_string_value(given), FNM_EXTMATCH) == 0
                                 : json_array_size(given) + json_object_size(given) == 0;
}

static sk_status read_map(const sk_black_box *box, const json_t *root, bool needs_names,
                          sk_answer *answer, sk_error *err) {
    const sk_goals goals = box->goals;
    const char *const *names = box->objective_names;
    for (uint32_t i = 0; box->has_names && i < goals.objectives; i++)
        answer->names_goals |= json_object_get(root, names[i]) != NULL;
    const json_t *fitness =
        needs_names || answer->names_goals ? NULL : json_object_get(root, "fitness");
    if (fitness)
        SK_TRY(read_numbers(fitness, "fitness", goals.objectives, answer->values, err));
    for (uint32_t i = 0; !fitness && i < goals.objectives; i++)
        SK_TRY(read_numbers(json_object_get(root, names[i]), names[i], 1, &answer->values[i], err));
    const json_t *constraints = json_object_get(root, "constraints");
    if (!goals.constraints && !is_empty(constraints))
        return SK_FAIL(err, SK_BAD_INPUT, "it has constraints, and problem.constraints is 0");
    return goals.constraints ? read_numbers(constraints, "constraints", goals.constraints,
                                            answer->values + goals.objectives, err)
                             : SK_OK;
}

static sk_status read_json(const sk_black_box *box, const json_t *root, uint32_t seed,
                           bool needs_names, sk_answer *answer, sk_error *err) {
    const sk_goals goals = box->goals;
    if (!root)
        return SK_FAIL(err, SK_BAD_INPUT, "it is not JSON");
    if (!json_is_object(root))
        return read_numbers(root, all_values(goals), goals.objectives + goals.constraints,
                            answer->values, err);
    SK_TRY(read_map(box, root, needs_names, answer, err));
    const json_t *given = json_object_get(root, "seed");
    double echo;
    answer->repeats_seed = is_number(given, &echo) && echo == seed;
    if (!given || answer->repeats_seed)
        return SK_OK;
    answer->kind = SK_OTHER_SEED;
    return SK_FAIL(err, SK_BAD_INPUT, "it was asked about the seed %u", seed);
}

static bool is_output(const sk_black_box *box, const char *name) {
    for (uint32_t i = 0; i < box->goals.objectives; i++)
        if (strcmp(name, box->objective_names[i]) == 0)
            return false;
    return fnmatch("@(fitness|constraints|seed)", name, FNM_EXTMATCH) != 0;
}

/* Valid JSON keeps its types. Of any other map there is only the lenient reading, in which every
 * value is text. */
static void keep_outputs(const sk_black_box *box, const char *line, json_t *lenient,
                         sk_answer *answer) {
    json_t *strict = json_loads(line, 0, NULL), *map = strict ? strict : lenient, *value;
    const char *name;
    size_t length = 0;
    json_object_foreach(map, name, value) {
        if (!is_output(box, name))
            continue;
        sk_text one = {0}; /* an object of this member alone */
        sk_json_write(&one,
                      json_pack("{so}", name,
                                json_is_real(value) ? sk_json_real(json_real_value(value))
                                                    : json_incref(value)),
                      0);
        const size_t at = length ? length - 1 : 0; /* over the closing brace */
        if (!one.failed && length + one.length < sizeof answer->outputs)
            length = at + (size_t)snprintf(answer->outputs + at, sizeof answer->outputs - at,
                                           "%s%s", length ? ", " : "{", one.data + 1);
        sk_text_free(&one);
    }
    json_decref(strict);
}

void sk_read_answer(const sk_black_box *box, const char *line, uint32_t seed, bool needs_names,
                    sk_answer *answer) {
    line += strspn(line, blanks);
    *answer = (sk_answer){*line ? SK_OTHER_TEXT : SK_BLANK_LINE, .flaw = {"it is blank"}};
    if (!*line)
        return;
    const sk_goals goals = box->goals;
    const bool is_json = strchr("[{\"", *line);
    json_t *root = is_json ? parse_leniently(line) : NULL;
    const sk_status status = is_json
                                 ? read_json(box, root, seed, needs_names, answer, &answer->flaw)
                                 : read_row(goals, line, answer->values, &answer->flaw);
    if (status == SK_OK && json_is_object(root))
        keep_outputs(box, line, root, answer);
    json_decref(root);
    if (status != SK_OK)
        return;
    answer->kind = SK_VALUES;
    for (uint32_t i = goals.objectives + goals.constraints; i-- > 0;)
        if (!isfinite(answer->values[i])) {
            answer->kind = SK_NOT_FINITE;
            sk_error_set(&answer->flaw, "it has no finite number for %s",
                         i < goals.objectives ? box->objective_names[i] : "constraints");
        }
}
