/* batch.h: turns many lines into numbers at once, on all threads. The reader then visits the lines in order, so that
 * its checks and messages are those of one thread. */
#pragma once
#include "base/list.h"
#include "io/lines.h"

typedef struct {
    plu_span text;
    union {
        double real;
        int64_t whole;
    };
} plu_token;

/* Fills a line's tokens, and returns what the visitor is to know. It runs on any thread, and writes nothing else. */
typedef int plu_line_parser(const void *rules, plu_span line, plu_token *tokens);

typedef struct {
    plu_span text;
    int64_t number;
    int found; /* what the parser returned */
    const plu_token *tokens;
} plu_parsed_line;

/* Starts zeroed. */
typedef struct {
    PLU_LIST(plu_parsed_line) lines;
    PLU_LIST(plu_token) tokens;
    int64_t visited;
} plu_batch;

/* Parses the next lines that are not blank: one at least unless the file has ended, and `most` at most. Each has room
 * for `width` tokens. All must be visited before the file is read on. */
plu_status plu_batch_parse(plu_batch *batch, plu_lines *file, int64_t most, int width, plu_line_parser *parse,
                           const void *rules);

static inline bool plu_batch_is_spent(const plu_batch *batch) { return batch->visited == batch->lines.count; }

/* Makes the batch's next line the file's current one. */
static inline const plu_parsed_line *plu_batch_visit(plu_batch *batch, plu_lines *file) {
    const plu_parsed_line *line = &batch->lines.item[batch->visited++];
    file->line = line->text;
    file->number = line->number;
    return line;
}

void plu_batch_free(plu_context *context, plu_batch *batch);
