/* The keys, and the columns that they name. */
#include "problems/regression/constraints.h"

#include "data/amount.h"

enum { MOST_UNITS = 4096, MOST_NOTED = 6 };

/* A list's items, or a lone value as if it were the only one. */
#define EACH_ITEM(item, node)                                                                      \
    for (const sk_node *(item) = (node) && (node)->kind == SK_NODE_LIST ? (node)->first : (node);  \
         item; (item) = (item) == (node) ? NULL : (item)->next)

static sk_status read_own_bases(sk_table_constraints *self, sk_error *err) {
    if (self->base_units && !self->units)
        return SK_NODE_FAIL(self->base_units, err,
                            "goes with problem.units, which this job does not have");
    EACH_ITEM (item, self->base_units) {
        if (!sk_is_unit_word(item->text))
            return SK_NODE_FAIL(item, err, "must list words with no digits, as in [cell, USD]");
        if (self->own.count == SK_MOST_OWN_BASES)
            return SK_NODE_FAIL(item, err, "may list at most %d units", SK_MOST_OWN_BASES);
        self->own.names[self->own.count++] = item->text;
    }
    return SK_OK;
}

/* A unit in square brackets, as in [m], is a list to YAML. */
static const char *unit_text(const sk_node *node) {
    const sk_node *given = node->kind == SK_NODE_LIST && node->count == 1 ? node->first : node;
    return given->kind == SK_NODE_SCALAR ? given->text : "";
}

static sk_status read_unit(const sk_node *node, const sk_own_bases *own, sk_unit *unit,
                           sk_error *err) {
    const char *text = unit_text(node);
    if (!*text)
        return SK_NODE_FAIL(node, err, "%s",
                            strchr(node->key, ':')
                                ? "needs a space after the colon, as in {m: kg, v: m/s}"
                                : "must be a unit, such as m/s, or 1 for a pure number");
    return sk_unit_parse(text, own, unit, err) == SK_OK
               ? SK_OK
               : SK_NODE_FAIL(node, err, "%s", err->message);
}

static sk_status read_units(sk_table_constraints *self, sk_arena *arena, sk_error *err) {
    if (self->units->kind != SK_NODE_MAP)
        return SK_NODE_FAIL(self->units, err,
                            "must give columns their units, as in {m: kg, v: m/s, E: J}");
    if (self->units->count > MOST_UNITS)
        return SK_NODE_FAIL(self->units, err, "may name at most %d columns", MOST_UNITS);
    sk_unit *unit = SK_TRY_NEW(arena, sk_unit, self->units->count, err);
    self->parsed = unit;
    SK_EACH_CHILD (node, self->units)
        SK_TRY(read_unit(node, &self->own, unit++, err));
    return SK_OK;
}

static sk_status read_shape(sk_table_constraints *self, sk_job *job, sk_error *err) {
    static const sk_key keys[] = {{SK_KEY(sk_table_constraints, increasing) SK_KEY_ANY},
                                  {SK_KEY(sk_table_constraints, decreasing) SK_KEY_ANY},
                                  {SK_KEY(sk_table_constraints, positive) SK_KEY_FLAG},
                                  {0}};
    if (self->shape->kind != SK_NODE_MAP)
        return SK_NODE_FAIL(
            self->shape, err,
            "must be a map, such as {increasing: [T], decreasing: [V], positive: true}");
    return sk_job_read(job, self->shape, keys, self, err);
}

sk_status sk_constraints_configure(sk_table_constraints *self, sk_job *job, sk_node *section,
                                   sk_error *err) {
    static const sk_key keys[] = {{SK_KEY(sk_table_constraints, units) SK_KEY_ANY},
                                  {SK_KEY(sk_table_constraints, base_units) SK_KEY_ANY},
                                  {SK_KEY(sk_table_constraints, shape) SK_KEY_ANY}};
    for (size_t i = 0; i < SK_LENGTH(keys); i++)
        SK_TRY(sk_job_read_key(job, section, &keys[i], self, err));
    SK_TRY(read_own_bases(self, err));
    if (self->units)
        SK_TRY(read_units(self, job->arena, err));
    return self->shape ? read_shape(self, job, err) : SK_OK;
}

