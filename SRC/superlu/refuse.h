/* refuse.h: how the readers report a bad file, since their interface has no place for a message. */
#pragma once
#include <stdbool.h>

/* Says on stderr why a file cannot be read, and returns false. */
bool plu_slu_refuse(const char *format, ...) __attribute__((format(printf, 1, 2)));
