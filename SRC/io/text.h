/* text.h: pieces of text. They are bytes in any encoding that extends ASCII, and the locale has no say. */
#pragma once
#include <stdbool.h>
#include <string.h>

/* A piece of text, not terminated. */
typedef struct {
    const char *begin, *end;
} plu_span;

/* The arguments for "%.*s" that show the start of a span in a message. */
#define PLU_SHOW(span) (int)((span).end - (span).begin < 40 ? (span).end - (span).begin : 40), (span).begin

static inline plu_span plu_span_of(const char *text) { return (plu_span){text, text + strlen(text)}; }
static inline bool plu_is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
static inline bool plu_span_empty(plu_span text) { return text.begin == text.end; }
/* Not tolower, which follows the locale. */
static inline char plu_lower(char c) { return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c); }

static inline plu_span plu_span_trim(plu_span text) {
    while (text.begin < text.end && plu_is_blank(*text.begin)) text.begin++;
    while (text.begin < text.end && plu_is_blank(text.end[-1])) text.end--;
    return text;
}

/* Takes the first word off the text. It is empty if there is none. */
static inline plu_span plu_span_word(plu_span *text) {
    const char *at = text->begin, *end = text->end;
    while (at < end && plu_is_blank(*at)) at++;
    const char *first = at;
    while (at < end && !plu_is_blank(*at)) at++;
    text->begin = at;
    return (plu_span){first, at};
}

/* Whether the text is this word, letter case aside. */
bool plu_span_is(plu_span text, const char *word);
bool plu_spans_alike(plu_span a, plu_span b);
/* Whether a file's name ends so, or so and then in .gz. */
bool plu_has_extension(const char *path, plu_span extension);
/* Copies text with a terminator, and returns the end. UTF-8's typeset minus and no-break space become the plain ones,
 * and a control character becomes a question mark. */
char *plu_copy_plain(plu_span text, char *to);
