/* Which column is the target, which are inputs, and which are left out. */
#include "data/survey.h"
#include "problems/regression/intake.h"

enum { GLANCE_CELLS = 1 << 18, FEWEST_GLANCED_ROWS = 8, MOST_LISTED = 8, MOST_TITLE_ROWS = 32 };

typedef struct {
    sk_intake *intake;
    sk_table *table;
    bool *ignored, *categories;
    sk_finding *findings;
    sk_error *err;
} chooser;

static sk_status find(const chooser *own, const sk_node *node, uint32_t *column) {
    if (node->kind != SK_NODE_SCALAR)
        return SK_NODE_FAIL(node, own->err, "must be a column's name or number, or a list of them");
    if (sk_table_find(own->table, node->text, column, own->err) != SK_OK)
        return SK_NODE_FAIL(node, own->err, "%s", own->err->message);
    if (own->ignored[*column] && strcmp(node->key ? node->key : node->parent->key, "ignore") != 0)
        return SK_NODE_FAIL(node, own->err, "this column is also in problem.ignore");
    return SK_OK;
}

static sk_status find_all(const chooser *own, const sk_node *list, bool *listed) {
    uint32_t column;
    if (list && list->kind != SK_NODE_LIST) {
        SK_TRY(find(own, list, &column));
        listed[column] = true;
    } else if (list) {
        SK_EACH_CHILD (child, list) {
            SK_TRY(find(own, child, &column));
            listed[column] = true;
        }
    }
    return SK_OK;
}

static sk_status read_named(chooser *own) {
    sk_intake *intake = own->intake;
    const sk_source *source = intake->source;
    own->ignored = SK_NEW(&intake->arena, bool, own->table->columns);
    own->categories = SK_NEW(&intake->arena, bool, own->table->columns);
    if (!own->ignored || !own->categories)
        return SK_NO_MEMORY(own->err);
    SK_TRY(find_all(own, source->ignore, own->ignored));
    SK_TRY(find_all(own, source->categories, own->categories));
    intake->target = intake->weights = SK_NOWHERE;
    if (source->target)
        SK_TRY(find(own, source->target, &intake->target));
    if (source->weights)
        SK_TRY(find(own, source->weights, &intake->weights));
    if (source->weights && intake->weights == intake->target)
        return SK_NODE_FAIL(source->weights, own->err, "this column is the target");
    return SK_OK;
}

/* What a column is taken to hold, once the job has had its say. */
static sk_content content_of(const chooser *own, uint32_t column) {
    const sk_content found = own->findings[column].content;
    if (own->categories[column] && found != SK_HOLDS_NOTHING)
        return SK_HOLDS_LEVELS;
    return found == SK_HOLDS_INDEX && own->intake->source->keep_ids ? SK_HOLDS_NUMBERS : found;
}

/* Why a column is no input; NULL if it may be one. */
static const char *fault_of(const chooser *own, uint32_t column) {
    static const char *const faults[] = {
        [SK_HOLDS_NOTHING] = "empty",
        [SK_HOLDS_ONE_WORD] = "one word throughout",
        [SK_HOLDS_INDEX] = "an index; problem.keep_ids keeps it",
        [SK_HOLDS_NAMES] = "IDs or names, with too many distinct values for categories",
        [SK_HOLDS_DATES] = "dates or times"};
    return *own->table->names[column] ? faults[content_of(own, column)] : "no name in the header";
}

static bool is_free(const chooser *own, uint32_t column) {
    return !own->ignored[column] && column != own->intake->target && column != own->intake->weights;
}

static sk_status look(chooser *own, uint64_t most_rows) {
    sk_intake *intake = own->intake;
    SK_TRY(sk_survey(own->table, own->ignored, most_rows, &own->findings, own->err));
    for (uint32_t column = own->table->columns; intake->target == SK_NOWHERE && column-- > 0;)
        if (is_free(own, column) && !fault_of(own, column))
            intake->target = column;
    return SK_OK;
}

