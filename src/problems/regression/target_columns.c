/* The columns that a job names as its targets, and as their errors. */
#include "data/column_list.h"
#include "problems/regression/intake.h"

static sk_status add_all(sk_intake *intake, const bool *ignored, const sk_node *node,
                         sk_column_list *list, sk_error *err) {
    SK_TRY(sk_table_find_all(&intake->parts[0].table, node, list, err));
    for (uint32_t i = 0; i < list->count; i++)
        if (ignored[list->places[i]])
            return SK_NODE_FAIL(node, err, "this column is also in problem.ignore");
    return SK_OK;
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
    sk_column_list targets = {.places = {SK_NOWHERE}}, weights = targets;
    if (source->target)
        SK_TRY(add_all(intake, ignored, source->target, &targets, err));
    if (source->weights)
        SK_TRY(add_all(intake, ignored, source->weights, &weights, err));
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