static sk_status check_column(const sk_node *node, const char *name, const sk_table *table,
                              sk_error *err) {
    uint32_t column;
    return sk_table_find(table, name, &column, err) == SK_OK
               ? SK_OK
               : SK_NODE_FAIL(node, err, "%s", err->message);
}

sk_status sk_check_constrained_columns(const sk_node *section, const sk_table *table,
                                       sk_error *err) {
    const sk_node *units = sk_node_find(section, "units"), *shape = sk_node_find(section, "shape");
    for (const sk_node *node = units ? units->first : NULL; node; node = node->next)
        SK_TRY(check_column(node, node->key, table, err));
    for (const sk_node *list = shape ? shape->first : NULL; list; list = list->next) {
        if (strcmp(list->key, "positive") == 0 || list->kind == SK_NODE_NULL)
            continue;
        EACH_ITEM (item, list) {
            if (item->kind != SK_NODE_SCALAR)
                return SK_NODE_FAIL(item, err, "must list columns, as in [T, V]");
            SK_TRY(check_column(item, item->text, table, err));
        }
    }
    return SK_OK;
}

/* The entry of problem.units for a column, or NULL. */
static const sk_node *entry_of(const sk_node *units, const sk_table *table, uint32_t column) {
    sk_error ignored;
    uint32_t found;
    for (const sk_node *node = units ? units->first : NULL; node; node = node->next)
        if (sk_table_find(table, node->key, &found, &ignored) == SK_OK && found == column)
            return node;
    return NULL;
}

sk_status sk_check_sigma_unit(const sk_node *section, const sk_table *table, uint32_t target,
                              uint32_t sigma, sk_error *err) {
    sk_table_constraints given = {.units = sk_node_find(section, "units"),
                                  .base_units = sk_node_find(section, "base_units")};
    const sk_node *of_target = entry_of(given.units, table, target),
                  *of_sigma = entry_of(given.units, table, sigma);
    sk_unit ratio, unit;
    if (!of_target || !of_sigma)
        return SK_OK;
    SK_TRY(read_own_bases(&given, err));
    SK_TRY(read_unit(of_sigma, &given.own, &ratio, err));
    SK_TRY(read_unit(of_target, &given.own, &unit, err));
    sk_unit_multiply(&ratio, &unit, -1);
    if (sk_unit_is_one(&ratio))
        return SK_OK;
    return SK_NODE_FAIL(of_sigma, err,
                        "differs from the unit of %.80s, but problem.sigma must be in the target's "
                        "unit; convert the column",
                        table->names[target]);
}

sk_status sk_check_percentage_units(const sk_node *section, const sk_table *table, sk_error *err) {
    static const char *const spellings[] = {"%", "percent"};
    const sk_node *units = sk_node_find(section, "units");
    for (uint32_t column = 0; column < table->columns; column++) {
        const sk_node *node =
            table->units[column] == SK_PERCENT ? entry_of(units, table, column) : NULL;
        if (node && sk_is_among(unit_text(node), spellings, SK_LENGTH(spellings)))
            return SK_NODE_FAIL(node, err, "must be 1, since cells such as 12%% are read as 0.12");
    }
    return SK_OK;
}

/* As elsewhere, a number from 1 may stand for a column, unless it is the name of one. */
static bool names(const char *text, const sk_schema *schema, const char *name, uint32_t place) {
    uint64_t number;
    return strcmp(text, name) == 0 || (sk_parse_whole(text, &number) && number == place + 1 &&
                                       !sk_is_among(text, schema->names, schema->input_count + 1));
}

static const sk_unit *unit_of(const sk_table_constraints *self, const sk_schema *schema,
                              const char *name, uint32_t place) {
    const sk_unit *unit = self->parsed;
    for (const sk_node *node = self->units->first; node; node = node->next, unit++)
        if (names(node->key, schema, name, place))
            return unit;
    return NULL;
}

static void note_pure_numbers(const sk_table_constraints *self, const sk_schema *schema,
                              const sk_listener *listener) {
    SK_SCOPED(sk_text) list = {0};
    uint32_t count = 0;
    for (const sk_source_column *column = schema->columns;
         listener && column < schema->columns + schema->column_count; column++)
        if (!column->is_text && !unit_of(self, schema, column->name, column->place) &&
            count++ < MOST_NOTED)
            sk_text_add(&list, "%s%.40s", count > 1 ? ", " : "", column->name);
    if (count > MOST_NOTED)
        sk_text_add(&list, " and %u more", count - MOST_NOTED);
    if (count)
        sk_note(listener, "problem.units leaves out %s, so %s", sk_text_get(&list),
                count > 1 ? "those are pure numbers" : "that is a pure number");
}

