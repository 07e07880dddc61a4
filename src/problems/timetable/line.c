#include "problems/timetable/line.h"

#include "problems/vectors.h"

typedef struct {
    uint32_t *service;
    uint32_t period, stops, columns, offset; /* the last two as the latest stop had them */
    int64_t *come, *alighting;
} railway;

static sk_status expect(sk_instance *file, const char *wanted, const char *example, sk_error *err) {
    const char *word;
    SK_TRY(sk_instance_word(file, &word, err));
    if (!word || strcmp(word, wanted) != 0 || !sk_line_goes_on(file))
        return SK_INSTANCE_FAIL(file, err, "expected a line such as `%s %s`", wanted, example);
    return SK_OK;
}

static sk_status read_clock(sk_instance *file, uint32_t *minute, sk_error *err) {
    const char *word = "";
    if (sk_line_goes_on(file))
        SK_TRY(sk_instance_word(file, &word, err));
    const size_t lead = strspn(word, "0123456789");
    uint64_t minutes = 60;
    if (lead >= 1 && lead <= 2 && word[lead] == ':' && strlen(word) == lead + 3 &&
        sk_parse_whole(word + lead + 1, &minutes))
        *minute = 60 * ((lead == 2 ? 10 * (word[0] - '0') : 0) + word[lead - 1] - '0') +
                  (uint32_t)minutes;
    if (minutes >= 60 || *minute > SK_MOST_MINUTES)
        return SK_INSTANCE_FAIL(file, err, "the service needs two times, from 00:00 to 48:00");
    return SK_OK;
}

static sk_status read_heading(sk_instance *file, railway *line, sk_error *err) {
    SK_TRY(expect(file, "service", "05:00 24:00", err));
    SK_TRY(read_clock(file, &line->service[0], err));
    SK_TRY(read_clock(file, &line->service[1], err));
    if (line->service[1] <= line->service[0])
        return SK_INSTANCE_FAIL(file, err,
                                "the last train must leave after the first; write 01:00 as 25:00");
    SK_TRY(expect(file, "period", "30", err));
    SK_TRY(
        sk_instance_count(file, "the minutes of a period", 1, SK_MOST_MINUTES, &line->period, err));
    SK_TRY(expect(file, "stops", "26", err));
    return sk_instance_count(file, "the number of stops", 1, SK_MOST_STOPS, &line->stops, err);
}

/* Sets each minute's arrivals at the end of that minute, and counts the periods. */
static sk_status read_demand(sk_instance *file, const railway *line, int64_t *come,
                             uint32_t *columns, sk_error *err) {
    static const sk_quantity demand = {"the passengers an hour", 0, 1e6, true, true};
    const uint32_t span = line->service[1] - line->service[0];
    for (*columns = 0; sk_line_goes_on(file); ++*columns) {
        double rate;
        SK_TRY(sk_instance_number(file, &demand, &rate, err));
        const uint64_t first = (uint64_t)*columns * line->period;
        for (uint64_t minute = SK_MAX(first, line->offset);
             minute < SK_MIN(first + line->period, (uint64_t)line->offset + span); minute++)
            come[minute - line->offset + 1] = (int64_t)rate;
    }
    const uint32_t needed = SK_DIVIDE_UP(line->offset + span, line->period);
    if (*columns < needed)
        return SK_INSTANCE_FAIL(
            file, err,
            "the stop has demand for %u periods, and the last train is there in period %u",
            *columns, needed);
    return SK_OK;
}

static sk_status read_stop(sk_instance *file, railway *line, uint32_t stop, sk_error *err) {
    const sk_quantity minutes = {"the minutes from the departure", line->offset, SK_MOST_MINUTES,
                                 true, true},
                      percent = {"the percentage who get off", 0, 100, true, true};
    const uint32_t span = line->service[1] - line->service[0];
    const char *name;
    SK_TRY(sk_instance_word(file, &name, err));
    if (!name)
        return SK_INSTANCE_FAIL(file, err, "the file ends after %u of its %u stops", stop,
                                line->stops);
    double offset, alighting;
    SK_TRY(sk_instance_number(file, &minutes, &offset, err));
    SK_TRY(sk_instance_number(file, &percent, &alighting, err));
    line->offset = (uint32_t)offset;
    line->alighting[stop] = (int64_t)alighting;
    int64_t *come = line->come + (size_t)stop * (span + 1);
    uint32_t columns;
    SK_TRY(read_demand(file, line, come, &columns, err));
    if (stop > 0 && columns != line->columns)
        return SK_INSTANCE_FAIL(file, err,
                                "the stop has demand for %u periods, and the one before for %u",
                                columns, line->columns);
    line->columns = columns;
    for (uint32_t minute = 1; minute <= span; minute++)
        come[minute] += come[minute - 1];
    return SK_OK;
}

sk_status sk_read_line(sk_instance *file, void *context, sk_error *err) {
    const sk_loading *to = context;
    railway line = {.service = SK_TRY_LOAD(to, "service", SK_U32, 2, 0, err)};
    SK_TRY(read_heading(file, &line, err));
    const size_t minutes = line.service[1] - line.service[0] + 1;
    line.come = SK_TRY_LOAD(to, "come", SK_U64, line.stops, minutes, err);
    line.alighting = SK_TRY_LOAD(to, "alighting", SK_U64, line.stops, 0, err);
    bool anyone = false;
    for (uint32_t stop = 0; stop < line.stops; stop++) {
        SK_TRY(read_stop(file, &line, stop, err));
        anyone |= line.come[(stop + 1) * minutes - 1] > 0;
    }
    const char *word;
    SK_TRY(sk_instance_word(file, &word, err));
    if (word)
        return SK_INSTANCE_FAIL(file, err, "the file goes on after its %u stops", line.stops);
    return anyone ? SK_OK : SK_INSTANCE_FAIL(file, err, "no passenger comes during the service");
}
