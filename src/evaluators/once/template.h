/* Text in which `{name}` stands for a parameter's value. `{{name}}` gives `{name}`. All other
 * braces stay as they are, and so does a shell's `${name}`. */
#ifndef SK_EVALUATORS_ONCE_TEMPLATE_H
#define SK_EVALUATORS_ONCE_TEMPLATE_H

#include "base/json.h"

/* Adds the text to `out`, with the values in a JSON object. A value is never itself filled in, and
 * a list's elements are separated by blanks. It fails for a name that the object lacks. If `used`
 * is not NULL, it is an object that gets each name found. */
sk_status sk_template_fill(const char *text, json_t *values, json_t *used, sk_text *out,
                           sk_error *err);

#endif
