/* Characters that scientists put in names, and that pdfLaTeX knows only as mathematics. */
#ifndef SK_MODEL_EXPORT_GLYPHS_H
#define SK_MODEL_EXPORT_GLYPHS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char *character, *math; /* in UTF-8, and in LaTeX */
} sk_glyph;

/* The glyph that a text starts with, or NULL: a letter such as sigma, or a sign such as a
 * subscript. */
const sk_glyph *sk_letter_at(const char *text);
const sk_glyph *sk_sign_at(const char *text);

/* Whether so many bytes spell a Greek letter as a command of LaTeX does: omega, or Omega. */
bool sk_is_greek_name(const char *text, size_t length);

#endif
