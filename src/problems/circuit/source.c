#include "problems/circuit/source.h"

#include "data/truth_table.h"
#include "genomes/cgp/circuit.h"

#include <math.h>

/* With more inputs than this, a table has no contradiction merely because no two rows are alike. */
enum { MOST_GUESSED_INPUTS = 17 };

sk_status sk_circuit_read_keys(sk_circuit *self, sk_job *job, sk_node *section, sk_error *err) {
    static const sk_key keys[] = {{SK_KEY(sk_circuit, data) SK_KEY_PATH},
                                  {SK_KEY(sk_circuit, target) SK_KEY_ANY},
                                  {SK_KEY(sk_circuit, ignore) SK_KEY_ANY},
                                  {0}};
    self->section = section;
    SK_TRY(sk_format_configure(job, section, &self->format, err));
    SK_TRY(sk_job_read(job, section, keys, self, err));
    if (self->target)
        self->format.expected = (self->target->first ? self->target->first : self->target)->text;
    return self->data ? SK_OK : SK_NODE_FAIL(section, err, "needs `data: FILE`, a truth table");
}

static double share_given(const sk_truths *truths) {
    return ldexp(truths->case_count, -(int)truths->schema.input_count);
}

/* In `T F | F T`, the reader takes the bar for the delimiter, so spaces are tried too. */
static sk_status open_truths(const sk_circuit *self, sk_table *table, sk_truths *truths,
                             const sk_listener *listener, sk_error *err) {
    sk_format spaced = self->format;
    SK_TRY(sk_table_open(table, self->data->text, &self->format, listener, err));
    const sk_status status = sk_truths_read(truths, table, self->target, self->ignore, err);
    if (status != SK_BAD_INPUT || spaced.delimiter || table->columns != 2)
        return status;
    spaced.delimiter = (uint32_t)strcspn(SK_DELIMITERS, " ") + 1;
    sk_table_close(table);
    sk_error other;
    return sk_table_open(table, self->data->text, &spaced, NULL, &other) == SK_OK
               ? sk_truths_read(truths, table, self->target, self->ignore,
                                table->columns > 2 ? err : &other)
               : status;
}

static sk_status read_truths(const sk_circuit *self, sk_table *table, sk_truths *truths,
                             const sk_listener *listener, sk_error *err) {
    SK_TRY(open_truths(self, table, truths, listener, err));
    if (truths->conflicts)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "%s. No circuit can give both; correct the table or, if its rows are "
                       "measurements, set problem.type to regression",
                       truths->conflict.message);
    for (uint32_t i = 0; i < table->columns; i++)
        if (truths->roles[i] == SK_ROW_LABELS)
            sk_note(listener, "%s: left out column %u (%.40s): not bits", table->path, i + 1,
                    table->names[i]);
    return SK_OK;
}

static void put_case(const sk_bit_table *table, uint64_t *columns, uint32_t number,
                     const sk_truth_case *given) {
    uint64_t *word = columns + number / 64;
    const uint32_t bit = number % 64;
    const size_t words = table->words;
    for (uint32_t i = 0; i < table->inputs; i++)
        word[i * words] |= (given->inputs >> i & 1) << bit;
    word[(table->inputs + 1) * words] |= (uint64_t)1 << bit;
    for (uint32_t i = 0; i < table->outputs; i++) {
        word[sk_wanted_column(table, i) * words] |= (given->wanted >> i & 1) << bit;
        word[sk_counted_column(table, i) * words] |= (given->counted >> i & 1) << bit;
    }
}

