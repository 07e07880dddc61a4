/* Turns bytes in a named encoding into UTF-8. */
#ifndef SK_BASE_DECODER_H
#define SK_BASE_DECODER_H

#include "base/status.h"
#include "base/text.h"

#include <iconv.h>

typedef struct {
    const char *encoding; /* NULL until it is opened */
    bool from_utf8;
    iconv_t state;
} sk_decoder;

/* `encoding` must outlive the decoder. */
sk_status sk_decoder_open(sk_decoder *decoder, const char *encoding, sk_error *err);

/* Appends the text of `*left` bytes, and leaves there how many it could not take. Returns false if
 * those are not text, and true if they are none or the start of a character. With NULL for the
 * bytes, it appends any letter that was held back for an accent, and starts afresh. */
bool sk_decode(sk_decoder *decoder, const char *bytes, size_t *left, sk_text *text);

void sk_decoder_close(sk_decoder *decoder);

#endif
