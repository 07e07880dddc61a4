#include "evaluators/log/journal.h"

#include "base/json.h"
#include "base/timeline.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char *const outcomes[SK_OUTCOMES] = {"answered", "crashed", "timed out", "bad answer"};
static const char excuse[] = "{\"retry\": \"all of the last failures, which stopped the run\"}\n";
static const char turns[] = "{\"take_turns\": \"the workers disturb each other\"}\n";
/* Each pair has one length, so that a line can be amended in place. */
static const char answered[] = "\"answered\", \"values\"", doubtful[] = "\"doubtful\", \"unsure\"";
static const char once[] = "], \"repeated\": false", repeated[] = "], \"repeated\":  true";
static const char abandoned[] = "], \"abandoned\": true"; /* in place of either of those */
static const double seconds_between_syncs = 5;

/* Demes are never more generations apart, so a line that leaps further is damaged. */
enum { MOST_LEAP = 32 };

typedef struct {
    uint64_t key;    /* 0 if the log does not have the evaluation */
    uint64_t offset; /* of its line */
    bool is_repeated;
    double values[];
} entry;

static size_t entry_bytes(const sk_journal *journal) {
    return sizeof(entry) + journal->values * sizeof(double);
}

static entry *entry_of(const sk_journal *journal, uint64_t number) {
    const bool is_held = number >= journal->first &&
                         number - journal->first < journal->held.length / entry_bytes(journal);
    return is_held
               ? (entry *)(journal->held.data + (number - journal->first) * entry_bytes(journal))
               : NULL;
}

/* For the line that starts at the log's `end`. */
static void hold(sk_journal *journal, const sk_reply *reply, uint64_t key) {
    static const char none[sizeof(entry) + SK_MOST_VALUES * sizeof(double)];
    const uint64_t end = journal->first + journal->held.length / entry_bytes(journal);
    journal->outcomes[reply->outcome]++;
    if (reply->number < journal->first ||
        reply->number > end + (uint64_t)MOST_LEAP * journal->demes * journal->size)
        return;
    while (!entry_of(journal, reply->number) && !journal->held.failed)
        sk_text_append(&journal->held, none, entry_bytes(journal));
    entry *self = entry_of(journal, reply->number);
    if (self) {
        *self = (entry){key, journal->end, reply->is_confirmed};
        memcpy(self->values, reply->values, journal->values * sizeof *self->values);
    }
}

bool sk_journal_recall(const sk_journal *journal, uint64_t number, uint64_t key, sk_reply *reply) {
    const entry *self = entry_of(journal, number);
    if (!self || self->key != key)
        return false;
    reply->number = number;
    reply->is_confirmed = self->is_repeated;
    memcpy(reply->values, self->values, journal->values * sizeof *self->values);
    return true;
}

bool sk_journal_has(const sk_journal *journal, uint64_t number) {
    const entry *self = entry_of(journal, number);
    return self && self->key;
}

void sk_journal_advance(sk_journal *journal, uint64_t first) {
    const char *kept = (const char *)entry_of(journal, first);
    journal->held.length = kept ? journal->held.length - (size_t)(kept - journal->held.data) : 0;
    if (kept)
        memmove(journal->held.data, kept, journal->held.length);
    journal->first = first;
}

/* What a line says of an evaluation. */
typedef struct {
    sk_reply reply;
    uint64_t key;
} evaluation;

static bool unpack_evaluation(const sk_journal *journal, json_t *line, evaluation *found) {
    double generation, deme, slot;
    const char *key, *outcome;
    sk_reply *reply = &found->reply;
    if (json_unpack(line, "{sf sf sf ss ss}", "generation", &generation, "deme", &deme, "slot",
                    &slot, "key", &key, "outcome", &outcome) != 0 ||
        generation < 1 || generation > UINT32_MAX || deme < 0 || deme >= journal->demes ||
        slot < 0 || slot >= journal->size)
        return false;
    found->key = strtoull(key, NULL, 16);
    reply->number = sk_evaluation_number((uint32_t)generation, journal->demes, (uint32_t)deme,
                                         journal->size, (uint32_t)slot);
    reply->is_confirmed = json_is_true(json_object_get(line, "repeated"));
    for (reply->outcome = 0; strcmp(outcome, outcomes[reply->outcome]) != 0;)
        if (++reply->outcome == SK_OUTCOMES)
            return false;
    const json_t *values = json_object_get(line, "values");
    bool is_whole = json_array_size(values) == journal->values;
    for (uint32_t i = 0; i < journal->values; i++) {
        const json_t *value = json_array_get(values, i);
        reply->values[i] = json_is_real(value) ? json_real_value(value) : (double)NAN;
        is_whole &= json_is_real(value);
    }
    return is_whole || reply->outcome != SK_ANSWERED;
}

