/* memory.h: how much more of the host's memory the process can take. */
#pragma once
#include "base/internal.h"

#include <stdbool.h>
#include <stddef.h>

/* What has to stay free for code that cannot survive a refusal: the OpenMP runtime, and the growth of the stack. */
enum { PLU_HEADROOM = 4 << 20 };

/* Whether the system would now grant this many bytes, under limits such as ulimit -v. */
bool plu_is_granted(size_t bytes);

/* The bytes that can be touched before the process is killed for it: the least that the machine and the process's
 * control groups have left. A grant is no promise of them. Infinite if unknown. Reads a few files. */
PLU_INTERNAL double plu_available_bytes(void);
