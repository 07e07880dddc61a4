/* Which column is the target, which are inputs, and which are left out. */
#include "problems/regression/named_roles.h"

enum { GLANCE_CELLS = 1 << 18, FEWEST_GLANCED_ROWS = 8, MOST_LISTED = 8 };

static sk_status look(sk_roles *self, uint64_t most_rows) {
    sk_intake *intake = self->intake;
    SK_TRY(sk_survey(self->table, self->ignored, most_rows, &self->findings, self->err));
    for (int axes = 0; axes < 2; axes++)
        for (uint32_t column = self->table->columns; intake->target == SK_NOWHERE && column-- > 0;)
            if (sk_roles_is_free(self, column) && !sk_roles_fault(self, column) &&
                !sk_roles_is_wanted(self, column) && self->table->is_axis[column] == axes)
                intake->target = intake->targets->target = column;
    return SK_OK;
}

sk_status sk_intake_guess_task(sk_intake *intake, sk_task *task, sk_error *err) {
    sk_roles self = {intake, &intake->parts[0].table, .err = err};
    SK_TRY(sk_roles_read_named(&self));
    SK_TRY(sk_roles_ask_problem(&self));
    SK_TRY(look(&self, SK_MAX(GLANCE_CELLS / self.table->columns, FEWEST_GLANCED_ROWS)));
    if (*task == SK_SERIES || intake->target == SK_NOWHERE || intake->target_count > 1)
        return SK_OK;
    bool alone = true;
    for (uint32_t i = 0; i < self.table->columns; i++)
        alone &= i == intake->target || i == intake->weights ||
                 (!self.ignored[i] && sk_roles_fault(&self, i) &&
                  sk_roles_content(&self, i) != SK_HOLDS_NAMES);
    const sk_content content = sk_roles_content(&self, intake->target);
    if (content == SK_HOLDS_LEVELS || content == SK_HOLDS_NAMES || content == SK_HOLDS_ONE_WORD)
        *task = SK_CLASSIFICATION;
    else if (alone)
        *task = SK_SERIES;
    return SK_OK;
}

static sk_status refuse(const sk_roles *self, uint32_t column, const char *fault) {
    const sk_finding *finding = &self->findings[column];
    return sk_survey_refuse(self->table, column,
                            finding->content == SK_HOLDS_AMOUNTS ? finding->marked : finding->word,
                            fault, self->err);
}

