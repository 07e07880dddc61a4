/* Which of a form's names are columns. Any other name would become a constant or a part, so one
 * that looks like a slip is refused. Listing it in problem.constants says that it is meant. */
#include "problems/form/form.h"

#include <ctype.h>
#include <strings.h>

typedef struct {
    const sk_form_problem *problem;
    const sk_table *table;
    sk_column_roles *roles;
    sk_error *err;
} checker;

#define REFUSE(self, name, format, ...)                                                            \
    SK_NODE_FAIL((self)->problem->form, (self)->err, "'%.80s' at character %u " format,            \
                 (name)->text, (name)->place, __VA_ARGS__)

/* Whether a name is only ever the base of a power that is not a plain number. */
static bool is_only_base(sk_expression formula, uint32_t name) {
    uint32_t uses = 0, bases = 0;
    for (const sk_term *term = formula.terms; term < formula.terms + formula.count; term++) {
        const bool is_power = term->kind == SK_TERM_FUNCTION && term->index == SK_POW;
        const sk_term *base = is_power ? sk_operand_of(term, 0) : NULL;
        uses += term->kind == SK_TERM_NAME && term->index == name;
        bases += base && base->kind == SK_TERM_NAME && base->index == name &&
                 term[-1].kind != SK_TERM_NUMBER;
    }
    return uses == bases;
}

sk_name_meaning sk_meaning_of(const sk_form_problem *self, uint32_t name) {
    static const char *const pis[] = {"pi", "Pi", "PI", "\u03C0", "np.pi", "math.pi", "numpy.pi"};
    const char *text = self->written.names[name].text;
    if (sk_keys_of_constant(self, text).is_listed)
        return SK_NAMES_CONSTANT;
    if (sk_is_among(text, pis, SK_LENGTH(pis)))
        return SK_NAMES_PI;
    if (sk_reads_name(self->written.left, name))
        return SK_NAMES_TARGET;
    const bool is_e = strcmp(text, "e") == 0 && is_only_base(self->written.right, name);
    return is_e || !strcmp(text, "np.e") || !strcmp(text, "math.e") ? SK_NAMES_E
                                                                    : SK_NAMES_CONSTANT;
}

static size_t stem_length(const char *name) {
    size_t length = strlen(name);
    while (length > 0 && (isdigit((unsigned char)name[length - 1]) || name[length - 1] == '_'))
        length--;
    return length;
}

/* Whether one slip of the fingers makes one text of the other. */
static bool is_one_slip(const char *a, const char *b) {
    while (*a && tolower((unsigned char)*a) == tolower((unsigned char)*b))
        a++, b++;
    return (*a && !strcasecmp(a + 1, b)) || (*b && !strcasecmp(a, b + 1)) ||
           (*a && *b && !strcasecmp(a + 1, b + 1)) ||
           (*a && *b && a[0] == b[1] && a[1] == b[0] && !strcasecmp(a + 2, b + 2));
}

/* x0 is a usual name for a constant beside a column x, and so is T beside a t that the form reads.
 * But x3 beside x1 is a column that the table lacks, and `time` is short for "time (s)". */
static bool resembles(const char *name, const char *column, bool column_is_read) {
    const size_t length = strlen(name), stem = stem_length(name);
    if (strcasecmp(name, column) == 0)
        return !column_is_read || length > 1;
    if (stem == stem_length(column) && strncasecmp(name, column, stem) == 0)
        return stem > 0 && column[stem] && (name[stem] ? name[length - 1] != '0' : !column_is_read);
    if (strncasecmp(name, column, length) == 0 && strchr(" ([/.", column[length]))
        return !column_is_read || length > 1;
    return SK_MAX(length, strlen(column)) > 3 && is_one_slip(name, column);
}

static bool is_written(const sk_written_form *form, const char *text) {
    for (uint32_t i = 0; i < form->name_count; i++)
        if (strcmp(form->names[i].text, text) == 0)
            return true;
    return false;
}

