#include "problems/regression/named_roles.h"

static sk_status find(const sk_roles *self, const sk_node *node, uint32_t *column) {
    if (node->kind != SK_NODE_SCALAR)
        return SK_NODE_FAIL(node, self->err,
                            "must be a column's name or number, or a list of them");
    if (sk_table_find(self->table, node->text, column, self->err) != SK_OK)
        return SK_NODE_FAIL(node, self->err, "%s", self->err->message);
    if (self->ignored[*column] && strcmp(node->key ? node->key : node->parent->key, "ignore") != 0)
        return SK_NODE_FAIL(node, self->err, "this column is also in problem.ignore");
    return SK_OK;
}

static sk_status find_all(const sk_roles *self, const sk_node *list, bool *listed) {
    uint32_t column;
    if (list && list->kind != SK_NODE_LIST) {
        SK_TRY(find(self, list, &column));
        listed[column] = true;
    } else if (list) {
        SK_EACH_CHILD (child, list) {
            SK_TRY(find(self, child, &column));
            listed[column] = true;
        }
    }
    return SK_OK;
}

sk_status sk_roles_ask_problem(sk_roles *self) {
    sk_intake *intake = self->intake;
    const sk_column_chooser *problem = intake->source->chooser;
    sk_column_roles *roles = &self->roles;
    self->unread = SK_TRY_NEW(&intake->arena, bool, self->table->columns, self->err);
    *roles = (sk_column_roles){intake->target, intake->weights, SK_NOWHERE, self->ignored,
                               SK_TRY_NEW(&intake->arena, bool, self->table->columns, self->err)};
    if (problem && intake->target_count > 1)
        return SK_NODE_FAIL(intake->source->target, self->err,
                            "must be one column with problem.form or problem.groups; fit each "
                            "target in a run of its own");
    if (problem && problem->groups)
        SK_TRY(find(self, problem->groups, &roles->groups));
    if (problem && problem->choose)
        SK_TRY(problem->choose(problem->context, self->table, roles, self->err));
    intake->target = intake->targets->target = roles->target;
    if (!problem || !problem->groups)
        return SK_OK;
    self->categories[roles->groups] = true;
    if (roles->groups == roles->target || roles->groups == roles->weights)
        return SK_NODE_FAIL(problem->groups, self->err,
                            "this column is the target, or its weights or errors");
    return SK_OK;
}

bool sk_roles_is_wanted(const sk_roles *self, uint32_t column) {
    return self->roles.named[column] || column == self->roles.groups;
}

sk_status sk_roles_read_named(sk_roles *self) {
    sk_intake *intake = self->intake;
    const sk_source *source = intake->source;
    self->ignored = SK_TRY_NEW(&intake->arena, bool, self->table->columns, self->err);
    self->categories = SK_TRY_NEW(&intake->arena, bool, self->table->columns, self->err);
    self->errors = SK_TRY_NEW(&intake->arena, bool, self->table->columns, self->err);
    SK_TRY(find_all(self, source->ignore, self->ignored));
    SK_TRY(find_all(self, source->categories, self->categories));
    return sk_intake_find_targets(intake, self->ignored, self->err);
}

sk_content sk_roles_content(const sk_roles *self, uint32_t column) {
    const sk_content found = self->findings[column].content;
    if (self->categories[column] && found != SK_HOLDS_NOTHING)
        return SK_HOLDS_LEVELS;
    const bool keeps_ids = self->intake->source->keep_ids || self->roles.named[column];
    return found == SK_HOLDS_INDEX && keeps_ids ? SK_HOLDS_NUMBERS : found;
}

const char *sk_roles_fault(const sk_roles *self, uint32_t column) {
    static const char *const faults[] = {
        [SK_HOLDS_NOTHING] = "empty",
        [SK_HOLDS_ONE_WORD] = "one word throughout",
        [SK_HOLDS_INDEX] = "an index; problem.keep_ids keeps it",
        [SK_HOLDS_NAMES] = "IDs or names, with too many distinct values for categories",
        [SK_HOLDS_DATES] = "dates or times"};
    if (self->unread[column] && !self->errors[column])
        return "not in problem.form";
    if (self->errors[column])
        return "errors, which problem.sigma can use; problem.keep_errors keeps them as an input";
    return *self->table->names[column] ? faults[sk_roles_content(self, column)]
                                       : "no name in the header";
}

bool sk_roles_is_free(const sk_roles *self, uint32_t column) {
    return !self->ignored[column] && !sk_intake_is_target(self->intake, column) &&
           !sk_intake_is_weights(self->intake, column);
}
