#include "evaluators/log/table.h"

#include "base/csv.h"
#include "base/json.h"

#include <errno.h>
#include <stdlib.h>

/* The groups of columns, from the left. Each is a JSON object of cells by their names. */
enum { PARAMETERS, VALUES, OUTPUTS, CIRCUMSTANCES, GROUPS };

static const char *const circumstances[] = {"outcome",    "seconds", "seed",
                                            "generation", "deme",    "message"};

typedef struct {
    const sk_log_table *log;
    FILE *out;
    json_t *columns[GROUPS]; /* every name that any row has, in the order of their appearance */
    uint64_t rows, damaged;
} table;

/* A list gives the cells name[0], name[1] and so on, and a map gives name.member. The root of a map
 * has no name. Jansson's parser limits the depth. */
static void add_cells(json_t **cells, const char *name, json_t *value) {
    const char *key;
    size_t index;
    json_t *item;
    sk_text inner = {0};
    json_array_foreach(value, index, item) {
        inner.length = 0;
        sk_text_add(&inner, "%s[%zu]", name ? name : "x", index);
        add_cells(cells, sk_text_get(&inner), item);
    }
    json_object_foreach(value, key, item) {
        inner.length = 0;
        sk_text_add(&inner, "%s%s%s", name ? name : "", name ? "." : "", key);
        add_cells(cells, sk_text_get(&inner), item);
    }
    sk_text_free(&inner);
    if (name && !json_is_array(value) && !json_is_object(value))
        sk_json_set(cells, name, value ? json_incref(value) : json_null());
}

/* A failure has no values, but still has their columns. */
static void add_values(json_t **cells, const sk_log_table *log, json_t *values) {
    const uint32_t objectives = log->goals.objectives;
    if (objectives == 0 && values)
        add_cells(cells, "values", values);
    for (uint32_t i = 0; i < objectives; i++)
        add_cells(cells, log->objective_names[i], json_array_get(values, i));
    for (uint32_t i = 0; i < log->goals.constraints; i++) {
        char name[32];
        snprintf(name, sizeof name, "constraints[%u]", i);
        add_cells(cells, name, json_array_get(values, objectives + i));
    }
}

/* It returns false if memory runs out. */
typedef bool (*row_visitor)(table *self, json_t *const *row);

static bool visit_evaluation(table *self, const json_t *line, row_visitor visit) {
    json_t *row[GROUPS];
    for (int group = 0; group < GROUPS; group++)
        row[group] = json_object();
    add_cells(&row[PARAMETERS], NULL, json_object_get(line, "solution"));
    add_values(&row[VALUES], self->log, json_object_get(line, "values"));
    add_cells(&row[OUTPUTS], NULL, json_object_get(line, "outputs"));
    for (size_t i = 0; i < SK_LENGTH(circumstances); i++)
        add_cells(&row[CIRCUMSTANCES], circumstances[i], json_object_get(line, circumstances[i]));
    if (json_is_true(json_object_get(line, "abandoned")))
        sk_json_set(&row[CIRCUMSTANCES], "outcome", json_string("abandoned"));
    const bool is_done =
        row[PARAMETERS] && row[VALUES] && row[OUTPUTS] && row[CIRCUMSTANCES] && visit(self, row);
    for (int group = 0; group < GROUPS; group++)
        json_decref(row[group]);
    return is_done;
}

/* Visits up to `most` evaluations from the start. A last line with no end is still being written,
 * or was cut short by a kill. */
