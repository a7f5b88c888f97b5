/* read.h: reads a matrix file of any format. */
#pragma once
#include "io/contents.h"

/* `rows` is the number that the matrix must have, or -1. Free the contents even if reading fails. */
plu_status plu_read_contents(plu_context *context, const char *path, int64_t rows, plu_contents *contents);
