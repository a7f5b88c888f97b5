/* refuse.c: see refuse.h. */
#include "refuse.h"

#include <stdarg.h>
#include <stdio.h>

bool plu_slu_refuse(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)fputs("PanelLU: cannot read the matrix: ", stderr);
    (void)vfprintf(stderr, format, arguments);
    (void)fputc('\n', stderr);
    va_end(arguments);
    return false;
}
