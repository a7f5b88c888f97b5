/* text.c: see text.h. */
#include "io/text.h"

#include <stddef.h>

bool plu_span_is(plu_span text, const char *word) { return plu_spans_alike(text, plu_span_of(word)); }

bool plu_spans_alike(plu_span a, plu_span b) {
    while (a.begin < a.end && b.begin < b.end && plu_lower(*a.begin) == plu_lower(*b.begin)) {
        a.begin++;
        b.begin++;
    }
    return plu_span_empty(a) && plu_span_empty(b);
}

bool plu_has_extension(const char *path, plu_span extension) {
    plu_span name = plu_span_of(path);
    const ptrdiff_t length = extension.end - extension.begin;
    if (name.end - name.begin > 3 && plu_span_is((plu_span){name.end - 3, name.end}, ".gz")) name.end -= 3;
    return name.end - name.begin >= length && plu_spans_alike((plu_span){name.end - length, name.end}, extension);
}

char *plu_copy_plain(plu_span text, char *to) {
    for (const char *at = text.begin; at < text.end;) {
        if (text.end - at >= 3 && memcmp(at, "\xe2\x88\x92", 3) == 0) {
            *to++ = '-';
            at += 3;
        } else if (text.end - at >= 2 && memcmp(at, "\xc2\xa0", 2) == 0) {
            *to++ = ' ';
            at += 2;
        } else {
            *to++ = (char)((unsigned char)*at < ' ' && *at != '\t' ? '?' : *at);
            at++;
        }
    }
    *to++ = '\0';
    return to;
}
