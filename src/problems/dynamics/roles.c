/* Which column is the time, which are states or inputs, and which are left out. */
#include "data/survey.h"
#include "problems/dynamics/source.h"

#include <fnmatch.h>

static const char time_role[] = "time", state_role[] = "state", input_role[] = "input",
                  groups_role[] = "groups", ignored_role[] = "left out: problem.ignore";

typedef struct {
    const sk_dynamics_source *source;
    sk_table *table;
    sk_trajectory_columns *columns;
    const char **roles; /* NULL for a column that has none yet */
    sk_error *err;
} chooser;

static sk_status assign(const chooser *self, uint32_t column, const char *role) {
    sk_trajectory_columns *columns = self->columns;
    self->roles[column] = self->roles[column] ? self->roles[column] : role;
    if (role == time_role || role == groups_role)
        *(role == time_role ? &columns->time : &columns->groups) = column;
    if (role != state_role && role != input_role)
        return SK_OK;
    if (columns->variables == SK_MOST_VARIABLES ||
        (role == state_role && columns->states == SK_MOST_STATES))
        return SK_FAIL(self->err, SK_BAD_INPUT,
                       "%s: a system may have %d states, and %d states and inputs together; list "
                       "fewer in problem.target and problem.inputs",
                       self->table->path, SK_MOST_STATES, SK_MOST_VARIABLES);
    /* The states come before the inputs. */
    uint32_t *place =
        columns->places + (role == state_role ? columns->states++ : columns->variables);
    memmove(place + 1, place,
            (size_t)(columns->places + columns->variables++ - place) * sizeof *place);
    *place = column;
    return SK_OK;
}

static sk_status assign_name(const chooser *self, const sk_node *node, const char *name,
                             const char *role) {
    const sk_trajectory_columns *columns = self->columns;
    uint32_t column;
    if (sk_table_find(self->table, name, &column, self->err) != SK_OK)
        return SK_NODE_FAIL(node, self->err, "%s", self->err->message);
    const char *held = self->roles[column];
    for (uint32_t i = columns->states; i < columns->variables; i++)
        held = columns->places[i] == column ? input_role : held;
    if (held && !(held == time_role && role == input_role) && role != ignored_role)
        return SK_NODE_FAIL(node, self->err, "column %.40s already has the role `%s`",
                            self->table->names[column], held);
    return assign(self, column, role);
}

/* A key has a list, one name, or names with commas between them. */
static sk_status assign_all(const chooser *self, const sk_node *node, const char *role) {
    if (node && node->kind == SK_NODE_LIST && node->parent->kind == SK_NODE_MAP) {
        SK_EACH_CHILD (child, node)
            SK_TRY(assign_all(self, child, role));
        return SK_OK;
    }
    if (!node)
        return SK_OK;
    if (node->kind != SK_NODE_SCALAR)
        return SK_NODE_FAIL(node, self->err,
                            "must be a column's name or number, or a list of them");
    if (sk_table_column(self->table, node->text) != SK_NOWHERE)
        return assign_name(self, node, node->text, role);
    char *rest = SK_TRY_ALLOC(sk_arena_copy(&self->table->arena, node->text), self->err);
    for (const char *name; (name = strsep(&rest, ","));)
        SK_TRY(assign_name(self, node, name + strspn(name, " "), role));
    return SK_OK;
}

/* Counts the columns with no role whose names match, and gives the last. */
static uint32_t count_named(const chooser *self, const char *pattern, uint32_t *found) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < self->table->columns; i++)
        if (!self->roles[i] && !fnmatch(pattern, self->table->names[i], FNM_EXTMATCH)) {
            *found = i;
            count++;
        }
    return count;
}

/* Such as t, Time, `t (s)` and time_min, if there is only one; or else such as date and year. */
static sk_status find_time(const chooser *self) {
    const sk_node *given = self->source->time;
    if (given)
        return assign_name(self, given, given->text, time_role);
    uint32_t found = 0, count = count_named(self, "@(t|[Tt]ime|TIME)?([ _[(/]*)", &found);
    if (count == 0)
        count = count_named(
            self, "@([Dd]ate?(time)|[Tt]imestamp|[Yy]ear?(s)|[Dd]ay?(s)|[Hh]our?(s))", &found);
    if (count != 1)
        return SK_NODE_FAIL(
            self->source->section, self->err,
            "needs `time: COLUMN`, since %s has %s column named like t, time, date or year",
            self->table->path, count ? "more than one" : "no");
    return assign(self, found, time_role);
}

/* Why a column is no state; NULL if it may be one. */
static const char *fault_of(const chooser *self, uint32_t column, sk_content content) {
    static const char *const faults[] = {[SK_HOLDS_NOTHING] = "left out: empty",
                                         [SK_HOLDS_ONE_WORD] = "left out: one word throughout",
                                         [SK_HOLDS_INDEX] = "left out: an index",
                                         [SK_HOLDS_NAMES] = "left out: IDs or names",
                                         [SK_HOLDS_DATES] = "left out: dates or times"};
    return self->source->target           ? "left out: not in problem.target or problem.inputs"
           : !*self->table->names[column] ? "left out: no name in the header"
                                          : faults[content];
}

static sk_status assign_rest(const chooser *self, const sk_finding *findings) {
    sk_table *table = self->table;
    for (uint32_t i = 0; i < table->columns; i++) {
        const char *fault = fault_of(self, i, findings[i].content);
        if (self->roles[i])
            continue;
        if (!fault && findings[i].content == SK_HOLDS_LEVELS && findings[i].word.text)
            return sk_survey_refuse(table, i, findings[i].word,
                                    "is no number, as a state must be; name this column in "
                                    "problem.groups if it tells trajectories apart, or else in "
                                    "problem.ignore",
                                    self->err);
        if (fault)
            sk_note(table->listener, "%s: column %u (%.40s) is %s", table->path, i + 1,
                    table->names[i], fault);
        SK_TRY(assign(self, i, fault ? fault : state_role));
    }
    if (self->columns->states == 0)
        return SK_FAIL(self->err, SK_BAD_INPUT, "%s has no column of numbers to be a state",
                       table->path);
    return SK_OK;
}

sk_status sk_choose_dynamics_roles(const sk_dynamics_source *source, sk_table *table,
                                   sk_trajectory_columns *columns, const char ***roles,
                                   sk_error *err) {
    *columns = (sk_trajectory_columns){.groups = SK_NOWHERE};
    *roles = SK_TRY_NEW(&table->arena, const char *, table->columns, err);
    const chooser self = {source, table, columns, *roles, err};
    SK_TRY(assign_all(&self, source->ignore, ignored_role));
    bool *passed = SK_TRY_NEW(&table->arena, bool, table->columns, err);
    for (uint32_t i = 0; i < table->columns; i++)
        passed[i] = self.roles[i];
    if (source->groups)
        SK_TRY(assign_name(&self, source->groups, source->groups->text, groups_role));
    SK_TRY(find_time(&self));
    SK_TRY(assign_all(&self, source->inputs, input_role));
    SK_TRY(assign_all(&self, source->target, state_role));
    sk_finding *findings;
    SK_TRY(sk_survey(table, passed, SK_MOST_OBSERVED_ROWS + 1, &findings, err));
    return assign_rest(&self, findings);
}