/* Reads what sk_journal_add() wrote, and says whether it was that. */
static bool read_line(const sk_journal *journal, const char *text, evaluation *found) {
    json_t *line = json_loads(text, JSON_DECODE_INT_AS_REAL, NULL);
    const bool is_read = unpack_evaluation(journal, line, found);
    json_decref(line);
    return is_read;
}

static void forget(sk_journal *journal, const sk_text *failures) {
    for (size_t i = 0; i < failures->length; i += sizeof(uint64_t)) {
        uint64_t number;
        memcpy(&number, failures->data + i, sizeof number);
        entry *self = entry_of(journal, number);
        if (self)
            self->key = 0;
    }
}

/* Sets `end` after the last whole line: a kill may have cut one short. */
static void read_all(sk_journal *journal, FILE *file, uint64_t *strange) {
    char *line = NULL;
    size_t room = 0;
    sk_text failures = {0}; /* their numbers, since the last answer */
    for (ssize_t length; (length = getline(&line, &room, file)) > 0 && line[length - 1] == '\n';
         journal->end += (uint64_t)length) {
        evaluation found;
        if (strcmp(line, excuse) == 0) {
            forget(journal, &failures);
            failures.length = 0;
        } else if (strcmp(line, turns) == 0) {
            journal->needs_turns = true;
        } else if (read_line(journal, line, &found)) {
            hold(journal, &found.reply, found.key);
            journal->abandoned += strstr(line, abandoned) != NULL;
            sk_text_append(&failures, (const char *)&found.reply.number, sizeof found.reply.number);
            failures.length = found.reply.outcome == SK_ANSWERED ? 0 : failures.length;
        } else if (!strstr(line, doubtful)) {
            ++*strange;
        }
    }
    sk_text_free(&failures);
    free(line);
}

/* Shows the lines in a list, if they are this job's, and empties it. */
static bool visit_lines(const sk_journal *journal, json_t *lines, bool are_ours,
                        sk_journal_visitor *take, void *context) {
    bool has_room = true;
    for (size_t i = 0; are_ours && has_room && i < json_array_size(lines); i++) {
        json_t *line = json_array_get(lines, i), *solution = json_object_get(line, "solution");
        evaluation found;
        if (solution && unpack_evaluation(journal, line, &found))
            has_room = take(context, solution, found.reply.values);
    }
    json_array_clear(lines);
    return has_room;
}

/* Failures wait for the next answer, which may say whose they are, unless they are excused first.
 */
sk_status sk_journal_visit(const sk_journal *journal, sk_journal_visitor *take, void *context,
                           sk_error *err) {
    FILE *file = fopen(journal->path, "re");
    json_t *waiting = json_array();
    bool is_ours = true, is_read = file && waiting;
    char *text = NULL;
    for (size_t room = 0; is_read && getline(&text, &room, file) > 0;) {
        json_t *line = json_loads(text, JSON_DECODE_INT_AS_REAL, NULL);
        const char *job = json_string_value(json_object_get(line, "job"));
        is_ours = job ? strtoull(job, NULL, 16) == journal->origin.job : is_ours;
        json_array_append_new(waiting, line);
        if (strcmp(text, excuse) == 0)
            json_array_clear(waiting);
        else if (strstr(text, answered))
            is_read = visit_lines(journal, waiting, is_ours, take, context);
    }
    is_read = is_read && !ferror(file) && visit_lines(journal, waiting, is_ours, take, context);
    json_decref(waiting);
    free(text);
    if (file)
        fclose(file);
    return is_read ? SK_OK : SK_FAIL(err, SK_FAILED, "cannot read the log %s", journal->path);
}

sk_journal_origin sk_journal_read_origin(const char *path, sk_arena *arena) {
    FILE *file = fopen(path, "re");
    sk_journal_origin origin = {0};
    bool has_answers = false;
    char *line = NULL;
    for (size_t room = 0; file && getline(&line, &room, file) > 0;) {
        has_answers |= strstr(line, answered) || strcmp(line, turns) == 0;
        json_t *parsed = strstr(line, "\"code\": ")
                             ? json_loads(line, JSON_DECODE_INT_AS_REAL, NULL)
                             : NULL,
               *code;
        const char *job;
        if (json_unpack(parsed, "{ss sO}", "job", &job, "code", &code) == 0)
            origin =
                (sk_journal_origin){strtoull(job, NULL, 16), .code = sk_json_text(code, arena)};
        const json_t *islands = json_object_get(parsed, "islands");
        for (size_t i = 0; islands && i < SK_LENGTH(origin.islands); i++) {
            const double count = json_number_value(json_array_get(islands, i));
            origin.islands[i] = count >= 1 && count <= INT32_MAX ? (int)count : 0;
        }
        json_decref(parsed);
    }
    free(line);
    if (file)
        fclose(file);
    return has_answers && origin.code ? origin : (sk_journal_origin){0};
}

