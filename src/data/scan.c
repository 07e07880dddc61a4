#include "data/scan.h"

#include <omp.h>

/* A round gives each thread a few sections, so that a slow one does not keep the others waiting. */
enum { SECTIONS_PER_THREAD = 8 };

/* What came of reading a section ahead. */
typedef struct {
    bool is_whole;
    sk_table_position start;
    uint64_t end; /* an offset */
    uint64_t rows;
    size_t lines;
    void *partial;
} outcome;

typedef struct {
    sk_table *table;
    const sk_scan *scan;
    sk_table_position *starts; /* of the sections; the last runs to the end, and is read in order */
    size_t count;
    uint32_t threads;
    sk_table *cursors; /* one for each thread, opened when it is first needed */
    outcome *outcomes; /* of a round */
    uint64_t flushed;
    sk_arena arena;
    sk_error *err;
} scanner;

static void flush(scanner *self) {
    if (self->scan->flush && self->table->row > self->flushed)
        self->scan->flush(self->scan->context, self->table->row);
    self->flushed = self->table->row;
}

static bool has_room(const scanner *self, uint64_t last_row) {
    return !self->scan->flush || last_row - self->flushed <= self->scan->batch_rows;
}

/* Reads in order until the table is at `end` or beyond it, or has no more rows. */
static sk_status read_in_order(scanner *self, uint64_t end, bool *more) {
    sk_table *table = self->table;
    while (*more &&
           (end == UINT64_MAX || table->row == 0 || table->calls->tell(table).offset < end)) {
        if (!has_room(self, table->row + 1))
            flush(self);
        SK_TRY(sk_table_next(table, more, self->err));
        if (*more)
            SK_TRY(self->scan->take(self->scan->context, NULL, table, self->err));
    }
    return SK_OK;
}

static sk_status open_cursor(const sk_table *table, sk_table *cursor, sk_error *err) {
    *cursor = *table;
    cursor->is_cursor = true;
    cursor->calls = NULL;
    cursor->arena = (sk_arena){0};
    cursor->index = (sk_levels){0};
    cursor->scratch = cursor->skipped = cursor->sections = (sk_text){0};
    cursor->pipes = (sk_pipes){0};
    cursor->texts = SK_TRY_NEW(&cursor->arena, const char *, table->columns, err);
    cursor->numbers = SK_TRY_NEW(&cursor->arena, double, table->columns, err);
    return table->calls->open_cursor(table, cursor, err);
}

static sk_status read_ahead(const scanner *self, size_t section, sk_table *cursor, outcome *out) {
    const sk_table *table = self->table;
    const sk_scan *scan = self->scan;
    sk_table_position start = out->start = self->starts[section];
    const sk_table_position end = self->starts[section + 1];
    sk_error unread;
    if (!cursor->calls) {
        const sk_status status = open_cursor(table, cursor, &unread);
        if (status != SK_OK) {
            sk_table_close(cursor);
            return status;
        }
    }
    cursor->point_line = table->point_line;
    cursor->comma_line = table->comma_line;
    start.row = SK_MAX(start.row, 1);
    SK_TRY(cursor->calls->seek(cursor, start, &unread));
    sk_table_position at = start;
    for (bool found; at.offset < end.offset; at = cursor->calls->tell(cursor)) {
        SK_TRY(sk_table_next(cursor, &found, &unread));
        if (!found || (scan->needs_numbers && cursor->row > end.row))
            return SK_NOT_ROUTINE;
        SK_TRY(scan->take(scan->context, out->partial, cursor, &unread));
    }
    out->end = at.offset;
    out->rows = at.row - start.row;
    out->lines = at.line - start.line;
    return SK_OK;
}

/* Whether a section that was read ahead began where the table now is, and skips no line. */
static bool follows(const scanner *self, const outcome *read) {
    const sk_table_position at = self->table->calls->tell(self->table), start = read->start;
    return read->is_whole && at.offset == start.offset &&
           (!self->scan->needs_numbers || (at.row == start.row && at.line == start.line)) &&
           !sk_table_skips_any(self->table, (sk_line_range){at.line + 1, at.line + read->lines});
}

/* Takes the table to a section's end, and records the numbers of its row and line for later scans.
 * That end is beyond the cut if this fell inside a quoted field, or above a comment. */
