#include "record/journal.h"

#include "base/timeline.h"
#include "job/json.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char *const outcomes[SK_OUTCOMES] = {"answered", "crashed", "timed out", "bad answer"};
static const char excuse[] = "{\"retry\": \"all of the last failures, which stopped the run\"}\n";
static const double seconds_between_syncs = 5;

/* Demes are never more generations apart, so a line that leaps further is damaged. */
enum { MOST_LEAP = 32 };

static size_t entry_bytes(const sk_journal *journal) {
    return (1 + (size_t)journal->values) * sizeof(double);
}

static char *entry_of(const sk_journal *journal, uint64_t number) {
    const bool is_held = number >= journal->first &&
                         number - journal->first < journal->held.length / entry_bytes(journal);
    return is_held ? journal->held.data + (number - journal->first) * entry_bytes(journal) : NULL;
}

static void hold(sk_journal *journal, uint64_t number, uint64_t key, const double *values) {
    static const char none[(1 + SK_MOST_VALUES) * sizeof(double)];
    const uint64_t end = journal->first + journal->held.length / entry_bytes(journal);
    if (number < journal->first ||
        number > end + (uint64_t)MOST_LEAP * journal->demes * journal->size)
        return;
    while (!entry_of(journal, number) && !journal->held.failed)
        sk_text_append(&journal->held, none, entry_bytes(journal));
    char *entry = entry_of(journal, number);
    if (entry) {
        memcpy(entry, &key, sizeof key);
        memcpy(entry + sizeof key, values, journal->values * sizeof *values);
    }
}

bool sk_journal_recall(const sk_journal *journal, uint64_t number, uint64_t key, double *values) {
    const char *entry = entry_of(journal, number);
    if (!entry || memcmp(entry, &key, sizeof key) != 0)
        return false;
    memcpy(values, entry + sizeof key, journal->values * sizeof *values);
    return true;
}

bool sk_journal_has(const sk_journal *journal, uint64_t number) {
    const char *entry = entry_of(journal, number);
    return entry && memcmp(entry, &(uint64_t){0}, sizeof(uint64_t)) != 0;
}

void sk_journal_advance(sk_journal *journal, uint64_t first) {
    const char *kept = entry_of(journal, first);
    journal->held.length = kept ? journal->held.length - (size_t)(kept - journal->held.data) : 0;
    if (kept)
        memmove(journal->held.data, kept, journal->held.length);
    journal->first = first;
}

/* Reads past a label and the number after it. */
static uint64_t number_after(const char **at, const char *label, int base) {
    char *end = NULL;
    const uint64_t number = *at && strncmp(*at, label, strlen(label)) == 0
                                ? strtoull(*at + strlen(label), &end, base)
                                : 0;
    *at = end;
    return number;
}

/* Reads what sk_journal_add() wrote, and says whether it was that. */
static bool read_line(const sk_journal *journal, const char *at, sk_verdict *verdict,
                      uint64_t *key) {
    static const char label[] = "\", \"outcome\": \"";
    const uint64_t generation = number_after(&at, "{\"generation\": ", 10),
                   deme = number_after(&at, ", \"deme\": ", 10),
                   slot = number_after(&at, ", \"slot\": ", 10);
    *key = number_after(&at, ", \"key\": \"", 16);
    if (!at || strncmp(at, label, strlen(label)) != 0 || generation - 1 > UINT32_MAX - 1 ||
        deme >= journal->demes || slot >= journal->size)
        return false;
    at += strlen(label);
    verdict->number = sk_evaluation_number((uint32_t)generation, journal->demes, (uint32_t)deme,
                                           journal->size, (uint32_t)slot);
    for (verdict->outcome = 0;
         strncmp(at, outcomes[verdict->outcome], strlen(outcomes[verdict->outcome])) != 0;)
        if (++verdict->outcome == SK_OUTCOMES)
            return false;
    at = verdict->outcome == SK_ANSWERED ? strchr(at, '[') : NULL;
    for (uint32_t i = 0; i < journal->values; i++) {
        char *end = NULL;
        verdict->values[i] = at ? strtod(at + 1, &end) : (double)NAN;
        at = end && *end == (i + 1 < journal->values ? ',' : ']') ? end : NULL;
    }
    return at || verdict->outcome != SK_ANSWERED;
}

