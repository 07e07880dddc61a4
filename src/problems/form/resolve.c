/* From the written form to formulas of the schema's inputs, the constants and the parts. */
#include "base/constants.h"
#include "problems/form/form.h"

#define REFUSE(self, err, ...) SK_NODE_FAIL((self)->form, err, __VA_ARGS__)

static uint32_t input_named(const sk_schema *schema, const char *name) {
    for (uint32_t i = 0; i < schema->input_count; i++)
        if (!schema->inputs[i].level && strcmp(schema->names[i], name) == 0)
            return i;
    return SK_NOWHERE;
}

/* Names such as b1 to b9 go by their numbers, and others as they first stand. */
static bool comes_before(const char *name, const char *earlier) {
    const size_t stem = strcspn(name, "0123456789");
    return name[stem] && stem == strcspn(earlier, "0123456789") && !strncmp(name, earlier, stem) &&
           strverscmp(name, earlier) < 0;
}

static bool is_constant(const sk_form_problem *self, uint32_t name) {
    const sk_schema *schema = &self->table.columns.schema;
    const char *text = self->written.names[name].text;
    return input_named(schema, text) == SK_NOWHERE &&
           strcmp(text, schema->names[schema->input_count]) != 0 &&
           sk_meaning_of(self, name) == SK_NAMES_CONSTANT;
}

static sk_status list_constants(sk_form_problem *self, sk_error *err) {
    uint32_t *count = &self->skeleton.shape.named;
    for (uint32_t i = 0; i < self->written.name_count; i++) {
        if (!is_constant(self, i))
            continue;
        if (*count == SK_MOST_NAMED)
            return REFUSE(self, err, "has over the limit of %d constants", SK_MOST_NAMED);
        uint32_t at = (*count)++;
        for (; at > 0 && comes_before(self->written.names[i].text, self->names[at - 1]); at--)
            self->names[at] = self->names[at - 1];
        self->names[at] = self->written.names[i].text;
    }
    return SK_OK;
}

static sk_status read_rule(sk_form_problem *self, const sk_written_name *name, uint32_t c,
                           sk_error *err) {
    sk_skeleton_shape *shape = &self->skeleton.shape;
    const sk_constant_keys keys = sk_keys_of_constant(self, name->text);
    if (name->subscript && keys.is_shared)
        return REFUSE(self, err,
                      "%.80s has a subscript, but problem.constants says that it is shared",
                      name->text);
    self->rules[c] = keys.rule;
    if (name->subscript || keys.varies)
        shape->must_vary |= SK_CONSTANT(c);
    else if (keys.is_shared)
        shape->may_vary &= ~SK_CONSTANT(c);
    return SK_OK;
}

static sk_status give_meaning(sk_form_problem *self, uint32_t name, sk_term *term, sk_error *err) {
    const sk_schema *schema = &self->table.columns.schema;
    const sk_written_name *written = &self->written.names[name];
    const sk_name_meaning meaning = sk_meaning_of(self, name);
    *term = (sk_term){SK_TERM_NAME, input_named(schema, written->text), 0};
    if (is_constant(self, name)) {
        uint32_t c = 0;
        while (self->names[c] != written->text)
            c++;
        term->index = SK_FIRST_CONSTANT + c;
        return read_rule(self, written, c, err);
    }
    if (term->index == SK_NOWHERE && (meaning == SK_NAMES_PI || meaning == SK_NAMES_E))
        *term = (sk_term){SK_TERM_NUMBER, 0, meaning == SK_NAMES_PI ? SK_PI : M_E};
    else if (term->index == SK_NOWHERE)
        term->index = SK_THE_TARGET;
    return SK_OK;
}

/* Gives a written formula its meanings, with exp(u) for e^u, and square(u) for u^2. */
static sk_status translate(const sk_form_problem *self, const sk_term *meanings,
                           sk_expression *formula, sk_arena *arena, sk_error *err) {
    SK_TRY(sk_substitute_terms(formula, 0, meanings, self->written.name_count, arena, err));
    uint32_t kept = 0;
    for (uint32_t at = 0; at < formula->count; at++) {
        sk_term *term = memmove(formula->terms + kept++, formula->terms + at, sizeof *term);
        if (term->kind != SK_TERM_FUNCTION || term->index != SK_POW)
            continue;
        sk_term *base = (sk_term *)sk_operand_of(term, 0), *gone = term - 1;
        if (base->kind == SK_TERM_NUMBER && base->number == M_E)
            gone = base;
        else if (gone->kind != SK_TERM_NUMBER || gone->number != 2)
            continue;
        term->index = gone == base ? SK_EXP : SK_SQUARE;
        memmove(gone, gone + 1, (size_t)(term - gone) * sizeof *term);
        kept--;
    }
    formula->count = kept;
    return SK_OK;
}

