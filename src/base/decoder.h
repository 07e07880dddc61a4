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

/* Decodes `*left` bytes and appends their text. It leaves in `*left` how many it could not decode.
 * Returns false if those are invalid, and true if there are none or they begin a character. With
 * NULL for the bytes, it appends any letter that was held back in case an accent followed, and
 * resets the decoder. */
bool sk_decode(sk_decoder *decoder, const char *bytes, size_t *left, sk_text *text);

void sk_decoder_close(sk_decoder *decoder);

#endif