static sk_status cannot_write(const sk_journal *journal, sk_status status, sk_error *err) {
    return SK_FAIL(err, status, "cannot write the log %s: %s", journal->path, strerror(errno));
}

sk_status sk_journal_open(sk_journal *journal, sk_journal_mode mode, sk_error *err) {
    journal->file = 1 + open(journal->path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    FILE *file = journal->file ? fopen(journal->path, "re") : NULL;
    if (!file)
        return cannot_write(journal, SK_BAD_INPUT, err);
    uint64_t strange = 0;
    if (mode != SK_JOURNAL_REPLACE)
        read_all(journal, file, &strange);
    const bool is_unread = ferror(file);
    fclose(file);
    if (is_unread || journal->held.failed)
        return SK_FAIL(err, SK_FAILED, "cannot read the log %s", journal->path);
    if (mode == SK_JOURNAL_NEW && journal->outcomes[SK_ANSWERED] + strange > 0)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "%s holds an earlier run's evaluations; add --resume to use them, or "
                       "--force to discard them",
                       journal->path);
    if (mode != SK_JOURNAL_CONTINUE) {
        memset(journal->outcomes, 0, sizeof journal->outcomes);
        journal->held.length = journal->end = journal->abandoned = 0;
        journal->needs_turns = false;
    }
    journal->first_at_opening = journal->first;
    journal->opened_at = journal->end;
    return ftruncate(journal->file - 1, (off_t)journal->end) == 0
               ? SK_OK
               : cannot_write(journal, SK_BAD_INPUT, err);
}

static bool append(sk_journal *journal, const char *line, size_t length) {
    for (ssize_t written; length > 0; line += written, length -= (size_t)written) {
        if ((written = pwrite(journal->file - 1, line, length, (off_t)journal->end)) < 0)
            return false;
        journal->end += (uint64_t)written;
    }
    if (sk_now() < journal->next_sync)
        return true;
    journal->next_sync = sk_now() + seconds_between_syncs;
    return fdatasync(journal->file - 1) == 0 || errno == EINVAL;
}

static json_t *hexadecimal(uint64_t hash) { return json_sprintf("%016" PRIx64, hash); }

/* The order of the members and the width of `repeated` are those that amend() expects. */
static void add_answer(json_t **line, const sk_reply *reply, uint32_t count) {
    json_t *values = json_array();
    for (uint32_t i = 0; i < count; i++)
        sk_json_append(&values, sk_json_number(reply->values[i]));
    sk_json_set(line, "values", values);
    sk_text padded = {0};
    sk_text_add(&padded, "%5s", reply->is_confirmed ? "true" : "false");
    sk_json_set(line, "repeated", sk_json_verbatim(&padded));
}

sk_status sk_journal_add(sk_journal *journal, const sk_reply *reply, uint64_t key, uint32_t seed,
                         json_t *solution, sk_error *err) {
    const json_int_t row = (json_int_t)(reply->number / journal->size);
    json_t *fields =
        json_pack("{sI sI sI so ss}", "generation", row / journal->demes + 1, "deme",
                  row % journal->demes, "slot", (json_int_t)(reply->number % journal->size), "key",
                  hexadecimal(key), "outcome", outcomes[reply->outcome]);
    if (reply->outcome == SK_ANSWERED)
        add_answer(&fields, reply, journal->values);
    else
        sk_json_set(&fields, "message", sk_json_string(reply->message));
    sk_json_set(&fields, "seconds", sk_json_number(sk_with_digits(reply->seconds, 6)));
    sk_json_set(&fields, "seed", json_integer(seed));
    if (reply->outcome == SK_ANSWERED && !journal->has_written_origin) {
        sk_json_set(&fields, "job", hexadecimal(journal->origin.job));
        sk_json_set(&fields, "code", json_loads(journal->origin.code, 0, NULL));
        const int *islands = journal->origin.islands;
        sk_json_set(&fields, "islands", json_pack("[iii]", islands[0], islands[1], islands[2]));
        journal->has_written_origin = true;
    }
    sk_json_set(&fields, "solution", solution);
    if (reply->outcome == SK_ANSWERED && *reply->outputs) {
        sk_text outputs = {0};
        sk_text_add(&outputs, "%s", reply->outputs);
        sk_json_set(&fields, "outputs", sk_json_verbatim(&outputs));
    }
    sk_text line = {0};
    sk_json_write(&line, fields, 0);
    sk_text_add(&line, "\n");
    hold(journal, reply, key);
    const sk_status status = line.failed || journal->held.failed ? SK_NO_MEMORY(err)
                             : append(journal, line.data, line.length)
                                 ? SK_OK
                                 : cannot_write(journal, SK_FAILED, err);
    sk_text_free(&line);
    return status;
}