/* How many terms are names from `first` on. */
static uint32_t names_from(sk_expression formula, uint32_t first) {
    uint32_t count = 0;
    for (uint32_t at = 0; at < formula.count; at++)
        count += formula.terms[at].kind == SK_TERM_NAME && formula.terms[at].index >= first;
    return count;
}

static sk_status add_call(sk_form_problem *self, uint32_t index, sk_error *err) {
    sk_skeleton_shape *shape = &self->skeleton.shape;
    const sk_written_call *call = &self->calls[index];
    uint32_t part = 0;
    while (part < shape->parts &&
           strcmp(self->calls[self->first_calls[part]].name.text, call->name.text) != 0)
        part++;
    if (part == SK_MOST_PARTS)
        return REFUSE(self, err, "has over the limit of %d parts", SK_MOST_PARTS);
    if (part == shape->parts) {
        self->first_calls[shape->parts++] = index;
        shape->arguments[part] = call->count;
    }
    self->part_of[index] = part;
    if (shape->arguments[part] != call->count)
        return REFUSE(self, err, "'%.80s' at character %u has %u argument%s, but elsewhere %u",
                      call->name.text, call->name.place, call->count, sk_plural(call->count),
                      shape->arguments[part]);
    for (uint32_t i = 0; i < call->count; i++)
        if (names_from(call->arguments[i], SK_FIRST_CONSTANT) || !names_from(call->arguments[i], 0))
            return REFUSE(self, err,
                          "'%.80s' at character %u is no function, and so is a part to search for; "
                          "but its argument %u is not a formula of the inputs alone. If this is a "
                          "product, it needs its *",
                          call->name.text, call->name.place, i + 1);
    return SK_OK;
}

static sk_status bind_calls(sk_form_problem *self, const sk_term *meanings, sk_arena *arena,
                            sk_error *err) {
    self->call_count = self->written.call_count;
    self->calls = SK_TRY_NEW(arena, sk_written_call, self->call_count, err);
    self->part_of = SK_TRY_NEW(arena, uint32_t, self->call_count, err);
    for (uint32_t i = 0; i < self->call_count; i++) {
        sk_written_call *call = memcpy(&self->calls[i], &self->written.calls[i], sizeof *call);
        call->arguments = SK_TRY_NEW(arena, sk_expression, call->count, err);
        for (uint32_t k = 0; k < call->count; k++) {
            call->arguments[k] = self->written.calls[i].arguments[k];
            SK_TRY(translate(self, meanings, &call->arguments[k], arena, err));
        }
        SK_TRY(add_call(self, i, err));
    }
    return SK_OK;
}

/* With groups alone, the form is one part, of every input that does not say the group. */
static sk_status assume_one_part(sk_form_problem *self, sk_arena *arena, sk_error *err) {
    const uint32_t inputs = self->table.columns.schema.input_count;
    sk_term *terms = SK_TRY_NEW(arena, sk_term, inputs + 1, err);
    sk_written_call *call = self->calls = SK_TRY_NEW(arena, sk_written_call, 1, err);
    *call = (sk_written_call){{.text = "f"}, 0, SK_TRY_NEW(arena, sk_expression, inputs, err)};
    for (uint32_t i = 0; i <= inputs; i++) {
        terms[i] = (sk_term){SK_TERM_NAME, i < inputs ? i : SK_FIRST_CALL, 0};
        if (i < inputs && i - self->first_level >= self->group_count)
            call->arguments[call->count++] = (sk_expression){terms + i, 1};
    }
    if (call->count == 0)
        return SK_NODE_FAIL(self->groups, err, "leaves no other column to be an input");
    self->right = (sk_expression){terms + inputs, 1};
    self->part_of = SK_TRY_NEW(arena, uint32_t, self->call_count = 1, err);
    return add_call(self, 0, err);
}