/* A word in a text file may belong to a line that is no row. */
static sk_status refuse_stray(const sk_roles *self, uint32_t column, const char *fault) {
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
static sk_status refuse_marked(const sk_roles *self, uint32_t first) {
    const sk_status status =
        refuse(self, first,
               "is a number with marks, such as a unit or an uncertainty; take those out of the "
               "column, or list it in problem.categories or problem.ignore");
    for (uint32_t i = first + 1, count = 0; i < self->table->columns && count < MOST_LISTED; i++)
        if (sk_roles_is_free(self, i) && !sk_roles_fault(self, i) &&
            sk_roles_content(self, i) == SK_HOLDS_AMOUNTS)
            sk_error_add(self->err, "%s %u (%.40s)", count++ ? "," : ". The same goes for column",
                         i + 1, self->table->names[i]);
    return status;
}

static sk_status check_input(const sk_roles *self, uint32_t column) {
    /* An oscilloscope writes its settings so. The lines that have them are rows as well. */
    if (sk_roles_content(self, column) == SK_HOLDS_MIXTURE && self->findings[column].is_sparse &&
        column != self->intake->target)
        return refuse(self, column,
                      "is not a number, and its column is mostly empty; list the column in "
                      "problem.ignore if it holds notes or settings, or else the word in "
                      "problem.missing_marks");
    if (sk_roles_content(self, column) == SK_HOLDS_MIXTURE)
        return refuse_stray(self, column,
                            "is not a number, as others in its column are; correct it, list it in "
                            "problem.missing_marks, or list the column in problem.categories or "
                            "problem.ignore");
    return sk_roles_content(self, column) == SK_HOLDS_AMOUNTS ? refuse_marked(self, column) : SK_OK;
}

/* The target is by default the last column, but for any that could not be one. */
static sk_status check_passed_over(const sk_roles *self) {
    const sk_table *table = self->table;
    const uint32_t target = self->intake->target;
    for (uint32_t i = table->columns - 1; self->roles.target == SK_NOWHERE && i > target; i--) {
        const sk_finding *finding = &self->findings[i];
        if (!sk_roles_is_free(self, i) || !sk_roles_fault(self, i) || !finding->may_be_target ||
            table->is_axis[i])
            continue;
        sk_error_set(self->err,
                     "the last column may be the target, but would be left out (%s); name the "
                     "target in problem.target, as with --target %u for '%.80s'",
                     sk_roles_fault(self, i), target + 1, table->names[target]);
        if (!finding->word.text)
            return SK_FAIL(self->err, SK_BAD_INPUT, "%s: column %u (%.80s): %s", table->path, i + 1,
                           table->names[i], self->err->message);
        sk_error_set(self->err, "is not a plain number: %s", self->err->message);
        return refuse(self, i, self->err->message);
    }
    return SK_OK;
}

static sk_status check_target(void *context) {
    const sk_roles *self = context;
    const sk_intake *intake = self->intake;
    const uint32_t target = intake->target;
    if (target == SK_NOWHERE)
        return SK_FAIL(self->err, SK_BAD_INPUT,
                       "%s has no column of numbers or categories to be the target; if its columns "
                       "were not told apart, set problem.delimiter",
                       self->table->path);
    SK_TRY(check_passed_over(self));
    const sk_content content = sk_roles_content(self, target);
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
    if (self->findings[target].word.text && sk_asks_for_form(intake->source->section))
        return refuse(self, target,
                      "is not a number, as the target must be with problem.form or problem.groups; "
                      "problem.target names another column");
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
static sk_status note_left_out(const sk_roles *self) {
    const sk_table *table = self->table;
    bool *noted = SK_TRY_NEW(&self->intake->arena, bool, table->columns, self->err);
    for (uint32_t first = 0; first < table->columns; first++) {
        const char *fault =
            sk_roles_is_free(self, first) && !noted[first] ? sk_roles_fault(self, first) : NULL;
        if (!fault)
            continue;
        SK_SCOPED(sk_text) list = {0};
        uint32_t count = 0;
        for (uint32_t i = first; i < table->columns; i++) {
            if (!sk_roles_is_free(self, i) || sk_roles_fault(self, i) != fault)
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

static void note_falling_dates(const sk_roles *self) {
    const sk_table *table = self->table;
    for (uint32_t i = 0; self->intake->source->task == SK_SERIES && i < table->columns; i++)
        if (sk_roles_content(self, i) == SK_HOLDS_DATES && self->findings[i].falls)
            sk_note(table->listener,
                    "%s: the dates in column %u (%.40s) fall, so the lags may be of later rows; a "
                    "series needs its oldest row first",
                    table->path, i + 1, table->names[i]);
}

/* The default target may not be the column that was meant. */
static void note_other_target(const sk_roles *self) {
    static const char *const names[] = {"y", "Y", "target"};
    const sk_table *table = self->table;
    const char *chosen = table->names[self->intake->target];
    for (size_t i = 0; self->roles.target == SK_NOWHERE && i < SK_LENGTH(names); i++) {
        const uint32_t column = sk_table_column(table, names[i]);
        const bool is_coordinate = i < 2 && sk_table_column(table, i ? "X" : "x") < column;
        if (column != SK_NOWHERE && sk_roles_is_free(self, column) && !is_coordinate &&
            !sk_roles_is_wanted(self, column) && self->intake->source->data)
            sk_note(table->listener,
                    "%s: the target is the last column, %.40s; for %s, set problem.target",
                    table->path, chosen, names[i]);
    }
}

static sk_status find_errors(void *context) {
    const sk_roles *self = context;
    bool *is_input = SK_TRY_NEW(&self->intake->arena, bool, self->table->columns, self->err);
    for (uint32_t i = 0; i < self->table->columns; i++)
        is_input[i] = sk_roles_is_free(self, i) && !sk_roles_fault(self, i);
    self->intake->findings = self->findings;
    return sk_intake_find_errors(self->intake, is_input, self->errors, self->err);
}

/* A form reads the columns that it names, whatever they look like, and no others. */
static sk_status keep_wanted(const sk_roles *self) {
    const sk_column_chooser *problem = self->intake->source->chooser;
    for (uint32_t i = 0; problem && i < self->table->columns; i++) {
        self->errors[i] &= !sk_roles_is_wanted(self, i);
        self->unread[i] =
            problem->choose && !sk_roles_is_wanted(self, i) && !sk_roles_fault(self, i);
        const bool is_text =
            sk_roles_content(self, i) == SK_HOLDS_LEVELS && i != self->roles.groups;
        if (sk_roles_is_wanted(self, i) && (is_text || sk_roles_fault(self, i)))
            return SK_FAIL(
                self->err, SK_BAD_INPUT, "%s: column %u (%.80s) is in problem.%s, but %s%s",
                self->table->path, i + 1, self->table->names[i],
                i == self->roles.groups ? "groups" : "form", is_text ? "" : "is no input: ",
                is_text
                    ? "has categories; for constants that differ by them, name it in problem.groups"
                    : sk_roles_fault(self, i));
    }
    return SK_OK;
}

static sk_status list_columns(const sk_roles *self) {
    sk_intake *intake = self->intake;
    const sk_table *table = self->table;
    intake->columns = SK_TRY_NEW(&intake->arena, sk_source_column, table->columns, self->err);
    uint32_t *places = intake->parts[0].places =
        SK_TRY_NEW(&intake->arena, uint32_t, table->columns, self->err);
    intake->left_out = SK_TRY_NEW(&intake->arena, const char *, table->columns, self->err);
    for (uint32_t i = 0; i < table->columns; i++) {
        places[i] = i;
        const bool is_input = sk_roles_is_free(self, i) && !sk_roles_fault(self, i);
        intake->left_out[i] = self->ignored[i]            ? "problem.ignore"
                              : sk_roles_is_free(self, i) ? sk_roles_fault(self, i)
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
                table->names[i], i, .is_text = sk_roles_content(self, i) == SK_HOLDS_LEVELS,
                .is_groups = i == self->roles.groups};
        if (is_input || sk_intake_is_target(intake, i) || sk_intake_is_weights(intake, i))
            intake->has_gaps |= self->findings[i].has_gaps;
    }
    return SK_OK;
}

sk_status sk_intake_choose_roles(sk_intake *intake, sk_error *err) {
    sk_roles self = {intake, &intake->parts[0].table, .err = err};
    SK_TRY(sk_roles_read_named(&self));
    SK_TRY(sk_roles_ask_problem(&self));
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