/* A column that the name may be a slip for; or NULL. A target may differ from a constant by its
 * case alone, as in v = V * s / (K + s). */
static const char *lookalike(const checker *self, const char *name) {
    const sk_column_roles *roles = self->roles;
    uint32_t target = roles->target;
    for (uint32_t i = self->table->columns; target == SK_NOWHERE && i-- > 0;)
        target = roles->named[i] || roles->ignored[i] ? SK_NOWHERE : i;
    for (uint32_t i = 0; i < self->table->columns; i++)
        if (!roles->ignored[i] && *self->table->names[i] &&
            resembles(name, self->table->names[i], roles->named[i] || i == target))
            return self->table->names[i];
    return NULL;
}

/* Warns of the kt of exp(-kt), if the form reads no t. */
static void question_product(const checker *self, const sk_written_name *name) {
    const char *text = name->text;
    const uint32_t column = isalpha((unsigned char)*text) && text[1]
                                ? sk_table_column(self->table, text + 1)
                                : SK_NOWHERE;
    if (column != SK_NOWHERE && !self->roles->named[column] && !self->roles->ignored[column] &&
        column != self->roles->target && isalpha((unsigned char)text[1]))
        sk_note(self->table->listener,
                "warning: %.80s at character %u of the form is one constant; for a product, write "
                "%c * %.80s",
                text, name->place, *text, text + 1);
}

static sk_status check_constant(const checker *self, const sk_written_name *name) {
    const char *column = lookalike(self, name->text);
    const char *quote = column && column[sk_plain_name_length(column)] ? "`" : "";
    if (column)
        return REFUSE(self, name,
                      "is no column, but is close to one: write %s%.80s%s, or if it is a constant, "
                      "list it in problem.constants, as in {%.80s: {}}",
                      quote, column, quote, name->text);
    question_product(self, name);
    const uint32_t twin = sk_table_column_any_case(self->table, name->text);
    if (twin != SK_NOWHERE && self->roles->named[twin])
        sk_note(
            self->table->listener,
            "warning: %.80s at character %u of the form is a constant, and not the column %.80s",
            name->text, name->place, self->table->names[twin]);
    if (name->is_quoted || strchr(name->text, '.'))
        return REFUSE(self, name, "is no column; the nearest is '%.80s'",
                      sk_table_nearest(self->table, name->text));
    if (sk_names_function(name->text))
        return REFUSE(self, name,
                      "is a function, and needs its argument in brackets; if it is a constant, "
                      "list it in problem.constants, as in {%.80s: {}}",
                      name->text);
    if (strcmp(name->text, "e") == 0 && !is_written(&self->problem->written, "d"))
        return REFUSE(self, name, "%s",
                      "may be the noise, which a form leaves out; or Euler's number, which is "
                      "exp(1); or a constant, if you list it in problem.constants, as in {e: {}}");
    return SK_OK;
}

static sk_status check_part(const checker *self, const sk_written_name *name) {
    static const char *const lacking[] = {
        "sec",   "csc",   "cot",     "sech",    "csch",    "coth",  "asinh",    "acosh",
        "atanh", "atan2", "arcsinh", "arccosh", "arctanh", "erfc",  "gamma",    "lgamma",
        "sinc",  "sign",  "step",    "sigmoid", "expit",   "logit", "logistic", "heaviside",
        "expm1", "log1p", "round",   "mod",     "besselj", "j0",    "j1",       "lg",
        "gauss", "voigt", "hypot",   "where",   "if",      "exp2",  "lambertw", "gaussian"};
    const char *nearest = sk_nearest_function(name->text).nearest;
    if (sk_table_column(self->table, name->text) != SK_NOWHERE)
        return REFUSE(self, name, "%s", "is a column, and cannot be called; a product needs its *");
    for (size_t i = 0; i < SK_LENGTH(lacking); i++)
        if (strcasecmp(name->text, lacking[i]) == 0 || strchr(name->text, '.'))
            return REFUSE(self, name, "%s",
                          "is a function that Skerry lacks; write it out in others, or for a part "
                          "to search for, choose a name such as f");
    for (uint32_t function = 0; function < SK_FUNCTION_COUNT; function++)
        if (is_one_slip(name->text, sk_function_names[function]) &&
            !is_one_slip(name->text, nearest))
            nearest = sk_function_names[function];
    if (strlen(name->text) > 1 && strlen(nearest) > 2 && is_one_slip(name->text, nearest))
        return REFUSE(self, name,
                      "is no function, but is close to %s; for a part to search for, choose a name "
                      "such as f",
                      nearest);
    if (is_written(&self->problem->written, name->text))
        return REFUSE(self, name, "%s", "is also a constant; a product needs its *");
    return SK_OK;
}