/* Writes `new` over any `old` in a line of the log that starts at `offset`. */
static bool amend(const sk_journal *journal, uint64_t offset, const char *line, const char *old,
                  const char *new) {
    const char *found = strstr(line, old);
    return !found || pwrite(journal->file - 1, new, strlen(new), (off_t)offset + (found - line)) ==
                         (ssize_t)strlen(new);
}

/* Enough of a line to hold all that may be amended. */
typedef char line_start[256 + 32 * SK_MOST_VALUES];

static bool read_start(const sk_journal *journal, uint64_t offset, line_start line) {
    const ssize_t length = pread(journal->file - 1, line, sizeof(line_start) - 1, (off_t)offset);
    line[SK_MAX(length, 0)] = '\0';
    line[strcspn(line, "\n")] = '\0';
    return length > 0;
}

sk_status sk_journal_abandon(sk_journal *journal, uint64_t number, sk_error *err) {
    const entry *self = entry_of(journal, number);
    line_start line;
    if (!self || !self->key)
        return SK_OK;
    if (!read_start(journal, self->offset, line))
        return cannot_write(journal, SK_FAILED, err);
    const char *mark = strstr(line, once) ? once : repeated;
    journal->abandoned += strstr(line, mark) != NULL;
    return amend(journal, self->offset, line, mark, abandoned)
               ? SK_OK
               : cannot_write(journal, SK_FAILED, err);
}

sk_status sk_journal_settle(sk_journal *journal, uint64_t number, bool stands, sk_error *err) {
    entry *self = entry_of(journal, number);
    if (!self)
        return SK_OK;
    const uint64_t offset = self->offset;
    line_start line;
    *self = (entry){stands ? self->key : 0, offset, stands};
    journal->outcomes[SK_ANSWERED] -= !stands;
    const bool is_done =
        read_start(journal, offset, line) &&
        amend(journal, offset, line, stands ? once : answered, stands ? repeated : doubtful);
    return is_done ? SK_OK : cannot_write(journal, SK_FAILED, err);
}

static bool doubt_answer(const sk_journal *journal, uint64_t offset, const char *line) {
    return amend(journal, offset, line, answered, doubtful);
}

/* A failure loses its key, so that it is tried again. */
static bool doubt_unsaved(const sk_journal *journal, uint64_t offset, const char *line) {
    evaluation found;
    if (!read_line(journal, line, &found) ||
        (offset < journal->opened_at && found.reply.number < journal->first_at_opening))
        return true;
    return found.reply.outcome == SK_ANSWERED
               ? doubt_answer(journal, offset, line)
               : amend(journal, offset, line, "\"key\": \"", "\"key\": \"0000000000000000");
}

static sk_status amend_from(const sk_journal *journal, uint64_t offset,
                            bool (*amend_line)(const sk_journal *, uint64_t, const char *),
                            sk_error *err) {
    FILE *file = fopen(journal->path, "re");
    bool is_done = file && fseeko(file, (off_t)offset, SEEK_SET) == 0;
    char *line = NULL;
    size_t room = 0;
    for (ssize_t length; is_done && (length = getline(&line, &room, file)) > 0;
         offset += (uint64_t)length)
        is_done = amend_line(journal, offset, line);
    const sk_status status = is_done ? SK_OK : cannot_write(journal, SK_FAILED, err);
    free(line);
    if (file)
        fclose(file);
    return status;
}

sk_status sk_journal_retract(sk_journal *journal, sk_error *err) {
    return amend_from(journal, journal->opened_at, doubt_answer, err);
}

sk_status sk_journal_demand_turns(sk_journal *journal, sk_error *err) {
    SK_TRY(amend_from(journal, 0, doubt_unsaved, err));
    return append(journal, turns, strlen(turns)) ? SK_OK : cannot_write(journal, SK_FAILED, err);
}

void sk_journal_excuse(sk_journal *journal) { append(journal, excuse, strlen(excuse)); }

void sk_journal_close(sk_journal *journal) {
    if (journal->file) {
        fdatasync(journal->file - 1);
        close(journal->file - 1);
    }
    sk_text_free(&journal->held);
    journal->file = 0;
}
