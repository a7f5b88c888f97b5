/* batch.c: see batch.h. */
#include "io/batch.h"

enum { MOST_TOKENS = 1 << 16, LINES_A_TASK = 128 };

plu_status plu_batch_parse(plu_batch *batch, plu_lines *file, int64_t most, int width, plu_line_parser *parse,
                           const void *rules) {
    plu_context *context = file->input.context;
    batch->visited = batch->lines.count = 0;
    most = PLU_MIN(most, MOST_TOKENS / width);
    PLU_CHECK(plu_lines_next(file));
    if (file->ended) return PLU_OK;
    do PLU_CHECK(PLU_APPEND(context, batch->lines, (plu_parsed_line){file->line, .number = file->number}));
    while (batch->lines.count < most && plu_lines_next_in_memory(file));
    const int64_t count = batch->lines.count, items = count * width;
    PLU_CHECK(PLU_MAKE_ROOM(context, batch->tokens, items));
#pragma omp parallel for schedule(dynamic, LINES_A_TASK) num_threads(plu_threads_for(context, items))
    for (int64_t k = 0; k < count; k++) {
        plu_parsed_line *line = &batch->lines.item[k];
        plu_token *tokens = batch->tokens.item + k * width;
        line->found = parse(rules, line->text, tokens);
        line->tokens = tokens;
    }
    return PLU_OK;
}

void plu_batch_free(plu_context *context, plu_batch *batch) {
    plu_free(context, batch->lines.item);
    plu_free(context, batch->tokens.item);
}