/* The target is the first column that is only on the left. Without one, y or f stands for it. */
static sk_status find_target(const checker *self) {
    const sk_written_form *form = &self->problem->written;
    sk_column_roles *roles = self->roles;
    for (uint32_t i = 0; i < form->name_count; i++) {
        const sk_written_name *name = &form->names[i];
        if (sk_meaning_of(self->problem, i) != SK_NAMES_TARGET ||
            (form->left.count > 1 && sk_reads_name(form->right, i)))
            continue;
        const uint32_t column = sk_table_column(self->table, name->text);
        if (column == SK_NOWHERE &&
            (!name->text[0] || name->text[1] || !strchr("yYf", *name->text)))
            return REFUSE(self, name,
                          "is on the left side, but is no column; the nearest is '%.80s'",
                          sk_table_nearest(self->table, name->text));
        if (roles->target == SK_NOWHERE)
            roles->target =
                column == SK_NOWHERE ? sk_table_column_any_case(self->table, name->text) : column;
        if (column == SK_NOWHERE)
            break;
    }
    return SK_OK;
}

static sk_status mark_column(const checker *self, const sk_written_name *name, uint32_t column) {
    sk_column_roles *roles = self->roles;
    const char *role = roles->ignored[column]     ? "is in problem.ignore"
                       : column == roles->weights ? "gives the weights or the errors"
                       : column == roles->groups  ? "gives the groups, as in A[run]"
                       : name->subscript          ? "has a subscript, as only a constant may"
                       : sk_keys_of_constant(self->problem, name->text).is_listed
                           ? "is also in problem.constants"
                           : NULL;
    if (role)
        return REFUSE(self, name, "is a column that %s", role);
    roles->named[column] = column != roles->target;
    return SK_OK;
}

sk_status sk_form_choose_columns(const void *context, const sk_table *table, sk_column_roles *roles,
                                 sk_error *err) {
    const checker self = {context, table, roles, err};
    const sk_written_form *form = &self.problem->written;
    SK_TRY(find_target(&self));
    for (uint32_t i = 0, column; i < form->name_count; i++)
        if ((column = sk_table_column(table, form->names[i].text)) != SK_NOWHERE)
            SK_TRY(mark_column(&self, &form->names[i], column));
    for (uint32_t i = 0; i < form->call_count; i++)
        SK_TRY(check_part(&self, &form->calls[i].name));
    for (uint32_t i = 0; i < form->name_count; i++)
        if (sk_table_column(table, form->names[i].text) == SK_NOWHERE &&
            sk_meaning_of(self.problem, i) == SK_NAMES_CONSTANT &&
            !sk_keys_of_constant(self.problem, form->names[i].text).is_listed)
            SK_TRY(check_constant(&self, &form->names[i]));
    if (memchr(roles->named, true, table->columns))
        return SK_OK;
    SK_SCOPED(sk_text) list = {0};
    for (uint32_t i = 0; i < SK_MIN(table->columns, 12u); i++)
        sk_text_add(&list, "%s%.40s", i ? ", " : "", table->names[i]);
    return SK_NODE_FAIL(self.problem->form, err, "reads no input; the columns are %s%s",
                        sk_text_get(&list), table->columns > 12 ? ", ..." : "");
}