static sk_status match_units(sk_table_constraints *self, const sk_schema *schema, sk_arena *arena,
                             sk_error *err) {
    static const sk_unit pure = {.scale = 1};
    const char *target = schema->names[schema->input_count];
    const sk_unit **inputs = SK_TRY_NEW(arena, const sk_unit *, schema->input_count, err);
    sk_column_units *units = SK_TRY_NEW(arena, sk_column_units, 1, err);
    *units =
        (sk_column_units){inputs, unit_of(self, schema, target, schema->target_place), &self->own};
    self->column_units = units;
    if (schema->class_count)
        units->target = &pure;
    if (!units->target)
        return SK_NODE_FAIL(self->units, err,
                            "needs the unit of the target, %.80s; write 1 for a pure number",
                            target);
    for (uint32_t i = 0; i < schema->input_count; i++) {
        const sk_source_column *column = &schema->columns[schema->inputs[i].column];
        const sk_unit *unit = unit_of(self, schema, column->name, column->place);
        if (unit && column->is_text && !sk_unit_is_one(unit))
            return SK_NODE_FAIL(self->units, err, "%.80s is read as categories, which have no unit",
                                column->name);
        inputs[i] = unit ? unit : &pure;
    }
    return SK_OK;
}

/* A column that is left out of the fit has every shape. In a series, each lag has its column's. */
static sk_status match_direction(const sk_node *item, int32_t direction, const sk_schema *schema,
                                 int32_t *directions, sk_error *err) {
    bool is_input = false;
    for (uint32_t i = 0; i < schema->input_count; i++) {
        const sk_source_column *column = &schema->columns[schema->inputs[i].column];
        if (!names(item->text, schema, column->name, column->place))
            continue;
        if (column->is_text)
            return SK_NODE_FAIL(item, err, "%.80s is read as categories, which have no order",
                                column->name);
        if (directions[i] == -direction)
            return SK_NODE_FAIL(item, err, "%.80s is also listed as increasing; keep one",
                                column->name);
        directions[i] = direction;
        is_input = true;
    }
    if (!is_input &&
        names(item->text, schema, schema->names[schema->input_count], schema->target_place))
        return SK_NODE_FAIL(item, err, "%.80s is the target; list the inputs that it %s with",
                            item->text, direction > 0 ? "rises" : "falls");
    return SK_OK;
}

static sk_status match_shape(sk_table_constraints *self, const sk_schema *schema, sk_arena *arena,
                             sk_error *err) {
    int32_t *directions = SK_TRY_NEW(arena, int32_t, schema->input_count, err);
    bool demands = self->positive;
    if (self->positive && schema->class_count)
        return SK_NODE_FAIL(sk_node_find(self->shape, "positive"), err,
                            "is for a target that is a number, and this one has classes");
    EACH_ITEM (item, self->increasing) {
        SK_TRY(match_direction(item, 1, schema, directions, err));
    }
    EACH_ITEM (item, self->decreasing) {
        SK_TRY(match_direction(item, -1, schema, directions, err));
    }
    for (uint32_t i = 0; i < schema->input_count; i++)
        demands |= directions[i] != 0;
    sk_formula_shape *shape = SK_TRY_NEW(arena, sk_formula_shape, 1, err);
    *shape = (sk_formula_shape){directions, schema->extents, self->positive};
    self->formula_shape = demands ? shape : NULL;
    return SK_OK;
}

sk_status sk_constraints_match(sk_table_constraints *self, const sk_schema *schema, sk_arena *arena,
                               const sk_listener *listener, sk_error *err) {
    if ((self->units || self->shape) && schema->class_count > 2)
        return SK_NODE_FAIL(self->units ? self->units : self->shape, err,
                            "is for a number or two classes, and the target has %u classes",
                            schema->class_count);
    if (self->units) {
        SK_TRY(match_units(self, schema, arena, err));
        note_pure_numbers(self, schema, listener);
    }
    return self->shape ? match_shape(self, schema, arena, err) : SK_OK;
}