static sk_status visit_rows(table *self, FILE *file, uint64_t most, row_visitor visit,
                            sk_error *err) {
    char *text = NULL;
    size_t room = 0;
    bool has_memory = true;
    self->rows = self->damaged = 0;
    for (ssize_t length; has_memory && self->rows < most &&
                         (length = getline(&text, &room, file)) > 0 && text[length - 1] == '\n';) {
        json_t *line = json_loads(text, 0, NULL);
        line = line ? line : json_loads(text, JSON_DECODE_INT_AS_REAL, NULL); /* beyond 64 bits */
        self->damaged += !json_is_object(line);
        if (json_object_get(line, "outcome")) {
            has_memory = visit_evaluation(self, line, visit);
            self->rows++;
        }
        json_decref(line);
    }
    free(text);
    if (ferror(file) || fseeko(file, 0, SEEK_SET) != 0)
        return SK_FAIL(err, SK_BAD_INPUT, "cannot read %s: %s", self->log->path, strerror(errno));
    return has_memory ? SK_OK : SK_NO_MEMORY(err);
}

static bool add_columns(table *self, json_t *const *row) {
    bool is_done = true;
    for (int group = 0; group < GROUPS; group++)
        is_done &= json_object_update_missing(self->columns[group], row[group]) == 0;
    return is_done;
}

/* A name that an earlier column has taken gets underscores after it. */
static bool put_header(const table *self) {
    json_t *taken = json_object(), *unused;
    sk_text name = {0};
    const char *key;
    for (int group = 0; group < GROUPS; group++)
        json_object_foreach(self->columns[group], key, unused) {
            name.length = 0;
            sk_text_add(&name, "%s", key);
            while (!name.failed && json_object_get(taken, sk_text_get(&name)))
                sk_text_add(&name, "_");
            fputs(json_object_size(taken) ? "," : "", self->out);
            sk_csv_put_text(self->out, "", sk_text_get(&name), "");
            sk_json_set(&taken, sk_text_get(&name), json_null());
        }
    fputc('\n', self->out);
    const bool is_done = taken && !name.failed;
    json_decref(taken);
    sk_text_free(&name);
    return is_done;
}

static bool put_row(table *self, json_t *const *row) {
    sk_text digits = {0};
    const char *key, *separator = "";
    json_t *unused;
    for (int group = 0; group < GROUPS; group++)
        json_object_foreach(self->columns[group], key, unused) {
            const json_t *cell = json_object_get(row[group], key);
            fputs(separator, self->out);
            separator = ",";
            if (json_is_string(cell)) {
                sk_csv_put_text(self->out, "", json_string_value(cell), "");
            } else if (json_is_boolean(cell)) {
                fputs(json_is_true(cell) ? "true" : "false", self->out);
            } else if (json_is_integer(cell)) {
                fprintf(self->out, "%" JSON_INTEGER_FORMAT, json_integer_value(cell));
            } else if (json_is_real(cell)) {
                digits.length = 0;
                sk_text_add_number(&digits, json_real_value(cell), false);
                fputs(sk_text_get(&digits), self->out);
            }
        }
    fputc('\n', self->out);
    const bool is_done = !digits.failed;
    sk_text_free(&digits);
    return is_done;
}

/* The log is read twice, since any row may bring a new column. */
static sk_status write_table(table *self, FILE *file, const sk_listener *listener, sk_error *err) {
    SK_TRY(visit_rows(self, file, UINT64_MAX, add_columns, err));
    if (self->rows == 0)
        return SK_FAIL(err, SK_BAD_INPUT, "%s has no evaluations", self->log->path);
    if (self->damaged)
        sk_note(listener, "warning: left out %llu damaged line%s of %s",
                (unsigned long long)self->damaged, sk_plural(self->damaged), self->log->path);
    return put_header(self) ? visit_rows(self, file, self->rows, put_row, err) : SK_NO_MEMORY(err);
}

sk_status sk_log_table_write(const sk_log_table *log, FILE *out, const sk_listener *listener,
                             sk_error *err) {
    FILE *file = fopen(log->path, "re");
    if (!file)
        return SK_FAIL(err, SK_BAD_INPUT, "cannot read %s: %s", log->path, strerror(errno));
    table self = {log, .out = out};
    for (int group = 0; group < GROUPS; group++)
        self.columns[group] = json_object();
    const sk_status status = write_table(&self, file, listener, err);
    for (int group = 0; group < GROUPS; group++)
        json_decref(self.columns[group]);
    fclose(file);
    return status;
}
