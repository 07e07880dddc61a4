/* Which column is the target, which are inputs, and which are left out. */
#include "data/survey.h"
#include "problems/regression/intake.h"

enum { GLANCE_CELLS = 1 << 18, FEWEST_GLANCED_ROWS = 8, MOST_LISTED = 8 };

typedef struct {
    sk_intake *intake;
    sk_table *table;
    bool *ignored, *categories, *errors;
    bool *unread; /* by the problem's form */
    sk_column_roles roles;
    sk_finding *findings;
    sk_error *err;
} chooser;

static sk_status find(const chooser *self, const sk_node *node, uint32_t *column) {
    if (node->kind != SK_NODE_SCALAR)
        return SK_NODE_FAIL(node, self->err,
                            "must be a column's name or number, or a list of them");
    if (sk_table_find(self->table, node->text, column, self->err) != SK_OK)
        return SK_NODE_FAIL(node, self->err, "%s", self->err->message);
    if (self->ignored[*column] && strcmp(node->key ? node->key : node->parent->key, "ignore") != 0)
        return SK_NODE_FAIL(node, self->err, "this column is also in problem.ignore");
    return SK_OK;
}

static sk_status find_all(const chooser *self, const sk_node *list, bool *listed) {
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

/* Lets the problem name its inputs, its groups and its target. */
static sk_status ask_problem(chooser *self) {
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

static bool is_wanted(const chooser *self, uint32_t column) {
    return self->roles.named[column] || column == self->roles.groups;
}

static sk_status read_named(chooser *self) {
    sk_intake *intake = self->intake;
    const sk_source *source = intake->source;
    self->ignored = SK_TRY_NEW(&intake->arena, bool, self->table->columns, self->err);
    self->categories = SK_TRY_NEW(&intake->arena, bool, self->table->columns, self->err);
    self->errors = SK_TRY_NEW(&intake->arena, bool, self->table->columns, self->err);
    SK_TRY(find_all(self, source->ignore, self->ignored));
    SK_TRY(find_all(self, source->categories, self->categories));
    return sk_intake_find_targets(intake, self->ignored, self->err);
}

/* What a column is taken to hold, once the job has had its say. */
static sk_content content_of(const chooser *self, uint32_t column) {
    const sk_content found = self->findings[column].content;
    if (self->categories[column] && found != SK_HOLDS_NOTHING)
        return SK_HOLDS_LEVELS;
    const bool keeps_ids = self->intake->source->keep_ids || self->roles.named[column];
    return found == SK_HOLDS_INDEX && keeps_ids ? SK_HOLDS_NUMBERS : found;
}

/* Why a column is no input; NULL if it may be one. */
static const char *fault_of(const chooser *self, uint32_t column) {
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
    return *self->table->names[column] ? faults[content_of(self, column)] : "no name in the header";
}

static bool is_free(const chooser *self, uint32_t column) {
    return !self->ignored[column] && !sk_intake_is_target(self->intake, column) &&
           !sk_intake_is_weights(self->intake, column);
}

static sk_status look(chooser *self, uint64_t most_rows) {
    sk_intake *intake = self->intake;
    SK_TRY(sk_survey(self->table, self->ignored, most_rows, &self->findings, self->err));
    for (int axes = 0; axes < 2; axes++)
        for (uint32_t column = self->table->columns; intake->target == SK_NOWHERE && column-- > 0;)
            if (is_free(self, column) && !fault_of(self, column) && !is_wanted(self, column) &&
                self->table->is_axis[column] == axes)
                intake->target = intake->targets->target = column;
    return SK_OK;
}

sk_status sk_intake_guess_task(sk_intake *intake, sk_task *task, sk_error *err) {
    chooser self = {intake, &intake->parts[0].table, .err = err};
    SK_TRY(read_named(&self));
    SK_TRY(ask_problem(&self));
    SK_TRY(look(&self, SK_MAX(GLANCE_CELLS / self.table->columns, FEWEST_GLANCED_ROWS)));
    if (*task == SK_SERIES || intake->target == SK_NOWHERE || intake->target_count > 1)
        return SK_OK;
    bool alone = true;
    for (uint32_t i = 0; i < self.table->columns; i++)
        alone &= i == intake->target || i == intake->weights ||
                 (!self.ignored[i] && fault_of(&self, i) && content_of(&self, i) != SK_HOLDS_NAMES);
    const sk_content content = content_of(&self, intake->target);
    if (content == SK_HOLDS_LEVELS || content == SK_HOLDS_NAMES || content == SK_HOLDS_ONE_WORD)
        *task = SK_CLASSIFICATION;
    else if (alone)
        *task = SK_SERIES;
    return SK_OK;
}

static sk_status refuse(const chooser *self, uint32_t column, const char *fault) {
    const sk_finding *finding = &self->findings[column];
    return sk_survey_refuse(self->table, column,
                            finding->content == SK_HOLDS_AMOUNTS ? finding->marked : finding->word,
                            fault, self->err);
}

/* A word in a text file may belong to a line that is no row. */
static sk_status refuse_stray(const chooser *self, uint32_t column, const char *fault) {
    const sk_cell_at stray = self->findings[column].word;
    const sk_status status = refuse(self, column, fault);
    const size_t start = self->table->later_start;
    sk_error *err = self->err;
    if (stray.line && column == 0 && sk_hash_of(stray.text))
        sk_error_add(err, ". If this line is a comment, set problem.comments to true");
    else if (stray.line && stray.row == 1 && self->table->has_header)
        sk_error_add(err, ". If this line has units, set problem.header to units");
    else if (stray.line)
        sk_error_add(err, ". If this line is no row, set problem.skip_lines to %zu", stray.line);
    if (stray.line && stray.line <= start + 1 && start > 0 && stray.row > 1)
        sk_error_add(err, ". If the table starts on line %zu, set problem.skip to %zu", start + 1,
                     start);
    return status;
}

/* One message names them all, so that one change to the job is enough. */
static sk_status refuse_marked(const chooser *self, uint32_t first) {
    const sk_status status =
        refuse(self, first,
               "is a number with marks, such as a unit or an uncertainty; take those out of the "
               "column, or list it in problem.categories or problem.ignore");
    for (uint32_t i = first + 1, count = 0; i < self->table->columns && count < MOST_LISTED; i++)
        if (is_free(self, i) && !fault_of(self, i) && content_of(self, i) == SK_HOLDS_AMOUNTS)
            sk_error_add(self->err, "%s %u (%.40s)", count++ ? "," : ". The same goes for column",
                         i + 1, self->table->names[i]);
    return status;
}

static sk_status check_input(const chooser *self, uint32_t column) {
    /* An oscilloscope writes its settings so. The lines that have them are rows as well. */
    if (content_of(self, column) == SK_HOLDS_MIXTURE && self->findings[column].is_sparse &&
        column != self->intake->target)
        return refuse(self, column,
                      "is not a number, and its column is mostly empty; list the column in "
                      "problem.ignore if it holds notes or settings, or else the word in "
                      "problem.missing_marks");
    if (content_of(self, column) == SK_HOLDS_MIXTURE)
        return refuse_stray(self, column,
                            "is not a number, as others in its column are; correct it, list it in "
                            "problem.missing_marks, or list the column in problem.categories or "
                            "problem.ignore");
    return content_of(self, column) == SK_HOLDS_AMOUNTS ? refuse_marked(self, column) : SK_OK;
}

/* The target is by default the last column, but for any that could not be one. */
static sk_status check_passed_over(const chooser *self) {
    const sk_table *table = self->table;
    const uint32_t target = self->intake->target;
    for (uint32_t i = table->columns - 1; self->roles.target == SK_NOWHERE && i > target; i--) {
        const sk_finding *finding = &self->findings[i];
        if (!is_free(self, i) || !fault_of(self, i) || !finding->may_be_target || table->is_axis[i])
            continue;
        sk_error_set(self->err,
                     "the last column may be the target, but would be left out (%s); name the "
                     "target in problem.target, as with --target %u for '%.80s'",
                     fault_of(self, i), target + 1, table->names[target]);
        if (!finding->word.text)
            return SK_FAIL(self->err, SK_BAD_INPUT, "%s: column %u (%.80s): %s", table->path, i + 1,
                           table->names[i], self->err->message);
        sk_error_set(self->err, "is not a plain number: %s", self->err->message);
        return refuse(self, i, self->err->message);
    }
    return SK_OK;
}

static sk_status check_target(void *context) {
    const chooser *self = context;
    const sk_intake *intake = self->intake;
    const uint32_t target = intake->target;
    if (target == SK_NOWHERE)
        return SK_FAIL(self->err, SK_BAD_INPUT,
                       "%s has no column of numbers or categories to be the target; if its columns "
                       "were not told apart, set problem.delimiter",
                       self->table->path);
    SK_TRY(check_passed_over(self));
    const sk_content content = content_of(self, target);
    if (content == SK_HOLDS_NOTHING)
        return SK_FAIL(self->err, SK_BAD_INPUT, "%s: column %u (%.80s), the target, is empty",
                       self->table->path, target + 1, self->table->names[target]);
    if (intake->source->task == SK_CLASSIFICATION && self->findings[target].doubts_nulls)
        return sk_survey_refuse(self->table, target, self->findings[target].null,
                                "may be a class or a missing cell; set problem.missing_words to "
                                "false if it is a class, or to true if it is missing",
                                self->err);
    if (intake->source->task == SK_CLASSIFICATION)
        return content == SK_HOLDS_MIXTURE ? check_input(self, target) : SK_OK;
    if (content == SK_HOLDS_AMOUNTS)
        return refuse(self, target,
                      "is not a plain number, as a target must be, but one with marks, such as a "
                      "unit or an uncertainty; take those out of the column. If its cells are "
                      "classes, set problem.type to classification");
    if (content == SK_HOLDS_MIXTURE)
        return refuse_stray(self, target,
                            "is not a plain number, as a target must be; correct it, or list it in "
                            "problem.missing_marks");
    if (self->findings[target].word.text)
        return refuse(self, target,
                      "is not a number; a target of text needs `type: classification`, and "
                      "problem.target names another column");
    if (content == SK_HOLDS_LEVELS)
        return SK_NODE_FAIL(intake->source->categories, self->err,
                            "has the target, %.80s, which then needs `type: classification`",
                            self->table->names[target]);
    return SK_OK;
}

/* One note for each reason. */
static sk_status note_left_out(const chooser *self) {
    const sk_table *table = self->table;
    bool *noted = SK_TRY_NEW(&self->intake->arena, bool, table->columns, self->err);
    for (uint32_t first = 0; first < table->columns; first++) {
        const char *fault = is_free(self, first) && !noted[first] ? fault_of(self, first) : NULL;
        if (!fault)
            continue;
        SK_SCOPED(sk_text) list = {0};
        uint32_t count = 0;
        for (uint32_t i = first; i < table->columns; i++) {
            if (!is_free(self, i) || fault_of(self, i) != fault)
                continue;
            noted[i] = true;
            if (count++ < MOST_LISTED)
                sk_text_add(&list, *table->names[i] ? ", %u (%.40s)" : ", %u", i + 1,
                            table->names[i]);
        }
        if (count > MOST_LISTED)
            sk_text_add(&list, " and %u more", count - MOST_LISTED);
        sk_note(table->listener, "%s: left out column%s%s: %s", table->path, sk_plural(count),
                list.length ? list.data + 1 : "", fault);
    }
    return SK_OK;
}

static void note_falling_dates(const chooser *self) {
    const sk_table *table = self->table;
    for (uint32_t i = 0; self->intake->source->task == SK_SERIES && i < table->columns; i++)
        if (content_of(self, i) == SK_HOLDS_DATES && self->findings[i].falls)
            sk_note(table->listener,
                    "%s: the dates in column %u (%.40s) fall, so the lags may be of later rows; a "
                    "series needs its oldest row first",
                    table->path, i + 1, table->names[i]);
}

/* The default target may not be the column that was meant. */
static void note_other_target(const chooser *self) {
    static const char *const names[] = {"y", "Y", "target"};
    const sk_table *table = self->table;
    const char *chosen = table->names[self->intake->target];
    for (size_t i = 0; self->roles.target == SK_NOWHERE && i < SK_LENGTH(names); i++) {
        const uint32_t column = sk_table_column(table, names[i]);
        const bool is_coordinate = i < 2 && sk_table_column(table, i ? "X" : "x") < column;
        if (column != SK_NOWHERE && is_free(self, column) && !is_coordinate &&
            !is_wanted(self, column) && self->intake->source->data)
            sk_note(table->listener,
                    "%s: the target is the last column, %.40s; for %s, set problem.target",
                    table->path, chosen, names[i]);
    }
}

static sk_status find_errors(void *context) {
    const chooser *self = context;
    bool *is_input = SK_TRY_NEW(&self->intake->arena, bool, self->table->columns, self->err);
    for (uint32_t i = 0; i < self->table->columns; i++)
        is_input[i] = is_free(self, i) && !fault_of(self, i);
    self->intake->findings = self->findings;
    return sk_intake_find_errors(self->intake, is_input, self->errors, self->err);
}

/* A form reads the columns that it names, whatever they look like, and no others. */
static sk_status keep_wanted(const chooser *self) {
    const sk_column_chooser *problem = self->intake->source->chooser;
    for (uint32_t i = 0; problem && i < self->table->columns; i++) {
        self->errors[i] &= !is_wanted(self, i);
        self->unread[i] = problem->choose && !is_wanted(self, i) && !fault_of(self, i);
        const bool is_text = content_of(self, i) == SK_HOLDS_LEVELS && i != self->roles.groups;
        if (is_wanted(self, i) && (is_text || fault_of(self, i)))
            return SK_FAIL(
                self->err, SK_BAD_INPUT, "%s: column %u (%.80s) is in problem.%s, but %s%s",
                self->table->path, i + 1, self->table->names[i],
                i == self->roles.groups ? "groups" : "form", is_text ? "" : "is no input: ",
                is_text
                    ? "has categories; for constants that differ by them, name it in problem.groups"
                    : fault_of(self, i));
    }
    return SK_OK;
}

static sk_status list_columns(const chooser *self) {
    sk_intake *intake = self->intake;
    const sk_table *table = self->table;
    intake->columns = SK_TRY_NEW(&intake->arena, sk_source_column, table->columns, self->err);
    uint32_t *places = intake->parts[0].places =
        SK_TRY_NEW(&intake->arena, uint32_t, table->columns, self->err);
    intake->left_out = SK_TRY_NEW(&intake->arena, const char *, table->columns, self->err);
    for (uint32_t i = 0; i < table->columns; i++) {
        places[i] = i;
        const bool is_input = is_free(self, i) && !fault_of(self, i);
        intake->left_out[i] = self->ignored[i]   ? "problem.ignore"
                              : is_free(self, i) ? fault_of(self, i)
                                                 : NULL;
        if (is_input)
            SK_TRY(check_input(self, i));
        if (is_input && self->findings[i].doubts_nulls)
            sk_note(table->listener,
                    "%s: took '%s' in column %u (%.40s) for a category; if it is a missing cell, "
                    "set problem.missing_words to true",
                    table->path, self->findings[i].null.text, i + 1, table->names[i]);
        if (is_input || (i == intake->target && intake->source->task == SK_SERIES))
            intake->columns[intake->column_count++] = (sk_source_column){
                table->names[i], i, .is_text = content_of(self, i) == SK_HOLDS_LEVELS,
                .is_groups = i == self->roles.groups};
        if (is_input || sk_intake_is_target(intake, i) || sk_intake_is_weights(intake, i))
            intake->has_gaps |= self->findings[i].has_gaps;
    }
    return SK_OK;
}

sk_status sk_intake_choose_roles(sk_intake *intake, sk_error *err) {
    chooser self = {intake, &intake->parts[0].table, .err = err};
    SK_TRY(read_named(&self));
    SK_TRY(ask_problem(&self));
    uint32_t wanted = 0;
    for (uint32_t i = 0; i < self.table->columns; i++)
        wanted += !self.ignored[i];
    if (self.table->counted)
        SK_TRY(sk_intake_check_memory(self.table->rows, wanted, err));
    SK_TRY(look(&self, UINT64_MAX));
    SK_TRY(sk_intake_each_target(intake, check_target, &self));
    intake->target_is_text = self.findings[intake->target].word.text;
    SK_TRY(sk_intake_each_target(intake, find_errors, &self));
    SK_TRY(keep_wanted(&self));
    SK_TRY(list_columns(&self));
    SK_TRY(note_left_out(&self));
    note_falling_dates(&self);
    note_other_target(&self);
    if (intake->column_count == 0)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "%s has no column left to be an input; a target needs one more beside it, "
                       "or `type: series`. If its columns were not told apart, set "
                       "problem.delimiter, and for a very long preamble problem.skip",
                       self.table->path);
    return SK_OK;
}

static sk_status match_column(sk_intake *intake, uint32_t column, sk_error *err) {
    const sk_table *data = &intake->parts[0].table, *test = &intake->parts[1].table;
    uint32_t *place = &intake->parts[1].places[column];
    const char *name = data->names[column];
    /* A column with no name can be chosen only by its number. */
    const bool by_name = data->has_header && test->has_header && *name;
    *place = by_name ? sk_table_column(test, name) : column;
    if (*place == SK_NOWHERE && strlen(name) > 2 && sk_table_column_any_case(data, name) == column)
        *place = sk_table_column_any_case(test, name);
    if (!by_name && test->columns != data->columns)
        return SK_FAIL(err, SK_BAD_INPUT, "the test file %s has %u columns, but %s has %u",
                       test->path, test->columns, data->path, data->columns);
    if (*place == SK_NOWHERE)
        return SK_FAIL(err, SK_BAD_INPUT, "the test file %s has no column '%.80s', as %s has",
                       test->path, name, data->path);
    test->has_null_levels[*place] = data->has_null_levels[column];
    return SK_OK;
}

/* If both files have headers, columns are matched by name; otherwise by place. */
sk_status sk_intake_match_roles(sk_intake *intake, sk_error *err) {
    sk_table *test = &intake->parts[1].table;
    bool *passed = SK_TRY_NEW(&intake->arena, bool, test->columns, err);
    /* The survey is for its totals alone: its columns are what the data file's are. */
    sk_finding *unused;
    SK_TRY(sk_survey(test, memset(passed, true, test->columns), UINT64_MAX, &unused, err));
    intake->parts[1].places =
        SK_TRY_NEW(&intake->arena, uint32_t, intake->parts[0].table.columns, err);
    for (uint32_t i = 0; i < intake->column_count; i++)
        SK_TRY(match_column(intake, intake->columns[i].place, err));
    for (uint32_t k = 0; k < intake->target_count; k++) {
        if (intake->weights != SK_NOWHERE)
            SK_TRY(match_column(intake, intake->targets[k].weights, err));
        SK_TRY(match_column(intake, intake->targets[k].target, err));
    }
    return SK_OK;
}