static sk_status conclude(scanner *self, size_t section, const outcome *read, bool *more) {
    sk_table *table = self->table;
    const sk_scan *scan = self->scan;
    sk_table_position *end = &self->starts[section + 1];
    if (read && follows(self, read) &&
        (!scan->merge || scan->merge(scan->context, read->partial))) {
        const sk_table_position at = table->calls->tell(table);
        *end = (sk_table_position){read->end, at.row + read->rows, at.line + read->lines};
        return table->calls->seek(table, *end, self->err);
    }
    SK_TRY(read_in_order(self, end->offset, more));
    if (*more)
        *end = table->calls->tell(table);
    return SK_OK;
}

/* The sections from `first` on that can be read ahead together. */
static size_t round_size(const scanner *self, size_t first) {
    const size_t most =
        SK_MIN((size_t)self->threads * SECTIONS_PER_THREAD, self->count - 1 - first);
    const sk_table_position *starts = self->starts + first;
    size_t size = 0;
    if (first == 0 || (self->scan->needs_numbers && starts->row != self->table->row))
        return 0;
    while (size < most &&
           (!self->scan->needs_numbers ||
            (starts[size + 1].row >= starts[size].row && has_room(self, starts[size + 1].row))))
        size++;
    return size;
}

static sk_status run_round(scanner *self, size_t first, size_t size, bool *more) {
    const sk_scan *scan = self->scan;
#pragma omp parallel for schedule(dynamic) num_threads(self->threads)
    for (size_t i = 0; i < size; i++) {
        outcome *out = &self->outcomes[i];
        memset(out->partial, 0, scan->partial_bytes);
        out->is_whole =
            read_ahead(self, first + i, &self->cursors[omp_get_thread_num()], out) == SK_OK;
    }
    sk_status status = SK_OK;
    for (size_t i = 0; i < size; i++) {
        if (status == SK_OK && *more)
            status = conclude(self, first + i, &self->outcomes[i], more);
        if (scan->release)
            scan->release(self->outcomes[i].partial);
    }
    return status;
}

static sk_status cut(sk_table *table, sk_error *err) {
    for (sk_table_position at = {0}; at.offset != UINT64_MAX && !table->sections.failed;
         at = table->calls->next_section(table, at))
        sk_text_append(&table->sections, (const char *)&at, sizeof at);
    return table->sections.failed ? SK_NO_MEMORY(err) : SK_OK;
}

static sk_status scan_sections(scanner *self, bool *more) {
    sk_table *table = self->table;
    const size_t most = (size_t)self->threads * SECTIONS_PER_THREAD;
    if (table->sections.length == 0)
        SK_TRY(cut(table, self->err));
    self->starts = (sk_table_position *)table->sections.data;
    self->count = table->sections.length / sizeof *self->starts;
    self->cursors = SK_TRY_NEW(&self->arena, sk_table, self->threads, self->err);
    self->outcomes = SK_TRY_NEW(&self->arena, outcome, most, self->err);
    for (size_t i = 0; i < most; i++)
        self->outcomes[i].partial =
            SK_TRY_NEW(&self->arena, char, self->scan->partial_bytes, self->err);
    for (size_t first = 0, size; *more && first + 1 < self->count; first += SK_MAX(size, 1)) {
        flush(self);
        size = round_size(self, first);
        SK_TRY(size ? run_round(self, first, size, more) : conclude(self, first, NULL, more));
    }
    return SK_OK;
}

static void close_scanner(scanner *self) {
    for (uint32_t i = 0; self->cursors && i < self->threads; i++)
        sk_table_close(&self->cursors[i]);
    sk_arena_free(&self->arena);
}

sk_status sk_table_scan(sk_table *table, const sk_scan *scan, sk_error *err) {
    SK_RELEASED_BY(close_scanner)
    scanner self = {table, scan, .threads = (uint32_t)omp_get_max_threads(), .err = err};
    bool more = true;
    sk_table_rewind(table);
    if (self.threads > 1 && table->section_bytes && !scan->in_order)
        SK_TRY(scan_sections(&self, &more));
    SK_TRY(read_in_order(&self, UINT64_MAX, &more));
    flush(&self);
    return SK_OK;
}