/* Adds the inverse of a call, where the operand that has the target has been made `inverse`. */
static bool undo(const sk_term *call, bool is_first, sk_expression inverse, sk_terms *out) {
    static const uint32_t pairs[][2] = {
        {SK_ADD, SK_SUB}, {SK_SUB, SK_ADD},     {SK_MUL, SK_DIV},
        {SK_DIV, SK_MUL}, {SK_LOG, SK_EXP},     {SK_EXP, SK_LOG},
        {SK_POW, SK_POW}, {SK_SQRT, SK_SQUARE}, {SK_SQUARE, SK_SQRT}};
    const uint32_t function = call->index;
    const bool is_own_inverse = !is_first && (function == SK_SUB || function == SK_DIV);
    if (is_own_inverse)
        sk_terms_append(out, sk_subtree_of(sk_operand_of(call, 0)));
    sk_terms_append(out, inverse);
    if (function == SK_POW)
        sk_terms_add_number(out, 1);
    if (!is_own_inverse && sk_term_arity(call) == 2)
        sk_terms_append(out, sk_subtree_of(sk_operand_of(call, is_first)));
    if (function == SK_POW)
        sk_terms_add_call(out, SK_DIV);
    for (size_t i = 0; i < SK_LENGTH(pairs); i++)
        if (pairs[i][0] == function) {
            sk_terms_add_call(out, is_own_inverse ? function : pairs[i][1]);
            return is_first || function != SK_POW;
        }
    return false;
}

static sk_status invert_left(sk_form_problem *self, sk_arena *arena, sk_error *err) {
    const sk_schema *schema = &self->table.columns.schema;
    if (names_from(self->left, SK_THE_TARGET) != 1 || names_from(self->left, SK_FIRST_CONSTANT) > 1)
        return REFUSE(self, err,
                      "the left side must have the target, %.80s, once, and nothing to fit",
                      schema->names[schema->input_count]);
    for (const sk_term *call = self->left.terms + self->left.count - 1;
         call->kind == SK_TERM_FUNCTION;) {
        const bool is_first = sk_reads_name(sk_subtree_of(sk_operand_of(call, 0)), SK_THE_TARGET);
        sk_terms terms = {0};
        const bool is_undone = undo(call, is_first, self->inverse, &terms);
        SK_TRY(sk_terms_keep(&terms, arena, &self->inverse, err));
        if (!is_undone)
            return REFUSE(self, err,
                          "the left side cannot be solved for the target, because of its %s; it "
                          "may have arithmetic, powers, sqrt, exp, log and log10",
                          sk_function_names[call->index]);
        call = sk_operand_of(call, !is_first);
    }
    return SK_OK;
}

static sk_status bind_form(sk_form_problem *self, sk_arena *arena, sk_error *err) {
    const sk_schema *schema = &self->table.columns.schema;
    sk_term *meanings = SK_TRY_NEW(arena, sk_term, self->written.name_count, err);
    SK_TRY(list_constants(self, err));
    for (uint32_t i = 0; i < self->written.name_count; i++)
        SK_TRY(give_meaning(self, i, &meanings[i], err));
    /* Where some constants have a subscript, the others are shared. */
    for (uint32_t i = 0; i < self->written.name_count; i++)
        if (self->written.names[i].subscript)
            self->skeleton.shape.may_vary = self->skeleton.shape.must_vary;
    self->right = self->written.right;
    self->left = self->written.left.count ? self->written.left : self->left;
    SK_TRY(translate(self, meanings, &self->right, arena, err));
    SK_TRY(translate(self, meanings, &self->left, arena, err));
    if (sk_reads_name(self->right, SK_THE_TARGET))
        return REFUSE(self, err,
                      "has the target, %.80s, on its right side; name another column in "
                      "problem.target, or on the left, as in y = ...",
                      schema->names[schema->input_count]);
    SK_TRY(bind_calls(self, meanings, arena, err));
    if (self->skeleton.shape.named + self->call_count == 0)
        return REFUSE(self, err,
                      "has nothing to fit: it needs a constant, which is a name that is no column, "
                      "or a part, such as f(x)");
    return invert_left(self, arena, err);
}

sk_status sk_form_resolve(sk_form_problem *self, sk_arena *arena, sk_error *err) {
    const sk_schema *schema = &self->table.columns.schema;
    self->skeleton = (sk_skeleton){.shape.may_vary = self->groups ? ~(sk_constant_set)0 : 0};
    const sk_group_inputs levels = sk_group_inputs_of(schema);
    self->first_level = levels.first;
    self->group_count = SK_MAX(levels.count, 1);
    sk_terms target = {0};
    sk_terms_add_name(&target, SK_THE_TARGET);
    SK_TRY(sk_terms_keep(&target, arena, &self->left, err));
    self->inverse = self->left;
    return self->form ? bind_form(self, arena, err) : assume_one_part(self, arena, err);
}