sk_status sk_intake_guess_task(sk_intake *intake, sk_task *task, sk_error *err) {
    chooser own = {intake, &intake->parts[0].table, .err = err};
    SK_TRY(read_named(&own));
    SK_TRY(look(&own, SK_MAX(GLANCE_CELLS / own.table->columns, FEWEST_GLANCED_ROWS)));
    if (*task == SK_SERIES || intake->target == SK_NOWHERE)
        return SK_OK;
    bool alone = true;
    for (uint32_t i = 0; i < own.table->columns; i++)
        alone &= i == intake->target || i == intake->weights ||
                 (!own.ignored[i] && fault_of(&own, i) && content_of(&own, i) != SK_HOLDS_NAMES);
    const sk_content content = content_of(&own, intake->target);
    if (content == SK_HOLDS_LEVELS || content == SK_HOLDS_NAMES || content == SK_HOLDS_ONE_WORD)
        *task = SK_CLASSIFICATION;
    else if (alone)
        *task = SK_SERIES;
    return SK_OK;
}

static sk_status refuse(const chooser *own, uint32_t column, const char *fault) {
    return sk_survey_refuse(own->table, column, &own->findings[column], fault, own->err);
}

/* A word near the top of a text file may belong to a line that is no row. */
static sk_status refuse_stray(const chooser *own, uint32_t column, const char *fault) {
    const sk_finding *stray = &own->findings[column];
    const sk_status status = refuse(own, column, fault);
    if (stray->line && stray->row == 1 && own->table->has_header)
        sk_error_set(own->err, "%s. If this line has units, set problem.header to units",
                     own->err->message);
    else if (stray->line && stray->row <= MOST_TITLE_ROWS)
        sk_error_set(own->err, "%s. If this line is the header, set problem.skip to %zu",
                     own->err->message, stray->line - 1);
    return status;
}

static sk_status check_input(const chooser *own, uint32_t column) {
    if (content_of(own, column) == SK_HOLDS_MIXTURE)
        return refuse_stray(own, column,
                            "is not a number, as others in its column are; correct it, list it in "
                            "problem.missing_marks, or list the column in problem.categories or "
                            "problem.ignore");
    if (content_of(own, column) == SK_HOLDS_AMOUNTS)
        return refuse(own, column,
                      "is not a plain number; take the signs and units out of the column, or list "
                      "it in problem.categories or problem.ignore");
    return SK_OK;
}

static sk_status check_target(const chooser *own) {
    const sk_intake *intake = own->intake;
    const uint32_t target = intake->target;
    if (target == SK_NOWHERE)
        return SK_FAIL(own->err, SK_BAD_INPUT,
                       "%s has no column of numbers or categories to be the target; if its columns "
                       "were not told apart, set problem.delimiter",
                       own->table->path);
    const sk_content content = content_of(own, target);
    if (content == SK_HOLDS_NOTHING)
        return SK_FAIL(own->err, SK_BAD_INPUT, "%s: column %u (%.80s), the target, is empty",
                       own->table->path, target + 1, own->table->names[target]);
    if (intake->source->task == SK_CLASSIFICATION)
        return content == SK_HOLDS_MIXTURE ? check_input(own, target) : SK_OK;
    if (content == SK_HOLDS_MIXTURE || content == SK_HOLDS_AMOUNTS)
        return refuse_stray(own, target,
                            "is not a plain number, as a target must be; correct it, or list it in "
                            "problem.missing_marks");
    if (own->findings[target].word)
        return refuse(own, target,
                      "is not a number; a target of text needs `type: classification`, and "
                      "problem.target names another column");
    if (content == SK_HOLDS_LEVELS)
        return SK_NODE_FAIL(intake->source->categories, own->err,
                            "has the target, %.80s, which then needs `type: classification`",
                            own->table->names[target]);
    return SK_OK;
}

