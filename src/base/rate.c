#include "base/rate.h"

#include "base/text.h"

#include <stdio.h>

static const struct {
    double per_second;
    const char *multiple, *time;
} units[] = {
    {1e12, " trillion", "s"}, {1e9, " billion", "s"}, {1e6, " million", "s"}, {1, "", "s"},
    {1.0 / 60, "", "min"},    {1.0 / 3600, "", "h"},
};

sk_rate_label sk_label_rate(double count, double seconds, const char *things) {
    sk_rate_label label;
    snprintf(label.text, sizeof label.text, count == 0 ? "0 %s/s" : "- %s/s", things);
    for (size_t i = 0; i < SK_LENGTH(units) && count > 0 && seconds > 0; i++) {
        const double amount = sk_with_digits(count / seconds / units[i].per_second, 3);
        if (amount >= 1 || i + 1 == SK_LENGTH(units)) {
            snprintf(label.text, sizeof label.text, "%g%s %s/%s", amount, units[i].multiple, things,
                     units[i].time);
            break;
        }
    }
    return label;
}