static void forget(sk_journal *journal, const sk_text *failures) {
    for (size_t i = 0; i < failures->length; i += sizeof(uint64_t)) {
        uint64_t number;
        memcpy(&number, failures->data + i, sizeof number);
        char *entry = entry_of(journal, number);
        if (entry)
            memset(entry, 0, sizeof(uint64_t));
    }
}

/* Gives the bytes of its whole lines: a kill may have cut the last short. */
static off_t read_all(sk_journal *journal, FILE *file, uint64_t *strange) {
    char *line = NULL;
    size_t room = 0;
    off_t whole = 0;
    sk_text failures = {0}; /* their numbers, since the last answer */
    for (ssize_t length; (length = getline(&line, &room, file)) > 0 && line[length - 1] == '\n';
         whole += length) {
        sk_verdict verdict;
        uint64_t key;
        if (strcmp(line, excuse) == 0) {
            forget(journal, &failures);
            failures.length = 0;
        } else if (read_line(journal, line, &verdict, &key)) {
            hold(journal, verdict.number, key, verdict.values);
            journal->outcomes[verdict.outcome]++;
            sk_text_append(&failures, (const char *)&verdict.number, sizeof verdict.number);
            failures.length = verdict.outcome == SK_ANSWERED ? 0 : failures.length;
        } else {
            ++*strange;
        }
    }
    sk_text_free(&failures);
    free(line);
    return whole;
}

static sk_status cannot_write(const sk_journal *journal, sk_status status, sk_error *err) {
    return SK_FAIL(err, status, "cannot write the log %s: %s", journal->path, strerror(errno));
}

sk_status sk_journal_open(sk_journal *journal, sk_journal_mode mode, sk_error *err) {
    journal->file = 1 + open(journal->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    FILE *file = journal->file ? fopen(journal->path, "re") : NULL;
    if (!file)
        return cannot_write(journal, SK_BAD_INPUT, err);
    uint64_t strange = 0;
    const off_t whole = mode == SK_JOURNAL_REPLACE ? 0 : read_all(journal, file, &strange);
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
        journal->held.length = 0;
    }
    return ftruncate(journal->file - 1, mode == SK_JOURNAL_CONTINUE ? whole : 0) == 0
               ? SK_OK
               : cannot_write(journal, SK_BAD_INPUT, err);
}

static bool append(sk_journal *journal, const char *line, size_t length) {
    for (ssize_t written; length > 0; line += written, length -= (size_t)written)
        if ((written = write(journal->file - 1, line, length)) < 0)
            return false;
    if (sk_now() < journal->next_sync)
        return true;
    journal->next_sync = sk_now() + seconds_between_syncs;
    return fdatasync(journal->file - 1) == 0 || errno == EINVAL;
}

sk_status sk_journal_add(sk_journal *journal, const sk_verdict *verdict, uint64_t key,
                         uint32_t seed, const char *solution, sk_error *err) {
    const uint64_t row = verdict->number / journal->size;
    sk_text line = {0};
    sk_text_add(&line,
                "{\"generation\": %" PRIu64 ", \"deme\": %" PRIu64 ", \"slot\": %" PRIu64
                ", \"key\": \"%016" PRIx64 "\", \"outcome\": \"%s\", ",
                row / journal->demes + 1, row % journal->demes, verdict->number % journal->size,
                key, outcomes[verdict->outcome]);
    for (uint32_t i = 0; verdict->outcome == SK_ANSWERED && i < journal->values; i++) {
        sk_text_add(&line, i ? ", " : "\"values\": [");
        sk_text_add_number(&line, verdict->values[i], false);
    }
    sk_text_add(&line, verdict->outcome == SK_ANSWERED ? "]" : "\"message\": ");
    if (verdict->outcome != SK_ANSWERED)
        sk_json_string(&line, verdict->message);
    sk_text_add(&line, ", \"seconds\": %.6g, \"seed\": %u, \"solution\": %s}\n", verdict->seconds,
                seed, solution);
    hold(journal, verdict->number, key, verdict->values);
    journal->outcomes[verdict->outcome]++;
    const sk_status status = line.failed || journal->held.failed ? SK_NO_MEMORY(err)
                             : append(journal, line.data, line.length)
                                 ? SK_OK
                                 : cannot_write(journal, SK_FAILED, err);
    sk_text_free(&line);
    return status;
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
