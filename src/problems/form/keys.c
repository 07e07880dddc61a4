/* The keys form, constants and groups. */
#include "problems/form/form.h"

static const sk_constant_keys no_keys = {.rule = {(double)NAN, -HUGE_VAL, HUGE_VAL}};

bool sk_has_logarithm_on_left(const sk_written_form *form) {
    return form->left.count == 2 && form->left.terms[1].index == SK_LOG;
}

bool sk_reads_name(sk_expression formula, uint32_t name) {
    for (uint32_t at = 0; at < formula.count; at++)
        if (formula.terms[at].kind == SK_TERM_NAME && formula.terms[at].index == name)
            return true;
    return false;
}

sk_constant_keys sk_keys_of_constant(const sk_form_problem *self, const char *name) {
    const sk_constant_keys *keys = self->listed;
    for (const sk_node *node = keys ? self->constants->first : NULL; node;
         node = node->next, keys++)
        if (strcmp(node->key, name) == 0)
            return *keys;
    return no_keys;
}

/* An end that is null, or infinity as YAML or Python spell it, is no bound. */
static sk_status read_bound(const sk_node *node, double *bound, sk_error *err) {
    static const char *const infinities[] = {"inf", ".inf", ".Inf", "Inf", "Infinity"};
    const char *size = node->text + (*node->text == (*bound < 0 ? '-' : '+'));
    if (node->kind == SK_NODE_NULL ||
        ((*bound > 0 || size > node->text) && sk_is_among(size, infinities, SK_LENGTH(infinities))))
        return SK_OK;
    return sk_node_number(node, -HUGE_VAL, HUGE_VAL, bound, err);
}

static sk_status read_range(const sk_node *node, sk_constant_rule *rule, sk_error *err) {
    if (node->kind != SK_NODE_LIST || node->count != 2)
        return SK_NODE_FAIL(node, err, "must be two bounds, such as [0, 1] or [0, .inf]");
    SK_TRY(read_bound(node->first, &rule->low, err));
    SK_TRY(read_bound(node->last, &rule->high, err));
    if (rule->low >= rule->high)
        return SK_NODE_FAIL(node, err,
                            "the lower bound must come first, and be below the upper; to hold a "
                            "constant at one value, write that number in the form");
    if (rule->start < rule->low || rule->start > rule->high)
        return SK_NODE_FAIL(node, err, "does not hold the start, %g", rule->start);
    return SK_OK;
}

static sk_status read_constant(const sk_form_problem *self, sk_job *job, sk_node *node,
                               sk_constant_keys *out, sk_error *err) {
    typedef struct {
        double start;
        sk_node *range;
        bool shared;
    } values;
    static const sk_key keys[] = {{SK_KEY(values, start) SK_KEY_NUMBER, NULL, -HUGE_VAL, HUGE_VAL},
                                  {SK_KEY(values, range) SK_KEY_ANY},
                                  {SK_KEY(values, shared) SK_KEY_FLAG},
                                  {0}};
    values given = {.start = (double)NAN};
    if (node->kind == SK_NODE_MAP)
        SK_TRY(sk_job_read(job, node, keys, &given, err));
    else if (node->kind != SK_NODE_NULL && !sk_parse_number(node->text, &given.start))
        return SK_NODE_FAIL(node, err,
                            "must be a start, or a map such as {start: 1, range: [0, 10]}");
    const sk_node *shared = sk_node_find(node, "shared");
    const bool is_stated = shared && shared->kind != SK_NODE_NULL;
    if (is_stated && !self->groups)
        return SK_NODE_FAIL(shared, err, "goes with problem.groups, which this job does not have");
    *out = (sk_constant_keys){
        {given.start, -HUGE_VAL, HUGE_VAL}, true, given.shared, is_stated && !given.shared};
    return given.range ? read_range(given.range, &out->rule, err) : SK_OK;
}

static sk_status check_listed(const sk_form_problem *self, const sk_node *node, sk_error *err) {
    sk_speller speller = {.wanted = node->key};
    for (uint32_t i = 0; i < self->written.name_count; i++)
        if (strcmp(self->written.names[i].text, node->key) == 0)
            return SK_OK;
        else
            sk_speller_offer(&speller, self->written.names[i].text);
    return SK_NODE_FAIL(node, err, "the form has no such constant; the nearest name is '%.80s'",
                        speller.nearest ? speller.nearest : "");
}

static sk_status read_constants(sk_form_problem *self, sk_job *job, sk_error *err) {
    if (!self->form)
        return SK_NODE_FAIL(self->constants, err,
                            "goes with problem.form, which this job does not have");
    if (self->constants->kind != SK_NODE_MAP)
        return SK_NODE_FAIL(self->constants, err,
                            "must be a map, such as {a: 500, b: {start: 1e-4, range: [0, 1]}}");
    sk_constant_keys *keys = self->listed =
        SK_TRY_NEW(job->arena, sk_constant_keys, self->constants->count, err);
    SK_EACH_CHILD (node, self->constants) {
        SK_TRY(check_listed(self, node, err));
        SK_TRY(read_constant(self, job, node, keys++, err));
    }
    return SK_OK;
}

/* A[run] says that A varies by the column run. */
static sk_status follow_subscripts(sk_form_problem *self, sk_job *job, sk_node *section,
                                   sk_error *err) {
    for (uint32_t i = 0; i < self->written.name_count; i++) {
        const sk_written_name *name = &self->written.names[i];
        if (name->subscript && !self->groups) {
            SK_TRY(sk_job_fill(job, section, "groups", "column", err));
            self->groups = sk_node_find(section, "groups");
            self->groups->text = name->subscript;
            self->groups->claimed = self->groups->is_quoted = true;
        }
        if (name->subscript && strcmp(name->subscript, self->groups->text) != 0)
            return SK_NODE_FAIL(self->form, err,
                                "%.80s[%.80s] at character %u varies by another column than %.80s, "
                                "and there may be only one column of groups; a part has round "
                                "brackets",
                                name->text, name->subscript, name->place, self->groups->text);
    }
    return SK_OK;
}

sk_status sk_form_read_keys(sk_form_problem *self, sk_job *job, sk_node *section, sk_error *err) {
    static const sk_key keys[] = {{SK_KEY(sk_form_problem, form) SK_KEY_SCALAR},
                                  {SK_KEY(sk_form_problem, constants) SK_KEY_ANY},
                                  {SK_KEY(sk_form_problem, groups) SK_KEY_SCALAR}};
    for (size_t i = 0; i < SK_LENGTH(keys); i++)
        SK_TRY(sk_job_read_key(job, section, &keys[i], self, err));
    if (self->form &&
        sk_written_form_parse(&self->written, job->arena, self->form->text, err) != SK_OK)
        return SK_NODE_FAIL(self->form, err, "%s", err->message);
    SK_TRY(follow_subscripts(self, job, section, err));
    return self->constants ? read_constants(self, job, err) : SK_OK;
}
