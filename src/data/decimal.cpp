#include "data/decimal.h"

#include <cstring>
#include <fast_float/fast_float.h>

const char *sk_parse_decimal(const char *text, char mark, double *value) {
    const fast_float::parse_options options(fast_float::chars_format::general, mark);
    return fast_float::from_chars_advanced(text, text + std::strlen(text), *value, options).ptr;
}
