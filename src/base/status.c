#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>

void sk_error_set(sk_error *err, const char *format, ...) {
    sk_error fresh;
    va_list args;
    va_start(args, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, args);
    va_end(args);
    *err = fresh;
}

void sk_error_add(sk_error *err, const char *format, ...) {
    const size_t used = strlen(err->message);
    va_list args;
    va_start(args, format);
    vsnprintf(err->message + used, sizeof err->message - used, format, args);
    va_end(args);
}

void sk_note(const sk_listener *listener, const char *format, ...) {
    if (!listener)
        return;
    char line[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    listener->say(listener->context, line);
}
