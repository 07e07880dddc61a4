/* The fixed parts of a model's text, which its writer and its reader share. */
#ifndef SK_MODEL_TEXT_H
#define SK_MODEL_TEXT_H

#include "model/model.h"

/* What follows the name in the definition of a function of one operand, and of two. */
extern const char *const sk_signatures[2];

/* The line above a class's listing. */
void sk_write_heading(sk_text *out, const sk_schema *schema, uint32_t listing);

/* What precedes a value, if it is a derivative or there are several targets. A name that could be a
 * step's is quoted. */
void sk_write_target(sk_text *out, const sk_schema *schema, uint32_t target);

/* The line above steps that are iterated. */
void sk_write_repeat(sk_text *out, const sk_listing *listing);

/* Whether the line is a `where` line. */
bool sk_is_definition(const char *line);

#endif
