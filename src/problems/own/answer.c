#include "problems/own/answer.h"

#include "job/yaml.h"
#include "problems/vectors.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <strings.h>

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

static sk_status read_numbers(const sk_node *node, const char *what, uint32_t count, double *values,
                              sk_error *err) {
    const bool is_list = node && node->kind == SK_NODE_LIST;
    if (!node || (is_list ? node->count : 1) != count)
        return needs(count, what, err);
    node = is_list ? node->first : node;
    for (uint32_t i = 0; i < count; i++, node = node->next) {
        values[i] = (double)NAN;
        if (node->kind != SK_NODE_NULL && !read_number(node->text, strlen(node->text), &values[i]))
            return SK_FAIL(err, SK_BAD_INPUT, "it has no number for %s", what);
    }
    return SK_OK;
}

static sk_status read_map(const sk_problem *problem, const sk_node *root, bool needs_names,
                          sk_answer *answer, sk_error *err) {
    const sk_goals goals = problem->goals;
    const char *const *names = problem->objective_names;
    for (uint32_t i = 0; *names != *sk_plain_objective_names && i < goals.objectives; i++)
        answer->names_goals |= sk_node_find(root, names[i]) != NULL;
    const sk_node *fitness =
        needs_names || answer->names_goals ? NULL : sk_node_find(root, "fitness");
    if (fitness)
        SK_TRY(read_numbers(fitness, "fitness", goals.objectives, answer->values, err));
    for (uint32_t i = 0; !fitness && i < goals.objectives; i++)
        SK_TRY(read_numbers(sk_node_find(root, names[i]), names[i], 1, &answer->values[i], err));
    const sk_node *constraints = sk_node_find(root, "constraints");
    if (!goals.constraints && constraints && (constraints->count || *constraints->text))
        return SK_FAIL(err, SK_BAD_INPUT, "it has constraints, and problem.constraints is 0");
    return goals.constraints ? read_numbers(constraints, "constraints", goals.constraints,
                                            answer->values + goals.objectives, err)
                             : SK_OK;
}

static sk_status read_json(const sk_problem *problem, const char *line, uint32_t seed,
                           bool needs_names, sk_arena *arena, sk_answer *answer, sk_error *err) {
    sk_node *root;
    char *copy = sk_arena_text(arena, line, strlen(line));
    if (!copy)
        return SK_NO_MEMORY(err);
    /* YAML has all of JSON's escapes but surrogates and zero. */
    for (char *at = copy; (at = strchr(at, '\\')) && at[1]; at += 2)
        if (at[1] == 'u' && (strncasecmp(at + 2, "d", 1) == 0 || strncmp(at + 2, "0000", 4) == 0))
            at[1] = 't';
    if (sk_yaml_parse(arena, copy, strlen(copy), (sk_origin){SK_FROM_FILE, "the answer", 0}, &root,
                      err) != SK_OK)
        return SK_FAIL(err, SK_BAD_INPUT, "it is not JSON");
    const sk_goals goals = problem->goals;
    if (root->kind != SK_NODE_MAP)
        return read_numbers(root, all_values(goals), goals.objectives + goals.constraints,
                            answer->values, err);
    SK_TRY(read_map(problem, root, needs_names, answer, err));
    const sk_node *node = sk_node_find(root, "seed");
    double echo;
    answer->repeats_seed = node && sk_parse_number(node->text, &echo) && echo == seed;
    if (!node || answer->repeats_seed)
        return SK_OK;
    answer->kind = SK_OTHER_SEED;
    return SK_FAIL(err, SK_BAD_INPUT, "it was asked about the seed %u", seed);
}

void sk_read_answer(const sk_problem *problem, const char *line, uint32_t seed, bool needs_names,
                    sk_answer *answer) {
    line += strspn(line, blanks);
    *answer = (sk_answer){*line ? SK_OTHER_TEXT : SK_BLANK_LINE, .flaw = {"it is blank"}};
    if (!*line)
        return;
    const sk_goals goals = problem->goals;
    sk_arena arena = {0};
    const sk_status status =
        strchr("[{\"", *line)
            ? read_json(problem, line, seed, needs_names, &arena, answer, &answer->flaw)
            : read_row(goals, line, answer->values, &answer->flaw);
    sk_arena_free(&arena);
    if (status != SK_OK)
        return;
    answer->kind = SK_VALUES;
    for (uint32_t i = goals.objectives + goals.constraints; i-- > 0;)
        if (!isfinite(answer->values[i])) {
            answer->kind = SK_NOT_FINITE;
            sk_error_set(&answer->flaw, "it has no finite number for %s",
                         i < goals.objectives ? problem->objective_names[i] : "constraints");
        }
}