sk_status sk_circuit_load(const sk_problem *problem, sk_arena *arena, sk_arrays *arrays,
                          const sk_listener *listener, sk_error *err) {
    SK_RELEASED_BY(sk_table_close) sk_table table = {0};
    sk_truths truths;
    SK_TRY(read_truths((const sk_circuit *)problem, &table, &truths, listener, err));
    const sk_bit_table shape = {NULL, truths.schema.input_count, sk_target_count(&truths.schema),
                                SK_DIVIDE_UP(truths.case_count, 64)};
    uint64_t *columns =
        SK_TRY_ARRAY(arrays, arena, "bits", SK_U64, sk_bit_column_count(&shape), shape.words, err);
    for (uint32_t i = 0; i < truths.case_count; i++)
        put_case(&shape, columns, i, &truths.cases[i]);
    *(uint32_t *)SK_TRY_ARRAY(arrays, arena, "cases", SK_U32, 1, 0, err) = truths.case_count;
    return sk_schema_pack(&truths.schema, arena, arrays, err);
}

sk_status sk_circuit_describe(const sk_problem *problem, sk_text *text, const sk_listener *listener,
                              sk_error *err) {
    static const char *const roles[] = {[SK_INPUT_BIT] = "input",
                                        [SK_OUTPUT_BIT] = "target",
                                        [SK_IGNORED] = "left out: problem.ignore",
                                        [SK_ROW_LABELS] = "left out: not bits"};
    SK_RELEASED_BY(sk_table_close) sk_table table = {0};
    sk_truths truths;
    SK_TRY(read_truths((const sk_circuit *)problem, &table, &truths, listener, err));
    sk_text_add(text, "column  %-24s  name\n", "role");
    for (uint32_t i = 0; i < table.columns; i++) {
        sk_text_add(text, "%6u  %-24s  ", i + 1, roles[truths.roles[i]]);
        for (const char *at = table.names[i]; *at; at++)
            sk_text_append(text, (unsigned char)*at < ' ' ? " " : at, 1);
        sk_text_add(text, "\n");
    }
    sk_text_add(text, "\ncircuit, from %u row%s that give %u of the inputs' %.0f combinations%s\n",
                truths.rows, sk_plural(truths.rows), truths.case_count,
                ldexp(1, (int)truths.schema.input_count), table.has_header ? "" : "; no header");
    return text->failed ? SK_NO_MEMORY(err) : SK_OK;
}

/* Measurements may be all bits too, and a circuit would learn their noise by heart. With one
 * target, nothing tells a truth table from a factorial experiment. Several need rows that agree;
 * but a table with few repeats that gives most combinations was meant as a truth table, whatever
 * slips it has. */
static bool looks_like_truth_table(const sk_truths *truths) {
    if (!truths->schema.target_count)
        return false;
    if (share_given(truths) > 0.5 && truths->repeats <= 1 + truths->case_count / 8)
        return true;
    return truths->schema.input_count <= MOST_GUESSED_INPUTS && !truths->conflicts &&
           !truths->label_columns;
}

/* A key that circuits lack, such as `loss` or `test`, fails here. */
static sk_status look_at_table(const sk_job *job, sk_table *table, sk_arena *arena,
                               sk_truths *truths, sk_error *err) {
    sk_job scratch = *job;
    scratch.arena = arena;
    sk_circuit *self = SK_TRY_NEW(arena, sk_circuit, 1, err);
    sk_node *section = SK_TRY_ALLOC(sk_node_copy(arena, sk_job_find(job, "problem")), err);
    SK_TRY(sk_circuit_read_keys(self, &scratch, section, err));
    return open_truths(self, table, truths, NULL, err);
}

bool sk_is_circuit_job(const sk_job *job) {
    const sk_node *functions = sk_job_find(job, "genome.functions");
    if (sk_job_find(job, "problem.type"))
        return sk_job_says(job, "problem.type", sk_circuit_problem.name);
    if (functions)
        return sk_lists_gates(functions);
    if (!sk_job_find(job, "problem.target") || !sk_suits_circuits(sk_job_find(job, "genome")))
        return false;
    SK_SCOPED(sk_arena) arena = {0};
    SK_RELEASED_BY(sk_table_close) sk_table table = {0};
    sk_truths truths;
    return look_at_table(job, &table, &arena, &truths, &(sk_error){""}) == SK_OK &&
           looks_like_truth_table(&truths);
}
