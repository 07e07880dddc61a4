#include "data/dates.h"

#include <string.h>
#include <time.h>

/* Goes past a part of the text, if it has this format. */
static bool take(const char **text, const char *format, struct tm *fields) {
    struct tm read = *fields;
    const char *rest = strptime(*text, format, &read);
    if (rest) {
        *text = rest;
        *fields = read;
    }
    return rest;
}

static double take_fraction(const char **text) {
    double fraction = 0, place = 1;
    if (**text == '.')
        for (++*text; **text >= '0' && **text <= '9'; ++*text)
            fraction += (**text - '0') * (place /= 10);
    return fraction;
}

bool sk_date_seconds(const char *text, double *seconds) {
    struct tm fields = {0}, zone = {0};
    double fraction = 0;
    if (strspn(text, "0123456789") != 4 ||
        !(take(&text, "%Y-%m-%d", &fields) || take(&text, "%Y/%m/%d", &fields)))
        return false;
    if (take(&text, "T%H:%M", &fields) || take(&text, " %H:%M", &fields)) {
        fraction = take(&text, ":%S", &fields) ? take_fraction(&text) : 0;
        take(&text, "%z", &zone);
    }
    /* timegm() would take 30 February for a day in March. */
    const int day = fields.tm_mday;
    *seconds = (double)(timegm(&fields) - zone.tm_gmtoff) + fraction;
    return !*text && fields.tm_mday == day;
}
