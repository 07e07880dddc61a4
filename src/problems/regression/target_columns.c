/* The columns that a job names as its targets, and as their errors. */
#include "problems/regression/intake.h"

typedef struct {
    sk_intake *intake;
    const bool *ignored;
    uint32_t count, places[SK_MAX_TARGETS];
    sk_error *err;
} column_list;

static sk_status add(column_list *self, const sk_node *node, const char *name) {
    if (self->count == SK_MAX_TARGETS)
        return SK_NODE_FAIL(node, self->err, "a run has at most %d targets", SK_MAX_TARGETS);
    uint32_t *place = &self->places[self->count++];
    if (sk_table_find(&self->intake->parts[0].table, name, place, self->err) != SK_OK)
        return SK_NODE_FAIL(node, self->err, "%s", self->err->message);
    if (self->ignored[*place])
        return SK_NODE_FAIL(node, self->err, "this column is also in problem.ignore");
    return SK_OK;
}

static void drop_last_spaces(char *text) {
    for (size_t length = strlen(text); length && text[length - 1] == ' ';)
        text[--length] = '\0';
}

/* A name may itself have commas, so each is the longest that the table has. */
static sk_status add_text(column_list *self, const sk_node *node) {
    const sk_table *table = &self->intake->parts[0].table;
    if (!strchr(node->text, ',') || sk_table_column(table, node->text) != SK_NOWHERE)
        return add(self, node, node->text);
    char *name = SK_TRY_ALLOC(sk_arena_copy(&self->intake->arena, node->text), self->err);
    for (const char *rest = node->text; *(rest += strspn(rest, ", ")); rest += strlen(name)) {
        drop_last_spaces(memcpy(name, rest, strlen(rest) + 1));
        for (char *comma;
             sk_table_column(table, name) == SK_NOWHERE && (comma = strrchr(name, ','));) {
            *comma = '\0';
            drop_last_spaces(name);
        }
        SK_TRY(add(self, node, name));
    }
    return SK_OK;
}

static sk_status add_all(column_list *self, const sk_node *node) {
    static const char wanted[] = "must be a column's name or number, or a list of them";
    if (node->kind == SK_NODE_SCALAR)
        SK_TRY(add_text(self, node));
    SK_EACH_CHILD (child, node) {
        if (node->kind != SK_NODE_LIST || child->kind != SK_NODE_SCALAR)
            return SK_NODE_FAIL(node, self->err, wanted);
        SK_TRY(add(self, child, child->text));
    }
    return self->count ? SK_OK : SK_NODE_FAIL(node, self->err, wanted);
}

static sk_status check_counts(const sk_source *source, uint32_t targets, uint32_t weights,
                              sk_error *err) {
    if (targets > 1 && source->task != SK_REGRESSION)
        return SK_NODE_FAIL(source->target, err,
                            "names %u columns, and only regression takes several; with `type: %s`, "
                            "fit each in a run of its own",
                            targets, sk_task_names[source->task]);
    if (source->sigma && weights != targets)
        return SK_NODE_FAIL(source->sigma, err,
                            "names %u column%s, for %u target%s; give one for each, in their order",
                            weights, sk_plural(weights), targets, sk_plural(targets));
    if (!source->sigma && weights > 1)
        return SK_NODE_FAIL(source->weights, err, "must be one column, which serves all targets");
    return SK_OK;
}

sk_status sk_intake_find_targets(sk_intake *intake, const bool *ignored, sk_error *err) {
    const sk_source *source = intake->source;
    column_list targets = {intake, ignored, .places = {SK_NOWHERE}, .err = err}, weights = targets;
    if (source->target)
        SK_TRY(add_all(&targets, source->target));
    if (source->weights)
        SK_TRY(add_all(&weights, source->weights));
    SK_TRY(check_counts(source, SK_MAX(targets.count, 1), weights.count, err));
    for (uint32_t k = 0; k < SK_MAX(targets.count, 1); k++) {
        if (sk_intake_is_target(intake, targets.places[k]))
            return SK_NODE_FAIL(source->target, err, "has '%.80s' twice",
                                intake->parts[0].table.names[targets.places[k]]);
        intake->targets[intake->target_count++] =
            (sk_target_columns){targets.places[k], weights.places[source->sigma ? k : 0]};
    }
    for (uint32_t k = 0; k < weights.count; k++)
        if (sk_intake_is_target(intake, weights.places[k]))
            return SK_NODE_FAIL(source->weights, err, "this column is %s target",
                                targets.count > 1 ? "a" : "the");
    intake->target = intake->targets->target;
    intake->weights = intake->targets->weights;
    return SK_OK;
}

bool sk_intake_is_target(const sk_intake *intake, uint32_t column) {
    bool found = false;
    for (uint32_t k = 0; k < intake->target_count; k++)
        found |= intake->targets[k].target == column;
    return found;
}

bool sk_intake_is_weights(const sk_intake *intake, uint32_t column) {
    bool found = false;
    for (uint32_t k = 0; k < intake->target_count; k++)
        found |= intake->targets[k].weights == column;
    return found;
}

sk_status sk_intake_each_target(sk_intake *intake, sk_status (*step)(void *context),
                                void *context) {
    sk_status status = SK_OK;
    for (uint32_t k = 0; status == SK_OK && k < intake->target_count; k++) {
        intake->target = intake->targets[k].target;
        intake->weights = intake->targets[k].weights;
        status = step(context);
    }
    intake->target = intake->targets->target;
    intake->weights = intake->targets->weights;
    return status;
}
