#include "base/decoder.h"

#include <errno.h>

sk_status sk_decoder_open(sk_decoder *decoder, const char *encoding, sk_error *err) {
    decoder->state = iconv_open("UTF-8", encoding);
    if ((intptr_t)decoder->state == -1)
        return SK_FAIL(err, SK_BAD_INPUT, "cannot decode %s: %s", encoding, strerror(errno));
    decoder->encoding = encoding;
    return SK_OK;
}

bool sk_decode(sk_decoder *decoder, const char *bytes, size_t *left, sk_text *text) {
    char piece[1 << 15], *from = (char *)bytes;
    int fault;
    do {
        char *to = piece;
        size_t room = sizeof piece;
        fault = iconv(decoder->state, &from, left, &to, &room) == (size_t)-1 ? errno : 0;
        sk_text_append(text, piece, sizeof piece - room);
    } while (fault == E2BIG);
    return fault != EILSEQ;
}

void sk_decoder_close(sk_decoder *decoder) {
    if (decoder->encoding)
        iconv_close(decoder->state);
    decoder->encoding = NULL;
}
