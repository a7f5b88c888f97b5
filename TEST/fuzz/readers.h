/* readers.h: what must hold for any bytes given as a matrix file. It works in the scratch folder. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Aborts unless the bytes are refused with a message, or read to a well-formed matrix that survives being written.
 * Either way, memory must stay in proportion to the file. Returns whether they were read. */
bool exercise_readers(const uint8_t *bytes, size_t count);
