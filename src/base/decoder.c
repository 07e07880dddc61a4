#include "base/decoder.h"

#include <errno.h>
#include <strings.h>

sk_status sk_decoder_open(sk_decoder *decoder, const char *encoding, sk_error *err) {
    decoder->state = iconv_open("UTF-8", encoding);
    if ((intptr_t)decoder->state == -1)
        return SK_FAIL(err, SK_BAD_INPUT, "cannot decode %s: %s", encoding, strerror(errno));
    decoder->encoding = encoding;
    decoder->from_utf8 = strcasecmp(encoding, "UTF-8") == 0;
    return SK_OK;
}

static bool is_ascii(const char *bytes, size_t count) {
    uint64_t seen = 0, word;
    for (; count >= sizeof word; count -= sizeof word) {
        memcpy(&word, bytes + count - sizeof word, sizeof word);
        seen |= word;
    }
    while (count > 0)
        seen |= (uint8_t)bytes[--count];
    return !(seen & 0x8080808080808080);
}

bool sk_decode(sk_decoder *decoder, const char *bytes, size_t *left, sk_text *text) {
    /* Most tables are ASCII, on which iconv() would spend a fifth of the time of reading them. */
    if (bytes && decoder->from_utf8 && is_ascii(bytes, *left)) {
        sk_text_append(text, bytes, *left);
        *left = 0;
        return true;
    }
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