/* One note for each reason. */
static sk_status note_left_out(const chooser *own) {
    const sk_table *table = own->table;
    bool *noted = SK_NEW(&own->intake->arena, bool, table->columns);
    if (!noted)
        return SK_NO_MEMORY(own->err);
    for (uint32_t first = 0; first < table->columns; first++) {
        const char *fault = is_free(own, first) && !noted[first] ? fault_of(own, first) : NULL;
        if (!fault)
            continue;
        sk_text list = {0};
        uint32_t count = 0;
        for (uint32_t i = first; i < table->columns; i++) {
            if (!is_free(own, i) || fault_of(own, i) != fault)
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
        sk_text_free(&list);
    }
    return SK_OK;
}

static void note_falling_dates(const chooser *own) {
    const sk_table *table = own->table;
    for (uint32_t i = 0; own->intake->source->task == SK_SERIES && i < table->columns; i++)
        if (content_of(own, i) == SK_HOLDS_DATES && own->findings[i].falls)
            sk_note(table->listener,
                    "%s: the dates in column %u (%.40s) fall, so the lags may be of later rows; a "
                    "series needs its oldest row first",
                    table->path, i + 1, table->names[i]);
}

static sk_status list_columns(const chooser *own) {
    sk_intake *intake = own->intake;
    const sk_table *table = own->table;
    intake->columns = SK_NEW(&intake->arena, sk_source_column, table->columns);
    uint32_t *places = intake->parts[0].places = SK_NEW(&intake->arena, uint32_t, table->columns);
    if (!intake->columns || !places)
        return SK_NO_MEMORY(own->err);
    for (uint32_t i = 0; i < table->columns; i++) {
        places[i] = i;
        const bool is_input = is_free(own, i) && !fault_of(own, i);
        if (is_input)
            SK_TRY(check_input(own, i));
        if (is_input || (i == intake->target && intake->source->task == SK_SERIES))
            intake->columns[intake->column_count++] = (sk_source_column){
                table->names[i], i, .is_text = content_of(own, i) == SK_HOLDS_LEVELS};
        if (is_input || i == intake->target || i == intake->weights)
            intake->has_gaps |= own->findings[i].has_gaps;
    }
    return SK_OK;
}

sk_status sk_intake_choose_roles(sk_intake *intake, sk_error *err) {
    chooser own = {intake, &intake->parts[0].table, .err = err};
    SK_TRY(read_named(&own));
    uint32_t wanted = 0;
    for (uint32_t i = 0; i < own.table->columns; i++)
        wanted += !own.ignored[i];
    if (own.table->counted)
        SK_TRY(sk_intake_check_memory(own.table->rows, wanted, err));
    SK_TRY(look(&own, UINT64_MAX));
    SK_TRY(check_target(&own));
    intake->target_is_text = own.findings[intake->target].word;
    SK_TRY(list_columns(&own));
    SK_TRY(note_left_out(&own));
    note_falling_dates(&own);
    if (intake->column_count == 0)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "%s has no column left to be an input; a target needs one more beside it, "
                       "or `type: series`. If its columns were not told apart, set "
                       "problem.delimiter",
                       own.table->path);
    return SK_OK;
}

static sk_status match_column(sk_intake *intake, uint32_t column, sk_error *err) {
    const sk_table *data = &intake->parts[0].table, *test = &intake->parts[1].table;
    uint32_t *place = &intake->parts[1].places[column];
    const char *name = data->names[column];
    /* A column with no name can be chosen only by its number. */
    const bool by_name = data->has_header && test->has_header && *name;
    *place = by_name ? sk_table_column(test, name) : column;
    if (!by_name && test->columns != data->columns)
        return SK_FAIL(err, SK_BAD_INPUT, "the test file %s has %u columns, but %s has %u",
                       test->path, test->columns, data->path, data->columns);
    if (*place == SK_NOWHERE)
        return SK_FAIL(err, SK_BAD_INPUT, "the test file %s has no column '%.80s', as %s has",
                       test->path, name, data->path);
    return SK_OK;
}

/* If both files have headers, columns are matched by name; otherwise by place. */
sk_status sk_intake_match_roles(sk_intake *intake, sk_error *err) {
    intake->parts[1].places = SK_NEW(&intake->arena, uint32_t, intake->parts[0].table.columns);
    if (!intake->parts[1].places)
        return SK_NO_MEMORY(err);
    for (uint32_t i = 0; i < intake->column_count; i++)
        SK_TRY(match_column(intake, intake->columns[i].place, err));
    if (intake->weights != SK_NOWHERE)
        SK_TRY(match_column(intake, intake->weights, err));
    return match_column(intake, intake->target, err);
}
