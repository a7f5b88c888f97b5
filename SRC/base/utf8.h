/* utf8.h: for the writers of XML and JSON, which take no other encoding. It needs no code of the library. */
#pragma once

/* The bytes of the well-formed character at this place in a terminated string, or 0. The ranges are RFC 3629's. */
static inline int plu_utf8_length(const char *text) {
    const unsigned char *c = (const unsigned char *)text;
    const int length = c[0] < 0x80 ? 1 : c[0] < 0xC2 ? 0 : c[0] < 0xE0 ? 2 : c[0] < 0xF0 ? 3 : c[0] < 0xF5 ? 4 : 0;
    const int least = c[0] == 0xE0 ? 0xA0 : c[0] == 0xF0 ? 0x90 : 0x80;
    const int most = c[0] == 0xED ? 0x9F : c[0] == 0xF4 ? 0x8F : 0xBF;
    if (length > 1 && (c[1] < least || c[1] > most)) return 0;
    for (int k = 2; k < length; k++)
        if (c[k] < 0x80 || c[k] > 0xBF) return 0;
    return length;
}
